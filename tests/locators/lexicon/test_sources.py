from scripts.open_text import translated_phrases


def test_a_language_is_built_from_its_own_wordnets(tmp_path):
    files = {
        "omw-1.4/por/wn-data-por.tab": "1-n\tlemma\tvinho tinto",
        "omw-1.4/mcr/wn-data-spa.tab": "1-n\tlemma\tvino tinto\n1-n\tspa:def\t0\tuna bebida",
        "extended_omw/wikt/wn-wikt-spa.tab": "1-n\tspa:lemma\tvino tinto\n2-n\tspa:lemma\tuva",
    }
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"# its licence\n{lines}\n", encoding="utf-8")
    assert list(translated_phrases("es", tmp_path)) == ["vino tinto", "uva"]

import subprocess
import sys

import pytest

from locators import UnsupportedLanguage
from locators.lexicon import LANGUAGES, fingerprint, lexicon_of
from locators.lexicon import en as english
from locators.lexicon import pt as portuguese
from locators.lexicon.npmi import table_of
from locators.lexicon.rarity import idf
from locators.lexicon.resources import table_path


@pytest.mark.parametrize(
    "pair",
    ["sessão seção", "acento assento", "mal mau", "chá xá", "concerto conserto", "houve ouve", "paz pás"],
)
def test_portuguese_homophones_sound_the_same(pair):
    first, second = pair.split()
    assert portuguese.sounds(first) == portuguese.sounds(second)


@pytest.mark.parametrize(
    "pair", ["chá cá", "caro carro", "casa caça", "ilha ila", "sonho sono", "agudo agdo"]
)
def test_portuguese_keeps_different_sounds_apart(pair):
    first, second = pair.split()
    assert portuguese.sounds(first) != portuguese.sounds(second)


def test_homophones_are_other_dictionary_words():
    assert lexicon_of("en").homophones("whine") == ("wine",)
    assert lexicon_of("en").homophones("elephant") == ()
    assert "assento" in lexicon_of("pt").homophones("acento")


def test_a_coinage_gets_a_sound_from_its_spelling():
    assert english.sounds("purrfect")[0] in english.sounds("perfect")


@pytest.mark.parametrize(
    ("language", "token", "lemma", "tail"),
    [
        ("en", "Grapes", "grape", ""),
        ("en", "farmer’s", "farmer", ""),
        ("en", "No-bells", "no-bells", "bell"),
        ("en", "won’t", "", ""),
        ("en", "The", "", ""),
        ("en", "42", "", ""),
        ("pt", "cantou-me", "cant", ""),
        ("pt", "na\u0303o", "", ""),
    ],
)
def test_only_content_words_have_a_lemma(language, token, lemma, tail):
    word = lexicon_of(language).word(token)
    assert (word.lemma, word.tail) == (lemma, tail)


def test_an_idf_of_three_is_a_zipf_of_four_and_a_half():
    assert idf(4.5) > 3 > idf(4.55)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_shipped_vocabulary_agrees_with_the_adapter(language):
    lexicon = lexicon_of(language)
    for form, *_ in list(lexicon.by_sound.values())[::40]:
        assert lexicon.sounds(form) == lexicon.adapter.sounds(form)


@pytest.mark.parametrize(("language", "words"), [("en", "grape wine ship"), ("pt", "navio mar vestido")])
def test_the_shipped_tables_know_associations(language, words):
    word, near, far = map(lexicon_of(language).lemma, words.split())
    assert table_of(language).between(word, near) > 0.3 > table_of(language).between(word, far)
    assert sum(path.stat().st_size for path in table_path(language, "").glob("*.*z")) < 10_000_000


def test_another_language_is_refused():
    with pytest.raises(UnsupportedLanguage, match="only for en and pt"):
        fingerprint("de")


def test_fingerprints_and_english_need_no_heavy_library():
    program = """
import sys
from corpora import Text
from locators.vechtomova import Vechtomova
Vechtomova().fingerprint("en"), Vechtomova().fingerprint("pt")
print(*{"numpy", "wordfreq", "epitran"} & set(sys.modules))
Vechtomova().locate([Text(["Sticky", "birds", "are", "velcrows"], "en")])
print(*{"nltk", "sklearn", "spacy"} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, check=True, cwd=table_path("en", "").parents[2]
    )
    assert done.stdout.split() == []

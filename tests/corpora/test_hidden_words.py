import pytest

from corpora import Example
from corpora.hidden_words import hidden_words, is_form_of


@pytest.mark.parametrize(
    ("named", "gold", "language", "is_right"),
    [
        ("Wines.", "wine", "en", True),
        ("threw away", "throw away", "en", True),
        ("waiting", "wait", "en", True),
        ("throw", "throw away", "en", False),
        ("dragon", "drag on", "en", False),
        ("", "", "en", False),
        ("cadeiras", "cadeira", "pt", True),
        ("sai\u0301ram", "sair", "pt", True),
        ("cadeia", "cadeira", "pt", False),
        ("Hibe", "hibe", "xx", True),
    ],
)
def test_any_form_of_the_gold_lemma_is_right(named, gold, language, is_right):
    assert is_form_of(named, gold, language) is is_right


@pytest.mark.parametrize(
    ("written", "alternatives", "hidden"),
    [
        ("whine", ["wine", "wine"], ("wine",)),
        ("Nailed", ["nail"], ()),
        ("pipe down", ["pipe"], ()),
        ("dragon", ["drag on"], ("drag on",)),
        ("cat-astrophe", ["catastrophe", "cat"], ("catastrophe",)),
        ("whine", ["", "-"], ()),
    ],
)
def test_what_is_written_is_not_hidden(written, alternatives, hidden):
    tokens = written.split()
    assert hidden_words(Example(tokens, "en", range(len(tokens)), alternatives=alternatives)) == hidden


def test_a_text_without_a_pun_hides_nothing():
    assert hidden_words(Example(["whine"], "en", alternatives=["wine"])) == ()


@pytest.mark.parametrize(
    ("name", "count"),
    [("semeval-hom", 0), ("semeval-het", 1089), ("pun-unintended", 377), ("puntuguese", 2343)],
)
def test_the_public_corpora_hide_this_many(public, name, count):
    assert sum(bool(hidden_words(item.example)) for item in public(name).items) == count

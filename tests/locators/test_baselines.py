import pytest

from corpora import Text
from locators import UnsupportedLanguage
from locators.baselines import LastWord, RandomWord, RarestWord
from locators.contract import broken_rule

JOKE = Text(["The", "walrus", "was", "late", "again", "!", " "], "en")


def answer(locator, text):
    return locator.locate([text])[0].answer


@pytest.mark.parametrize(
    ("tokens", "expected"), [(JOKE.tokens, 4), (["room", "101", "."], 1), (["é", "🙂"], 0)]
)
def test_last_word_is_the_last_token_with_a_letter_or_digit(tokens, expected):
    assert answer(LastWord(), Text(tokens, "xx")) == expected


@pytest.mark.parametrize(("name", "expected"), [("semeval-hom", 0.4704), ("semeval-het", 0.5704)])
def test_last_word_matches_the_official_baseline(public, name, expected):
    examples = [item.example for item in public(name).items]
    right = sum(answer(LastWord(), example.text) in example.gold for example in examples)
    assert round(right / len(examples), 4) == expected


def test_rarest_word_takes_the_later_of_equals():
    assert answer(RarestWord(), JOKE) == 1
    assert answer(RarestWord(), Text(["zzqx", "walrus", "qqzx", "1999", "."], "en")) == 2


def test_rarest_word_needs_frequencies():
    assert answer(RarestWord(), Text(["el", "ornitorrinco", "come"], "es")) == 1
    with pytest.raises(UnsupportedLanguage, match="'xx'"):
        RarestWord().fingerprint("xx")


def test_random_depends_on_the_seed_and_the_text_alone():
    assert RandomWord().locate([Text(["other"], "en"), JOKE])[1] == RandomWord().locate([JOKE])[0]
    assert {answer(RandomWord(RandomWord.Settings(seed)), JOKE) for seed in range(60)} == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("locator", [RandomWord(), LastWord(), RarestWord()])
@pytest.mark.parametrize("tokens", [[], [" ", "\u00a0", ""], ["?", "!"], ["🙂"]])
def test_a_text_without_words_has_no_answer(locator, tokens):
    text = Text(tokens, "en")
    [location] = locator.locate([text])
    assert broken_rule(text, location) is None
    assert location.answer is None

import numpy as np
import pytest

from locators.lexicon import LANGUAGES, lexicon_of
from locators.lexicon.alike import sound_index_of
from locators.lexicon.meanings import NO_MEANING, meanings_of
from locators.lexicon.phrases import phrases_of


@pytest.mark.parametrize(
    ("language", "word", "near", "far"),
    [
        ("en", "grime", "crime", "lime"),
        ("en", "truffle", "trouble", "table"),
        ("en", "planet", "plant", "plan"),
        ("en", "pint", "point", "pound"),
        ("pt", "mosquita", "mesquita", "mosca"),
    ],
)
def test_near_words_differ_by_one_sound_or_in_their_vowels(language, word, near, far):
    found = sound_index_of(language).near(word)
    assert near in found
    assert not {far, word} & set(found)


@pytest.mark.parametrize(
    ("language", "whole", "parts"), [("en", "ordeal", "or deal"), ("pt", "socorre", "só corre")]
)
def test_a_word_and_two_words_find_each_other(language, whole, parts):
    index = sound_index_of(language)
    assert tuple(parts.split()) in index.splits(whole)
    assert index.joined("".join(map(index.sound, parts.split()))) == (whole, True)


def test_blends_and_hidden_words():
    index = sound_index_of("en")
    assert index.blend("chocoholic")[1] == "alcoholic"
    assert index.blend("zzqxjv") is None
    assert "action" in index.hidden("contraction")


def phrases_around(keys, place):
    row, texts = np.arange(len(keys)), np.zeros(len(keys), int)
    sizes, _, fillers = phrases_of("en").around(keys, row, texts, np.array([place]))
    return list(zip(sizes, fillers, strict=True))


def test_one_word_is_no_phrase():
    assert phrases_around(["upper"], 0) == []


def test_a_phrase_is_found_from_each_of_its_places():
    keys = ["stiff", "upper", "lip"]
    for place, key in enumerate(keys):
        changed = ["a", *keys[:place], "zzz", *keys[place + 1 :], "now"]
        assert any(size == 3 and key in words for size, words in phrases_around(changed, place + 1))


@pytest.mark.parametrize(
    ("language", "words"), list(zip(LANGUAGES, ["baker bread ship", "igreja padre peixe"], strict=True))
)
def test_related_words_have_near_meanings(language, words):
    meanings = meanings_of(language)
    word, near, far = map(lexicon_of(language).lemma, words.split())
    cosines = meanings.vectors @ meanings.vectors[meanings.row(word)]
    assert cosines[meanings.row(near)] > 0.4 > cosines[meanings.row(far)]
    assert np.linalg.norm(meanings.vectors[1:], axis=1) == pytest.approx(1, abs=1e-4)
    assert meanings.row("zzqx") == NO_MEANING
    assert len(meanings.senses(meanings.row(word))) > 1

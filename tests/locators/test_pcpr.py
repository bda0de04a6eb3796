"""Zhou et al.'s locator: its phonemes, its attention, and what it can learn from sound alone."""

from math import exp, tanh

import numpy as np
import pytest
import torch

from corpora import Example, Text
from locators import UnsupportedLanguage
from locators.pcpr import phonemes
from locators.pcpr.network import Pronunciation
from locators.pcpr.phonemes import PADDING, UNKNOWN, Inventory, phonemes_of
from scripts import copy_word_lists
from tests.locators.neural import toy


@pytest.mark.parametrize(
    ("token", "language", "expected"),
    [
        ("insight", "en", "IH1 N S AY2 T"),
        ("incite", "en", "IH2 N S AY1 T"),
        ("Don’t", "en", "D OW1 N T"),
        ("zzyxqu", "en", ""),
        ("sessão", "pt", "s e s a u n"),
        ("chazzinho", "pt", "ʃ a z i ɲ u"),
        ("!", "pt", ""),
    ],
)
def test_phonemes(token, language, expected):
    assert list(phonemes_of(token, language)) == expected.split()


def test_the_english_table_is_the_dictionarys():
    assert phonemes._english() == copy_word_lists.pronunciations()


def test_a_word_is_its_first_phonemes_and_unseen_ones_are_unknown():
    inventory = Inventory.of([Text(["wine"], "en")])
    assert inventory.symbols == ["AY1", "N", "W"]
    rows = inventory.rows([Text(["whines", "I"], "en"), Text([], "en"), Text(["?", "mine"], "en")], 3)
    assert rows.tolist() == [[4, 2, 3], [2, PADDING, PADDING], [UNKNOWN, PADDING, PADDING], [UNKNOWN, 2, 3]]


@torch.no_grad()
def test_attention_weighs_the_phonemes_and_passes_over_padding():
    pooling = Pronunciation(4)
    for parameter in pooling.parameters():
        parameter.zero_()
    pooling.vectors.weight[:, 0] = torch.tensor([9.0, 9.0, 0.25, 0.5])
    pooling.hidden.weight[0, 0], pooling.query.weight[0, 0], pooling.output.weight[0, 0] = 1, 4, 1
    mean = (0.25 * exp(1) + 0.5 * exp(2)) / (exp(1) + exp(2))
    found = pooling(torch.tensor([[2, 3, PADDING], [3, PADDING, PADDING]]))
    assert found[:, 0].tolist() == pytest.approx([tanh(mean), tanh(0.5)])


def test_each_word_of_a_long_text_keeps_its_own_phonemes():
    locator, text = toy.fitted("pcpr", epochs=0, max_length=16), Text([*toy.PLAIN] * 4, "en")
    windows = locator.windows([text])
    assert len(windows) > 2
    assert np.array_equal(np.concatenate([w.extras for w in windows]), locator.inventory.rows([text], 5))


@pytest.mark.parametrize(("count", "finds"), [(5, True), (0, False)])
def test_it_finds_a_new_word_by_sound_alone(count, finds, monkeypatch):
    """The encoder is made deaf and blind, so only phonemes tell words apart."""
    monkeypatch.setattr(
        "locators.neural.network.WordNetwork.word_states",
        lambda self, batch: torch.zeros(len(batch.starts), 32),
    )
    train = [Example(["dough", "bread", "maps"], "en", [0]), Example(["maps", "dough"], "en", [1])] * 32
    locator = toy.fitted("pcpr", train, phonemes=count, epochs=4, learning_rate=0.03, trained_layers=1)
    (found,) = locator.locate([Text(["maps", "doe", "bread"], "en")])
    assert (found.marked == (1,)) is finds


def test_another_language_needs_the_phonemes_off():
    with pytest.raises(UnsupportedLanguage, match=r"'de'.*pcpr\.phonemes=0"):
        toy.create("pcpr").fingerprint("de")
    locator = toy.fitted("pcpr", [Example(["ein", "Witz"], "de", [1])], phonemes=0)
    assert locator.fingerprint("de") and locator.locate([Text(["Witz"], "de")])[0].marked == (0,)

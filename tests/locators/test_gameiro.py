"""The token classifier and its two kinds of post-processing."""

from math import log
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from corpora import Text
from locators import LocatorError, registry
from locators.marking import last_sequence, last_word
from tests.locators.neural import toy


@pytest.mark.parametrize(
    ("marked", "lw", "ls"),
    [
        ([], [], []),
        ([0], [0], [0]),
        ([0, 1, 2], [2], [0, 1, 2]),
        ([1, 2, 3, 7], [7], [7]),
        ([0, 2, 3, 5, 6], [6], [5, 6]),
    ],
)
def test_last_word_and_last_sequence(marked, lw, ls):
    assert (last_word(marked), last_sequence(marked)) == (lw, ls)


@pytest.mark.parametrize(
    ("name", "marked", "answer"),
    [("gameiro", (0, 2, 3), 0), ("gameiro-lw", (3,), 3), ("gameiro-ls", (2, 3), 2)],
)
def test_variants_change_the_marks_and_not_the_scores(name, marked, answer, monkeypatch):
    locator, scores = toy.fitted("gameiro", epochs=0), (0.9, 0.1, 0.8, 0.6, 0.2)
    monkeypatch.setattr(locator, "start_members", lambda texts: lambda: [{"scores": np.array(scores)}])
    (location,) = registry.as_variant(locator, name).locate([Text(list("abcde"), "en")])
    assert (location.scores, location.marked, location.answer) == (scores, marked, answer)


def test_the_loss_is_the_mean_cross_entropy_of_the_words():
    logits = torch.tensor([[0.2, 0.8], [0.6, 0.4]]).log()
    loss = toy.trainer("gameiro").network.loss({"logits": logits}, torch.tensor([1, 0]))
    assert loss.item() == pytest.approx(-(log(0.8) + log(0.6)) / 2)


def test_an_unknown_postprocessing_is_refused():
    with pytest.raises(LocatorError, match="postprocess must be 'none', 'lw' or 'ls'"):
        toy.create("gameiro", postprocess="first")


@pytest.mark.parametrize(("lowercase", "read"), [(False, ["A", "Whine"]), (True, ["a", "whine"])])
def test_tokens_are_lower_cased_on_request(lowercase, read):
    locator = toy.fitted("gameiro", epochs=0, lowercase=lowercase)
    locator.aligner = Mock()
    locator.windows([Text(["A", "Whine"], "en")])
    assert locator.aligner.windows.call_args.args[0] == [Text(read, "en")]

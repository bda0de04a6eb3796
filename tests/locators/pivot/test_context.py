"""pivot in running text: the passage before, the sieve, and one masked pass."""

from copy import copy
from dataclasses import replace

import pytest
import torch

from corpora import Example, Text
from locators import storage
from locators.neural.masked import Gap, MaskedModel, around
from locators.pivot.scorer import Scorer
from tests.locators.neural import toy
from tests.locators.pivot.test_documents import count_texts

REPLY = ["he", "had", "the", "dough"]
SETUP, OTHER = ["a", "baker", "spoke", "."], ["a", "miner", "spoke", "."]


def replies(count):
    """Only the passage before tells a pun from its twin."""
    pun = Example(REPLY, "en", [3], alternatives=["doe"], before=SETUP)
    return [pun, Example(REPLY, "en", before=OTHER)] * count


@pytest.fixture(scope="module")
def reading_on():
    settings = {"context": 10, "skip": True, "tidy": True, "members": 1, "epochs": 20}
    naming = {"listen": True, "hidden_word": True, "masked_model": toy.TINY}
    return toy.fitted("pivot", replies(8), replies(2), **settings, **naming)


def after(*befores):
    return [Text(REPLY, "en", before=before) for before in befores]


def test_the_passage_before_can_make_the_pun(reading_on):
    pun, plain = reading_on.locate(after(SETUP, OTHER))
    assert (pun.marked, plain.marked) == ((3,), ())
    assert len(pun.scores) == len(REPLY)


def test_only_the_end_of_a_long_passage_before_is_read(reading_on):
    first, second = reading_on.locate(after(["miner", "said", *SETUP], ["baker", "said", *SETUP]))
    assert first.scores == pytest.approx(second.scores, abs=1e-6)
    long = [*REPLY * 3, "."]
    alone, following = reading_on.locate([Text(long, "en"), Text(long, "en", before=SETUP)])
    assert alone.scores == pytest.approx(following.scores, abs=1e-6)


def test_a_model_that_learned_no_context_reads_none():
    pivot = toy.fitted("pivot", members=1)
    alone, following = pivot.locate(after([], SETUP))
    assert alone.scores == pytest.approx(following.scores, abs=1e-6)


def test_a_words_row_is_the_one_that_it_has_in_the_joined_text(reading_on):
    reader = reading_on._parts()[0].reader
    joined = reader.read([Text([*SETUP, *REPLY], "en"), Text(REPLY, "en")])
    torch.testing.assert_close(reader.read(after(SETUP, [])), joined[len(SETUP) :])


def test_the_masked_model_sees_the_passage_before():
    assert around(Gap(after(SETUP)[0], 3, 4)) == ("a baker spoke. he had the", "")


def test_one_masked_pass_serves_the_listener_the_namer_and_the_name(reading_on, monkeypatch):
    passes = count_texts(monkeypatch, MaskedModel, "expected")
    pun, _ = reading_on.locate(after(SETUP, OTHER))
    assert sum(passes) == 2
    tidied = Text([*REPLY, "."], "en", before=SETUP)
    assert [pun.sounds_like] == reading_on.namer.name([Gap(tidied, 3, 4)]) == ["doe"]


def test_a_higher_threshold_skips_no_more_than_the_lowest_tier_does(reading_on, monkeypatch):
    pivot = copy(reading_on)
    pivot.hurry()
    thresholds, score = [], Scorer.score
    monkeypatch.setattr(Scorer, "score", lambda *given: thresholds.append(given[2]) or score(*given))
    pivot.list_from(0.25, replies(2))
    for threshold in (0.9, 0.25, 0.1):
        pivot.mark_from(threshold)
        pivot.locate(after(SETUP))
    assert thresholds == [0.25, 0.25, 0.1]


def test_a_saved_model_has_one_masked_model_and_answers_as_it_did(reading_on, tmp_path):
    storage.save(reading_on, "pivot", "en", tmp_path / "model")
    assert not list((tmp_path / "model").rglob("masked-model"))
    loaded, _ = storage.load(tmp_path / "model", settings={"precision": "fp32"})
    loaded.hurry()
    (pivot := copy(reading_on)).hurry()
    for before, now in zip(
        pivot.locate(after(SETUP, OTHER)), loaded.locate(after(SETUP, OTHER)), strict=True
    ):
        assert now.scores == pytest.approx(before.scores, abs=1e-5)
        assert replace(now, scores=(), details=None) == replace(before, scores=(), details=None)

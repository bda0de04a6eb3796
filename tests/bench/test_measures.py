"""The worked example of docs/measures.md, and the edges of each measure."""

from dataclasses import replace

import pytest

from bench.results.gold import Gold, GoldText
from bench.results.predictions import Prediction
from bench.results.sources import Source
from bench.scoring import measures, stats
from locators import Location

EXAMPLE = [
    ([2, 3], Location([0.1, 0.2, 0.4, 0.9], [3])),
    ([1], Location([0.1, 0.6, 0.2, 0.8], [1, 3])),
    ([3], Location([0.1, 0.1, 0.2, 0.4], [])),
    ([], Location([0.1, 0.1, 0.7, 0.2], [2])),
]
TEXTS = [GoldText(str(n), 0, str(n), 4, gold, n == 0) for n, (gold, _) in enumerate(EXAMPLE)]
FOUND = [Prediction.of(str(n), 0, location) for n, (_, location) in enumerate(EXAMPLE)]
TOKENS = Gold("toy", "en", "token", Source("toy"), "", "", TEXTS, {}, len(TEXTS))
ANSWERS = replace(TOKENS, metric="answer", texts=TEXTS[:3])


def further(gold):
    found = FOUND[: len(gold.texts)]
    return {n: stats.f1(measures.count(m, gold, found).sum(0)) for n, m in measures.further(gold).items()}


def test_token_measures():
    assert measures.summary(TOKENS, FOUND) == {"coverage": 3 / 4, "precision": 0.5, "recall": 0.5, "f1": 0.5}
    assert further(TOKENS) == pytest.approx(
        {
            "span_f1": 2 / 7,
            "puns_only_f1": 4 / 7,
            "top_word_accuracy": 2 / 3,
            "detection_f1": 2 / 3,
            "twin_in_train_f1": 2 / 3,
            "no_twin_f1": 2 / 5,
        }
    )


def test_official_measures():
    expected = {"coverage": 2 / 3, "precision": 1 / 2, "recall": 1 / 3, "f1": 0.4}
    assert measures.summary(ANSWERS, FOUND[:3]) == pytest.approx(expected)
    assert further(ANSWERS)["mrr"] == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("location", "rank"),
    [(Location([0.5] * 4, [3]), 1 / 3), (Location([0, 0, 0, 0], []), 0), (Location([0, 1, 0, 0], []), 1)],
)
def test_a_tie_goes_to_the_later_word_and_a_dropped_text_has_no_rank(location, rank):
    assert measures.reciprocal_rank(TEXTS[1], Prediction.of("1", 0, location))[0] == rank


def test_rounding_the_stored_scores_does_not_move_the_answer():
    assert Prediction.of("1", 0, Location([0.99999999, 0.99999998], [0, 1])).answer == 0

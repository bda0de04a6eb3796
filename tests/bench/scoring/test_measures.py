"""Four texts worked by hand, and the edges of each measure."""

from dataclasses import replace

import numpy as np
import pytest

from bench.results.gold import Gold, GoldText
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.results.sources import Source
from bench.scoring import measures, ranking, stats
from bench.scoring.figures import breakdowns
from bench.scoring.repeats import Fits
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
    return {n: stats.f1(m.counts(gold, found).sum(0)) for n, m in measures.further(gold).items()}


def summary(gold, found):
    return {name: measures.value(name, gold, found) for name in ("coverage", *measures.HEADLINE)}


def test_token_measures():
    assert summary(TOKENS, FOUND) == {"coverage": 3 / 4, "precision": 0.5, "recall": 0.5, "f1": 0.5}
    assert further(TOKENS) == pytest.approx(
        {
            "span_f1": 2 / 7,
            "puns_only_f1": 4 / 7,
            "top_word_accuracy": 2 / 3,
            "detection_accuracy": 2 / 4,
            "detection_precision": 2 / 3,
            "detection_recall": 2 / 3,
            "detection_f1": 2 / 3,
            "false_alarms": 1,
            "twin_in_train_f1": 2 / 3,
            "no_twin_f1": 2 / 5,
        }
    )


def test_segments_are_runs_of_either_label_and_only_the_official_puntuguese_has_them():
    # Gold, then marked: ..XX ...X, .X.. .X.X, ...X ...., .... ..X.
    expected = [[0, 2, 2], [2, 4, 3], [0, 1, 2], [0, 3, 1]]
    assert measures.count(measures.segment, TOKENS, FOUND).tolist() == expected
    assert further(replace(TOKENS, name="puntuguese"))["segment_f1"] == 2 * 2 / (10 + 8)
    assert "segment_f1" not in further(replace(TOKENS, name="puntuguese-grouped"))


@pytest.mark.parametrize("text", [TEXTS[0], TEXTS[3]], ids=["pun", "plain"])
def test_an_unreadable_reply_is_a_claim_that_no_measure_takes_as_right(text):
    noise = Prediction(text.id, 0, [], NO_SUCH_WORD, details={"trouble": "unreadable"})
    for measure in (
        measures.official,
        measures.token,
        measures.exact_span,
        measures.segment,
        measures.detection,
    ):
        assert measure(text, noise)[:2] == (0, 1)
    assert measures.claimed(TOKENS, noise) == [NO_SUCH_WORD]
    assert text.gold or measures.false_alarm(text, noise) == (1, 1, 1)


def test_official_measures():
    expected = {"coverage": 2 / 3, "precision": 1 / 2, "recall": 1 / 3, "f1": 0.4}
    assert summary(ANSWERS, FOUND[:3]) == pytest.approx(expected)
    assert further(ANSWERS)["mrr"] == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("location", "rank"),
    [(Location([0.5] * 4, [3]), 1 / 3), (Location([0, 0, 0, 0], []), 0), (Location([0, 1, 0, 0], []), 1)],
)
def test_a_tie_goes_to_the_later_word_and_a_dropped_text_has_no_rank(location, rank):
    assert measures.reciprocal_rank(TEXTS[1], Prediction.of("1", 0, location))[0] == rank


def test_stored_scores_are_not_rounded_into_ties():
    found = Prediction.of("1", 0, Location([0.99999999, 0.99999998], [0, 1]))
    assert (found.answer, found.scores) == (0, [0.99999999, 0.99999998])


def test_recall_is_over_the_puns_and_an_answer_to_a_plain_text_costs_precision():
    found = summary(replace(TOKENS, metric="answer"), FOUND)
    assert (found["precision"], found["recall"]) == (1 / 3, 1 / 3)


def test_pairs_and_breakdowns():
    # A's pun is found, and B's is not. The last text is an edit of a pun that is not scored.
    edits = [("0", None, "x"), ("0", 2, "y"), ("1", None, "y"), ("9", None, None)]
    texts = [text._replace(tags=["x"]) for text in TEXTS[:2]]
    texts += [GoldText(f"e{n}", 0, of, 4, [], False, of, [tag]) for n, (of, _, tag) in enumerate(edits)]
    found = FOUND[:2] + [Prediction(f"e{n}", 0, answer=answer) for n, (_, answer, _) in enumerate(edits)]
    gold = replace(ANSWERS, texts=texts, breakdowns={"kind": "Kind"})
    assert measures.count_pairs(gold, found).sum(0).tolist() == [1, 3, 3]
    assert measures.count(measures.false_alarm, gold, found).sum(0).tolist() == [1, 4, 4]
    slices = breakdowns(gold, [Fits([found])], ["kind"])[0]["kind"]
    assert {value: {n: m["value"] for n, m in figures.items()} for value, figures in slices.items()} == {
        "x": {"puns_found": 0.5, "false_alarms": 0, "pairs": 1, "f1": 0.5}
        | dict.fromkeys(measures.DETECTION, 1),
        "y": {"false_alarms": 0.5, "pairs": 0},
    }


def test_the_trade_off_follows_the_top_scores_down():
    alarms, found = ranking.trade_off(TOKENS, FOUND)
    assert (alarms.tolist(), (found * 3).tolist()) == ([0, 0, 1, 1], [1, 1, 1, 2])


def test_average_precision_and_its_interval_are_sklearns_with_ties(monkeypatch):
    from sklearn.metrics import average_precision_score

    by_hand = (1 + 2 / 4 + 2 * 4 / 6) / 4
    assert ranking.average_precision(TOKENS, Fits([FOUND]))["value"] == pytest.approx(by_hand)
    monkeypatch.setattr(ranking, "RESAMPLES", 20)
    rng = np.random.default_rng(0)
    labels = rng.random((60, 4)) < 0.3
    scores = (rng.random((60, 4)) + labels / 3).round(1)
    texts = [GoldText("", 0, f"{n // 2:02}", 4, list(np.flatnonzero(y)), False) for n, y in enumerate(labels)]
    found = [Prediction("", 0, scores=row.tolist()) for row in scores]
    ours = ranking.average_precision(replace(TOKENS, texts=texts), Fits([found]))
    value, *samples = (
        average_precision_score(labels.ravel(), scores.ravel(), sample_weight=weights.repeat(8))
        for weights in [np.ones(30), *next(stats.resampled(30, 20))]
    )
    assert [ours["value"], *ours["ci"]] == pytest.approx(
        [value, *stats.interval(np.array(samples))], abs=1e-6
    )

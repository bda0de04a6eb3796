"""Every measure as one text's (right, claimed, gold), so that one formula and one bootstrap serve all.

F1 is 2 right / (claimed + gold) over the sums. A mean is the case (value, 1, 1).
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

import numpy as np

from bench.results.gold import Gold, GoldText
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.scoring.stats import f1, ratio

Counts = tuple[float, float, float]
Measure = Callable[[GoldText, Prediction], Counts]
_LEFT_OUT = (0, 0, 0)


def official(text: GoldText, prediction: Prediction) -> Counts:
    """SemEval's: precision over the answers given, recall over the puns."""
    return prediction.answer in text.gold, prediction.answer is not None, bool(text.gold)


def _marks(prediction: Prediction) -> Sequence[int]:
    """An answer that names no word of the text is a claim too, and a wrong one."""
    return [NO_SUCH_WORD] if prediction.answer == NO_SUCH_WORD else prediction.marked


def token(text: GoldText, prediction: Prediction) -> Counts:
    marks = _marks(prediction)
    return len(set(marks).intersection(text.gold)), len(marks), len(text.gold)


def _runs(indices: Iterable[int]) -> set[tuple[int, ...]]:
    runs = groupby(enumerate(sorted(indices)), key=lambda pair: pair[1] - pair[0])
    return {tuple(index for _, index in run) for _, run in runs}


def exact_span(text: GoldText, prediction: Prediction) -> Counts:
    claimed, gold = _runs(_marks(prediction)), _runs(text.gold)
    return len(claimed & gold), len(claimed), len(gold)


def detection(text: GoldText, prediction: Prediction) -> Counts:
    return bool(_marks(prediction) and text.gold), bool(_marks(prediction)), bool(text.gold)


def coverage(text: GoldText, prediction: Prediction) -> Counts:
    return prediction.answer is not None, 1, 1


def pun_found(text: GoldText, prediction: Prediction) -> Counts:
    return (prediction.answer in text.gold, 1, 1) if text.gold else _LEFT_OUT


def false_alarm(text: GoldText, prediction: Prediction) -> Counts:
    return _LEFT_OUT if text.gold else (bool(prediction.marked) or prediction.answer is not None, 1, 1)


def is_ranked(prediction: Prediction) -> bool:
    """A text that was dropped has only zeros, and no mark."""
    return bool(prediction.scores and (prediction.marked or any(prediction.scores)))


def reciprocal_rank(text: GoldText, prediction: Prediction) -> Counts:
    """Of the best-placed gold token, the later first on a tie. A dropped text has no ranking, and gets 0."""
    if not is_ranked(prediction):
        return 0, 1, 1
    best = max((prediction.scores[index], index) for index in text.gold)
    return 1 / sum((score, index) >= best for index, score in enumerate(prediction.scores)), 1, 1


def top_word(text: GoldText, prediction: Prediction) -> Counts:
    return reciprocal_rank(text, prediction)[0] == 1, 1, 1


def _where(wanted: Callable[[GoldText], object], measure: Measure) -> Measure:
    return lambda text, prediction: measure(text, prediction) if wanted(text) else _LEFT_OUT


def _on_puns(measure: Measure) -> Measure:
    return _where(lambda text: text.gold, measure)


def has_plain_texts(gold: Gold) -> bool:
    return not all(text.gold for text in gold.texts)


def leaks(gold: Gold) -> bool:
    return any(text.twin_in_train for text in gold.texts)


def headline(gold: Gold) -> Measure:
    return official if gold.metric == "answer" else token


def claimed(gold: Gold, prediction: Prediction) -> Sequence[int]:
    """What the headline F1 takes as the locator's claim."""
    if gold.metric == "token":
        return sorted(prediction.marked)
    return [] if prediction.answer is None else [prediction.answer]


NEED_SCORES = ("mrr", "top_word_accuracy")
BY_TWIN = ("twin_in_train_f1", "no_twin_f1")


def further(gold: Gold) -> dict[str, Measure]:
    """The other per-text measures that suit a corpus, by their names in results.json."""
    measures: dict[str, Measure] = {"coverage": coverage, "mrr": _on_puns(reciprocal_rank)}
    if gold.metric == "token":
        measures = {
            "span_f1": exact_span,
            "puns_only_f1": _on_puns(token),
            "top_word_accuracy": _on_puns(top_word),
            "detection_f1": detection,
        }
    if has_plain_texts(gold):
        measures["false_alarms"] = false_alarm
    if leaks(gold):
        measures["twin_in_train_f1"] = _where(lambda text: text.twin_in_train, headline(gold))
    if len({text.twin_in_train for text in gold.texts}) == 2:
        measures["no_twin_f1"] = _where(lambda text: not text.twin_in_train, headline(gold))
    return measures


def count(measure: Measure, gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
    """(texts, 3). The predictions are in the order of the gold texts."""
    return np.array([measure(*pair) for pair in zip(gold.texts, predictions, strict=True)], dtype=float)


def count_pairs(gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
    """(texts, 3), with a pair at each edit of a scored pun: right if that is found and this left alone."""
    both = list(zip(gold.texts, predictions, strict=True))
    hit = {text.id: bool(headline(gold)(text, found)[0]) for text, found in both if text.gold}
    pairs = [
        (hit[text.twin_of] and not false_alarm(text, found)[0], 1, 1)
        if text.twin_of in hit and not text.gold
        else _LEFT_OUT
        for text, found in both
    ]
    return np.array(pairs, dtype=float)


def summary(gold: Gold, predictions: Sequence[Prediction]) -> dict[str, float]:
    totals = count(headline(gold), gold, predictions).sum(0)
    return {
        "coverage": float(f1(count(coverage, gold, predictions).sum(0))),
        "precision": float(ratio(totals[0], totals[1])),
        "recall": float(ratio(totals[0], totals[2])),
        "f1": float(f1(totals)),
    }

"""Every measure as one text's (right, claimed, gold), so that one formula and one bootstrap serve all.

F1 is 2 right / (claimed + gold) over the sums. A mean is the case (value, 1, 1).
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bench.results.gold import Gold, GoldText
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.scoring import hidden_words
from bench.scoring.stats import f1
from corpora import catalog

Counts = tuple[float, float, float]
PerText = Callable[[GoldText, Prediction], Counts]
Counter = Callable[[Gold, Sequence[Prediction]], np.ndarray]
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


def segment(text: GoldText, prediction: Prediction) -> Counts:
    """Gameiro et al.'s: each unbroken run of marked tokens is an entity, and so is each run of the others."""

    def segments(inside: Sequence[int]) -> set[tuple[bool, tuple[int, ...]]]:
        outside = set(range(text.size)).difference(inside)
        return {(True, run) for run in _runs(inside)} | {(False, run) for run in _runs(outside)}

    claimed, gold = segments(prediction.marked), segments(text.gold)
    if prediction.answer == NO_SUCH_WORD:
        return 0, 1, len(gold)
    return len(claimed & gold), len(claimed), len(gold)


def _says_pun(prediction: Prediction) -> bool:
    return bool(prediction.has_pun or _marks(prediction))


def detection(text: GoldText, prediction: Prediction) -> Counts:
    """An unreadable reply is a claim, and never a right one."""
    claims = _says_pun(prediction)
    return claims and bool(text.gold) and not prediction.is_unreadable, claims, bool(text.gold)


def detection_is_right(text: GoldText, prediction: Prediction) -> Counts:
    return _says_pun(prediction) == bool(text.gold) and not prediction.is_unreadable, 1, 1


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


def _where(wanted: Callable[[GoldText], object], measure: PerText) -> PerText:
    return lambda text, prediction: measure(text, prediction) if wanted(text) else _LEFT_OUT


def _on_puns(measure: PerText) -> PerText:
    return _where(lambda text: text.gold, measure)


def has_plain_texts(gold: Gold) -> bool:
    return not all(text.gold for text in gold.texts)


def leaks(gold: Gold) -> bool:
    return any(text.twin_in_train for text in gold.texts)


def headline(gold: Gold) -> PerText:
    return official if gold.metric == "answer" else token


def claimed(gold: Gold, prediction: Prediction) -> Sequence[int]:
    """What the headline F1 takes as the locator's claim."""
    if gold.metric == "token":
        return sorted(_marks(prediction))
    return [] if prediction.answer is None else [prediction.answer]


def f1_name(gold: Gold) -> str:
    """The official scorer knows no text without a pun."""
    if gold.metric == "token":
        return "token F1"
    return "answer F1" if has_plain_texts(gold) else "official F1"


def count(measure: PerText, gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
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


def count_headline(gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
    return count(headline(gold), gold, predictions)


def _count_part(side: int, whole: Counter, gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
    """Precision is an F1 with the claims on both sides, and recall one with the gold."""
    return whole(gold, predictions)[:, [0, side, side]]


_count_detection = partial(count, detection)


def _count_hidden(unseen_only: bool, gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
    """The answer must lie in the pun, and `sounds_like` name a word hidden behind it."""

    def named(text: GoldText, found: Prediction) -> Counts:
        if not text.hidden or (unseen_only and not text.is_unseen_pair):
            return _LEFT_OUT
        is_hit = found.answer in text.gold
        return is_hit and hidden_words.is_among(found.sounds_like, text.hidden, gold.language), 1, 1

    return count(named, gold, predictions)


def _count_by_twin(has_twin: bool, gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
    return count(_where(lambda text: text.twin_in_train == has_twin, headline(gold)), gold, predictions)


def _counts_tokens(gold: Gold) -> bool:
    return gold.metric == "token"


def _counts_answers(gold: Gold) -> bool:
    return gold.metric == "answer"


def _has_pairs(gold: Gold) -> bool:
    puns = {text.id for text in gold.texts if text.gold}
    return any(text.twin_of in puns and not text.gold for text in gold.texts)


def _leaks_in_part(gold: Gold) -> bool:
    return len({text.twin_in_train for text in gold.texts}) == 2


class Measure(NamedTuple):
    """A corpus has the measures that it `suits`.

    A row lacks one that `needs` "scores" or "sounds_like" if it gave none, or the corpus's "train" part if it
    learned from another corpus. `best` picks the best of several figures. `meaning` stands under its tables.
    """

    title: str
    counts: Counter
    suits: Callable[[Gold], bool] = lambda gold: True
    needs: tuple[str, ...] = ()
    best: Callable[[Iterable[float]], float] = max
    meaning: str = ""


HEADLINE = {
    "precision": Measure("P", partial(_count_part, 1, count_headline)),
    "recall": Measure("R", partial(_count_part, 2, count_headline)),
    "f1": Measure("F1", count_headline),
}
# Whether a text has a pun, as SemEval's subtask 1 scores it.
DETECTION = {
    "detection_accuracy": Measure("detection accuracy", partial(count, detection_is_right), has_plain_texts),
    "detection_precision": Measure("detection P", partial(_count_part, 1, _count_detection), has_plain_texts),
    "detection_recall": Measure("detection R", partial(_count_part, 2, _count_detection), has_plain_texts),
    "detection_f1": Measure(
        "detection F1", _count_detection, lambda gold: has_plain_texts(gold) or _counts_tokens(gold)
    ),
}
MEASURES = {
    "coverage": Measure("coverage", partial(count, coverage), _counts_answers),
    "mrr": Measure(
        "mean reciprocal rank", partial(count, _on_puns(reciprocal_rank)), _counts_answers, ("scores",)
    ),
    "span_f1": Measure("exact-span F1", partial(count, exact_span), _counts_tokens),
    "segment_f1": Measure(
        "segment F1",
        partial(count, segment),
        lambda gold: gold.name in catalog.CORPORA and "segment_f1" in catalog.CORPORA[gold.name].measures,
        meaning="each unbroken run of marked tokens, or of the others, is one entity",
    ),
    "puns_only_f1": Measure("token F1, puns alone", partial(count, _on_puns(token)), _counts_tokens),
    "top_word_accuracy": Measure(
        "top-word accuracy", partial(count, _on_puns(top_word)), _counts_tokens, ("scores",)
    ),
    **DETECTION,
    "false_alarms": Measure(
        "false alarms",
        partial(count, false_alarm),
        has_plain_texts,
        best=min,
        meaning="the share of texts without a pun that get a mark",
    ),
    "twin_in_train_f1": Measure("F1, twin in train", partial(_count_by_twin, True), leaks, ("train",)),
    "no_twin_f1": Measure("F1, no twin in train", partial(_count_by_twin, False), _leaks_in_part, ("train",)),
    "pairs": Measure(
        "pairs",
        count_pairs,
        _has_pairs,
        meaning="the share of a pun's edits that are left alone while the pun is found",
    ),
    "hidden_word": Measure(
        "hidden word",
        partial(_count_hidden, False),
        lambda gold: any(text.hidden for text in gold.texts),
        ("sounds_like",),
        meaning="of the puns that hide another word, the share that are found with that word named",
    ),
    "hidden_word_unseen": Measure(
        "hidden word, unseen pairs",
        partial(_count_hidden, True),
        lambda gold: any(text.is_unseen_pair for text in gold.texts),
        ("sounds_like", "train"),
        meaning="the share found and named, of the puns whose two words no training or dev text pairs",
    ),
}
ALL = (
    HEADLINE
    | {
        "puns_found": Measure(
            "found", partial(count, pun_found), meaning="the share of puns that the answer lies in"
        )
    }
    | MEASURES
)


def of_slice(gold: Gold, texts: Sequence[GoldText]) -> list[str]:
    """The measures that these texts of a breakdown count in."""
    puns = {text.id for text in gold.texts if text.gold}
    has_puns = any(text.gold for text in texts)
    plain = [text for text in texts if not text.gold]
    defined = {
        "f1": has_puns,
        "puns_found": has_puns,
        "false_alarms": bool(plain),
        "pairs": any(text.twin_of in puns for text in plain),
        "hidden_word": any(text.hidden for text in texts),
        **dict.fromkeys(DETECTION, has_puns and bool(plain)),
    }
    return [name for name, is_defined in defined.items() if is_defined]


def further(gold: Gold) -> dict[str, Measure]:
    """A corpus's measures beside the headline F1, by their names in results.json."""
    return {name: measure for name, measure in MEASURES.items() if measure.suits(gold)}


def value(name: str, gold: Gold, predictions: Sequence[Prediction]) -> float:
    return float(f1(ALL[name].counts(gold, predictions).sum(0)))

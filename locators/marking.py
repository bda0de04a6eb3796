"""From scores to marks. Stored predictions can go through these without torch."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from corpora import Example

Marker = Callable[[Sequence[float]], list[int]]
# F1 is ragged on a small dev part, so each threshold is judged together with those beside it.
_THRESHOLDS = np.linspace(0.02, 0.98, 49).round(2)
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9


def _highest(scores: Sequence[float]) -> int:
    return max(reversed(range(len(scores))), key=scores.__getitem__)


def top_token(scores: Sequence[float]) -> int | None:
    """The later one on a tie, and none if nothing has a score."""
    return _highest(scores) if any(scores) else None


@dataclass(frozen=True)
class Marking:
    """Marks the tokens that reach the `threshold` (Anchiêta et al., Equation 18).

    Unless it `abstains`, the top token is marked where none does. Without `spans`, no other token ever is.
    """

    threshold: float
    abstains: bool
    spans: bool

    def marked(self, scores: Sequence[float]) -> list[int]:
        """Nothing where no token has a score, as in a text that a gate dropped."""
        if not any(scores):
            return []
        reached = [index for index, score in enumerate(scores) if score >= self.threshold]
        if reached and self.spans:
            return reached
        return [_highest(scores)] if reached or not self.abstains else []

    def marked_in_each(self, scores: np.ndarray, sizes: Sequence[int]) -> list[list[int]]:
        """`marked` for texts of these `sizes`, whose scores lie end to end."""
        counts, scores = np.array(sizes, int), scores.astype(float)
        firsts, counts = (counts.cumsum() - counts)[counts > 0], counts[counts > 0]
        places = np.arange(len(scores))
        highest = scores == np.maximum.reduceat(scores, firsts).repeat(counts)
        tops = np.maximum.reduceat(np.where(highest, places, firsts.repeat(counts)), firsts)
        scored = np.logical_or.reduceat(scores != 0, firsts)
        reached = (scores >= self.threshold) & scored.repeat(counts)
        chosen = reached.copy() if self.spans else np.zeros_like(reached)
        chosen[tops] = reached[tops] if self.abstains else scored
        marks = (places - firsts.repeat(counts))[chosen].tolist()
        edges = places[chosen].searchsorted(np.cumsum([0, *sizes])).tolist()
        return [marks[start:end] for start, end in pairwise(edges)]


def text_weights(examples: Sequence[Example]) -> list[float]:
    """How much each text counts: 1, but a group's texts without a pun together count no more than its puns.

    So making more twins does not make puns seem rarer.

    >>> pun, twin = Example(["a"], "en", [0], "g"), Example(["b"], "en", group="g")
    >>> text_weights([pun, twin, twin, Example(["c"], "en", group="h")])
    [1.0, 0.5, 0.5, 1.0]
    """
    puns = Counter(example.group for example in examples if example.gold and example.group)
    others = Counter(example.group for example in examples if not example.gold)
    return [
        min(puns[text.group] / others[text.group], 1.0) if puns[text.group] and not text.gold else 1.0
        for text in examples
    ]


def token_f1(
    marker: Marker,
    examples: Sequence[Example],
    scores: Sequence[Sequence[float]],
    weights: Sequence[float] | None = None,
) -> float:
    pairs = [(set(marker(row)), example.gold) for row, example in zip(scores, examples, strict=True)]
    counts = [(2 * len(marked.intersection(gold)), len(marked) + len(gold)) for marked, gold in pairs]
    right, total = np.array(weights or [1] * len(pairs)) @ np.reshape(counts, (-1, 2))
    return float(right / max(total, 1))


def best_threshold(
    marker_at: Callable[[float], Marker], dev: Sequence[Example], scores: Sequence[Sequence[float]]
) -> float:
    """The threshold with the best token-level F1 on `dev`, whose tokens have these `scores`."""
    weights = text_weights(dev)
    f1s = [token_f1(marker_at(threshold), dev, scores, weights) for threshold in _THRESHOLDS.tolist()]
    curve = np.convolve(f1s, _SMOOTHING, "same")
    # Of equal thresholds, the middle one is the farthest from an error.
    best = _THRESHOLDS[np.isclose(curve, curve.max())]
    return float(best[len(best) // 2])


def _lowest_within(false_alarms: float, dev: Sequence[Example], scores: Sequence[Sequence[float]]) -> float:
    """The lowest threshold that marks at most that share of the texts without a pun, or else the highest."""
    weights = np.array(text_weights(dev)) * [not example.gold for example in dev]
    marked = weights @ (np.array([max(row, default=0) for row in scores])[:, None] >= _THRESHOLDS)
    return float(min(_THRESHOLDS[marked <= false_alarms * weights.sum()], default=_THRESHOLDS[-1]))


def choose_marking(
    train: Sequence[Example],
    dev: Sequence[Example],
    scores: Sequence[Sequence[float]],
    false_alarms: float = 1.0,
) -> Marking:
    """It abstains only if some training text had no pun, and marks spans only if some pun was one.

    The threshold is the best on `dev`, whose tokens have these `scores`, or as much higher as it takes to
    keep within `false_alarms` there.
    """
    abstains, spans = any(not text.gold for text in train), any(len(text.gold) > 1 for text in train)
    threshold = best_threshold(lambda at: Marking(at, abstains, spans).marked, dev, scores)
    if false_alarms < 1:
        threshold = max(threshold, _lowest_within(false_alarms, dev, scores))
    return Marking(threshold, abstains, spans)


def last_word(marked: list[int]) -> list[int]:
    """LW: keep only the last marked word.

    >>> last_word([1, 4, 5])
    [5]
    """
    return marked[-1:]


def last_sequence(marked: list[int]) -> list[int]:
    """LS: keep only the last unbroken run of marked words.

    >>> last_sequence([1, 4, 5])
    [4, 5]
    """
    start = max(len(marked) - 1, 0)
    while start > 0 and marked[start - 1] == marked[start] - 1:
        start -= 1
    return marked[start:]


POSTPROCESSING: dict[str, Callable[[list[int]], list[int]]] = {
    "none": list,
    "lw": last_word,
    "ls": last_sequence,
}

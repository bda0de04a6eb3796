"""From the tokens' probabilities to the marked ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpora import Example

# F1 is ragged on a small dev part, so each threshold is judged together with those beside it.
_THRESHOLDS = np.linspace(0.02, 0.98, 49).round(2)
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9


@dataclass(frozen=True)
class Marking:
    """It abstains only if some training text had no pun, and marks spans only if some pun was one."""

    threshold: float
    abstains: bool
    spans: bool

    def marked(self, scores: Sequence[float]) -> list[int]:
        top = top_token(scores)
        if top is None or (self.abstains and scores[top] < self.threshold):
            return []
        if not self.spans:
            return [top]
        return [place for place, score in enumerate(scores) if score >= self.threshold or place == top]


def top_token(scores: Sequence[float]) -> int | None:
    """The later one on a tie, and none if nothing has a score."""
    return max(reversed(range(len(scores))), key=scores.__getitem__) if any(scores) else None


def choose_marking(
    train: Sequence[Example], dev: Sequence[Example], scores: Sequence[Sequence[float]]
) -> Marking:
    """The threshold with the best token-level F1 on `dev`, whose tokens have these `scores`."""
    abstains, spans = any(not text.gold for text in train), any(len(text.gold) > 1 for text in train)

    def f1(threshold: float) -> float:
        marks = map(Marking(threshold, abstains, spans).marked, scores)
        pairs = [(set(marked), text.gold) for marked, text in zip(marks, dev, strict=True)]
        right = sum(len(marked.intersection(gold)) for marked, gold in pairs)
        return 2 * right / max(sum(len(marked) + len(gold) for marked, gold in pairs), 1)

    curve: NDArray[np.float64] = np.convolve([f1(at) for at in _THRESHOLDS.tolist()], _SMOOTHING, "same")
    # Of equal thresholds, the middle one is the farthest from an error.
    best = _THRESHOLDS[np.isclose(curve, curve.max())]
    return Marking(float(best[len(best) // 2]), abstains, spans)

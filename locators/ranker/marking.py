"""From the tokens' probabilities to the marked ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from corpora import Example
from locators.postprocessing import best_threshold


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
    threshold = best_threshold(lambda at: Marking(at, abstains, spans).marked, dev, scores)
    return Marking(threshold, abstains, spans)

"""The one place that builds a paired comparison of rows on the same texts."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.scoring import measures, stats

BySeed = Sequence[Sequence[Prediction]]


class Compared(TypedDict):
    """A row's figures, and its change in F1 from the reference."""

    precision: float
    recall: float
    f1: float
    f1_ci: list[float]
    f1_by_seed: list[float]
    change: float
    change_ci: list[float]
    p: float


class Paired:
    """Each row is its predictions for each seed, whose counts are averaged.

    `per_text` has (seeds, texts, 3) for each row. Of rows with equal F1, the earlier is the `best`.
    """

    def __init__(self, gold: Gold, rows: Sequence[BySeed]) -> None:
        headline = measures.headline(gold)
        self.per_text = [np.array([measures.count(headline, gold, found) for found in row]) for row in rows]
        averaged = np.stack([own.mean(0) for own in self.per_text], axis=1)
        self._counts = stats.by_group(averaged, [text.group for text in gold.texts])
        self.f1 = stats.f1(self._counts.sum(0)).round(12)
        self.best = int(self.f1.argmax())

    def p_values(self, against: int | None = None) -> np.ndarray:
        """Against a row that was named beforehand, or else against the best, which these texts picked."""
        if against is None:
            return stats.max_t_p(self._counts, self.best)
        others = stats.paired_p(np.delete(self._counts, against, 1), self._counts[:, against])
        return np.insert(stats.holm(others), against, 1)

    def compared(self, against: int | None = None) -> list[Compared]:
        reference = self.best if against is None else against
        totals, samples = self._counts.sum(0), stats.bootstrap(self._counts)
        bounds, changes = stats.interval(samples), stats.interval(samples - samples[:, [reference]])
        return [
            Compared(
                precision=stats.ratio(totals[row, 0], totals[row, 1]).round(6).tolist(),
                recall=stats.ratio(totals[row, 0], totals[row, 2]).round(6).tolist(),
                f1=self.f1[row].round(6).tolist(),
                f1_ci=bounds[row].round(6).tolist(),
                f1_by_seed=stats.f1(self.per_text[row].sum(1)).round(6).tolist(),
                change=(self.f1[row] - self.f1[reference]).round(6).tolist(),
                change_ci=changes[row].round(6).tolist(),
                p=round(float(p), 6),
            )
            for row, p in enumerate(self.p_values(against))
        ]

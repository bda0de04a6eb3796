"""The one place that builds a paired comparison of rows on the same texts."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.scoring import measures, stats

BySeed = Sequence[Sequence[Prediction]]


class Compared(TypedDict):
    """A row's figures as means over its seeds, and its change in F1 from the reference."""

    precision: float
    recall: float
    f1: float
    f1_ci: list[float]
    f1_by_seed: list[float]
    change: float
    change_ci: list[float]
    p: float


def by_row(by_fit: np.ndarray, rows: Sequence[BySeed]) -> list[np.ndarray]:
    """Split the second axis, which has every seed of every row, into its rows."""
    return np.split(by_fit, np.cumsum([len(row) for row in rows[:-1]], dtype=int), axis=1)


def compared(gold: Gold, rows: Sequence[BySeed], against: int | None = None) -> list[Compared]:
    """Against a row that was named beforehand, or else against the best, which these texts picked."""
    per_text = np.stack([measures.count_headline(gold, found) for row in rows for found in row], axis=1)
    counts = stats.by_group(per_text, [text.group for text in gold.texts])
    changes, found = stats.changes(by_row(counts, rows), against), []
    each = zip(by_row(counts, rows), by_row(stats.bootstrap(counts), rows), *changes, strict=True)
    for row, samples, change, interval, p in each:
        totals = row.sum(0)
        found.append(
            Compared(
                precision=_rounded(stats.ratio(totals[:, 0], totals[:, 1]).mean()),
                recall=_rounded(stats.ratio(totals[:, 0], totals[:, 2]).mean()),
                f1=_rounded(stats.f1(totals).mean()),
                f1_ci=list(map(_rounded, stats.interval(samples.mean(1)))),
                f1_by_seed=list(map(_rounded, stats.f1(totals))),
                change=_rounded(change),
                change_ci=list(map(_rounded, interval)),
                p=_rounded(p),
            )
        )
    return found


def _rounded(value: float) -> float:
    return round(float(value), 6) + 0.0  # never -0.0

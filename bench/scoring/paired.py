"""The one place that builds a paired comparison of rows on the same texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bench.results.gold import Gold
from bench.scoring import figures, measures, stats
from bench.scoring.figures import BySeed, Slice


class Change(NamedTuple):
    """A row's figure less the reference's, with its 95% interval and p."""

    change: float
    change_ci: list[float]
    p: float


def _rounded(value: float) -> float:
    return round(float(value), 6) + 0.0  # never -0.0


def changes(
    gold: Gold,
    rows: Sequence[BySeed],
    against: int | None,
    best: int | None = None,
    measure: str = "f1",
    part: Slice | None = None,
) -> list[Change]:
    """Against a row that was named beforehand, or else against the best, which these texts picked."""
    counts = figures.per_group(gold, figures.per_text(gold, rows, {measure: measures.ALL[measure]}), part)
    found = stats.changes(figures.by_row(counts[:, :, 0], rows), against, best=best)
    return [
        Change(_rounded(change), list(map(_rounded, interval)), _rounded(p))
        for change, interval, p in zip(*found, strict=True)
    ]


def compared(gold: Gold, rows: Sequence[BySeed], against: int) -> list[dict[str, Any]]:
    """Each row's precision, recall and F1, as means over its seeds, and its change in F1."""
    each = zip(
        rows, figures.overall(gold, rows, measures.HEADLINE), changes(gold, rows, against), strict=True
    )
    return [
        {name: _rounded(figure["value"]) for name, figure in found.items()}
        | {"f1_ci": found["f1"]["ci"], "f1_by_seed": [_rounded(measures.value("f1", gold, s)) for s in row]}
        | change._asdict()
        for row, found, change in each
    ]

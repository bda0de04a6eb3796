"""The one place that builds a paired comparison of rows on the same texts."""

from collections.abc import Sequence
from typing import NamedTuple

from bench.results.gold import Gold
from bench.scoring import figures, stats
from bench.scoring.figures import Slice
from bench.scoring.repeats import Fits, Repeats


class Change(NamedTuple):
    """A row's figure less the reference's, with its 95% interval and p."""

    change: float
    change_ci: list[float]
    p: float


def _rounded(value: float) -> float:
    return round(float(value), 6) + 0.0  # never -0.0


def changes(
    gold: Gold,
    rows: Sequence[Fits],
    reference: int,
    is_picked: bool = False,
    measure: str = "f1",
    part: Slice | None = None,
) -> list[Change | None]:
    """Against a row that was named beforehand, or that `is_picked` as the best on these texts.

    One draw of training gets no test, and nothing is tested against it.
    """
    tested = [at for at, row in enumerate(rows) if row.repeats is not Repeats.ONE_DRAW]
    result: list[Change | None] = [None] * len(rows)
    if reference not in tested:
        return result
    counts, folds = figures.grouped(gold, [rows[at] for at in tested], [measure], part)
    found = stats.changes(
        [row[:, :, 0] for row in counts],
        against=None if is_picked else tested.index(reference),
        best=tested.index(reference),
        repeats=[rows[at].repeats for at in tested],
        folds=folds,
    )
    for at, change, interval, p in zip(tested, *found, strict=True):
        result[at] = Change(_rounded(change), list(map(_rounded, interval)), _rounded(p))
    return result

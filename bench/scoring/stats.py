"""Intervals and paired tests from per-text counts. Whole groups are resampled: a joke with its twin.

Counts end in an axis of (right, claimed, gold). Sums of whole numbers are exact in floats, and ties get a
margin, so results do not depend on the processor.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bench.scoring.repeats import Luck, Repeats, between_folds, freedom, of_row

SEED = 0
RESAMPLES = 5000
ALPHA = 0.05
_NORMAL_95 = 1.959963984540054
_TIE = 1e-9
_CELLS_PER_BLOCK = 2_000_000


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where there is nothing below, as in the official scorer."""
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below != 0)


def f1(counts: np.ndarray) -> np.ndarray:
    return ratio(2 * counts[..., 0], counts[..., 1] + counts[..., 2])


def by_group(counts: np.ndarray, groups: Sequence[str] | np.ndarray) -> np.ndarray:
    """Sum the first axis, of texts, within each group."""
    names, index = np.unique(groups, return_inverse=True)
    sums = np.zeros((len(names), *counts.shape[1:]))
    np.add.at(sums, index, counts)
    return sums


def _blocks(groups: int, resamples: int) -> Iterator[int]:
    size = max(1, _CELLS_PER_BLOCK // groups)
    return (min(size, resamples - start) for start in range(0, resamples, size))


def resampled(groups: int, resamples: int) -> Iterator[np.ndarray]:
    """How often each resample draws each group, in blocks of (resamples, groups)."""
    rng = np.random.default_rng(SEED)
    for size in _blocks(groups, resamples):
        drawn = rng.integers(groups, size=(size, groups)) + groups * np.arange(size)[:, None]
        yield np.bincount(drawn.ravel(), minlength=size * groups).reshape(size, groups).astype(float)


def bootstrap(counts: np.ndarray, resamples: int = RESAMPLES) -> np.ndarray:
    """The F1 of each resample of the first axis. Every system sees the same resamples."""
    return np.concatenate([f1(np.tensordot(drawn, counts, 1)) for drawn in resampled(len(counts), resamples)])


def interval(samples: np.ndarray) -> np.ndarray:
    """The 95% percentile interval, as a last axis of (low, high)."""
    return np.moveaxis(np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2], axis=0), 0, -1)


class Changes(NamedTuple):
    """For each row: its F1 less the reference's, a 95% interval of (low, high), and p."""

    change: np.ndarray
    interval: np.ndarray
    p: np.ndarray


def shares_of(counts: np.ndarray) -> np.ndarray:
    """Each group's share of an F1: jackknife pseudo-values, which sum to it over the first axis."""
    groups = len(counts)
    totals = counts.sum(0)
    without = f1(totals - counts)
    return (f1(totals) + (groups - 1) * (without.mean(0) - without)) / groups


def _as_student(z: float, freedom: float) -> float:
    """The t that is as rare as this normal deviate."""
    if freedom == np.inf or z == np.inf:
        return z
    from scipy.special import ndtr, stdtrit

    return float(-stdtrit(freedom, ndtr(-z)))


def _as_normal(t: float, freedom: float) -> float:
    if freedom == np.inf:
        return t
    from scipy.special import ndtri, stdtr

    return float(-ndtri(stdtr(freedom, -t)))


def widened(value: float, bounds: Sequence[float], luck: Luck) -> list[float]:
    """An interval over texts as one over texts and training. The two reaches add in quadrature."""
    if not luck.variance:
        return list(bounds)
    low, high = bounds
    reach = _as_student(_NORMAL_95, luck.freedom) * math.sqrt(luck.variance)
    return [
        max(value - math.hypot(value - low, reach), 0.0),
        min(value + math.hypot(high - value, reach), 1.0),
    ]


def _with_imagined_groups(shares: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The mean over seeds, and then two imagined groups: one with a hit more, and one with a hit less.

    Without them, a row that hits rarely would look certain on a few texts where it happened never to hit.
    """
    totals = counts.sum(0)
    hit = (2 / np.maximum(totals[:, 1] + totals[:, 2], 1)).mean()
    return np.append(shares.mean(1), [hit, -hit])


def _flipped(shares: np.ndarray, rounds: int) -> np.ndarray:
    """For each round and row, the sum of its shares after each group's sign is set by a coin."""
    rng = np.random.default_rng(SEED)
    groups = len(shares)
    signs = (rng.integers(2, size=(size, groups)) * 2.0 - 1 for size in _blocks(groups, rounds))
    return np.concatenate([block @ shares for block in signs])


def _scales(shares: np.ndarray, reference: int) -> np.ndarray:
    """The standard deviation of each row's change from the reference, over all possible flips."""
    scales = np.linalg.norm(shares - shares[:, [reference]], axis=0)
    return np.where(scales > _TIE, scales, 0)


def _largest_by_chance(
    shares: np.ndarray, luck: Sequence[Luck], references: Sequence[int], rounds: int
) -> np.ndarray:
    """In order, each round's largest studentised change from any of the references, if all rows are equal."""
    deviations = np.sqrt([part.variance for part in luck])
    draws = np.random.default_rng(SEED + 1).standard_normal((len(luck), rounds)).T
    figures = _flipped(shares, rounds) + draws * deviations
    sources = np.vstack([shares, np.diag(deviations)])
    largest = np.zeros(rounds)
    for row in references:
        studentised = ratio(abs(figures - figures[:, [row]]), _scales(sources, row))
        largest = np.maximum(largest, studentised.max(1))
    return np.sort(np.append(largest + _TIE, np.inf))  # the observed signs count as one more round


def changes(
    rows: Sequence[np.ndarray],
    against: int | None = None,
    rounds: int = RESAMPLES,
    best: int | None = None,
    repeats: Sequence[Repeats] = (),
    folds: np.ndarray | None = None,
) -> Changes:
    """A test of equal F1 over texts and training, and the interval of the changes that it does not reject.

    Each row is counts of (groups, seeds, 3), and its F1 is the mean over its seeds. Without `repeats`, all
    rows are fixed. `folds` has each group's fold.

    A change is held against each round's largest, which corrects p and the interval alike: the largest from
    the row `against`, or without one, where the reference is the `best` row (by default, the highest), the
    largest over all pairs. So an interval leaves out 0 exactly when p is below ALPHA.
    """
    groups = len(rows[0])
    repeats = repeats or [Repeats.FIXED] * len(rows)
    folds = np.zeros(groups) if folds is None else folds
    by_seed = [shares_of(row) for row in rows]
    shares = np.stack(list(map(_with_imagined_groups, by_seed, rows)), axis=1)
    luck = [of_row(one, folds, kind) for one, kind in zip(by_seed, repeats, strict=True)]
    f1s = np.array([f1(row.sum(0)).mean() for row in rows]).round(12)
    reference = next(row for row in (against, best, int(f1s.argmax())) if row is not None)
    largest = _largest_by_chance(shares, luck, range(len(rows)) if against is None else [against], rounds)
    critical = largest[-int(np.ceil(ALPHA * len(largest)))]

    def luck_of_change(row: int) -> list[Luck]:
        if row == reference:
            return []
        parts = [luck[one] for one in (row, reference) if repeats[one].has_seeds]
        if Repeats.FOLDS in (repeats[row], repeats[reference]):
            # Of the difference, so that a fold whose texts are hard for both rows is not taken for luck.
            parts.append(between_folds(shares[:groups, row] - shares[:groups, reference], folds))
        return parts

    change = f1s - f1s[reference]
    intervals = []
    p = []
    for row, scale in enumerate(_scales(shares, reference)):
        parts = luck_of_change(row)
        variance = scale**2 + sum(part.variance for part in parts)
        degrees = freedom(variance, parts)
        t = abs(change[row]) / math.sqrt(variance) if variance else 0.0
        p.append((largest >= _as_normal(t, degrees)).mean())
        intervals.append(_not_rejected(change[row], variance, _as_student(critical, degrees), groups))
    return Changes(change, np.array(intervals), np.array(p))


def _not_rejected(change: float, variance: float, critical: float, groups: int) -> tuple[float, float]:
    """Solves |change - x| = critical * scale(x), where the scale is that of the shares less x / groups."""
    if critical**2 >= groups:  # too few groups to reject any change
        return -1.0, 1.0
    reach = critical * math.sqrt(max(variance - change**2 / groups, 0) / (1 - critical**2 / groups))
    return max(change - reach, -1.0), min(change + reach, 1.0)

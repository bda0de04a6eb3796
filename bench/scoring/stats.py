"""Intervals and paired tests from per-text counts. Whole groups are resampled: a joke with its twin.

Counts end in an axis of (right, claimed, gold). Sums of whole numbers are exact in floats, and ties get a
margin, so results do not depend on the processor.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

SEED = 0
RESAMPLES = 5000
ALPHA = 0.05
_TIE = 1e-9
_CELLS_PER_BLOCK = 2_000_000


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where there is nothing below, as in the official scorer."""
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below != 0)


def f1(counts: np.ndarray) -> np.ndarray:
    return ratio(2 * counts[..., 0], counts[..., 1] + counts[..., 2])


def by_group(counts: np.ndarray, groups: Sequence[str]) -> np.ndarray:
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


def _shares(counts: np.ndarray) -> np.ndarray:
    """Each group's share of a row's F1, from (groups, seeds, 3): jackknife pseudo-values that sum to the F1.

    Two imagined groups follow, with one hit more and one hit less. Without them, a row that hits rarely
    would look certain on a few texts where it happened never to hit.
    """
    groups, totals = len(counts), counts.sum(0)
    without = f1(totals - counts).mean(1)
    shares = (f1(totals).mean() + (groups - 1) * (without.mean() - without)) / groups
    hit = (2 / np.maximum(totals[:, 1] + totals[:, 2], 1)).mean()
    return np.append(shares, [hit, -hit])


def _flipped(shares: np.ndarray, rounds: int) -> np.ndarray:
    """For each round and row, the sum of its shares after each group's sign is set by a coin."""
    rng, groups = np.random.default_rng(SEED), len(shares)
    signs = (rng.integers(2, size=(size, groups)) * 2.0 - 1 for size in _blocks(groups, rounds))
    return np.concatenate([block @ shares for block in signs])


def _scales(shares: np.ndarray, reference: int) -> np.ndarray:
    """The standard deviation of each row's change from the reference, over all possible flips."""
    scales = np.linalg.norm(shares - shares[:, [reference]], axis=0)
    return np.where(scales > _TIE, scales, 0)


def changes(
    rows: Sequence[np.ndarray], against: int | None = None, rounds: int = RESAMPLES, best: int | None = None
) -> Changes:
    """A studentised sign-flip test of equal F1, and the interval of the changes that it does not reject.

    Each row is counts of (groups, seeds, 3), and its F1 is the mean over its seeds. A change is held against
    each round's largest, which corrects p and the interval alike: the largest from the row `against`, or
    without one, where the reference is the `best` row (by default, the highest), the largest over all pairs.
    So an interval leaves out 0 exactly when p is below ALPHA.
    """
    shares, groups = np.stack([_shares(row) for row in rows], axis=1), len(rows[0])
    f1s = np.array([f1(row.sum(0)).mean() for row in rows]).round(12)
    reference = next(row for row in (against, best, int(f1s.argmax())) if row is not None)
    flipped, largest = _flipped(shares, rounds), np.zeros(rounds)
    for row in range(len(rows)) if against is None else [against]:
        largest = np.maximum(largest, ratio(abs(flipped - flipped[:, [row]]), _scales(shares, row)).max(1))
    change, scales = f1s - f1s[reference], _scales(shares, reference)
    largest = np.sort(np.append(largest + _TIE, np.inf))  # the observed signs count as one more round
    p = (largest[:, None] >= ratio(abs(change), scales)).mean(0)
    critical = largest[-int(np.ceil(ALPHA * len(largest)))]
    if critical**2 >= groups:  # too few groups to reject any change
        return Changes(change, np.tile([-1.0, 1.0], (len(rows), 1)), p)
    # Solves |change - x| = critical * scale(x), where the scale is that of the shares less x / groups.
    variance = np.maximum(scales**2 - change**2 / groups, 0)
    reach = critical * np.sqrt(variance / (1 - critical**2 / groups))
    return Changes(change, np.stack([change - reach, change + reach], axis=1).clip(-1, 1), p)

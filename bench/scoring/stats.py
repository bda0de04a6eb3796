"""Intervals and paired tests from per-text counts. Whole groups are resampled: a joke with its twin.

Counts end in an axis of (right, claimed, gold). Sums of whole numbers are exact in floats, so results
do not depend on the processor.
"""

from collections.abc import Iterator, Sequence

import numpy as np

SEED = 0
RESAMPLES = 5000
ALPHA = 0.05
_TIE = 1e-12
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
    return np.concatenate([f1(np.tensordot(own, counts, 1)) for own in resampled(len(counts), resamples)])


def interval(samples: np.ndarray) -> np.ndarray:
    """The 95% percentile interval, as a last axis of (low, high)."""
    return np.moveaxis(np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2], axis=0), 0, -1)


def _tossed(counts: np.ndarray, rounds: int) -> np.ndarray:
    """For each round, the sum over the groups whose coin came up heads."""
    rng, groups = np.random.default_rng(SEED), len(counts)
    tosses = (rng.integers(2, size=(size, groups)).astype(float) for size in _blocks(groups, rounds))
    return np.concatenate([np.tensordot(block, counts, 1) for block in tosses])


def paired_p(counts: np.ndarray, reference: np.ndarray, resamples: int = RESAMPLES) -> np.ndarray:
    """Two-sided approximate randomisation: each group's counts change sides on the toss of a coin.

    `counts` is (groups, systems, 3) and `reference` is (groups, 3). Ties count, so equal systems give 1.
    """
    own, other, moved = counts.sum(0), reference.sum(0), _tossed(reference[:, None] - counts, resamples)
    as_large = abs(f1(own + moved) - f1(other - moved)) >= abs(f1(own) - f1(other)) - _TIE
    return (as_large.sum(0) + 1) / (resamples + 1)


def max_t_p(counts: np.ndarray, best: int, resamples: int = RESAMPLES) -> np.ndarray:
    """Each system against one that was picked on these counts: a randomised Tukey test.

    A difference is held against each round's largest over all pairs, since any pair could have been picked.
    Each is in units of its own spread, or the pairs with a weak, noisy system would always be the largest.
    """
    totals, heads, systems = counts.sum(0), _tossed(counts, resamples), counts.shape[1]
    largest, spread = np.zeros(resamples), np.zeros((systems, systems))
    for one in range(systems - 1):
        moved = heads[:, one + 1 :] - heads[:, [one]]
        swapped = abs(f1(totals[one] + moved) - f1(totals[one + 1 :] - moved))
        spread[one, one + 1 :] = np.sqrt((swapped**2).mean(0))
        largest = np.maximum(largest, ratio(swapped - _TIE / 2, spread[one, one + 1 :]).max(1))
    observed = ratio(abs(f1(totals) - f1(totals[best])) - _TIE, (spread + spread.T)[best])
    return ((largest[:, None] >= observed).sum(0) + 1) / (resamples + 1)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction.

    >>> holm(np.array([0.01, 0.04, 0.03])).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)

"""How often a row's training was repeated, and how much of its figure is the luck of training."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from bench.results.predictions import Prediction
from bench.results.row import Row

BySeed = Sequence[Sequence[Prediction]]


class Repeats(Enum):
    FIXED = auto()  # chance plays no part
    ONE_DRAW = auto()  # it may, and nothing shows how much
    SEEDS = auto()
    FOLDS = auto()  # one seed for each
    SEEDS_AND_FOLDS = auto()

    @property
    def has_seeds(self) -> bool:
        return self in (Repeats.SEEDS, Repeats.SEEDS_AND_FOLDS)


@dataclass(frozen=True)
class Fits:
    """A row's predictions for each seed, and what they count as. `counts` keeps each measure's, by name."""

    by_seed: BySeed
    repeats: Repeats = Repeats.FIXED
    counts: dict[str, np.ndarray] = field(default_factory=dict, compare=False, repr=False)


def _seeds_differ(by_seed: BySeed) -> bool:
    def answers(seed: Sequence[Prediction]) -> list[tuple[object, ...]]:
        return [(list(found.marked), found.answer, found.sounds_like, found.has_pun) for found in seed]

    return any(answers(seed) != answers(by_seed[0]) for seed in by_seed[1:])


def _folds_have_own_seeds(row: Row, by_seed: BySeed) -> bool:
    seeds = [seed for repeat in row.get("fit_seeds", ()) for seed in repeat]
    folds = {found.fold for found in by_seed[0]}
    return len(folds) > 1 and len(set(seeds)) == len(seeds) > 1


def fits_of(row: Row, by_seed: BySeed) -> Fits:
    """Seeds that changed an answer outweigh a locator's word that it is deterministic."""
    has_own_seeds = _folds_have_own_seeds(row, by_seed)
    if _seeds_differ(by_seed):
        return Fits(by_seed, Repeats.SEEDS_AND_FOLDS if has_own_seeds else Repeats.SEEDS)
    if row.get("deterministic") or row.get("outside"):
        return Fits(by_seed, Repeats.FIXED)
    if has_own_seeds and len(by_seed) == 1:
        return Fits(by_seed, Repeats.FOLDS)
    return Fits(by_seed, Repeats.ONE_DRAW)


class Luck(NamedTuple):
    """The variance that training adds to a figure, beyond the part that the choice of texts explains.

    It is estimated from `spread`, the variance that the repeats show, which has `freedom` degrees of freedom.
    """

    variance: float = 0.0
    spread: float = 0.0
    freedom: float = 1.0


def _sums_by_fold(shares: np.ndarray, folds: np.ndarray) -> np.ndarray:
    return np.stack([shares[folds == fold].sum(0) for fold in np.unique(folds)])


def between_seeds(shares: np.ndarray, folds: np.ndarray) -> Luck:
    """From each group's share of each seed's figure. Groups in different `folds` had different seeds.

    Seeds also disagree text by text. That is part of the variance over texts already, so it is taken off.
    """
    seeds = shares.shape[1]
    of_folds = _sums_by_fold(shares, folds).var(axis=1, ddof=1) / seeds
    spread = of_folds.sum()
    if not spread:
        return Luck()
    centred = shares - shares.mean(0)
    explained = centred.var(axis=1, ddof=1).sum() / seeds
    return Luck(max(spread - explained, 0), spread, (seeds - 1) * len(of_folds))


def between_folds(shares: np.ndarray, folds: np.ndarray) -> Luck:
    """From each group's share of one figure. Folds also differ in their texts, and that is taken off."""
    centred = shares - shares.mean()
    sums = _sums_by_fold(centred, folds)
    if len(sums) < 2:
        return Luck()
    spread = len(sums) * sums.var(ddof=1)
    return Luck(max(spread - (centred**2).sum(), 0), spread, len(sums) - 1)


def of_row(shares: np.ndarray, folds: np.ndarray, repeats: Repeats) -> Luck:
    """`shares` are (groups, seeds)."""
    if repeats is Repeats.FOLDS:
        return between_folds(shares[:, 0], folds)
    if repeats is Repeats.SEEDS_AND_FOLDS:
        return between_seeds(shares, folds)
    if repeats is Repeats.SEEDS:
        return between_seeds(shares, np.zeros_like(folds))
    return Luck()


def freedom(variance: float, parts: Sequence[Luck]) -> float:
    """Welch and Satterthwaite's degrees of freedom, for a whole `variance` that includes these parts."""
    doubt = sum(part.spread**2 / part.freedom for part in parts)
    if not doubt:
        return np.inf
    return max(variance**2 / doubt, min(part.freedom for part in parts if part.spread))

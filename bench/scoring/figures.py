"""Rows' measures with their intervals, on all texts and on each slice. Each is a mean over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bench.results.gold import Gold
from bench.results.row import Measured
from bench.scoring import measures, repeats, stats
from bench.scoring.repeats import Fits

Figures = dict[str, Measured]
Breakdowns = dict[str, dict[str, Figures]]


class Slice(NamedTuple):
    """The texts that have this value in a breakdown."""

    tag: str
    value: str


def slices(gold: Gold, tag: str) -> list[Slice]:
    if tag not in gold.breakdowns:
        return []
    place = list(gold.breakdowns).index(tag)
    values = {text.tags[place] for text in gold.texts if text.tags}
    return [Slice(tag, value) for value in sorted(value for value in values if value is not None)]


def places(gold: Gold, part: Slice | None = None) -> list[int]:
    """Where the texts of a slice stand in the key."""
    if not part:
        return list(range(len(gold.texts)))
    column = list(gold.breakdowns).index(part.tag)
    return [at for at, text in enumerate(gold.texts) if text.tags and text.tags[column] == part.value]


def _per_text(gold: Gold, row: Fits, name: str) -> np.ndarray:
    """(texts, seeds, 3)."""
    if name not in row.counts:
        row.counts[name] = np.stack([measures.ALL[name].counts(gold, seed) for seed in row.by_seed], axis=1)
    return row.counts[name]


class Grouped(NamedTuple):
    """For each row, counts of (groups, seeds, measures, 3). `folds` has each group's fold."""

    rows: list[np.ndarray]
    folds: np.ndarray


def grouped(gold: Gold, rows: Sequence[Fits], names: Sequence[str], part: Slice | None = None) -> Grouped:
    inside = places(gold, part)
    groups = np.array([gold.texts[at].group for at in inside])
    _, first = np.unique(groups, return_index=True)
    folds = np.array([gold.texts[inside[at]].fold for at in first])
    counts = [np.stack([_per_text(gold, row, name)[inside] for name in names], axis=2) for row in rows]
    return Grouped([stats.by_group(row, groups) for row in counts], folds)


def measured(
    value: float, bounds: Sequence[float], luck: repeats.Luck, seeds: np.ndarray, row: Fits
) -> Measured:
    """`bounds` cover the texts alone, and `seeds` has each seed's figure."""
    found: Measured = {"value": value, "ci": np.round(stats.widened(value, bounds, luck), 6).tolist()}
    if row.repeats.has_seeds:
        found["sd"] = round(float(seeds.std(ddof=1)), 10)
    return found


def _of_row(row: Fits, counts: np.ndarray, samples: np.ndarray, folds: np.ndarray) -> list[Measured]:
    by_seed = stats.f1(counts.sum(0))
    values = by_seed.mean(0).round(10).tolist()
    intervals = stats.interval(samples.mean(1)).tolist()
    shares = stats.shares_of(counts)
    found = []
    for at, (value, bounds) in enumerate(zip(values, intervals, strict=True)):
        luck = repeats.of_row(shares[:, :, at], folds, row.repeats)
        found.append(measured(value, bounds, luck, by_seed[:, at], row))
    return found


def of_rows(
    gold: Gold, rows: Sequence[Fits], names: Sequence[str], part: Slice | None = None
) -> list[Figures]:
    counts, folds = grouped(gold, rows, names, part)
    together = stats.bootstrap(np.concatenate(counts, axis=1))
    samples = np.split(together, np.cumsum([len(row.by_seed) for row in rows[:-1]], dtype=int), axis=1)
    each = zip(rows, counts, samples, strict=True)
    return [dict(zip(names, _of_row(*row, folds), strict=True)) for row in each]


def breakdowns(gold: Gold, rows: Sequence[Fits], tags: Sequence[str]) -> list[Breakdowns]:
    """For each row: tag, value, measure."""
    result: list[Breakdowns] = [{} for _ in rows]
    for part in (part for tag in tags for part in slices(gold, tag)):
        names = measures.of_slice(gold, [gold.texts[at] for at in places(gold, part)])
        for sliced, figures in zip(result, of_rows(gold, rows, names, part), strict=True):
            sliced.setdefault(part.tag, {})[part.value] = figures
    return result

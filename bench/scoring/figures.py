"""Rows' measures with their intervals, on all texts and on each slice. Each is a mean over seeds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Measured
from bench.scoring import measures, stats

BySeed = Sequence[Sequence[Prediction]]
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


def per_text(gold: Gold, rows: Sequence[BySeed], chosen: Mapping[str, measures.Measure]) -> np.ndarray:
    """(texts, every seed of every row, measures, 3)."""
    counts = [[measure.counts(gold, found) for measure in chosen.values()] for row in rows for found in row]
    return np.moveaxis(np.array(counts), 2, 0)


def per_group(gold: Gold, counts: np.ndarray, part: Slice | None = None) -> np.ndarray:
    inside = list(range(len(gold.texts)))
    if part:
        place = list(gold.breakdowns).index(part.tag)
        inside = [at for at, text in enumerate(gold.texts) if text.tags and text.tags[place] == part.value]
    return stats.by_group(counts[inside], [gold.texts[at].group for at in inside])


def by_row(by_fit: np.ndarray, rows: Sequence[BySeed]) -> list[np.ndarray]:
    """Split the second axis, which has every seed of every row, into its rows."""
    return np.split(by_fit, np.cumsum([len(row) for row in rows[:-1]], dtype=int), axis=1)


def _figures(counts: np.ndarray, rows: Sequence[BySeed], names: Sequence[str]) -> list[Figures]:
    found: list[Figures] = []
    for row, samples in zip(by_row(counts, rows), by_row(stats.bootstrap(counts), rows), strict=True):
        values = stats.f1(row.sum(0)).mean(0).round(10).tolist()
        intervals = stats.interval(samples.mean(1)).round(6).tolist()
        each = zip(names, values, intervals, strict=True)
        found.append({name: {"value": value, "ci": interval} for name, value, interval in each})
    return found


def overall(gold: Gold, rows: Sequence[BySeed], chosen: Mapping[str, measures.Measure]) -> list[Figures]:
    return _figures(per_group(gold, per_text(gold, rows, chosen)), rows, list(chosen))


def breakdowns(gold: Gold, rows: Sequence[BySeed]) -> list[Breakdowns]:
    """For each row: tag, value, measure. A slice has only the measures that some text of it counts in."""
    result: list[Breakdowns] = [{} for _ in rows]
    of_texts, names = per_text(gold, rows, measures.BY_SLICE), list(measures.BY_SLICE)
    for part in (part for tag in gold.breakdowns for part in slices(gold, tag)):
        counts = per_group(gold, of_texts, part)
        defined = np.flatnonzero(counts[:, 0, :, 2].any(0))
        found = _figures(counts[:, :, defined], rows, [names[measure] for measure in defined])
        for sliced, figures in zip(result, found, strict=True):
            sliced.setdefault(part.tag, {})[part.value] = figures
    return result

"""Rows' measures with their intervals, on all texts and on each slice. Each is a mean over seeds."""

from collections.abc import Mapping, Sequence

import numpy as np

from bench.results.gold import Gold
from bench.results.row import Measured
from bench.scoring import measures, stats
from bench.scoring.paired import BySeed, by_row

Figures = dict[str, Measured]
Breakdowns = dict[str, dict[str, Figures]]


def _per_text(gold: Gold, rows: Sequence[BySeed], chosen: Mapping[str, measures.Measure]) -> np.ndarray:
    """(texts, every seed of every row, measures, 3)."""
    counts = [[measure.counts(gold, found) for measure in chosen.values()] for row in rows for found in row]
    return np.moveaxis(np.array(counts), 2, 0)


def _figures(counts: np.ndarray, rows: Sequence[BySeed], names: Sequence[str]) -> list[Figures]:
    found: list[Figures] = []
    for row, samples in zip(by_row(counts, rows), by_row(stats.bootstrap(counts), rows), strict=True):
        values = stats.f1(row.sum(0)).mean(0).round(10).tolist()
        intervals = stats.interval(samples.mean(1)).round(6).tolist()
        each = zip(names, values, intervals, strict=True)
        found.append({name: {"value": value, "ci": interval} for name, value, interval in each})
    return found


def overall(gold: Gold, rows: Sequence[BySeed], chosen: Mapping[str, measures.Measure]) -> list[Figures]:
    counts = stats.by_group(_per_text(gold, rows, chosen), [text.group for text in gold.texts])
    return _figures(counts, rows, list(chosen))


def breakdowns(gold: Gold, rows: Sequence[BySeed]) -> list[Breakdowns]:
    """For each row: tag, value, measure. A slice has only the measures that some text of it counts in."""
    result: list[Breakdowns] = [{} for _ in rows]
    if not gold.breakdowns:
        return result
    per_text, names = _per_text(gold, rows, measures.BY_SLICE), list(measures.BY_SLICE)
    for place, tag in enumerate(gold.breakdowns):
        values = [text.tags[place] if text.tags else None for text in gold.texts]
        for value in sorted({value for value in values if value is not None}):
            inside = [index for index, other in enumerate(values) if other == value]
            counts = stats.by_group(per_text[inside], [gold.texts[index].group for index in inside])
            defined = np.flatnonzero(counts[:, 0, :, 2].any(0))
            found = _figures(counts[:, :, defined], rows, [names[measure] for measure in defined])
            for sliced, figures in zip(result, found, strict=True):
                sliced.setdefault(tag, {})[value] = figures
    return result

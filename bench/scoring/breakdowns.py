"""The measures within each slice of texts that a corpus declares."""

from collections.abc import Sequence

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Measured
from bench.scoring import measures, stats

Breakdowns = dict[str, dict[str, dict[str, Measured]]]
_NAMES = ("puns_found", "false_alarms", "pairs", "f1")


def measured(per_text: np.ndarray, groups: Sequence[str], names: Sequence[str]) -> list[dict[str, Measured]]:
    """Each row's measures, from counts of (rows, measures, texts, 3)."""
    counts = stats.by_group(np.moveaxis(per_text, 2, 0), groups)
    values, intervals = stats.f1(counts.sum(0)).round(10), stats.interval(stats.bootstrap(counts)).round(6)
    return [
        {name: {"value": value, "ci": bound} for name, value, bound in zip(names, own, bounds, strict=True)}
        for own, bounds in zip(values.tolist(), intervals.tolist(), strict=True)
    ]


def _counts(gold: Gold, found: Sequence[Prediction]) -> list[np.ndarray]:
    return [
        measures.count(measures.pun_found, gold, found),
        measures.count(measures.false_alarm, gold, found),
        measures.count_pairs(gold, found),
        measures.count(measures.headline(gold), gold, found),
    ]


def breakdowns(gold: Gold, rows: Sequence[Sequence[Prediction]]) -> list[Breakdowns]:
    """For each row: tag, value, measure. A slice has only the measures that some text of it counts in."""
    result: list[Breakdowns] = [{} for _ in rows]
    if not gold.breakdowns:
        return result
    per_text = np.array([_counts(gold, found) for found in rows])
    for place, tag in enumerate(gold.breakdowns):
        values = [text.tags[place] if text.tags else None for text in gold.texts]
        for value in sorted({value for value in values if value is not None}):
            inside = [index for index, own in enumerate(values) if own == value]
            defined = np.flatnonzero(per_text[0, :, :, 2][:, inside].any(1))
            groups, names = [gold.texts[index].group for index in inside], [_NAMES[m] for m in defined]
            found = measured(per_text[:, :, inside][:, defined], groups, names)
            for own, figures in zip(result, found, strict=True):
                own.setdefault(tag, {})[value] = figures
    return result

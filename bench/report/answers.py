"""What `score` prints of an outside system's answers."""

import statistics
from typing import Any

from bench.report import columns
from bench.report.grid import Cell
from bench.results.gold import Gold
from bench.results.row import Row
from bench.scoring import measures
from bench.scoring.repeats import BySeed
from bench.scoring.table import Line, Wanted, line_of, measured

_FURTHER = ("segment_f1", "hidden_word")


def measured_line(row: Row, gold: Gold, by_seed: BySeed) -> Line:
    """With the breakdowns that the user asked for. Its overall figures need no interval."""
    line = line_of(row, by_seed)
    if not gold.asked_breakdowns:
        return line
    (line,) = measured(gold, [line], Wanted((), gold.asked_breakdowns))
    return line


def _by_seed(gold: Gold, line: Line) -> dict[str, list[float]]:
    if line.only_detects:
        names = list(measures.DETECTION)
    else:
        further = [name for name in _FURTHER if name in measures.further(gold) and line.can_have(name)]
        names = ["coverage", *measures.HEADLINE, *further]
    return {name: [measures.value(name, gold, seed) for seed in line.by_seed] for name in names}


def as_record(gold: Gold, line: Line, not_in_text: int) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, values in _by_seed(gold, line).items():
        record[name] = statistics.fmean(values)
        if line.fits.repeats.has_seeds:
            record[f"{name}_sd"] = statistics.stdev(values)
    record |= {"n": len(gold.texts), "metric": gold.metric, "language": gold.language}
    record |= {"not_in_text": not_in_text, "skipped": gold.skipped}
    if len(line.by_seed) > 1:
        record["seeds"] = len(line.by_seed)
    if line.breakdowns:
        record["breakdowns"] = line.breakdowns
    return record


def as_pairs(gold: Gold, line: Line, not_in_text: int) -> list[tuple[str, str]]:
    """A name and a value for each line of the terminal."""
    pairs = [("texts", f"{len(gold.texts):,}"), ("language", gold.language)]
    if len(line.by_seed) > 1:
        pairs.append(("seeds", str(len(line.by_seed))))
    titles = {"f1": measures.f1_name(gold), **{name: columns.TITLES[name] for name in _FURTHER}}
    for name, values in _by_seed(gold, line).items():
        spread = f"± {statistics.stdev(values):.4f}" if line.fits.repeats.has_seeds else ""
        title = titles.get(name, name.replace("_", " "))
        pairs.append((title, str(Cell(f"{statistics.fmean(values):.4f}", spread))))
    for column, slices in line.breakdowns.items():
        for value, found in slices.items():
            names = [name for name in found if line.only_detects or name not in measures.DETECTION]
            shown = (f"{name.replace('_', ' ')} {found[name]['value']:.4f}" for name in names)
            pairs.append((f"{column}: {value}", ", ".join(shown)))
    if not_in_text:
        pairs.append(("not in the text", f"{not_in_text:,}"))
    return pairs

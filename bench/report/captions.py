"""A caption that is ready to print: what the table shows, and the caveats that change how it may be quoted.

notes.py has each of them in full, with the rows that it holds for.
"""

from collections.abc import Collection, Iterator, Sequence

from bench.report import notes
from bench.report.throughput import Throughput
from bench.results.gold import Gold
from bench.scoring import measures
from bench.scoring.table import Table
from corpora import catalog


def task(shown: Collection[str]) -> str:
    return "detection" if set(shown) <= measures.DETECTION.keys() else "location"


def limits(golds: Sequence[Gold]) -> Iterator[str]:
    if any(gold.source.part == "dev" for gold in golds):
        yield "Figures are on dev, not test."
    if any(gold.source.sample or gold.skipped or notes.is_partly_scored(gold) for gold in golds):
        yield "Not all texts are scored."
    if any(gold.name in catalog.SAMPLES for gold in golds):
        yield "Model-labelled sample, not for publication."
    if any(map(measures.leaks, golds)):
        yield "Leaks: test texts have twins in train."


def _caveats(tables: Sequence[Table]) -> Iterator[str]:
    lines = [line for table in tables for line in table.all_lines]
    yield from limits([table.gold for table in tables])
    if any(entry.paper for _, _, entry in notes.built_in(lines)):
        yield "Published systems are reimplemented."
    if any(not line.row for line in lines):
        yield "(2017): participants' own answers, without training data."
    if any(any(notes.favours(table)) for table in tables):
        yield "These texts may have shaped some of punbench's systems."
    if any(line.is_one_draw for line in lines):
        yield "Single training runs get no significance test."
    if any(line.row and line.row.get("unanswered") for line in lines):
        yield "Some answers are missing."
    if notes.mixtures(tables):
        yield "Some rows mix different systems."


def brief(tables: Sequence[Table], shown: Collection[str], percent: bool, with_intervals: bool) -> list[str]:
    sizes = "/".join(f"{len(table.gold.texts):,}" for table in tables)
    opening = f"Pun {task(shown)} on {sizes} texts"
    folded = [notes.is_cross_validated(table) for table in tables]
    if any(folded):
        opening += ", cross-validated" if all(folded) else ", partly cross-validated"
    if percent:
        opening += ", in percent"
    if with_intervals:
        opening += ", with 95% intervals"
    return [f"{opening}.", *_caveats(tables)]


def of_speeds(tables: Sequence[Table], throughput: Throughput) -> list[str]:
    timings = [throughput.timings(line.row).get("CPU") for table in tables for line in table.all_lines]
    devices = {speed.device for speed in timings if speed}
    return ["Speeds are not timed alike."] if len(devices) > 1 or "" in devices else []

"""A paper's table: chosen rows down, chosen corpora across, as markdown, LaTeX or CSV."""

import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bench import UsageError
from bench.report import booktabs, captions, columns, notes
from bench.report.grid import Cell, Column, Grid, as_csv, as_markdown, column, figure, rate
from bench.report.selection import Selection, named, require_measures, select, split
from bench.report.throughput import Throughput
from bench.results.store import Run
from bench.scoring import measures
from bench.scoring.figures import Slice, slices
from bench.scoring.table import Table, averaged, team_name
from bench.wording import listed

FORMATS = ("markdown", "latex", "csv")
_DEFAULT_MEASURES = ("f1", "false_alarms")


def require_format(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"Unknown format '{format}'. Choose from: {', '.join(FORMATS)}.")


@dataclass(frozen=True)
class Options:
    """The flags of `table`. `locators`, `corpora` and `measures` may each be one string with commas."""

    locators: Sequence[str] = ()
    corpora: Sequence[str] = ()
    against: str = ""
    rename: Mapping[str, str] = field(default_factory=dict)
    format: str = "markdown"
    measures: Sequence[str] = ()
    breakdown: str = ""
    label: str = ""
    percent: bool = False
    mean: bool = False
    speed: bool = False
    intervals: bool | None = None

    def __post_init__(self) -> None:
        require_format(self.format)
        if self.label and self.format != "latex":
            raise UsageError("--label is for LaTeX. Add --format latex.")
        if not re.fullmatch(r"[A-Za-z0-9:./_-]*", self.label):
            raise UsageError("A label may hold only letters, digits and : . / _ -. Choose another.")
        if self.format == "csv" and (self.percent or self.intervals is False):
            raise UsageError(
                "CSV always has fractions and intervals. Leave out --percent and --no-intervals."
            )
        if self.mean and self.breakdown:
            raise UsageError("--mean is over whole corpora. Leave out --mean or --breakdown.")


class Shown(NamedTuple):
    """One column of figures."""

    table: Table
    part: Slice | None
    measure: str


def _means(shown: Sequence[Shown], names: Sequence[str], percent: bool) -> Iterator[Column]:
    """Of each measure that several of the corpora that count have. A row needs a figure on all of them."""
    for measure in dict.fromkeys(one.measure for one in shown):
        tables = averaged([one.table for one in shown if one.measure == measure])
        if len(tables) < 2:
            continue
        mixed = notes.mixtures(tables)
        cells = []
        for name in names:
            lines = [line for table in tables if (line := table.any_line(name)) and measure in line.measures]
            if len(lines) < len(tables) or name in mixed:
                cells.append(Cell(""))
                continue
            mean = statistics.fmean(line.measures[measure]["value"] for line in lines)
            cells.append(Cell(figure(mean, percent), values={measure: mean}))
        yield Column(columns.TITLES[measure], cells, group="mean")


def _speeds(table: Table, names: Sequence[str], throughput: Throughput) -> Iterator[Column]:
    """The CPU's column, and any other that has a figure."""
    timings = [throughput.timings(line.row) if (line := table.any_line(name)) else {} for name in names]
    for where in sorted({"CPU", *(where for found in timings for where in found if found[where])}):
        cells = []
        for found in timings:
            speed = found.get(where)
            text = rate(speed.texts_per_s) if speed else "not measured" if where in found else ""
            cells.append(Cell(text, values={f"{where.lower()}_texts_per_s": speed and speed.texts_per_s}))
        yield Column(f"{where} texts/s", cells, notes.title(table.gold, table.name))


def _timed(tables: Sequence[Table], throughput: Throughput) -> dict[str, set[str]]:
    """The rows that were timed in each way."""
    timed: dict[str, set[str]] = {}
    for line in (line for table in tables for line in table.all_lines):
        for speed in filter(None, throughput.timings(line.row).values()):
            timed.setdefault(speed.method, set()).add(line.name)
    return timed


def _notes(tables: Sequence[Table], shown: set[str], preset: str, with_changes: bool) -> list[str]:
    def of_corpus(table: Table) -> Iterator[str]:
        yield from notes.standalone(table)
        reference = table.any_line(table.against)
        if table.against and not reference:
            yield f"No test, since {table.against} has no score."
        elif reference and not reference.is_one_draw and len(table.all_lines) > 1:
            corrected = ", corrected for the rows of a column" if len(table.all_lines) > 2 else ""
            yield f"Paired tests against {table.against}, at 5%{corrected}."
            for name in columns.present(table, sorted(shown)):
                if name not in reference.measures:
                    yield f"No test of {columns.TITLES[name]}, since {table.against} has no such figure."
        elif with_changes and not table.against and columns.has_winner(table):
            yield "Changes are from the best row, with intervals and p corrected for all pairs."

    sizes = " / ".join(f"{len(table.gold.texts):,}" for table in tables)
    found = [f"Pun {captions.task(shown)} on {sizes} texts (punbench, preset {preset})."]
    found += notes.meanings(shown)
    return [*found, *notes.by_corpus(tables, of_corpus), *notes.mixtures(tables).values()]


def _columns(
    run: Run, chosen: Selection, shown: Sequence[Shown], options: Options, with_intervals: bool
) -> list[Column]:
    one_table = len({one.table.name for one in shown}) == 1 and not options.breakdown
    with_changes = one_table and (
        options.format == "markdown" or (options.format == "latex" and options.against)
    )
    style = columns.Style(with_intervals, options.percent)
    is_of_detection = captions.task([one.measure for one in shown]) == "detection"
    throughput = Throughput(run)
    found = [column("locator", chosen.labels, is_text=True)]
    for at, (table, part, measure) in enumerate(shown):
        tested = bool(options.measures) or measure == "f1"
        group = notes.title(table.gold, table.name)
        figures = columns.of_measure(table, measure, part, names=chosen.names, style=style, tested=tested)
        if is_of_detection and options.format == "latex":  # the caption says it, and the columns are narrower
            figures = figures._replace(heading=figures.heading.removeprefix("detection "))
        found.append(figures._replace(group=group))
        if with_changes and tested:
            changes = columns.of_changes(table, measure, chosen.names, style)
            found += [one._replace(group=group if options.format == "latex" else "") for one in changes]
        if options.speed and all(later.table is not table for later in shown[at + 1 :]):
            found += _speeds(table, chosen.names, throughput)
    if options.mean:
        if not (means := list(_means(shown, chosen.names, options.percent))):
            raise UsageError("--mean needs a measure on two corpora without a leak. Name more corpora.")
        found += means
    return found


def _is_worth_a_line(name: str, shown: Sequence[Shown]) -> bool:
    """A row that only detects, and a team that answered other texts, would have empty cells alone."""
    for table, part, measure in shown:
        line = table.any_line(name)
        if line and (measure in line.figures(part) or not line.only_detects):
            return True
    is_detector = any(table.any_line(name) for table, _, _ in shown)
    return not (is_detector or any(name in map(team_name, table.gold.detections) for table, _, _ in shown))


def table(run: Run, options: Options) -> str:
    """Rows are tested against one, or else against the best that is shown. No file changes."""
    asked = split(options.measures, columns.TITLES)
    wanted = asked or _DEFAULT_MEASURES
    breakdown = options.breakdown
    chosen = select(
        run, options.locators, options.corpora, wanted, options.rename, options.against, breakdown
    )
    if breakdown:
        sliced = [t for t in chosen.tables if t.all_lines]
        named(
            [breakdown],
            [tag for t in sliced for tag in t.gold.breakdowns if slices(t.gold, tag)],
            "breakdown",
        )
    require_measures(chosen.tables, asked, breakdown)
    parts = columns.parts(chosen.tables, breakdown)
    shown = [
        Shown(table, part, name) for table, part in parts for name in columns.present(table, wanted, part)
    ]
    if not shown:
        raise UsageError("These rows only say whether a text has a pun. Give --measures detection_f1.")
    left_out = [table.name for table in chosen.tables if not table.all_lines]
    tables = list({one.table.name: one.table for one in shown}.values())
    if not options.locators:
        chosen = chosen._replace(names=[name for name in chosen.names if _is_worth_a_line(name, shown)])
        tables = [table.only(chosen.names) for table in tables]

    with_intervals = options.intervals
    if with_intervals is None:
        with_intervals = bool(asked or breakdown) or len(tables) == 1
    found = _columns(run, chosen, shown, options, with_intervals)
    if (
        options.format == "latex"
        and options.intervals is None
        and with_intervals
        and not booktabs.fits(found)
    ):
        with_intervals = False
        found = _columns(run, chosen, shown, options, with_intervals)

    names = {one.measure for one in shown}
    has_changes = any(one.heading == "p" for one in found) or (
        options.format == "csv" and any(columns.changes(table, name) for table, _, name in shown)
    )
    said = _notes(tables, names, run.results["preset"], has_changes)
    brief = captions.brief(tables, names, options.percent, with_intervals)
    if left_out:
        said.append(f"None of these rows has a score on {listed(left_out)}.")
    if options.speed:
        timed = _timed(tables, Throughput(run))
        said += [f"The speed of {listed(rows)}: {method}." for method, rows in timed.items()]
        brief += captions.of_speeds(tables, Throughput(run))
    name = " ".join([*(table.name for table in tables), breakdown, *wanted])
    grid = Grid(found, said, name, brief, options.label, tables[0].against)
    if options.format == "csv":
        said += [f"{table.name}: {measures.f1_name(table.gold)}." for table in tables if "f1" in wanted]
        return as_csv([record | {"table_notes": " ".join(said)} for record in grid.records])
    return booktabs.as_latex([grid]) if options.format == "latex" else as_markdown(grid) + "\n"

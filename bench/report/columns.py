"""A scored table's figures as the columns of a grid. Only here is it decided which row gets which mark."""

from collections.abc import Iterator, Sequence
from typing import Any, Final

from bench.escaping import terminal
from bench.report import notes
from bench.report.grid import BEST, Cell, Column, Grid, as_text, column, interval
from bench.scoring import measures, stats
from bench.scoring.figures import Figures
from bench.scoring.table import Line, Table

# Every table of a corpus has these beside its F1, if the corpus has them.
BESIDE_F1 = ("false_alarms", "pairs")
_PARTS_OF_F1: Final = ("precision", "recall")
TITLES = {"precision": "P", "recall": "R", "average_precision": "average precision"} | {
    name: measure.title for name, measure in (measures.MEASURES | measures.BY_SLICE).items()
}
MEANINGS = {
    "±": "the standard deviation over the seeds",
    BEST: "the highest F1",
    "≈": "not told from the highest by a paired test at 5%, corrected for all pairs of rows",
}


def title(table: Table, measure: str) -> str:
    return measures.f1_name(table.gold) if measure == "f1" else TITLES[measure]


def has_winner(table: Table) -> bool:
    """A split that leaks rewards remembering, so its highest F1 need not be the best locator's."""
    return len(table.lines) > 1 and not measures.leaks(table.gold)


def is_tested(table: Table) -> bool:
    """Whether its lines' changes and p-values may be shown."""
    return table.line(table.against) is not None if table.against else has_winner(table)


def marks(table: Table, line: Line) -> str:
    best = BEST if has_winner(table) and line.headline["f1"] == table.lines[0].headline["f1"] else ""
    differs = line.headline["p"] < stats.ALPHA
    if not is_tested(table):
        return best
    if not table.against:
        return best or ("" if differs else "≈")
    arrow = "↑" if line.headline["change"] > 0 else "↓"
    return best + arrow if differs else best


def rerun_mark(line: Line) -> str:
    return f"(rerun {line.row['rerun']['status']})" if line.row and line.row.get("rerun") else ""


def figures(line: Line) -> dict[str, Any]:
    """Every measure of a line, by name. Precision and recall have no interval."""
    return {name: {"value": line.headline[name]} for name in _PARTS_OF_F1} | line.measures


def cell(found: Figures, measure: str, with_interval: bool = False) -> Cell:
    if not (figure := found.get(measure)):
        return Cell("")
    return Cell(f"{figure['value']:.3f}", f"({interval(figure['ci'])})" if with_interval else "")


def label(tables: Sequence[Table], name: str) -> str:
    """A row whose label differs between corpora goes by its name."""
    found = {line.label for table in tables if (line := table.line(name))}
    return found.pop() if len(found) == 1 else name


def labels(table: Table) -> Column:
    return column("locator", (f"{line.label} {rerun_mark(line)}".strip() for line in table.lines), True)


def of_measures(table: Table, names: Sequence[str], with_intervals: bool = False) -> list[Column]:
    """A column for each of these measures that some line has."""
    return [
        Column(title(table, name), [cell(figures(line), name, with_intervals) for line in table.lines])
        for name in names
        if any(name in figures(line) for line in table.lines)
    ]


def scores(table: Table, with_intervals: bool = False) -> list[Column]:
    """The columns that every format of a corpus's table has. The F1 always has its interval."""
    f1s = [cell(line.measures, "f1", True)._replace(marks=marks(table, line)) for line in table.lines]
    return [
        labels(table),
        *(Column(TITLES[name], [cell(figures(line), name) for line in table.lines]) for name in _PARTS_OF_F1),
        Column(f"{title(table, 'f1')} (95%)", f1s),
        *of_measures(table, BESIDE_F1, with_intervals),
    ]


def slices(table: Table, tag: str) -> list[str]:
    return list(table.lines[0].breakdowns.get(tag, ())) if table.lines else []


def breakdowns(table: Table) -> Iterator[tuple[str, Grid]]:
    """Each breakdown's title, and a grid with a column for each slice. The intervals are in results.json."""
    for tag, heading in table.gold.breakdowns.items():
        found = []
        for part in slices(table, tag):
            each = [line.breakdowns[tag][part] for line in table.lines]
            cells = (" / ".join(f"{figure['value']:.2f}" for figure in of_line.values()) for of_line in each)
            found.append(column(f"{part}: {' / '.join(TITLES[name] for name in each[0])}", cells))
        if found:
            yield heading, Grid([labels(table), *found])


def for_terminal(table: Table) -> list[str]:
    """What `run` prints of a corpus. A breakdown is printed where the user asked for it."""
    lines = [terminal(f"{notes.title(table.gold)}: {notes.scope(table.gold)}")]
    lines += as_text(Grid(scores(table), notes.standalone(table)))
    if table.gold.source.breakdown:
        for heading, sliced in breakdowns(table):
            lines += ["", f"Breakdown: {terminal(heading)}", *as_text(sliced)]
    return lines

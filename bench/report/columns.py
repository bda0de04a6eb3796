"""A scored table's figures as the columns of a grid. Only here is it decided which row gets which mark."""

from collections.abc import Iterable, Sequence
from typing import Any

from bench.escaping import terminal
from bench.report import notes
from bench.report.grid import BEST, Cell, Column, Grid, as_text, column, interval
from bench.results.row import Measured
from bench.scoring import measures, stats
from bench.scoring.figures import Slice, slices
from bench.scoring.paired import Change
from bench.scoring.table import Table, over_seeds

# Every table of a corpus has these beside its F1, if the corpus has them.
BESIDE_F1 = ("false_alarms", "pairs", "hidden_word")
TITLES = {name: measure.title for name, measure in measures.ALL.items()} | {
    "average_precision": "average precision"
}


def present(table: Table, wanted: Iterable[str] = TITLES, part: Slice | None = None) -> list[str]:
    """Those of these measures that some line has."""
    return [name for name in wanted if any(name in line.figures(part) for line in table.lines)]


def has_winner(table: Table) -> bool:
    """A split that leaks rewards remembering, so its highest F1 need not be the best locator's."""
    return len(table.lines) > 1 and not measures.leaks(table.gold)


def changes(table: Table, measure: str = "f1", part: Slice | None = None) -> dict[str, Change]:
    """Each line's change, if a test may be shown."""
    if measure not in measures.ALL or not (table.against or has_winner(table)):
        return {}
    tests = table.tests(measure, part)
    return tests.changes if len(tests.changes) > 1 and table.against in ("", tests.reference) else {}


def marks(table: Table, name: str, measure: str = "f1", part: Slice | None = None) -> str:
    if measure not in measures.ALL:
        return ""
    tests = table.tests(measure, part)
    best = BEST if has_winner(table) and len(tests.changes) > 1 and name in tests.best else ""
    if not (change := changes(table, measure, part).get(name)):
        return best
    if not table.against:
        return best or ("≈" if change.p >= stats.ALPHA else "")
    arrow = "↑" if change.change > 0 else "↓"
    return best + arrow if change.p < stats.ALPHA else best


def flat(name: str, figure: Measured) -> dict[str, float]:
    return {name: figure["value"], f"{name}_low": figure["ci"][0], f"{name}_high": figure["ci"][1]}


def _cell(
    table: Table, name: str, measure: str, part: Slice | None, interval_too: bool, tested: bool
) -> Cell:
    if not (line := table.line(name)):
        status = next((row["status"] for row in table.unscored if row["locator"] == name), "not run")
        return Cell(status, values={"status": status})
    rerun = f"(rerun {line.row['rerun']['status']})" if line.row and line.row.get("rerun") else ""
    values: dict[str, Any] = {"status": f"ok {rerun}".strip()}
    if not (figure := line.figures(part).get(measure)):
        return Cell("", values=values)
    values |= flat(measure, figure)
    after = [interval(figure["ci"]) if interval_too else "", rerun if tested else ""]
    if measure == "f1" and not part:
        values["f1_sd"] = deviation = over_seeds(table.gold, line).get("f1_sd")
        after.insert(0, "" if deviation is None else f"± {deviation:.3f}")
    if tested and (change := changes(table, measure, part).get(name)):
        prefix = "" if measure == "f1" else f"{measure}_"
        fields = [prefix + field for field in ("against", "change", "change_low", "change_high", "p")]
        found = [table.tests(measure, part).reference, change.change, *change.change_ci, change.p]
        values |= dict(zip(fields, found, strict=True))
    signs = marks(table, name, measure, part) if tested else ""
    return Cell(f"{figure['value']:.3f}", " ".join(filter(None, after)), signs, values)


def of_measure(
    table: Table,
    measure: str,
    part: Slice | None = None,
    *,
    names: Iterable[str] | None = None,
    with_interval: bool = False,
    tested: bool = False,
) -> Column:
    """For the rows with these `names`, or the table's own. Only a column that is `tested` has marks."""
    names = [line.name for line in table.lines] if names is None else names
    cells = [_cell(table, name, measure, part, with_interval, tested) for name in names]
    title = measures.f1_name(table.gold) if measure == "f1" else TITLES[measure]
    return Column(f"{title} (95%)" if with_interval else title, cells, part=part.value if part else "")


def label(tables: Sequence[Table], name: str) -> str:
    """A row whose label differs between corpora goes by its name."""
    found = {line.label for table in tables if (line := table.line(name))}
    return found.pop() if len(found) == 1 else name


def labels(table: Table) -> Column:
    return column("locator", (line.label for line in table.lines), is_text=True)


def scores(table: Table, with_intervals: bool = False) -> list[Column]:
    """The columns that every format of a corpus's table has. The F1 always has its interval."""
    found = [labels(table), of_measure(table, "precision"), of_measure(table, "recall")]
    found.append(of_measure(table, "f1", with_interval=True, tested=True))
    for name in present(table, BESIDE_F1):
        found.append(of_measure(table, name, with_interval=with_intervals, tested=name == "hidden_word"))
    return found


def breakdown(table: Table, tag: str) -> Grid:
    parts = slices(table.gold, tag)
    found = [of_measure(table, name, part) for part in parts for name in present(table, part=part)]
    return Grid([labels(table), *found])


def for_terminal(table: Table) -> list[str]:
    """What `run` prints of a corpus."""
    lines = [terminal(f"{notes.title(table.gold)}: {notes.scope(table.gold)}")]
    lines += as_text(Grid(scores(table), notes.standalone(table)))
    for tag in table.gold.asked_breakdowns:
        lines += ["", f"Breakdown: {terminal(table.gold.breakdowns[tag])}", *as_text(breakdown(table, tag))]
    return lines

"""A scored table's figures as the columns of a grid. Only here is it decided which row gets which mark."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from bench.escaping import terminal
from bench.report import notes
from bench.report.grid import (
    BEST,
    NO_FIGURE,
    Cell,
    Column,
    Grid,
    as_text,
    change,
    column,
    figure,
    interval,
    p_value,
    signed,
)
from bench.results.gold import Gold
from bench.results.row import Measured
from bench.scoring import measures, stats
from bench.scoring.figures import Slice, slices
from bench.scoring.paired import Change
from bench.scoring.table import Table, Wanted, team_name

# Every table of a corpus has these beside its F1, if the corpus has them.
BESIDE_F1 = ("false_alarms", "pairs", "hidden_word")
TITLES = {name: measure.title for name, measure in measures.ALL.items()} | {
    "average_precision": "average precision"
}


def present(table: Table, wanted: Iterable[str] = TITLES, part: Slice | None = None) -> list[str]:
    """Those of these measures that some line has."""
    return [name for name in wanted if any(name in line.figures(part) for line in table.all_lines)]


def parts(tables: Sequence[Table], tag: str) -> list[tuple[Table, Slice | None]]:
    """Each table's slices in this breakdown, or without one, each table whole."""
    if not tag:
        return [(table, None) for table in tables]
    return [(table, part) for table in tables for part in slices(table.gold, tag)]


def has_winner(table: Table) -> bool:
    """A split that leaks rewards remembering, so its highest F1 need not be the best locator's."""
    return len(table.all_lines) > 1 and not measures.leaks(table.gold)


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
    best = BEST if has_winner(table) and len(tests.shown) > 1 and name in tests.best else ""
    if not (test := changes(table, measure, part).get(name)):
        return best
    if not table.against:
        return best or ("≈" if test.p >= stats.ALPHA else "")
    arrow = "↑" if test.change > 0 else "↓"
    return best + arrow if test.p < stats.ALPHA else best


def flat(name: str, found: Measured) -> dict[str, Any]:
    values: dict[str, Any] = {
        name: found["value"],
        f"{name}_low": found["ci"][0],
        f"{name}_high": found["ci"][1],
    }
    if "sd" in found or name == "f1":
        values[f"{name}_sd"] = found.get("sd")
    return values


class Style(NamedTuple):
    intervals: bool = False
    percent: bool = False


PLAIN = Style()
WITH_INTERVALS = Style(intervals=True)


def _cell(table: Table, name: str, measure: str, part: Slice | None, style: Style, tested: bool) -> Cell:
    if not (line := table.any_line(name)):
        if name in map(team_name, table.gold.detections):
            return Cell("", after=NO_FIGURE, values={"status": "ok"})
        status = next((row["status"] for row in table.unscored if row["locator"] == name), "not run")
        return Cell(status, values={"status": status})
    rerun = f"(rerun {line.row['rerun']['status']})" if line.row and line.row.get("rerun") else ""
    values: dict[str, Any] = {"status": f"ok {rerun}".strip()}
    if not (found := line.figures(part).get(measure)):
        return Cell("", after=NO_FIGURE if line.only_detects else "", values=values)
    values |= flat(measure, found)
    after = []
    if "sd" in found:
        after.append(f"± {figure(found['sd'], style.percent)}")
    if style.intervals:
        after.append(interval(found["ci"], style.percent))
    if rerun and tested:
        after.append(rerun)
    if tested and (test := changes(table, measure, part).get(name)):
        prefix = "" if measure == "f1" else f"{measure}_"
        fields = [prefix + field for field in ("against", "change", "change_low", "change_high", "p")]
        figures = [table.tests(measure, part).reference, test.change, *test.change_ci, test.p]
        values |= dict(zip(fields, figures, strict=True))
    signs = marks(table, name, measure, part) if tested else ""
    return Cell(figure(found["value"], style.percent), " ".join(after), signs, values)


def title(table: Table, measure: str) -> str:
    return measures.f1_name(table.gold) if measure == "f1" else TITLES[measure]


def of_measure(
    table: Table,
    measure: str,
    part: Slice | None = None,
    *,
    names: Iterable[str] | None = None,
    style: Style = PLAIN,
    tested: bool = False,
) -> Column:
    """For the rows with these `names`, or the table's own. Only a column that is `tested` has marks."""
    names = [line.name for line in table.lines] if names is None else names
    cells = [_cell(table, name, measure, part, style, tested) for name in names]
    heading = title(table, measure) + (" (95%)" if style.intervals else "")
    return Column(heading, cells, part=part.value if part else "")


def of_changes(table: Table, measure: str, names: Sequence[str], style: Style) -> list[Column]:
    """Each row's change from the reference, and its p."""
    if not (found := changes(table, measure)):
        return []
    tests = [None if name == table.tests(measure).reference else found.get(name) for name in names]

    def written(test: Change) -> str:
        if style.intervals:
            return change(test.change, test.change_ci, style.percent)
        return signed(test.change, style.percent)

    return [
        column(
            "change (95%)" if style.intervals else "change", (written(test) if test else "" for test in tests)
        ),
        column("p", (p_value(test.p) if test else "" for test in tests)),
    ]


def label(tables: Sequence[Table], name: str) -> str:
    """A row whose label differs between corpora goes by its name."""
    found = {line.label for table in tables if (line := table.any_line(name))}
    return found.pop() if len(found) == 1 else name


def labels(table: Table) -> Column:
    return column("locator", (line.label for line in table.lines), is_text=True)


def scores(table: Table, style: Style = PLAIN, tested: bool = True) -> list[Column]:
    """The columns that every format of a corpus's table has. The F1 always has its interval."""
    found = [labels(table), of_measure(table, "precision"), of_measure(table, "recall")]
    found.append(of_measure(table, "f1", style=WITH_INTERVALS, tested=tested))
    for name in present(table, BESIDE_F1):
        found.append(of_measure(table, name, style=style, tested=tested and name == "hidden_word"))
    return found


def detection(table: Table, part: Slice | None = None) -> Grid:
    """Of every line that has these measures, also those that only detect."""
    lines = [line for line in table.all_lines if "detection_accuracy" in line.figures(part)]
    lines.sort(key=lambda line: -line.figures(part)["detection_f1"]["value"])
    names = [line.name for line in lines]
    found = [
        of_measure(table, name, part, names=names, style=WITH_INTERVALS, tested=name == "detection_f1")
        for name in (measures.DETECTION if lines else ())
    ]
    return Grid([column("locator", (line.label for line in lines), is_text=True), *found])


def breakdown(table: Table, tag: str) -> Grid:
    of_location = [name for name in TITLES if name not in measures.DETECTION]
    found = [
        of_measure(table, name, part)
        for part in slices(table.gold, tag)
        for name in present(table, of_location, part)
    ]
    return Grid([labels(table), *found])


def shown_in_terminal(gold: Gold) -> Wanted:
    return Wanted([*measures.HEADLINE, *BESIDE_F1], gold.asked_breakdowns)


def for_terminal(table: Table) -> list[str]:
    """What `run` prints of a corpus."""
    lines = [terminal(f"{notes.title(table.gold)}: {notes.scope(table.gold)}")]
    lines += as_text(Grid(scores(table, tested=False)))
    for tag in table.gold.asked_breakdowns:
        lines += ["", f"Breakdown: {terminal(table.gold.breakdowns[tag])}", *as_text(breakdown(table, tag))]
    return lines

"""A paper's table: chosen rows down, chosen corpora across, as markdown, LaTeX or CSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bench import UsageError
from bench.report import columns, notes
from bench.report.booktabs import as_latex
from bench.report.grid import Column, Grid, as_csv, as_markdown, change, column, p_value
from bench.results.gold import POSITION
from bench.results.store import Run
from bench.scoring.answer_key import renew_keys
from bench.scoring.figures import Slice, slices
from bench.scoring.measures import f1_name
from bench.scoring.table import Table, corpus_order, score_table, standings, team_name
from bench.wording import listed

FORMATS = ("markdown", "latex", "csv")
_DEFAULT_MEASURES = ("f1", "false_alarms")


def require_format(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"Unknown format '{format}'. Choose from: {', '.join(FORMATS)}.")


def _split(given: str, known: Iterable[str]) -> list[str]:
    """Names with commas between them. A known name may hold commas itself, and the longest wins.

    >>> _split("a@x=1,y=2, b,c", ["a@x=1", "a@x=1,y=2", "b"])
    ['a@x=1,y=2', 'b', 'c']
    """
    pieces, names, whole = given.split(","), [], set(known)
    while pieces:
        size = next((n for n in range(len(pieces), 1, -1) if ",".join(pieces[:n]).strip() in whole), 1)
        names.append(",".join(pieces[:size]).strip())
        del pieces[:size]
    return list(filter(None, names))


def named(given: Sequence[str], known: Iterable[str], kind: str) -> list[str]:
    """Names, or one string of them with commas. `known` may map each name to the one that it stands for."""
    meanings = known if isinstance(known, dict) else {name: name for name in known}
    names = _split(given, meanings) if isinstance(given, str) else given
    if unknown := [name for name in names if name not in meanings]:
        offered = ", ".join(dict.fromkeys(meanings.values())) or "none"
        raise UsageError(f"This selection has no {kind} '{unknown[0]}'. It has: {offered}.")
    return list(dict.fromkeys(meanings[name] for name in names))


def _row_names(run: Run) -> dict[str, str]:
    """Each way to name a row, with the row that it means. A team's bare name gives way to a locator's."""
    teams = {team: team_name(team) for corpus in run.corpora for team in run.gold(corpus).field}
    ours = {row["locator"]: row["locator"] for row in run.rows}
    return ours | teams | ours | {name: name for name in teams.values()}


def renamable(run: Run) -> dict[str, str]:
    return _row_names(run) | {name: name for name in run.corpora}


def _select(run: Run, chosen: list[str], corpora: list[str], against: str) -> tuple[list[str], list[Table]]:
    """The rows in the order given. By default, the folder's own, best first, wherever one of them ran."""
    wanted = corpora or corpus_order(run)
    names = chosen or sorted({row["locator"] for row in run.rows if row["corpus"] in wanted})
    names = list(dict.fromkeys([*names, against] if against else names))
    tables = [score_table(run, corpus, names, against) for corpus in wanted]
    if not any(table.lines for table in tables):
        raise UsageError("None of these rows has a score on these corpora. Name others, or run them first.")
    if against and not any(table.line(against) for table in tables):
        raise UsageError(f"{against} has no score on these corpora. Name another row to test against.")
    names = names if chosen else list(dict.fromkeys([*standings(tables), *names]))
    return names, [table for table in tables if corpora or table.lines or table.unscored]


def _renamed(table: Table, new: Mapping[str, str]) -> Table:
    """A new name replaces the whole label."""
    lines = [replace(n, name=new[n.name], label=new[n.name]) if n.name in new else n for n in table.lines]
    unscored = [row | {"locator": new.get(row["locator"], row["locator"])} for row in table.unscored]
    return Table(
        new.get(table.name, table.name), table.gold, lines, unscored, new.get(table.against, table.against)
    )


def _changes(table: Table, measure: str, names: Sequence[str]) -> Iterator[Column]:
    if found := columns.changes(table, measure):
        tested = [None if name == table.tests(measure).reference else found.get(name) for name in names]
        yield column("change (95%)", (change(one.change, one.change_ci) if one else "" for one in tested))
        yield column("p", (p_value(one.p) if one else "" for one in tested))


def _notes(tables: Sequence[Table], shown: set[str], preset: str, with_changes: bool) -> list[str]:
    def of_corpus(table: Table) -> Iterator[str]:
        yield from notes.standalone(table)
        if table.against and not table.line(table.against):
            yield f"No test, since {table.against} has no score."
        elif table.against and len(table.lines) > 1:
            corrected = ", corrected for the rows of a column" if len(table.lines) > 2 else ""
            yield f"Paired tests against {table.against}, at 5%{corrected}."
            for name in columns.present(table, sorted(shown)):
                if not any(name in line.measures for line in table.lines if line.name == table.against):
                    yield f"No test of {columns.TITLES[name]}, since {table.against} has no such figure."
        elif with_changes and columns.has_winner(table):
            yield "Changes are from the best row, with intervals and p corrected for all pairs."

    sizes = " / ".join(f"{len(table.gold.texts):,}" for table in tables)
    found = [f"Pun location on {sizes} texts (punbench, preset {preset})."]
    found += notes.meanings(shown)
    return [*found, *notes.by_corpus(tables, of_corpus), *notes.mixtures(tables).values()]


def table(
    run: Run,
    locators: Sequence[str] = (),
    corpora: Sequence[str] = (),
    against: str = "",
    rename: Mapping[str, str] = {},
    format: str = "markdown",
    measures: Sequence[str] = (),
    breakdown: str = "",
) -> str:
    """Rows are tested `against` one, or else against the best that is shown. No file changes.

    `locators`, `corpora` and `measures` may each be one string with commas. `rename` takes rows and corpora.
    Measures that are named are all tested. Only the default table of several corpora has no intervals.
    """
    require_format(format)
    new = {named([old], renamable(run), "row or corpus")[0]: name for old, name in rename.items()}
    against = against and named([against], _row_names(run), "row")[0]
    chosen = named(locators, _row_names(run), "row"), named(corpora, corpus_order(run), "corpus")
    if breakdown == POSITION or "hidden_word" in "".join(measures):
        renew_keys(run, chosen[1] or run.corpora)
    names, tables = _select(run, *chosen, against)
    names, tables = [new.get(name, name) for name in names], [_renamed(table, new) for table in tables]
    labels = [columns.label(tables, name) for name in names]
    for called in (names, labels, [table.name for table in tables]):
        if twice := [name for name in new.values() if called.count(name) > 1]:
            raise UsageError(f"Two would both be called '{twice[0]}'. Give each its own name.")
    left_out = [table.name for table in tables if not table.lines]

    parts: list[tuple[Table, Slice | None]] = [(table, None) for table in tables]
    if breakdown:
        named([breakdown], [tag for t in tables for line in t.lines for tag in line.breakdowns], "breakdown")
        parts = [(table, part) for table in tables for part in slices(table.gold, breakdown)]
    known = [name for table, part in parts for name in columns.present(table, part=part)]
    wanted = named(measures, known, "measure") or _DEFAULT_MEASURES
    shown = [(table, part, name) for table, part in parts for name in columns.present(table, wanted, part)]
    tables = list({table.name: table for table, _, _ in shown}.values())

    with_interval = bool(measures or breakdown) or len(tables) == 1
    with_changes = format == "markdown" and len(tables) == 1 and not breakdown
    found = [column("locator", labels, is_text=True)]
    for table, part, name in shown:
        tested = bool(measures) or name == "f1"
        figures = columns.of_measure(
            table, name, part, names=names, with_interval=with_interval, tested=tested
        )
        found.append(figures._replace(group=notes.title(table.gold, table.name)))
        found += _changes(table, name, names) if with_changes and tested else []
    shows_changes = (with_changes or format == "csv") and any(
        columns.changes(table, name) for table, _, name in shown
    )
    said = _notes(tables, {name for _, _, name in shown}, run.results["preset"], shows_changes)
    said += [f"None of these rows has a score on {listed(left_out)}."] if left_out else []
    grid = Grid(found, said, " ".join([*(table.name for table in tables), breakdown, *wanted]))
    if format == "csv":
        said += [f"{table.name}: {f1_name(table.gold)}." for table in tables if "f1" in wanted]
        return as_csv([record | {"table_notes": " ".join(said)} for record in grid.records])
    return as_latex([grid]) if format == "latex" else as_markdown(grid) + "\n"

"""A paper's table: chosen rows down, chosen corpora across, as markdown, LaTeX or CSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bench import UsageError
from bench.report import booktabs, columns, notes
from bench.report.grid import Cell, Column, Grid, as_csv, as_markdown, change, column, interval, p_value
from bench.results.store import Run
from bench.scoring.figures import Figures
from bench.scoring.measures import leaks
from bench.scoring.table import Line, Table, corpus_order, score_table, team_name

FORMATS = ("markdown", "latex", "csv")
_DEFAULT_MEASURES = ("f1", "false_alarms")


@dataclass(frozen=True)
class _Sheet:
    """`labels` has each row's name with its label, from top to bottom."""

    labels: Mapping[str, str]
    tables: Sequence[Table]
    measures: Sequence[str]
    breakdown: str
    preset: str

    def figures(self, line: Line, part: str) -> Figures:
        return line.breakdowns[self.breakdown][part] if self.breakdown else columns.figures(line)

    def shown(self, table: Table) -> list[tuple[str, str]]:
        """A corpus's columns, as each one's slice and measure. Without a line, F1's shows why."""
        return [
            (part, measure)
            for part in (columns.slices(table, self.breakdown) if self.breakdown else [""])
            for measure in self.measures
            if measure in {name for line in table.lines for name in self.figures(line, part)}
            or (measure == "f1" and not table.lines)
        ]

    def has_tests(self, table: Table) -> bool:
        return "f1" in self.measures and not self.breakdown and columns.is_tested(table)


def _status(table: Table, name: str) -> str:
    return next((row["status"] for row in table.unscored if row["locator"] == name), "not run")


def _heading(table: Table, part: str) -> str:
    return ", ".join(filter(None, (notes.title(table.gold, table.name), part)))


def _figures(sheet: _Sheet, table: Table) -> Iterator[Column]:
    for place, (part, measure) in enumerate(sheet.shown(table)):
        cells = []
        for name in sheet.labels:
            if not (line := table.line(name)):
                cells.append(Cell("" if place else _status(table, name)))
                continue
            cell, after = (
                columns.cell(sheet.figures(line, part), measure),
                ["" if place else columns.rerun_mark(line)],
            )
            if measure == "f1" and not part:
                cell = cell._replace(marks=columns.marks(table, line))
                after.insert(0, f"± {line.scores['f1_sd']:.3f}" if len(line.by_seed) > 1 else "")
            cells.append(cell._replace(after=" ".join(filter(None, after))))
        heading = "FA" if measure == "false_alarms" else columns.title(table, measure)
        yield Column(heading, cells, _heading(table, part))


def _tests(sheet: _Sheet, table: Table) -> Iterator[Column]:
    lines = [table.line(name) for name in sheet.labels]
    yield column("95% interval", (interval(line.headline["f1_ci"]) if line else "" for line in lines))
    if sheet.has_tests(table):
        reference = table.against or table.lines[0].name
        tested = [line.headline if line and line.name != reference else None for line in lines]
        yield column("change (95%)", (change(t["change"], t["change_ci"]) if t else "" for t in tested))
        yield column("p", (p_value(t["p"]) if t else "" for t in tested))


def _notes(sheet: _Sheet, with_changes: bool) -> list[str]:
    def of_corpus(table: Table) -> Iterator[str]:
        yield from notes.on_texts_and_rows(table)
        if sheet.has_tests(table) and table.against and len(table.lines) > 1:
            corrected = f", corrected for {len(table.lines) - 1} rows" if len(table.lines) > 2 else ""
            yield f"Paired tests of equal F1 against {table.against}, at 5%{corrected}."
        elif sheet.has_tests(table) and with_changes and not table.against:
            yield f"Changes are from {table.lines[0].name}, with intervals and p corrected for all pairs."
        elif table.against and not table.line(table.against):
            yield f"No test, since {table.against} has no score."
        yield from notes.origins(table.lines)

    sizes = " / ".join(f"{len(table.gold.texts):,}" for table in sheet.tables)
    found = [f"Pun location on {sizes} texts (punbench, preset {sheet.preset})."]
    if any(measure == "false_alarms" for table in sheet.tables for _, measure in sheet.shown(table)):
        found.append("False alarms (FA): the share of texts without a pun that get a mark.")
    return [*found, *notes.by_corpus(sheet.tables, of_corpus), *notes.mixtures(sheet.tables).values()]


def _grid(sheet: _Sheet, with_changes: bool = False) -> Grid:
    found = [column("locator", sheet.labels.values(), is_text=True)]
    for table in sheet.tables:
        for (_, measure), figures in zip(sheet.shown(table), _figures(sheet, table), strict=True):
            found.append(figures)
            if with_changes and measure == "f1":
                found += _tests(sheet, table)
    return Grid(found, _notes(sheet, with_changes), columns.MEANINGS | {"↑": "better", "↓": "worse"})


def _latex(sheet: _Sheet) -> str:
    """As many corpora in each float as fit the page."""
    parts: list[list[Table]] = []
    for table in sheet.tables:
        if parts and booktabs.fits(_grid(replace(sheet, tables=[*parts[-1], table]))):
            parts[-1].append(table)
        else:
            parts.append([table])
    return booktabs.as_latex([_grid(replace(sheet, tables=part)) for part in parts])


def _record(sheet: _Sheet, table: Table, name: str) -> dict[str, Any]:
    line, corpus = table.line(name), _heading(table, "")
    status = f"ok {columns.rerun_mark(line)}".strip() if line else _status(table, name)
    record: dict[str, Any] = {f"{corpus} status": status}
    for part, measure in sheet.shown(table):
        figure: Mapping[str, Any] = sheet.figures(line, part).get(measure, {}) if line else {}
        low, high = figure.get("ci", (None, None))
        fields = {measure: figure.get("value"), f"{measure}_low": low, f"{measure}_high": high}
        if measure == "f1" and not part:
            tests: list[Any] = [None] * 5
            if line and sheet.has_tests(table):
                found = line.headline
                tests = [
                    table.against or table.lines[0].name,
                    found["change"],
                    *found["change_ci"],
                    found["p"],
                ]
            fields["f1_sd"] = line.scores.get("f1_sd") if line else None
            fields |= dict(zip(("against", "change", "change_low", "change_high", "p"), tests, strict=True))
        record |= {f"{_heading(table, part)} {field}": value for field, value in fields.items()}
    return record


def _csv(sheet: _Sheet) -> str:
    about = _notes(sheet, with_changes=True)
    if "f1" in sheet.measures:
        about += [f"{_heading(table, '')}: {columns.title(table, 'f1')}." for table in sheet.tables]
    records = []
    for name, label in sheet.labels.items():
        record = {"locator": label}
        for table in sheet.tables:
            record |= _record(sheet, table, name)
        records.append(record | {"table_notes": " ".join(about)})
    return as_csv(records)


def _row_names(run: Run) -> dict[str, str]:
    """Each way to name a row, with the row that it means. A team's bare name gives way to a locator's."""
    teams = {team: team_name(team) for corpus in run.corpora for team in run.gold(corpus).field}
    ours = {row["locator"]: row["locator"] for row in run.rows}
    return ours | teams | ours | {name: name for name in teams.values()}


def renamable(run: Run) -> dict[str, str]:
    return _row_names(run) | {name: name for name in run.corpora}


def _resolve(name: str, known: Mapping[str, str], kind: str) -> str:
    where = "This table" if kind in ("measure", "breakdown") else "This folder"
    if name not in known:
        listed = ", ".join(dict.fromkeys(known.values()))
        raise UsageError(f"{where} has no {kind} '{name}'. It has: {listed or 'none'}.")
    return known[name]


def _split(listed: str, known: Iterable[str]) -> list[str]:
    """Names with commas between them. A known name may hold commas itself, and the longest wins.

    >>> _split("a@x=1,y=2, b,c", ["a@x=1", "a@x=1,y=2", "b"])
    ['a@x=1,y=2', 'b', 'c']
    """
    pieces, names, whole = listed.split(","), [], set(known)
    while pieces:
        size = next((n for n in range(len(pieces), 1, -1) if ",".join(pieces[:n]).strip() in whole), 1)
        names.append(",".join(pieces[:size]).strip())
        del pieces[:size]
    return list(filter(None, names))


def _named(names: Sequence[str], known: Mapping[str, str], kind: str) -> list[str]:
    listed = _split(names, known) if isinstance(names, str) else names
    return list(dict.fromkeys(_resolve(name, known, kind) for name in listed))


def _select(
    run: Run, locators: Sequence[str], corpora: Sequence[str], against: str
) -> tuple[list[str], list[Table]]:
    """The rows in the order given. By default, the folder's own, best first, wherever one of them ran."""
    every = {name: name for name in corpus_order(run)}
    chosen, wanted = _named(locators, _row_names(run), "row"), _named(corpora, every, "corpus")
    names = list(chosen) or sorted({row["locator"] for row in run.rows if row["corpus"] in (wanted or every)})
    if against and against not in names:
        names.append(against)
    tables = [score_table(run, corpus, names, against) for corpus in wanted or every]
    tables = [table for table in tables if wanted or table.lines or table.unscored]
    if not any(table.lines for table in tables):
        raise UsageError("None of these rows has a score on these corpora. Name others, or run them first.")
    if against and not any(table.line(against) for table in tables):
        raise UsageError(f"{against} has no score on these corpora. Name another row to test against.")

    def standing(name: str) -> tuple[int, float]:
        sound = [table for table in tables if not leaks(table.gold)] or tables
        f1s = [line.headline["f1"] for table in sound if (line := table.line(name))]
        return -len(f1s), -sum(f1s)

    return names if chosen else sorted(names, key=standing), tables


def _renamed(
    names: list[str], tables: list[Table], new: Mapping[str, str]
) -> tuple[dict[str, str], list[Table]]:
    """A new name replaces the whole label."""

    def called(name: str) -> str:
        return new.get(name, name)

    def label(name: str) -> str:
        return new.get(name, columns.label(tables, name))

    for shown in (
        list(map(called, names)),
        list(map(label, names)),
        [called(table.name) for table in tables],
    ):
        if twice := [name for name in shown if shown.count(name) > 1 and name in new.values()]:
            raise UsageError(f"Two would both be called '{twice[0]}'. Give each its own name.")
    return {called(name): label(name) for name in names}, [
        Table(
            called(table.name),
            table.gold,
            [replace(line, name=called(line.name), label=label(line.name)) for line in table.lines],
            [row | {"locator": called(row["locator"])} for row in table.unscored],
            called(table.against),
        )
        for table in tables
    ]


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
    """Rows are tested `against` one, or else against the best that is shown. Nothing in `run` changes.

    `locators`, `corpora` and `measures` may each be one string with commas. `rename` takes rows and corpora.
    """
    if format not in FORMATS:
        raise UsageError(f"Unknown format '{format}'. Choose from: {', '.join(FORMATS)}.")
    new = {_resolve(old, renamable(run), "row or corpus"): name for old, name in rename.items()}
    against = against and _resolve(against, _row_names(run), "row")
    labels, tables = _renamed(*_select(run, locators, corpora, against), new)
    if breakdown:
        tags = {tag: tag for table in tables for line in table.lines for tag in line.breakdowns}
        _resolve(breakdown, tags, "breakdown")
        tables = [table for table in tables if columns.slices(table, breakdown)]
    sheet = _Sheet(labels, tables, list(columns.TITLES), breakdown, run.results["preset"])
    known = {measure: measure for table in tables for _, measure in sheet.shown(table)}
    chosen = _named(measures, known, "measure") or _DEFAULT_MEASURES
    sheet = replace(sheet, measures=chosen)
    sheet = replace(sheet, tables=[table for table in tables if sheet.shown(table)])
    if format == "markdown":
        return as_markdown(_grid(sheet, with_changes=len(sheet.tables) == 1 and not breakdown)) + "\n"
    return _latex(sheet) if format == "latex" else _csv(sheet)

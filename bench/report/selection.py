"""The rows and corpora that a user names for a table, each row compared with a reference."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from bench import UsageError
from bench.report.leaderboard import label
from bench.results.gold import Gold
from bench.results.store import Run
from bench.scoring import measures, stats
from bench.scoring.paired import Compared, Paired
from bench.scoring.table import Line, corpus_order, field_lines, line_of


@dataclass(frozen=True)
class Cell:
    """`f1` and `false_alarms` are means over the seeds. `sd` is None with one seed."""

    line: Line
    f1: float
    sd: float | None
    false_alarms: float | None
    compared: Compared


@dataclass(frozen=True)
class Column:
    """Rows go by their names in the folder. `reference` is empty if the named one has no score here."""

    gold: Gold
    cells: Mapping[str, Cell]
    unscored: Mapping[str, str]
    best: str
    reference: str


def _teams(run: Run, corpus: str) -> dict[str, Line]:
    return {label(line): line for line in field_lines(run.gold(corpus))}


def row_names(run: Run) -> dict[str, str]:
    """Each way to name a row, with the row that it means. A team's bare name gives way to a locator's."""
    teams = {f"{team} (2017)": team for corpus in run.corpora for team in run.gold(corpus).field}
    own = {row["locator"]: row["locator"] for row in run.rows}
    return own | {team: full for full, team in teams.items() if team not in own} | {n: n for n in teams}


def resolve(name: str, known: Mapping[str, str], kind: str) -> str:
    if name not in known:
        listed = ", ".join(dict.fromkeys(known.values()))
        raise UsageError(f"This folder has no {kind} '{name}'. It has: {listed or 'none'}.")
    return known[name]


def split(listed: str, known: Iterable[str]) -> list[str]:
    """Names with commas between them. A known name may hold commas itself, and the longest wins.

    >>> split("a@x=1,y=2, b,c", ["a@x=1", "a@x=1,y=2", "b"])
    ['a@x=1,y=2', 'b', 'c']
    """
    pieces, names, whole = listed.split(","), [], set(known)
    while pieces:
        size = next((n for n in range(len(pieces), 1, -1) if ",".join(pieces[:n]).strip() in whole), 1)
        names.append(",".join(pieces[:size]).strip())
        del pieces[:size]
    return list(filter(None, names))


def _named(names: Sequence[str], known: Mapping[str, str], kind: str) -> list[str]:
    listed = split(names, known) if isinstance(names, str) else names
    return list(dict.fromkeys(resolve(name, known, kind) for name in listed))


def _cell(gold: Gold, line: Line, compared: Compared) -> Cell:
    alarms = None
    if measures.has_plain_texts(gold):
        counts = (measures.count(measures.false_alarm, gold, found).sum(0) for found in line.by_seed)
        alarms = statistics.fmean(map(stats.f1, counts))
    return Cell(
        line, line.scores.get("f1_mean", line.scores["f1"]), line.scores.get("f1_sd"), alarms, compared
    )


def _column(run: Run, corpus: str, names: Sequence[str], against: str) -> Column:
    gold = run.gold(corpus)
    rows = [row for row in run.rows if row["corpus"] == corpus and row["locator"] in names]
    found = _teams(run, corpus) | {r["locator"]: line_of(run, r) for r in rows if r["status"] == "ok"}
    unscored = {row["locator"]: row["status"] for row in rows if row["status"] != "ok"}
    if not (scored := [name for name in names if name in found]):
        return Column(gold, {}, unscored, "", "")
    paired = Paired(gold, [found[name].by_seed for name in scored])
    compared = paired.compared(scored.index(against) if against in scored else None)
    cells = {name: _cell(gold, found[name], own) for name, own in zip(scored, compared, strict=True)}
    column = Column(gold, cells, unscored, scored[paired.best], against or scored[paired.best])
    return column if column.reference in cells else replace(column, reference="")


def _standing(name: str, columns: Sequence[Column]) -> tuple[int, float]:
    sound = [column for column in columns if not measures.leaks(column.gold)] or columns
    f1s = [column.cells[name].f1 for column in sound if name in column.cells]
    return -len(f1s), -sum(f1s)


def select(
    run: Run, locators: Sequence[str], corpora: Sequence[str], against: str
) -> tuple[list[str], list[Column]]:
    """The rows in the order given. By default, the folder's own, best first, wherever one of them ran."""
    known, tables = row_names(run), {name: name for name in corpus_order(run)}
    chosen, wanted = _named(locators, known, "row"), _named(corpora, tables, "corpus")
    names = chosen or sorted({row["locator"] for row in run.rows if row["corpus"] in (wanted or tables)})
    names += [against] * bool(against and against not in names)
    columns = [_column(run, corpus, names, against) for corpus in wanted or tables]
    columns = [column for column in columns if wanted or column.cells or column.unscored]
    if not any(column.cells for column in columns):
        raise UsageError("None of these rows has a score on these corpora. Name others, or run them first.")
    if against and not any(column.reference for column in columns):
        raise UsageError(f"{against} has no score on these corpora. Name another row to test against.")
    return names if chosen else sorted(names, key=lambda name: _standing(name, columns)), columns

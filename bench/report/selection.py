"""The rows and corpora that a command names, scored and under the names that the user gives them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bench import UsageError
from bench.report import columns
from bench.results.store import Run
from bench.scoring import measures
from bench.scoring.table import (
    Line,
    Table,
    Wanted,
    corpus_order,
    score_table,
    standings,
    table_of,
    team_name,
    teams,
)


def split(given: Sequence[str], known: Iterable[str]) -> list[str]:
    """Names with commas between them. A known name may hold commas itself, and the longest wins.

    >>> split("a@x=1,y=2, b,c", ["a@x=1", "a@x=1,y=2", "b"])
    ['a@x=1,y=2', 'b', 'c']
    """
    if not isinstance(given, str):
        return list(given)
    pieces = given.split(",")
    whole = set(known)
    names = []
    while pieces:
        size = next((n for n in range(len(pieces), 1, -1) if ",".join(pieces[:n]).strip() in whole), 1)
        names.append(",".join(pieces[:size]).strip())
        del pieces[:size]
    return list(filter(None, names))


def named(given: Sequence[str], known: Iterable[str], kind: str) -> list[str]:
    """Names, or one string of them with commas. `known` may map each name to the one that it stands for."""
    meanings = known if isinstance(known, dict) else {name: name for name in known}
    names = split(given, meanings)
    if unknown := [name for name in names if name not in meanings]:
        offered = ", ".join(dict.fromkeys(meanings.values())) or "none"
        raise UsageError(f"This selection has no {kind} '{unknown[0]}'. It has: {offered}.")
    return list(dict.fromkeys(meanings[name] for name in names))


def row_names(run: Run) -> dict[str, str]:
    """Each way to name a row, with the row that it means. A team's bare name gives way to a locator's."""
    names = {row["locator"]: row["locator"] for row in run.rows}
    for corpus in run.corpora:
        for team in teams(run.gold(corpus)):
            names.setdefault(team, team_name(team))
            names[team_name(team)] = team_name(team)
    return names


def renamable(run: Run) -> dict[str, str]:
    return row_names(run) | {name: name for name in run.corpora}


def _renamed(table: Table, new: Mapping[str, str]) -> Table:
    """A new name replaces the whole label."""

    def of_line(line: Line) -> Line:
        return replace(line, name=new[line.name], label=new[line.name]) if line.name in new else line

    return replace(
        table,
        name=new.get(table.name, table.name),
        lines=list(map(of_line, table.lines)),
        unscored=[row | {"locator": new.get(row["locator"], row["locator"])} for row in table.unscored],
        against=new.get(table.against, table.against),
        detectors=list(map(of_line, table.detectors)),
    )


class Selection(NamedTuple):
    """`names` are the rows, in the order to show them."""

    names: list[str]
    tables: list[Table]

    @property
    def labels(self) -> list[str]:
        return [columns.label(self.tables, name) for name in self.names]


def _default_rows(run: Run, corpora: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The folder's own rows. A table of detection alone also has the teams of subtask 1."""
    names = sorted({row["locator"] for row in run.rows if row["corpus"] in corpora})
    if wanted and set(wanted) <= measures.DETECTION.keys():
        names += [team_name(team) for corpus in corpora for team in run.gold(corpus).detections]
    return names


def select(
    run: Run,
    locators: Sequence[str],
    corpora: Sequence[str],
    wanted: Sequence[str],
    rename: Mapping[str, str],
    against: str = "",
    breakdown: str = "",
) -> Selection:
    """The rows in the order given, or else best first. `wanted` are the measures to score."""
    new = {named([old], renamable(run), "row or corpus")[0]: name for old, name in rename.items()}
    if against:
        (against,) = named([against], row_names(run), "row")
    chosen_corpora = named(corpora, corpus_order(run), "corpus")
    shown = chosen_corpora or corpus_order(run)
    if breakdown or any(name.startswith(("hidden_word", "detection")) for name in wanted):
        from bench.scoring.answer_key import renew_keys  # brings the readers, which a bare GPU image lacks

        renew_keys(run, shown)
    chosen = named(locators, row_names(run), "row")
    names = list(chosen or _default_rows(run, shown, wanted))
    if against and against not in names:
        names.append(against)

    tables = [score_table(run, corpus, names, against, Wanted(wanted, [breakdown])) for corpus in shown]
    if not any(table.all_lines for table in tables):
        raise UsageError("None of these rows has a score on these corpora. Name others, or run them first.")
    if against and not any(table.any_line(against) for table in tables):
        raise UsageError(f"{against} has no score on these corpora. Name another row to test against.")
    if not chosen:
        names = list(dict.fromkeys([*standings(tables), *names]))
    if not chosen_corpora:
        tables = [table for table in tables if table.all_lines or table.unscored]

    found = Selection([new.get(name, name) for name in names], [_renamed(table, new) for table in tables])
    for called in (found.names, found.labels, [table.name for table in found.tables]):
        if twice := [name for name in new.values() if called.count(name) > 1]:
            raise UsageError(f"Two would both be called '{twice[0]}'. Give each its own name.")
    return found


def require_measures(tables: Sequence[Table], wanted: Sequence[str], breakdown: str = "") -> None:
    """Refuse a measure that no row has. Only then are all of them scored, to say which there are."""

    def known(scored: Sequence[Table]) -> list[str]:
        return [
            name
            for table, part in columns.parts(scored, breakdown)
            for name in columns.present(table, part=part)
        ]

    if not set(wanted) <= set(known(tables)):
        whole = [table_of(table.gold, table.all_lines) for table in tables]
        named(wanted, known(whole), "measure")

"""One corpus's rows, scored from their stored predictions and tested against one of them."""

import statistics
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Row, Scores
from bench.results.store import Run
from bench.scoring import figures, measures, paired, ranking, stats
from bench.scoring.figures import Breakdowns, BySeed, Figures, Slice
from corpora import catalog


@dataclass(frozen=True)
class Line:
    """`row` is None for a 2017 participant. `label` is the name with where the row comes from.

    `measures` and `breakdowns` are means over the seeds, and are what every table shows.
    """

    name: str
    label: str
    row: Row | None
    by_seed: BySeed
    measures: Figures = field(default_factory=dict)
    breakdowns: Breakdowns = field(default_factory=dict)

    @property
    def predictions(self) -> Sequence[Prediction]:
        return self.by_seed[0]

    @property
    def f1(self) -> float:
        return self.measures["f1"]["value"]

    def figures(self, part: Slice | None = None) -> Figures:
        return self.breakdowns[part.tag][part.value] if part else self.measures

    @cached_property
    def _has(self) -> dict[str, bool]:
        return {
            "scores": any(prediction.scores for prediction in self.predictions),
            "sounds_like": any(prediction.sounds_like for seed in self.by_seed for prediction in seed),
            "train": not (self.row and self.row.get("trained_on")),
        }

    def can_have(self, measure: str) -> bool:
        return all(self._has[need] for need in measures.ALL[measure].needs)


class Tests(NamedTuple):
    """Each line's change from the line `reference`, by name, and the lines that share the `best` figure."""

    reference: str
    best: list[str]
    changes: dict[str, paired.Change]


@dataclass(frozen=True)
class Table:
    """`lines` are the best first. `unscored` are the rows that failed or were skipped."""

    name: str
    gold: Gold
    lines: list[Line]
    unscored: list[Row]
    against: str = ""
    _tests: dict[object, Tests] = field(default_factory=dict, init=False)

    @property
    def has_scored_row(self) -> bool:
        """The 2017 participants are lines even where every row failed."""
        return any(line.row for line in self.lines)

    def line(self, name: str) -> Line | None:
        return next((line for line in self.lines if line.name == name), None)

    def only(self, names: Container[str]) -> "Table":
        """A line's figures do not depend on the other lines. Its tests do, and are made again."""
        lines = [line for line in self.lines if line.name in names]
        return replace(self, lines=lines, unscored=[row for row in self.unscored if row["locator"] in names])

    def tests(self, measure: str = "f1", part: Slice | None = None) -> Tests:
        """Of the lines that have the measure: against the line `against`, or without it, the best."""
        if (measure, part) not in self._tests:
            lines = [line for line in self.lines if measure in line.figures(part)]
            values = {line.name: line.figures(part)[measure]["value"] for line in lines}
            names, top = list(values), measures.ALL[measure].best(values.values())
            best = [name for name in names if values[name] == top]
            named = names.index(self.against) if self.against in names else None
            rows = [line.by_seed for line in lines]
            changes = paired.changes(self.gold, rows, named, names.index(best[0]), measure, part)
            reference = best[0] if named is None else self.against
            self._tests[measure, part] = Tests(reference, best, dict(zip(names, changes, strict=True)))
        return self._tests[measure, part]


def team_name(team: str) -> str:
    return f"{team} (2017)"


def _unmeasured(run: Run, corpus: str, names: Container[str] | None) -> Iterator[Line]:
    gold = run.gold(corpus)
    for row in run.rows:
        if row["corpus"] == corpus and row["status"] == "ok" and (names is None or row["locator"] in names):
            origins = [f"({kind})" for kind in ("outside", "published") if row.get(kind)]
            yield Line(row["locator"], " ".join([row["locator"], *origins]), row, run.predictions(row))
    for team, answers in gold.field.items():
        if names is None or team_name(team) in names:
            found = [Prediction(t.id, t.fold, answer=a) for t, a in zip(gold.texts, answers, strict=True)]
            yield Line(team_name(team), team_name(team), None, [found])


def _earned(line: Line, found: Figures) -> Figures:
    return {name: figure for name, figure in found.items() if line.can_have(name)}


def measured(gold: Gold, lines: Sequence[Line]) -> Iterator[Line]:
    """Each line with the measures that it can have, and its breakdowns."""
    rows, chosen = [line.by_seed for line in lines], measures.HEADLINE | measures.further(gold)
    ranks_tokens = gold.metric == "token" and any(text.gold for text in gold.texts)
    each = zip(lines, figures.overall(gold, rows, chosen), figures.breakdowns(gold, rows), strict=True)
    for line, overall, sliced in each:
        found = _earned(line, overall)
        if ranks_tokens and any(prediction.scores for prediction in line.predictions):
            found["average_precision"] = ranking.average_precision(gold, line.by_seed)
        for tag, parts in sliced.items():
            sliced[tag] = {value: _earned(line, of_part) for value, of_part in parts.items()}
        yield replace(line, measures=found, breakdowns=sliced)


def score_table(run: Run, corpus: str, names: Container[str] | None = None, against: str = "") -> Table:
    """The rows and 2017 participants with these `names`, or all of them."""
    gold = run.gold(corpus)
    if lines := list(_unmeasured(run, corpus, names)):
        lines = sorted(measured(gold, lines), key=lambda line: (-line.f1, line.name))
    rows = [row for row in run.rows if row["corpus"] == corpus and (names is None or row["locator"] in names)]
    return Table(corpus, gold, lines, [row for row in rows if row["status"] != "ok"], against)


def over_seeds(gold: Gold, line: Line) -> dict[str, Any]:
    if len(line.by_seed) == 1:
        return {}
    f1s = [measures.value("f1", gold, predictions) for predictions in line.by_seed]
    return {"f1_by_seed": f1s, "f1_mean": statistics.fmean(f1s), "f1_sd": statistics.stdev(f1s)}


def scores_of(table: Table, line: Line) -> dict[str, Any]:
    """The fields that results.json gets. The figures are the first seed's."""
    gold, first, p = table.gold, line, table.tests().changes[line.name].p
    if len(line.by_seed) > 1:
        (first,) = measured(gold, [replace(line, by_seed=line.by_seed[:1])])
    scores = {"n": len(gold.texts), **measures.summary(gold, line.predictions), **over_seeds(gold, line)}
    scores |= {"p_against_best": p, "tied_with_best": p >= stats.ALPHA, "f1_ci": first.measures["f1"]["ci"]}
    scores["measures"] = {
        name: found for name, found in first.measures.items() if name not in measures.HEADLINE
    }
    return scores | ({"breakdowns": first.breakdowns} if first.breakdowns else {})


def standings(tables: Sequence[Table]) -> list[str]:
    """The rows' names: first those scored on the most corpora without a leak, and then by their F1 there."""
    sound = [table for table in tables if not measures.leaks(table.gold)] or tables

    def standing(name: str) -> tuple[int, float, str]:
        f1s = [line.f1 for table in sound if (line := table.line(name))]
        return -len(f1s), -sum(f1s), name

    return sorted({line.name for table in tables for line in table.lines if line.row}, key=standing)


def corpus_order(run: Run) -> list[str]:
    """Built-in corpora first."""
    built_in = [name for name in catalog.CORPORA if name in run.corpora]
    return [*built_in, *sorted(set(run.corpora) - set(built_in))]


def score_all(run: Run) -> list[Table]:
    """The tables, built-in corpora first. Each row gets its scores, and keeps no earlier one."""
    order = corpus_order(run)
    run.rows.sort(key=lambda row: (order.index(row["corpus"]), row["locator"]))
    tables = [score_table(run, corpus) for corpus in order]
    for table in tables:
        for line in (line for line in table.lines if line.row):
            row, scores = cast(dict[str, Any], line.row), scores_of(table, line)
            for name in Scores.__annotations__.keys() - scores.keys():
                row.pop(name, None)
            row.update(scores)
    return tables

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
from bench.scoring.figures import Breakdowns, Figures, Slice
from bench.scoring.repeats import BySeed, Fits, Repeats, fits_of
from corpora import catalog


@dataclass(frozen=True)
class Line:
    """`row` is None for a 2017 participant. `label` is the name with where the row comes from.

    `measures` and `breakdowns` are means over the seeds, and are what every table shows.
    """

    name: str
    label: str
    row: Row | None
    fits: Fits
    measures: Figures = field(default_factory=dict)
    breakdowns: Breakdowns = field(default_factory=dict)

    @property
    def by_seed(self) -> BySeed:
        return self.fits.by_seed

    @property
    def predictions(self) -> Sequence[Prediction]:
        return self.by_seed[0]

    @property
    def f1(self) -> float:
        return self.measures["f1"]["value"]

    @property
    def is_one_draw(self) -> bool:
        return self.fits.repeats is Repeats.ONE_DRAW

    def figures(self, part: Slice | None = None) -> Figures:
        return self.breakdowns.get(part.tag, {}).get(part.value, {}) if part else self.measures

    @cached_property
    def only_detects(self) -> bool:
        """Whether its answers are a yes or a no, with no place."""
        return any(prediction.has_pun is not None for prediction in self.predictions)

    @cached_property
    def _has(self) -> dict[str, bool]:
        return {
            "scores": all(any(prediction.scores for prediction in seed) for seed in self.by_seed),
            "sounds_like": any(prediction.sounds_like for seed in self.by_seed for prediction in seed),
            "train": not (self.row and self.row.get("trained_on")),
        }

    def can_have(self, measure: str) -> bool:
        if self.only_detects:
            return measure in measures.DETECTION
        needs = ("scores",) if measure == ranking.NAME else measures.ALL[measure].needs
        return all(self._has[need] for need in needs)


class Tests(NamedTuple):
    """The `changes` from the line `reference` of the lines that have a test, by name.

    `shown` are the lines that have the figure, and `best` those that share the best one.
    """

    reference: str
    shown: list[str]
    best: list[str]
    changes: dict[str, paired.Change]


@dataclass(frozen=True)
class Table:
    """`lines` are the best first. `unscored` are the rows that failed or were skipped.

    `detectors` only say whether a text has a pun, and so have no F1 of location.
    """

    name: str
    gold: Gold
    lines: list[Line]
    unscored: list[Row]
    against: str = ""
    detectors: list[Line] = field(default_factory=list)
    _tests: dict[object, Tests] = field(default_factory=dict, init=False)

    @property
    def has_scored_row(self) -> bool:
        """The 2017 participants are lines even where every row failed."""
        return any(line.row for line in self.lines)

    @property
    def all_lines(self) -> list[Line]:
        return [*self.lines, *self.detectors]

    def line(self, name: str) -> Line | None:
        return next((line for line in self.lines if line.name == name), None)

    def any_line(self, name: str) -> Line | None:
        return next((line for line in self.all_lines if line.name == name), None)

    def only(self, names: Container[str]) -> "Table":
        """A line's figures do not depend on the other lines. Its tests do, and are made again."""
        return replace(
            self,
            lines=[line for line in self.lines if line.name in names],
            unscored=[row for row in self.unscored if row["locator"] in names],
            detectors=[line for line in self.detectors if line.name in names],
        )

    def tests(self, measure: str = "f1", part: Slice | None = None) -> Tests:
        """Of the lines that have the measure: against the line `against`, or without it, the best."""
        if (measure, part) not in self._tests:
            lines = [line for line in self.all_lines if measure in line.figures(part)]
            values = {line.name: line.figures(part)[measure]["value"] for line in lines}
            names = list(values)
            top = measures.ALL[measure].best(values.values())
            best = [name for name in names if values[name] == top]
            is_picked = self.against not in names
            testable = [line.name for line in lines if line.name in best and not line.is_one_draw]
            reference = (testable or best)[0] if is_picked else self.against
            rows = [line.fits for line in lines]
            found = paired.changes(self.gold, rows, names.index(reference), is_picked, measure, part)
            changes = {name: change for name, change in zip(names, found, strict=True) if change}
            self._tests[measure, part] = Tests(reference, names, best, changes)
        return self._tests[measure, part]


def team_name(team: str) -> str:
    return f"{team} (2017)"


def teams(gold: Gold) -> list[str]:
    return [*gold.field, *gold.detections]


def line_of(row: Row, by_seed: BySeed) -> Line:
    origins = [f"({kind})" for kind in ("outside", "published") if row.get(kind)]
    return Line(row["locator"], " ".join([row["locator"], *origins]), row, fits_of(row, by_seed))


def _team_lines(gold: Gold) -> Iterator[Line]:
    for team, answers in gold.field.items():
        found = [Prediction(t.id, t.fold, answer=a) for t, a in zip(gold.texts, answers, strict=True)]
        yield Line(team_name(team), team_name(team), None, Fits([found]))
    for team, verdicts in gold.detections.items():
        found = [Prediction(t.id, t.fold, has_pun=v) for t, v in zip(gold.texts, verdicts, strict=True)]
        yield Line(team_name(team), team_name(team), None, Fits([found]))


def _earned(gold: Gold, line: Line, found: Figures, part: Slice | None = None) -> Figures:
    """A team of subtask 1 could enter for some of the texts. It has figures only where it answered all."""
    if line.only_detects and not line.row:
        answers = (line.predictions[at].has_pun for at in figures.places(gold, part))
        if None in answers:
            return {}
    return {name: figure for name, figure in found.items() if line.can_have(name)}


class Wanted(NamedTuple):
    """Measures and breakdowns, by name. None stands for all that the corpus has."""

    measures: Container[str] | None = None
    breakdowns: Container[str] | None = None


EVERYTHING = Wanted()


def measured(gold: Gold, lines: Sequence[Line], wanted: Wanted = EVERYTHING) -> Iterator[Line]:
    """Each line with its F1, the `wanted` measures that it can have, and their breakdowns."""
    names = [*measures.HEADLINE, *measures.further(gold)]
    if gold.metric == "token" and any(text.gold for text in gold.texts):
        names.append(ranking.NAME)
    if wanted.measures is not None:
        names = [name for name in names if name == "f1" or name in wanted.measures]
    tags = [tag for tag in gold.breakdowns if wanted.breakdowns is None or tag in wanted.breakdowns]
    rows = [line.fits for line in lines]
    overall = figures.of_rows(gold, rows, [name for name in names if name != ranking.NAME])
    for line, whole, sliced in zip(lines, overall, figures.breakdowns(gold, rows, tags), strict=True):
        found = _earned(gold, line, whole)
        if ranking.NAME in names and line.can_have(ranking.NAME):
            found[ranking.NAME] = ranking.average_precision(gold, line.fits)
        for tag, parts in sliced.items():
            sliced[tag] = {
                value: _earned(gold, line, part, Slice(tag, value)) for value, part in parts.items()
            }
        yield replace(line, measures=found, breakdowns=sliced)


def _has_figure(line: Line) -> bool:
    return bool(line.measures) or any(any(parts.values()) for parts in line.breakdowns.values())


def table_of(gold: Gold, lines: Sequence[Line], wanted: Wanted = EVERYTHING) -> Table:
    lines = sorted(measured(gold, lines, wanted), key=lambda line: line.name) if lines else []
    locators = sorted((line for line in lines if not line.only_detects), key=lambda line: -line.f1)
    detectors = [line for line in lines if line.only_detects and (line.row or _has_figure(line))]
    return Table(gold.name, gold, locators, [], detectors=detectors)


def score_table(
    run: Run, corpus: str, names: Container[str] | None = None, against: str = "", wanted: Wanted = EVERYTHING
) -> Table:
    """The rows and 2017 participants with these `names`, or all of them."""
    gold = run.gold(corpus)
    rows = [row for row in run.rows if row["corpus"] == corpus and (names is None or row["locator"] in names)]
    lines = [line_of(row, run.predictions(row)) for row in rows if row["status"] == "ok"]
    lines += [line for line in _team_lines(gold) if names is None or line.name in names]
    unscored = [row for row in rows if row["status"] != "ok"]
    return replace(table_of(gold, lines, wanted), name=corpus, unscored=unscored, against=against)


def seed_figures(gold: Gold, line: Line) -> list[dict[str, float]]:
    """For each seed, the value of each measure that the line has."""
    found = []
    for seed in line.by_seed:
        values = {name: measures.value(name, gold, seed) for name in line.measures if name != ranking.NAME}
        if ranking.NAME in line.measures:
            values[ranking.NAME] = ranking.average_precision(gold, Fits([seed]))["value"]
        found.append(values)
    return found


def _headline_scores(table: Table, line: Line) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for name in ("coverage", *measures.HEADLINE):
        scores[name] = statistics.fmean(measures.value(name, table.gold, seed) for seed in line.by_seed)
    scores["f1_ci"] = line.measures["f1"]["ci"]
    if len(line.by_seed) > 1:
        scores["f1_by_seed"] = [measures.value("f1", table.gold, seed) for seed in line.by_seed]
        scores["f1_mean"] = scores["f1"]
    if line.fits.repeats.has_seeds:
        scores |= {f"{name}_sd": line.measures[name]["sd"] for name in measures.HEADLINE}
    test = table.tests().changes.get(line.name)
    scores["p_against_best"] = test.p if test else None
    scores["tied_with_best"] = test.p >= stats.ALPHA if test else None
    return scores


def scores_of(table: Table, line: Line) -> dict[str, Any]:
    """The fields that results.json gets. Each figure is the mean over the seeds."""
    scores: dict[str, Any] = {"n": len(table.gold.texts)}
    if line.only_detects:
        scores |= dict.fromkeys([*measures.HEADLINE, "f1_ci"])
    else:
        scores |= _headline_scores(table, line)
    scores["measures"] = {
        name: found for name, found in line.measures.items() if name not in measures.HEADLINE
    }
    if line.breakdowns:
        scores["breakdowns"] = line.breakdowns
    return scores


def averaged(tables: Sequence[Table]) -> list[Table]:
    """Those that count in a mean: no split that leaks, and no corpus that would count the others twice."""
    present = {table.gold.name for table in tables}

    def repeats_others(table: Table) -> bool:
        entry = catalog.CORPORA.get(table.gold.name)
        return bool(entry and entry.includes and present.issuperset(entry.includes))

    return [table for table in tables if not (measures.leaks(table.gold) or repeats_others(table))]


def standings(tables: Sequence[Table]) -> list[str]:
    """The rows' names: first those scored on the most corpora of the mean, and then by their F1 there."""
    sound = averaged(tables) or tables

    def standing(name: str) -> tuple[int, float, str]:
        f1s = [line.f1 for table in sound if (line := table.line(name))]
        return -len(f1s), -sum(f1s), name

    return sorted({line.name for table in tables for line in table.all_lines if line.row}, key=standing)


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
        for line in (line for line in table.all_lines if line.row):
            row, scores = cast(dict[str, Any], line.row), scores_of(table, line)
            for name in Scores.__annotations__.keys() - scores.keys():
                row.pop(name, None)
            row.update(scores)
    return tables

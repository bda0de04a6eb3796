"""One corpus's rows, scored from their stored predictions and tested against the best."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Row, Scores
from bench.results.store import Run
from bench.scoring import measures, ranking, stats, systems
from bench.scoring.breakdowns import breakdowns, measured
from bench.scoring.paired import BySeed, Paired
from corpora import catalog


@dataclass(frozen=True)
class Line:
    """`row` is None for a 2017 participant. `scores` has the fields that results.json gets.

    `predictions` and the figures are the first seed's. The order and the tests take the `later_seeds` too.
    """

    name: str
    row: Row | None
    predictions: Sequence[Prediction]
    scores: dict[str, Any]
    later_seeds: BySeed = ()

    @property
    def by_seed(self) -> BySeed:
        return [self.predictions, *self.later_seeds]


@dataclass(frozen=True)
class Table:
    """`lines` are the best first. `unscored` are the rows that failed or were skipped."""

    gold: Gold
    lines: list[Line]
    unscored: list[Row]


def field_lines(gold: Gold) -> list[Line]:
    """The 2017 participants."""
    lines = []
    for team, answers in gold.field.items():
        found = [Prediction(t.id, t.fold, answer=a) for t, a in zip(gold.texts, answers, strict=True)]
        lines.append(Line(team, None, found, {"n": len(found), **measures.summary(gold, found)}))
    return lines


def line_of(run: Run, row: Row) -> Line:
    """With the figures that need no resampling."""
    gold = run.gold(row["corpus"])
    by_seed = run.predictions(row)
    summaries = [measures.summary(gold, found) for found in by_seed]
    scores: dict[str, Any] = {"n": len(gold.texts), **summaries[0]}
    if len(by_seed) > 1:
        f1s = [summary["f1"] for summary in summaries]
        scores |= {"f1_by_seed": f1s, "f1_mean": statistics.fmean(f1s), "f1_sd": statistics.stdev(f1s)}
    return Line(row["locator"], row, by_seed[0], scores, by_seed[1:])


def _counts(gold: Gold, found: Sequence[Prediction]) -> dict[str, np.ndarray]:
    every = {"f1": measures.headline(gold)} | measures.further(gold)
    counts = {name: measures.count(measure, gold, found) for name, measure in every.items()}
    pairs = measures.count_pairs(gold, found)
    return counts | ({"pairs": pairs} if pairs.any() else {})


def _add_measures(gold: Gold, lines: Sequence[Line]) -> None:
    counts = [_counts(gold, line.predictions) for line in lines]
    per_text = np.array([list(own.values()) for own in counts])
    figures = measured(per_text, [text.group for text in gold.texts], list(counts[0]))
    slices = breakdowns(gold, [line.predictions for line in lines])
    for line, own, sliced in zip(lines, figures, slices, strict=True):
        ranks = any(prediction.scores for prediction in line.predictions)
        if ranks and gold.metric == "token" and any(text.gold for text in gold.texts):
            own["average_precision"] = ranking.average_precision(gold, line.predictions)
        unfit = ["f1", *measures.NEED_SCORES * (not ranks)]
        if line.row and line.row.get("trained_on"):  # it never saw this corpus's train part
            unfit += measures.BY_TWIN
        line.scores.update(f1_ci=own["f1"]["ci"], measures={n: m for n, m in own.items() if n not in unfit})
        if sliced:
            line.scores["breakdowns"] = sliced


def _ranked(gold: Gold, lines: Sequence[Line]) -> list[Line]:
    paired = Paired(gold, [line.by_seed for line in lines])
    for line, p in zip(lines, paired.p_values().tolist(), strict=True):
        line.scores.update(p_against_best=round(p, 6), tied_with_best=p >= stats.ALPHA)
    return [lines[place] for place in np.argsort(-paired.f1, kind="stable")]


def score_table(run: Run, corpus: str) -> Table:
    gold, rows = run.gold(corpus), [row for row in run.rows if row["corpus"] == corpus]
    lines = [line_of(run, row) for row in rows if row["status"] == "ok"] + field_lines(gold)
    if lines:
        lines = _ranked(gold, sorted(lines, key=lambda line: line.name))
        _add_measures(gold, lines)
    return Table(gold, lines, [row for row in rows if row["status"] != "ok"])


def mixed_names(tables: Sequence[Table]) -> dict[str, list[str]]:
    """The names whose rows are different systems, with what differs."""
    return systems.mixed((line.row, t.gold.language) for t in tables for line in t.lines if line.row)


def averages(tables: Sequence[Table]) -> dict[str, list[float]]:
    """Each table's F1, for the locators that are scored in all of them as one system, best mean first."""
    f1s = [{line.name: line.scores["f1"] for line in table.lines if line.row} for table in tables]
    names = set(f1s[0]).intersection(*f1s) - mixed_names(tables).keys()
    complete = {name: [own[name] for own in f1s] for name in names}
    return dict(sorted(complete.items(), key=lambda pair: (-sum(pair[1]), pair[0])))


def agreement(first: Line, second: Line) -> float:
    """The share of texts on which two lines give the same answer."""
    pairs = zip(first.predictions, second.predictions, strict=True)
    return statistics.fmean(one.answer == other.answer for one, other in pairs)


def corpus_order(run: Run) -> list[str]:
    """Built-in corpora first."""
    built_in = [name for name in catalog.CORPORA if name in run.corpora]
    return [*built_in, *sorted(set(run.corpora) - set(built_in))]


def score_all(run: Run) -> list[Table]:
    """The tables, built-in corpora first. Each row gets its scores, and keeps no earlier one."""
    order = corpus_order(run)
    run.rows.sort(key=lambda row: (order.index(row["corpus"]), row["locator"]))
    tables = [score_table(run, corpus) for corpus in order]
    for line in (line for table in tables for line in table.lines if line.row):
        row = cast(dict[str, Any], line.row)
        for name in Scores.__annotations__.keys() - line.scores.keys():
            row.pop(name, None)
        row.update(line.scores)
    return tables

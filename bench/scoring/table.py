"""One corpus's rows, scored from their stored predictions and tested against the best."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Row
from bench.results.store import Run
from bench.scoring import measures, stats
from corpora import catalog


@dataclass(frozen=True)
class Line:
    """`row` is None for a 2017 participant. `scores` has the fields that results.json gets."""

    name: str
    row: Row | None
    predictions: Sequence[Prediction]
    scores: dict[str, Any]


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


def _own(run: Run, row: Row) -> Line:
    gold = run.gold(row["corpus"])
    by_seed = run.predictions(row)
    summaries = [measures.summary(gold, found) for found in by_seed]
    scores: dict[str, Any] = {"n": len(gold.texts), **summaries[0]}
    if len(by_seed) > 1:
        f1s = [summary["f1"] for summary in summaries]
        scores |= {"f1_by_seed": f1s, "f1_mean": statistics.fmean(f1s), "f1_sd": statistics.stdev(f1s)}
    return Line(row["locator"], row, by_seed[0], scores)


def _add_statistics(gold: Gold, lines: Sequence[Line]) -> None:
    further = measures.further(gold)
    every = [measures.headline(gold), *further.values()]
    per_text = np.array([[measures.count(m, gold, line.predictions) for m in every] for line in lines])
    counts = stats.by_group(np.moveaxis(per_text, 2, 0), [text.group for text in gold.texts])
    values, intervals = stats.f1(counts.sum(0)).round(10), stats.interval(stats.bootstrap(counts)).round(6)
    p_values = [1.0, *stats.holm(stats.paired_p(counts[:, 1:, 0], counts[:, 0, 0])).tolist()]
    for line, own, bounds, p in zip(lines, values.tolist(), intervals.tolist(), p_values, strict=True):
        ranks = any(prediction.scores for prediction in line.predictions)
        more = {
            name: {"value": value, "ci": bound}
            for name, value, bound in zip(further, own[1:], bounds[1:], strict=True)
            if ranks or name not in measures.NEED_SCORES
        }
        tied = p >= stats.ALPHA
        line.scores.update(f1_ci=bounds[0], p_against_best=round(p, 6), tied_with_best=tied, measures=more)


def score_table(run: Run, corpus: str) -> Table:
    gold, rows = run.gold(corpus), [row for row in run.rows if row["corpus"] == corpus]
    lines = [_own(run, row) for row in rows if row["status"] == "ok"] + field_lines(gold)
    lines.sort(key=lambda line: (-line.scores["f1"], line.name))
    if lines:
        _add_statistics(gold, lines)
    return Table(gold, lines, [row for row in rows if row["status"] != "ok"])


def averages(tables: Sequence[Table]) -> dict[str, list[float]]:
    """Each table's F1, for the locators that are scored in all of them, best mean first."""
    f1s = [{line.name: line.scores["f1"] for line in table.lines if line.row} for table in tables]
    complete = {name: [own[name] for own in f1s] for name in f1s[0] if all(name in own for own in f1s)}
    return dict(sorted(complete.items(), key=lambda pair: (-sum(pair[1]), pair[0])))


def agreement(first: Line, second: Line) -> float:
    """The share of texts on which two lines give the same answer."""
    pairs = zip(first.predictions, second.predictions, strict=True)
    return statistics.fmean(one.answer == other.answer for one, other in pairs)


def score_all(run: Run) -> list[Table]:
    """The tables, built-in corpora first. Each row gets its scores."""
    order = [*(name for name in catalog.CORPORA if name in run.corpora), *sorted(run.corpora)]
    run.rows.sort(key=lambda row: (order.index(row["corpus"]), row["locator"]))
    tables = [score_table(run, corpus) for corpus in run.corpora]
    for table in tables:
        for line in table.lines:
            if line.row:
                line.row.update(line.scores)
    return tables

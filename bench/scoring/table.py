"""One corpus's rows, scored from their stored predictions and tested against the best."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, cast

import numpy as np

from bench.results import derived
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


class _Unread(Sequence[Prediction]):
    """One seed's predictions, decoded only if they are looked at."""

    def __init__(self, read: Callable[[], BySeed], seed: int) -> None:
        self._read, self._seed = read, seed

    def __len__(self) -> int:
        return len(self._read()[self._seed])

    def __getitem__(self, index: Any) -> Any:
        return self._read()[self._seed][index]

    def __iter__(self) -> Iterator[Prediction]:
        return iter(self._read()[self._seed])


def _summary(gold: Gold, by_seed: BySeed) -> dict[str, Any]:
    summaries = [measures.summary(gold, found) for found in by_seed]
    scores: dict[str, Any] = {"n": len(gold.texts), **summaries[0]}
    if len(by_seed) > 1:
        f1s = [summary["f1"] for summary in summaries]
        scores |= {"f1_by_seed": f1s, "f1_mean": statistics.fmean(f1s), "f1_sd": statistics.stdev(f1s)}
    return scores


def _teams(gold: Gold) -> Iterator[Line]:
    for team, answers in gold.field.items():
        found = [Prediction(t.id, t.fold, answer=a) for t, a in zip(gold.texts, answers, strict=True)]
        yield Line(team, None, found, {})


def field_lines(gold: Gold) -> list[Line]:
    """The 2017 participants."""
    return [replace(line, scores=_summary(gold, line.by_seed)) for line in _teams(gold)]


def _unscored_line(run: Run, row: Row, lazily: bool = False) -> Line:
    read = cache(partial(run.predictions, row))
    first, *later = [_Unread(read, seed) for seed in range(row.get("seeds", 1))] if lazily else read()
    return Line(row["locator"], row, first, {}, later)


def line_of(run: Run, row: Row) -> Line:
    """With the figures that need no resampling."""
    line = _unscored_line(run, row)
    return replace(line, scores=_summary(run.gold(row["corpus"]), line.by_seed))


def _counts(gold: Gold, found: Sequence[Prediction]) -> dict[str, np.ndarray]:
    every = {"f1": measures.headline(gold)} | measures.further(gold)
    counts = {name: measures.count(measure, gold, found) for name, measure in every.items()}
    pairs = measures.count_pairs(gold, found)
    return counts | ({"pairs": pairs} if pairs.any() else {})


def _own_figures(gold: Gold, lines: Sequence[Line]) -> Iterator[dict[str, Any]]:
    """Those that depend on no other line, since every line sees the same resamples."""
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
        resampled = {"f1_ci": own["f1"]["ci"], "measures": {n: m for n, m in own.items() if n not in unfit}}
        resampled |= {"breakdowns": sliced} if sliced else {}
        yield {"summary": _summary(gold, line.by_seed), "resampled": resampled}


def _standing(gold: Gold, lines: Sequence[Line]) -> dict[str, Any]:
    paired = Paired(gold, [line.by_seed for line in lines])
    return {"p": paired.p_values().tolist(), "order": np.argsort(-paired.f1, kind="stable").tolist()}


def _recalled(run: Run, corpus: str, lines: Sequence[Line]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    gold, key = run.gold(corpus), run.gold_checksum(corpus)
    keys = [
        [key, run.checksums(line.row), line.row.get("trained_on")] if line.row else [key, line.name]
        for line in lines
    ]
    own = derived.recall(keys, lambda missing: list(_own_figures(gold, [lines[at] for at in missing])))
    (standing,) = derived.recall([["standing", keys]], lambda _: [_standing(gold, lines)])
    return own, standing


def _ranked(lines: Sequence[Line], figures: Sequence[dict[str, Any]], standing: dict[str, Any]) -> list[Line]:
    for line, own, p in zip(lines, figures, standing["p"], strict=True):
        tested = {"p_against_best": round(p, 6), "tied_with_best": p >= stats.ALPHA}
        line.scores.update(own["summary"] | tested | own["resampled"])
    return [lines[place] for place in standing["order"]]


def score_table(run: Run, corpus: str, reuse: bool = False) -> Table:
    """With `reuse`, figures come from the cache where it has them for the very same files."""
    gold, rows = run.gold(corpus), [row for row in run.rows if row["corpus"] == corpus]
    lines = [_unscored_line(run, row, lazily=reuse) for row in rows if row["status"] == "ok"]
    lines = sorted([*lines, *_teams(gold)], key=lambda line: line.name)
    if lines and reuse:
        lines = _ranked(lines, *_recalled(run, corpus, lines))
    elif lines:
        lines = _ranked(lines, list(_own_figures(gold, lines)), _standing(gold, lines))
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


def score_all(run: Run, reuse: bool = False) -> list[Table]:
    """The tables, built-in corpora first. Each row gets its scores, and keeps no earlier one."""
    order = corpus_order(run)
    run.rows.sort(key=lambda row: (order.index(row["corpus"]), row["locator"]))
    tables = [score_table(run, corpus, reuse) for corpus in order]
    for line in (line for table in tables for line in table.lines if line.row):
        row = cast(dict[str, Any], line.row)
        for name in Scores.__annotations__.keys() - line.scores.keys():
            row.pop(name, None)
        row.update(line.scores)
    return tables

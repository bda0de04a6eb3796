"""One corpus's rows, scored from their stored predictions and tested against one of them."""

import statistics
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Row, Scores
from bench.results.store import Run
from bench.scoring import figures, measures, ranking, stats, systems
from bench.scoring.figures import Breakdowns, Figures
from bench.scoring.paired import BySeed, Compared, compared
from corpora import catalog


@dataclass(frozen=True)
class Line:
    """`row` is None for a 2017 participant. `label` is the name with where the row comes from.

    `headline`, `measures` and `breakdowns` are means over the seeds, and are what every table shows.
    `scores` has the fields that results.json gets, which are those of the first seed's `predictions`.
    """

    name: str
    label: str
    row: Row | None
    by_seed: BySeed
    headline: Compared
    measures: Figures
    breakdowns: Breakdowns
    scores: dict[str, Any]

    @property
    def predictions(self) -> Sequence[Prediction]:
        return self.by_seed[0]


@dataclass(frozen=True)
class Table:
    """`lines` are the best first. `unscored` are the rows that failed or were skipped.

    Changes are from the line `against`, or from the best if none was named or it has no score here.
    """

    name: str
    gold: Gold
    lines: list[Line]
    unscored: list[Row]
    against: str = ""

    def line(self, name: str) -> Line | None:
        return next((line for line in self.lines if line.name == name), None)


class _Entrant(NamedTuple):
    name: str
    row: Row | None
    by_seed: BySeed


def team_name(team: str) -> str:
    return f"{team} (2017)"


def _entrants(run: Run, corpus: str, names: Container[str] | None) -> Iterator[_Entrant]:
    gold = run.gold(corpus)
    for row in run.rows:
        if row["corpus"] == corpus and row["status"] == "ok" and (names is None or row["locator"] in names):
            yield _Entrant(row["locator"], row, run.predictions(row))
    for team, answers in gold.field.items():
        if names is None or team_name(team) in names:
            found = [Prediction(t.id, t.fold, answer=a) for t, a in zip(gold.texts, answers, strict=True)]
            yield _Entrant(team_name(team), None, [found])


def _measured(gold: Gold, entrants: Sequence[_Entrant]) -> Iterator[tuple[Figures, Breakdowns]]:
    """Each entrant's F1 and the further measures that it can have, and its breakdowns."""
    rows = [entrant.by_seed for entrant in entrants]
    chosen = {"f1": measures.BY_SLICE["f1"]} | measures.further(gold)
    each = zip(entrants, figures.overall(gold, rows, chosen), figures.breakdowns(gold, rows), strict=True)
    for (_, row, by_seed), overall, sliced in each:
        has = {
            "scores": any(prediction.scores for prediction in by_seed[0]),
            "train": not (row and row.get("trained_on")),
        }
        found = {name: figure for name, figure in overall.items() if has.get(chosen[name].needs, True)}
        if has["scores"] and gold.metric == "token" and any(text.gold for text in gold.texts):
            found["average_precision"] = ranking.average_precision(gold, by_seed)
        yield found, sliced


def _scores(gold: Gold, entrant: _Entrant, p: float, found: Figures, sliced: Breakdowns) -> dict[str, Any]:
    summaries = [measures.summary(gold, predictions) for predictions in entrant.by_seed]
    scores: dict[str, Any] = {"n": len(gold.texts), **summaries[0]}
    if len(summaries) > 1:
        f1s = [summary["f1"] for summary in summaries]
        scores |= {"f1_by_seed": f1s, "f1_mean": statistics.fmean(f1s), "f1_sd": statistics.stdev(f1s)}
        ((found, sliced),) = _measured(gold, [entrant._replace(by_seed=entrant.by_seed[:1])])
    scores |= {"p_against_best": p, "tied_with_best": p >= stats.ALPHA, "f1_ci": found["f1"]["ci"]}
    scores["measures"] = {name: figure for name, figure in found.items() if name != "f1"}
    return scores | ({"breakdowns": sliced} if sliced else {})


def _label(entrant: _Entrant) -> str:
    kinds = [kind for kind in ("outside", "published") if entrant.row and entrant.row.get(kind)]
    return " ".join([entrant.name, *(f"({kind})" for kind in kinds)])


def score_table(run: Run, corpus: str, names: Container[str] | None = None, against: str = "") -> Table:
    """The rows and 2017 participants with these `names`, or all of them."""
    gold, lines = run.gold(corpus), []
    if entrants := sorted(_entrants(run, corpus, names), key=lambda entrant: entrant.name):
        reference = next((at for at, entrant in enumerate(entrants) if entrant.name == against), None)
        headlines = compared(gold, [entrant.by_seed for entrant in entrants], reference)
        for entrant, headline, measured in zip(entrants, headlines, _measured(gold, entrants), strict=True):
            name, row, by_seed = entrant
            scores = _scores(gold, entrant, headline["p"], *measured)
            lines.append(Line(name, _label(entrant), row, by_seed, headline, *measured, scores))
    lines.sort(key=lambda line: -line.headline["f1"])
    rows = [row for row in run.rows if row["corpus"] == corpus and (names is None or row["locator"] in names)]
    return Table(corpus, gold, lines, [row for row in rows if row["status"] != "ok"], against)


def mixed_names(tables: Sequence[Table]) -> dict[str, list[str]]:
    """The names whose rows are different systems, with what differs."""
    return systems.mixed(
        (line.row | {"locator": line.name}, table.gold.language)
        for table in tables
        for line in table.lines
        if line.row
    )


def averages(tables: Sequence[Table]) -> dict[str, float]:
    """The mean F1 of each locator that is scored in all of the tables, the best first."""
    f1s = [{line.name: line.headline["f1"] for line in table.lines if line.row} for table in tables]
    means = {name: statistics.fmean(f1[name] for f1 in f1s) for name in set(f1s[0]).intersection(*f1s)}
    return dict(sorted(means.items(), key=lambda pair: (-pair[1], pair[0])))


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

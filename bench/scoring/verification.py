"""Whether a folder's stated figures follow from its predictions, on the published texts."""

import math
import statistics
from collections.abc import Iterator
from typing import Any, cast

from bench.results.gold import Gold
from bench.results.row import Row, Scores
from bench.results.store import Run
from bench.scoring import measures
from bench.scoring.table import line_of, score_table, scores_of, table_of

# Intervals and p-values are stored to six places.
_ROUNDING = 1.5e-6
# Earlier releases had another test.
_OF_THE_PAIRED_TEST = ("p_against_best", "tied_with_best")


def _differences(path: str, stated: Any, actual: Any) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(actual, dict):
        for name, value in stated.items():
            yield from _differences(f"{path}.{name}".lstrip("."), value, actual.get(name))
    elif isinstance(stated, list) and isinstance(actual, list) and len(stated) == len(actual):
        if any(any(_differences(path, *pair)) for pair in zip(stated, actual, strict=True)):
            yield f"{path} is stated as {stated}, but the predictions give {actual}"
    else:
        numbers = isinstance(stated, int | float) and isinstance(actual, int | float)
        if not (math.isclose(stated, actual, abs_tol=_ROUNDING) if numbers else stated is None):
            yield f"{path} is stated as {stated}, but the predictions give {actual}"


def _actual_scores(run: Run, corpus: str) -> Iterator[tuple[Row, dict[str, Any]]]:
    table = score_table(run, corpus)
    for line in table.all_lines:
        if line.row:
            yield line.row, scores_of(table, line)


def _scores_before_format_4(run: Run, corpus: str) -> Iterator[tuple[Row, dict[str, Any]]]:
    """A row stated its first seed's figures, with intervals over the texts alone, and F1 for each seed."""
    gold = run.gold(corpus)
    rows = [row for row in run.rows if row["corpus"] == corpus and row["status"] == "ok"]
    by_seed = {row["locator"]: run.predictions(row) for row in rows}
    table = table_of(gold, [line_of(row, by_seed[row["locator"]][:1]) for row in rows])
    for line in table.lines:
        scores = scores_of(table, line)
        if len(f1s := [measures.value("f1", gold, seed) for seed in by_seed[line.name]]) > 1:
            scores |= {"f1_by_seed": f1s, "f1_mean": statistics.fmean(f1s), "f1_sd": statistics.stdev(f1s)}
        yield cast(Row, line.row), scores


def wrong_figures(run: Run) -> Iterator[str]:
    checked = Scores.__annotations__.keys() - (_OF_THE_PAIRED_TEST if run.is_older else ())
    actual = _scores_before_format_4 if run.is_older else _actual_scores
    for corpus in run.corpora:
        unscored = [(row, {"n": 0}) for row in run.rows if row["corpus"] == corpus and row["status"] != "ok"]
        for row, scores in [*actual(run, corpus), *unscored]:
            stated = {name: value for name, value in row.items() if name in checked}
            for difference in _differences("", stated, scores):
                yield f"{row['locator']} on {corpus}: {difference}."


def _selection(gold: Gold) -> tuple[object, ...]:
    return gold.source.name, gold.source.part, gold.source.sample, gold.source.folds


def _key(gold: Gold) -> tuple[object, ...]:
    """The digest stands for the words. It is only stated, so the labels are compared too."""
    return gold.metric, gold.test_digest, sorted((t.id, t.group, t.size, list(t.gold)) for t in gold.texts)


def _hidden_words(gold: Gold) -> list[tuple[object, ...]]:
    return sorted((text.id, list(text.hidden), text.is_unseen_pair) for text in gold.texts if text.hidden)


def wrong_keys(run: Run, published: Run) -> Iterator[str]:
    if run.results["preset"] != published.results["preset"]:
        return
    for corpus in (name for name in run.corpora if name in published.corpora):
        ours, theirs = run.gold(corpus), published.gold(corpus)
        if ours.source.part == "dev" and {t.id for t in ours.texts}.isdisjoint(t.id for t in theirs.texts):
            continue  # earlier releases had another dev set in English
        # A key of an older format has no hidden words, and then no row has a figure for them.
        is_same = _key(ours) == _key(theirs) and _hidden_words(ours) in ([], _hidden_words(theirs))
        if _selection(ours) == _selection(theirs) and not is_same:
            yield f"{corpus}: its answer key differs from the published one, in its texts or their gold."

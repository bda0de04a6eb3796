"""Stored rows as DataFrames, and as a paper's table."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from bench import UsageError
from bench.results import published as shipped
from bench.results import store
from bench.results.row import Row
from bench.scoring.answer_key import scored_corpus
from bench.scoring.measures import headline
from bench.wording import counted

_SCORES = ("locator", "corpus", "f1", "f1_low", "f1_high", "precision", "recall", "n")
_REST = ("f1_mean", "f1_sd", "p_against_best", "published", "status", "reason", "signature")
_OF_A_TEXT = (
    "locator",
    "corpus",
    "id",
    "tokens",
    "gold",
    "marked",
    "verdict",
    "answer",
    "scores",
    "sounds_like",
)


def _line(row: Row) -> dict[str, Any]:
    fields: dict[str, Any] = {"published": False, **row}
    fields["f1_low"], fields["f1_high"] = row.get("f1_ci") or (None, None)
    if rerun := row.get("rerun"):
        fields["reason"] = f"A later run {rerun['status']}, and this is the earlier row: {rerun['reason']}"
    fields |= {**row.get("counts", {}), **row.get("usage", {})}
    return fields | {name: found["value"] for name, found in row.get("measures", {}).items()}


class Results:
    """What `evaluate`, `read` and `published` return. Later changes to the folder do not affect it."""

    def __init__(self, run: store.Run) -> None:
        self._run = run.in_memory()

    def __repr__(self) -> str:
        rows, results = counted(len(self._run.rows), "row"), self._run.results
        where = ", ".join(self._run.corpora) + (" (dev)" if results["part"] == "dev" else "")
        return f"<Results: {rows} on {where}, preset {results['preset']}>"

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A DataFrame with a line for each locator on each corpus.

        It has `f1`, the ends of its 95% interval in `f1_low` and `f1_high`, and a column for each other
        measure. A measure that a row lacks is NaN there.
        """
        further: dict[str, Any] = {}
        for row in self._run.rows:
            further |= {**row.get("measures", {}), **row.get("counts", {}), **row.get("usage", {})}
        return pd.DataFrame(map(_line, self._run.rows), columns=[*_SCORES, *further, *_REST])

    @cached_property
    def texts(self) -> pd.DataFrame:
        """A DataFrame with a line for each locator's answer to each text, under the first seed.

        It has the `tokens`, the `gold` and `marked` indices, and a `verdict` such as "wrong word". Results
        hold no text, so this reads the corpora.
        """
        from bench.report.browser import KINDS, kind_of

        run, lines = self._run, []
        for name in run.corpora:
            gold = run.gold(name)
            items = scored_corpus(gold, run.results["preset"]).by_id
            for row in (row for row in run.rows if row["corpus"] == name and row["status"] == "ok"):
                for text, found in zip(gold.texts, run.predictions(row)[0], strict=True):
                    verdict = KINDS[kind_of(*headline(gold)(text, found))]
                    line: dict[str, Any] = {"locator": row["locator"], "corpus": name, "id": text.id}
                    line |= {"tokens": list(items[text.id].example.tokens), "gold": list(text.gold)}
                    line |= {"marked": list(found.marked), "verdict": verdict, "answer": found.answer}
                    lines.append(line | {"scores": list(found.scores), "sounds_like": found.sounds_like})
        return pd.DataFrame(lines, columns=_OF_A_TEXT).astype({"answer": "Int64"})

    def table(
        self,
        locators: str | Sequence[str] = (),
        corpora: str | Sequence[str] = (),
        *,
        against: str = "",
        rename: Mapping[str, str] | None = None,
        format: str = "markdown",
        measures: str | Sequence[str] = (),
        breakdown: str = "",
    ) -> str:
        """A table for a paper, as the command `table` prints it.

        - `locators` and `corpora` choose the rows and the columns. The default is all of them.
        - `against` names the row that the others are tested against. The default is the best one.
        - `rename` maps names to those that are printed, as in `{"Mine": "Ours"}`.
        - `format` is "markdown", "latex" or "csv".
        - `measures` chooses the figures, as in `["f1", "hidden_word"]`.
        - `breakdown`, such as "position", gives a column for each slice of the texts.
        """
        from bench.report.paper import table

        return table(self._run, locators, corpora, against, rename or {}, format, measures, breakdown)


def read(folder: str | Path = store.LATEST) -> Results:
    """The results in a folder that `run` or `evaluate` wrote."""
    return Results(store.read(Path(folder)))


def published(part: str = "test") -> Results:
    """The rows that ship with punbench: their scores on "test", or on "dev"."""
    if part not in ("test", "dev"):
        raise UsageError(f"Unknown part '{part}'. Choose from: test, dev.")
    return Results(shipped.read(part))

"""Stored rows as DataFrames, and as a paper's table, figure and references."""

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
from bench.scoring.table import Wanted, score_all, score_table, seed_figures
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
    for name, found in row.get("measures", {}).items():
        fields[name] = found["value"]
        fields[f"{name}_sd"] = found.get("sd")
    return fields


class Results:
    """What `evaluate`, `read` and `published` return. Later changes to the folder do not affect it."""

    def __init__(self, run: store.Run) -> None:
        self._run = run.in_memory()
        if run.is_older:  # it states the first seed's figures
            score_all(self._run)

    def __repr__(self) -> str:
        rows, results = counted(len(self._run.rows), "row"), self._run.results
        where = ", ".join(self._run.corpora) + (" (dev)" if results["part"] == "dev" else "")
        return f"<Results: {rows} on {where}, preset {results['preset']}>"

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A DataFrame with a line for each locator on each corpus.

        It has `f1`, the ends of its 95% interval in `f1_low` and `f1_high`, and a column for each other
        measure. A measure that a row lacks is NaN there. Each is the mean over the row's seeds. Where those
        differ, columns such as `f1_sd` have their standard deviation.
        """
        further: dict[str, Any] = {}
        spreads = []
        for row in self._run.rows:
            further |= {**row.get("measures", {}), **row.get("counts", {}), **row.get("usage", {})}
            if "f1_sd" in row:
                spreads += ["precision_sd", "recall_sd"]
            spreads += [f"{name}_sd" for name, found in row.get("measures", {}).items() if "sd" in found]
        columns = [*_SCORES, *further, *dict.fromkeys(spreads), *_REST]
        return pd.DataFrame(map(_line, self._run.rows), columns=columns)

    @cached_property
    def seeds(self) -> pd.DataFrame:
        """A DataFrame with a line for each `seed` of each row, and a column for each measure."""
        lines = []
        for corpus in self._run.corpora:
            table = score_table(self._run, corpus, wanted=Wanted(breakdowns=()))
            for line in (line for line in table.all_lines if line.row):
                for seed, figures in enumerate(seed_figures(table.gold, line)):
                    lines.append({"locator": line.name, "corpus": corpus, "seed": seed, **figures})
        return pd.DataFrame(lines, columns=None if lines else ["locator", "corpus", "seed"])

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
            for row in (row for row in run.rows if row["corpus"] == name and row["f1"] is not None):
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
        label: str = "",
        percent: bool = False,
        mean: bool = False,
        speed: bool = False,
        intervals: bool | None = None,
    ) -> str:
        """A table for a paper, as the command `table` prints it.

        - `locators` and `corpora` choose the rows and the columns. The default is all of them.
        - `against` names the row that the others are tested against. The default is the best one.
        - `rename` maps names to those that are printed, as in `{"Mine": "Ours"}`.
        - `format` is "markdown", "latex" or "csv".
        - `measures` chooses the figures, as in `["f1", "hidden_word"]`.
        - `breakdown`, such as "position", gives a column for each slice of the texts.
        - `label` is LaTeX's, and `percent` prints 91.2 for 0.912.
        - `mean` and `speed` add those columns. `intervals` shows or hides the intervals, whatever fits.
        """
        from bench.report import paper

        options = paper.Options(
            locators=locators,
            corpora=corpora,
            against=against,
            rename=rename or {},
            format=format,
            measures=measures,
            breakdown=breakdown,
            label=label,
            percent=percent,
            mean=mean,
            speed=speed,
            intervals=intervals,
        )
        return paper.table(self._run, options)

    def plot(
        self,
        out: str | Path,
        locators: str | Sequence[str] = (),
        corpora: str | Sequence[str] = (),
        *,
        measure: str = "f1",
        rename: Mapping[str, str] | None = None,
        percent: bool = False,
    ) -> Path:
        """Draw one measure with its intervals into a .pdf, .svg or .png file, as the command `plot` does."""
        from bench.report.paper_plot import plot

        plot(self._run, Path(out), locators, corpora, measure, rename or {}, percent)
        return Path(out)

    def cite(self, locators: str | Sequence[str] = (), corpora: str | Sequence[str] = ()) -> str:
        """BibTeX for these rows, their corpora, their encoders and punbench, as `cite` prints it."""
        from bench.report.citations import cite

        return cite(self._run, locators, corpora)


def read(folder: str | Path = store.LATEST) -> Results:
    """The results in a folder that `run` or `evaluate` wrote."""
    return Results(store.read(Path(folder)))


def published(part: str = "test") -> Results:
    """The rows that ship with punbench: their scores on "test", or on "dev"."""
    if part not in ("test", "dev"):
        raise UsageError(f"Unknown part '{part}'. Choose from: test, dev.")
    return Results(shipped.read(part))

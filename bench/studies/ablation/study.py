"""Running a study's rows as ordinary jobs, and testing each against the first of its table."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bench import UsageError
from bench.report import notes
from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.sources import Source
from bench.running import cache, runner
from bench.running.plan import distinct_jobs, plan
from bench.running.recipes import Recipe
from bench.running.rows import assemble
from bench.running.workers import Workers
from bench.scoring import figures, paired
from bench.scoring.answer_key import gold_of
from bench.scoring.measures import HEADLINE, f1_name, value
from bench.scoring.repeats import Fits, fits_of
from bench.wording import counted
from corpora.corpus import Corpus
from locators.registry import LOCATORS

Record = dict[str, Any]


def load(locator: str, source: Source | None = None) -> Record:
    """With a `source` in place of the paper's corpus, the paper's figures are left out."""
    studies = tomllib.loads(Path(__file__).with_name("studies.toml").read_text(encoding="utf-8"))
    if locator not in studies:
        raise UsageError(
            f"ablate has no study of '{locator}'. Choose from: {', '.join(studies)}, or give --vary."
        )
    for table in studies[locator]["tables"]:
        table.setdefault("rows", studies[locator].get("rows"))
        table["source"] = source or Source(table["corpus"])
        if table["source"].name != table["corpus"]:
            table["note"], table["rows"] = "", [row | {"reported": None} for row in table["rows"]]
    if source and "rows" in studies[locator]:  # its tables differed only in their corpora
        studies[locator]["tables"] = [studies[locator]["tables"][0] | {"title": "Without each part"}]
    return studies[locator]


def on_part(study: Record, part: str) -> Record:
    """The paper's figures are of the study's own part, and are left out."""
    tables = [
        table | {"note": "", "rows": [row | {"reported": None} for row in table["rows"]]}
        for table in study["tables"]
    ]
    return study | {"part": part, "tables": tables, "tunes_on_scored_texts": False}


def _recipe(base: Recipe, study: Record, row: Record) -> Recipe:
    if "recipe" in row:
        return row["recipe"]
    if "locator" in row:
        return Recipe(row["locator"], base.preset, tag=row["name"])
    overrides = study.get("set", {}) | dict(base.overrides) | row.get("set", {})
    if "add" in row or "remove" in row:
        features = dict.fromkeys([*base.settings("")["features"], *row.get("add", ())])
        overrides["features"] = tuple(name for name in features if name not in row.get("remove", ()))
    return replace(base, overrides=overrides, tag=row["name"])


def _corpus(source: Source, base: Recipe, study: Record) -> Corpus:
    """Every fold's test texts, or those of `--part dev`, or else the texts that the first fold tunes on."""
    if not study.get("tunes_on_scored_texts"):
        return replace(source, part=study["part"]).load(base.preset, every_fold=True)
    corpus = source.load(base.preset)
    first = corpus.folds[0]
    if not any(item.example.gold and item.id in corpus.by_id for item in first.dev):
        raise UsageError(f"{corpus.name} has no pun in its dev part, where this ablation is scored.")
    return replace(corpus, folds=(replace(first, test=first.dev),))


def compare(gold: Gold, rows: Sequence[Fits]) -> list[Record]:
    """Each row's figures, and its change from the first if it has a test."""
    records = []
    each = zip(rows, figures.of_rows(gold, rows, list(HEADLINE)), paired.changes(gold, rows, 0), strict=True)
    for row, found, test in each:
        record: Record = {name: round(figure["value"], 6) for name, figure in found.items()}
        record |= {f"{name}_sd": round(figure["sd"], 6) for name, figure in found.items() if "sd" in figure}
        record["f1_ci"] = found["f1"]["ci"]
        record["f1_by_seed"] = [round(value("f1", gold, seed), 6) for seed in row.by_seed]
        records.append(record | test._asdict() if test else record)
    return records


def expert_shares(predictions: Sequence[Prediction], experts: int) -> list[float]:
    """Each expert's share of the first member's choices. Those of a balanced router are equal."""
    chosen = [e for found in predictions for word in (found.details or {})["experts"][0] for e in word]
    return (np.bincount(chosen, minlength=experts) / len(chosen)).round(6).tolist()


def _routing(recipe: Recipe, gold: Gold, by_seed: Sequence[Sequence[Prediction]]) -> Record:
    settings = recipe.settings(gold.language)
    if recipe.runs not in LOCATORS or settings.get("experts", 1) == 1 or settings["gate"]:
        return {}
    return {"expert_shares": [expert_shares(found, settings["experts"]) for found in by_seed]}


def run(
    study: Record,
    base: Recipe,
    seeds: int | None,
    resume: bool,
    workers: Workers,
    tell: Callable[[str], None],
) -> list[Record]:
    """The study's tables. If a row does not finish, its table has reasons and no figures."""
    tables = []
    seeds = seeds or study["seeds"]
    for table in study["tables"]:
        corpus = _corpus(table["source"], base, study)
        gold = gold_of(corpus, replace(table["source"], part=study["part"]))
        recipes = [_recipe(base, study, row) for row in table["rows"]]
        planned = plan(recipes, [(corpus, gold)], seeds, workers)
        outcomes = cache.finished(jobs := distinct_jobs(planned), resume)
        tell(f"{counted(len(jobs), 'job')}, {len(outcomes)} cached.")
        runner.execute(jobs, outcomes, workers, tell)
        records, _, predictions = zip(*(assemble(row, outcomes) for row in planned), strict=True)
        scores: list[Record] = [{}] * len(planned)
        if all(predictions):
            scored = zip(
                compare(gold, list(map(fits_of, records, predictions))), recipes, predictions, strict=True
            )
            scores = [found | _routing(recipe, gold, by_seed) for found, recipe, by_seed in scored]
        rows = [
            {"name": row["name"], "reported": row.get("reported")}
            | {name: record[name] for name in ("status", "reason", "encoder", "signature") if name in record}
            | found
            for row, record, found in zip(table["rows"], records, scores, strict=True)
        ]
        about = {"title": table["title"], "note": table.get("note", ""), "corpus": gold.name}
        about |= {"part": study["part"], "n": len(gold.texts), "metric": gold.metric, "seeds": seeds}
        limits = list(notes.limits(gold))
        if study.get("tunes_on_scored_texts"):
            limits.append("The best epoch is chosen on these texts too, which flatters every row.")
        tables.append(about | {"f1_name": f1_name(gold), "limits": limits, "rows": rows})
    return tables

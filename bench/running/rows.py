"""From a row's finished jobs to the row as it is stored."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bench.results.files import digest
from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Row, unscored
from bench.running.marking import marked_again
from bench.running.outcomes import Finished, Outcome, Unfinished
from bench.running.own_code import edited_meanwhile
from bench.running.plan import PlannedRow
from locators import registry


class NewRow(NamedTuple):
    """A row without its scores, and its predictions for each seed."""

    row: Row
    gold: Gold
    by_seed: Sequence[Sequence[Prediction]]


def _problem(planned: PlannedRow, outcomes: Sequence[Outcome]) -> Unfinished | None:
    ran: dict[str, str] = {}
    for outcome in outcomes:
        if isinstance(outcome, Unfinished):
            return outcome
        for path, own in outcome.sources.items():
            if ran.setdefault(path, own) != own:
                return edited_meanwhile(path)
    return planned.refused


def _with_sources(row: Row, planned: PlannedRow, folds: Sequence[Finished]) -> Row:
    """The signature gains a digest of the files that `source`, from reading the imports, does not cover."""
    known = planned.recipe.described
    ran = {path: own for fold in folds for path, own in sorted(fold.sources.items())}
    named = {path: os.path.relpath(path, known.root) for path in ran}
    further = {named[path]: own for path, own in ran.items() if path not in known.in_source}
    signature = row["signature"] + f"|imports:{digest(further)[:16]}" * bool(further)
    return row | {"signature": signature, "sources": {named[path]: own[:16] for path, own in ran.items()}}


def _texts_per_s(locator: str, folds: Sequence[Finished]) -> float | None:
    if not (timed := [fold for fold in folds if fold.locate_s[locator]]):
        return None
    rate = sum(len(fold.predictions[locator]) for fold in timed) / sum(f.locate_s[locator] for f in timed)
    return round(rate, 1 if rate >= 1 else 4)


def _with_tallies(row: Row, locator: str, by_seed: Sequence[Sequence[Prediction]]) -> Row:
    """The counts are the first seed's, as the scores are. Every seed is paid for."""
    cls, details = registry.locator_class(locator), [[p.details or {} for p in seed] for seed in by_seed]
    return row | {"counts": cls.counts(details[0]), "usage": cls.usage([d for seed in details for d in seed])}


def assemble(planned: PlannedRow, outcomes: Mapping[str, Outcome]) -> NewRow:
    recipe, gold = planned.recipe, planned.gold
    row = unscored(recipe.name, gold.name, planned.signature)
    row |= {"runs": recipe.runs, "assignments": recipe.assignments, "facts": planned.stated_facts}
    if not recipe.label:  # no command makes a row of something that was given from Python
        row["flags"] = planned.flags
    if recipe.train:
        row["trained_on"] = recipe.train[0]
    if problem := _problem(planned, [outcomes[job.key] for job in planned.all_jobs]):
        return NewRow(row | {"status": problem.status, "reason": problem.reason}, gold, [])
    done = [[(j, o) for j in folds if isinstance(o := outcomes[j.key], Finished)] for folds in planned.jobs]
    first, locator = [fold for _, fold in done[0]], recipe.locator
    row |= {
        "texts_per_s": _texts_per_s(locator, first),
        "fit_s": round(sum(fold.fit_s for fold in first) / len(first), 2),
        "device": planned.facts["device"],
        "device_name": first[0].device_name,
        "encoder": planned.facts.get("encoder"),
        "models": planned.facts.get("models", 1),
        "seeds": planned.seeds,
        "recipe": recipe.digest(gold.language),
    }
    if recipe.described.own:
        row = _with_sources(row, planned, [fold for folds in done for _, fold in folds])
    found = [[fold.predictions[locator] for _, fold in folds] for folds in done]
    if recipe.marking:
        marked = [[marked_again(recipe, job, fold) for job, fold in folds] for folds in done]
        found = [[predictions for predictions, _ in folds] for folds in marked]
        row["thresholds"] = [threshold for _, threshold in marked[0]]
    pooled = [{prediction.id: prediction for fold in folds for prediction in fold} for folds in found]
    by_seed = [[by_id[text.id] for text in gold.texts] for by_id in pooled]
    entry = registry.entry(locator)
    if always := [own.worded(recipe.name, row["facts"]) for own in entry.caveats if not own.corpora]:
        row["caveats"] = always
    return NewRow(_with_tallies(row, locator, by_seed) if entry.remote else row, gold, by_seed)

"""From a row's finished jobs to the row as it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from bench.backends import fitting
from bench.backends.outcomes import Answers, Finished, Outcome, Unfinished
from bench.board.writer import NewRow
from bench.results.predictions import Prediction
from bench.results.row import Row
from bench.running.jobs import Job
from bench.running.plan import PlannedRow
from bench.running.recipes import Recipe
from locators import LocatorError, registry


def answers_of(recipe: Recipe, job: Job, finished: Finished) -> tuple[Answers, float | None]:
    """Where a row differs from its fit only in how it marks, its locator marks the fit's scores again.

    The threshold that it then used comes second.
    """
    only_marks = registry.entry(recipe.locator).only_marks
    answers = finished.answers[job.locator if only_marks else recipe.locator]
    if not (only_marks or fitting.marks_otherwise(recipe.locator, recipe.overrides)):
        return answers, None
    unfitted = fitting.create(job.locator, job.settings)
    train, dev = fitting.examples(job.fold)
    settings = recipe.chosen(job.language)
    locator = fitting.marking_as(recipe.locator, settings, unfitted, train, dev, answers.dev_scores)
    found = {}
    for text_id, before in answers.found.items():
        after = replace(before, marked=locator.marked(before.scores))
        found[text_id] = after if after.answer == before.answer else replace(after, sounds_like=None)
    return replace(answers, found=found), locator.threshold


def _texts_per_s(folds: Sequence[Answers]) -> float | None:
    if not (timed := [fold for fold in folds if fold.seconds]):
        return None
    rate = sum(len(fold.found) for fold in timed) / sum(fold.seconds for fold in timed)
    return round(rate, 1 if rate >= 1 else 4)


def _as_observed(planned: PlannedRow, by_seed: Sequence[Sequence[Prediction]]) -> Row:
    """A row is named for the settings that it turned out to have, such as the model that a server ran."""
    recipe = planned.recipe
    details = [[prediction.details or {} for prediction in seed] for seed in by_seed]
    facts, fields = recipe.backend.observed(details)
    row = replace(planned, facts=planned.facts | facts).unscored()
    if facts and recipe.tag == recipe.spelled_tag:
        true_tag = replace(recipe, overrides={**recipe.overrides, **facts}).spelled_tag
        row["locator"] = replace(recipe, tag=true_tag).name
    return cast(Row, row | fields)


def _scored(planned: PlannedRow, finished: Mapping[str, Finished]) -> tuple[Row, list[list[Prediction]]]:
    recipe = planned.recipe
    gold = planned.gold
    entry = registry.entry(recipe.locator)
    answered = [[answers_of(recipe, job, finished[job.key]) for job in folds] for folds in planned.jobs]
    by_seed = []
    for folds in answered:
        found = {text_id: location for answers, _ in folds for text_id, location in answers.found.items()}
        by_seed.append([Prediction.of(text.id, text.fold, found[text.id]) for text in gold.texts])
    row = _as_observed(planned, by_seed)
    if fitting.marks_otherwise(recipe.locator, recipe.overrides):
        row["thresholds"] = [cast(float, threshold) for _, threshold in answered[0]]
    if always := [c.worded(row["locator"], row["facts"]) for c in entry.caveats if not c.corpora]:
        row["caveats"] = always
    fits = [finished[job.key] for job in planned.jobs[0]]
    row |= {
        "texts_per_s": _texts_per_s([answers for answers, _ in answered[0]]),
        "fit_s": round(sum(fit.fit_s for fit in fits) / len(fits), 2),
        "device": planned.facts["device"],
        "device_name": fits[0].device_name,
        "encoder": planned.facts.get("encoder"),
        "models": planned.facts.get("models", 1),
        "seeds": planned.seeds,
        "recipe": recipe.digest(gold.language),
    }
    if recipe.described.deterministic:
        row["deterministic"] = True
    else:
        row["fit_seeds"] = [[job.seed for job in folds] for folds in planned.jobs]
    if recipe.described.citation:
        row["citation"] = recipe.described.citation
    return row, by_seed


def assemble(planned: PlannedRow, outcomes: Mapping[str, Outcome], notice: str = "") -> NewRow:
    """`notice` goes at the top of the leaderboard."""
    try:
        for outcome in [planned.refused, *(outcomes[job.key] for job in planned.all_jobs)]:
            if isinstance(outcome, Unfinished):
                raise outcome
        row, by_seed = _scored(planned, cast(Mapping[str, Finished], outcomes))
    except LocatorError as error:
        problem = Unfinished.because(error)
        row = planned.unscored() | {"status": problem.status, "reason": problem.reason}
        by_seed = []
    return NewRow(row | {"notice": notice} if notice else row, planned.gold, by_seed)

"""From a row's finished jobs to the row as it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Row, unscored
from bench.running.jobs import Job
from bench.running.outcomes import Finished, Outcome, Unfinished
from bench.running.plan import PlannedRow
from bench.running.recipes import Recipe
from locators import Location, LocatorError, registry


class NewRow(NamedTuple):
    """A row without its scores, and its predictions for each seed."""

    row: Row
    gold: Gold
    by_seed: Sequence[Sequence[Prediction]]


def _with_marks(found: Prediction, marked: list[int]) -> Prediction:
    answer = Location(found.scores, marked).answer
    # The stored answer was taken before rounding, so it settles a tie that rounding made.
    if answer is not None and found.answer in marked and found.scores[found.answer] == found.scores[answer]:
        answer = found.answer
    sounds_like = found.sounds_like if answer == found.answer else None
    return found._replace(marked=marked, answer=answer, sounds_like=sounds_like)


def _marked_again(recipe: Recipe, job: Job, finished: Finished) -> tuple[list[Prediction], float]:
    """A fit's scores, marked at the row's own threshold, so that none needs a refit; and that threshold."""
    name = recipe.locator
    fitted_as = registry.create(job.locator, **recipe.settings(job.language, job.repeat))
    locator: Any = registry.as_variant(fitted_as, name)
    train, dev = ([item.example for item in part] for part in (job.fold.train, job.fold.dev))
    locator.learn_marking(train, dev, finished.dev_scores.get(name, []))
    found = [_with_marks(one, locator.marked(one.scores)) for one in finished.predictions[name]]
    return found, locator.threshold


def _texts_per_s(locator: str, folds: Sequence[Finished]) -> float | None:
    if not (timed := [fold for fold in folds if fold.locate_s[locator]]):
        return None
    rate = sum(len(fold.predictions[locator]) for fold in timed) / sum(f.locate_s[locator] for f in timed)
    return round(rate, 1 if rate >= 1 else 4)


def _unscored(planned: PlannedRow) -> Row:
    recipe = planned.recipe
    row = unscored(recipe.name, planned.gold.name, planned.signature)
    row |= {"runs": recipe.runs, "assignments": recipe.assignments, "facts": planned.stated_facts}
    if not recipe.label:  # no command makes a row of something that was given from Python
        row["flags"] = planned.flags
    if recipe.train:
        row["trained_on"] = recipe.train[0]
    return row


def _failed(planned: PlannedRow, problem: Unfinished) -> NewRow:
    return NewRow(_unscored(planned) | {"status": problem.status, "reason": problem.reason}, planned.gold, [])


def _as_answered(planned: PlannedRow, by_seed: Sequence[Sequence[Prediction]]) -> Row:
    """What a remote locator's replies say. The counts are the first seed's, as the scores are."""
    recipe, cls = planned.recipe, registry.locator_class(planned.recipe.locator)
    details = [[prediction.details or {} for prediction in seed] for seed in by_seed]
    paid = [one for seed in details for one in seed]
    facts = cls.facts(paid)
    row = _unscored(replace(planned, facts=planned.facts | facts))
    if recipe.tag == recipe.spelled_tag:
        true_tag = replace(recipe, overrides={**recipe.overrides, **facts}).spelled_tag
        row["locator"] = replace(recipe, tag=true_tag).name
    return row | {"counts": cls.counts(details[0]), "usage": cls.usage(paid)}


def assemble(planned: PlannedRow, outcomes: Mapping[str, Outcome]) -> NewRow:
    recipe, gold, locator = planned.recipe, planned.gold, planned.recipe.locator
    for outcome in [planned.refused, *(outcomes[job.key] for job in planned.all_jobs)]:
        if isinstance(outcome, Unfinished):
            return _failed(planned, outcome)
    done = [[(j, o) for j in folds if isinstance(o := outcomes[j.key], Finished)] for folds in planned.jobs]
    row, found = _unscored(planned), [[fold.predictions[locator] for _, fold in folds] for folds in done]
    if recipe.marking:
        marked = [[_marked_again(recipe, job, fold) for job, fold in folds] for folds in done]
        found = [[predictions for predictions, _ in folds] for folds in marked]
        row["thresholds"] = [threshold for _, threshold in marked[0]]
    pooled = [{prediction.id: prediction for fold in folds for prediction in fold} for folds in found]
    by_seed = [[by_id[text.id] for text in gold.texts] for by_id in pooled]
    if registry.entry(locator).remote:
        try:
            row = _as_answered(planned, by_seed)
        except LocatorError as error:
            return _failed(planned, Unfinished.because(error))
    if always := [
        c.worded(row["locator"], row["facts"]) for c in registry.entry(locator).caveats if not c.corpora
    ]:
        row["caveats"] = always
    first = [fold for _, fold in done[0]]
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
    if recipe.described.user_code:
        row["date"] = datetime.now(UTC).isoformat(timespec="seconds")
    return NewRow(row, gold, by_seed)

"""A fit's stored scores, marked again at a row's own threshold, so that no threshold needs a refit."""

from typing import Any

from bench.results.predictions import Prediction
from bench.running.jobs import Job
from bench.running.outcomes import Finished
from bench.running.recipes import Recipe
from locators import Location, registry


def _with_marks(found: Prediction, marked: list[int]) -> Prediction:
    answer = Location(found.scores, marked).answer
    # The stored answer was taken before rounding, so it settles a tie that rounding made.
    if answer is not None and found.answer in marked and found.scores[found.answer] == found.scores[answer]:
        answer = found.answer
    return found._replace(marked=marked, answer=answer)


def marked_again(recipe: Recipe, job: Job, finished: Finished) -> tuple[list[Prediction], float]:
    """The row's predictions on this fold, and the threshold that marked them."""
    name = recipe.locator
    fitted_as = registry.create(job.locator, **recipe.settings(job.language, job.repeat))
    locator: Any = registry.as_variant(fitted_as, name)
    train, dev = ([item.example for item in part] for part in (job.fold.train, job.fold.dev))
    locator.learn_marking(train, dev, finished.dev_scores.get(name, []))
    found = [_with_marks(own, locator.marked(own.scores)) for own in finished.predictions[name]]
    return found, locator.threshold

"""Running a plan: jobs come from the cache or from workers, and rows are published as they finish."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

from bench.report import publish
from bench.results import machine, store
from bench.results.predictions import Prediction
from bench.running import cache, jobs
from bench.running.jobs import Finished, Job, Outcome, Unfinished
from bench.running.marking import marked_again
from bench.running.plan import PlannedRow, distinct_jobs
from bench.running.progress import RunProgress
from bench.wording import counted
from locators import progress

_PUBLISH_EVERY_S = 10


class Workers(Protocol):
    def fingerprint(self, locator: str, settings: Mapping[str, Any], language: str) -> dict[str, Any]: ...

    def execute(self, todo: Sequence[Job], watcher: RunProgress) -> Iterator[tuple[Job, Outcome]]: ...


class ThisProcess:
    fingerprint = staticmethod(jobs.fingerprint)

    def execute(self, todo: Sequence[Job], watcher: RunProgress) -> Iterator[tuple[Job, Outcome]]:
        for job in todo:
            with progress.listening(watcher.start(job)):
                outcome = jobs.execute(job)
            yield job, outcome


def _problem(row: PlannedRow, outcomes: Mapping[str, Outcome]) -> Unfinished | None:
    results = [row.refused, *(outcomes[job.key] for job in row.all_jobs)]
    return next((result for result in results if isinstance(result, Unfinished)), None)


def _assemble(row: PlannedRow, outcomes: Mapping[str, Outcome]) -> tuple[store.Row, list[list[Prediction]]]:
    """The row without its scores, and its predictions for each seed."""
    locator = row.recipe.locator
    record: store.Row = {"locator": row.recipe.name, "corpus": row.gold.name, "status": "ok"}
    record |= dict.fromkeys(("n", "precision", "recall", "f1", "f1_ci", "texts_per_s", "fit_s", "device"))
    record |= {"signature": row.signature, "runs": locator, "flags": row.flags}
    if problem := _problem(row, outcomes):
        return record | vars(problem) | {"n": 0}, []
    by_seed = [[o for job in folds if isinstance(o := outcomes[job.key], Finished)] for folds in row.jobs]
    first = by_seed[0]
    located = sum(len(fold.predictions[locator]) for fold in first)
    record |= {
        "texts_per_s": round(located / sum(fold.locate_s[locator] for fold in first), 1),
        "fit_s": round(sum(fold.fit_s for fold in first) / len(first), 2),
        "device": row.facts["device"],
        "device_name": first[0].device_name,
        "encoder": row.facts.get("encoder"),
        "models": row.facts.get("models", 1),
        "seeds": row.seeds,
        "recipe": row.recipe.digest(row.gold.language),
    }
    found = [[fold.predictions[locator] for fold in folds] for folds in by_seed]
    if row.recipe.marking:
        marked = [
            [marked_again(row.recipe, job, fold) for job, fold in zip(own, folds, strict=True)]
            for own, folds in zip(row.jobs, by_seed, strict=True)
        ]
        found = [[predictions for predictions, _ in folds] for folds in marked]
        record["thresholds"] = [threshold for _, threshold in marked[0]]
    pooled = [{p.id: p for fold in folds for p in fold} for folds in found]
    return record, [[by_id[text.id] for text in row.gold.texts] for by_id in pooled]


def open_folder(folder: Path, rows: Sequence[PlannedRow]) -> store.Run:
    golds = list({row.gold.name: row.gold for row in rows}.values())
    return store.read_for(folder, rows[0].recipe.preset.name, golds, [row.recipe.name for row in rows])


def cached_outcomes(rows: Sequence[PlannedRow]) -> dict[str, Outcome]:
    """The first cache format has no dev scores, so a row that tunes on them fits again."""
    tuning = {job.key for row in rows if "dev" in row.recipe.marking.values() for job in row.all_jobs}
    cached = {job.key: found for job in distinct_jobs(rows) if (found := cache.read(job.key))}
    return {key: found for key, found in cached.items() if found.dev_scores or key not in tuning}


def _executed(
    todo: Sequence[Job], workers: Workers, tell: Callable[[str], None]
) -> Generator[tuple[Job, Outcome], None, None]:
    with RunProgress(todo, tell) as watcher:
        for job, outcome in workers.execute(todo, watcher):
            if isinstance(outcome, Finished):
                cache.write(job.key, outcome)
            watcher.finish(job, outcome)
            yield job, outcome


def results(
    rows: Sequence[PlannedRow], workers: Workers, tell: Callable[[str], None]
) -> list[tuple[store.Row, list[list[Prediction]]]]:
    """Each row with its predictions for each seed. They go to the cache, and to no leaderboard."""
    outcomes = cached_outcomes(rows)
    todo = [job for job in distinct_jobs(rows) if job.key not in outcomes]
    tell(f"{counted(len(todo) + len(outcomes), 'job')}, {len(outcomes)} cached.")
    outcomes |= {job.key: outcome for job, outcome in _executed(todo, workers, tell)}
    return [_assemble(row, outcomes) for row in rows]


def run(
    rows: Sequence[PlannedRow],
    folder: Path,
    workers: Workers,
    *,
    force: bool = False,
    notice: str = "",
    tell: Callable[[str], None] = print,
) -> bool:
    """Returns whether no row failed. `notice` goes at the top of the leaderboard."""
    with store.locked(folder):
        open_folder(folder, rows)  # to refuse a folder before any work
    outcomes = {} if force else cached_outcomes(rows)
    todo = [job for job in distinct_jobs(rows) if job.key not in outcomes]
    waiting = list(rows)

    def publish_finished() -> None:
        finished = [row for row in waiting if all(job.key in outcomes for job in row.all_jobs)]
        if not finished:
            return
        with store.locked(folder):
            stored = open_folder(folder, rows)
            for row in finished:
                record, by_seed = _assemble(row, outcomes)
                stored.put(record | ({"notice": notice} if notice else {}), row.gold, by_seed)
            stored.results["environment"] = machine.environment()
            waiting[:] = [row for row in waiting if not any(row is done for done in finished)]
            publish(stored, plots=not waiting)

    needed = counted(len(todo) + len(outcomes), "job")
    tell(f"{counted(len(rows), 'row')} from {needed}, {len(outcomes)} cached.")
    publish_finished()
    published = time.monotonic()
    with closing(_executed(todo, workers, tell)) as finishing:
        for job, outcome in finishing:
            outcomes[job.key] = outcome
            # Rendering takes longer than a cheap job, so those are published in bunches.
            peers_left = any(other.cost <= job.cost and other.key not in outcomes for other in todo)
            if not peers_left or time.monotonic() - published > _PUBLISH_EVERY_S:
                publish_finished()
                published = time.monotonic()
    problems = filter(None, (_problem(row, outcomes) for row in rows))
    return all(problem.status != "failed" for problem in problems)

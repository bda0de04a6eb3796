"""Running a plan: jobs come from the cache or from workers, and rows are stored as they finish."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Literal

from bench.results.predictions import Prediction
from bench.results.row import Row
from bench.running import cache
from bench.running.jobs import Job, requests
from bench.running.outcomes import Finished, Outcome
from bench.running.plan import PlannedRow, distinct_jobs
from bench.running.progress import RunProgress
from bench.running.rows import NewRow, assemble
from bench.running.workers import Workers
from bench.running.writer import Writer
from bench.wording import counted
from locators import registry

# Whose finished jobs a run takes from the cache. Nobody can list all that decides those of a user's locator.
Reuse = Literal["none", "built-in", "all"]
# Storing rows scores the whole folder again, so it may take only this share of a run's time.
_SHARE_FOR_STORING = 0.03


def cached_outcomes(rows: Sequence[PlannedRow], reuse: Reuse = "built-in") -> dict[str, Outcome]:
    jobs = [
        job for job in distinct_jobs(rows) if reuse == "all" or (reuse == "built-in" and not job.user_code)
    ]
    return {job.key: found for job in jobs if (found := cache.read(job.key))}


def requests_ahead(rows: Sequence[PlannedRow]) -> list[str]:
    """A sentence for each remote locator."""
    keys: dict[str, set[str]] = {}
    for row in rows:
        if row.jobs and registry.entry(row.recipe.locator).remote:
            keys.setdefault(row.recipe.name, set()).update(*map(requests, row.all_jobs))
    return [f"{name} will make {counted(len(unsent), 'request')}." for name, unsent in keys.items()]


def _executed(
    todo: Sequence[Job], workers: Workers, tell: Callable[[str], None]
) -> Generator[tuple[Job, Outcome], None, None]:
    users_jobs = [job for job in todo if job.user_code]
    for job in users_jobs:  # or a later --resume would mix an earlier run's folds with this one's
        cache.forget(job.key)
    go_on = (
        "run the same command with --resume (in Python, resume=True)"
        if users_jobs
        else "run the same command"
    )
    if len(users_jobs) > 1:  # a kill leaves no time to say it
        tell(f"If this run is cut short, {go_on} to go on from there.")
    try:
        with RunProgress(todo, tell) as watcher:
            for job, outcome in workers.execute(todo, watcher):
                if isinstance(outcome, Finished) and outcome.reusable:
                    cache.write(job.key, outcome)
                watcher.finish(job, outcome)
                yield job, outcome
    except (KeyboardInterrupt, GeneratorExit):
        tell(f"Finished jobs are kept: {go_on} to go on.")
        raise


def results(
    rows: Sequence[PlannedRow], workers: Workers, tell: Callable[[str], None]
) -> list[tuple[Row, Sequence[Sequence[Prediction]]]]:
    """Each row with its predictions for each seed. They go to the cache, and to no leaderboard."""
    outcomes = cached_outcomes(rows)
    todo = [job for job in distinct_jobs(rows) if job.key not in outcomes]
    tell(f"{counted(len(todo) + len(outcomes), 'job')}, {len(outcomes)} cached.")
    outcomes |= {job.key: outcome for job, outcome in _executed(todo, workers, tell)}
    return [(new.row, new.by_seed) for new in (assemble(row, outcomes) for row in rows)]


def store_rows(
    rows: Sequence[PlannedRow],
    writer: Writer,
    workers: Workers,
    *,
    reuse: Reuse = "built-in",
    notice: str = "",
    ready: Sequence[NewRow] = (),
) -> list[Row]:
    """Returns each planned row as it ended. The `ready` ones, which need no job, are stored with the first.

    `notice` goes at the top of the leaderboard.
    """
    writer.check(
        [(row.recipe.name, row.gold, row.seeds) for row in rows]
        + [(new.row["locator"], new.gold, len(new.by_seed)) for new in ready]
    )
    outcomes = cached_outcomes(rows, reuse)
    todo = [job for job in distinct_jobs(rows) if job.key not in outcomes]
    waiting, unstored, ended = list(rows), list(ready), []

    def store_finished() -> float:
        """Returns the time before which no more should be stored."""
        began = time.monotonic()
        finished = [row for row in waiting if all(job.key in outcomes for job in row.all_jobs)]
        if finished or not waiting:
            waiting[:] = [row for row in waiting if not any(row is done for done in finished)]
            new = [assemble(row, outcomes) for row in finished]
            for row, _, _ in new:
                row.update({"notice": notice} if notice else {})
                ended.append(row)
            writer.add([*unstored, *new], last=not waiting)
            unstored.clear()
        return began + (time.monotonic() - began) / _SHARE_FOR_STORING

    if rows:
        jobs = counted(len(todo) + len(outcomes), "job")
        writer.tell(f"{counted(len(rows), 'row')} from {jobs}, {len(outcomes)} cached.")
    for line in requests_ahead(rows):
        writer.tell(line)
    for refused in dict.fromkeys(row.refused for row in rows if row.refused):
        for line in refused.explanation:
            writer.tell(line)
    not_before = store_finished()
    with closing(_executed(todo, workers, writer.tell)) as finishing:
        for done, (job, outcome) in enumerate(finishing, 1):
            outcomes[job.key] = outcome
            if done == len(todo) or time.monotonic() > not_before:
                not_before = store_finished()
    return ended

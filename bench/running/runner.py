"""Running a plan: jobs come from the cache or from workers, and rows are stored as they finish."""

import time
from collections.abc import Callable, Container, Generator, Sequence
from contextlib import closing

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

_STORE_EVERY_S = 10


def cached_outcomes(rows: Sequence[PlannedRow]) -> dict[str, Outcome]:
    """The first cache format has no dev scores, so a row that tunes on them fits again."""
    tuning = {job.key for row in rows if "dev" in row.recipe.marking.values() for job in row.all_jobs}
    cached = {job.key: found for job in distinct_jobs(rows) if (found := cache.read(job.key))}
    return {key: found for key, found in cached.items() if found.dev_scores or key not in tuning}


def requests_ahead(rows: Sequence[PlannedRow], done: Container[str]) -> list[str]:
    """A sentence for each remote locator. The jobs that are `done` send nothing."""
    keys: dict[str, set[str]] = {}
    for row in rows:
        if row.jobs and registry.entry(row.recipe.locator).remote:
            todo = (requests(job) for job in row.all_jobs if job.key not in done)
            keys.setdefault(row.recipe.name, set()).update(*todo)
    return [f"{name} will make {counted(len(own), 'request')}." for name, own in keys.items()]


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
) -> list[tuple[Row, Sequence[Sequence[Prediction]]]]:
    """Each row with its predictions for each seed. They go to the cache, and to no leaderboard."""
    outcomes = cached_outcomes(rows)
    todo = [job for job in distinct_jobs(rows) if job.key not in outcomes]
    tell(f"{counted(len(todo) + len(outcomes), 'job')}, {len(outcomes)} cached.")
    outcomes |= {job.key: outcome for job, outcome in _executed(todo, workers, tell)}
    return [(new.row, new.by_seed) for new in (assemble(row, outcomes) for row in rows)]


def overview(rows: int, jobs: int, cached: int) -> str:
    return f"{counted(rows, 'row')} from {counted(jobs, 'job')}, {cached} cached."


def store_rows(
    rows: Sequence[PlannedRow],
    writer: Writer,
    workers: Workers,
    *,
    force: bool = False,
    notice: str = "",
    ready: Sequence[NewRow] = (),
) -> list[Row]:
    """Returns each planned row as it ended. The `ready` ones, which need no job, are stored with the first.

    `notice` goes at the top of the leaderboard.
    """
    writer.check(
        [(row.recipe.name, row.gold, row.seeds) for row in rows]
        + [(own.row["locator"], own.gold, len(own.by_seed)) for own in ready]
    )
    outcomes = {} if force else cached_outcomes(rows)
    todo = [job for job in distinct_jobs(rows) if job.key not in outcomes]
    waiting, unstored, ended = list(rows), list(ready), []

    def store_finished() -> None:
        finished = [row for row in waiting if all(job.key in outcomes for job in row.all_jobs)]
        if waiting and not finished:
            return
        waiting[:] = [row for row in waiting if not any(row is done for done in finished)]
        new = [assemble(row, outcomes) for row in finished]
        for own in new:
            own.row.update({"notice": notice} if notice else {})
            ended.append(own.row)
        writer.add([*unstored, *new], last=not waiting)
        unstored.clear()

    if rows:
        writer.tell(overview(len(rows), len(todo) + len(outcomes), len(outcomes)))
    for line in requests_ahead(rows, outcomes):
        writer.tell(line)
    for refused in dict.fromkeys(row.refused for row in rows if row.refused):
        for line in refused.explanation:
            writer.tell(line)
    store_finished()
    stored = time.monotonic()
    with closing(_executed(todo, workers, writer.tell)) as finishing:
        for job, outcome in finishing:
            outcomes[job.key] = outcome
            # Scoring takes longer than a cheap job, so those are stored in bunches.
            peers_left = any(other.cost <= job.cost and other.key not in outcomes for other in todo)
            if not peers_left or time.monotonic() - stored > _STORE_EVERY_S:
                store_finished()
                stored = time.monotonic()
    return ended

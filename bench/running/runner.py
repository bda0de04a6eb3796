"""A run from start to end: the request, the plan, the jobs, and the rows in their folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.backends.outcomes import Finished, Outcome, Unfinished
from bench.board.published_rows import published_rows
from bench.board.writer import Render, Writer
from bench.results.row import SERVER, Row
from bench.running import cache, workers
from bench.running.destination import aimed, named_in
from bench.running.jobs import Job
from bench.running.plan import PlannedRow, distinct_jobs, plan, requests_ahead
from bench.running.progress import RunProgress
from bench.running.request import Request, resolve
from bench.running.rows import assemble
from bench.scoring.table import Table
from bench.wording import counted, duration


@dataclass(frozen=True)
class Done:
    """`rows` are the `planned` ones as they ended, and `cached` the keys of the jobs that were reused.

    `tables` have all the folder's rows. It is `ok` unless a row or the rendering failed.
    """

    folder: Path
    planned: Sequence[PlannedRow]
    cached: set[str]
    published: list[Row]
    notice: str
    rows: list[Row] = field(default_factory=list)
    tables: Sequence[Table] = ()
    ok: bool = True


def run(request: Request, tell: Callable[[str], None], render: Render | None, dry_run: bool = False) -> Done:
    """`render` is called whenever rows are stored. Without it, the folder gets no leaderboard."""
    request, out = aimed(request)
    preset, recipes, tables, notice = resolve(request, tell)
    tables = named_in(out, tables)
    published = []
    if request.published:
        running = [recipe.name for recipe in recipes]
        golds = [gold for _, gold in tables]
        published = published_rows(out, preset.name, request.part, request.corpora, running, golds)
    devices = [request.device, *(recipe.overrides.get("device", "auto") for recipe in recipes)]
    with workers.start(request.jobs, request.scheduler, devices) as pool:
        planned = plan(recipes, tables, request.seeds, pool)
        jobs = distinct_jobs(planned)
        outcomes = {} if request.force else cache.finished(jobs, request.resume)
        done = Done(out, planned, set(outcomes), [new.row for new in published], notice)
        if dry_run:
            return done

        names = [*(row.recipe.name for row in planned), *(row["locator"] for row in done.published)]
        writer = Writer(out, preset.name, names, tell, render)
        writer.check([(row.recipe.name, row.gold, row.seeds) for row in planned], published)
        if planned:
            tell(f"{counted(len(planned), 'row')} from {counted(len(jobs), 'job')}, {len(outcomes)} cached.")
        for line in requests_ahead(planned):
            tell(line)
        for refused in dict.fromkeys(row.refused for row in planned if row.refused):
            refused.explain(tell)

        waiting = list(planned)

        def store_finished_rows() -> None:
            ready = [row for row in waiting if all(job.key in outcomes for job in row.all_jobs)]
            if ready == waiting or (ready and writer.is_due):
                waiting[:] = [row for row in waiting if row not in ready]
                new = [assemble(row, outcomes, notice) for row in ready]
                writer.add(new if done.rows else [*published, *new], last=not waiting)
                done.rows.extend(added.row for added in new)

        store_finished_rows()
        execute(jobs, outcomes, pool, tell, after_each=store_finished_rows)
    return replace(done, tables=writer.tables, ok=writer.rendered and not writer.any_failed(done.rows))


def execute(
    jobs: Sequence[Job],
    outcomes: dict[str, Outcome],
    pool: workers.Workers,
    tell: Callable[[str], None],
    after_each: Callable[[], None] = lambda: None,
) -> None:
    """Run the jobs that `outcomes` lacks, and add each to it and to the cache."""
    todo = [job for job in jobs if job.key not in outcomes]
    need_resume = [job for job in todo if job.backend.needs_resume]
    for job in need_resume:  # or a later --resume would mix an earlier run's folds with this one's
        cache.forget(job.key)
    go_on = "run the same command" + (" with --resume (in Python, resume=True)" if need_resume else "")
    if len(need_resume) > 1:  # a kill leaves no time to say it
        tell(f"If this run is cut short, {go_on} to go on from there.")
    try:
        with RunProgress(sum(job.weight for job in todo), tell) as bar:
            for number, (job, outcome) in enumerate(pool.execute(todo, bar), 1):
                if isinstance(outcome, Finished) and outcome.reusable:
                    cache.write(job.key, outcome)
                bar.finish(f"[{number}/{len(todo)}] {job.label}: {_result(outcome)}", job.weight)
                if isinstance(outcome, Unfinished) and outcome not in outcomes.values():
                    outcome.explain(tell)  # once, however many folds end the same way
                outcomes[job.key] = outcome
                after_each()
    except KeyboardInterrupt:
        tell(f"Finished jobs are kept: {go_on} to go on.")
        raise


def _result(outcome: Outcome) -> str:
    if isinstance(outcome, Unfinished):
        return outcome.status
    return "answered" if outcome.device_name == SERVER else f"fitted in {duration(outcome.fit_s)}"

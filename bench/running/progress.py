"""How far a run has come: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from bench.escaping import terminal
from bench.results.row import SERVER
from bench.running.jobs import Job
from bench.running.outcomes import Finished, Outcome, Unfinished
from bench.wording import duration
from locators import registry

_LOG_EVERY_S = 60


class RunProgress:
    """Time left extends the pace so far, with each job weighed by its locator's cost and its tokens."""

    def __init__(self, todo: Sequence[Job], tell: Callable[[str], None]) -> None:
        self._weights = {
            job.key: (registry.entry(job.locator).cost + 1)
            * (1 + sum(len(item.example.tokens) for item in job.fold.train))
            for job in todo
        }
        self._tell, self._finished, self._done, self._total = tell, 0, 0, sum(self._weights.values())
        self._began = self._logged = time.monotonic()
        self._traced: set[Unfinished] = set()
        console = Console(stderr=True)
        columns = BarColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._task = self._bar.add_task("", total=self._total)

    def __enter__(self) -> "RunProgress":
        self._bar.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.live.stop()

    def _time_left(self, done: float) -> str:
        # The first jobs are mostly imports, and say little about the pace.
        if not 0.02 * self._total < done < self._total:
            return ""
        return f"; about {duration((time.monotonic() - self._began) * (self._total - done) / done)} left"

    def _advance(self, job: Job, fraction: float) -> None:
        done = self._done + fraction * self._weights[job.key]
        line = terminal(f"{job.label}: {fraction:.0%}{self._time_left(done)}")
        self._bar.update(self._task, completed=done, description=line)
        if self._bar.disable and time.monotonic() - self._logged > _LOG_EVERY_S:
            self._log(line)

    def _log(self, line: str) -> None:
        self._tell(line)
        self._logged = time.monotonic()

    def start(self, job: Job) -> Callable[[float], None]:
        """Returns a listener for the share of the job that is done."""
        self._advance(job, 0)
        return partial(self._advance, job)

    def finish(self, job: Job, outcome: Outcome) -> None:
        self._finished += 1
        self._done += self._weights[job.key]
        self._bar.update(self._task, completed=self._done)
        result = f"fitted in {duration(outcome.fit_s)}" if isinstance(outcome, Finished) else outcome.status
        if isinstance(outcome, Finished) and outcome.device_name == SERVER:
            result = "answered"
        self._log(
            f"[{self._finished}/{len(self._weights)}] {job.label}: {result}{self._time_left(self._done)}"
        )
        if isinstance(outcome, Unfinished):
            self.show_trace(outcome)

    def show_trace(self, outcome: Unfinished) -> None:
        """Once, however many folds end the same way."""
        if outcome.trace and outcome not in self._traced:
            self._traced.add(outcome)
            for line in outcome.explanation:
                self._tell(line)

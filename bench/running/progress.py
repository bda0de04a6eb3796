"""How far a run has come: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from bench.escaping import terminal
from bench.wording import duration
from locators.support import progress

_LOG_EVERY_S = 60


class RunProgress:
    """Time left extends the pace so far. `total` is the sum of the jobs' weights."""

    def __init__(self, total: int, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._done = 0
        self._total = total
        self._began = self._logged = time.monotonic()
        console = Console(stderr=True)
        columns = BarColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> "RunProgress":
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.live.stop()

    def _show(self, line: str, done: float, log: bool) -> None:
        if 0.02 * self._total < done < self._total:  # the first jobs are mostly imports
            line += f"; about {duration((time.monotonic() - self._began) * (self._total / done - 1))} left"
        self._bar.update(self._task, completed=done, description=terminal(line))
        if log or (self._bar.disable and time.monotonic() - self._logged > _LOG_EVERY_S):
            self._tell(line)
            self._logged = time.monotonic()

    def following(self, label: str, weight: int) -> AbstractContextManager[None]:
        """Inside, what a fit reports of its progress is shown."""

        def advance(share: float) -> None:
            self._show(f"{label}: {share:.0%}", self._done + share * weight, log=False)

        advance(0)
        return progress.listening(advance)

    def finish(self, line: str, weight: int) -> None:
        self._done += weight
        self._show(line, self._done, log=True)

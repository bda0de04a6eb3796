"""Where the jobs of `run` and `ablate` go."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bench.cli.common import tell

if TYPE_CHECKING:
    from bench.running.workers import Workers

Jobs = Annotated[int, Option("--jobs", min=0, max=256, help="Start this many local Dask workers.")]
Scheduler = Annotated[str, Option("--scheduler", help="The address of a Dask scheduler to join.")]


@contextmanager
def interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        tell("Stopped.")
        raise Exit(130) from None


@contextmanager
def of(jobs: int, scheduler: str, device: str, locators: list[str]) -> "Iterator[Workers]":
    from bench.running import workers

    with interruptible(), workers.start(jobs, scheduler, [device]) as pool:
        yield pool

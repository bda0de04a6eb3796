"""Where the jobs of `run` and `ablate` go."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bench import UsageError
from bench.cli.common import tell

if TYPE_CHECKING:
    from bench.running.runner import Workers

Jobs = Annotated[int, Option("--jobs", min=0, max=256, help="Start this many local Dask workers.")]
Scheduler = Annotated[str, Option("--scheduler", help="The address of a Dask scheduler to join.")]


@contextmanager
def of(jobs: int, scheduler: str, device: str, locators: list[str]) -> "Iterator[Workers]":
    from bench.running.runner import ThisProcess

    if jobs and scheduler:
        raise UsageError("--jobs starts workers here and --scheduler joins others. Give only one of them.")
    if device not in ("auto", "cpu") and not scheduler:
        from locators.neural.devices import choose_device

        choose_device(device)
    if jobs or scheduler:
        from bench.running.cluster import connect
    with connect(jobs, scheduler, locators) if jobs or scheduler else nullcontext(ThisProcess()) as workers:
        try:
            yield workers
        except KeyboardInterrupt:
            tell("Stopped. Finished jobs are kept: run the same command to go on.")
            raise Exit(130) from None

"""Where the jobs of `run` and `ablate` go, and how they stop and go on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Exit, Option

from bench.telling import tell

Jobs = Annotated[int, Option("--jobs", min=0, max=256, help="Start this many local Dask workers.")]
Scheduler = Annotated[str, Option("--scheduler", help="The address of a Dask scheduler to join.")]
Resume = Annotated[bool, Option("--resume", help="Also reuse the finished jobs of your own locators.")]


@contextmanager
def interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        tell("Stopped.")
        raise Exit(130) from None

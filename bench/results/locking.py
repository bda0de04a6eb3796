"""One command at a time changes a results folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from bench.results import files


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Held while a folder is read, changed and saved, so that runs can share it."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        files.finish_writing(folder)
        yield

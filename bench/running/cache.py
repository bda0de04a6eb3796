"""Finished jobs by key, so that an interrupted run resumes. Failures are never kept."""

from pathlib import Path

from bench.results.files import checked_bytes, read_checked, write_atomically
from bench.results.predictions import Prediction
from bench.running.outcomes import Finished
from bench.running.own_code import file_hash, python_path
from locators.cache_folder import cache_folder

FORMAT = 2
_WITHOUT_DEV_SCORES = 1


def path_of(key: str) -> Path:
    """The file that the job is read from."""
    current, first = (cache_folder() / f"jobs-{version}" / key for version in (FORMAT, _WITHOUT_DEV_SCORES))
    return first if first.is_file() and not current.is_file() else current


def read(key: str) -> Finished | None:
    """None if the entry is absent or damaged, or ran code that was edited since. The job then runs again."""
    if (stored := read_checked(path_of(key))) is None:
        return None
    if any(file_hash(source) != ran for source, ran in stored.get("sources", {}).items()):
        return None
    if stored.get("python_path") not in (None, python_path()):
        return None
    predictions = {name: [Prediction(*row) for row in rows] for name, rows in stored["predictions"].items()}
    return Finished(**stored | {"predictions": predictions})


def write(key: str, finished: Finished) -> None:
    write_atomically(cache_folder() / f"jobs-{FORMAT}" / key, checked_bytes(vars(finished)))

"""Finished jobs by key. Failures are never kept."""

import json
from pathlib import Path

from bench.results.files import checksum, json_bytes, write_atomically
from bench.results.predictions import Prediction
from bench.running.outcomes import Finished
from locators.support.cache_folder import cache_folder

FORMAT = 3


def _path(key: str) -> Path:
    return cache_folder() / f"jobs-{FORMAT}" / key


def read(key: str) -> Finished | None:
    """None if the entry is absent or damaged. The job then runs again."""
    stated, _, body = (_path(key).read_bytes() if _path(key).is_file() else b"").partition(b"\n")
    if stated != checksum(body).encode():
        return None
    stored = json.loads(body)
    predictions = {name: [Prediction(*row) for row in rows] for name, rows in stored["predictions"].items()}
    return Finished(**stored | {"predictions": predictions})


def write(key: str, finished: Finished) -> None:
    body = json_bytes(vars(finished))
    write_atomically(_path(key), checksum(body).encode() + b"\n" + body)


def forget(key: str) -> None:
    _path(key).unlink(missing_ok=True)

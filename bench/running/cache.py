"""Finished jobs by key, so that an interrupted run resumes. Failures are never kept."""

import hashlib
import json
from pathlib import Path

from bench.results.files import json_bytes, write_atomically
from bench.results.predictions import Prediction
from bench.running.outcomes import Finished
from bench.running.own_code import file_hash, python_path
from locators.cache_folder import cache_folder

FORMAT = 2
_WITHOUT_DEV_SCORES = 1


def _path(key: str, version: int = FORMAT) -> Path:
    return cache_folder() / f"jobs-{version}" / key


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def read(key: str) -> Finished | None:
    """None if the entry is absent or damaged, or ran code that was edited since. The job then runs again."""
    path = _path(key) if _path(key).is_file() else _path(key, _WITHOUT_DEV_SCORES)
    checksum, _, body = (path.read_bytes() if path.is_file() else b"").partition(b"\n")
    if checksum != _checksum(body):
        return None
    stored = json.loads(body)
    if any(file_hash(source) != ran for source, ran in stored.get("sources", {}).items()):
        return None
    if stored.get("python_path") not in (None, python_path()):
        return None
    predictions = {name: [Prediction(*row) for row in rows] for name, rows in stored["predictions"].items()}
    return Finished(**stored | {"predictions": predictions})


def write(key: str, finished: Finished) -> None:
    body = json_bytes(vars(finished))
    write_atomically(_path(key), _checksum(body) + b"\n" + body)

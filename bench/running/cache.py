"""Finished jobs by key. Failures are never kept."""

import json
from collections.abc import Sequence
from pathlib import Path

from bench.backends.outcomes import Answers, Finished, Outcome
from bench.results.files import checksum, write_atomically
from bench.running.jobs import Job
from locators import Location
from locators.support.cache_folder import cache_folder

FORMAT = 4


def _path(key: str) -> Path:
    return cache_folder() / f"jobs-{FORMAT}" / key


def _read(key: str) -> Finished | None:
    """None if the entry is absent or damaged. The job then runs again."""
    stated, _, body = (_path(key).read_bytes() if _path(key).is_file() else b"").partition(b"\n")
    if stated != checksum(body).encode():
        return None
    stored = json.loads(body)
    for name, answers in stored["answers"].items():
        found = {text_id: Location(**location) for text_id, location in answers["found"].items()}
        stored["answers"][name] = Answers(**answers | {"found": found})
    return Finished(**stored)


def finished(jobs: Sequence[Job], resume: bool = False) -> dict[str, Outcome]:
    reusable = [job for job in jobs if resume or not job.backend.needs_resume]
    return {job.key: found for job in reusable if (found := _read(job.key))}


def write(key: str, outcome: Finished) -> None:
    body = json.dumps(outcome, default=vars, separators=(",", ":")).encode()
    write_atomically(_path(key), checksum(body).encode() + b"\n" + body)


def forget(key: str) -> None:
    _path(key).unlink(missing_ok=True)

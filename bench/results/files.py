"""Writing files so that a crash, a kill or a full disk leaves the old ones whole."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bench import UsageError

_STAGING = ".punbench-staging"
_COMMITTED = ".punbench-committed"
_REMOVED = ".removed"
_MARK_WITHIN = 4096


def digest(value: Any) -> str:
    return checksum(json.dumps(value, sort_keys=True, default=repr).encode())


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    separators = None if indent else (",", ":")
    return (json.dumps(value, indent=indent, separators=separators, allow_nan=False) + "\n").encode()


def _write_through(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        _write_through(partial, content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def not_ours(path: Path) -> UsageError:
    return UsageError(
        f"{path} was not written by punbench, and would be lost. Move it, or choose another --out."
    )


def require_ours(path: Path, mark: bytes) -> None:
    """Refuse a file that is there and lacks `mark`, which all of ours of its kind have near their start."""
    if path.is_dir():
        raise not_ours(path)
    if path.exists():
        with path.open("rb") as file:
            if mark not in file.read(_MARK_WITHIN):
                raise not_ours(path)


def write_together(folder: Path, contents: Mapping[str, bytes], removed: Iterable[str] = ()) -> None:
    """All of the changes or none. The caller holds the folder's lock, and has called `finish_writing`."""
    try:
        for name, content in contents.items():
            _write_through(folder / _STAGING / name, content)
        for name in removed:
            _write_through(folder / _STAGING / _REMOVED / name, b"")
        (folder / _STAGING).rename(folder / _COMMITTED)
    finally:
        finish_writing(folder)


def is_half_written(folder: Path) -> bool:
    return (folder / _COMMITTED).exists()


def finish_writing(folder: Path) -> None:
    """Complete a `write_together` that was cut off after its one deciding rename, or drop one before it."""
    shutil.rmtree(folder / _STAGING, ignore_errors=True)
    for path in [path for path in (folder / _COMMITTED).rglob("*") if path.is_file()]:
        name = path.relative_to(folder / _COMMITTED)
        if name.is_relative_to(_REMOVED):
            (folder / name.relative_to(_REMOVED)).unlink(missing_ok=True)
            continue
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
    shutil.rmtree(folder / _COMMITTED, ignore_errors=True)

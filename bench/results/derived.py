"""Figures that can be worked out again, kept in the cache for the code and the libraries that made them."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench.results import files
from locators.cache_folder import cache_folder

FORMAT = 1
_PACKAGES = ("bench", "corpora", "locators")


def stamps(paths: Iterable[str | Path]) -> dict[str, list[int] | None]:
    """What changes when a file is written, replaced or taken away."""
    found: dict[str, list[int] | None] = {}
    for path in map(str, paths):
        found[path] = None
        with suppress(OSError, ValueError):
            about = Path(path).stat()
            found[path] = [about.st_size, about.st_mtime_ns, about.st_ctime_ns]
    return found


def installation(root: Path = Path(__file__).parents[2]) -> str:
    """Changes with any file of punbench's, and with any package that is installed or removed."""
    ours = [
        Path(folder, name)
        for package in _PACKAGES
        for folder, _, names in os.walk(root / package)
        for name in names
        if not folder.endswith("__pycache__")
    ]
    libraries = [found for place in sys.path for found in Path(place).absolute().glob("*-info")]
    return files.digest([sys.version, stamps([*ours, *libraries])])


# Taken as the code is imported, so that a later edit is never credited with what the old code made.
_INSTALLATION = installation()


def _path(key: Any) -> Path:
    return cache_folder() / f"derived-{FORMAT}" / files.digest([_INSTALLATION, key])


def read(key: Any) -> Any:
    """None if nothing whole is kept."""
    with suppress(OSError):
        return files.read_checked(_path(key))
    return None


def write(key: Any, value: Any) -> None:
    """Without waiting for the disk: a torn file fails its checksum, and is worked out again."""
    with suppress(OSError):  # a cache that is full or read-only must not keep a row from its folder
        (path := _path(key)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files.checked_bytes(value))


def recall(keys: Sequence[Any], compute: Callable[[list[int]], Sequence[Any]]) -> list[Any]:
    """Each key's value, as plain data. `compute` gets the places of those that are not kept."""
    values = list(map(read, keys))
    if missing := [place for place, value in enumerate(values) if value is None]:
        for place, value in zip(missing, compute(missing), strict=True):
            values[place] = value
            write(keys[place], value)
    return values

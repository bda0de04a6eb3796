"""A rendered file is never written over without a copy, unless it is just as punbench left it."""

import json
import warnings
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path

from bench import UsageWarning
from bench.results import files, layout

PREVIOUS = ".previous"
# The checksum of each rendered file in a folder, as it was last written.
RECORD = ".rendered"
FORMAT = 1


def _recorded(folder: Path) -> dict[str, str]:
    """Without a record that can be read, every file may have been edited."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        return dict(record["checksums"]) if record["format"] == FORMAT else {}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def are_current(folder: Path) -> bool:
    """Whether the rendered files are as they were written, and from this very results.json."""
    recorded = _recorded(folder)
    paths = {name: layout.find(folder, name) for name in recorded}
    return layout.RESULTS in recorded and all(
        path.is_file() and files.checksum(path.read_bytes()) == recorded[name] for name, path in paths.items()
    )


def _copy(folder: Path, contents: Mapping[str, bytes], kind: str, why: str) -> None:
    copies = next(path for n in count(1) if not (path := folder / PREVIOUS / f"{kind}-{n}").exists())
    for name, content in contents.items():
        files.write_atomically(copies / layout.portable(name), content)
    warnings.warn(
        f"{', '.join(map(layout.portable, contents))} in {folder} {why}. A copy is kept in {copies}",
        UsageWarning,
        stacklevel=3,
    )


def set_aside(folder: Path, names: Collection[str]) -> None:
    """Copy rendered files that nothing in the folder can make again."""
    contents = {name: layout.find(folder, name).read_bytes() for name in names}
    _copy(folder, contents, "replaced", "came from another command")


def keep(
    folder: Path, rendered: Mapping[str, bytes], removed: Collection[str] = (), made_from: bytes = b""
) -> dict[str, bytes]:
    """Copy the edited files that are about to be replaced or removed. Returns the new record.

    `made_from` is the results.json that the rendered files show.
    """
    recorded = _recorded(folder)
    checksums = {name: files.checksum(content) for name, content in rendered.items()}
    edited = {}
    for name in sorted([*rendered, *removed]):
        if (path := layout.find(folder, name)).is_file():
            content = path.read_bytes()
            if files.checksum(content) not in (recorded.get(name), checksums.get(name)):
                edited[name] = content
    if edited:
        _copy(folder, edited, "edited", "may have been edited by hand")
    if made_from and rendered:
        checksums[layout.RESULTS] = files.checksum(made_from)
    for name, checksum in recorded.items():
        if name not in removed and layout.find(folder, name).exists():
            checksums.setdefault(name, checksum)
    return {RECORD: files.json_bytes({"format": FORMAT, "checksums": dict(sorted(checksums.items()))}, 1)}


def write(folder: Path, rendered: Mapping[str, bytes]) -> None:
    """For rendered files that are not saved with the rows. Their names are relative to `folder`."""
    for name, content in {**rendered, **keep(folder, rendered)}.items():
        files.write_atomically(folder / layout.portable(name), content)

"""A rendered file is never written over without a copy, unless it is just as punbench left it."""

import json
import warnings
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from bench import UsageWarning
from bench.results import files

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


def keep(folder: Path, rendered: Mapping[str, bytes]) -> dict[str, bytes]:
    """Copy the edited files that `rendered` would replace. Returns the new record, to write with them."""
    recorded = _recorded(folder)
    checksums = {name: files.checksum(content) for name, content in rendered.items()}
    present = {name: (folder / name).read_bytes() for name in rendered if (folder / name).is_file()}
    edited = [
        name
        for name, old in present.items()
        if files.checksum(old) not in (recorded.get(name), checksums[name])
    ]
    if edited:
        copies = next(path for n in count(1) if not (path := folder / PREVIOUS / f"edited-{n}").exists())
        for name in edited:
            files.write_atomically(copies / name, present[name])
        message = f"{', '.join(edited)} in {folder} may have been edited by hand. A copy is kept in {copies}"
        warnings.warn(message, UsageWarning, stacklevel=2)
    record = {"format": FORMAT, "checksums": dict(sorted((recorded | checksums).items()))}
    return {RECORD: files.json_bytes(record, 1)}


def write(folder: Path, rendered: Mapping[str, bytes]) -> None:
    """For rendered files that are not saved with the rows. Their names are relative to `folder`."""
    for name, content in {**rendered, **keep(folder, rendered)}.items():
        files.write_atomically(folder / name, content)

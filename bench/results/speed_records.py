"""Speed figures, in one file for each device under a run folder's `speed/`."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bench import UsageError
from bench.results import migrations
from bench.results.files import json_bytes, require_ours, write_atomically

FORMAT = 2
Record = dict[str, Any]
_MARK = b'"records"'
_IDENTITY = ("locator", "preset", "language", "random_weights", "plain_texts")


def _read(path: Path) -> list[Record]:
    """A file that is not ours has no records."""
    if _MARK not in (content := path.read_bytes()):
        return []
    try:
        stored = json.loads(content)
        version, records = stored["format"], stored["records"]
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{path} is damaged. Move it away, and run `punbench speed` again.") from None
    if version == 1:
        return list(map(migrations.speed_record, records))
    if version != FORMAT:
        raise UsageError(f"{path} has format {version}, not {FORMAT}. Upgrade punbench.")
    return records


def read_all(folder: Path) -> list[Record]:
    return [record for path in sorted((folder / "speed").glob("*.json")) for record in _read(path)]


def add(folder: Path, records: Sequence[Record]) -> None:
    """Each replaces an earlier figure of the same thing. The caller holds the folder's lock."""
    for record in records:
        device = re.sub(r"[^a-z0-9]+", "-", record["device_name"].lower()).strip("-")
        path = folder / "speed" / f"{device}.json"
        require_ours(path, _MARK)
        earlier = _read(path) if path.exists() else []
        kept = [old for old in earlier if any(old[name] != record[name] for name in _IDENTITY)]
        write_atomically(path, json_bytes({"format": FORMAT, "records": [*kept, record]}, 1))


def add_missing(folder: Path, records: Sequence[Record]) -> None:
    """Only those of things that the folder has no figure of, on their device."""

    def identity(record: Record) -> tuple[Any, ...]:
        return record["device_name"], *(record[name] for name in _IDENTITY)

    held = set(map(identity, read_all(folder)))
    add(folder, [record for record in records if identity(record) not in held])


def copy(source: Path, folder: Path, prefix: str) -> None:
    """Another folder's figures, under names that keep them apart from this one's own."""
    for path in source.glob("speed/*.json"):
        target = folder / "speed" / f"{prefix}{path.name}"
        require_ours(target, _MARK)
        if not path.name.startswith(prefix):
            write_atomically(target, path.read_bytes())

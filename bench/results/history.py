"""A folder's earlier states, kept whenever a command replaces what it cannot make again."""

import shutil
from pathlib import Path

from bench.results import store

FOLDER = ".previous"
STATES_KEPT = 20


def keep(folder: Path) -> Path:
    """Copy the folder's own files to a numbered folder inside it. The caller holds the lock."""
    numbers = sorted(int(path.name) for path in (folder / FOLDER).glob("*") if path.name.isdecimal())
    partial, kept = folder / FOLDER / ".partial", folder / FOLDER / str(max(numbers, default=0) + 1)
    shutil.rmtree(partial, ignore_errors=True)
    for path in [*(folder / name for name in store.own_files(folder)), *folder.glob("speed/*.json")]:
        if path.is_file():
            copy = partial / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
    partial.rename(kept)
    for number in numbers[: 1 - STATES_KEPT]:
        shutil.rmtree(folder / FOLDER / str(number))
    return kept

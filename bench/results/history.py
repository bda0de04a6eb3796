"""A folder's earlier states, kept whenever a command replaces what it cannot make again."""

import shutil
from pathlib import Path

from bench.results import store
from bench.results.edits import PREVIOUS

STATES_KEPT = 20


def keep(folder: Path) -> Path:
    """Copy the folder's own files to a numbered folder inside it. The caller holds the lock.

    The oldest numbered folders are deleted. The copies of edited files, beside them, never are.
    """
    numbers = sorted(int(path.name) for path in (folder / PREVIOUS).glob("*") if path.name.isdecimal())
    partial, kept = folder / PREVIOUS / ".partial", folder / PREVIOUS / str(max(numbers, default=0) + 1)
    shutil.rmtree(partial, ignore_errors=True)
    for path in [*(folder / name for name in store.own_files(folder)), *folder.glob("speed/*.json")]:
        if path.is_file():
            copy = partial / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
    partial.rename(kept)
    for number in numbers[: 1 - STATES_KEPT]:
        shutil.rmtree(folder / PREVIOUS / str(number))
    return kept

"""A folder's earlier states, kept whenever a command replaces what it cannot make again."""

import shutil
from pathlib import Path

from bench.results import layout, store
from bench.results.edits import PREVIOUS

STATES_KEPT = 20


def keep(folder: Path) -> Path:
    """Copy the folder's own files to a numbered folder inside it. The caller holds the lock.

    The oldest numbered folders are deleted. The copies of edited files, beside them, never are.
    """
    numbers = sorted(int(path.name) for path in (folder / PREVIOUS).glob("*") if path.name.isdecimal())
    partial, kept = folder / PREVIOUS / ".partial", folder / PREVIOUS / str(max(numbers, default=0) + 1)
    shutil.rmtree(partial, ignore_errors=True)
    copies = {path: path.relative_to(folder).as_posix() for path in folder.glob("speed/*.json")}
    for name in store.own_files(folder):
        path = layout.find(folder, name)
        copies[path] = layout.portable(path.relative_to(folder).as_posix())
    for path, name in copies.items():
        if path.is_file():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, partial / name)
    partial.rename(kept)
    for number in numbers[: 1 - STATES_KEPT]:
        shutil.rmtree(folder / PREVIOUS / str(number))
    return kept

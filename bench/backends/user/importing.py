"""The first thing that a user's process does: seed the generators, and import the locator."""

import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from bench.backends.provenance import is_the_users
from bench.backends.user import copies, instances
from bench.backends.user.copies import Copy
from locators import LocatorError, registry

_SEEDERS = {"random": "seed", "numpy.random": "seed", "torch": "manual_seed"}


class SourceFile(NamedTuple):
    """`place` is its path within its package."""

    place: str
    path: str
    content: bytes


def _seed_libraries(seed: int) -> None:
    """Each as soon as it is imported, since a module may draw as it loads. None is imported for this."""
    from wrapt import register_post_import_hook

    def seed_library(library: ModuleType) -> None:
        getattr(library, _SEEDERS[library.__name__])(seed)

    for name in _SEEDERS:
        register_post_import_hook(seed_library, name)


def _supply_missing(sources: dict[str, SourceFile], folder: Path) -> None:
    """A worker on another machine may lack the user's files."""
    for source in sources.values():
        if not Path(source.path).exists():
            (folder / source.place).parent.mkdir(parents=True, exist_ok=True)
            (folder / source.place).write_bytes(source.content)
    if folder.exists():
        sys.path.append(str(folder))


def _users_files(names: set[str]) -> dict[str, SourceFile]:
    sources = {}
    for name in sorted(names):
        # Not by getattr, which makes a lazy module load.
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.endswith(".py") and is_the_users(file) and Path(file).is_file():
            ending = "/__init__.py" if Path(file).name == "__init__.py" else ".py"
            path = Path(file).absolute()
            sources[name] = SourceFile(name.replace(".", "/") + ending, str(path), path.read_bytes())
    return sources


def load(
    name: str, copy: Copy | None, sources: dict[str, SourceFile], users_folder: str, scratch: Path, seed: int
) -> dict[str, SourceFile]:
    """Returns the user's files that were imported. `sources` are those that the row's first process had."""
    # Bytecode would hide from the next run an edit that keeps a file's size and falls in the same second.
    sys.dont_write_bytecode = True
    if Path(users_folder) != Path.cwd():  # as on a worker
        sys.path.append(users_folder)
    _supply_missing(sources, scratch / "sources")
    _seed_libraries(seed)
    before = set(sys.modules)
    if copy:
        instances.install(copies.loads(copy))
    registry.locator_class(name)
    imported = _users_files(set(sys.modules) - before - copies.MADE.keys())
    for module, source in imported.items():
        if sources.get(module, source).content != source.content:
            raise LocatorError(f"{source.place} was edited during the run. Run it again.")
    return imported

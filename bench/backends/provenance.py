"""Whose a file is, and what a built-in locator's answers depend on: our files, and the libraries."""

import dis
import os
import platform
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType

from bench import IMPORTED_AT
from bench.results.files import checksum, digest

HOME = Path(__file__).parents[2]
_PACKAGES = ("bench", "corpora", "locators", "punbench")
_NOT_THE_USERS = [Path(sysconfig.get_path("stdlib")), *(HOME / package for package in _PACKAGES)]
# Beside those that a locator imports by their own names.
_LIBRARIES = ("numpy", "scikit-learn", "scipy", "sentencepiece", "tokenizers", "torch", "transformers")


@cache
def is_the_users(filename: str) -> bool:
    """Whether a file is neither Python's, nor a library's, nor ours. A notebook's cell is the user's."""
    path = Path(filename)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    is_generated = filename.startswith(("<frozen", "<string"))
    return not (is_installed or is_generated or any(map(path.is_relative_to, _NOT_THE_USERS)))


def imported_by(code: CodeType, package: str) -> Iterator[str]:
    """Inside its functions too. What follows `from ... import` may be a module, or may not."""
    has_any = dis.opmap["IMPORT_NAME"] in code.co_code[::2]  # much quicker than the search
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"] if has_any else []
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):  # a relative import outside any package
                module = resolve_name("." * level.argval + step.argval, package)
                yield from [f"{module}.{member}" for member in members.argval or ()] or [module]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from imported_by(constant, package)


@cache
def _imports(source: bytes, package: str) -> set[str]:
    return set(imported_by(compile(source, "", "exec"), package))


def _places_of(module: str) -> Iterator[str]:
    """Where its code may lie, and that of the packages around it. It may end in a name within a module."""
    package, *parts = module.split(".")
    yield f"{package}/__init__.py"
    if package == "locators" and parts:  # a folder there has data, and modules that are found by name
        yield from (f"{package}/{parts[0]}", f"{package}/{parts[0]}.py")
        return
    for size in range(1, len(parts) + 1):
        place = "/".join([package, *parts[:size]])
        yield from (f"{place}/__init__.py", f"{place}.py")


def _files_at(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for folder, inner, names in os.walk(place):
        inner[:] = [name for name in inner if name != "__pycache__"]
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def _dependencies(roots: Sequence[str]) -> tuple[list[Path], set[str]]:
    """Our files and the libraries that these modules import, directly or not."""
    files: list[Path] = []
    libraries = set(_LIBRARIES)
    places: set[str] = set()
    modules = list(roots)
    while modules:
        module = modules.pop()
        if (package := module.partition(".")[0]) not in _PACKAGES:
            libraries.add(package)
            continue
        for place in set(_places_of(module)) - places:
            places.add(place)
            for path in _files_at(HOME / place):
                files.append(path)
                if path.suffix == ".py":
                    modules += _imports(path.read_bytes(), ".".join(path.parts[len(HOME.parts) : -1]))
    return files, libraries


@cache
def _version(library: str, search_path: tuple[str, ...]) -> str:
    """Asked once, since a process keeps the library that it has imported."""
    from importlib import metadata

    found = metadata.distributions(name=library, path=list(search_path))
    return next((distribution.version for distribution in found), "")


def code_digest(modules: Sequence[str]) -> str:
    """Of all the code and shipped data behind these modules of ours, as it stands on disk."""
    files, libraries = _dependencies(modules)
    contents = {"/".join(path.parts[len(HOME.parts) :]): checksum(path.read_bytes()) for path in files}
    versions = {name: _version(name, tuple(sys.path)) for name in libraries - sys.stdlib_module_names}
    return digest([platform.python_version(), versions, contents])


def is_as_imported(modules: Sequence[str]) -> bool:
    """After an edit, a process that is still running may hold the old code, the new, or some of each."""
    files, _ = _dependencies(modules)
    return not any(IMPORTED_AT < path.stat().st_mtime <= time.time() for path in files)

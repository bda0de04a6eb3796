"""Whose a file is, and what a built-in locator's answers depend on: our files, and the libraries."""

import dis
import platform
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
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


def _files_of(module: str) -> Iterator[Path]:
    """Its file, and those of the packages around it. Its last part may be a name within a module."""
    package, *parts = module.split(".")
    place = HOME / package
    candidates = [place / "__init__.py"]
    for part in parts:
        place /= part
        candidates += [place.with_suffix(".py"), place / "__init__.py"]
    if package == "locators" and parts:  # such a folder has data, and modules that are found by name
        candidates += (HOME / package / parts[0]).rglob("*")
    for path in candidates:
        if path.is_file() and not (path.parent.name == "__pycache__" or path.name.startswith(".")):
            yield path


def _dependencies(roots: Sequence[str]) -> tuple[set[Path], set[str]]:
    """Our files and the libraries that these modules import, directly or not."""
    files: set[Path] = set()
    libraries = set(_LIBRARIES)
    modules = list(roots)
    for module in modules:
        if (package := module.partition(".")[0]) not in _PACKAGES:
            libraries.add(package)
            continue
        for path in set(_files_of(module)) - files:
            files.add(path)
            if path.suffix == ".py":
                within = ".".join(path.parent.relative_to(HOME).parts)
                modules += _imports(path.read_bytes(), within).difference(modules)
    return files, libraries


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return ""


def code_digest(modules: Sequence[str]) -> str:
    """Of all the code and shipped data behind these modules of ours, as it stands on disk."""
    files, libraries = _dependencies(modules)
    contents = {path.relative_to(HOME).as_posix(): checksum(path.read_bytes()) for path in files}
    versions = {name: _version(name) for name in libraries - sys.stdlib_module_names}
    return digest([platform.python_version(), versions, contents])


def is_as_imported(modules: Sequence[str]) -> bool:
    """After an edit, a process that is still running may hold the old code, the new, or some of each."""
    files, _ = _dependencies(modules)
    return not any(IMPORTED_AT < path.stat().st_mtime <= time.time() for path in files)

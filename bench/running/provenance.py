"""Whose a file is, and what a built-in locator's answers depend on: our files, and the libraries."""

import dis
import platform
import sys
import sysconfig
import time
from collections.abc import Iterator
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
# These fit every locator, and record its answers.
_HARNESS = ("bench/running/fitting.py", "bench/running/jobs.py", "locators/registry.py")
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
    """A folder within one of our packages counts whole, since it has data, and modules found by name."""
    package, _, rest = module.partition(".")
    place = HOME / package / (rest.partition(".")[0] or "__init__")
    for path in (HOME / package / "__init__.py", place.with_suffix(".py"), *place.rglob("*")):
        if path.is_file() and not (path.parent.name == "__pycache__" or path.name.startswith(".")):
            yield path


def _dependencies(target: str) -> tuple[set[Path], set[str]]:
    """Our files and the libraries that `module:Class` imports, directly or not."""
    files: set[Path] = set()
    libraries, modules = set(_LIBRARIES), [target.partition(":")[0]]
    for module in modules:
        if (package := module.partition(".")[0]) not in _PACKAGES:
            libraries.add(package)
            continue
        for path in set(_files_of(module)) - files:
            files.add(path)
            if path.suffix == ".py":
                within = ".".join(path.parent.relative_to(HOME).parts)
                modules += _imports(path.read_bytes(), within).difference(modules)
    return files | {HOME / name for name in _HARNESS}, libraries


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return ""


def code_digest(target: str) -> str:
    """Of all the code and shipped data behind a built-in locator, as it stands on disk."""
    files, libraries = _dependencies(target)
    contents = {path.relative_to(HOME).as_posix(): checksum(path.read_bytes()) for path in files}
    versions = {name: _version(name) for name in libraries - sys.stdlib_module_names}
    return digest([platform.python_version(), versions, contents])


def is_as_imported(target: str) -> bool:
    """After an edit, a process that is still running may hold the old code, the new, or some of each."""
    files, _ = _dependencies(target)
    return not any(IMPORTED_AT < path.stat().st_mtime <= time.time() for path in files)

"""Whose a file is, and what a built-in locator's answers depend on: our files, and the libraries."""

import ast
import platform
import sys
import sysconfig
import time
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

from bench import IMPORTED_AT
from bench.results.files import checksum, digest

HOME = Path(__file__).parents[2]
_PACKAGES = ("bench", "corpora", "locators", "punbench")
_NOT_THE_USERS = [Path(sysconfig.get_path("stdlib")), *(HOME / package for package in _PACKAGES)]
# These fit every locator, and record its answers.
_HARNESS = (
    "bench/running/fitting.py",
    "bench/running/jobs.py",
    "bench/results/predictions.py",
    "locators/registry.py",
)
# Beside those that a locator imports by their own names.
_LIBRARIES = ("numpy", "scikit-learn", "scipy", "sentencepiece", "tokenizers", "torch", "transformers")


def is_the_users(path: str | Path) -> bool:
    """Whether a file is neither Python's, nor a library's, nor ours."""
    path = Path(path)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (is_installed or any(map(path.is_relative_to, _NOT_THE_USERS)))


@cache
def _imports(source: bytes, package: str) -> set[str]:
    """Those inside functions too. What follows `from ... import` may be a module, or may not."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{module}.{alias.name}" for alias in node.names}
    return names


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

"""Locators from outside this project: a class in the current folder, or an installed package's."""

import pkgutil
import sys
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from locators.interface import LocatorError

ENTRY_POINT_GROUP = "punbench.locators"


@cache
def installed() -> dict[str, str]:
    """`module:Class` by name, from the entry points of installed packages."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def _is_made(filename: str) -> bool:
    """Python's own generated code. A notebook's cell has such a name too, and is the user's."""
    return filename.startswith(("<frozen", "<string"))


def describe_error(error: BaseException) -> str:
    """One line for an exception of any origin, with its place if it is not one of our own messages."""
    if isinstance(error, LocatorError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not _is_made(frame.filename)]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    if isinstance(error, SyntaxError | ModuleNotFoundError):
        place = ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}{place}"


def search_current_folder() -> None:
    """Before the libraries, as `python` does. The `punbench` script would not look there."""
    if not {"", str(Path.cwd())}.intersection(sys.path):
        sys.path.insert(1, str(Path.cwd()))  # a running script's own folder stays first


def import_class(target: str) -> Any:
    # Python would reuse bytecode after an edit that keeps the file's size and falls in the same second.
    before = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        cls = pkgutil.resolve_name(target)
    except (Exception, SystemExit) as error:  # a script may exit as it is imported
        cause = str(error) if isinstance(error, AttributeError) else describe_error(error)
        raise LocatorError(
            f"Cannot import {target}: {cause}. Write module:Class, for a module that is installed or is in "
            "the current folder."
        ) from error
    finally:
        sys.dont_write_bytecode = before
    if not (isinstance(cls, type) and hasattr(cls, "fit") and hasattr(cls, "locate")):
        raise LocatorError(f"{target} must be a class with the methods fit(train, dev) and locate(texts).")
    return cls

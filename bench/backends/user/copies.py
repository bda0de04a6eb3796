"""What `by_value` copied, as it is put together again in the new process."""

import io
import os
import pickle
import re
import sys
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from bench.results.files import checksum
from locators import LocatorError

CURE = "Open files, locks and connections inside fit, or name the class as 'module:Class'."
# The modules that came from the copy, and not from their files.
MADE: dict[str, ModuleType] = {}
_run_again: dict[str, ModuleType] = {}
_temporary_folders: dict[int, TemporaryDirectory[str]] = {}


class Copy(NamedTuple):
    """Only the `content` tells one system from another.

    `spare` follows it in the same pickle, with the script's other classes and functions, `spare_names`.
    """

    content: bytes
    spare: bytes
    spare_names: list[str]
    argv: list[str]


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, made: Any) -> Any:
        return made


def loads(copy: Copy) -> Any:
    sys.argv[:] = copy.argv
    file = io.BytesIO(copy.content + copy.spare)
    unpickler = _Unpickler(file)
    value = unpickler.load()
    while file.tell() < len(copy.content):
        unpickler.load()
    script = vars(sys.modules["__main__"])

    def spare(name: str) -> Any:
        """Only a pickle that the locator reads may want one, and they may import much."""
        if name in copy.spare_names:
            while file.tell() < len(copy.content) + len(copy.spare):
                unpickler.load()
        if name not in script:
            raise AttributeError(f"module '__main__' has no attribute '{name}'")
        return script[name]

    script["__getattr__"] = spare
    return value


def _new_module(name: str, file: str | None, folders: list[str] | None) -> ModuleType:
    """Without a `file`, it is a folder that has no __init__.py."""
    spec = file and spec_from_file_location(name, file, submodule_search_locations=folders)
    module = module_from_spec(spec or ModuleSpec(name, None))
    vars(module).update({"__path__": folders} if folders else {})
    return module


def _from_file(module: ModuleType, name: str) -> Any:
    if module.__name__ not in _run_again:
        # A script runs under the name that multiprocessing gives it, so not what its guard holds.
        known_as = "__mp_main__" if module.__name__ == "__main__" else module.__name__
        again = _new_module(known_as, module.__file__, vars(module).get("__path__"))
        again.__package__ = module.__package__
        _run_again[module.__name__] = again
        sys.modules.setdefault(known_as, module)
        SourceFileLoader(known_as, str(module.__file__)).exec_module(again)
    return getattr(_run_again[module.__name__], name)


def looks(connection: Any) -> str:
    """What can be seen of it from outside, less the addresses in memory. A pool's workers come and go."""
    from multiprocessing.pool import Pool

    if isinstance(connection, Executor | Pool):
        return type(connection).__name__
    shown = repr([connection, getattr(connection, "__dict__", {})])
    return checksum(re.sub(r"0x[0-9a-fA-F]+", "", shown).encode(errors="replace"))


def opened_again(module: ModuleType, name: str, looked: str) -> Any:
    with suppress(AttributeError):
        if looks(connection := _from_file(module, name)) == looked:
            return connection
    raise LocatorError(f"{module.__name__}.{name} cannot be copied, and is not as its file makes it. {CURE}")


def blank_module(name: str, file: str | None, folders: list[str] | None, names: list[str]) -> ModuleType:
    module = _new_module(name, file, folders)
    sys.modules[name] = module
    MADE[name] = module

    def unsent(wanted: str) -> Any:
        """For a library's object that pickles as its name in this module."""
        if file and wanted in names:
            return _from_file(module, wanted)
        raise AttributeError(f"module '{name}' has no attribute '{wanted}'")

    vars(module)["__getattr__"] = unsent
    return module


def blank_script(file: str | None, run_as: str | None) -> ModuleType:
    """This process's `__main__` stands for the user's, which `python -m` may have `run_as` a module.

    So pickle finds its classes, and multiprocessing its file.
    """
    script = sys.modules["__main__"]
    if file:
        script.__file__ = file
    if run_as:
        script.__spec__ = ModuleSpec(run_as, None)
        script.__package__ = script.__spec__.parent
    return script


def in_file(code: CodeType, file: bytes) -> CodeType:
    """Not a string, which a pickle may share with another or may not, and so differ between runs."""
    return code.replace(co_filename=os.fsdecode(file))


def fill(module: ModuleType, values: dict[str, Any]) -> None:
    vars(module).update(values)


def cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def in_temporary_folder(number: int, ending: str, kind: type[str | Path]) -> str | Path:
    """A path in this process's own folder of that `number`."""
    if number not in _temporary_folders:
        _temporary_folders[number] = TemporaryDirectory(ignore_cleanup_errors=True)
    return kind(_temporary_folders[number].name + ending)

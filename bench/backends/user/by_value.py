"""A copy of an object with the user's modules that it uses, as they are in memory, whatever their files say.

cloudpickle's `register_pickle_by_value` does most of it. Alone, it would part a module from the globals of
its functions, and leave an import inside a function to read the file. Here each module stays one object, and
is in `sys.modules`. So is the script or the notebook, `__main__`.
"""

import io
import os
import pickle
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import MISSING
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from operator import getitem
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory, gettempdir
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from bench.backends.provenance import imported_by, is_the_users
from bench.backends.user import copies
from bench.backends.user.copies import Copy
from locators import LocatorError

_SCRIPT = "__main__"
_GUARD = re.compile(rb"""^if __name__ *== *["']__main__["']""", re.MULTILINE)
# How tempfile ends the name of a folder.
_RANDOM_NAME = re.compile(r".*[a-z0-9_]{8}")
_LARGEST_SPARE_BYTES = 10**6
_CACHED_FUNCTION = type(cache(print))
# What the user may have changed, and so is never taken from a file.
_HOLDERS = (type, FunctionType, partial, dict, list, tuple, Namespace, SimpleNamespace)


def _users_modules() -> dict[str, ModuleType]:
    found = {}
    for name, module in sorted(sys.modules.copy().items()):
        if type(module) is ModuleType and name == module.__name__ != _SCRIPT:
            file = vars(module).get("__file__")
            folders = vars(module).get("__path__", ())
            places = [file] if file else list(folders)
            if places and all(map(is_the_users, places)) and (not file or file.endswith(".py")):
                found[name] = module
    return found


def _imports(code: CodeType, package: str) -> Iterator[str]:
    """The packages that the code may import as it runs."""
    by_name = {"import_module", "__import__", "globals"}.intersection(code.co_names)
    takes_any = by_name or {"sys", "modules"}.issubset(code.co_names)
    for name in [*imported_by(code, package), *(_users_modules() if takes_any else ())]:
        yield name.partition(".")[0]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant, package)


def _script_file() -> str | None:
    file = vars(sys.modules[_SCRIPT]).get("__file__")
    return str(Path(file).absolute()) if file and Path(file).is_file() and is_the_users(file) else None


def _is_scratch(folder: Path) -> bool:
    """Whether it is an empty folder such as tempfile makes."""
    with suppress(OSError, ValueError):
        is_temporary = folder.parent == Path(gettempdir()) and _RANDOM_NAME.fullmatch(folder.name)
        return bool(is_temporary) and not any(folder.iterdir())
    return False


def _scratch_folders(modules: list[ModuleType]) -> list[str]:
    """Those that the modules hold. Fits that shared one would find each other's checkpoints in it."""
    folders = []
    for module in modules:
        for value in vars(module).values():
            held = value.name if type(value) is TemporaryDirectory else value
            if type(held) in (str, type(Path())) and gettempdir() in str(held) and _is_scratch(Path(held)):
                folders.append(str(Path(held)))
    return folders


class _Call:
    """Unpickles as a function's result."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.reduced


class _Pickler(cloudpickle.Pickler):
    """`later` has what must follow the object: modules that it imports, and names that are only looked up."""

    def __init__(self, file: io.BytesIO, modules: dict[str, ModuleType], copyable: dict[int, bool]) -> None:
        super().__init__(file)
        self.later: list[Any] = []
        self._modules = modules
        self._copyable = copyable
        self._followed: set[str] = set()
        self._sorted_sets: dict[int, tuple[Any, _Call]] = {}
        self._blanks: dict[str, _Call] = {}
        for name, module in modules.items():
            path = vars(module).get("__file__")
            folders = list(vars(module).get("__path__", ())) or None
            self._blanks[name] = _Call(copies.blank_module, name, path, folders, sorted(_public(module)))
        script = sys.modules[_SCRIPT]
        script_file = _script_file()
        run_as = getattr(script.__spec__, "name", None) if script_file else None
        self._blanks[_SCRIPT] = _Call(copies.blank_script, script_file, run_as)
        for name, blank in self._blanks.items():
            self.globals_ref[id(vars(sys.modules[name]))] = _Call(vars, blank)
        self._scratch = _scratch_folders([*modules.values(), script])
        # A connection is made again by running its module's file, which a script must be guarded against.
        may_run_again = list(modules)
        if script_file and _GUARD.search(Path(script_file).read_bytes()):
            may_run_again.insert(0, _SCRIPT)
        self._homes: dict[int, tuple[str, str]] = {}
        for home in may_run_again:
            for name, value in vars(sys.modules[home]).items():
                self._homes[id(value)] = (home, name)

    def dump_whole(self, value: Any) -> None:
        self.dump(value)
        while self.later:
            self.dump(self.later.pop())

    def persistent_id(self, value: Any) -> _Call | None:
        if type(value) in (str, type(Path())):
            for number, folder in enumerate(self._scratch):
                if str(value) == folder or str(value).startswith((folder + "/", folder + os.sep)):
                    ending = str(value).removeprefix(folder)
                    return _Call(copies.in_temporary_folder, number, ending, type(value))
        # A set of words has another order in each process, and would make the same code a new system.
        if type(value) in (set, frozenset) and all(type(item) is str for item in value):
            return self._sorted_sets.setdefault(id(value), (value, _Call(type(value), sorted(value))))[1]
        return None

    def reducer_override(self, value: Any) -> Any:
        if value is MISSING:  # a dataclass's fields know it by its identity
            return resolve_name, ("dataclasses:MISSING",)
        if isinstance(value, ModuleType) and self._modules.get(value.__name__) is value:
            return getitem, ([self._blanks[value.__name__]], 0), _public(value), None, None, copies.fill
        if isinstance(value, ModuleType) and sys.modules.get(value.__name__) is value:
            return import_module, (value.__name__,)  # cloudpickle refuses a subclass, as torch's backends are
        if isinstance(value, _CACHED_FUNCTION) and value.__module__ in self._blanks:
            return copies.cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, CodeType):
            # cloudpickle drops the file's name, which tracebacks and `inspect` need.
            # A notebook's folder for its cells is new with each kernel.
            file = re.sub(r".*ipykernel_\d+.", "", value.co_filename)
            make, arguments = self.dispatch_table[CodeType](value.replace(co_filename=""))
            return copies.in_file, (_Call(make, *arguments), os.fsencode(file))
        if self._is_connection(value):
            module, name = self._homes[id(value)]
            return copies.opened_again, (self._blanks[module], name, copies.looks(value))
        if (reduced := super().reducer_override(value)) is NotImplemented:
            return reduced
        self._note_lookups(value)
        # cloudpickle gives each class a random id, which would make the same code a new system in each run.
        arguments = [None if type(a) is str and re.fullmatch("[0-9a-f]{32}", a) else a for a in reduced[1]]
        return reduced[0], tuple(arguments), *reduced[2:]

    def _is_connection(self, value: Any) -> bool:
        """A library's object that a module holds and no pickle can, such as a lock, a file or a client."""
        if (
            id(value) not in self._homes
            or isinstance(value, _HOLDERS)
            or type(value).__module__ in self._blanks
        ):
            return False
        if id(value) not in self._copyable:
            self._copyable[id(value)] = True
            try:
                _Pickler(io.BytesIO(), self._modules, self._copyable).dump(value)
            except Exception:  # each library refuses in its own way
                self._copyable[id(value)] = False
        return not self._copyable[id(value)]

    def _note_lookups(self, value: type | FunctionType) -> None:
        if isinstance(value, FunctionType):
            for package in _imports(value.__code__, value.__globals__.get("__package__") or ""):
                self._follow(package)
        elif "." in value.__qualname__:  # cloudpickle would name Mine.Settings just Settings
            self.later.append(_Call(setattr, value, "__qualname__", value.__qualname__))
        if value.__module__ in self._blanks:
            module = sys.modules[value.__module__]
            # pickle finds a class or a function by its name, and typing the words of an annotation.
            annotations = vars(value).get("__annotations__", {})
            texts = [text for text in annotations.values() if isinstance(text, str)]
            names = re.findall(r"\w+", " ".join([value.__qualname__, *texts]))
            found = {name: vars(module)[name] for name in names if name in vars(module)}
            self.later.append(_Call(copies.fill, self._blanks[value.__module__], found))

    def _follow(self, package: str) -> None:
        """A module that is not loaded yet will come from its file, but may import one that is."""
        if package in self._followed:
            return
        self._followed.add(package)
        self.later += [module for name, module in self._modules.items() if name.partition(".")[0] == package]
        spec = find_spec(package) if package and package not in sys.modules else None
        if spec is None:
            return
        folders = filter(is_the_users, spec.submodule_search_locations or ())
        files = [file for folder in folders for file in Path(folder).rglob("*.py")]
        if spec.has_location and is_the_users(str(spec.origin)):
            files.append(Path(str(spec.origin)))
        for file in sorted(files):
            with suppress(SyntaxError, ValueError):  # its import will say so
                for other in _imports(compile(file.read_bytes(), file, "exec"), package):
                    self._follow(other)


def _public(module: ModuleType) -> dict[str, Any]:
    kept = ("__all__", "__getattr__", "__version__")
    return {name: value for name, value in vars(module).items() if name in kept or not name.startswith("__")}


class _SmallFile(io.BytesIO):
    def write(self, content: Any) -> int:
        if self.tell() + memoryview(content).nbytes > _LARGEST_SPARE_BYTES:
            raise OverflowError
        return super().write(content)


def _spare_definitions(modules: dict[str, ModuleType]) -> dict[str, Any]:
    """The script's classes and functions that are cheap to copy. A file that it pickled may name them."""
    spare = {}
    for name, value in list(vars(sys.modules[_SCRIPT]).items()):
        if issubclass(type(value), type | FunctionType) and value.__module__ == _SCRIPT:
            with suppress(Exception):  # each library refuses in its own way
                _Pickler(_SmallFile(), modules, {}).dump_whole(value)
                spare[name] = value
    return spare


def dumps(value: object) -> Copy:
    modules = _users_modules()
    file = io.BytesIO()
    registered = modules.keys() - cloudpickle.list_registry_pickle_by_value()
    for name in registered:
        cloudpickle.register_pickle_by_value(modules[name])
    try:
        pickler = _Pickler(file, modules, {})
        pickler.dump_whole(value)
        size = file.tell()
        spare = _spare_definitions(modules)
        pickler.dump_whole(list(spare.values()))
    except (TypeError, RuntimeError, pickle.PicklingError) as error:
        raise LocatorError(
            f"{getattr(value, '__name__', type(value).__name__)} cannot be copied to a process of its own "
            f"({error}). {copies.CURE}"
        ) from error
    finally:
        for name in registered:
            cloudpickle.unregister_pickle_by_value(modules[name])
    whole = file.getvalue()
    return Copy(whole[:size], whole[size:], list(spare), list(sys.argv))

"""A copy of an object with the user's modules that it uses, as they are in memory, whatever their files say.

cloudpickle's `register_pickle_by_value` does most of it. Alone, it would part a module from the globals of
its functions, and leave an import inside a function to read the file. Here each module stays one object, and
is in `sys.modules`.
"""

import io
import pickle
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import MISSING
from functools import cache, lru_cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from operator import getitem
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from bench.results.files import checksum
from bench.running.provenance import imported_by, is_the_users
from locators import LocatorError

_CURE = "Open files, locks and connections inside fit, or name the class as 'module:Class'."
_CACHED_FUNCTION = type(cache(print))
# What the user may have changed, and so is never taken from a file.
_HOLDERS = (type, FunctionType, partial, dict, list, tuple, Namespace, SimpleNamespace)


def _users_modules() -> dict[str, ModuleType]:
    found = {}
    for name, module in sorted(sys.modules.copy().items()):
        if type(module) is ModuleType and name == module.__name__ != "__main__":
            file, folders = vars(module).get("__file__"), vars(module).get("__path__", ())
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
        self._modules, self._copyable, self._followed = modules, copyable, set[str]()
        self._homes = {id(value): (m, name) for m in modules for name, value in vars(modules[m]).items()}
        self._blanks, self._sorted_sets = {}, dict[int, tuple[Any, _Call]]()
        for name, module in modules.items():
            path, folders = vars(module).get("__file__"), list(vars(module).get("__path__", ())) or None
            self._blanks[name] = _Call(_blank_module, name, path, folders, sorted(_public(module)))
            self.globals_ref[id(vars(module))] = _Call(vars, self._blanks[name])

    def persistent_id(self, value: Any) -> _Call | None:
        """A set of words has another order in each process, and would make the same code a new system."""
        if type(value) not in (set, frozenset) or not all(type(item) is str for item in value):
            return None
        return self._sorted_sets.setdefault(id(value), (value, _Call(type(value), sorted(value))))[1]

    def reducer_override(self, value: Any) -> Any:
        if value is MISSING:  # a dataclass's fields know it by its identity
            return resolve_name, ("dataclasses:MISSING",)
        if isinstance(value, ModuleType) and self._modules.get(value.__name__) is value:
            return getitem, ([self._blanks[value.__name__]], 0), _public(value), None, None, _fill
        if isinstance(value, ModuleType) and sys.modules.get(value.__name__) is value:
            return import_module, (value.__name__,)  # cloudpickle refuses a subclass, as torch's backends are
        if isinstance(value, _CACHED_FUNCTION) and value.__module__ in (*self._modules, "__main__"):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, CodeType):  # a notebook's folder for its cells is new with each kernel
            value = value.replace(co_filename=re.sub(r".*ipykernel_\d+.", "", value.co_filename))
            return self.dispatch_table[CodeType](value)
        if self._is_connection(value):
            module, name = self._homes[id(value)]
            return _opened_again, (self._blanks[module], name, _looks(value))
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
            or type(value).__module__ in (*self._modules, "__main__")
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
        if module := self._modules.get(value.__module__):
            # pickle finds a class or a function by its name, and typing the words of an annotation.
            annotations = vars(value).get("__annotations__", {})
            texts = [text for text in annotations.values() if isinstance(text, str)]
            names = re.findall(r"\w+", " ".join([value.__qualname__, *texts]))
            found = {name: vars(module)[name] for name in names if name in vars(module)}
            self.later.append(_Call(_fill, self._blanks[value.__module__], found))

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


def _looks(connection: Any) -> str:
    """What can be seen of it from outside, less the addresses in memory."""
    shown = repr([connection, getattr(connection, "__dict__", {})])
    return checksum(re.sub(r"0x[0-9a-fA-F]+", "", shown).encode(errors="replace"))


def _public(module: ModuleType) -> dict[str, Any]:
    kept = ("__all__", "__getattr__", "__version__")
    return {name: value for name, value in vars(module).items() if name in kept or not name.startswith("__")}


def dumps(value: object) -> bytes:
    modules, content = _users_modules(), io.BytesIO()
    registered = modules.keys() - cloudpickle.list_registry_pickle_by_value()
    for name in registered:
        cloudpickle.register_pickle_by_value(modules[name])
    try:
        pickler = _Pickler(content, modules, {})
        pickler.dump(value)
        while pickler.later:
            pickler.dump(pickler.later.pop())
    except (TypeError, pickle.PicklingError) as error:
        raise LocatorError(
            f"{getattr(value, '__name__', type(value).__name__)} cannot be copied to a process of its own "
            f"({error}). {_CURE}"
        ) from error
    finally:
        for name in registered:
            cloudpickle.unregister_pickle_by_value(modules[name])
    return content.getvalue()


# What follows runs in the new process.


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, made: Any) -> Any:
        return made


def loads(content: bytes) -> Any:
    unpickler = _Unpickler(file := io.BytesIO(content))
    value = unpickler.load()
    while file.tell() < len(content):
        unpickler.load()
    return value


def _new_module(name: str, file: str | None, folders: list[str] | None) -> ModuleType:
    """Without a `file`, it is a folder that has no __init__.py."""
    spec = file and spec_from_file_location(name, file, submodule_search_locations=folders)
    module = module_from_spec(spec or ModuleSpec(name, None))
    vars(module).update({"__path__": folders} if folders else {})
    return module


_run_again: dict[str, ModuleType] = {}


def _from_file(module: ModuleType, name: str) -> Any:
    if module.__name__ not in _run_again:
        again = _new_module(module.__name__, module.__file__, vars(module).get("__path__"))
        _run_again[module.__name__] = again
        SourceFileLoader(again.__name__, str(module.__file__)).exec_module(again)
    return getattr(_run_again[module.__name__], name)


def _opened_again(module: ModuleType, name: str, looks: str) -> Any:
    with suppress(AttributeError):
        if _looks(connection := _from_file(module, name)) == looks:
            return connection
    raise LocatorError(f"{module.__name__}.{name} cannot be copied, and is not as its file makes it. {_CURE}")


def _blank_module(name: str, file: str | None, folders: list[str] | None, names: list[str]) -> ModuleType:
    module = sys.modules[name] = _new_module(name, file, folders)

    def unsent(wanted: str) -> Any:
        """For a library's object that pickles as its name in this module."""
        if file and wanted in names:
            return _from_file(module, wanted)
        raise AttributeError(f"module '{name}' has no attribute '{wanted}'")

    vars(module)["__getattr__"] = unsent
    return module


def _fill(module: ModuleType, values: dict[str, Any]) -> None:
    vars(module).update(values)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)

"""A class or an instance that was given from Python, on its way to a process of its own."""

import io
import pickle
import re
import sys
from dataclasses import MISSING, field, fields, make_dataclass
from functools import partial
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, get_type_hints

from bench.running import child
from locators import LocatorError

# The name by which a class or an instance from Python is known in its process.
GIVEN = "_punbench_given:Locator"


def _unless_random(argument: Any) -> Any:
    """cloudpickle gives each class a random id, which would make the same code a new system in each run."""
    return None if isinstance(argument, str) and re.fullmatch("[0-9a-f]{32}", argument) else argument


def pickled(locator: object) -> bytes:
    """A class or an instance as it is now in memory, which may differ from any file."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            # A dataclass's fields hold this marker, which is known by its identity.
            if value is MISSING:
                return resolve_name, ("dataclasses:MISSING",)
            reduced = super().reducer_override(value)
            if isinstance(value, type) and isinstance(reduced, tuple):
                return reduced[0], tuple(map(_unless_random, reduced[1])), *reduced[2:]
            return reduced

    classes = (locator if isinstance(locator, type) else type(locator)).__mro__
    modules = {sys.modules[cls.__module__] for cls in classes if cls.__module__ in sys.modules}
    by_value = list(filter(child.is_the_users, modules))
    for module in by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        Pickler(content := io.BytesIO()).dump(locator)
        return content.getvalue()
    except (TypeError, pickle.PicklingError) as error:
        raise LocatorError(
            f"{classes[0].__name__} cannot be copied to a process of its own ({error}). "
            "Open files, locks and connections inside fit, or name the class as 'module:Class'."
        ) from error
    finally:
        for module in by_value:
            cloudpickle.unregister_pickle_by_value(module)


def install(content: bytes) -> None:
    """Make what `pickled` copied importable as GIVEN."""
    if not content:
        return
    module, _, name = GIVEN.partition(":")
    given = pickle.loads(content)
    sys.modules[module] = ModuleType(module)
    setattr(sys.modules[module], name, given if isinstance(given, type) else _class_of(given))


def _class_of(instance: Any) -> type:
    """A class that stands for the instance. Its settings are the defaults, so a repeat raises its seed."""
    names = ("fit", "locate", "version", "fingerprint")
    members = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    if hasattr(instance, "Settings") and hasattr(instance, "settings"):
        members["Settings"] = _with_defaults(instance.settings)
        members["__init__"] = lambda self, settings: setattr(instance, "settings", settings)
    return type(type(instance).__name__, (), members)


def _with_defaults(settings: Any) -> type:
    hints = get_type_hints(type(settings), include_extras=True)
    own = [
        (f.name, hints[f.name], field(default_factory=partial(getattr, settings, f.name), init=f.init))
        for f in fields(settings)
    ]
    frozen = settings.__dataclass_params__.frozen
    return make_dataclass(type(settings).__name__, own, bases=(type(settings),), frozen=frozen)

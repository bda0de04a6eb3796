"""A class or an instance that was given from Python, as the class that its own process runs."""

import sys
from contextlib import suppress
from dataclasses import field, fields, make_dataclass
from functools import cache, partial
from types import ModuleType
from typing import Any

from locators import LocatorError

# The name by which it is known there.
GIVEN = "_punbench_given:Locator"
_MEMBERS = ("fit", "locate", "version", "fingerprint", "deterministic", "citation")


class NotMadeAgain(LocatorError):
    """An instance cannot take other settings."""


def install(given: Any) -> None:
    """Make a class or an instance importable as GIVEN."""
    module, _, name = GIVEN.partition(":")
    sys.modules[module] = ModuleType(module)
    setattr(sys.modules[module], name, given if isinstance(given, type) else _class_of(given))


def _same(one: Any, other: Any) -> bool:
    import cloudpickle

    if type(one) is type(other) is dict:
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    with suppress(Exception):  # arrays have no plain equality
        if (one == other) is True:
            return True
    return cloudpickle.dumps(one) == cloudpickle.dumps(other)


def _class_of(instance: Any) -> type:
    """A class whose default settings give the instance itself.

    A constructor may derive anything from its settings, so for others it is called again. That gives the
    same system only if the instance is just what the constructor makes of its present ones.
    """
    cls = type(instance)
    members = {name: getattr(instance, name) for name in _MEMBERS if hasattr(instance, name)}
    if not (hasattr(instance, "Settings") and hasattr(instance, "settings")):
        return type(cls.__name__, (), members)
    present = instance.settings

    @cache
    def follows_from_settings() -> bool:
        with suppress(Exception):  # its constructor may want other arguments
            return _same(cls(present).__getstate__(), instance.__getstate__())
        return False

    def make(_: type, settings: Any) -> Any:
        values = {one.name: getattr(settings, one.name) for one in fields(present) if one.init}
        changed = [name for name, value in values.items() if not _same(value, getattr(present, name))]
        if changed and not follows_from_settings():
            raise NotMadeAgain(
                f"This {cls.__name__} cannot be made again with another {' and '.join(changed)}, since it is "
                f"not just what {cls.__name__}(settings) gives. Give the class, or one instance a value."
            )
        return cls(type(present)(**values)) if changed else instance

    return type(cls.__name__, (), members | {"Settings": _with_defaults(present), "__new__": make})


def _with_defaults(settings: Any) -> type:
    cls = type(settings)
    declared = [
        (f.name, f.type, field(default_factory=partial(getattr, settings, f.name), init=f.init))
        for f in fields(settings)
    ]
    made = make_dataclass(cls.__name__, declared, bases=(cls,), frozen=cls.__dataclass_params__.frozen)
    made.__module__ = cls.__module__  # where its annotations are looked up
    return made

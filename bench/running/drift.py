"""Where a user's modules in memory differ from their files, which are what a fit's own process imports."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from pathlib import PosixPath
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

from bench.running.child import is_the_users


def is_plain(value: Any) -> bool:
    """Whether it is data that any process can hold, without a class of the user's."""
    if type(value) in (tuple, list, dict):
        return all(map(is_plain, value.items() if type(value) is dict else value))
    return type(value) in (str, int, float, bool, type(None), PosixPath)


def _code(code: CodeType) -> tuple[Any, ...]:
    constants = [_code(own) if isinstance(own, CodeType) else own for own in code.co_consts]
    return code.co_code, code.co_names, [own for own in constants if not isinstance(own, frozenset)]


def _members(prefix: str, members: Mapping[str, Any], module: str) -> Iterator[tuple[str, str]]:
    for name, value in list(members.items()):
        path = f"{prefix}.{name}"
        if name.startswith("__"):
            continue
        if isinstance(value, FunctionType):
            yield path, repr(_code(value.__code__))
        elif is_plain(value):
            yield path, repr(value)
        elif prefix == module:
            is_own_class = isinstance(value, type) and value.__module__ == module
            is_record = isinstance(value, Namespace | SimpleNamespace) or is_dataclass(type(value))
            if is_own_class or is_record:
                yield from _members(path, getattr(value, "__dict__", {}), module)


def state() -> dict[str, str]:
    """The functions and plain values of the user's modules in this process, by their dotted names."""
    found: dict[str, str] = {}
    for name, module in list(sys.modules.items()):
        if name != "__main__" and is_the_users(module):
            found.update(_members(name, vars(module), name))
    return found


def differences(here: Mapping[str, str], fresh: Mapping[str, str]) -> list[str]:
    return sorted(name for name in here.keys() & fresh.keys() if here[name] != fresh[name])

"""Every module, name, call and flag of the release still works. `make_names.py` wrote the list."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import pytest

from tests.released.make_names import commands, fields, parameters

LINES = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines()
COMMANDS = dict(line.split(":") for line in LINES if line.startswith("punbench"))
NAMES = [line for line in LINES if not line.startswith("punbench")]


def positional(signature):
    stop = next((place for place, own in enumerate(signature) if own.startswith("*")), None)
    return [own.rstrip("=") for own in signature[:stop]]


def fits(released, now):
    """Whether every call of the released signature is one of today's."""
    kept = all(own in now or f"{own}=" in now for own in released if own != "*")
    added_are_optional = all(own in released or own.endswith("=") or own.startswith("*") for own in now)
    return (
        kept and added_are_optional and positional(now)[: len(positional(released))] == positional(released)
    )


def fault(line):
    path, called, signature = line.removesuffix(")").partition("(")
    module, _, name = path.partition(":")
    try:
        if not name:
            # Importing `__main__` would run it.
            return None if (find_spec if module.endswith("__main__") else import_module)(module) else "gone"
        owner, _, member = name.rpartition(".")
        if owner and member in fields(resolve_name(f"{module}:{owner}")) and not called:
            return None
        value = resolve_name(path)
    except (ImportError, AttributeError) as error:
        return str(error)
    return (
        f"now takes {parameters(value)}"
        if called and not fits(signature.split(), parameters(value))
        else None
    )


def test_every_released_name_imports_and_takes_its_released_calls():
    assert NAMES
    assert {line: found for line in NAMES if (found := fault(line))} == {}


def test_every_released_command_takes_its_flags_and_requires_no_more():
    now = commands()
    assert COMMANDS and COMMANDS.keys() <= now.keys()
    for command, listed in COMMANDS.items():
        assert {own.rstrip("!") for own in listed.split()} <= {own.rstrip("!") for own in now[command]}, (
            command
        )
        assert {own for own in now[command] if own.endswith("!")} <= set(listed.split()), command


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("a b= * c=", True),
        ("a= b= new= * c= more=", True),
        ("a b= c=", True),
        ("a new= b= * c=", False),
        ("a b * c=", False),
        ("a * b= c=", False),
        ("a b= * c= new", False),
        ("a renamed= * c=", False),
        ("a b=", False),
    ],
)
def test_only_optional_additions_fit(now, expected):
    assert fits(["a", "b=", "*", "c="], now.split()) is expected

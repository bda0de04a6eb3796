"""Print `names.txt`: the release's modules, public names, signatures, commands and flags.

    PYTHONPATH=RELEASE python tests/released/make_names.py RELEASE > tests/released/names.txt

In a signature, `=` follows a parameter that has a default.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import typer

PACKAGES = ("bench", "corpora", "locators")
_STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def parameters(function: Any) -> list[str]:
    """
    >>> parameters(lambda a, b=1, *, c: None)
    ['a', 'b=', '*', 'c']
    """
    found: list[str] = []
    for own in inspect.signature(function).parameters.values():
        if own.kind is own.KEYWORD_ONLY and not any(name.startswith("*") for name in found):
            found.append("*")
        found.append(_STARS.get(own.kind, "") + own.name + "=" * (own.default is not own.empty))
    return found


def commands() -> dict[str, list[str]]:
    """Each command's flags, and its arguments as `<0>`, `<1>`. `!` follows what is required."""
    from bench.cli import app

    group: Any = typer.main.get_command(app)
    found = {}
    for name, command in {"": group, **group.commands}.items():
        arguments = [own for own in command.params if own.param_type_name == "argument"]
        found[f"punbench {name}".strip()] = [
            spelled + "!" * own.required
            for own in command.params
            for spelled in (
                [f"<{arguments.index(own)}>"] if own in arguments else own.opts + own.secondary_opts
            )
        ]
    return found


def fields(cls: Any) -> list[str]:
    """Those of a dataclass that have no default are no attributes of the class."""
    return list(getattr(cls, "__dataclass_fields__", ()))


def _defined(node: Any) -> Iterator[str]:
    for statement in node.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            yield from (n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name))


def _is_ours(value: Any) -> bool:
    return str(getattr(value, "__module__", "")).partition(".")[0] in PACKAGES


def _described(path: str, value: Any) -> Iterator[str]:
    is_class = inspect.isclass(value) and _is_ours(value)
    takes_calls = is_class and not issubclass(value, BaseException) and not vars(value).get("_is_protocol")
    if takes_calls or (inspect.isroutine(inspect.unwrap(value)) and _is_ours(value)):
        yield f"{path}({' '.join(parameters(value))})"
    else:
        yield path
    if is_class:
        members = [name for base in value.__mro__ if _is_ours(base) for name in vars(base)]
        for name in dict.fromkeys([*fields(value), *members]):
            if not name.startswith("_"):
                yield from _described(f"{path}.{name}", getattr(value, name, None))


def lines(release: Path) -> Iterator[str]:
    for file in sorted(file for package in PACKAGES for file in (release / package).rglob("*.py")):
        name = ".".join(file.relative_to(release).with_suffix("").parts).removesuffix(".__init__")
        yield name
        if file.stem != "__main__":
            module = import_module(name)
            if Path(str(module.__file__)) != file:
                sys.exit(f"{name} comes from {module.__file__}. Set PYTHONPATH to {release}.")
            for own in dict.fromkeys(
                [*_defined(ast.parse(file.read_bytes())), *getattr(module, "__all__", ())]
            ):
                if not own.startswith("_") or own == "__version__":
                    yield from _described(f"{name}:{own}", getattr(module, own))
    yield from (f"{command}: {' '.join(flags)}".strip() for command, flags in commands().items())


if __name__ == "__main__":
    print("\n".join(lines(Path(sys.argv[1]).resolve())))

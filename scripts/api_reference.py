"""Write docs/api.md from the docstrings of what `punbench` offers."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import punbench
from punbench.corpus import LoadedCorpus

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
SECTIONS: dict[str, list[Any]] = {
    "Score locators": [
        punbench.evaluate,
        punbench.ablate,
        punbench.score,
        punbench.merge,
        punbench.published,
        punbench.read,
        punbench.Results,
    ],
    "Look at a corpus": [punbench.load, LoadedCorpus],
    "Write a locator": [
        punbench.Locator,
        punbench.Text,
        punbench.Example,
        punbench.Location,
        punbench.check_locator,
    ],
    "Find puns": [punbench.locate, punbench.PunFinder, punbench.Found, punbench.scan, punbench.Hit],
    "Errors": [punbench.UsageError, punbench.LocatorError, punbench.UnsupportedLanguage],
}
_BUILT_BY_USERS = (punbench.Text, punbench.Example, punbench.Location, punbench.PunFinder)
_OPENING = """\
<!-- Made from the docstrings by `python -m scripts.api_reference`. Edit those, not this page. -->
# Python reference

Everything here comes with `import punbench`. The [tutorial](tutorial.md#the-same-in-python) has a whole
example, and the [glossary](glossary.md) explains our words."""


def _plain(parameter: inspect.Parameter) -> inspect.Parameter:
    default = parameter.default.as_posix() if isinstance(parameter.default, Path) else parameter.default
    return parameter.replace(annotation=parameter.empty, default=default)


def _call(name: str, function: Any) -> str:
    """Without annotations, which each version of Python prints in its own way."""
    parameters = inspect.signature(function).parameters.values()
    return f"{name}{inspect.Signature([_plain(one) for one in parameters if one.name != 'self'])}"


def _paragraphs(documented: Any) -> Iterator[str]:
    for paragraph in re.split(r"\n\n+", inspect.cleandoc(documented.__doc__)):
        yield f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph


def _members(cls: type) -> Iterator[str]:
    for name, member in vars(cls).items():
        is_method = inspect.isfunction(member)
        if not name.startswith("_") and (is_method or isinstance(member, property | cached_property)):
            first, *others = _paragraphs(member)
            yield f"**`.{_call(name, member) if is_method else name}`**: {first}"
            yield from others


def _entry(offered: Any) -> Iterator[str]:
    yield f"### {offered.__name__}"
    if inspect.isfunction(offered) or offered in _BUILT_BY_USERS:
        yield f"`{_call(f'punbench.{offered.__name__}', offered)}`"
    yield from _paragraphs(offered)
    if inspect.isclass(offered):
        yield from _members(offered)


def page() -> str:
    blocks = [_OPENING]
    for title, section in SECTIONS.items():
        blocks += [f"## {title}", *(block for offered in section for block in _entry(offered))]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

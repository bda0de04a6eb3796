"""A locator's settings are a frozen dataclass. pydantic checks and reads each by its annotation."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache, cached_property
from inspect import get_annotations
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

from annotated_types import Ge, Gt, Le, Lt
from pydantic_core import ValidationError, to_jsonable_python

from locators.interface import LocatorError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Count = Annotated[int, Ge(0)]
PositiveCount = Annotated[int, Gt(0)]
Amount = Annotated[float, Ge(0)]
PositiveAmount = Annotated[float, Gt(0)]
Share = Annotated[float, Ge(0), Le(1)]
Dropout = Annotated[float, Ge(0), Lt(1)]

# How an encoder is run, which is no part of what it learned.
OF_THE_MACHINE = ("device", "precision", "token_budget")
# The second is scikit-learn's name for it.
SEED_SETTINGS = ("seed", "random_state")

# An item that a list with commas gives back as it is.
_PLAIN_ITEM = re.compile(r"""(?![\s\[("'])[^,]+(?<!\s)""")
_BRACKETED = re.compile(r"[\[(]([^\[\]()]*)[\])]")
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_ANY_SEPARATOR = re.compile(r"""[\s,+\[\]()"']+""")


def require(condition: bool, rule: str) -> None:
    """For a rule across settings, which no annotation can state."""
    if not condition:
        raise LocatorError(f"Bad setting: {rule}.")


def seeded(settings: Mapping[str, Any], seed: int) -> dict[str, int]:
    """The settings that take a fit's seed, each with it added to its own value.

    >>> seeded({"random_state": 42, "epochs": 3}, 1), seeded({"seed": None}, 1)
    ({'random_state': 43}, {'seed': 1})
    """
    changed = {}
    for name in SEED_SETTINGS:
        if name in settings and type(settings[name]) in (int, type(None)):
            changed[name] = (settings[name] or 0) + seed
    return changed


def _json_form(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)


def as_json(value: Any) -> str:
    """Paths, enums and numpy's numbers too. Raises `ValueError` for what JSON cannot hold."""
    try:
        return json.dumps(value, default=_json_form)
    except TypeError as error:
        raise ValueError(error) from None


def _is_finite(value: Any) -> bool:
    constants: list[str] = []
    with suppress(ValueError):
        json.loads(as_json(value), parse_constant=constants.append)
    return not constants


def _is_plain(item: Any) -> bool:
    return isinstance(item, str | int | float) and bool(_PLAIN_ITEM.fullmatch(str(item)))


def as_typed(value: Any) -> str:
    """The text that `Setting.parsed` reads as this value.

    >>> as_typed(("ice cream", "c++")), as_typed(("a,b",)), as_typed(None)
    ('ice cream,c++', '["a,b"]', 'null')
    """
    try:
        data = json.loads(as_json(value))
    except ValueError:
        return str(value)
    if isinstance(value, tuple) and all(map(_is_plain, data)):
        return ",".join(map(str, data))
    return data if isinstance(data, str) and data == data.strip() else json.dumps(data)


def _guessed(text: str) -> Any:
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        return float(text) if re.fullmatch(r"-?\.\d+", text) else text


def _items(text: str) -> tuple[str, ...]:
    inner = found[1] if (found := _BRACKETED.fullmatch(text)) else text
    items = filter(None, map(str.strip, inner.split(",")))
    return tuple(found[2] if (found := _QUOTED.fullmatch(item)) else item for item in items)


def _readings(text: str, default: Any) -> Iterator[tuple[Any, bool]]:
    """What the text may mean, likeliest first, and whether that is JSON data or still text to convert."""
    if text.lower() in ("none", "null"):
        yield None, True
    data = _guessed(text)
    # Where the default is text, quotes are part of the text, unless they guard its spaces.
    if not isinstance(data, str) or (data != text and (not isinstance(default, str) or data != data.strip())):
        yield data, True
    whole = [(text, False), (text.lower(), False)]
    # Spaces and + separate items only if the setting does not take them as part of one.
    splits = [_items(text), tuple(filter(None, _ANY_SEPARATOR.split(text)))]
    lists = [pair for items in splits for pair in ((list(map(_guessed, items)), True), (items, False))]
    yield from [*lists, *whole] if isinstance(default, tuple | list) else [*whole, *lists]


@dataclass(frozen=True)
class Setting:
    owner: type
    name: str
    default: Any

    @cached_property
    def adapter(self) -> "TypeAdapter[Any]":
        """An annotation that pydantic cannot read takes any value."""
        from pydantic import PydanticUserError, TypeAdapter  # slow, and no default needs it

        try:
            return TypeAdapter(_annotation(self.owner, self.name))
        except (AttributeError, NameError, PydanticUserError, SyntaxError, TypeError):
            return TypeAdapter(Any)

    def checked(self, value: Any, strict: bool = True) -> Any:
        """The value itself if it fits, or else what it stands for in JSON: a list for a tuple, say."""
        # A default is never refused, even an infinite one that came back from a file.
        if value is self.default or (isinstance(value, float) and repr(value) == repr(self.default)):
            return value
        if _is_finite(value):
            with suppress(ValueError):
                self.adapter.validate_python(value, strict=True)
                return value
            with suppress(ValueError):
                return self.adapter.validate_json(as_json(value), strict=strict)
        raise self._refusal(value)

    def parsed(self, text: str) -> Any:
        text = text.strip()
        if text == as_typed(self.default):
            return self.default
        for reading, is_data in _readings(text, self.default):
            try:
                if is_data:
                    value = self.adapter.validate_json(json.dumps(reading), strict=True)
                else:
                    value = self.adapter.validate_python(reading)
            except ValueError:
                continue
            return self.checked(value)
        is_list = isinstance(self.default, tuple | list)
        raise self._refusal(list(map(_guessed, _items(text))) if is_list else _guessed(text))

    def _refusal(self, value: Any) -> LocatorError:
        """In pydantic's words, with a rule for each type that the setting may have."""
        rules = ["be of its annotated type" if _is_finite(value) else "be finite"]
        try:
            self.adapter.validate_json(as_json(value), strict=True)
        except ValidationError as error:
            value = error.errors()[0]["input"]
            said = [found["msg"] for found in error.errors() if repr(found["input"]) == repr(value)]
            rules = [re.sub(r".*should | after validation.*", "", message) for message in said]
        except ValueError:
            pass
        rule = ", or ".join(dict.fromkeys(rules))
        shown = " ".join(repr(value).split())[:120]
        return LocatorError(f"Bad setting: {self.name} must {rule}, not {shown}.")


def _annotation(cls: type, name: str) -> Any:
    """Resolved alone, so that a name imported only for type checkers spoils no other setting."""
    owner = next(base for base in cls.__mro__ if name in get_annotations(base))
    alone = {"__annotations__": {name: get_annotations(owner)[name]}, "__module__": owner.__module__}
    nested = {key: value for key, value in vars(owner).items() if isinstance(value, type)}
    return get_type_hints(type("Alone", (), alone), localns=nested, include_extras=True)[name]


@cache
def setting_of(cls: Any, name: str) -> Setting:
    (declared,) = (declared for declared in fields(cls) if declared.name == name)
    default = declared.default if declared.default_factory is MISSING else declared.default_factory()
    return Setting(cls, name, default)


class Checked:
    """A base for a frozen dataclass of settings, which then refuses a bad value as it is made."""

    def __post_init__(self) -> None:
        # A subclass that only gives a setting a new default is still held to its base's range.
        for cls in filter(is_dataclass, reversed(type(self).__mro__)):
            for declared in fields(cls):
                if declared.name in get_annotations(cls) and hasattr(self, declared.name):
                    value = setting_of(cls, declared.name).checked(getattr(self, declared.name))
                    object.__setattr__(self, declared.name, value)

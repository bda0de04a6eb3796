"""Settings are checked by their annotations, which pydantic reads."""

import json
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from inspect import get_annotations
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from pydantic import Field, PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from locators.interface import LocatorError
from locators.wording import in_words

Count = Annotated[int, Field(ge=0)]
PositiveCount = Annotated[int, Field(gt=0)]
Amount = Annotated[float, Field(ge=0)]
PositiveAmount = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


def require(condition: bool, rule: str) -> None:
    """For a rule across settings, which no annotation can state."""
    if not condition:
        raise LocatorError(f"Bad setting: {rule}.")


def _json_form(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return value.tolist() if hasattr(value, "tolist") else to_jsonable_python(value)


def as_json(value: Any, allow_nan: bool = True) -> str:
    """Paths, enums and numpy's numbers too. Raises `ValueError` for what JSON cannot hold."""
    try:
        return json.dumps(value, default=_json_form, allow_nan=allow_nan)
    except TypeError as error:
        raise ValueError(error) from None


def is_finite(value: Any) -> bool:
    constants: list[str] = []
    with suppress(ValueError):
        json.loads(as_json(value), parse_constant=constants.append)
    return not constants


def _takes(adapter: TypeAdapter[Any], value: Any) -> bool:
    try:
        adapter.validate_python(value, strict=True)
    except ValidationError:
        return False
    return True


@dataclass(frozen=True)
class Rule:
    """What one setting takes. Of its `adapters`, the first that fits decides.

    Where the annotation is `unknown` to pydantic, no object can be told to be wrong.
    """

    name: str
    default: Any
    adapters: tuple[TypeAdapter[Any], ...]
    unknown: bool

    def checked(self, value: Any, strict: bool = True) -> Any:
        """The value itself if it fits, or else what it stands for in JSON: a list for a tuple, say."""
        # A default is never refused, even an infinite one that came back from a file.
        if value is self.default or (isinstance(value, float) and repr(value) == repr(self.default)):
            return value
        if is_finite(value):
            if any(_takes(adapter, value) for adapter in self.adapters):
                return value
            for adapter in self.adapters:
                with suppress(ValueError):
                    converted = adapter.validate_json(as_json(value), strict=strict)
                    # A user's object must not be swapped for its text.
                    if not (self.unknown and isinstance(converted, str)):
                        return converted
            if self.unknown:
                return value
        raise LocatorError(self.refusal(value))

    def refusal(self, value: Any, items: Any = None) -> str:
        """One line. It also names the first of the value's `items` that is none of the choices."""
        try:
            takes = in_words(self.adapters[-1].json_schema())
        except PydanticUserError:
            takes = "of its annotated type"
        line = f"Bad setting: {self.name} must be {takes}, not {' '.join(repr(value).split())[:120]}."
        try:
            self.adapters[-1].validate_python(value if items is None else items)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "literal_error" and [type(place) for place in first["loc"]] == [int]:
                line += f" Unknown {self.name.removesuffix('s')} {first['input']!r}."
        return line


def _annotation(cls: type, name: str) -> Any:
    """Resolved alone, so that a name imported only for type checkers spoils no other setting."""
    owner = next(base for base in cls.__mro__ if name in get_annotations(base))
    alone = {"__annotations__": {name: get_annotations(owner)[name]}, "__module__": owner.__module__}
    nested = {key: value for key, value in vars(owner).items() if isinstance(value, type)}
    return get_type_hints(type("Alone", (), alone), localns=nested, include_extras=True)[name]


def _type_of(value: Any) -> Any:
    if isinstance(value, tuple | list):
        item = _type_of(value[0]) if value else Any
        return tuple[item, ...] if isinstance(value, tuple) else list[item]  # type: ignore[valid-type]
    return Path if isinstance(value, Path) else type(value)


@cache
def rule_of(cls: Any, name: str) -> Rule:
    """The default's type helps out where the annotation is vague, unknown, or untrue of the default."""
    (declared,) = (declared for declared in fields(cls) if declared.name == name)
    default = declared.default if declared.default_factory is MISSING else declared.default_factory()
    like: tuple[TypeAdapter[Any], ...] = ()
    with suppress(PydanticUserError):
        like = (TypeAdapter(_type_of(default)),)
    hint = () if default is None else like
    try:
        adapter = TypeAdapter(annotation := _annotation(cls, name))
        if annotation in (Any, object, tuple, list):
            return Rule(name, default, (*hint, adapter), False)
        return Rule(name, default, (adapter,) if _takes(adapter, default) else (*like, adapter), False)
    except (AttributeError, NameError, PydanticUserError, SyntaxError, TypeError):
        return Rule(name, default, hint or (TypeAdapter(Any),), True)


class Checked:
    """A base for a frozen dataclass of settings, which then refuses a bad value as it is made."""

    def __post_init__(self) -> None:
        # A subclass that only gives a setting a new default is still held to its base's range.
        for cls in filter(is_dataclass, reversed(type(self).__mro__)):
            for declared in fields(cls):
                if declared.name in get_annotations(cls) and hasattr(self, declared.name):
                    value = rule_of(cls, declared.name).checked(getattr(self, declared.name))
                    object.__setattr__(self, declared.name, value)

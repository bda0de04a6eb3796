"""A setting's value, as it is typed after `--set`. pydantic is imported late, to keep `--help` quick."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from locators import registry
from locators.interface import LocatorError

# An item that a list with commas gives back as it is.
_PLAIN_ITEM = re.compile(r"""(?![\s\[("'])[^,]+(?<!\s)""")
_BRACKETED = re.compile(r"[\[(]([^\[\]()]*)[\])]")
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_ANY_SEPARATOR = re.compile(r"""[\s,+\[\]()"']+""")


def _is_plain(item: Any) -> bool:
    return isinstance(item, str | int | float) and bool(_PLAIN_ITEM.fullmatch(str(item)))


def as_typed(value: Any) -> str:
    """The text that `parse` reads as this value.

    >>> as_typed(("ice cream", "c++")), as_typed(("a,b",)), as_typed(None)
    ('ice cream,c++', '["a,b"]', 'null')
    """
    from locators.checking import as_json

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
        return text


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


def parse(locator: str, setting: str, text: str) -> Any:
    """
    >>> parse("vechtomova", "features", "f1+f4"), parse("vechtomova", "m", "0.5")
    (('f1', 'f4'), 0.5)
    """
    from locators.checking import is_finite

    rule, text = registry.setting_rule(locator, setting), text.strip()
    values = []
    for adapter in rule.adapters:
        for reading, is_data in _readings(text, rule.default):
            with suppress(ValueError):
                values.append(
                    adapter.validate_json(json.dumps(reading), strict=True)
                    if is_data
                    else adapter.validate_python(reading)
                )
    if values and is_finite(values[0]):
        return values[0]
    example = as_typed(registry.default_settings(locator)[setting])
    hint = f" Give --set {locator}.{setting} a value like {example}." if example else ""
    raise LocatorError(rule.refusal(text, _items(text)) + hint)

"""A setting's value, as it is typed after `--set`."""

import json
import math
import re
from typing import Any

from locators import registry
from locators.interface import LocatorError


def as_typed(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def _parse_value(text: str, like: Any) -> Any:
    """Read a value as the type of the setting's default."""
    if isinstance(like, bool):
        return {"true": True, "false": False}[text.lower()]
    if isinstance(like, tuple | list):
        parts = filter(None, re.split(r"""[\s,+\[\]()"']+""", text))
        return tuple(_parse_value(part, like[0] if like else "") for part in parts)
    if isinstance(like, int | float):
        if not math.isfinite(number := type(like)(text)):
            raise ValueError(text)
        return number
    return text if isinstance(like, str) else json.loads(text)


def parse(locator: str, setting: str, text: str) -> Any:
    known = registry.default_settings(locator)
    if setting not in known:
        raise LocatorError(f"{locator} has no setting '{setting}'. It has: {', '.join(known) or 'none'}.")
    words, text = registry.setting_words(locator, setting), text.strip()
    try:
        return text.lower() if text.lower() in words else _parse_value(text, known[setting])
    except (KeyError, ValueError):
        example = " or ".join([as_typed(known[setting]), *words])
        raise LocatorError(
            f"Cannot read --set {locator}.{setting}={text}. Give a value like {example}."
        ) from None

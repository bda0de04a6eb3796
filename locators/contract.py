"""The rules that every answer of a locator must keep."""

import json
import math
from collections.abc import Sequence
from numbers import Integral, Real

from corpora import Text
from locators.interface import Location, LocatorError


def broken_rule(text: Text, location: object) -> str | None:
    """The first rule that the answer breaks, if any."""
    if not isinstance(location, Location):
        return f"the answer must be a Location, not {type(location).__name__}"
    size = len(text.tokens)
    if len(location.scores) != size:
        return f"there must be one score per token, but {size} tokens got {len(location.scores)} scores"
    for score in location.scores:
        if not (isinstance(score, Real) and math.isfinite(score)):
            return f"scores must be finite numbers, but one is {score!r}"
    for index in location.marked:
        if isinstance(index, bool) or not (isinstance(index, Integral) and 0 <= int(index) < size):
            return f"marked indices must be integers from 0 to {size - 1}, but one is {index!r}"
    if len(set(location.marked)) != len(location.marked):
        return "an index must be marked only once"
    if location.not_in_text and location.marked:
        return "an answer that is not in the text must mark nothing"
    if not isinstance(location.sounds_like, str | None):
        return f"sounds_like must be a string or None, not {type(location.sounds_like).__name__}"
    try:
        json.dumps(location.details, allow_nan=False)
    except (TypeError, ValueError) as error:
        return f"details must be JSON ({error})"
    return None


def check_locations(texts: Sequence[Text], locations: object, names: Sequence[str]) -> None:
    """Raise a LocatorError that names the first text whose answer breaks a rule."""
    if not isinstance(locations, Sequence) or len(locations) != len(texts):
        got = len(locations) if isinstance(locations, Sequence) else type(locations).__name__
        raise LocatorError(f"locate must return a list of one Location per text: {len(texts)}, not {got}.")
    for name, text, location in zip(names, texts, locations, strict=True):
        if rule := broken_rule(text, location):
            raise LocatorError(f"Text {name}: {rule}.")

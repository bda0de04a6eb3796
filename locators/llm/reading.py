"""From a reply to the words that it names."""

import json
import re
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any

from corpora import Text
from locators.interface import Location
from locators.llm.replies import Reply
from locators.words import location_of

TROUBLES = ("refused", "cut_off", "too_long", "unreadable", "not_in_text")
_END_OF_REASONING = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_START_OF_REASONING = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
_OBJECT = re.compile(r'\{\s*"')
_START_OF_ANSWER = re.compile(r'"pun"\s*:', re.IGNORECASE)
# Each try may read to the end of the reply.
_OBJECTS_TRIED = 100


def outside_reasoning(content: str) -> str:
    return _START_OF_REASONING.split(_END_OF_REASONING.split(content)[-1])[0]


def last_answer(content: str) -> dict[str, Any] | None:
    """The last JSON object with a `pun`, outside any reasoning, which may hold drafts.

    >>> last_answer('Not {"pun": "grape"}, but ```json {"Pun": "whine"} ```')
    {'pun': 'whine'}
    """
    final = outside_reasoning(content)
    for start in reversed(deque(_OBJECT.finditer(final), _OBJECTS_TRIED)):
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder(strict=False).raw_decode(final, start.start())
            if "pun" in (fields := {name.lower(): value for name, value in found.items()}):
                return fields
    return None


def whole_answer(reply: Reply) -> dict[str, Any] | None:
    """A reply may be cut off after its answer. If it had begun another, the earlier one was a draft."""
    if not reply.cut_off:
        return last_answer(reply.content)
    final = outside_reasoning(reply.content)
    starts = [start.start() for start in _START_OF_ANSWER.finditer(final)]
    if not starts:
        return None
    last_object = final.rfind("{", 0, starts[-1])
    return last_answer(final[last_object:])


def _phrases(value: Any) -> list[str] | None:
    """None for what is not words."""
    given = [] if value is None else value if isinstance(value, list) else [value]
    return given if all(isinstance(phrase, str) for phrase in given) else None


def read(text: Text, reply: Reply) -> Location:
    """Its `details` have the words as the model gave them, and any of the TROUBLES.

    A reply without an answer counts as a wrong word, so that it is never right on a text without a pun.
    """
    answer = whole_answer(reply)
    phrases = _phrases(answer["pun"]) if answer else None
    met = {"refused": reply.refused, "cut_off": reply.cut_off and not answer, "too_long": reply.too_long}
    if any(met.values()) or answer is None or phrases is None:
        trouble = next(filter(met.get, met), "unreadable")
        return Location([0.0] * len(text.tokens), [], {"trouble": trouble}, not_in_text=True)
    location = location_of(text.tokens, phrases, text.language)
    like = " ".join(_phrases(answer.get("sounds_like")) or []) or None
    details = {"pun": " ".join(phrases) or None, "sounds_like": like}
    if location.not_in_text:
        details["trouble"] = "not_in_text"
    return replace(location, details=details, sounds_like=like if location.marked else None)

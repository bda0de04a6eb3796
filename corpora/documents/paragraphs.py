"""What every format is read into."""

import re
from collections.abc import Sequence
from typing import NamedTuple

CLOSING_QUOTES = "\"'”’»)\\]"
STOP_AT_END = re.compile(rf"[.!?…。！？][{CLOSING_QUOTES} ]{{0,4}}$")
_ADDRESS = re.compile(r"\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\"'”]")


class TextLine(NamedTuple):
    """`text` starts at `column` of the file's line `number`. `time` is when its subtitle appears."""

    text: str
    number: int
    time: str | None = None
    column: int = 0


class Paragraph(NamedTuple):
    """Lines that run on from one to the next.

    One that `is_item` is an entry of a list or a table, such as a joke. One that `may_answer` can be the
    answer to a question that ends the paragraph before it.
    """

    lines: Sequence[TextLine]
    is_item: bool = False
    may_answer: bool = True


def tidied(text: str) -> str:
    """Without web addresses, and with single spaces."""
    return " ".join(_ADDRESS.sub("", text).split())


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """Without the matches, but with their line breaks, so that every line keeps its number."""
    return pattern.sub(lambda match: "\n" * match[0].count("\n"), text)

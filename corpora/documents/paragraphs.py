"""What every format is read into."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

_ADDRESS = re.compile(r"\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\"'”]")
# A soft hyphen that ends a line stays, since it says that the word goes on.
_SOFT_HYPHEN = re.compile(r"\u00ad\s*+(?=\S)")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_HYPHENS = {0x2010: "-", 0x2011: "-"}
# Marks of direction, spaces of no width, and the byte order marks of files that were joined.
_INVISIBLE = [0x061C, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, *range(0x2066, 0x206A), 0xFEFF]
_AS_TYPED = {**_LIGATURES, **_HYPHENS, **dict.fromkeys(_INVISIBLE, "")}


class Unreadable(Exception):
    """A format's reader refuses a file. The message has the cause and the remedy, but not the file's name."""


class Kind(Enum):
    TEXT = auto()
    HEADING = auto()
    # Of a list or a table.
    ENTRY = auto()
    # What one speaker of a play or an interview says.
    SPEECH = auto()
    # It stands outside the flow of the text, as a footnote, a stage direction or a box's title does.
    ASIDE = auto()
    PAGE_BREAK = auto()


class TextLine(NamedTuple):
    """`text` starts at `column` of the file's line `number`. `time` is when its subtitle appears."""

    text: str
    number: int
    time: str | None = None
    column: int = 0

    def part(self, start: int, end: int | None = None) -> "TextLine":
        """Without the spaces around it."""
        text = self.text[start:end]
        indent = len(text) - len(text.lstrip())
        return self._replace(text=text.strip(), column=self.column + start + indent)


class Block(NamedTuple):
    """Lines with no blank line between them. In one that `is_flowed`, no line break means anything."""

    lines: Sequence[TextLine]
    kind: Kind = Kind.TEXT
    is_flowed: bool = False


class Paragraph(NamedTuple):
    """Lines that run on from one to the next.

    One that `is_item` is a text of its own, such as a joke in a list or a table. One that `may_answer` can be
    the answer to a question that ends the paragraph before it.
    """

    lines: Sequence[TextLine]
    is_item: bool = False
    may_answer: bool = True
    kind: Kind = Kind.TEXT


def tidied(text: str) -> str:
    """Without web addresses and invisible characters, and with single spaces."""
    if not text.isascii():
        text = _SOFT_HYPHEN.sub("", text.translate(_AS_TYPED))
    return " ".join(_ADDRESS.sub("", text).split())


def line_breaks(match: re.Match[str]) -> str:
    """What stands in for removed text, so that every line after it keeps its number."""
    return "\n" * match[0].count("\n")

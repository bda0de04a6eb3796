"""Plain text: a book, a play, a poem, or one joke a line."""

import re
from collections.abc import Iterable, Iterator

from corpora.documents import prose
from corpora.documents.pages import FORM_FEED
from corpora.documents.paragraphs import Block, Paragraph, TextLine, tidied

_LINE = re.compile(r".*\n|.+")
_ITALICS = re.compile(r"(?<![^\W_])_+|_++(?![^\W_])")
# The number of a note or a page, as in [3] and [Pg 12].
_MARK = re.compile(r"(?<=\S)\[\d{1,3}\]|\[(?i:pg|page|p[aá]g|p)\.? ?\d+\]|\{\d{1,4}\}")
_NUMBER_IN_MARGIN = re.compile(r"^ {0,8}\d{1,3}(?: {3,}|\t)(?=\w)|(?<=\S)(?: {3,}+|\t++)\d{1,4}\s*$")


def _blocks(rows: Iterable[str]) -> Iterator[Block]:
    lines: list[TextLine] = []
    for number, row in enumerate(rows, 1):
        line = TextLine(row, number).part(0)
        if FORM_FEED in row[: line.column]:
            lines.append(TextLine(FORM_FEED, number))
        if line.text:
            lines.append(line)
        elif lines:
            yield Block(tuple(lines))
            lines = []
    if lines:
        yield Block(tuple(lines))


def as_typed(rows: Iterable[str]) -> list[Paragraph]:
    """Nothing within a line is changed, so a place in a paragraph leads back to a column."""
    return prose.paragraphs(_blocks(rows), expect_wrapping=False)


def _without_marks(row: str) -> str:
    text = tidied(_MARK.sub("", _ITALICS.sub("", _NUMBER_IN_MARGIN.sub("", row))))
    return FORM_FEED + text if row.lstrip(" ").startswith(FORM_FEED) else text


def read(text: str) -> list[Paragraph]:
    """Without the underscores of _italics_, and the numbers of notes and verses."""
    return as_typed(_without_marks(row[0]) for row in _LINE.finditer(text))

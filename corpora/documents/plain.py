"""Plain text: a book, a play, a poem, or one joke a line."""

import re
from collections.abc import Iterable, Iterator

from corpora.documents import prose, signs
from corpora.documents.pages import FORM_FEED
from corpora.documents.paragraphs import Block, Paragraph, TextLine, tidied

_LINE = re.compile(r".*\n|.+")
_ITALICS = re.compile(r"(?<![^\W_])_+|_++(?![^\W_])")
# The mark of a note, a page or a time, as in [3], [Pg 12] and (00:07).
_MARK = re.compile(
    r"(?:^|(?<=\S))\[\d{1,3}\]|(?<=[^\W\d_]{3}|..[.,;!?”\"])[¹²³⁰⁴-⁹]+|^[¹²³⁰⁴-⁹]+"
    r"|\[(?i:pg|page|p[aá]g|p)\.? ?\d+\]|\{\d{1,4}\}|(?<=[^\s\"“'‘(])\[[A-Z]\]"
    r"|[\[(](?:00|\d\d?:\d\d):\d\d[\])]|\[\d\d?:\d\d\]"
)
# The date and time before the sender's name, in a chat that was saved.
_SENT_AT = re.compile(
    r"^\W{0,2}\d{1,4}[./-]\d\d?[./-]\d{1,4},? \d\d?:\d\d(?::\d\d)?(?:\s?(?i:[ap]m))?\]?"
    r"(?: -)? (?=[^:]{1,40}: )"
)
_QUOTED_IN_MAIL = re.compile(r"^(?:> ?)+")
_NUMBER_IN_MARGIN = re.compile(r"^ {0,8}\d{1,3}(?: {3,}|\t)(?=\w)|(?<=\S)(?: {3,}+|\t++)\d{1,4}\s*$")


def _blocks(rows: Iterable[str]) -> Iterator[Block]:
    lines: list[TextLine] = []
    for number, row in enumerate(rows, 1):
        column = 0
        for part in row.split(FORM_FEED):
            if column:
                lines.append(TextLine(FORM_FEED, number))
            if part.strip():
                lines.append(TextLine(part, number, column=column).part(0))
            column += len(part) + 1
        if lines and not row.strip():
            yield Block(tuple(lines))
            lines = []
    if lines:
        yield Block(tuple(lines))


def as_typed(rows: Iterable[str]) -> list[Paragraph]:
    """Nothing within a line is changed, so a place in a paragraph leads back to a column."""
    return prose.paragraphs(_blocks(rows), expect_wrapping=False)


def _without_marks(row: str) -> str:
    verse, has_number = _NUMBER_IN_MARGIN.subn("", row)
    if has_number and not signs.looks_like_title(verse.strip()):  # a page's header is known by its number
        row = verse
    for pattern in (_SENT_AT, _QUOTED_IN_MAIL, _ITALICS, _MARK):
        row = pattern.sub("", row)
    return FORM_FEED.join(map(tidied, row.split(FORM_FEED)))


def read(text: str) -> list[Paragraph]:
    """Without the underscores of _italics_, the numbers of notes and verses, and the dates of messages."""
    return as_typed(_without_marks(row[0]) for row in _LINE.finditer(text))

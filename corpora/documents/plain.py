"""Plain text: a book, or one joke a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from corpora.documents import layout
from corpora.documents.paragraphs import Paragraph, TextLine, tidied

_GUTENBERG = r"(?m)^\*\*\* ?{} OF TH(?:E|IS) PROJECT GUTENBERG.*"
_LINE = re.compile(r".*\n|.+")
_ITALICS = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")


def as_typed(lines: Iterable[str], first_number: int = 1) -> Iterator[Paragraph]:
    """Nothing within a line is changed, so a place in a paragraph leads back to a column."""
    stripped = (
        TextLine(line.strip(), number, column=len(line) - len(line.lstrip()))
        for number, line in enumerate(lines, first_number)
    )
    blocks = groupby(stripped, lambda line: bool(line.text))
    return layout.paragraphs([list(block) for is_filled, block in blocks if is_filled])


def read(text: str) -> Iterator[Paragraph]:
    """Project Gutenberg's header and licence are left out, and so are the underscores of _italics_."""
    header, licence = (re.search(_GUTENBERG.format(edge), text) for edge in ("START", "END"))
    start, end = header.end() if header else 0, licence.start() if licence else len(text)
    lines = (tidied(_ITALICS.sub("", line[0])) for line in _LINE.finditer(text, start, end))
    return as_typed(lines, text.count("\n", 0, start) + 1)

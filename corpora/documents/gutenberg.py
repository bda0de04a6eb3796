"""Project Gutenberg's header and licence, around each book of a file."""

import re
from collections.abc import Iterator, Sequence

from corpora.documents.paragraphs import Block, TextLine

_START = re.compile(r"(?i)\*+ ?START OF TH(?:E|IS) PROJECT GUTENBERG|\*END\*? ?THE SMALL PRINT")
_END = re.compile(
    r"(?i)\*+ ?END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG|END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG"
)
_HEADER = re.compile(r"(?i)\W*(?:The )?Project Gutenberg(?:'s| E-?(?:book|text))")
_END_OF_LICENCE = re.compile(r"hear about new eBooks\.$")


def _notices(lines: Sequence[TextLine]) -> Iterator[range]:
    """The places of the lines to leave out."""
    # A header runs from the file's start, or from the line that names the book.
    notice_from: int | None = 0
    has_ended = False
    is_named = False
    for index, line in enumerate(lines):
        if _START.match(line.text):
            # A long title takes the mark over two lines.
            is_wrapped = (
                "*" not in line.text[-3:] and index + 1 < len(lines) and "***" in lines[index + 1].text
            )
            yield range(index if notice_from is None else notice_from, index + 1 + is_wrapped)
            notice_from = None
            has_ended = False
            is_named = False
        elif _END.match(line.text) and not has_ended:
            notice_from = index
            has_ended = True
        elif _HEADER.match(line.text) and not (has_ended or is_named):
            notice_from = index
            is_named = True
        elif has_ended and _END_OF_LICENCE.search(line.text):
            yield range(notice_from or 0, index + 1)
            notice_from = None
            has_ended = False
    if has_ended:
        yield range(notice_from or 0, len(lines))


def without_notices(blocks: Sequence[Block]) -> Sequence[Block]:
    lines = [line for block in blocks for line in block.lines]
    left_out = {index for notice in _notices(lines) for index in notice}
    if not left_out:
        return blocks
    kept = []
    start = 0
    for block in blocks:
        if rest := [line for index, line in enumerate(block.lines, start) if index not in left_out]:
            kept.append(block._replace(lines=rest))
        start += len(block.lines)
    return kept

"""Which line breaks only wrap a paragraph, and which end a heading or an entry of a list."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from corpora.documents.paragraphs import STOP_AT_END, Paragraph, TextLine

# Lines with no blank line between them.
Block = Sequence[TextLine]

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_STOP = re.compile(r"[.!?]")
_FIRST_WORD = re.compile(r"[\"'“‘«(]*(\w+)")
# Hardly any English or Portuguese sentence ends so.
_UNFINISHED = re.compile(
    r"(?:[,;]|\w-|(?i:\b(?:the|an|and|but|or|my|uma|que|(?:mrs?|dr|sra?)\.))"
    r"| (?:[aoe]|of|to|that|with|de|com))$"
)
_ANSWER = re.compile(r"[AR]:|Because\b|Porque\b")
# Most lines of wrapped prose visibly run on, and hardly any of a list.
_RUNNING_ON_IF_WRAPPED = 0.25
# A block has few line breaks to judge by, so its document counts as this many more.
_WEIGHT_OF_DOCUMENT = 2
_USUAL_WIDTHS = range(60, 81)
_NEARLY_FULL = 0.6
_MOST_LINES_TO_A_STOP = 10
_LONGEST_ITEM, _ITEMS_IN_A_LIST = 250, 0.95


def _starts_in_lower_case(line: TextLine) -> bool:
    first = _FIRST_WORD.match(line.text)
    return bool(first and first[1].islower())


def _runs_on(block: Block) -> list[bool]:
    """For each line break, whether a sentence visibly goes on after it."""
    stops = sum(bool(_STOP.search(line.text)) for line in block)
    # A list may be typed without capitals or full stops.
    case_tells = len(block) <= _MOST_LINES_TO_A_STOP * stops or (
        len(block) == 2 and not _starts_in_lower_case(block[0])
    )
    return [
        bool(_UNFINISHED.search(line.text[-6:]))
        or (
            not STOP_AT_END.search(line.text)
            and (
                (case_tells and _starts_in_lower_case(after))
                or (len(line.text) in _USUAL_WIDTHS and _ends_paragraph(after, block))
            )
        )
        for line, after in pairwise(block)
    ]


def _ends_paragraph(line: TextLine, block: Block) -> bool:
    return line is block[-1] and line.text.rstrip("\"'”’»").endswith(".")


def _unwrapped(block: Block, runs_on: Sequence[bool]) -> Iterator[list[TextLine]]:
    """A bullet starts a new paragraph, and so does the line after one that had room for its first word."""
    width, lines = max(len(line.text) for line in block), [block[0]]
    for (line, after), is_unfinished in zip(pairwise(block), runs_on, strict=True):
        is_full = len(line.text) + len(after.text.partition(" ")[0]) >= _NEARLY_FULL * width
        if not is_unfinished and (_BULLET.match(after.text) or not is_full):
            yield lines
            lines = []
        lines.append(after)
    yield lines


def _without_bullet(line: TextLine) -> TextLine:
    size = bullet.end() if (bullet := _BULLET.match(line.text)) else 0
    return line._replace(text=line.text[size:], column=line.column + size)


def paragraphs(blocks: Sequence[Block], expect_wrapping: bool = False) -> Iterator[Paragraph]:
    """A wrapped block is joined, and in any other each line stands alone."""
    running_on = list(map(_runs_on, blocks))
    breaks = sum(map(len, running_on))
    usual = 1.0 if expect_wrapping else sum(map(sum, running_on)) / max(breaks, 1)
    sizes = [len(line.text) for block in blocks for line in block]
    is_list = (
        len(sizes) > 2
        and usual < _RUNNING_ON_IF_WRAPPED
        and sum(size <= _LONGEST_ITEM for size in sizes) >= _ITEMS_IN_A_LIST * len(sizes)
    )
    for block, runs_on in zip(blocks, running_on, strict=True):
        share = (sum(runs_on) + _WEIGHT_OF_DOCUMENT * usual) / (len(runs_on) + _WEIGHT_OF_DOCUMENT)
        is_wrapped = share >= _RUNNING_ON_IF_WRAPPED
        for first, *others in _unwrapped(block, runs_on) if is_wrapped else ([line] for line in block):
            lines = [_without_bullet(first), *others]
            # A headline or a heading has no full stop, and a riddle brings its own question.
            may_answer = (
                bool(STOP_AT_END.search(lines[-1].text) or _ANSWER.match(lines[0].text))
                or (len(block) == 2 and first is block[1])
            ) and not (is_list and "?" in first.text)
            yield Paragraph(lines, is_list and not is_wrapped, may_answer)

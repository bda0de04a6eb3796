"""Which line breaks only wrap a paragraph or end a verse, and which end a heading or an entry of a list."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from corpora.documents import signs
from corpora.documents.paragraphs import Block, Kind, Paragraph, TextLine

Lines = Sequence[TextLine]

_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_STOP = re.compile(r"[.!?]")
_ANSWER = re.compile(r"[AR]:|Because\b|Porque\b")
# Most lines of wrapped prose visibly run on, and hardly any of a list.
_RUNNING_ON_IF_WRAPPED = 0.25
# A block has few line breaks to judge by, so its document counts as this many more.
_WEIGHT_OF_DOCUMENT = 2
_USUAL_WIDTHS = range(60, 81)
_NARROWEST = 20
_WIDEST = 120
_NEARLY_FULL = 0.6
_MOST_LINES_TO_A_STOP = 10
_LONGEST_VERSE = 80
_LINES_OF_A_STANZA = 8
_LINKED_IF_VERSE = 0.15
_LONGEST_ITEM = 250
_ITEMS_IN_A_LIST = 0.95
# Fewer short paragraphs are more likely a short story.
_FEWEST_SPACED_ITEMS = 10


def _ends_with_full_stop(line: TextLine) -> bool:
    return line.text.rstrip("\"'”’»").endswith((".", "!"))


def _has_room(line: TextLine, after: TextLine, width: float) -> bool:
    """Whether the next line's first word would have fitted."""
    return len(line.text) + len(after.text.partition(" ")[0]) < width


def _starts_entry(line: TextLine, after: TextLine) -> bool:
    """Whether a bullet starts `after`, and not a dash that was wrapped there."""
    is_dash = after.text.startswith("- ") and signs.starts_in_lower_case(after.text[2:])
    is_open = line.text[-1].isalnum() and len(line.text) >= _NARROWEST and not _BULLET.match(line.text)
    return bool(_BULLET.match(after.text)) and not (is_dash and is_open)


def _is_filled(lines: Lines) -> bool:
    """Whether a program wrapped these lines, which end a sentence."""
    width = max(len(line.text) for line in lines)
    if len(lines) < 3 or width > _WIDEST or not signs.ends_sentence(lines[-1].text):
        return False
    return not any(_has_room(line, after, width) for line, after in pairwise(lines))


def is_verse(lines: Lines) -> bool:
    """Sentences run over its lines, though each may start with a capital and end with no comma."""
    if any(len(line.text) > _LONGEST_VERSE or _BULLET.match(line.text) for line in lines):
        return False
    open_ends = [pair for pair in pairwise(lines) if not signs.ends_sentence(pair[0].text)]
    titles = sum(signs.looks_like_title(line.text) for line, _ in open_ends)
    if 2 * titles >= len(open_ends) or not any(_STOP.search(line.text) for line in lines):
        return False
    links = sum(
        signs.is_unfinished(line.text) or signs.starts_with_connective(after.text)
        for line, after in open_ends
    )
    if links >= _LINKED_IF_VERSE * (len(lines) - 1):
        return True
    is_mostly_open = 2 * len(open_ends) > len(lines) - 1
    return len(lines) <= _LINES_OF_A_STANZA and is_mostly_open and _ends_with_full_stop(lines[-1])


def _starts_with_title(lines: Lines) -> bool:
    first = lines[0].text
    if not signs.may_be_title(first) or signs.starts_with_connective(lines[1].text):
        return False
    width = max(len(line.text) for line in lines)
    return _has_room(lines[0], lines[1], _NEARLY_FULL * width) or signs.is_chapter(first)


def _runs_on(block: Block) -> list[bool]:
    """For each line break, whether a sentence visibly goes on after it."""
    lines = block.lines
    if block.is_flowed or len(lines) == 1:
        return [True] * (len(lines) - 1)
    stops = sum(bool(_STOP.search(line.text)) for line in lines)
    # A list may be typed without capitals or full stops.
    case_tells = len(lines) <= _MOST_LINES_TO_A_STOP * stops or (
        len(lines) == 2 and not signs.starts_in_lower_case(lines[0].text)
    )
    only_stops_end = is_verse(lines) or _is_filled(lines)
    has_title = _starts_with_title(lines)
    runs_on = []
    for line, after in pairwise(lines):
        if signs.is_unfinished(line.text):
            runs_on.append(True)
        elif signs.ends_sentence(line.text) or _starts_entry(line, after):
            runs_on.append(False)
        elif case_tells and signs.starts_in_lower_case(after.text.removeprefix("- ")):
            runs_on.append(True)
        elif only_stops_end:
            runs_on.append(not (has_title and line is lines[0]))
        else:
            is_last = after is lines[-1] and _ends_with_full_stop(after)
            runs_on.append(is_last and len(line.text) in _USUAL_WIDTHS)
    return runs_on


def _unwrapped(block: Lines, runs_on: Sequence[bool]) -> Iterator[list[TextLine]]:
    """A bullet starts a new paragraph, and so does the line after a short one that may end a paragraph."""
    width = max(len(line.text) for line in block)
    lines = [block[0]]
    for (line, after), is_unfinished in zip(pairwise(block), runs_on, strict=True):
        is_short = _has_room(line, after, _NEARLY_FULL * width)
        is_alone = len(lines) == 1 or signs.ends_sentence(lines[-2].text)
        may_be_heading = is_alone and ". " not in line.text and not signs.ends_in_preposition(line.text)
        is_mid_sentence = not (signs.ends_sentence(line.text) or may_be_heading)
        if not is_unfinished and (_starts_entry(line, after) or (is_short and not is_mid_sentence)):
            yield lines
            lines = []
        lines.append(after)
    yield lines


def _without_bullet(line: TextLine) -> TextLine:
    bullet = _BULLET.match(line.text)
    return line.part(bullet.end()) if bullet else line


def _is_list(blocks: Sequence[Block], running_on: Sequence[Sequence[bool]]) -> bool:
    """Whether the document has one text a line, such as a joke."""
    lines = [line.text for block in blocks for line in block.lines]
    breaks = sum(map(len, running_on))
    if len(lines) < 3 or sum(map(sum, running_on)) >= _RUNNING_ON_IF_WRAPPED * max(breaks, 1):
        return False
    if any(block.kind is Kind.SPEECH for block in blocks):
        return False
    if 2 * breaks >= len(lines) - 1:
        return sum(len(line) <= _LONGEST_ITEM for line in lines) >= _ITEMS_IN_A_LIST * len(lines)
    if len(lines) < _FEWEST_SPACED_ITEMS or any(block.kind is Kind.HEADING for block in blocks):
        return False
    items = sum(len(line) <= _LONGEST_ITEM and len(_STOP.findall(line)) <= 2 for line in lines)
    return items >= _ITEMS_IN_A_LIST * len(lines) and not any(map(signs.is_chapter, lines))


def _may_answer(lines: Lines, block: Block, is_list: bool) -> bool:
    """A headline or a heading has no full stop, and a riddle brings its own question."""
    if block.kind in (Kind.HEADING, Kind.ASIDE) or (is_list and "?" in lines[0].text):
        return False
    if block.kind is Kind.SPEECH or any(_STOP.search(line.text) for line in lines[:-1]):
        return True
    is_second_of_two = len(block.lines) == 2 and lines[0].number == block.lines[1].number
    return signs.ends_sentence(lines[-1].text) or bool(_ANSWER.match(lines[0].text)) or is_second_of_two


def paragraphs(blocks: Sequence[Block], expect_wrapping: bool) -> Iterator[Paragraph]:
    """A wrapped block is joined, and in any other each line stands alone."""
    running_on = [_runs_on(block) if len(block.lines) > 1 else () for block in blocks]
    breaks = sum(map(len, running_on))
    usual = 1.0 if expect_wrapping else sum(map(sum, running_on)) / max(breaks, 1)
    is_list = _is_list(blocks, running_on)
    for block, runs_on in zip(blocks, running_on, strict=True):
        share = (sum(runs_on) + _WEIGHT_OF_DOCUMENT * usual) / (len(runs_on) + _WEIGHT_OF_DOCUMENT)
        if share >= _RUNNING_ON_IF_WRAPPED or 2 * sum(runs_on) >= len(runs_on):
            groups = _unwrapped(block.lines, runs_on)
        else:
            groups = ([line] for line in block.lines)
        for first, *others in groups:
            kind = block.kind
            if kind is Kind.TEXT and _BULLET.match(first.text):
                kind = Kind.ENTRY
            lines = (first if kind is Kind.HEADING else _without_bullet(first), *others)
            yield Paragraph(lines, is_list and not others, _may_answer(lines, block, is_list), kind)

"""Text that was set in pages or stanzas: a sentence goes on past a blank line, a page number or a note."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from corpora.documents import layout, signs
from corpora.documents.paragraphs import Block, Kind, Paragraph, TextLine

FORM_FEED = "\f"
_PAGE_NUMBER = re.compile(
    r"\f|\d{1,3}\.?|[ivx]{2,5}|[-–—\[({<~|·•*=]+ ?(?:\d{1,4}|[ivx]{1,5}) ?[-–—\])}>~|·•*=]+"
    r"|\d{1,4} ?(?:/|of|de) ?\d{1,4}"
    r"|[-–—\[(= ]*(?i:page|pg|p|p[aá]g|p[aá]gina)\.? ?\d{1,4}(?: ?(?:/|of|de) ?\d{1,4})?[-–—\])= ]*"
)
_NUMBER_AT_EDGE = re.compile(r"^\d{1,4}\b[ |·•–—-]*|[ |·•–—-]*\b(?:(?i:page|p[aá]gina) )?\d{1,4}$")
_RULE = re.compile(r"[-_=*~ ]+")
# A page number, a footer, a header and a few notes.
_MOST_INTERRUPTIONS = 6
# A shorter line without a stop may be a heading, even before lower case.
_SHORTEST_BROKEN_LINE = 25
_MOST_VERSES = 14
_NEARLY_FULL = 0.7
_LONGEST_HEADER = 80


def _page_numbers(lines: Sequence[TextLine]) -> set[TextLine]:
    """Also any number that starts a page, and a numbered header in capitals that cuts into a sentence."""
    numbers = {line for line in lines if _PAGE_NUMBER.fullmatch(line.text)}
    for line, after in pairwise(lines):
        is_header = line.text.isupper() and line is not lines[0] and _NUMBER_AT_EDGE.search(line.text)
        if is_header and signs.starts_in_lower_case(after.text):
            numbers.add(line)
        if line.text == FORM_FEED and after.text.isdecimal():
            numbers.add(after)
    return numbers


def _stands_out(line: TextLine, lines: Sequence[TextLine]) -> bool:
    """A full line of text may be all names, and so look like a title too."""
    if len(lines) == 1 or not signs.looks_like_title(line.text):
        return False
    if line.text.isupper():
        return not all(one.text.isupper() for one in lines)
    return len(line.text) < _NEARLY_FULL * max(len(one.text) for one in lines)


def _page(block: Block, lines: list[TextLine], follows_break: bool, precedes_break: bool) -> Iterator[Block]:
    """A header or a footer may touch the text."""
    if follows_break and _stands_out(lines[0], lines):
        yield block._replace(lines=[lines.pop(0)])
    if precedes_break and _stands_out(lines[-1], lines):
        yield block._replace(lines=lines[:-1])
        lines = lines[-1:]
    yield block._replace(lines=lines)


def cut_at_breaks(blocks: Iterable[Block]) -> Iterator[Block]:
    """A page number or a form feed becomes a block of its own."""
    for block in blocks:
        is_one_text = block.kind is not Kind.TEXT or (block.is_flowed and len(block.lines) > 1)
        if is_one_text or not (numbers := _page_numbers(block.lines)):
            yield block
            continue
        runs = [(is_break, list(lines)) for is_break, lines in groupby(block.lines, numbers.__contains__)]
        for index, (is_break, lines) in enumerate(runs):
            if is_break:
                yield Block(lines[:1], Kind.PAGE_BREAK)
            else:
                yield from _page(block, lines, index > 0, index < len(runs) - 1)


def _title(paragraph: Paragraph) -> str:
    """Without its page number, if the paragraph could be a page's header or footer."""
    text = paragraph.lines[0].text
    if len(paragraph.lines) > 1 or paragraph.kind not in (Kind.TEXT, Kind.HEADING):
        return ""
    return _NUMBER_AT_EDGE.sub("", text) if signs.may_be_title(text) else ""


def _running_heads(paragraphs: Sequence[Paragraph]) -> dict[int, str]:
    """By their places: the titles that stand at the edge of several pages."""
    at_edges = {}
    for index, paragraph in enumerate(paragraphs):
        text = paragraph.lines[0].text
        if not (title := _title(paragraph)) or signs.is_chapter(text):
            continue
        nearby = paragraphs[max(index - 1, 0) : index + 2]
        is_numbered = title != text and " " in title and signs.looks_like_title(title)
        if is_numbered or any(one.kind is Kind.PAGE_BREAK for one in nearby):
            at_edges[index] = title
    counts = Counter(at_edges.values())
    return {index: title for index, title in at_edges.items() if counts[title] > 1}


def _is_furniture(paragraph: Paragraph, last: str) -> bool:
    """Whether it would be a page's, if it cut into the sentence that the line `last` leaves open."""
    text = paragraph.lines[0].text
    if paragraph.kind is Kind.PAGE_BREAK or _RULE.fullmatch(text):
        return True
    if len(paragraph.lines) > 1 or paragraph.kind not in (Kind.TEXT, Kind.HEADING):
        return False
    if text.isupper():
        return not last.isupper() and len(text) <= _LONGEST_HEADER
    title = _title(paragraph)
    return bool(title) and (title != text or signs.looks_like_title(title))


def _cutting_in(between: Sequence[Paragraph], last: str) -> Iterator[Paragraph]:
    """What is worth reading of it. A title is a page's only if a number or a break says so."""
    is_new_page = any(one.kind is Kind.PAGE_BREAK for one in between)
    for one in between:
        if not (_is_furniture(one, last) and (is_new_page or _NUMBER_AT_EDGE.search(one.lines[0].text))):
            yield one._replace(kind=Kind.ASIDE)


def _are_notes_and_header(between: Sequence[Paragraph], last: str) -> bool:
    """Whole sentences may stand at the foot of one page, and only a title at the top of the next."""
    top = next(index for index, one in enumerate(between) if one.kind is Kind.PAGE_BREAK)
    notes = (signs.ends_sentence(one.lines[-1].text) or _is_furniture(one, last) for one in between[:top])
    titles = (bool(_title(one)) or _is_furniture(one, last) for one in between[top:])
    return all(notes) and all(titles)


def _goes_on(lines: Sequence[TextLine], after: Paragraph, between: Sequence[Paragraph]) -> bool:
    """Whether `after` continues the sentence that `lines` leave open."""
    last = lines[-1].text
    is_lower = signs.starts_in_lower_case(after.lines[0].text)
    is_new_page = any(one.kind is Kind.PAGE_BREAK for one in between)
    is_open = signs.is_unfinished(last) or (is_new_page and signs.ends_in_preposition(last))
    is_text = len(lines) > 1 or len(last) >= _SHORTEST_BROKEN_LINE or is_open
    is_cut_by_page = is_new_page and is_lower
    # A screenplay names the speaker again on the new page.
    may_go_on = after.kind is Kind.TEXT or (after.kind is Kind.SPEECH and is_cut_by_page)
    if not may_go_on or not (is_text or is_cut_by_page):
        return False
    if not all(one.kind is Kind.ASIDE or _is_furniture(one, last) for one in between):
        return is_cut_by_page and _are_notes_and_header(between, last)
    if is_lower:
        # A list may be typed without capitals, and with blank lines.
        return is_new_page or signs.is_unfinished(last) or not all(one.text.islower() for one in lines[:3])
    if _is_furniture(after, last) or signs.is_chapter(after.lines[0].text):
        return False
    if is_new_page:
        return len(lines) > 1 or not signs.looks_like_title(last)
    is_next_stanza = len(lines) > 1 and len(after.lines) > 1 and (last[-1].isalpha() or last[-1] in ",;")
    return signs.ends_mid_phrase(last) or (is_next_stanza and not between)


def _next_part(lines: Sequence[TextLine], following: Sequence[Paragraph]) -> int | None:
    """The place in `following` of the paragraph that goes on from `lines`, if one does."""
    last = lines[-1].text
    if signs.ends_sentence(last) and not signs.ends_mid_phrase(last):
        return None
    fitting = [index for index, after in enumerate(following) if _goes_on(lines, after, following[:index])]
    # A note at the foot of the page may fit too, but only the rest of the sentence is in lower case.
    in_lower_case = [index for index in fitting if signs.starts_in_lower_case(following[index].lines[0].text)]
    return next(iter(in_lower_case + fitting), None)


def _verses(paragraphs: Sequence[Paragraph]) -> list[TextLine]:
    """The first sentence of these paragraphs, if it is verse with a paragraph for each line."""
    lines: list[TextLine] = []
    for paragraph in paragraphs:
        line = paragraph.lines[0]
        if len(paragraph.lines) > 1 or paragraph.kind is not Kind.TEXT or signs.looks_like_title(line.text):
            return []
        lines.append(line)
        if signs.ends_sentence(line.text):
            is_linked = any(signs.starts_with_connective(line.text) for line in lines[1:])
            return lines if is_linked and layout.is_verse(lines) else []
    return []


def _without_running_heads(paragraphs: Sequence[Paragraph]) -> list[Paragraph]:
    heads = _running_heads(paragraphs)
    return [
        paragraph._replace(kind=Kind.PAGE_BREAK) if index in heads else paragraph
        for index, paragraph in enumerate(paragraphs)
    ]


def rejoined(paragraphs: Sequence[Paragraph]) -> Iterator[Paragraph]:
    """Without the pages' numbers and headers. Any other text that cut into a sentence comes after it."""
    paragraphs = _without_running_heads(paragraphs)
    index = 0
    while index < len(paragraphs):
        first = paragraphs[index]
        verses = _verses(paragraphs[index : index + _MOST_VERSES])
        index += len(verses) or 1
        if first.kind is Kind.PAGE_BREAK:
            continue
        lines = verses or list(first.lines)
        asides: list[Paragraph] = []
        while first.kind in (Kind.TEXT, Kind.SPEECH):
            following = paragraphs[index : index + _MOST_INTERRUPTIONS + 1]
            if (step := _next_part(lines, following)) is None:
                break
            asides += _cutting_in(following[:step], lines[-1].text)
            lines += following[step].lines
            index += step + 1
        yield first if len(lines) == len(first.lines) else Paragraph(lines, kind=first.kind)
        yield from asides

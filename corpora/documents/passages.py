"""Paragraphs as passages: a sentence, or a short question with its answer.

>>> [passage.text for passage in passages_of('Mr. Hale sat\\ndown. "Why?" "To rest." He slept.', "en")]
['Mr. Hale sat down.', '"Why?" "To rest."', 'He slept.']
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import TypeVar

from yasbd import BoundaryDetector, get_supported_langs

from corpora.documents.paragraphs import CLOSING_QUOTES, Paragraph, TextLine
from corpora.documents.reading import read_text
from corpora.languages import USUAL
from corpora.tokens import has_unspaced

# The splitter sees this many characters at once, which keeps it linear and ends a sentence without a stop.
_WINDOW = 1_000
# It cannot judge a stop without seeing what follows.
_LOOKAHEAD = 40
_QUOTED_STOP = re.compile(rf"(?<!\.)(\.|[!?](?=[{CLOSING_QUOTES}]+\s+[\"“‘'«]))([{CLOSING_QUOTES}]+)(?=\s)")
# As in: — Você vem? — perguntou ele.
_SPEECH_TAG = re.compile(r"\s*[—–-]+\s*(\w)")
# It may be followed by who asked it.
_QUESTION = re.compile(rf"[?？][!?{CLOSING_QUOTES} ]*$|\?(?:[\"”’»'] | ?[—–-] ?[a-z])[\w ,]{{1,40}}\.$")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)-$")
# In words.
_LONGEST_QUESTION, _LONGEST_ANSWER, _LONGEST_JOKE = 25, 40, 40
_PASSAGES_AT_ONCE = 128

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Passage:
    """`starts` has the place in `text` where each of its `lines` starts. The first may be negative."""

    text: str
    starts: Sequence[int]
    lines: Sequence[TextLine]

    def origin(self, place: int) -> TextLine:
        """The line that a place in `text` came from, with `column` at that place."""
        index = bisect_right(self.starts, place) - 1
        line = self.lines[index]
        return line._replace(column=line.column + place - self.starts[index])

    def part(self, start: int, end: int) -> "Passage":
        """Without the spaces around it."""
        text = self.text[start:end].strip()
        start = self.text.index(text, start)
        kept = slice(bisect_right(self.starts, start) - 1, bisect_right(self.starts, start + len(text) - 1))
        return Passage(text, [place - start for place in self.starts[kept]], self.lines[kept])

    def followed_by(self, other: "Passage") -> "Passage":
        shift = len(self.text) + 1
        starts = [shift, *(shift + start for start in other.starts[1:])]
        lines = [other.origin(0), *other.lines[1:]]
        return Passage(f"{self.text} {other.text}", [*self.starts, *starts], [*self.lines, *lines])


def _is_one_word(head: str, rest: str, language: str) -> bool:
    """Whether a hyphen at the end of a line only broke a word, as in inter-est, but not in well-read."""
    from wordfreq import zipf_frequency

    tail = re.match(r"[^\W\d_]+", rest)
    return bool(tail) and language in USUAL and zipf_frequency(f"{head}{tail and tail[0]}", language) > 2


def _joined(lines: Sequence[TextLine], language: str) -> Passage:
    pieces, starts, size = [], [], 0
    for index, line in enumerate(lines):
        piece, after = line.text, lines[index + 1].text if index + 1 < len(lines) else ""
        if after and (broken := _BROKEN_WORD.search(piece[-40:])):
            piece = piece[:-1] if _is_one_word(broken[1], after, language) else piece
        elif after and not (has_unspaced(piece[-2:]) and has_unspaced(after[0])):
            piece += " "
        pieces.append(piece)
        starts.append(size)
        size += len(piece)
    return Passage("".join(pieces), starts, lines)


@cache
def _splitter(language: str) -> BoundaryDetector:
    known = language if language in get_supported_langs() else "en"
    return BoundaryDetector(known, preserve_quote_and_paren=False)


def _is_speech_tag(text: str, start: int) -> bool:
    tag = _SPEECH_TAG.match(text, start)
    return bool(tag and tag[1].islower())


def _sentence_ends(text: str, language: str) -> Iterator[int]:
    # The splitter passes over a stop inside a closing quote, so the two change places.
    text, start = _QUOTED_STOP.sub(r"\2\1", text), 0
    while start < len(text):
        window = text[start : start + _WINDOW]
        ends = [end for end in _splitter(language).detect(window) if not _is_speech_tag(window, end)]
        if start + _WINDOW >= len(text):
            ends = [*ends[:-1], len(window)]
        else:
            ends = [end for end in ends if end < len(window.rstrip()) - _LOOKAHEAD]
            ends = ends or [window.rfind("; ") + 1 or window.rfind(" ") + 1 or _WINDOW]
        yield from (start + end for end in ends)
        start += ends[-1]


def _sentences(paragraph: Paragraph, language: str) -> Iterator[Passage]:
    whole, start = _joined(paragraph.lines, language), 0
    ends = list(_sentence_ends(whole.text, language))
    # A joke of its own line or cell keeps its setup and its punchline together.
    if paragraph.is_item and len(ends) == 2 and len(whole.text.split()) <= _LONGEST_JOKE:
        ends = ends[1:]
    for end in ends:
        if any(map(str.isalpha, whole.text[start:end])):
            yield whole.part(start, end)
        start = end


def _answers(sentence: Passage, before: Passage) -> bool:
    return (
        len(before.text) < _WINDOW
        and len(before.text.split()) <= _LONGEST_QUESTION
        and len(sentence.text.split()) <= _LONGEST_ANSWER
        and bool(_QUESTION.search(before.text))
    )


def passages(paragraphs: Iterable[Paragraph], language: str) -> Iterator[Passage]:
    held: Passage | None = None
    for paragraph in paragraphs:
        for index, sentence in enumerate(_sentences(paragraph, language)):
            if held and (index or paragraph.may_answer) and _answers(sentence, held):
                held = held.followed_by(sentence)
                continue
            if held:
                yield held
            held = sentence
    if held:
        yield held


def passages_of(text: str, language: str) -> Iterator[Passage]:
    """What `scan` reads in a document's text."""
    return passages(read_text(text), language)


def in_batches(items: Iterable[T]) -> Iterator[list[T]]:
    """As many at once as keep a locator quick, and its memory small."""
    rest = iter(items)
    while batch := list(islice(rest, _PASSAGES_AT_ONCE)):
        yield batch

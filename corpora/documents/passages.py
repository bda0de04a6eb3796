"""Paragraphs as passages: a sentence, or a short question with its answer.

>>> [passage.text for passage in passages_of('Mr. Hale sat\\ndown. "Why?" "To rest." He slept.', "en")]
['Mr. Hale sat down.', '"Why?" "To rest."', 'He slept.']
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, islice, pairwise
from typing import TypeVar

from yasbd import BoundaryDetector, get_supported_langs

from corpora.documents.paragraphs import Kind, Paragraph, TextLine
from corpora.documents.reading import read_text
from corpora.documents.signs import CLOSING_QUOTES
from corpora.languages import USUAL, LanguagesOfParts
from corpora.tokens import has_unspaced

# The splitter sees this many characters at once, which keeps it linear and ends a sentence without a stop.
_WINDOW = 1_000
# It cannot judge a stop without seeing what follows.
_LOOKAHEAD = 40
# A name after "Go!" may say who spoke. A quotation or a pronoun with a capital starts a new sentence.
_OPENER = r"[\"“‘'«]|(?:The|An?|He|She|It|We|They|But|And|Then|El[ea]s?|Mas)\b"
_QUOTED_STOP = re.compile(
    rf"(?<!\.)(\.|[!?](?=[{CLOSING_QUOTES}]+\s+(?:{_OPENER})))([{CLOSING_QUOTES}]+)(?=\s)"
)
# As in: — Você vem? — perguntou ele.
_SPEECH_TAG = re.compile(r"\s*[—–-]+\s*(\w)")
# It may be followed by who asked it.
_QUESTION = re.compile(
    rf"[?？][!?{CLOSING_QUOTES} ]*$|\?(?:[\"”’»'],? | ?[—–-]{{0,2}} ?[a-z])[\w ,-]{{1,40}}\.$"
)
_BROKEN_WORD = re.compile(r"([^\W\d_]+)([-\u2010\u00ad¬])$")
_OLD_BREAK = re.compile(r"\b([^\W\d_]{2,30})- (?!(?:and|or|to|ou)\b)([^\W\d_A-Z]{2,30})")
_LETTERS = re.compile(r"[^\W\d_]+")
_PRONOUN = re.compile(r"[mts]e|[nv]os|lhes?|[ln]?[oa]s?")
_CLOSING_SIGN = re.compile(r"[,.;:!?](?:\s|$)")
_STOP_BEFORE_LOWER_CASE = re.compile(r"(?<![\w.])(?!etc|vs|viz|cf)\w{2,}[.!?] (?=[^\W\d_A-Z])")
# On the scale of wordfreq, where 3 is once in a million words.
_RARE_WORD = 2
_COMMON_WORD = 3
# In words.
_LONGEST_QUESTION = 25
_LONGEST_ANSWER = 40
_LONGEST_JOKE = 40
_PASSAGES_AT_ONCE = 128
_LINES_TO_TELL = 30

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Passage:
    """`starts` has the place in `text` where each of its `lines` starts. The first may be negative.

    `section` is the last heading before it. One that `stands_alone`, as a table's cell does, has nothing
    to do with the passage before.
    """

    text: str
    starts: Sequence[int]
    lines: Sequence[TextLine]
    language: str
    section: str | None = None
    stands_alone: bool = False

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
        starts = [place - start for place in self.starts[kept]]
        stands_alone = self.stands_alone and start == 0
        return replace(self, text=text, starts=starts, lines=self.lines[kept], stands_alone=stands_alone)

    def followed_by(self, other: "Passage") -> "Passage":
        shift = len(self.text) + 1
        starts = [shift, *(shift + start for start in other.starts[1:])]
        lines = [other.origin(0), *other.lines[1:]]
        text = f"{self.text} {other.text}"
        return replace(self, text=text, starts=[*self.starts, *starts], lines=[*self.lines, *lines])


def _is_one_word(head: str, rest: str, language: str) -> bool:
    """Whether a hyphen at the end of a line only broke a word, as in inter-est, but not in well-read."""
    from wordfreq import zipf_frequency

    if not (letters := _LETTERS.match(rest)) or language not in USUAL:
        return False
    tail = letters[0]
    if zipf_frequency(head + tail, language) > _RARE_WORD:
        return True
    if not tail.islower() or (language == "pt" and _PRONOUN.fullmatch(tail)):
        return False
    return min(zipf_frequency(head, language), zipf_frequency(tail, language)) < _COMMON_WORD


def _up_to_next(text: str, after: str, language: str) -> str:
    """A line with what joins it to the next."""
    if broken := _BROKEN_WORD.search(text[-40:]):
        # Portuguese repeats a true hyphen on the next line.
        is_hyphen = broken[2] in "-\u2010" and not after.startswith("-")
        return text if is_hyphen and not _is_one_word(broken[1], after, language) else text[:-1]
    if _CLOSING_SIGN.match(after) or (has_unspaced(text[-2:]) and has_unspaced(after[:1])):
        return text
    return f"{text} "


def _cut_at_old_breaks(line: TextLine, language: str) -> Iterator[TextLine]:
    """Text that was copied from a PDF has its lines joined, and their hyphens left in: inter- est."""
    from wordfreq import zipf_frequency

    start = 0
    for broken in _OLD_BREAK.finditer(line.text) if language in USUAL else ():
        if zipf_frequency(broken[1] + broken[2], language) > _RARE_WORD:
            yield line.part(start, broken.start(2))
            start = broken.start(2)
    yield line.part(start) if start else line


def _joined(lines: Sequence[TextLine], language: str) -> Passage:
    if any("- " in line.text for line in lines):
        lines = [part for line in lines for part in _cut_at_old_breaks(line, language)]
    pieces = [_up_to_next(line.text, after.text, language) for line, after in pairwise(lines)]
    starts = list(accumulate(map(len, pieces), initial=0))
    return Passage("".join(pieces) + lines[-1].text.removesuffix("\u00ad"), starts, lines, language)


@cache
def _splitter(language: str) -> BoundaryDetector:
    known = language if language in get_supported_langs() else "en"
    return BoundaryDetector(known, preserve_quote_and_paren=False)


def _is_end(text: str, place: int) -> bool:
    """The splitter also cuts before what it takes for the dashes of a list, and before who spoke."""
    tag = _SPEECH_TAG.match(text, place)
    if tag and tag[1].islower():
        return False
    before = text[max(place - 8, 0) : place].rstrip()
    return not (before[-1:].isalnum() or before.endswith((",", ":", ";", "INT.", "EXT.")))


def _for_splitter(text: str) -> str:
    """The same length of text, with the stops that the splitter would pass over made plain."""
    stops = [stop.end() for stop in _STOP_BEFORE_LOWER_CASE.finditer(text) if text[stop.end()].islower()]
    # Where one sentence starts in lower case, so may the next.
    if stops and (text[0].islower() or 2 * len(stops) > text.count(". ") > 1):
        letters = list(text)
        for place in stops:
            letters[place] = letters[place].upper()[0]
        text = "".join(letters)
    return _QUOTED_STOP.sub(r"\2\1", text)


def _sentence_ends(text: str, language: str) -> Iterator[int]:
    text = _for_splitter(text)
    start = 0
    while start < len(text):
        window = text[start : start + _WINDOW]
        ends = [end for end in _splitter(language).detect(window) if _is_end(window, end)]
        if start + _WINDOW >= len(text):
            ends = [*(end for end in ends if end < len(window.rstrip())), len(window)]
        else:
            ends = [end for end in ends if end < len(window.rstrip()) - _LOOKAHEAD]
            ends = ends or [window.rfind("; ") + 1 or window.rfind(" ") + 1 or _WINDOW]
        yield from (start + end for end in ends)
        start += ends[-1]


def _sentences(whole: Passage, is_item: bool) -> Iterator[Passage]:
    ends = list(_sentence_ends(whole.text, whole.language))
    # A joke of its own line or cell keeps its setup and its punchline together.
    if is_item and len(ends) == 2 and len(whole.text.split()) <= _LONGEST_JOKE:
        ends = ends[1:]
    for start, end in pairwise([0, *ends]):
        if any(map(str.isalpha, whole.text[start:end])):
            yield whole.part(start, end)


def _is_question(passage: Passage) -> bool:
    is_short = len(passage.text) < _WINDOW and len(passage.text.split()) <= _LONGEST_QUESTION
    return is_short and bool(_QUESTION.search(passage.text))


def _answers(sentence: Passage, before: Passage) -> bool:
    is_short = len(sentence.text.split()) <= _LONGEST_ANSWER
    return is_short and sentence.language == before.language and _is_question(before)


def _in_paragraphs(
    paragraphs: Iterable[Paragraph], language: str, may_change: bool
) -> Iterator[tuple[Paragraph, Iterator[Passage]]]:
    """Each with its sentences."""
    languages = LanguagesOfParts(language)
    section = None
    for paragraph in paragraphs:
        if may_change:
            language = languages.of_paragraph(
                " ".join(line.text for line in paragraph.lines[:_LINES_TO_TELL])
            )
        whole = _joined(paragraph.lines, language)
        if paragraph.kind is Kind.HEADING:
            section = whole.text[:_WINDOW]
        stands_alone = paragraph.is_item and not paragraph.may_answer
        sentences = _sentences(replace(whole, section=section, stands_alone=stands_alone), paragraph.is_item)
        if may_change:
            sentences = (_in_own_language(sentence, whole, languages) for sentence in sentences)
        yield paragraph, sentences


def _in_own_language(sentence: Passage, paragraph: Passage, languages: LanguagesOfParts) -> Passage:
    if sentence.text == paragraph.text:
        return sentence
    return replace(sentence, language=languages.of_part(sentence.text, paragraph.language))


def passages(paragraphs: Iterable[Paragraph], language: str, may_change: bool = False) -> Iterator[Passage]:
    """`language` is the document's main one. If it `may_change`, each part is read in its own."""
    # The last passage, which may still get its answer, and then the asides that came after it.
    held: list[Passage] = []
    for paragraph, sentences in _in_paragraphs(paragraphs, language, may_change):
        if paragraph.kind is Kind.ASIDE and held and _is_question(held[0]):
            held += sentences
            continue
        may_answer = paragraph.may_answer and paragraph.kind is not Kind.ASIDE
        for sentence in sentences:
            if held and may_answer and _answers(sentence, held[0]):
                held[0] = held[0].followed_by(sentence)
            else:
                yield from held
                held = [sentence]
            may_answer = True
        if paragraph.kind is Kind.ASIDE:
            yield from held
            held = []
    yield from held


def passages_of(text: str, language: str) -> Iterator[Passage]:
    """What `scan` reads in a document's text."""
    return passages(read_text(text), language)


def in_batches(items: Iterable[T]) -> Iterator[list[T]]:
    """As many at once as keep a locator quick, and its memory small."""
    rest = iter(items)
    while batch := list(islice(rest, _PASSAGES_AT_ONCE)):
        yield batch

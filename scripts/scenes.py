"""Running text with puns, cut as `scan` cuts it. A language model wrote it, and it is model-labelled.

`data/scenes` trains the shipped weights, and `data/stories` only tests them. A scene starts with a line
`# its kind`, and has a paragraph on each line. A pun is `[as written|hidden word|twin's word]`, with `=` for
the hidden word where one spelling has two meanings, and `-` for the twin's word where none would end the pun.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from corpora import Example
from corpora.documents.paragraphs import Paragraph, TextLine
from corpora.documents.passages import Passage, passages
from corpora.hidden_words import keys
from corpora.splits import digest
from corpora.tokens import tokenize

_DATA = Path(__file__).with_name("data")
_MARK = re.compile(r"\[([^][|]+)\|([^][|]+)\|([^][|]+)\]")
_TITLE = re.compile(r"^# .*$", re.MULTILINE)
_TWO_MEANINGS = "="
_NO_TWIN = "-"
_SCENES_FOR_EACH_IN_DEV = 4


class _Pun(NamedTuple):
    """`start` and `end` are columns of its `line`, once the marks are gone."""

    line: int
    start: int
    end: int
    hidden_word: str
    twin_word: str


class Labelled(NamedTuple):
    """A passage with the one before it. One with a pun may have a `twin` without."""

    example: Example
    twin: Example | None


Scene = list[Labelled]


def words(text: str) -> list[str]:
    return [token for token, _, _ in tokenize(text)]


def without_marks(text: str) -> str:
    """
    >>> without_marks("a small [whine|wine|sigh].")
    'a small whine.'
    """
    return _MARK.sub(r"\1", text)


def _puns(lines: Sequence[str]) -> Iterator[_Pun]:
    for number, line in enumerate(lines):
        for mark in _MARK.finditer(line):
            written, hidden_word, twin_word = mark.groups()
            start = len(without_marks(line[: mark.start()]))
            yield _Pun(number, start, start + len(written), hidden_word, twin_word)


def _labelled(passage: Passage, before: Sequence[str], puns: Sequence[_Pun], group: str) -> Labelled:
    tokens: list[str] = []
    twin_tokens: list[str] = []
    places: dict[_Pun, list[int]] = {}
    for token, start, end in tokenize(passage.text):
        origin = passage.origin(start)
        in_line = (pun for pun in puns if pun.line == origin.number)
        pun = next((pun for pun in in_line if pun.start - (end - start) < origin.column < pun.end), None)
        if pun is None:
            twin_tokens.append(token)
        elif pun not in places:
            twin_tokens += words(pun.twin_word)
        if pun:
            places.setdefault(pun, []).append(len(tokens))
        tokens.append(token)
    gold: list[int] = []
    for span in places.values():
        # The English corpora mark one word of a pun, and the Portuguese one marks all.
        gold += span if passage.language == "pt" else [max(span, key=lambda place: len(tokens[place]))]
    hidden_words = [pun.hidden_word for pun in places if pun.hidden_word != _TWO_MEANINGS]
    example = Example(tokens, passage.language, gold, group, hidden_words, before=before)
    if not gold or any(pun.twin_word == _NO_TWIN for pun in places):
        return Labelled(example, None)
    return Labelled(example, Example(twin_tokens, passage.language, group=group, before=before))


def scene_of(text: str, language: str) -> Scene:
    """
    >>> [_, (pun, twin)] = scene_of("The grape fell.\\nIt gave a [whine|wine|loud sigh].", "en")
    >>> pun.before, pun.gold, pun.alternatives, twin.tokens[3:]
    (('The', 'grape', 'fell', '.'), (3,), ('wine',), ('loud', 'sigh', '.'))
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    puns = list(_puns(lines))
    paragraphs = [Paragraph([TextLine(without_marks(line), number)]) for number, line in enumerate(lines)]
    scene: Scene = []
    for passage in passages(paragraphs, language):
        before = scene[-1].example.tokens if scene else ()
        scene.append(_labelled(passage, before, puns, group=digest(passage.text)))
    return scene


def _texts(path: Path) -> list[str]:
    return [text for text in _TITLE.split(path.read_text(encoding="utf-8")) if text.strip()]


def _pun_words(labelled: Labelled) -> set[str]:
    example = labelled.example
    written = max((example.tokens[place] for place in example.gold), key=len, default="")
    return keys(written, example.language)


def pun_words(scenes: Sequence[Scene]) -> set[str]:
    return {key for scene in scenes for labelled in scene for key in _pun_words(labelled)}


def with_other_words(scenes: Sequence[Scene], taken: set[str]) -> list[Scene]:
    """Without the puns on words that are `taken`."""
    return [[labelled for labelled in scene if not _pun_words(labelled) & taken] for scene in scenes]


def train_and_dev(language: str) -> tuple[list[Scene], list[Scene]]:
    """They share no scene and no pun word. Train is in a random order, so its start is a fair sample."""
    texts = [text for path in (_DATA / "scenes" / language).glob("*.txt") for text in _texts(path)]
    train: list[Scene] = []
    dev: list[Scene] = []
    for text in sorted(texts, key=digest):
        is_dev = int(digest(text), 16) % _SCENES_FOR_EACH_IN_DEV == 0
        (dev if is_dev else train).append(scene_of(text, language))
    return train, with_other_words(dev, pun_words(train))


def stories(language: str) -> list[Scene]:
    """Chapters and episodes, by a writer that saw neither the scenes nor their brief."""
    return [scene_of(text, language) for text in _texts(_DATA / "stories" / f"{language}.txt")]


def passages_in(scenes: Sequence[Scene]) -> list[Example]:
    return [labelled.example for scene in scenes for labelled in scene]


def twins_in(scenes: Sequence[Scene]) -> list[Example]:
    return [labelled.twin for scene in scenes for labelled in scene if labelled.twin]

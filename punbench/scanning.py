"""The few passages of a document that hold a pun."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bench import UsageError, UsageWarning
from corpora.documents.paragraphs import Paragraph
from corpora.documents.passages import Passage, in_batches, passages
from corpora.documents.reading import excerpt, read_document, read_text
from corpora.quoting import quoted
from locators import UnsupportedLanguage
from punbench.finder import Found, find_with
from punbench.loading import Loaded, Loader

# Beyond twice `top`, this many passages are kept, since a rough score may have ranked them too low.
_SPARE_GUESSES = 20


@dataclass(frozen=True, slots=True)
class Hit:
    """A pun in a document.

    - `file` is the file's name, or None for a string.
    - `line` is that of the marked word, from 1. `time` is when its subtitle appears, as HH:MM:SS, or None.
    - `text` is its sentence, or a question with its answer. `words` are the marked words, at `spans` in it.
    - `probability` is the score of the marked word.
    - `sounds_like`, `locator` and `stands_in_for` are as in `Found`.
    """

    file: str | None
    line: int
    time: str | None
    text: str
    words: list[str]
    spans: list[tuple[int, int]]
    sounds_like: str | None
    probability: float
    locator: str
    stands_in_for: str


class _Contender(NamedTuple):
    """One that is not `is_marked` is only a best guess, kept for `top`."""

    hit: Hit
    passage: Passage
    loaded: Loaded
    is_marked: bool


def _hit(file: str | None, passage: Passage, found: Found) -> Hit | None:
    """For the marked words, or else for the best guess."""
    if (best := found.best_guess) is None:
        return None
    found, origin = replace(found, marked=found.marked or [best]), passage.origin(found.offsets[best][0])
    return Hit(
        file=file,
        line=origin.number,
        time=origin.time,
        text=found.text,
        words=found.words,
        spans=found.spans,
        sounds_like=found.sounds_like,
        probability=found.scores[best],
        locator=found.locator,
        stands_in_for=found.stands_in_for,
    )


def _rescored(guesses: Sequence[_Contender]) -> Iterator[Hit]:
    """Below its threshold, a locator may give a rough score and no hidden word. At 0 it takes every step."""
    for loaded in dict.fromkeys(guess.loaded for guess in guesses):
        loaded.mark_from(0)
        in_language = [guess for guess in guesses if guess.loaded is loaded]
        results = find_with(loaded, (guess.passage.text for guess in in_language))
        for guess, found in zip(in_language, results, strict=True):
            # At 0 it may mark every word, so only its best is kept.
            yield _hit(guess.hit.file, guess.passage, replace(found, marked=[])) or guess.hit


class Scanner:
    """Gathers the hits of one document after another. It takes the keywords of `scan`."""

    def __init__(
        self,
        lang: str | None,
        locator: str,
        model: str | Path | None,
        threshold: float | None,
        top: int | None,
        device: str,
    ) -> None:
        if top is not None and top < 1:
            raise UsageError(f"top must be 1 or more, not {top}.")
        self._threshold, self._top = None if top else threshold, top
        self._loader = Loader(lang, locator, model, {}, self._threshold, device)
        self._candidates: list[_Contender] = []
        self.passages_read = 0

    def add(
        self,
        file: str | None,
        paragraphs: Sequence[Paragraph],
        report: Callable[[float], None] = lambda share_done: None,
    ) -> str:
        """Returns the document's language, or nothing for an empty one."""
        if not paragraphs:
            return ""
        language = self._loader.language_of(excerpt(paragraphs))
        if not (loaded := self._loader.for_language(language)):
            refusal = self._loader.refusal(language)
            raise UnsupportedLanguage(f"{file or 'The text'}: {refusal}. If it is not, give its language.")
        usual = getattr(loaded.locator, "document_threshold", None)
        loaded.mark_from(usual if self._threshold is None else self._threshold)
        if hasattr(loaded.locator, "hurry"):
            loaded.locator.hurry()
        for batch in in_batches(passages(paragraphs, language)):
            report(batch[0].lines[0].number / paragraphs[-1].lines[-1].number)
            results = find_with(loaded, (passage.text for passage in batch))
            for passage, found in zip(batch, results, strict=True):
                if (found.marked or self._top) and (hit := _hit(file, passage, found)):
                    self._candidates.append(_Contender(hit, passage, loaded, bool(found.marked)))
            if self._top:
                self._candidates.sort(key=lambda candidate: -candidate.hit.probability)
                del self._candidates[2 * self._top + _SPARE_GUESSES :]
            self.passages_read += len(batch)
        return language

    def hits(self) -> list[Hit]:
        """The likeliest first."""
        hits = [candidate.hit for candidate in self._candidates if candidate.is_marked]
        if self._top and len(hits) < self._top:
            hits += _rescored([candidate for candidate in self._candidates if not candidate.is_marked])
        return sorted(hits, key=lambda hit: -hit.probability)[: self._top]


def scan(
    document: str | os.PathLike[str],
    *,
    column: str = "",
    sheet: str = "",
    encoding: str = "utf-8",
    lang: str | None = None,
    locator: str = "",
    model: str | Path | None = None,
    threshold: float | None = None,
    top: int | None = None,
    device: str = "auto",
) -> list[Hit]:
    """The puns in a file, given as a `Path`, or in a string of text. The likeliest comes first.

    - `column`, `sheet` and `encoding` say how to read the file.
    - `top` asks for that many hits, whatever the threshold.
    - The other keywords are those of `locate`.

    >>> story = "It was late.\\n\\nThe crushed grape let out a\\nlittle whine. We left."
    >>> [(hit.line, hit.words) for hit in scan(story, locator="ranker", top=1)]
    [(4, ['whine'])]
    """
    if isinstance(document, os.PathLike):
        file, paragraphs = os.fspath(document), read_document(Path(document), column, sheet, encoding)
    elif not isinstance(document, str):
        raise TypeError(f"scan takes a Path or a string of text, not {type(document).__name__}.")
    elif column or sheet:
        raise UsageError("A string is read as text, and has no columns. Give a table as a pathlib.Path.")
    else:
        file, paragraphs = None, read_text(document)
        # Unlike pathlib's, isfile does not raise on a text that is too long for a name.
        if "\n" not in document and os.path.isfile(document):  # noqa: PTH113
            message = f"{quoted(document)} is scanned as text. To scan that file, give a pathlib.Path."
            warnings.warn(message, UsageWarning, stacklevel=2)
    scanner = Scanner(lang, locator, model, threshold, top, device)
    scanner.add(file, paragraphs)
    return scanner.hits()

"""The few passages of a document that hold a pun."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, get_args

from bench import UsageError, UsageWarning
from bench.wording import counted
from corpora.corpus import CorpusError
from corpora.documents.paragraphs import Paragraph
from corpora.documents.passages import Passage, in_batches, passages
from corpora.documents.reading import excerpt, read_document, read_text, unit_of
from corpora.quoting import quoted
from locators import UnsupportedLanguage
from punbench import scan_input, scan_output
from punbench.finder import Found
from punbench.hit import Hit
from punbench.loading import Loader
from punbench.running_text import InContext, in_context, located
from punbench.tiers import Tier, tier_of

# Beyond twice `top`, this many passages are kept, since a rough score may have ranked them too low.
_SPARE_GUESSES = 20


class _Place(NamedTuple):
    """A passage in its document. `order` sorts the passages of all documents as they were written."""

    file: str | None
    order: tuple[int, int, int]
    context: InContext


class _Candidate(NamedTuple):
    """One that is not `is_marked` is only a best guess, kept for `top`."""

    hit: Hit
    place: _Place
    is_marked: bool


def _places(file: str | None, file_number: int, found: Iterator[Passage]) -> Iterator[_Place]:
    for index, context in enumerate(in_context(found)):
        yield _Place(file, (file_number, context.passage.lines[0].number, index), context)


def _hit(place: _Place, found: Found, tier: Tier) -> Hit:
    """`found` has a word marked."""
    assert found.answer is not None
    passage = place.context.passage
    origin = passage.origin(found.offsets[found.answer][0])
    return Hit(
        file=place.file,
        line=origin.number,
        time=origin.time,
        text=found.text,
        words=found.words,
        spans=found.spans,
        sounds_like=found.sounds_like,
        probability=found.scores[found.answer],
        locator=found.locator,
        stands_in_for=found.stands_in_for,
        before=place.context.before,
        after=place.context.after,
        section=passage.section,
        language=passage.language,
        tier=tier,
    )


def _likeliest_first(candidates: Iterable[_Candidate]) -> list[_Candidate]:
    """By tier first, since each language has its own thresholds."""

    def rank(candidate: _Candidate) -> tuple[int, float, tuple[int, int, int]]:
        return get_args(Tier).index(candidate.hit.tier), -candidate.hit.probability, candidate.place.order

    return sorted(candidates, key=rank)


class Scanner:
    """Gathers the hits of one document after another. It takes the keywords of `scan`.

    `files` are those that were read, `languages` those that they were read in, and `notices` say what of them
    was not.
    """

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
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"The threshold must be a number from 0 to 1, not {threshold}.")
        self._threshold = threshold
        self._top = top
        self._keeps_guesses = top is not None and threshold is None
        self._detects_language = not lang
        # A language that was given, and is not read, is no fault of one file.
        self.faults_of_a_file = (CorpusError,) if lang else (CorpusError, UnsupportedLanguage)
        self._new_loader = partial(Loader, lang, locator, model, {}, None, device, documents=True)
        self._candidates: list[_Candidate] = []
        self.files: list[str] = []
        self.languages: list[str] = []
        self.notices: list[str] = []
        self.passages_read = 0

    @cached_property
    def _loader(self) -> Loader:
        """Made once a document is read, so that refusing one does not wait for the locator's imports."""
        return self._new_loader()

    def _located(self, places: Sequence[_Place], threshold: float | None) -> list[Found | None]:
        if self._threshold is not None:
            for language in {place.context.passage.language for place in places}:
                loaded = self._loader.for_language(language)
                if loaded and not hasattr(loaded.locator, "mark_from"):
                    raise UsageError(f"{loaded.name} has no threshold. Leave out --threshold.")
        return located(self._loader, [place.context for place in places], threshold, "possible")

    def _hit(self, place: _Place, found: Found) -> Hit | None:
        """For the marked words, or else for the best guess."""
        loaded = self._loader.for_language(found.language)
        if loaded is None or (best := found.best_guess) is None:
            return None
        tier = tier_of(found.scores[best], bool(found.marked), loaded.tiers)
        marked = found.marked or [best]
        if self._threshold is None and tier in loaded.tiers:
            # A word that is only possible is no part of a likely pun.
            marked = [index for index in marked if found.scores[index] >= loaded.tiers[tier]]
        return _hit(place, replace(found, marked=marked, answer=best), tier)

    def _keep(self, place: _Place, found: Found) -> None:
        self.passages_read += 1
        if found.language not in self.languages:
            self.languages.append(found.language)
        if (found.marked or self._keeps_guesses) and (hit := self._hit(place, found)):
            self._candidates.append(_Candidate(hit, place, bool(found.marked)))

    def _tell_of_unread(self, file: str | None, unread: Counter[str], first: Passage, is_all: bool) -> None:
        refusal = self._loader.refusal(unread.most_common(1)[0][0] if is_all else first.language)
        if is_all:
            raise UnsupportedLanguage(f"{file or 'The text'}: {refusal}. If it is not, give its language.")
        left_out = f"{file or 'The text'}: left out {counted(unread.total(), 'passage')} in another language."
        place = f"{unit_of(file or '')} {first.lines[0].number}"
        self.notices.append(
            f"{left_out} The first is at {place}: {refusal}. If it is not, give its language."
        )
        warnings.warn(self.notices[-1], UsageWarning, stacklevel=4)

    def add(
        self,
        file: str | None,
        paragraphs: Sequence[Paragraph],
        report: Callable[[float], None] = lambda share_done: None,
    ) -> None:
        """Raises `UnsupportedLanguage` if the locator can read no part of it."""
        language = self._loader.language_of(excerpt(paragraphs))
        self.files.append(file or "")
        found_passages = passages(paragraphs, language, may_change=self._detects_language)
        size = sum(len(line.text) + 1 for paragraph in paragraphs for line in paragraph.lines)
        done = 0
        read_before = self.passages_read
        unread = Counter[str]()
        first_unread = None
        for batch in in_batches(_places(file, len(self.files), found_passages)):
            report(min(done / size, 1))
            for place, found in zip(batch, self._located(batch, self._threshold), strict=True):
                passage = place.context.passage
                done += len(passage.text) + 1
                if found:
                    self._keep(place, found)
                else:
                    unread[passage.language] += 1
                    first_unread = first_unread or passage
            if self._top:
                self._candidates = _likeliest_first(self._candidates)[: 2 * self._top + _SPARE_GUESSES]
        if first_unread:
            is_all = self.passages_read == read_before
            if is_all:
                self.files.pop()
            self._tell_of_unread(file, unread, first_unread, is_all)

    def _rescored(self, guesses: Sequence[_Candidate]) -> Iterator[_Candidate]:
        """Below its threshold, a locator may give a rough score and no hidden word. At 0 it does all."""
        rough = {guess.place.order: guess.hit for guess in guesses}
        for batch in in_batches(guess.place for guess in guesses):
            for place, found in zip(batch, self._located(batch, 0), strict=True):
                # At 0 it may mark every word, so only its best is kept.
                exact = self._hit(place, replace(found, marked=[])) if found else None
                yield _Candidate(exact or rough[place.order], place, is_marked=True)

    def _chosen(self) -> list[_Candidate]:
        chosen = [candidate for candidate in self._candidates if candidate.is_marked]
        if self._top and len(chosen) < self._top:
            chosen += self._rescored([one for one in self._candidates if not one.is_marked])
            self._candidates = chosen
        return _likeliest_first(chosen)[: self._top]

    def hits(self) -> list[Hit]:
        """The likeliest first."""
        return [candidate.hit for candidate in self._chosen()]

    def write(self, out: Path, overwrite: bool) -> None:
        """The hits in the order of their documents."""
        in_order = sorted(self._chosen(), key=lambda candidate: candidate.place.order)
        scan_output.write(out, overwrite, [one.hit for one in in_order], self.files, self.notices)


def _add_folder(scanner: Scanner, names: Sequence[str], column: str, sheet: str, encoding: str) -> None:
    for name in names:
        try:
            scanner.add(name, read_document(Path(name), column, sheet, encoding))
        except scanner.faults_of_a_file as error:
            scanner.notices.append(str(error))
            warnings.warn(str(error), UsageWarning, stacklevel=3)


def scan(
    document: str | os.PathLike[str],
    *,
    column: str = "",
    sheet: str = "",
    encoding: str = "",
    lang: str | None = None,
    locator: str = "",
    model: str | Path | None = None,
    threshold: float | None = None,
    top: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    overwrite: bool = False,
) -> list[Hit]:
    """The puns in a file or a folder, given as a `Path`, or in a string of text. The likeliest comes first.

    - Each hit's `tier` is "likely" or "possible", and the likely ones come first.
    - `column`, `sheet` and `encoding` say how to read a file. One that cannot be read raises an error, but in
      a folder it gets a warning.
    - `top` asks for that many hits, however unlikely. With a `threshold` too, it asks for at most that many.
    - `out` names an .xlsx, .csv or .html file for the hits. Only `overwrite` lets it replace a file.
    - The other keywords are those of `locate`.

    >>> story = "It was late.\\n\\nThe crushed grape let out a\\nlittle whine. We left."
    >>> [(hit.line, hit.words, hit.after) for hit in scan(story, locator="ranker", top=1)]
    [(4, ['whine'], 'We left.')]
    """
    if isinstance(document, os.PathLike):
        names = scan_input.files([os.fspath(document)])
        scan_input.require_fitting(names, column, sheet, encoding)
    elif not isinstance(document, str):
        raise TypeError(f"scan takes a Path or a string of text, not {type(document).__name__}.")
    elif column or sheet or encoding:
        raise UsageError("A string has no columns, sheets or encoding. Give a file as a pathlib.Path.")
    else:
        names = []
        # Unlike pathlib's, this does not raise on a text that is too long for a name.
        if "\n" not in document and os.path.exists(document):  # noqa: PTH110
            message = f"{quoted(document)} is scanned as text. To scan that file, give a pathlib.Path."
            warnings.warn(message, UsageWarning, stacklevel=2)
    target = None if out is None else Path(out)
    scan_output.require_free(target, overwrite, names)
    scanner = Scanner(lang, locator, model, threshold, top, device)
    if isinstance(document, str):
        scanner.add(None, read_text(document))
    elif Path(document).is_dir():
        _add_folder(scanner, names, column, sheet, encoding)
    else:
        scanner.add(names[0], read_document(Path(document), column, sheet, encoding))
    if target and scanner.files:
        scanner.write(target, overwrite)
    return scanner.hits()

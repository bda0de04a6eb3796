"""`nlp.add_pipe("punbench")` fills `doc.spans["pun"]`, with a span for each likely pun."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from bench import UsageWarning
from corpora.documents import plain
from corpora.documents.passages import in_batches, passages
from corpora.documents.reading import excerpt
from punbench.finder import Found
from punbench.loading import Loader
from punbench.running_text import InContext, in_context, located

# Split after the line's end, so that the lines add up to the text.
_AFTER_LINE = re.compile(r"(?<=\n)|(?<=\r)(?![\r\n])")


class _InDoc(NamedTuple):
    """A passage, with its Doc and the place there of each line's start."""

    context: InContext
    doc: Doc
    line_starts: Sequence[int]


def _add_span(doc: Doc, start: int, end: int) -> None:
    """spaCy cuts words elsewhere, so a span takes every token of its own that a marked word touches."""
    puns = doc.spans["pun"]
    if span := doc.char_span(start, end, alignment_mode="expand"):
        last = len(puns) - 1
        if puns and span.start <= puns[last].end:
            puns[last] = Span(doc, puns[last].start, span.end, "PUN")
        else:
            puns.append(Span(doc, span.start, span.end, "PUN"))


def _mark(place: _InDoc, found: Found) -> None:
    def in_doc(offset: int) -> int:
        origin = place.context.passage.origin(offset)
        return place.line_starts[origin.number - 1] + origin.column

    for start, end in found.spans:
        _add_span(place.doc, in_doc(start), in_doc(end - 1) + 1)


class PunComponent:
    """Reads each Doc as `scan` reads a text, so a long one may have many puns."""

    def __init__(
        self, language: str | None, locator: str, model: str | None, threshold: float | None
    ) -> None:
        self._loader = Loader(language, locator, model, {}, threshold, "auto", documents=True)
        self._detects_language = language is None
        self._threshold = threshold

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def _places(self, docs: Iterable[Doc]) -> Iterator[_InDoc]:
        for doc in docs:
            lines = _AFTER_LINE.split(doc.text)
            if not (paragraphs := plain.as_typed(lines)):
                continue
            language = self._loader.language_of(excerpt(paragraphs))
            starts = list(accumulate(map(len, lines), initial=0))
            for context in in_context(passages(paragraphs, language, may_change=self._detects_language)):
                yield _InDoc(context, doc, starts)

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for some_docs in minibatch(docs, batch_size):
            for doc in some_docs:
                doc.spans["pun"] = []
            unread = set()
            for batch in in_batches(self._places(some_docs)):
                results = located(self._loader, [place.context for place in batch], self._threshold, "likely")
                for place, found in zip(batch, results, strict=True):
                    if found:
                        _mark(place, found)
                    else:
                        unread.add(place.context.passage.language)
            for language in sorted(unread):
                warnings.warn(
                    f"Skipped some text: {self._loader.refusal(language)}.", UsageWarning, stacklevel=2
                )
            yield from some_docs


@Language.factory(
    "punbench", default_config={"locator": "", "model": None, "threshold": None}, assigns=["doc.spans"]
)
def make_component(
    nlp: Language, name: str, locator: str, model: str | None, threshold: float | None
) -> PunComponent:
    # "xx" is spaCy's pipeline for any language.
    return PunComponent(None if nlp.lang == "xx" else nlp.lang, locator, model, threshold)

"""`nlp.add_pipe("punbench")` fills `doc.spans["pun"]`, with a span for each run of marked words."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from bench import UsageWarning
from corpora.documents import plain
from corpora.documents.passages import Passage, in_batches, passages
from corpora.documents.reading import excerpt
from punbench.finder import find_with
from punbench.loading import Loaded, Loader

# Split after the line's end, so that the lines add up to the text.
_AFTER_LINE = re.compile(r"(?<=\n)|(?<=\r)(?![\r\n])")
# A passage, with its Doc and the place there of each line's start.
_InDoc = tuple[Passage, Doc, Sequence[int]]


def _add_span(doc: Doc, start: int, end: int) -> None:
    """spaCy cuts words elsewhere, so a span takes every token of its own that a marked word touches."""
    puns = doc.spans["pun"]
    if span := doc.char_span(start, end, alignment_mode="expand"):
        last = len(puns) - 1
        if puns and span.start <= puns[last].end:
            puns[last] = Span(doc, puns[last].start, span.end, "PUN")
        else:
            puns.append(Span(doc, span.start, span.end, "PUN"))


def _mark(loaded: Loaded, batch: Sequence[_InDoc]) -> None:
    results = find_with(loaded, (passage.text for passage, _, _ in batch))
    for (passage, doc, line_starts), found in zip(batch, results, strict=True):
        for start, end in found.spans:
            first, last = (
                line_starts[at.number - 1] + at.column for at in map(passage.origin, (start, end - 1))
            )
            _add_span(doc, first, last + 1)


class PunComponent:
    """Goes through each Doc in the passages that `scan` reads, so a long one may have many puns."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def _passages(self, docs: Iterable[Doc]) -> dict[Loaded, list[_InDoc]]:
        by_locator = defaultdict[Loaded, list[_InDoc]](list)
        for doc in docs:
            lines = _AFTER_LINE.split(doc.text)
            if not (paragraphs := plain.as_typed(lines)):
                continue
            language = self._loader.language_of(excerpt(paragraphs))
            if loaded := self._loader.for_language(language):
                starts = list(accumulate(map(len, lines), initial=0))
                by_locator[loaded] += ((passage, doc, starts) for passage in passages(paragraphs, language))
            else:
                warnings.warn(f"Skipped a Doc: {self._loader.refusal(language)}.", UsageWarning, stacklevel=2)
        return by_locator

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for some_docs in minibatch(docs, batch_size):
            for doc in some_docs:
                doc.spans["pun"] = []
            for loaded, found in self._passages(some_docs).items():
                for batch in in_batches(found):
                    _mark(loaded, batch)
            yield from some_docs


@Language.factory(
    "punbench", default_config={"locator": "", "model": None, "threshold": None}, assigns=["doc.spans"]
)
def make_component(
    nlp: Language, name: str, locator: str, model: str | None, threshold: float | None
) -> PunComponent:
    # "xx" is spaCy's pipeline for any language.
    return PunComponent(Loader(None if nlp.lang == "xx" else nlp.lang, locator, model, {}, threshold, "auto"))

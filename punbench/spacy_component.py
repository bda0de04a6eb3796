"""`nlp.add_pipe("punbench")` fills `doc.spans["pun"]`, with a span for each run of marked words."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from punbench.finder import Found, PunFinder


def _spans(doc: Doc, found: Found) -> list[Span]:
    """spaCy cuts words elsewhere, so a span takes every token of its own that a marked word touches."""
    spans: list[Span] = []
    for start, end in found.spans:
        if span := doc.char_span(start, end, alignment_mode="expand"):
            first = spans.pop().start if spans and span.start <= spans[-1].end else span.start
            spans.append(Span(doc, first, span.end, "PUN"))
    return spans


class PunComponent:
    def __init__(self, finder: PunFinder) -> None:
        self.finder = finder

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc, found in zip(batch, self.finder.find_all(doc.text for doc in batch), strict=True):
                doc.spans["pun"] = _spans(doc, found)
                yield doc


@Language.factory("punbench", default_config={"locator": "", "model": None}, assigns=["doc.spans"])
def make_component(nlp: Language, name: str, locator: str, model: str | None) -> PunComponent:
    # "xx" is spaCy's pipeline for any language.
    return PunComponent(PunFinder(None if nlp.lang == "xx" else nlp.lang, locator, model))

"""`nlp.add_pipe("punbench")` fills `doc.spans["pun"]`, with a span for each run of marked words."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from bench.finder import PunFinder


@Language.factory("punbench", default_config={"locator": "", "model": None})
def make_component(nlp: Language, name: str, locator: str, model: str | None) -> Callable[[Doc], Doc]:
    finder = PunFinder(nlp.lang, locator, model)

    def mark_puns(doc: Doc) -> Doc:
        found = finder.find(doc.text)
        runs: list[tuple[int, int]] = []
        for index, (start, end) in zip(found.marked, found.spans, strict=True):
            if index - 1 in found.marked:
                start = runs.pop()[0]
            runs.append((start, end))
        # spaCy may cut words elsewhere, as at a hyphen.
        spans = [doc.char_span(start, end, "PUN", alignment_mode="expand") for start, end in runs]
        doc.spans["pun"] = SpanGroup(doc, name="pun", spans=[span for span in spans if span is not None])
        return doc

    return mark_puns

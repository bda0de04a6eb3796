"""What the offsets of a column's spans count. A file counts in one way throughout."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from corpora.files.file import BadRow, most
from corpora.files.spans import Place, Span
from corpora.files.texts import Mark, PunFile, TextRecord
from corpora.quoting import quoted

_DESCRIPTIONS = {
    "characters": "characters",
    "utf-16": "UTF-16 units",
    "spaced": "characters of the tokens joined by spaces",
    "tokens": "tokens",
}


class Case(NamedTuple):
    entry: TextRecord
    span: Span


class Units:
    """`unit` is what the spans count, unless `unclear` says why that cannot be told.

    A unit is possible if most spans fit it. Of two that are, one is ruled out if some span fits only the
    other, and none fits only it. All that remain must mark the same words.
    """

    def __init__(self, file: PunFile, cases: Sequence[Case]) -> None:
        self._file = file
        self._cases = cases
        # Tools that count tokens differ in whether the last is within the span. [0, 0] may stand for none.
        empty = [span for _, span in cases if span.start == span.end]
        self._past_end = int(len(empty) == len(cases) or any(span.start for span in empty))
        self.unclear = ""
        self.unit = self._settled(file.chosen.get("unit", ""))

    def _settled(self, chosen: str) -> str:
        if chosen in ("tokens", "subwords") or not any(entry.text for entry, _ in self._cases):
            return "tokens"
        if chosen in ("utf-16", "spaced"):
            return chosen
        places = {unit: [self._place(unit, case) for case in self._cases] for unit in self._offered(chosen)}
        left = self._possible(places)
        if chosen in left:
            return chosen
        for other in left[1:]:
            self.unclear = self.unclear or self._difference(left[0], other, places)
        return left[0]

    def _offered(self, chosen: str) -> list[str]:
        """The choice `characters` rules out tokens. It leaves the others, for spans that fit only those."""
        units = ["characters"]
        unchecked = {entry.text for entry, span in self._cases if span.text is None}
        if any(max(text, default="") > "\uffff" for text in unchecked):
            units.append("utf-16")
        if any(entry.is_borrowed for entry, _ in self._cases):
            units.append("spaced")
        return units if chosen else [*units, "tokens"]

    def _possible(self, places: Mapping[str, Sequence[Place | None]]) -> list[str]:
        fitting = {
            unit: {index for index, place in enumerate(found) if place and place.fits}
            for unit, found in places.items()
        }
        possible = [unit for unit in places if 2 * len(fitting[unit]) > len(self._cases)]
        of_text = [unit for unit in possible if unit != "tokens"]
        # Any small number fits a token, so that proves little: tokens never rule out a unit of the text.
        left = [unit for unit in possible if not any(fitting[unit] < fitting[other] for other in of_text)]
        if most(entry.tokens or entry.known for entry, _ in self._cases) and left:
            return left
        if of_text:
            return [unit for unit in left if unit != "tokens"]
        # Most spans cut a token. They may well count tokens that the file does not give.
        return [unit for unit in places if unit != "tokens" or unit in possible]

    def _difference(self, first: str, second: str, places: Mapping[str, Sequence[Place | None]]) -> str:
        for case, ours, theirs in zip(self._cases, places[first], places[second], strict=True):
            marks = [Mark(place.tokens, place.indices) if place else Mark(()) for place in (ours, theirs)]
            if not marks[0].agrees(marks[1]):
                words = [quoted(" ".join(mark.tokens[index] for index in mark.indices)) for mark in marks]
                return (
                    f"the spans could count {_DESCRIPTIONS[first]} or {_DESCRIPTIONS[second]}. On "
                    f"{self._file.unit} {case.entry.record.line} that is {words[0]} or {words[1]}. "
                    f"Choose with {self._file.flag('unit', first)} or {self._file.flag('unit', second)}."
                )
        return ""

    def _place(self, unit: str, case: Case) -> Place | None:
        with suppress(BadRow):  # it is met again when its row is read
            return self.place(case, unit)
        return None

    def place(self, case: Case, unit: str) -> Place:
        entry, span = case
        if not (entry.text or entry.tokens or entry.known):
            raise BadRow("the text is empty. Fill it in or remove it.")
        if unit == "tokens":
            return self._among_tokens(span, counted_tokens(entry))
        if not entry.text:
            raise BadRow("its spans count characters, but there is no text. Add it, or give labels.")
        text = entry.spaced if unit == "spaced" and entry.known else entry.spanned
        return text.place(span, in_utf16=unit == "utf-16")

    def _among_tokens(self, span: Span, tokens: Sequence[str]) -> Place:
        covered = range(span.start, span.end + self._past_end)
        if not (
            covered and covered.stop <= len(tokens) and span.spells(tokens[covered.start : covered.stop])
        ):
            raise BadRow(
                f"the span from token {span.start} to {span.end} does not fit its {len(tokens):,} tokens. "
                "Count them from 0. Spans that count characters need the text beside them."
            )
        return Place(tokens, covered, fits=True)


def counted_tokens(entry: TextRecord) -> Sequence[str]:
    return entry.tokens or entry.known or entry.text.split()

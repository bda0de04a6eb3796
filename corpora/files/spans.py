"""Spans, as annotation tools and models write them, and the tokens that they cover."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, product, zip_longest
from typing import Any, NamedTuple

from corpora.files.columns import OFFSETS
from corpora.files.file import BadRow, UserFile, listed
from corpora.files.labels import Labels, names_pun, usual_meaning
from corpora.files.subwords import Piece, letters
from corpora.limits import MAX_PUNS
from corpora.quoting import quoted

TOO_MANY = f"the text is over the limit of {MAX_PUNS:,} puns or spans. Split it up."
_LABELS = ("labels", "label", "entity_group", "entity")


class Span(NamedTuple):
    """`text` is what the file says that it covers, if it does. `fields` are all that it gives."""

    start: int
    end: int
    label: str
    text: str | None
    fields: Mapping[str, Any]

    def spells(self, covered: Sequence[str]) -> bool:
        """Tools trim a span's text and spell its line ends out, and models change its case."""
        return self.text is None or letters(self.text.replace("\\n", "").lstrip("Ġ")) == letters(covered)


def is_named_parts(value: object) -> bool:
    """Whether it is an object, but no span."""
    return isinstance(value, dict) and not any(start in value for start, _ in OFFSETS)


def _groups(value: Any) -> list[Any]:
    """spaCy names its lists of spans, and Hugging Face turns a list of objects into an object of lists."""
    if not isinstance(value, dict):
        return [value]
    if not is_named_parts(value):
        lists = [part if isinstance(part, list) else [part] for part in value.values()]
        return [[dict(zip(value, span, strict=True)) for span in zip_longest(*lists)]]
    return [group or [] for group in value.values()]


def are_spans(value: object) -> bool:
    return all(
        isinstance(group, list) and all(isinstance(item, dict | list | tuple) for item in group)
        for group in _groups(value)
    )


def items(value: object) -> list[Any]:
    return [item for group in _groups(value) for item in group]


def _offset(value: object) -> int | None:
    """A table has it as text, and may write it as 3.0 or 3.0E+00."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return int(number) if number.is_integer() and number >= 0 else None


def _span(item: Any) -> Span:
    """From `[start, end, label]`, or an object with those."""
    fields = item if isinstance(item, dict) else dict(zip(("start", "end", "label"), item, strict=False))
    pairs = ((fields[a], fields[b]) for a, b in OFFSETS if a in fields and b in fields)
    start, end = map(_offset, next(pairs, (None, None)))
    if start is None or end is None:
        raise BadRow(f"{quoted(item)} is not a span. Give its start and end, in characters from 0.")
    label: Any = next((fields[name] for name in _LABELS if fields.get(name) is not None), [])
    labels = list(map(str, label if isinstance(label, list) else [label]))
    texts = (
        text for name, text in fields.items() if name in ("text", "word") or str(name).endswith("substring")
    )
    text = next((text for text in texts if isinstance(text, str) and text != "[UNK]"), None)
    return Span(start, end, next(filter(names_pun, labels), labels[0] if labels else ""), text, fields)


def parse(value: Any) -> list[Span]:
    if len(found := items(value)) > MAX_PUNS:
        raise BadRow(TOO_MANY)
    return list(map(_span, found))


def pieces(text: str, tokens: Sequence[Any]) -> list[Piece]:
    """The tokens that a tool gave with their offsets, less the blank ones."""
    found = [
        (text[span.start : span.end], span) for span in sorted(map(_span, tokens), key=lambda s: s.start)
    ]
    if any(span.text not in (None, piece) or piece.strip() not in ("", piece) for piece, span in found):
        raise BadRow("the tokens are not at their offsets in the text. Remove them.")
    return [(piece, span.start, span.end) for piece, span in found if piece.strip()]


class Place(NamedTuple):
    """The tokens that a span covers. It `fits` if they are whole, or are the text that it gives."""

    tokens: Sequence[str]
    indices: range
    fits: bool
    doubt: str = ""


class Spanned:
    """A text with the offsets of its tokens."""

    def __init__(self, text: str, pieces: Sequence[Piece]) -> None:
        self.text = text
        self.tokens = [token for token, _, _ in pieces]
        self._starts = [start for _, start, _ in pieces]
        self._ends = [end for _, _, end in pieces]
        self._countings: dict[tuple[bool, bool], dict[int, int]] = {}

    def _offsets(self, span: Span, in_utf16: bool, in_crlf: bool) -> tuple[int, int] | None:
        """From another tool's offsets to ours. Browsers count an emoji twice, and Windows a line end."""
        if not (in_utf16 or in_crlf):
            return (span.start, span.end) if span.start < span.end <= len(self.text) else None
        way = (in_utf16, in_crlf)
        if way not in self._countings:
            widths = (1 + (in_utf16 and char > "\uffff") + (in_crlf and char == "\n") for char in self.text)
            self._countings[way] = {theirs: ours for ours, theirs in enumerate(accumulate(widths, initial=0))}
        ours = self._countings[way]
        is_within = span.start < span.end and span.start in ours and span.end in ours
        return (ours[span.start], ours[span.end]) if is_within else None

    def _offsets_by_text(self, span: Span, in_utf16: bool) -> tuple[int, int]:
        """A span that gives its text shows by itself how it counts."""
        for in_crlf, utf16 in product((False, True), (in_utf16, not in_utf16)):
            offsets = self._offsets(span, utf16, in_crlf)
            if offsets and span.spells(self.text[offsets[0] : offsets[1]]):
                return offsets
        raise BadRow(
            f"the span from {span.start} to {span.end} covers {quoted(self.text[span.start : span.end])}, "
            f"but gives its text as {quoted(span.text)}. "
            "Correct it, or put the text that it was made on in the field `text`."
        )

    def place(self, span: Span, in_utf16: bool) -> Place:
        if span.text is None:
            start, end = self._offsets(span, in_utf16, in_crlf=False) or (0, 0)
        else:
            start, end = self._offsets_by_text(span, in_utf16)
        touched = range(bisect_right(self._ends, start), bisect_left(self._starts, end))
        if not touched:
            raise BadRow(
                f"the span from {span.start} to {span.end} covers nothing in a text of {len(self.text):,} "
                "characters. Count from 0, and end it after its last character."
            )
        if start > self._starts[touched[0]] or end < self._ends[touched[-1]]:
            doubt = "a span cuts a token, so it is widened to the whole token."
            return Place(self.tokens, touched, fits=span.text is not None, doubt=doubt)
        if span.text is None and (start, end) != (span.start, span.end):
            return Place(
                self.tokens, touched, fits=True, doubt="an emoji is counted as two characters (UTF-16)."
            )
        return Place(self.tokens, touched, fits=True)


class SpanLabels:
    """Which of a column's spans mark a pun. `unclear` says why that cannot be told."""

    def __init__(self, file: UserFile, labels: Labels, spans: Sequence[Span]) -> None:
        self._labels = labels
        # A `type` is the kind of pun, unless it tells puns from other things.
        self._by_type = any(str(span.fields.get("type")).lower() == "pun" for span in spans)
        found = {self._label(span) for span in spans} - {""}
        self.unclear = ""
        if labels.types:
            self._of_puns = set(filter(labels.is_chosen, found))
            self.are_foreign = bool(found) and not self._of_puns
            return
        # A model's spans cover the rest of the text too, as LABEL_0.
        found = {label for label in found if label == "0" or usual_meaning(label) is not False}
        named = set(filter(names_pun, found))
        self._of_puns = named or found
        self.are_foreign = bool(found) and not any(map(labels.is_label, found))
        # Beside PUN, another label is no pun. Beside "homographic", it may be another kind of pun.
        is_clear = named == found or any("pun" in label.lower() or "play" in label.lower() for label in named)
        if not is_clear and len(found) > 1 and not found <= {"LABEL_1", "LABEL_2"}:
            self.unclear = (
                f"the spans have the labels {listed(sorted(found))}, and none is PUN. Name the pun's, "
                f"as in {file.flag('types', '+'.join(sorted(found)[:20]))}."
            )

    def _label(self, span: Span) -> str:
        return span.label or (str(span.fields.get("type") or "") if self._by_type else "")

    def marks_pun(self, span: Span) -> bool:
        label = self._label(span)
        return not label or label in self._of_puns

    def doubts(self, spans: Sequence[Span]) -> Iterator[str]:
        for label in map(self._label, spans):
            if not label or self._labels.types or self._labels.is_label(label):
                continue
            if label in self._of_puns:
                yield f"spans have the label {quoted(label)}, which is read as PUN."
            else:
                yield "a span has a label other than the pun's, and is passed over."

"""Spans, as annotation tools and models write them, and the tokens that they cover."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

from corpora.files.cells import is_label, marks_pun, names_pun
from corpora.files.columns import OFFSETS, listed
from corpora.files.file import BadRow, UserFile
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
    """A table has it as text, and pandas may write 3.0."""
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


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


class Spanned:
    """A text with the offsets of its tokens."""

    def __init__(self, text: str, pieces: Sequence[Piece]) -> None:
        self.text, self._has_emoji = text, max(text, default="") > "\uffff"
        self.tokens = [piece[0] for piece in pieces]
        self._starts, self._ends = [piece[1] for piece in pieces], [piece[2] for piece in pieces]

    @cached_property
    def _countings(self) -> list[dict[int, int]]:
        """From other tools' offsets to ours. Browsers count an emoji twice, and Windows a line end."""
        ways = [(True, False)] if self._has_emoji else []
        ways += [(False, True), (True, True)] if "\n" in self.text else []
        widths = (
            (1 + (emoji and char > "\uffff") + (line_end and char == "\n") for char in self.text)
            for emoji, line_end in ways
        )
        return [{theirs: ours for ours, theirs in enumerate(accumulate(way, initial=0))} for way in widths]

    def _readings(self, span: Span) -> list[tuple[int, int]]:
        """The best fit first. Without the span's text to check against, only UTF-16 is tried beside ours."""
        found = [(span.start, span.end)] if span.end <= len(self.text) else []
        countings = self._countings if span.text is not None else self._countings[: self._has_emoji]
        found += [
            (way[span.start], way[span.end]) for way in countings if {span.start, span.end} <= way.keys()
        ]
        found = [(a, b) for a, b in dict.fromkeys(found) if a < b and span.spells(self.text[a:b])]
        return sorted(found, key=self._fit, reverse=True)

    def _touched(self, start: int, end: int) -> range:
        return range(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def _fit(self, reading: tuple[int, int]) -> int:
        """2 for just whole tokens, 1 for those with blanks around them, and 0 where a token is cut."""
        (start, end), touched = reading, self._touched(*reading)
        if not (touched and start <= self._starts[touched[0]] and self._ends[touched[-1]] <= end):
            return 0
        return 2 if self.text[start:end] == self.text[start:end].strip() else 1

    def fits(self, span: Span) -> bool:
        return any(span.text is not None or self._fit(reading) for reading in self._readings(span))

    def covered(self, span: Span, doubts: list[str]) -> range:
        readings, name = self._readings(span), f"the span from {span.start} to {span.end}"
        if not readings and span.text is not None:
            raise BadRow(
                f"{name} covers {quoted(self.text[span.start : span.end])}, but gives its text as "
                f"{quoted(span.text)}. Correct it, or put the text that it was made on in the field `text`."
            )
        if not (readings and (touched := self._touched(*readings[0]))):
            raise BadRow(
                f"{name} covers nothing in a text of {len(self.text):,} characters. "
                "Count from 0, and end it after its last character."
            )
        if not self._fit(readings[0]):
            doubts.append("a span cuts a token, so it is widened to the whole token.")
        elif span.text is None and readings[0] != span[:2]:
            doubts.append("a span fits only if an emoji counts as two characters (UTF-16), so it is read so.")
        elif span.text is None and len(readings) > 1 and self._fit(readings[1]) == self._fit(readings[0]):
            doubts.append(
                "an emoji is counted as one character, though some tools count two. Check the span."
            )
        return touched


class Case(NamedTuple):
    """A span, with the text and the tokens that its record gives, if it does."""

    span: Span
    text: Spanned | None
    tokens: Sequence[str]


class Units:
    """What a column's spans count, and which of them mark a pun. `unclear` says why that cannot be told."""

    def __init__(self, file: UserFile, cases: Sequence[Case]) -> None:
        self._file, self.unclear = file, ""
        # A `type` is the kind of pun, unless it tells puns from other things.
        self._by_type = any(str(case.span.fields.get("type")).lower() == "pun" for case in cases)
        self._labels = self._pun_labels({self._label(case.span) for case in cases} - {""})
        # Tools that count tokens differ in whether the last is within the span.
        self._last = int(any(case.span.start == case.span.end for case in cases))
        unit = file.chosen.get("unit")
        self.counts_tokens = unit != "characters" if unit else self._counts_tokens(cases)

    def _label(self, span: Span) -> str:
        return span.label or (str(span.fields.get("type") or "") if self._by_type else "")

    def _pun_labels(self, labels: set[str]) -> set[str]:
        if wanted := self._file.chosen.get("types"):
            return {label for label in labels if label.lower() in wanted.split("+")}
        # A model's spans cover the rest of the text too, as LABEL_0.
        labels = {label for label in labels if not is_label(label) or label == "0" or marks_pun(label)}
        named = set(filter(names_pun, labels))
        # Beside PUN, another label is no pun. Beside "homographic", it may be another kind of pun.
        is_clear = named == labels or any(
            "pun" in label.lower() or "play" in label.lower() for label in named
        )
        if not is_clear and len(labels) > 1 and not labels <= {"LABEL_1", "LABEL_2"}:
            self.unclear = (
                f"the spans have the labels {listed(sorted(labels))}, and none is PUN. Name the pun's, "
                f"as in {self._file.flag('types', '+'.join(sorted(labels)[:20]))}."
            )
        return named or labels

    def _counts_tokens(self, cases: Sequence[Case]) -> bool:
        as_tokens = as_characters = differing = 0
        for span, text, tokens in cases:
            tokens = tokens or (text.tokens if text else ())
            covered = tokens[span.start : span.end + self._last]
            as_tokens += span.end + self._last <= len(tokens) and span.spells(covered)
            as_characters += text is not None and text.fits(span)
            differing += text is not None and letters(covered) != letters(text.text[span.start : span.end])
        has_tokens = any(case.tokens for case in cases)
        if not any(case.text for case in cases):
            return True
        if 2 * as_tokens <= len(cases) or as_characters > as_tokens or not differing:
            return False
        if has_tokens and as_tokens > as_characters:
            return True
        if has_tokens or 2 * as_characters <= len(cases):
            characters, tokens = (self._file.flag("unit", unit) for unit in ("characters", "tokens"))
            self.unclear = (
                f"the spans could count characters or tokens. Choose with {characters} or {tokens}."
            )
        return False

    def puns(self, spans: Sequence[Span], doubts: list[str]) -> list[Span]:
        for label in filter(None, map(self._label, spans)):
            if is_label(label) or "types" in self._file.chosen:
                continue
            if label in self._labels:
                doubts.append(f"spans have the label {quoted(label)}, which is read as PUN.")
            else:
                doubts.append("a span has a label other than the pun's, and is passed over.")
        return [span for span in spans if self._label(span) in self._labels or not self._label(span)]

    def token_range(self, span: Span, tokens: Sequence[str]) -> range:
        covered = range(span.start, span.end + self._last)
        if not (
            covered and covered.stop <= len(tokens) and span.spells(tokens[covered.start : covered.stop])
        ):
            raise BadRow(
                f"the span from token {span.start} to {span.end} does not fit its {len(tokens):,} tokens. "
                "Count them from 0. Spans that count characters need the text beside them."
            )
        return covered

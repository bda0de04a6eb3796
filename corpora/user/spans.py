"""Character spans, as annotation tools write them, and the tokens that they cover."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

from corpora.quoting import quoted
from corpora.tokens import composed
from corpora.user.columns import listed
from corpora.user.rows import names_pun
from corpora.user.source import Source

_OFFSETS = (("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"), ("begin", "end"))


class Span(NamedTuple):
    """`text` is what the file says that it covers, if it does."""

    start: int
    end: int
    label: str = ""
    text: str | None = None


def _groups(value: Any) -> list[Any]:
    """spaCy names its lists of spans, and Hugging Face turns a list of objects into an object of lists."""
    if not isinstance(value, dict):
        return [value]
    if any(start in value for start, _ in _OFFSETS):
        lists = [own if isinstance(own, list) else [own] for own in value.values()]
        return [[dict(zip(value, span, strict=True)) for span in zip_longest(*lists)]]
    return list(value.values())


def are_spans(value: object) -> bool:
    return all(
        isinstance(group, list) and all(isinstance(item, dict | list | tuple) for item in group)
        for group in _groups(value)
    )


def has_any(value: object) -> bool:
    return any(_groups(value))


def offset(value: object) -> int | None:
    """A table has it as text, and pandas may write 3.0."""
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def span_of(source: Source, line: int, item: Any) -> Span:
    """From `[start, end, label]`, or an object with those."""
    if isinstance(item, dict):
        start, end = next(((item[a], item[b]) for a, b in _OFFSETS if a in item and b in item), (None, None))
        label, text = item.get("labels", item.get("label")), item.get("text")
    else:
        (start, end, label), text = [*item, None, None, None][:3], None
    start, end = offset(start), offset(end)
    if start is None or end is None:
        raise source.error(
            f"{quoted(item)} is not a span. Give its start and end, in characters from 0.", line
        )
    labels = [str(own) for own in (label if isinstance(label, list) else [label]) if own is not None]
    name = next(filter(names_pun, labels), labels[0] if labels else "")
    return Span(start, end, name, text if isinstance(text, str) else None)


def parse(source: Source, line: int, value: Any) -> list[Span]:
    return [span_of(source, line, item) for group in _groups(value) for item in group]


def pun_labels(source: Source, spans: Iterable[Span]) -> set[str]:
    """Of all the labels of a file's spans, those that mark a pun."""
    labels = {span.label for span in spans} - {""}
    named = set(filter(names_pun, labels))
    if not named and len(labels) > 1:
        raise source.error(
            f"the spans have the labels {listed(sorted(labels))}, and none is PUN. Rename the pun's to that."
        )
    return (named or labels) | {""}


def _plain(text: str) -> str:
    """Label Studio trims a span's text, and spells its line ends out."""
    return " ".join(map(composed, text.replace("\\n", "\n").split()))


class Spanned:
    """A text with the offsets of its tokens."""

    def __init__(self, source: Source, line: int, text: str, offsets: Sequence[tuple[int, int]]) -> None:
        self._source, self._line, self._text = source, line, text
        self._has_emoji = max(text, default="") > "\uffff"
        self._starts, self._ends = [start for start, _ in offsets], [end for _, end in offsets]

    @cached_property
    def _countings(self) -> list[dict[int, int]]:
        """From other tools' offsets to ours. Browsers count an emoji twice, and Windows a line end."""
        text = self._text
        ways = [(True, False)] * self._has_emoji + [(False, True), (True, True)] * ("\n" in text)
        widths = (
            (1 + (emoji and char > "\uffff") + (line_end and char == "\n") for char in text)
            for emoji, line_end in ways
        )
        return [{theirs: ours for ours, theirs in enumerate(accumulate(own, initial=0))} for own in widths]

    def _readings(self, span: Span) -> list[tuple[int, int]]:
        """Without the span's text to check against, only UTF-16 is tried beside ours."""
        found = [(span.start, span.end)] if span.end <= len(self._text) else []
        countings = self._countings if span.text is not None else self._countings[: self._has_emoji]
        found += [
            (own[span.start], own[span.end]) for own in countings if {span.start, span.end} <= own.keys()
        ]
        return [(start, end) for start, end in dict.fromkeys(found) if start < end]

    def _covered(self, start: int, end: int) -> range:
        return range(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def _is_whole(self, start: int, end: int) -> bool:
        covered = self._covered(start, end)
        return bool(covered) and start <= self._starts[covered[0]] and self._ends[covered[-1]] <= end

    def _fit(self, reading: tuple[int, int]) -> int:
        """2 for just whole tokens, and 1 for those with blanks around them."""
        piece = self._text[slice(*reading)]
        return self._is_whole(*reading) * (1 + (piece == piece.strip()))

    def _agreeing(self, span: Span) -> list[tuple[int, int]]:
        """The readings of a span's offsets that give its text."""
        readings = self._readings(span)
        return [
            at for at in readings if span.text is None or _plain(self._text[slice(*at)]) == _plain(span.text)
        ]

    def tokens(self, span: Span) -> range:
        source, line, name = self._source, self._line, f"the span from {span.start} to {span.end}"
        readings = sorted(self._agreeing(span), key=self._fit, reverse=True)
        if not readings and span.text is not None:
            raise source.error(
                f"{name} covers {quoted(self._text[span.start : span.end])}, but gives its text as "
                f"{quoted(span.text)}. Export the file again, without editing its texts.",
                line,
            )
        if not (readings and (covered := self._covered(*readings[0]))):
            raise source.error(
                f"{name} covers nothing in a text of {len(self._text):,} characters. "
                "Count from 0, and end it after its last character.",
                line,
            )
        if not self._is_whole(*readings[0]):
            source.doubt(line, "a span cuts a token, so it is widened to the whole token. Check its offsets.")
        elif span.text is None and readings[0] != span[:2]:
            source.doubt(
                line, "a span fits only if an emoji counts as two characters (UTF-16), so it is read so."
            )
        elif span.text is None and len(readings) > 1 and self._fit(readings[1]) == self._fit(readings[0]):
            source.doubt(
                line, "an emoji is counted as one character, though some tools count two. Check the span."
            )
        return covered

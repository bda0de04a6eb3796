"""Where a column says that each pun is: in words, labels or spans. Corpora and answers share these forms."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from corpora.alignment import align, means_no_pun
from corpora.files import columns, spans, subwords
from corpora.files.cells import decoded, is_strings
from corpora.files.file import BadRow, most
from corpora.files.labels import is_ignored, usual_meaning
from corpora.files.records import Unreadable, Verbatim, readable
from corpora.files.spans import Span, SpanLabels
from corpora.files.subwords import letters
from corpora.files.texts import Mark, PunFile, TextRecord, check_size
from corpora.files.units import Case, Units, counted_tokens
from corpora.limits import MAX_PUNS
from corpora.quoting import quoted

_REPEATED = "the pun occurs more than once, so the last is taken. To choose another, give a span or labels."


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return means_no_pun((), value)
    return value is None or value != value or (spans.are_spans(value) and not spans.items(value))


def cells_of(name: str, entries: Sequence[TextRecord]) -> dict[TextRecord, Any]:
    return {entry: entry.record.fields[name] for entry in entries if name in entry.record.fields}


def offset_cells(starts: str, ends: str, entries: Sequence[TextRecord]) -> dict[TextRecord, Any]:
    """The two columns of a span's start and end, as one column of spans."""
    cells: dict[TextRecord, Any] = {}
    for entry, start in cells_of(starts, entries).items():
        end = entry.record.fields.get(ends)
        if lost := [cell for cell in (start, end) if isinstance(cell, Unreadable)]:
            cells[entry] = lost[0]
        elif str(start) in ("-1", "-1.0") or (is_empty(start) and is_empty(end)):
            cells[entry] = []
        else:
            cells[entry] = [[start, end]]
    return cells


class PunColumn:
    """One column that may tell the pun, with what is decided once for all its cells."""

    def __init__(self, file: PunFile, name: str, cells: Mapping[TextRecord, Any], takes_words: bool) -> None:
        self.file = file
        self.name = name
        self.takes_words = takes_words
        self.cells = {entry: decoded(cell) for entry, cell in cells.items()}
        self.filled = [entry for entry, cell in self.cells.items() if not is_empty(cell)]
        self.spans: dict[TextRecord, list[Span]] = {}
        for entry in self.filled:
            with suppress(BadRow):  # `marks` meets it again
                if spans.are_spans(self.cells[entry]):
                    self.spans[entry] = spans.parse(self.cells[entry])
        self.holds_labels = most(self._is_labels(entry) for entry in self.filled if entry not in self.spans)

    @cached_property
    def marks(self) -> dict[TextRecord, Mark | BadRow]:
        marks: dict[TextRecord, Mark | BadRow] = {}
        for entry in self.cells:
            try:
                marks[entry] = self._read(entry)
            except BadRow as error:
                marks[entry] = error.with_traceback(None)
        return marks

    @cached_property
    def fits(self) -> bool:
        """Whether most of what it holds is found in the texts. If not, it is about something else."""
        found = (self.marks[entry] for entry in self.filled)
        return most(isinstance(mark, Mark) and not mark.not_in_text for mark in found)

    @property
    def holds_entities(self) -> bool:
        """Whether it has the names of people and places that spaCy finds, and no label of a pun."""
        return self.name in ("ents", "entities") and self._span_labels.are_foreign

    def kind(self, entry: TextRecord) -> str:
        if entry in self.spans:
            return "spans"
        return "labels" if self.holds_labels else "pun"

    def refuse_unclear(self) -> None:
        if self.spans and (unclear := self._span_labels.unclear or self._units.unclear):
            raise self.file.error(unclear)
        if self.may_be_subwords and not (self.sign or "unit" in self.file.chosen):
            raise self.file.error(
                "some tokens have the label -100, so they could be subwords. "
                f"Join each to the token before it with {self.file.flag('unit', 'subwords')} "
                f"or keep them as words with {self.file.flag('unit', 'tokens')}."
            )

    def _read(self, entry: TextRecord) -> Mark:
        cell = readable(self.cells[entry])
        must_have_labels = self.holds_labels and entry.tokens and not entry.known
        if is_empty(cell) and not must_have_labels:
            return self._from_empty(entry, cell)
        if cell and spans.are_spans(cell):
            return self._from_spans(entry, self.spans.get(entry) or spans.parse(cell))
        if self.holds_labels:
            return self._from_labels(entry, self._items(entry))
        if not self.takes_words or (isinstance(cell, str) and cell.lstrip().startswith("[{")):
            raise BadRow(f"{quoted(self.name)} holds {quoted(cell)}. Write it as a list of spans or labels.")
        if isinstance(cell, list) and len(cell) > MAX_PUNS:
            raise BadRow(spans.TOO_MANY)
        return self.from_words(entry, cell if isinstance(cell, list) else [cell])

    def _from_empty(self, entry: TextRecord, cell: object) -> Mark:
        """With the tokens that a filled cell would have."""
        if self.takes_words and isinstance(cell, str) and cell.strip():
            # Such as "None", which may be a word of the text.
            return self.from_words(entry, [cell.lower() if isinstance(cell, Verbatim) else cell])
        if self.spans and entry.tokens and self._units.unit == "tokens":
            return self.on_tokens(entry, [])
        if self.spans or not self.takes_words:
            return entry.unmarked()
        return Mark(entry.words, text=entry.text)

    # Words

    @cached_property
    def _in_capitals(self) -> bool:
        """If so, the column's NA may be any "na"."""
        return bool(self.filled) and all(str(self.cells[entry]).isupper() for entry in self.filled)

    def from_words(self, entry: TextRecord, phrases: Sequence[Any]) -> Mark:
        if not is_strings(phrases):
            raise BadRow(
                f"{quoted(self.name)} holds {quoted(self.cells[entry])}, and not the pun's words. "
                f"Name the column that has them with {self.file.flag('pun', 'NAME')}."
            )
        indices: set[int] = set()
        doubts: list[str] = []
        for phrase in phrases if entry.words else ():
            indices.update(self._last_place(entry.words, phrase.strip(), doubts))
        return Mark(entry.words, sorted(indices), entry.text, doubts, as_words=True)

    def _last_place(self, tokens: Sequence[str], phrase: str, doubts: list[str]) -> Sequence[int]:
        check_size(text=phrase)
        is_none = means_no_pun(tokens, phrase.lower() if self._in_capitals else phrase)
        if phrase in ("NA", "NULL", "NaN", "None") and align(tokens, phrase):
            doubts.append(
                f"the pun {phrase} is read as none. If it is the text's word, spell it as the text does."
                if is_none
                else f"the pun {phrase} is read as the text's word. For no pun, leave it empty."
            )
        if is_none:
            return ()
        places = align(tokens, phrase, language=self.file.language)
        if not places and (places := align(tokens, phrase, lemmas=self.file.language)):
            doubts.append("the pun is not spelt as in its text, so it is matched by its lemma.")
        if not places:
            raise BadRow(
                f"the pun {quoted(phrase)} is not in its text. "
                "Spell it as the text does, in whole words, or leave it empty for a text with no pun."
            )
        if len(places) > 1:
            doubts.append(_REPEATED)
        return places[-1]

    # Labels

    def _items(self, entry: TextRecord) -> list[Any]:
        cell = self.cells[entry]
        if isinstance(cell, str):
            return re.findall(r"[^\s,;]+", cell)
        return cell if isinstance(cell, list) else []

    def _is_labels(self, entry: TextRecord) -> bool:
        """Words and indices seldom repeat, and labels do."""
        items = self._items(entry)
        if entry.tokens and not self.takes_words:
            return len(items) > 1 or isinstance(self.cells[entry], list) or len(entry.tokens) == 1
        is_long = len(set(map(str, items))) < len(items) or 1 < len(items) == len(entry.tokens or entry.known)
        return is_long and most(map(self.file.labels.is_label, items))

    @cached_property
    def may_be_subwords(self) -> bool:
        """Without a sign, only -100 shows them. Where no token has 0, it just marks what is no pun."""
        entries = [entry for entry in self.filled if entry.tokens and self.holds_labels]
        labels = {str(label) for entry in entries for label in self._items(entry)}
        has_zero = any(usual_meaning(label) is False and not is_ignored(label) for label in labels)
        return has_zero and any(
            subwords.may_be_cut(entry.tokens, self._ignored(entry, len(entry.tokens))) for entry in entries
        )

    @cached_property
    def sign(self) -> str:
        """What shows where words are cut, or nothing for whole words."""
        sign = subwords.subword_sign([entry.tokens for entry in self.cells if entry.tokens])
        # Where the words are known, to join the tokens is no guess.
        is_known = any(entry.known for entry in self.cells)
        is_cut = self.file.chosen.get("unit") == "subwords" or (is_known and self.may_be_subwords)
        return sign or ("##" if is_cut else "")

    def _ignored(self, entry: TextRecord, size: int) -> list[bool]:
        """Which subwords have -100, here or in the labels that stand beside a model's predictions."""
        for cell in (self._items(entry), *entry.record.fields.values()):
            labels = decoded(cell) if "-100" in str(cell) else None
            if isinstance(labels, list) and len(labels) == size and any(map(is_ignored, labels)):
                return list(map(is_ignored, labels))
        return [False] * size

    def _from_labels(self, entry: TextRecord, labels: list[Any]) -> Mark:
        size = len(entry.tokens or entry.words)
        if len(labels) != size:
            ignored = self._ignored(entry, len(labels))
            if self.sign and all(ignored[size:]):
                labels = labels[:size]  # the rest are of padding
            else:
                # Less those of subwords that the record does not give.
                labels = [label for label, is_out in zip(labels, ignored, strict=True) if not is_out]
        tokens = entry.tokens
        if len(labels) != size:
            tokens = entry.text.split()
            if entry.tokens or len(labels) != len(tokens):
                raise BadRow(
                    f"{size} tokens but {len(self._items(entry))} labels. "
                    "Give one label a token, and the tokens that were labelled in a list named `tokens`."
                )
        indices = self.file.labels.marked(labels, is_gold=not entry.known)
        return self.on_tokens(entry, indices, tokens)._replace(doubts=self.file.labels.doubts(labels))

    def on_tokens(
        self, entry: TextRecord, indices: Sequence[int], tokens: Sequence[str] | None = None
    ) -> Mark:
        """From indices into `tokens`, by default the record's own, to the tokens that are scored."""
        tokens = entry.tokens if tokens is None else tokens
        if not tokens or list(tokens) == list(entry.known):
            return Mark(entry.words, indices, entry.text)
        if not (self.sign or entry.known) and tokens is entry.tokens:
            return Mark(tokens, indices)
        ignored = self._ignored(entry, len(tokens)) if self.sign else [False] * len(tokens)
        text, owners = subwords.as_text(tokens, self.sign or "##", ignored)
        marked = set(indices)
        pieces = entry.cut(text)
        found = []
        for index, (word, start, end) in enumerate(pieces):
            parts = owners[start:end]
            if self.sign and parts:
                # A word has the label of its first subword, which may be no more than the blank before it.
                first = parts[0]
                is_after_blank = first and tokens[first - 1] in ("", self.sign) and ignored[first]
                parts = [first - 1 if is_after_blank else first]
            elif not letters(word):
                # The full stop of "so." is no part of the pun.
                parts = [part for part in parts if not letters(tokens[part])]
            if marked.intersection(parts):
                found.append(index)
        return Mark([piece[0] for piece in pieces], found)

    # Spans

    @cached_property
    def _span_labels(self) -> SpanLabels:
        return SpanLabels(
            self.file, self.file.labels, [span for found in self.spans.values() for span in found]
        )

    @cached_property
    def _units(self) -> Units:
        cases = [Case(entry, span) for entry, found in self.spans.items() for span in found]
        return Units(self.file, [case for case in cases if self._span_labels.marks_pun(case.span)] or cases)

    def _from_spans(self, entry: TextRecord, given: Sequence[Span]) -> Mark:
        unit = self._units.unit
        puns = [span for span in given if self._span_labels.marks_pun(span)]
        places = [self._units.place(Case(entry, span), unit) for span in puns]
        indices = sorted({index for place in places for index in place.indices})
        doubts = [*self._span_labels.doubts(given), *(place.doubt for place in places if place.doubt)]
        if unit == "tokens":
            return self.on_tokens(entry, indices, counted_tokens(entry))._replace(doubts=doubts, spans=puns)
        if self.file.by_character and self.name in columns.NAMES["start"]:
            # Any offset is a token's edge here, so a wrong one would not show.
            doubts.append("start is counted from 0, though R counts from 1. Look with `punbench check`.")
        return entry.unmarked()._replace(indices=indices, doubts=doubts, spans=puns)


_Column = TypeVar("_Column", bound=PunColumn)


def without_entities(fitting: Sequence[_Column]) -> list[_Column]:
    """Named entities are passed over, unless nothing else marks any word."""
    return [column for column in fitting if not column.holds_entities] or list(fitting)


def choice(file: PunFile, first: str, second: str) -> str:
    """The end of a message about two columns that differ."""
    return f"and they differ here. Choose with {file.flag('pun', first)} or {file.flag('pun', second)}."


def first_difference(first: PunColumn, second: PunColumn, strictly: bool = False) -> int:
    """The line where two columns give different puns, or 0. `strictly`, a bad cell differs too."""
    for entry, ours in first.marks.items():
        theirs = second.marks.get(entry, ours)
        if isinstance(ours, Mark) and (not ours.agrees(theirs) if isinstance(theirs, Mark) else strictly):
            return entry.record.line
    return 0


def read(
    file: PunFile, entries: Sequence[TextRecord], found: Sequence[PunColumn]
) -> Iterator[tuple[TextRecord, Mark]]:
    """Each record is read by the first of the columns that it has. The bad ones go to `file.faults`."""
    for column in found:
        if column is found[0] or not column.cells.keys() <= found[0].cells.keys():
            column.refuse_unclear()
    usual = {name for column in found for entry in column.cells for name in entry.record.fields}
    for entry in entries:
        record = entry.record
        having = [column for column in found if entry in column.cells]
        with file.row(record.line):
            if having:
                mark = _mark(entry, having)
            elif record.annotated:
                mark = entry.unmarked()
            elif usual >= record.fields.keys() and not entry.tokens:
                mark = entry.unmarked()._replace(
                    doubts=["the pun's field is absent, which is read as no pun."]
                )
            else:
                raise BadRow(f"the field {quoted(found[0].name)} is missing. Add it, empty for no pun.")
            if mark.indices:
                file.columns[having[0].kind(entry)] = having[0].name
            for doubt in dict.fromkeys(mark.doubts):
                file.doubts[doubt].append(record.line)
            yield entry, mark


def _mark(entry: TextRecord, having: Sequence[PunColumn]) -> Mark:
    mark = having[0].marks[entry]
    if isinstance(mark, BadRow):
        raise mark
    # Where the words stand twice, offsets or labels beside them may say which is meant.
    for column in having[1:] if _REPEATED in mark.doubts else ():
        other = column.marks[entry]
        if (
            isinstance(other, Mark)
            and not other.as_words
            and other.tokens == mark.tokens
            and mark.agrees(other)
        ):
            return other
    return mark

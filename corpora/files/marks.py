"""Where a record says that its pun is: in words, labels or spans. Corpora and answers share these forms."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from corpora.alignment import align, means_no_pun
from corpora.files import columns, spans, subwords
from corpora.files.cells import decoded, is_ignored, is_label, is_strings, labelled
from corpora.files.file import BadRow, Record, UserFile, most
from corpora.files.spans import Case, Span, Spanned, Units
from corpora.files.subwords import Piece, letters
from corpora.limits import MAX_LINE_BYTES, MAX_PUNS, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import tokenize

REPEATED = "the pun occurs more than once, so the last is taken. To choose another, give a span or labels."


class Mark(NamedTuple):
    """`text` is the raw text, where the tokens were cut from it. `doubts` are the choices that were made."""

    tokens: Sequence[str]
    indices: Sequence[int] = ()
    text: str = ""
    doubts: Sequence[str] = ()
    spans: Sequence[Span] = ()
    not_in_text: bool = False

    def agrees(self, other: "Mark") -> bool:
        """On the words, which may be cut into other tokens, or stand in two places."""
        ours, theirs = (letters(mark.tokens[index] for index in mark.indices) for mark in (self, other))
        if self.tokens != other.tokens and ours and theirs:
            return ours in theirs or theirs in ours
        return (ours, self.not_in_text) == (theirs, other.not_in_text)


def check_size(tokens: int = 0, text: str = "") -> None:
    if tokens > MAX_TOKENS:
        raise BadRow(f"the text is over the limit of {MAX_TOKENS:,} tokens. Split it up.")
    if len(text.encode(errors="replace")) > MAX_LINE_BYTES:
        raise BadRow(f"the text is over the limit of {MAX_LINE_BYTES:,} bytes. Split it up.")


@dataclass(eq=False)
class TextRecord:
    """A record with its text found. `known` are the corpus's tokens, for an answer.

    `tokens` are the record's own, and `tool_tokens` those that Prodigy and spaCy give with offsets.
    """

    file: UserFile
    record: Record
    text: str = ""
    tokens: Sequence[str] = ()
    tool_tokens: Sequence[Any] = ()
    known: Sequence[str] = ()

    @classmethod
    def of(cls, file: UserFile, record: Record, named: Mapping[str, str]) -> "TextRecord":
        """`named` gives the columns of the text and of the tokens, where the record has them."""
        text, tokens = (
            record.fields.get(named[role]) if role in named else None for role in ("text", "tokens")
        )
        text, tokens = ("", text) if isinstance(text, list) else (text, decoded(tokens))
        if isinstance(tokens, str):
            tokens = tokens.split()
        if not isinstance(text, str | None):
            raise BadRow(f"the text is {quoted(text)}. Write it as a string.")
        entry = cls(file, record, text or "")
        if is_strings(tokens):
            entry.tokens = tokens
        elif isinstance(tokens, list) and spans.are_spans(tokens):
            entry.tool_tokens = tokens
        elif isinstance(tokens, list) and not text:
            raise BadRow("the tokens must be a list of strings. Put each in quotes.")
        check_size(len(entry.tokens or entry.tool_tokens), entry.text or "".join(entry.tokens))
        return entry

    def cut(self, text: str, by_character: bool | None = None) -> list[Piece]:
        pieces = subwords.placed(self.known, text) if self.known else tokenize(text, by_character)
        check_size(len(pieces))
        return pieces

    @cached_property
    def pieces(self) -> list[Piece]:
        return self.cut(self.text, self.file.by_character)

    @cached_property
    def words(self) -> Sequence[str]:
        return self.known or ([piece[0] for piece in self.pieces] if self.text else self.tokens)

    @cached_property
    def spanned(self) -> Spanned:
        is_given = self.tool_tokens and not self.known
        return Spanned(self.text, spans.pieces(self.text, self.tool_tokens) if is_given else self.pieces)

    def unmarked(self) -> Mark:
        if self.tool_tokens and not self.known:
            return Mark(self.spanned.tokens)
        return Mark(self.words, text=self.text)


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return means_no_pun((), value)
    return value is None or value != value or (spans.are_spans(value) and not spans.items(value))


class PunColumn:
    """One column that may tell the pun, with what is decided once for all its cells."""

    def __init__(self, file: UserFile, name: str, cells: Mapping[TextRecord, Any], takes_words: bool) -> None:
        self.file, self.name, self.takes_words = file, name, takes_words
        self.cells = {entry: decoded(cell) for entry, cell in cells.items()}
        self.filled = [entry for entry, cell in self.cells.items() if not is_empty(cell)]
        self.spans: dict[TextRecord, list[Span]] = {}
        for entry in self.filled:
            with suppress(BadRow):  # `marks` meets it again
                if spans.are_spans(self.cells[entry]):
                    self.spans[entry] = spans.parse(self.cells[entry])
        self.holds_labels = most(self._is_labels(entry) for entry in self.filled if entry not in self.spans)

    @classmethod
    def of(cls, file: UserFile, name: str, entries: Sequence[TextRecord], takes_words: bool) -> "PunColumn":
        cells = {entry: entry.record.fields[name] for entry in entries if name in entry.record.fields}
        return cls(file, name, cells, takes_words)

    @classmethod
    def of_offsets(cls, file: UserFile, starts: str, ends: str, entries: Sequence[TextRecord]) -> "PunColumn":
        """The two columns of a span's start and end, as one column of spans under the first's name."""
        cells = {}
        for entry in entries:
            if starts in (fields := entry.record.fields):
                start, end = fields[starts], fields.get(ends)
                cells[entry] = [] if is_empty(start) or str(start) in ("-1", "-1.0") else [[start, end]]
        return cls(file, starts, cells, takes_words=False)

    @cached_property
    def _may_be_subwords(self) -> bool:
        """Without a sign, only -100 shows them. Where no token has 0, it just marks what is no pun."""
        entries = [entry for entry in self.filled if entry.tokens and self.holds_labels]
        labels = {str(label).lower() for entry in entries for label in self._items(entry)}
        return not labels.isdisjoint(("0", "0.0", "o", "false", "label_0")) and any(
            subwords.may_be_cut(entry.tokens, self._ignored(entry, len(entry.tokens))) for entry in entries
        )

    @cached_property
    def sign(self) -> str:
        sign = subwords.subword_sign([entry.tokens for entry in self.cells if entry.tokens])
        # An answer's words are known, so to join its tokens is no guess.
        is_cut = self.file.chosen.get("unit") == "subwords" or (self.file.ids and self._may_be_subwords)
        return sign or ("##" if is_cut else "")

    def _items(self, entry: TextRecord) -> list[Any]:
        cell = self.cells[entry]
        return (
            cell if isinstance(cell, list) else re.findall(r"[^\s,;]+", cell) if isinstance(cell, str) else []
        )

    def _is_labels(self, entry: TextRecord) -> bool:
        """Words and indices seldom repeat, and labels do."""
        items = self._items(entry)
        if entry.tokens and not self.takes_words:
            return len(items) > 1 or isinstance(self.cells[entry], list) or len(entry.tokens) == 1
        is_long = len(set(map(str, items))) < len(items) or 1 < len(items) == len(entry.tokens or entry.known)
        return is_long and most(map(is_label, items))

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
    def rank(self) -> int:
        """2 if most of its cells are read cleanly, 1 if they are read at all, and 0 if it tells no pun."""
        found = [self.marks[entry] for entry in self.filled]
        read = [mark for mark in found if isinstance(mark, Mark) and not mark.not_in_text]
        if 2 * len(read) <= len(found) or not (self.file.ids or any(mark.indices for mark in read)):
            return 0
        return 1 if most(mark.spans and mark.doubts for mark in read) else 2

    def kind(self, entry: TextRecord) -> str:
        return "spans" if entry in self.spans else "labels" if self.holds_labels else "pun"

    def _read(self, entry: TextRecord) -> Mark:
        cell = self.cells[entry]
        if is_empty(cell) and not (self.holds_labels and entry.tokens and not entry.known):
            if self.takes_words and isinstance(cell, str) and cell.strip():
                return self.from_words(entry, [cell])
            if self.spans and entry.tokens and self._units.counts_tokens:
                return self.on_tokens(entry, [])
            return (
                entry.unmarked() if self.spans or not self.takes_words else Mark(entry.words, text=entry.text)
            )
        if cell and spans.are_spans(cell):
            return self._from_spans(entry, self.spans.get(entry) or spans.parse(cell))
        if self.holds_labels:
            return self._from_labels(entry, self._items(entry))
        if not self.takes_words or (isinstance(cell, str) and cell.lstrip().startswith("[{")):
            raise BadRow(f"{quoted(self.name)} holds {quoted(cell)}. Write it as a list of spans or labels.")
        if isinstance(cell, list) and len(cell) > MAX_PUNS:
            raise BadRow(spans.TOO_MANY)
        return self.from_words(entry, cell if isinstance(cell, list) else [cell])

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
        tokens, language, indices, doubts = entry.words, self.file.language, set[int](), []
        for phrase in map(str.strip, phrases if tokens else ()):
            check_size(text=phrase)
            is_none = means_no_pun(tokens, phrase.lower() if self._in_capitals else phrase)
            if phrase in ("NA", "NULL", "NaN", "None") and align(tokens, phrase):
                doubts.append(
                    f"the pun {phrase} is read as none. If it is the text's word, spell it as the text does."
                    if is_none
                    else f"the pun {phrase} is read as the text's word. For no pun, leave it empty."
                )
            if is_none:
                continue
            places = align(tokens, phrase, language=language)
            if not places and (places := align(tokens, phrase, lemmas=language)):
                doubts.append("the pun is not spelt as in its text, so it is matched by its lemma.")
            if not places:
                raise BadRow(
                    f"the pun {quoted(phrase)} is not in its text. "
                    "Spell it as the text does, in whole words, or leave it empty for a text with no pun."
                )
            doubts += [REPEATED] if len(places) > 1 else []
            indices.update(places[-1])
        return Mark(tokens, sorted(indices), entry.text, doubts)

    def _ignored(self, entry: TextRecord, size: int) -> list[bool]:
        """Which subwords have -100, here or in the labels that stand beside a model's predictions."""
        for cell in map(decoded, (self._items(entry), *entry.record.fields.values())):
            if isinstance(cell, list) and len(cell) == size and any(map(is_ignored, cell)):
                return list(map(is_ignored, cell))
        return [False] * size

    def _from_labels(self, entry: TextRecord, labels: list[Any]) -> Mark:
        size = len(entry.tokens or entry.words)
        if len(labels) != size:
            ignored = self._ignored(entry, len(labels))
            # Those of padding, or of subwords that the record does not give.
            is_padded = all(ignored[size:]) and self.sign
            labels = (
                labels[:size] if is_padded else [x for x, out in zip(labels, ignored, strict=True) if not out]
            )
        if len(labels) not in (size, None if entry.tokens else len(entry.text.split())):
            raise BadRow(
                f"{size} tokens but {len(self._items(entry))} labels. "
                "Give one label a token, and the tokens that were labelled in a list named `tokens`."
            )
        indices = labelled(labels, is_gold=not entry.known)
        return self.on_tokens(
            entry, indices, entry.tokens or (entry.text.split() if len(labels) != size else ())
        )

    def on_tokens(
        self, entry: TextRecord, indices: Sequence[int], tokens: Sequence[str] | None = None
    ) -> Mark:
        """From indices into `tokens`, by default the record's own, to the tokens that are scored."""
        tokens, marked = entry.tokens if tokens is None else tokens, set(indices)
        if not tokens or list(tokens) == list(entry.known):
            return Mark(entry.words, indices, entry.text)
        if not (self.sign or entry.known) and tokens is entry.tokens:
            return Mark(tokens, indices)
        ignored = self._ignored(entry, len(tokens)) if self.sign else [False] * len(tokens)
        text, owners = subwords.as_text(tokens, self.sign or "##", ignored)
        pieces = entry.cut(text)
        if self.sign:
            # A word has the label of its first subword, which may be no more than the blank before it.
            firsts = [owners[start] if start < end else None for _, start, end in pieces]
            firsts = [
                at - 1 if at and tokens[at - 1] in ("", self.sign) and ignored[at] else at for at in firsts
            ]
            found = [index for index, first in enumerate(firsts) if first in marked]
        else:
            # The full stop of "so." is no part of the pun.
            found = [
                index
                for index, (token, start, end) in enumerate(pieces)
                if any(
                    letters(token) or not letters(tokens[at]) for at in marked.intersection(owners[start:end])
                )
            ]
        return Mark([piece[0] for piece in pieces], found)

    def _cases(self) -> Iterator[Case]:
        for entry, found in self.spans.items():
            with suppress(BadRow):
                text = entry.spanned if entry.text else None
                yield from (Case(span, text, entry.tokens or entry.known) for span in found)

    @cached_property
    def _units(self) -> Units:
        return Units(self.file, list(self._cases()))

    def _from_spans(self, entry: TextRecord, given: Sequence[Span]) -> Mark:
        doubts: list[str] = []
        puns = self._units.puns(given, doubts)
        if self._units.counts_tokens:
            tokens = entry.tokens or entry.known or entry.text.split()
            indices = {index for span in puns for index in self._units.token_range(span, tokens)}
            mark = self.on_tokens(entry, sorted(indices), tokens)
            return mark._replace(doubts=doubts, spans=puns)
        if not entry.text:
            raise BadRow("its spans count characters, but there is no text. Add it, or give labels.")
        if self.file.by_character and self.name in columns.NAMES["start"]:
            # Any offset is a token's edge here, so a wrong one would not show.
            doubts.append("start is counted from 0, though R counts from 1. Look with `punbench check`.")
        indices = {index for span in puns for index in entry.spanned.covered(span, doubts)}
        return entry.unmarked()._replace(indices=sorted(indices), doubts=doubts, spans=puns)

    def spans_that_fit(self) -> int:
        return sum(text is not None and text.fits(span) for span, text, _ in self._cases())

    def refuse_unclear(self) -> None:
        if self.spans and self._units.unclear:
            raise self.file.error(self._units.unclear)
        if self._may_be_subwords and not (self.sign or "unit" in self.file.chosen):
            raise self.file.error(
                "some tokens have the label -100, so they could be subwords. "
                f"Join each to the token before it with {self.file.flag('unit', 'subwords')} "
                f"or keep them as words with {self.file.flag('unit', 'tokens')}."
            )


def refuse_rivals(file: UserFile, first: PunColumn, second: PunColumn, strictly: bool = False) -> None:
    """Two columns that give different puns. `strictly`, a cell that cannot be read differs too."""
    for entry, ours in first.marks.items():
        theirs = second.marks.get(entry, ours)
        if isinstance(ours, Mark) and (not ours.agrees(theirs) if isinstance(theirs, Mark) else strictly):
            raise file.error(
                f"both {quoted(first.name)} and {quoted(second.name)} could hold the "
                f"{'answer' if file.ids else 'pun'}, and they differ here. "
                f"Choose with {file.flag('pun', first.name)} or {file.flag('pun', second.name)}.",
                entry.record.line,
            )


def read(
    file: UserFile, entries: Sequence[TextRecord], found: Sequence[PunColumn]
) -> Iterator[tuple[TextRecord, Mark]]:
    """Each record is read by the first of the columns that it has. The bad ones go to `file.faults`."""
    found[0].refuse_unclear()
    usual = {name for column in found for entry in column.cells for name in entry.record.fields}
    for entry in entries:
        line, fields, annotated = entry.record
        with file.row(line):
            having = [column for column in found if entry in column.cells]
            if having:
                mark = having[0].marks[entry]
            elif annotated or (usual >= fields.keys() and not entry.tokens):
                absent = "the pun's field is absent, which is read as no pun."
                mark = entry.unmarked()._replace(doubts=[] if annotated else [absent])
            else:
                raise BadRow(f"the field {quoted(found[0].name)} is missing. Add it, empty for no pun.")
            if isinstance(mark, BadRow):
                raise mark
            # Where the words stand twice, offsets or labels beside them may say which is meant.
            for other in (other.marks[entry] for other in having[1:] if REPEATED in mark.doubts):
                if isinstance(other, Mark) and other.tokens == mark.tokens and mark.agrees(other):
                    mark = other
            if mark.indices:
                file.columns[having[0].kind(entry)] = having[0].name
            for doubt in dict.fromkeys(mark.doubts):
                file.doubts[doubt].append(line)
            yield entry, mark

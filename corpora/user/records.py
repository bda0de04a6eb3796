"""From the named fields of a table or of JSON to rows. Their shape tells words, spans and labels apart."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import regex

from corpora.alignment import align
from corpora.limits import MAX_PUNS, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import has_unspaced, is_unspaced, tokenize
from corpora.user import columns, missing, spans
from corpora.user.rows import (
    OPTIONAL_FIELDS,
    Row,
    check_length,
    check_size,
    is_label,
    labelled,
    language_code,
    names_pun,
    place_of,
    row_from_tokens,
    was_repeated,
)
from corpora.user.source import Source

_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


class Record(NamedTuple):
    """`fields` have lower-case names. A tool leaves out the spans of an `annotated` text that has none."""

    line: int
    fields: Mapping[str, Any]
    annotated: bool = False


@dataclass(slots=True)
class _Entry:
    """A record with its fields told apart. `hint` is a span that may tell where `words` stand."""

    line: int
    fields: dict[str, Any]
    text: str = ""
    tokens: Sequence[Any] | None = None
    labels: Sequence[Any] | None = None
    words: Sequence[str] = ()
    marks: Sequence[spans.Span] = ()
    hint: Sequence[Any] = ()


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _answer(fields: Mapping[str, Any], named: Mapping[str, str], chosen: Mapping[str, str]) -> str | None:
    """The name of the field that tells the pun."""
    if role := next((role for role in ("labels", "pun", "start") if role in chosen), None):
        return named.get(role)
    tokens, labels = (fields[named[role]] if role in named else None for role in ("tokens", "labels"))
    has_labels = tokens is not None and labels is not None and not (labels and spans.are_spans(labels))
    has_words = named.get("pun") == "pun" and isinstance(fields["pun"], str | None) and "text" in named
    # Our own names come first, then other names of labels, of words and of spans.
    if has_labels and (named["tokens"], named["labels"]) == ("tokens", "labels"):
        return "labels" if isinstance(tokens, list) or not has_words else "pun"
    if has_labels and not has_words and _is_strings(tokens) and isinstance(labels, list) and labels:
        return named["labels"]
    if "pun" in named:
        return named["pun"]
    listed = [name for name in columns.SPAN_NAMES if name in fields and spans.are_spans(fields[name])]
    filled = [name for name in listed if spans.has_any(fields[name])]
    offsets = [named["start"]] if {"start", "end"} <= named.keys() else []
    return next(iter(filled + offsets + listed), None)


def _kind(source: Source, named: Mapping[str, str], answer: str | None, tokens: Any, value: Any) -> str:
    """Whether the answer's field holds labels, spans or the pun's words, or else nothing."""
    if spans.are_spans(value) and (value or answer != "labels" or not _is_strings(tokens)):
        return "spans"
    if answer and answer == named.get("labels") and answer != named.get("pun") and tokens is not None:
        return "labels"
    if (
        _is_strings(tokens)
        and isinstance(value, list)
        and len(value) == len(tokens)
        and all(map(is_label, value))
    ):
        return "labels"
    return "pun" if isinstance(value, str) or _is_strings(value) or missing.is_marker(value) else ""


def _entry(source: Source, record: Record, named: dict[str, str], answer: str | None) -> _Entry:
    line, fields, _ = record
    if isinstance(fields.get(named.get("text", "")), list):
        named = {role: name for role, name in named.items() if role != "text"} | {"tokens": named["text"]}
    text, tokens, value = (name and fields[name] for name in (named.get("text"), named.get("tokens"), answer))
    offsets = [fields[named[role]] for role in ("start", "end") if role in named]
    are_offsets = len(offsets) == 2 and answer == named["start"]
    if are_offsets:
        value = None if missing.is_marker(value) or str(value) == "-1" else [offsets]
    kind = _kind(source, named, answer, tokens, value)
    entry = _Entry(line, {}, "" if text is None or kind == "labels" else text)
    if not (kind and isinstance(entry.text, str)):
        raise source.error(
            '"text" and "pun" must be strings. "pun" is the word itself: name its column with --columns.',
            line,
        )
    check_size(source, line, entry.text)
    if kind == "labels":
        if not (_is_strings(tokens) and isinstance(value, list)):
            raise source.error('"tokens" must be a list of strings, and "labels" a list of 0 and 1.', line)
        entry.tokens, entry.labels = tokens, value
    elif kind == "spans" and value and "text" not in named:
        raise source.error("spans count characters, but there is no text. Add it, or give labels.", line)
    elif "text" not in named:
        entry.tokens = tokens if _is_strings(tokens) else None
    elif (kind == "spans" or not answer) and isinstance(tokens, list) and tokens and spans.are_spans(tokens):
        entry.tokens = tokens  # Prodigy's and spaCy's, with their offsets
    if kind == "spans":
        entry.marks = spans.parse(source, line, value)
    elif kind == "pun":
        entry.words = value if isinstance(value, list) else [value] if isinstance(value, str) else []
        entry.hint = offsets

    roles = (
        ["text"] * bool(entry.text) + ["tokens"] * (entry.tokens is not None) + ["start", "end"] * are_offsets
    )
    used = {role: named[role] for role in (*roles, *OPTIONAL_FIELDS) if role in named}
    if answer and value and not are_offsets:
        used[kind] = answer
    source.found.columns.update(used)
    unread = fields.keys() - {*used.values(), answer, *OPTIONAL_FIELDS}
    entry.fields = {name: own for name, own in fields.items() if name in unread}
    entry.fields |= {role: fields[named[role]] for role in OPTIONAL_FIELDS if role in named}
    return entry


def _entries(source: Source, records: Sequence[Record]) -> Iterator[_Entry]:
    chosen = source.columns
    shapes = {
        shape: columns.roles(shape, chosen) for shape in dict.fromkeys(tuple(r.fields) for r in records)
    }
    everything = list(dict.fromkeys(name for shape in shapes for name in shape))
    for role, name in chosen.items():
        if records and name not in everything:
            raise source.error(
                f"--columns gives {role} as {columns.listed([name])}, but the file has no such column. "
                f"Choose from: {columns.listed(everything)}."
            )
    answers = [_answer(record.fields, shapes[tuple(record.fields)], chosen) for record in records]
    answering = set(filter(None, answers))
    usual = {name for record, own in zip(records, answers, strict=True) if own for name in record.fields}
    for record, answer in zip(records, answers, strict=True):
        with source.row(record.line):
            named = shapes[tuple(record.fields)]
            if "text" not in named and not ("tokens" in named and answer):
                raise _missing_field(source, record)
            if not answer:
                _check_unanswered(source, record, answering, usual)
            yield _entry(source, record, named, answer)


def _missing_field(source: Source, record: Record) -> Exception:
    return source.error(
        f"a field is missing: the text or its pun is not found in {columns.listed(record.fields)}. "
        'Give "text" with "pun" ("" for none) or spans, or "tokens" with "labels", '
        "or name yours with --columns.",
        record.line,
    )


def _check_unanswered(source: Source, record: Record, answering: set[str], usual: set[str]) -> None:
    """It has no pun if the field in which other records tell theirs is empty, or alone left out."""
    given = [name for name in record.fields if name in answering]
    for name in given:
        if not missing.is_marker(value := record.fields[name]):
            raise source.error(
                f"{quoted(name)} holds {quoted(value)}. Write it as the other rows do.", record.line
            )
    if answering and (given or record.annotated):
        return
    if not usual >= record.fields.keys() or "tokens" in record.fields:
        raise _missing_field(source, record)
    source.doubt(record.line, "the pun's field is absent, which is read as no pun.")


def _cuts_a_word(entry: _Entry) -> bool:
    """Whether its pun is only a part of a run of Chinese or Japanese letters."""
    text = entry.text
    if entry.tokens is not None or not has_unspaced(text):
        return False
    edges = [edge for span in entry.marks for edge in span[:2] if 0 < edge < len(text)]
    if any(has_unspaced(text[edge - 1]) and has_unspaced(text[edge]) for edge in edges):
        return True
    # Spelt in Latin letters, a run is found only where it is whole.
    tokens = [token for token, _, _ in tokenize(text, by_character=False)]
    return any(
        align(tokens, words) and not align(list(map(_as_one_word, tokens)), _as_one_word(words))
        for words in entry.words[:MAX_PUNS]
        if len(tokens) <= MAX_TOKENS
    )


def _as_one_word(text: str) -> str:
    return "".join(f"x{ord(char):x}" if has_unspaced(char) else char for char in text)


def _own_tokens(source: Source, entry: _Entry) -> list[tuple[str, int, int]]:
    """Those that a tool gave with its spans, less the blank ones."""
    check_length(source, entry.line, len(entry.tokens or ()))
    given = [spans.span_of(source, entry.line, token) for token in entry.tokens or ()]
    pieces = []
    for token in sorted(given, key=lambda token: token.start):
        piece = entry.text[token.start : token.end]
        if token.text not in (None, piece) or piece.strip() not in ("", piece):
            raise source.error("the tokens are not at their offsets in the text. Remove them.", entry.line)
        if piece.strip():
            pieces.append((piece, token.start, token.end))
    return pieces


class _Reader:
    """Holds what is decided once for a whole file."""

    def __init__(self, source: Source, entries: Sequence[_Entry]) -> None:
        self._source = source
        texts = " . ".join(entry.text for entry in entries if entry.tokens is None)
        unspaced = is_unspaced(texts)
        source.found.by_character = unspaced or any(map(_cuts_a_word, entries))
        if unspaced:
            source.found.language = "ja" if len(_KANA.findall(texts)) > len(texts) / 10 else "zh"
        stated = (language_code(str(entry.fields.get("language") or "")) for entry in entries)
        self._language = source.language or next(filter(None, stated), source.found.language)
        self._labels = spans.pun_labels(source, (span for entry in entries for span in entry.marks))
        puns = [words for entry in entries for words in entry.words if not missing.is_marker(words)]
        self._in_capitals = bool(puns) and all(map(str.isupper, puns))

    def row(self, entry: _Entry) -> Row:
        source, line = self._source, entry.line
        if entry.labels is not None and entry.tokens is not None:
            if len(entry.tokens) != len(entry.labels):
                raise source.error(
                    f"{len(entry.tokens)} tokens but {len(entry.labels)} labels. Give one label a token.",
                    line,
                )
            return row_from_tokens(
                source, line, entry.tokens, labelled(source, line, entry.labels), entry.fields
            )
        if entry.tokens is None:
            pieces = tokenize(entry.text, source.found.by_character)
        else:
            pieces = _own_tokens(source, entry) if entry.text else [(token, 0, 0) for token in entry.tokens]
        check_length(source, line, len(pieces))
        tokens = [token for token, _, _ in pieces]
        gold = sorted(set(self._gold(entry, tokens, pieces))) if tokens else []
        text = entry.text if entry.tokens is None else ""
        return row_from_tokens(source, line, tokens, gold, entry.fields, was_repeated(source, line), text)

    def _gold(self, entry: _Entry, tokens: list[str], pieces: list[tuple[str, int, int]]) -> Iterator[int]:
        source, line = self._source, entry.line
        if len(entry.words) + len(entry.marks) > MAX_PUNS:
            raise source.error(
                f"the text is over the limit of {MAX_PUNS:,} puns or spans. Split it up.", line
            )
        for words in entry.words:
            if not missing.is_missing(source, line, tokens, words, self._in_capitals):
                hinted = _hinted(entry, words, pieces)
                yield from hinted or place_of(source, line, tokens, words, self._language)
        if not entry.marks:
            return
        if source.found.by_character and "start" in source.found.columns:
            # Any offset is a token's edge here, so a wrong one would not show.
            source.doubt(line, "start is counted from 0, though R counts from 1. Look with `punbench check`.")
        text = spans.Spanned(source, line, entry.text, [piece[1:] for piece in pieces])
        for span in entry.marks:
            if span.label not in self._labels:
                source.doubt(line, "a span has a label other than the pun's, and is passed over.")
                continue
            if span.label and not names_pun(span.label):
                source.doubt(
                    line, f"spans have the label {columns.listed([span.label])}, which is read as PUN."
                )
            yield from text.tokens(span)


def _hinted(entry: _Entry, words: str, pieces: list[tuple[str, int, int]]) -> tuple[int, ...]:
    """The place of the words that the columns start and end point to. They may hold times, or anything."""
    start, end = map(spans.offset, entry.hint) if len(entry.hint) == 2 else (None, None)
    if start is None or end is None:
        return ()
    if entry.text[start:end].casefold() != words.strip().casefold():
        return ()
    places = align([token for token, _, _ in pieces], words)
    return next((at for at in places if pieces[at[0]][1] < end and start < pieces[at[-1]][2]), ())


def rows(source: Source, records: Iterable[Record]) -> Iterator[Row]:
    """The good rows, and then one error for all the bad ones."""
    entries = list(_entries(source, list(records)))
    reader = _Reader(source, entries)
    for entry in entries:
        with source.row(entry.line):
            yield reader.row(entry)
    source.refuse_bad_rows()

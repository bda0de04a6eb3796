"""From a corpus file's records to its texts, each with its tokens and its pun."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from corpora.alignment import align
from corpora.files import columns, formats, marks
from corpora.files.cells import alternatives, is_label, is_strings, marks_pun
from corpora.files.file import BadRow, Record, UserFile
from corpora.files.marks import Mark, PunColumn, TextRecord
from corpora.languages import language_code, language_name, possible_languages, second_language
from corpora.limits import MAX_PUNS, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import composed, has_unspaced, is_unspaced, tokenize

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_HAS_PUN = ("is_pun", "has_pun", "is_wordplay", "has_wordplay")
_TEXTS_TO_TELL_LANGUAGE = 100


@dataclass(frozen=True, slots=True)
class TextRow:
    """`text` is the raw text, where the tokens were cut from it. `others` are the fields that were not read,
    and `spans` has the fields of each of the pun's spans."""

    line: int
    tokens: tuple[str, ...]
    gold: tuple[int, ...]
    id: str = ""
    split: str = ""
    group: str = ""
    language: str = ""
    sounds_like: Sequence[str] = ()
    text: str = ""
    others: Mapping[str, Any] = field(default_factory=dict)
    spans: Sequence[Mapping[str, Any]] = ()


def all_names(file: UserFile, records: Sequence[Record]) -> list[str]:
    """Of the file's columns. One that the user chose must be among them."""
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    file.require_narrow(names)
    for role, name in columns.named_columns(file.chosen).items():
        if name not in names:
            raise file.error(
                f"--columns gives {role} as {quoted(name)}, but the file has no such column. "
                f"Choose from: {columns.listed(names)}."
            )
    return names


def _candidates(file: UserFile, entries: Sequence[TextRecord], names: Sequence[str]) -> list[PunColumn]:
    """The columns that may tell the pun. Where they agree, the first one's tokens are kept."""
    named = columns.roles(names, file.chosen)
    offsets = []
    if {"start", "end"} <= named.keys():
        offsets = [PunColumn.of_offsets(file, named["start"], named["end"], entries)]
    if role := next((role for role in ("labels", "pun", "start") if role in file.chosen), None):
        if offsets and named[role] == named["start"]:
            return offsets
        return [PunColumn.of(file, named[role], entries, takes_words=role == "pun"), *offsets]
    taken = [named.get(role) for role in ("text", "tokens", "start", "end", *columns.OPTIONAL_FIELDS)]
    is_ours = any(is_strings(entry.record.fields.get("tokens")) for entry in entries)
    order = [
        "labels" if is_ours else "",
        "pun",
        *columns.NAMES["labels"],
        *columns.NAMES["pun"],
        *columns.SPAN_NAMES,
    ]
    found = []
    for name in sorted(names, key=lambda name: [*order, columns.plain(name)].index(columns.plain(name))):
        if columns.may_tell_pun(name) and name not in taken and not columns.is_prediction(name):
            is_for_lists = columns.plain(name) in (*columns.NAMES["labels"], *columns.SPAN_NAMES)
            column = PunColumn.of(file, name, entries, takes_words=not (is_for_lists or name.isdecimal()))
            has_lists = any(isinstance(cell, list | dict) for cell in column.cells.values())
            if column.takes_words or column.holds_labels or has_lists:
                found.append(column)
    return found + offsets


def _as_one_word(text: str) -> str:
    return "".join(f"x{ord(char):x}" if has_unspaced(char) else char for char in text)


def _cuts_a_word(column: PunColumn, entry: TextRecord) -> bool:
    """Whether its pun is only a part of a run of Chinese or Japanese letters."""
    text, cell = entry.text, column.cells[entry]
    if entry.tool_tokens or not has_unspaced(text):
        return False
    edges = [edge for span in column.spans.get(entry, ()) for edge in span[:2] if 0 < edge < len(text)]
    if any(has_unspaced(text[edge - 1]) and has_unspaced(text[edge]) for edge in edges):
        return True
    # Spelt in Latin letters, a run is found only where it is whole.
    tokens = [token for token, _, _ in tokenize(text, by_character=False)]
    return len(tokens) <= MAX_TOKENS and any(
        align(tokens, words) and not align(list(map(_as_one_word, tokens)), _as_one_word(words))
        for words in (cell if isinstance(cell, list) else [cell])[:MAX_PUNS]
        if isinstance(words, str) and not column.holds_labels
    )


def _language(file: UserFile, entries: Sequence[TextRecord], name: str) -> str:
    """The one that the file states, or else the one that its texts are in."""
    language = ""
    for line, fields, _ in (entry.record for entry in entries):
        code = language_code(str(fields.get(name) or ""))
        if code and not re.fullmatch("[a-z]{2,3}", code):
            raise file.error(
                f"{quoted(fields[name])} is not a language code. Use one like en, or --lang.", line
            )
        if language and code not in ("", language):
            raise file.error(
                f"the language changes from {language} to {code}. Use a file for each, or set --lang.", line
            )
        language = language or code
    if language:
        return language
    file.detected = True
    texts = [
        (entry.text or re.sub(" ##|@@ |</w>|[▁Ġ]", "", " ".join(entry.tokens)))[:200] for entry in entries
    ]
    language = possible_languages(" ".join(texts[:: max(1, len(texts) // _TEXTS_TO_TELL_LANGUAGE)]))[0]
    if other := second_language(texts, language):
        raise file.error(
            f"its texts are in both {language_name(language)} and {language_name(other)}. "
            f"Use a file for each, or read them all as one language with --lang {language}."
        )
    return language


def _row(file: UserFile, entry: TextRecord, mark: Mark, named: Mapping[str, str]) -> TextRow:
    line, fields, _ = entry.record
    if not "".join(mark.tokens).strip():
        raise BadRow("the text is empty. Fill it in or remove it.")
    given = {role: fields.get(named[role]) for role in columns.OPTIONAL_FIELDS if role in named}
    optional = {role: composed(str(value)).strip() for role, value in given.items() if value is not None}
    optional.pop("sounds_like", None)
    hidden = alternatives(given.get("sounds_like")) if mark.indices else []
    if optional.get("group") == "NA":
        del optional["group"]
    if _SURROGATE.search("".join([*mark.tokens, *optional.values(), *hidden])):
        raise BadRow("half of a \\u surrogate pair is not a character. Complete or remove it.")
    for name in _HAS_PUN if "pun" not in file.chosen else ():
        if is_label(fields.get(name)) and marks_pun(fields[name]) and not mark.indices:
            raise BadRow(
                f"{quoted(name)} says that it has a pun, but none is marked. Mark it, or remove the text."
            )
    used = {role: named[role] for role in ("text" if mark.text else "tokens", *given) if role in named}
    file.columns |= used
    others = {name: value for name, value in fields.items() if name not in used.values()}
    tokens, spans = tuple(map(composed, mark.tokens)), [span.fields for span in mark.spans]
    gold = tuple(mark.indices)
    return TextRow(
        line, tokens, gold, **optional, sounds_like=hidden, text=mark.text, others=others, spans=spans
    )


def read(file: UserFile) -> list[TextRow]:
    """The good rows. The bad ones are in `file.faults`, and `file.language` is set."""
    records, entries, rows = formats.records(file), [], []
    if not records:
        return []
    names = all_names(file, records)
    shapes = {shape: columns.roles(shape, file.chosen) for shape in {tuple(r.fields) for r in records}}
    for record in records:
        with file.row(record.line):
            entries.append(TextRecord.of(file, record, shapes[tuple(record.fields)]))
    if not entries:
        return []
    found = _candidates(file, entries, names)
    file.language = file.language or _language(file, entries, file.chosen.get("language", "language"))
    texts = " . ".join(entry.text for entry in entries if not entry.tool_tokens)
    cuts = (_cuts_a_word(column, entry) for column in found for entry in column.filled)
    file.by_character = is_unspaced(texts) or any(cuts)
    if not file.chosen_pun:
        found = [c for c in found if columns.is_usual(c.name) or not c.takes_words or c.rank]
        found.sort(key=lambda column: -column.rank)
    if not (found and columns.roles(names, file.chosen).keys() & {"text", "tokens"}):
        raise file.error(
            f"a field is missing: the text or its pun is not found in {columns.listed(names)}. "
            'Give "text" with "pun" ("" for none) or spans, or "tokens" with "labels", '
            "or name yours with --columns text=A,pun=B.",
            records[0].line,
        )
    for first, second in combinations([] if file.chosen_pun else found, 2):
        if second.rank == found[0].rank > 0:
            marks.refuse_rivals(file, first, second)
    for entry, mark in marks.read(file, entries, found):
        with file.row(entry.record.line):
            rows.append(_row(file, entry, mark, shapes[tuple(entry.record.fields)]))
    return rows

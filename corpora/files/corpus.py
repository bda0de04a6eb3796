"""From a corpus file's records to its texts, each with its tokens and its pun."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from corpora.alignment import align
from corpora.files import columns, formats, marks, nested, spans, token_rows, tools, verdicts
from corpora.files.cells import alternatives, is_strings
from corpora.files.file import BadRow, listed, most
from corpora.files.marks import PunColumn
from corpora.files.records import Merged, Record, Unreadable, Wanted, all_names, readable
from corpora.files.texts import Mark, PunFile, TextRecord, require_chosen
from corpora.languages import language_code, language_name, possible_languages, second_language
from corpora.limits import MAX_PUNS, MAX_TOKENS
from corpora.quoting import quoted
from corpora.tokens import composed, has_unspaced, is_unspaced, tokenize

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:[.,]0)?")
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


def _wanted(file: PunFile) -> Wanted:
    chosen = columns.named_columns(file.chosen)

    def is_key(name: str) -> bool:
        return columns.names_text(name, chosen)

    def is_header(names: Sequence[str]) -> bool:
        has_pun = columns.roles(names, chosen).keys() & {"pun", "labels", "start"} or any(
            columns.may_tell_pun(name) and not name.isdecimal() for name in names
        )
        return bool(has_pun) and any(map(is_key, names)) and set(names) >= set(chosen.values())

    def no_header(names: Sequence[str]) -> str:
        needed = {"text": "text", "pun": "pun"} | chosen
        return (
            f"found no header with the columns {' and '.join(map(quoted, needed.values()))}, only "
            f"{listed(names)}. Name yours with --columns text=A,pun=B, or add a header, parted by "
            "commas, semicolons, tabs or bars. A file of a token a line without a header must end in .conll."
        )

    is_numbered = chosen and all(name.isdecimal() for name in chosen.values())
    return Wanted(
        is_key,
        is_header,
        None if is_numbered else no_header,
        sheet=file.chosen.get("sheet", ""),
        token_column=columns.chosen_text(chosen),
    )


def _are_rivals(groups: Mapping[str, Any]) -> bool:
    """Groups of spans are one annotation, unless one is a model's or two give a text the same label."""
    labels: Counter[str] = Counter()
    with suppress(BadRow):  # `marks` meets it again
        for group in groups.values():
            labels.update({span.label for span in spans.parse(group or [])})
    return any(map(columns.is_prediction, groups)) or max(labels.values(), default=0) > 1


def _records(file: PunFile) -> list[Record]:
    def is_parted(name: str, objects: nested.Objects) -> bool:
        is_open = columns.is_usual(name) and name not in file.chosen.values()
        return is_open and nested.are_span_groups(objects) and any(map(_are_rivals, objects))

    records = token_rows.with_labels(file, formats.by_suffix(file, _wanted(file)))
    records = token_rows.as_texts(file, records, needs_text=True)
    records = list(tools.flattened(file, records, with_predictions=False))
    nested.as_columns(file, records, is_parted)
    return records


def _restore_whole_numbers(records: Sequence[Record], name: str) -> None:
    """A spreadsheet, or pandas beside an empty cell, saves the id 7 as 7.0."""
    filled = [record.fields for record in records if not marks.is_empty(record.fields.get(name))]
    found = [_WHOLE_NUMBER.fullmatch(str(fields[name]).strip()) for fields in filled]
    for fields, number in zip(filled, found, strict=True) if all(found) else ():
        if number:
            fields[name] = number[1]


def _candidates(
    file: PunFile, entries: Sequence[TextRecord], names: Sequence[str], named: Mapping[str, str]
) -> list[PunColumn]:
    """The columns that may tell the pun. Where they agree, the first one's tokens are kept."""
    offsets = []
    if {"start", "end"} <= named.keys():
        cells = marks.offset_cells(named["start"], named["end"], entries)
        offsets = [PunColumn(file, named["start"], cells, takes_words=False)]
    if chosen := columns.chosen_pun(file.chosen):
        if offsets and chosen == named["start"]:
            return offsets
        takes_words = chosen == file.chosen.get("pun")
        return [PunColumn(file, chosen, marks.cells_of(chosen, entries), takes_words), *offsets]
    taken = [
        named.get(role) for role in ("text", "tokens", "start", "end", "has_pun", *columns.OPTIONAL_FIELDS)
    ]
    for_lists = (*columns.NAMES["labels"], *columns.SPAN_NAMES)
    order = ["pun", *columns.NAMES["labels"], *columns.NAMES["pun"], *columns.SPAN_NAMES]
    if any(is_strings(entry.record.fields.get("tokens")) for entry in entries):
        order.insert(0, "labels")
    found = []
    for name in sorted(names, key=lambda name: [*order, columns.plain(name)].index(columns.plain(name))):
        if columns.may_tell_pun(name) and name not in taken and not columns.is_prediction(name):
            takes_words = not (columns.plain(name) in for_lists or name.isdecimal())
            column = PunColumn(file, name, marks.cells_of(name, entries), takes_words)
            has_lists = any(isinstance(cell, list | dict) for cell in column.cells.values())
            if takes_words or column.holds_labels or has_lists or _is_lost(column):
                found.append(column)
    return found + offsets


def _is_lost(column: PunColumn) -> bool:
    """Whether it is named as the pun's, and most of what it holds is unreadable."""
    is_unreadable = (isinstance(column.cells[entry], Unreadable) for entry in column.filled)
    return columns.is_usual(column.name) and most(is_unreadable)


def _telling(file: PunFile, found: Sequence[PunColumn]) -> list[PunColumn]:
    """Those that mark puns, which must agree. After them come those that are only named as if they did."""

    def marks_a_pun(column: PunColumn) -> bool:
        return any(isinstance(mark, Mark) and mark.indices for mark in column.marks.values())

    fitting = marks.without_entities(
        [column for column in found if _is_lost(column) or (column.fits and marks_a_pun(column))]
    )
    for first, second in combinations(fitting, 2):
        if line := marks.first_difference(first, second, strictly=_is_lost(second)):
            both = f"both {quoted(first.name)} and {quoted(second.name)}"
            raise file.error(
                f"{both} could hold the pun, {marks.choice(file, first.name, second.name)}", line
            )
    named = [column for column in found if columns.is_usual(column.name) or not column.takes_words]
    return list(dict.fromkeys([*fitting, *named]))


def _verdict_columns(file: PunFile, records: Sequence[Record], names: Sequence[str]) -> list[str]:
    """Those of `names` that say whether a text has a pun."""
    if chosen := file.chosen.get("has_pun"):
        return [] if chosen == "none" else [chosen]
    found = []
    for name in names:
        cells = [record.fields.get(name) for record in records]
        is_usual = columns.is_usual(name) and verdicts.are_both(cells)
        is_worded = any(map(verdicts.says_no_pun, cells)) and not name.startswith("given_")
        if (verdicts.is_named(name) or is_usual or is_worded) and not columns.is_prediction(name):
            found.append(name)
    return found


def _check_verdict(file: PunFile, name: str, cell: object, mark: Mark) -> None:
    has_pun = verdicts.verdict(cell)
    remedy = f"Correct one of them, or pass that column over with {file.flag('has_pun', 'none')}."
    if has_pun is False and mark.indices:
        raise BadRow(f"{quoted(name)} says that it has no pun, but one is marked. {remedy}")
    if has_pun and not mark.indices:
        raise BadRow(f"{quoted(name)} says that it has a pun, but none is marked. {remedy}")
    if (
        has_pun is None
        and not mark.indices
        and verdicts.is_named(name)
        and not marks.is_empty(readable(cell))
    ):
        raise BadRow(
            f"{quoted(name)} holds {quoted(cell)}, which is not yes or no, and no pun is marked. {remedy}"
        )


def _as_one_word(text: str) -> str:
    return "".join(f"x{ord(char):x}" if has_unspaced(char) else char for char in text)


def _cuts_a_word(column: PunColumn, entry: TextRecord) -> bool:
    """Whether its pun is only a part of a run of Chinese or Japanese letters."""
    text = entry.text
    cell = column.cells[entry]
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


def _language(file: PunFile, entries: Sequence[TextRecord], name: str) -> str:
    """The one that the file states, or else the one that its texts are in."""
    language = ""
    for line, fields, _, _ in (entry.record for entry in entries):
        if isinstance(fields.get(name), Unreadable):
            continue  # `_row` meets it again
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


def _row(file: PunFile, entry: TextRecord, mark: Mark, named: Mapping[str, str]) -> TextRow:
    record = entry.record
    if not "".join(mark.tokens).strip():
        raise BadRow("the text is empty. Fill it in or remove it.")
    if isinstance(entry.text, Merged):
        raise BadRow(
            "its text is merged with the cell above. Give each text one row, with a list for several puns."
        )
    given = {role: record.cell(named[role]) for role in columns.OPTIONAL_FIELDS if role in named}
    optional = {
        role: composed(str(cell)).strip() for role, cell in given.items() if cell is not None and cell == cell
    }
    optional.pop("sounds_like", None)
    hidden = alternatives(given.get("sounds_like")) if mark.indices else []
    if optional.get("group") == "NA":
        del optional["group"]
    if _SURROGATE.search("".join([*mark.tokens, *optional.values(), *hidden])):
        raise BadRow("half of a \\u surrogate pair is not a character. Complete or remove it.")
    used = {role: named[role] for role in ("text" if mark.text else "tokens", *given) if role in named}
    file.columns |= used
    return TextRow(
        record.line,
        tokens=tuple(map(composed, mark.tokens)),
        gold=tuple(mark.indices),
        **optional,
        sounds_like=hidden,
        text=mark.text,
        others={name: cell for name, cell in record.fields.items() if name not in used.values()},
        spans=[span.fields for span in mark.spans],
    )


def read(file: PunFile) -> list[TextRow]:
    """The good rows. The bad ones are in `file.faults`, and `file.language` is set."""
    records = _records(file)
    if not records:
        return []
    names = all_names(records)
    require_chosen(file, names)
    named = columns.roles(names, file.chosen)
    for role in named.keys() & {"id", "group"}:
        _restore_whole_numbers(records, named[role])
    # Files that were joined may name their texts differently.
    shapes = {tuple(record.fields) for record in records}
    roles_of = {shape: columns.roles(shape, file.chosen) for shape in shapes}
    entries = []
    for record in records:
        with file.row(record.line):
            entries.append(TextRecord.of(file, record, roles_of[tuple(record.fields)]))
    if not entries:
        return []
    found = _candidates(file, entries, names, named)
    file.language = file.language or _language(file, entries, named.get("language", "language"))
    texts = " . ".join(entry.text for entry in entries if not entry.tool_tokens)
    cuts = (_cuts_a_word(column, entry) for column in found for entry in column.filled)
    file.by_character = is_unspaced(texts) or any(cuts)
    if not columns.chosen_pun(file.chosen):
        found = _telling(file, found)
    if not (found and named.keys() & {"text", "tokens"}):
        raise file.error(
            f"a field is missing: the text or its pun is not found in {listed(names)}. "
            'Give "text" with "pun" ("" for none) or spans, or "tokens" with "labels", '
            "or name yours with --columns text=A,pun=B.",
            records[0].line,
        )
    taken = {found[0].name, *(named.get(role) for role in ("text", "tokens", *columns.OPTIONAL_FIELDS))}
    of_verdicts = _verdict_columns(file, records, [name for name in names if name not in taken])
    rows = []
    for entry, mark in marks.read(file, entries, found):
        with file.row(entry.record.line):
            row = _row(file, entry, mark, roles_of[tuple(entry.record.fields)])
            for name in of_verdicts:
                _check_verdict(file, name, entry.record.fields.get(name), mark)
            rows.append(row)
    return rows

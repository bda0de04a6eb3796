"""JSON: one record a line, one array of them, an object of them by id, or a table as pandas writes it."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

from corpora.files.file import BadRow, UserFile, most
from corpora.files.records import Record, Unreadable, Wanted, as_fields
from corpora.quoting import quoted

_REMEDY = "Write one JSON object a line, or one array of them."
_WRAPPERS = ("data", "annotations", "examples", "rows", "records", "items", "texts", "puns", "predictions")
# An array, an indented object, or an object that holds the array. spaCy's pairs may stand one a line.
_DOCUMENT = re.compile(
    rf'\[(?!\s*")|\{{.*[,\[{{]$|\{{$|\{{\s*"(?:classes|schema|features|{"|".join(_WRAPPERS)})"\s*:\s*[\[{{]'
)
_FILLED_LINE = re.compile(r"\S.*")
_NOT_BLANK = re.compile(r"\S")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON's own parser would keep the last of a repeated key, and say nothing."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        is_repeated = key in found and found[key] != value
        found[key] = Unreadable(f"the key {quoted(key)} is repeated. Keep one.") if is_repeated else value
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def read(file: UserFile, wanted: Wanted) -> Iterator[Record]:
    top = [line[0].strip() for line in islice(_FILLED_LINE.finditer(file.text), 2)]
    if len(top) > 1 and not _DOCUMENT.match(top[0]):
        yield from _lines(file)
        return
    values = [row for value in _values(file) for row in _rows(file, value, wanted)]
    file.require_small(rows=len(values))
    file.form = "JSON"
    file.unit = "line" if len(values) == len(top) == 1 and top[0].startswith("{") else "record"
    for number, value in enumerate(values, 1):
        with file.row(number):
            # spaCy's annotators leave a null for each empty line.
            if value is not None:
                yield _record(number, value)


def _lines(file: UserFile) -> Iterator[Record]:
    file.form = "JSON Lines"
    for number, line in enumerate(file.lines(), 1):
        with file.row(number):
            if line.strip():
                try:
                    value = _DECODER.decode(line)
                except (ValueError, RecursionError) as error:
                    raise BadRow(_invalid(error)) from None
                yield _record(number, value)


def _invalid(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}, column {error.colno}). {_REMEDY}"
    return f"not valid JSON (too large or too deep). {_REMEDY}"


def _values(file: UserFile) -> Iterator[Any]:
    """There may be several in a row, as jq writes them."""
    end = 0
    while start := _NOT_BLANK.search(file.text, end):
        try:
            value, end = _DECODER.raw_decode(file.text, start.start())
        except (ValueError, RecursionError) as error:
            line = file.text.count("\n", 0, getattr(error, "pos", start.start())) + 1
            raise file.error(_invalid(error), line) from None
        yield value


def _rows(file: UserFile, whole: Any, wanted: Wanted) -> list[Any]:
    """The records in a value. It may be one itself."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) and not _is_pair(whole) else [whole]
    fields = as_fields(whole.items())
    held = [
        name
        for name in _WRAPPERS
        if isinstance(fields.get(name), list) or _is_keyed(fields.get(name), wanted)
    ]
    has_key = any(wanted.is_key(name) for name in fields if name not in held)
    if len(held) == 1 and not has_key:
        return _wrapped(file, fields, fields[held[0]], wanted)
    if _is_keyed(whole, wanted) or (not has_key and any(map(wanted.is_id, whole))):
        rows = [_keyed_row(row, wanted) for row in whole.values()]
        is_numbering = set(whole) == set(map(str, range(len(whole))))
        return _with_ids(rows, list(whole), is_numbering, wanted)
    if whole and all(isinstance(column, dict) for column in whole.values()):
        keys = list(dict.fromkeys(key for column in whole.values() for key in column))
        file.require_small(cells=len(keys) * len(whole))
        rows = [{name: column.get(key) for name, column in whole.items()} for key in keys]
        return _with_ids(rows, keys, _are_numbers(keys), wanted)
    if has_key and _are_lists_of_cells(fields):
        if len(set(map(len, whole.values()))) > 1:
            raise file.error("its lists differ in length. Give each a value for every text.")
        return [dict(zip(whole, row, strict=True)) for row in zip(*whole.values(), strict=True)]
    return [whole]


def _is_keyed(value: object, wanted: Wanted) -> bool:
    """Whether it is an object whose values are records."""
    return isinstance(value, dict) and most(
        isinstance(row, dict) and any(map(wanted.is_key, as_fields(row.items()))) for row in value.values()
    )


def _keyed_row(value: Any, wanted: Wanted) -> Any:
    """Under an id that the caller knows, a bare value is enough."""
    if isinstance(value, dict | Unreadable):
        return value
    return (
        {"prediction": value}
        if wanted.ids
        else Unreadable("its value is not an object. Fill it in or remove it.")
    )


def _wrapped(file: UserFile, fields: dict[str, Any], rows: Any, wanted: Wanted) -> list[Any]:
    if isinstance(rows, dict):
        return _rows(file, rows, wanted)
    names = fields.get("columns")
    if not (isinstance(names, list) and all(isinstance(row, list) for row in rows)):
        return list(rows)
    ragged = Unreadable("the row has not one value for each column. Write null for an empty one.")
    named = [
        dict(zip(map(str, names), row, strict=True)) if len(row) == len(names) else ragged for row in rows
    ]
    keys = fields.get("index")
    if isinstance(keys, list) and len(keys) == len(rows):
        return _with_ids(named, keys, _are_numbers(keys), wanted)
    return named


def _are_numbers(keys: Collection[object]) -> bool:
    return all(str(key).isdecimal() for key in keys)


def _with_ids(rows: list[Any], keys: Sequence[object], is_numbering: bool, wanted: Wanted) -> list[Any]:
    """The keys are the ids of the rows that state none, unless they are pandas' own numbering."""
    if is_numbering and not all(map(wanted.is_id, keys)):
        return rows
    return [
        {"id": key} | row if isinstance(row, dict) and "id" not in as_fields(row.items()) else row
        for key, row in zip(keys, rows, strict=True)
    ]


def _are_lists_of_cells(fields: dict[str, Any]) -> bool:
    """One record may be all lists too, but then its tokens are strings."""
    if not all(isinstance(cells, list) for cells in fields.values()):
        return False
    return all(isinstance(cell, list) for name in ("tokens", "words") for cell in fields.get(name, ()))


def _is_pair(value: object) -> bool:
    """spaCy's `[text, {"entities": spans}]`."""
    return isinstance(value, list) and list(map(type, value)) == [str, dict]


def _record(number: int, value: Any) -> Record:
    if _is_pair(value):
        value = {"text": value[0], **value[1]}
    if isinstance(value, Unreadable):
        raise BadRow(value.reason)
    if not (isinstance(value, dict) and value):
        raise BadRow(f"not a JSON object with fields. {_REMEDY}")
    return Record(number, as_fields(value.items()))

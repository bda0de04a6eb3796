"""JSON: one record a line, one array of them, or a table as pandas writes it."""

import json
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from corpora.files import columns
from corpora.files.file import BadRow, Record, UserFile
from corpora.files.tools import lower_keys
from corpora.limits import MAX_FILE_BYTES

_REMEDY = "Write one JSON object a line, or one array of them."
_WRAPPERS = ("data", "annotations", "examples", "rows", "records", "items", "texts", "puns", "predictions")
# An array, an indented object, or an object that holds the array. spaCy's pairs may stand one a line.
_DOCUMENT = re.compile(
    rf'\[(?!\s*")|\{{.*[,\[{{]$|\{{$|\{{\s*"(?:classes|schema|features|{"|".join(_WRAPPERS)})"\s*:\s*[\[{{]'
)
_BLANKS = re.compile(r"\s*")


def read(file: UserFile) -> Iterator[Record]:
    top = list(islice((line.strip() for _, line in file.lines(MAX_FILE_BYTES) if line.strip()), 2))
    if len(top) == 1 or (top and _DOCUMENT.match(top[0])):
        values = _document(file)
        file.form, is_one_line = "JSON", len(values) == len(top) == 1 and top[0].startswith("{")
        file.unit = "line" if is_one_line else "record"
        for number, value in enumerate(values, 1):
            with file.row(number):
                # spaCy's annotators leave a null for each empty line.
                if value is not None:
                    yield _record(number, value)
        return
    file.form = "JSON Lines"
    for number, line in file.lines():
        with file.row(number):
            if line.strip():
                try:
                    value = json.loads(line)
                except (ValueError, RecursionError) as error:
                    raise BadRow(_invalid(error)) from None
                yield _record(number, value)


def _invalid(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg}, column {error.colno}). {_REMEDY}"
    return f"not valid JSON (too large or too deep). {_REMEDY}"


def _document(file: UserFile) -> list[Any]:
    content, decoder, values, at = file.whole().rstrip(), json.JSONDecoder(), [], 0
    while at < len(content):
        at = _BLANKS.match(content, at).end()  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(content, at)
        except (ValueError, RecursionError) as error:
            raise file.error(_invalid(error), content.count("\n", 0, getattr(error, "pos", at)) + 1) from None
        if isinstance(value, dict):
            values += _rows(file, value)
        else:
            values += value if isinstance(value, list) and not _is_pair(value) else [value]
    return values


def _rows(file: UserFile, whole: dict[str, Any]) -> list[Any]:
    """The records in an object. It may be one itself."""
    fields, values = lower_keys(whole), list(whole.values())
    held = [name for name in _WRAPPERS if isinstance(fields.get(name), list)]
    named = columns.roles([name for name in fields if name not in held], file.chosen)
    if len(held) == 1 and not named.keys() & ({"text", "tokens", "id"} if file.ids else {"text", "tokens"}):
        names, rows = fields.get("columns"), fields[held[0]]
        if isinstance(names, list) and all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        return rows
    if not named and any(name in file.ids for name in whole):
        return [
            {"id": key} | (row if isinstance(row, dict) else {"prediction": row})
            for key, row in whole.items()
        ]
    if values and all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for column in values for key in column)
        if not (named or any(key in file.ids for key in keys)):
            return values
        rows = [{name: column.get(key) for name, column in whole.items()} for key in keys]
        return [{"id": key} | row if key in file.ids else row for key, row in zip(keys, rows, strict=True)]
    if named.keys() & {"text", "id"} and "pun" in named and all(isinstance(value, list) for value in values):
        return [dict(zip(whole, row, strict=True)) for row in zip_longest(*values)]
    return [whole]


def _is_pair(value: object) -> bool:
    """spaCy's `[text, {"entities": spans}]`."""
    return isinstance(value, list) and list(map(type, value)) == [str, dict]


def _record(number: int, value: Any) -> Record:
    if _is_pair(value):
        value = {"text": value[0], **value[1]}
    if not (isinstance(value, dict) and value):
        raise BadRow(f"not a JSON object with fields. {_REMEDY}")
    return Record(number, lower_keys(value))

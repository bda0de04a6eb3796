"""The records of an answer file: JSON as an array or as lines, or a table with or without a header."""

import csv
import json
import re
from collections.abc import Container, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from bench import UsageError
from corpora.limits import MAX_LINE_BYTES

ID_NAMES = ("id", "text_id")
ANSWER_NAMES = ("location", "pun", "pun_word", "word", "words", "word_id", "prediction", "answer")
MAX_ARRAY_BYTES = 200_000_000
_SEPARATORS = "\t,;|"
_BLANK = re.compile(r"""[\s,;|"]*""")
_FIRST_AND_REST = re.compile(r"""[\s,;|"]*([^\s,;|"]+)[\s,;|"]*(.*)""", re.DOTALL)
_LINES_TO_FIND_HEADER = 100

Line = tuple[int, str]
# Where it stands in the file, and its fields by their names in lower case.
Record = tuple[str, dict[str, Any]]


def _named(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def _opens_array(line: str) -> bool:
    return line.lstrip().startswith("[")


def _lines(path: Path) -> Iterator[Line]:
    """An array comes whole, as one line. The file is read once, since it may be a pipe."""
    is_first = True
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), ""), 1):
            limit = MAX_LINE_BYTES
            if is_first and _opens_array(line):
                line, limit = line + file.read(MAX_ARRAY_BYTES), MAX_ARRAY_BYTES
            if len(line) > limit:
                raise UsageError(f"{path}, line {number}: longer than {limit:,} bytes.")
            if not _BLANK.fullmatch(line):
                is_first = False
                yield number, line.rstrip("\n")


def _decoded(place: str, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{place}: not valid JSON ({error}). Write one array, or one object a line."
        ) from None


def _from_object(place: str, found: Any) -> Record:
    if not isinstance(found, dict):
        raise UsageError(f'{place}: not a JSON object. Write each like {{"id": "ID", "location": "word"}}.')
    return place, {_named(name): value for name, value in found.items()}


def _cells(line: str, separator: str) -> list[str]:
    """A quote that does not wrap its cell is part of the answer."""
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _header(lines: list[Line], ids: Container[str]) -> tuple[int, str, list[str]] | None:
    """How many lines it ends after, its separator and its names. Titles above it are passed over."""
    for count, (_, line) in enumerate(islice(lines, _LINES_TO_FIND_HEADER), 1):
        if _is_json(line) or _without_header(line, ids)["id"] in ids:
            break
        for separator in _SEPARATORS + " ":
            names = list(map(_named, _cells(line, separator)))
            is_row = len(names) == 2 if separator == " " else len(names) > 1
            if is_row and not set(ID_NAMES).isdisjoint(names):
                return count, separator, names
    return None


def _without_header(line: str, ids: Container[str]) -> dict[str, Any]:
    for separator in _SEPARATORS:
        first, *others = _cells(line.strip(), separator)
        if others and (first in ids or first.lower() in ids):
            return {"id": first, "words": others[0]}
    first, rest = found.groups() if (found := _FIRST_AND_REST.fullmatch(line)) else (line, "")
    return {"id": first, "words": rest}


def _from_lines(path: Path, lines: list[Line], ids: Container[str]) -> Iterator[Record]:
    start, separator, names = _header(lines, ids) or (0, "", [])
    if twice := [name for name in (*ID_NAMES, *ANSWER_NAMES) if names.count(name) > 1]:
        raise UsageError(f"{path}: two columns are named '{twice[0]}'. Rename one.")
    if lines and all(line in ids for _, line in lines):
        raise UsageError(f"{path} has ids alone. Put each answer after its id, parted by a tab.")
    for number, line in lines[start:]:
        place = f"{path}, line {number}"
        if _is_json(line):
            yield _from_object(place, _decoded(place, line))
        elif not names:
            yield place, _without_header(line, ids)
        else:
            cells = line.split(maxsplit=1) if separator == " " else _cells(line, separator)
            if any(cells[len(names) :]):
                raise UsageError(f"{place}: more cells than the header has. Quote one with {separator!r}.")
            yield place, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))


def _is_json(line: str) -> bool:
    return line.lstrip().startswith("{")


def records(path: Path, ids: Container[str]) -> list[Record]:
    """`ids` are those of the texts, by which a table without a header is told from a title."""
    try:
        lines = list(_lines(path))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    if not (lines and _opens_array(lines[0][1])):
        return list(_from_lines(path, lines, ids))
    items = _decoded(str(path), lines[0][1])
    return [_from_object(f"{path}, item {number}", item) for number, item in enumerate(items, 1)]

"""CSV and TSV. The header shows which separator is in use."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from corpora.corpus import CorpusError
from corpora.files.file import UserFile
from corpora.files.formats import grid
from corpora.files.formats.grid import Header, Row
from corpora.files.records import Record, Unreadable, Verbatim, Wanted
from corpora.limits import MAX_LINE_BYTES

_SEPARATORS = "\t,;|"
_QUOTED = r'"(?:[^"]|"")*+"|"(?:[^"\\]|\\.)*+"'
# What a spreadsheet saves for a formula that failed. #N/A is also typed, for a missing value.
_ERRORS = {"#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
_ERRORS |= {"#VALOR!", "#NOME?", "#NÚM!"}  # in Portuguese


def read(file: UserFile, wanted: Wanted) -> Iterator[Record]:
    # The module's own limit is lower than ours, and can only be set for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = file.lines()
    if lines[0].startswith("#FORMAT=WebAnno"):
        raise file.error("WebAnno's TSV is not read. Export it as CoNLL 2002.")
    tops = {separator: _top(lines, separator) for separator in _SEPARATORS}
    if found := _header(tops, wanted):
        separator, header = found
        file.form = f"a table, parted by {separator!r}"
        return _below_header(file, lines, separator, header, wanted)
    in_order = sorted((row for top in tops.values() for row in top), key=lambda row: row.line)
    grid.refuse_headless(file, in_order, wanted)
    separator = _separator(tops, wanted)
    file.form = f"a table without a header, parted by {separator!r}"
    rows = [_parted_by_a_space(row) for row in _rows(file, lines, 0, separator, trim=True)]
    first = next((row for row in rows if row.cells), None)
    spaced = grid.find_header([first], wanted) if first else None
    return grid.records(file, spaced, [row for row in rows if not spaced or row.line > spaced.line], wanted)


def _top(lines: Sequence[str], separator: str) -> list[Row]:
    """Line by line, since a title may have a stray quote."""
    return [
        Row(number, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for number, line in enumerate(lines[: grid.ROWS_TO_FIND_HEADER], 1)
    ]


def _header(tops: dict[str, list[Row]], wanted: Wanted) -> tuple[str, Header] | None:
    """The topmost, with its separator. A single word is a header only if no separator gives one."""
    first_id = min(
        (row.line for top in tops.values() for row in top if grid.starts_with_id(row, wanted)), default=0
    )
    found = []
    for separator, top in tops.items():
        if header := grid.find_header(top[: first_id - 1] if first_id else top, wanted):
            found.append((separator, header))
    parted = [
        (separator, header) for separator, header in found if _parts_most(tops[separator][header.line - 1 :])
    ]
    return min(parted or found, key=lambda pair: pair[1].line, default=None)


def _parts_most(rows: Sequence[Row]) -> bool:
    return len(rows[0].cells) > 1 and 2 * sum(len(row.cells) > 1 for row in rows) >= sum(
        bool(row.cells) for row in rows
    )


def _separator(tops: dict[str, list[Row]], wanted: Wanted) -> str:
    """Without a header, it is what follows an id. If no ids are known, it is what parts every line alike."""
    for separator, top in tops.items():
        widths = {len(row.cells) for row in top if row.cells}
        if any(len(row.cells) > 1 and grid.starts_with_id(row, wanted) for row in top):
            return separator
        if not wanted.ids and len(widths) == 1 and widths != {1}:
            return separator
    return "\t"


def _parted_by_a_space(row: Row) -> Row:
    """As SemEval's answers may be."""
    if len(row.cells) == 1 and isinstance(row.cells[0], str):
        return Row(row.line, list(map(_cell, row.cells[0].split(maxsplit=1))))
    return row


def _below_header(
    file: UserFile, lines: Sequence[str], separator: str, header: Header, wanted: Wanted
) -> Iterator[Record]:
    heading = lines[header.line - 1]
    body = "\n".join(lines[header.line :])
    inside = f"[^\n{re.escape(separator)}]"
    # A space before a text counts in its spans, so it stays unless the file puts spaces after separators.
    trim = f"{separator} " in heading or any(re.findall(rf'(?<!{inside})(?:{_QUOTED}|( +"))', body))
    if not all(cell.strip().startswith('"') for cell in heading.split(separator)):
        return grid.records(
            file, header, _rows(file, lines[header.line :], header.line, separator, trim), wanted
        )
    # R quotes every string, so that a bare NA is a missing value and a quoted one is a word.
    emptied = re.sub(rf"(?<!{inside})(?:({_QUOTED})|NA)(?!{inside})", r"\1", body)
    rows = _rows(file, emptied.split("\n"), header.line, separator, trim, as_in_r=True)
    if all(len(row.cells) == len(header.names) + 1 for row in rows if row.cells):
        header = Header(header.line, ["", *header.names])  # write.table gives its row names no heading
    if emptied != body:
        rows = [
            Row(line, [Verbatim(cell) if cell == "NA" else cell for cell in cells]) for line, cells in rows
        ]
    return grid.records(file, header, rows, wanted)


def _rows(
    file: UserFile, lines: Sequence[str], start: int, separator: str, trim: bool, as_in_r: bool = False
) -> list[Row]:
    """`start` is the number of the line before them."""
    try:
        return list(_parsed(file, lines, start, separator, skipinitialspace=trim))
    except CorpusError:
        if as_in_r:
            # write.table puts a backslash before a quote.
            with suppress(CorpusError):
                return list(_parsed(file, lines, start, separator, skipinitialspace=True, escapechar="\\"))
        if separator != "\t":
            raise
    # Spreadsheets quote TSV cells, but in plain TSV a quote is part of the text.
    return [Row(number, list(map(_cell, line.split("\t")))) for number, line in enumerate(lines, start + 1)]


def _parsed(
    file: UserFile, lines: Sequence[str], start: int, separator: str, **dialect: Any
) -> Iterator[Row]:
    """Each row with the line where it starts, since a quoted cell may run over several."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, strict=True, **dialect)
    number = start + 1
    try:
        for cells in reader:
            # A stray quote that a later one happens to close would swallow the rows between them.
            if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("it runs over other rows")
            yield Row(number, list(map(_cell, cells)))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise file.error(
            f"a quoted field does not end properly ({error}). "
            'Put the whole field in double quotes, and write each quote inside it as "".',
            number,
        ) from None


def _cell(text: str) -> str | Unreadable:
    if text.strip() in _ERRORS:
        return Unreadable(f"a cell holds the spreadsheet's error {text.strip()}. Put its value there.")
    return text

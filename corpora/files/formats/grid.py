"""From the rows of a table to records: where its header is, and what each cell is named."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from corpora.files.file import BadRow, UserFile
from corpora.files.records import Record, Unreadable, Wanted, as_fields

ROWS_TO_FIND_HEADER = 100
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]


class Header(NamedTuple):
    """`line` is its last."""

    line: int
    names: list[str]


def names_in(row: Row) -> list[str]:
    return [cell.strip().lower() if isinstance(cell, str) else "" for cell in row.cells]


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(isinstance(cell, Unreadable) or cell.strip() for cell in cells)


def starts_with_id(row: Row, wanted: Wanted) -> bool:
    return bool(row.cells) and wanted.is_id(row.cells[0])


def _holds_values(row: Row, below: Sequence[Row], wanted: Wanted) -> bool:
    """A column's name is no number, and does not come again in that column."""
    names = names_in(row)
    others = (other for other in map(names_in, below) if other != names)
    recurs = any(name and name == cell for other in others for name, cell in zip(names, other, strict=False))
    return starts_with_id(row, wanted) or recurs or any(map(_NUMBER.fullmatch, names))


def find_header(rows: Sequence[Row], wanted: Wanted) -> Header | None:
    """The first row that names the wanted columns, unless it only heads a row that names more of them.

    A column that has no name in that row takes the one above it, as in a header of two rows.
    """
    filled = [row for row in rows[:ROWS_TO_FIND_HEADER] if not is_blank(row.cells)]
    header: Header | None = None
    above: list[str] = []
    for place, row in enumerate(filled):
        if starts_with_id(row, wanted):
            break
        own = names_in(row)
        completed = [name or heading for name, heading in zip_longest(own, above[: len(own)], fillvalue="")]
        above = own
        if (
            header is None
            and wanted.is_header(own)
            and not any(map(wanted.is_key, set(completed) - set(own)))
        ):
            header = Header(row.line, own)
            continue
        names_more = len(set(completed) - {""}) > len(set(header.names if header else ()) - {""})
        if names_more and wanted.is_header(completed) and not _holds_values(row, filled[place + 1 :], wanted):
            header = Header(row.line, completed)
        elif header:
            break
    return header


def refuse_headless(file: UserFile, rows: Sequence[Row], wanted: Wanted) -> None:
    """If a header is needed. The message shows the row that was probably meant as one."""
    if wanted.no_header is None:
        return
    top = [names for names in map(names_in, rows) if any(names)]
    with_key = [names for names in top if any(map(wanted.is_key, names))]
    parted = [names for names in top if len(set(names) - {""}) > 1]
    raise file.error(wanted.no_header(next(iter(with_key + parted + top), [])))


def records(file: UserFile, header: Header | None, rows: Sequence[Row], wanted: Wanted) -> Iterator[Record]:
    """`rows` are those below the header."""
    if header:
        names = header.names
    else:
        width = max((len(row.cells) for row in rows), default=0)
        names = [str(number) for number in range(1, width + 1)]
    file.require_small(cells=len(rows) * len(names))
    for row in rows:
        cells = list(row.cells)
        if is_blank(cells):
            yield Record(row.line, {})
            continue
        if header and len(names) > 1 and names_in(row) == names:
            continue  # tables that were joined keep their headers
        if wanted.allows_short_rows and is_blank(cells[len(names) :]):
            cells = (cells + [""] * len(names))[: len(names)]
        with file.row(row.line):
            if len(cells) != len(names):
                raise BadRow(
                    f"the row has {len(cells)} fields and the header has {len(names)}. "
                    "Keep empty fields, and put a text that holds the separator in double quotes."
                )
            yield Record(row.line, as_fields(zip(names, cells, strict=True)))

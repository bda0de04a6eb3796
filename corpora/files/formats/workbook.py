"""Excel. calamine gives the values and the merged ranges, and openpyxl the formulas, which calamine omits."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from corpora.files.file import UserFile, listed
from corpora.files.formats import grid, libraries
from corpora.files.formats.grid import Row
from corpora.files.records import Merged, Record, Unreadable, Wanted
from corpora.quoting import quoted

Place = tuple[int, int]  # row and column, from 0


@dataclass
class _Sheet:
    """`height` and `width` reach to its last filled cell."""

    title: str
    filled: int = 0
    height: int = 0
    width: int = 0
    formulas: set[Place] = field(default_factory=set)


def read(file: UserFile, wanted: Wanted) -> Iterator[Record]:
    file.form = "Excel"
    file.unit = "row"
    with libraries.explained(file), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and the like, which it drops
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            file.require_small(size=sum(part.file_size for part in archive.infolist()))
        rows = _rows(file, _chosen_sheet(file, wanted.sheet))
    header = grid.find_header(rows, wanted)
    if header is None:
        grid.refuse_headless(file, rows[: grid.ROWS_TO_FIND_HEADER], wanted)
    return grid.records(file, header, [row for row in rows if not header or row.line > header.line], wanted)


def _chosen_sheet(file: UserFile, name: str) -> _Sheet:
    """The one that the user named, or the only one that holds more than a title."""
    import openpyxl

    with closing(openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, keep_links=False)) as book:
        worksheets = {worksheet.title.strip().lower(): worksheet for worksheet in book.worksheets}
        if name and name not in worksheets:
            raise file.error(f"it has no sheet {quoted(name)}. Choose from: {listed(worksheets)}.")
        sheets = {key: _surveyed(file, worksheets[key]) for key in ([name] if name else worksheets)}
    filled = [key for key, sheet in sheets.items() if sheet.filled > 1]
    if len(filled) > 1:
        raise file.error(
            f"the sheets {listed(filled)} each hold a table. Put their rows on one sheet, "
            f"or read one alone with {file.flag('sheet', 'NAME')}."
        )
    return sheets[next(iter(filled or sheets))]


def _surveyed(file: UserFile, worksheet: Any) -> _Sheet:
    """Also holds the limit on cells, since calamine makes room for every one up to the last."""
    sheet = _Sheet(worksheet.title)
    worksheet.reset_dimensions()  # some programs state them wrongly
    passed = 0
    for row, cells in enumerate(worksheet.iter_rows()):
        for column, cell in enumerate(cells):
            if cell.value is None:
                continue
            sheet.filled += bool(str(cell.value).strip())
            sheet.height = row + 1
            sheet.width = max(sheet.width, column + 1)
            if cell.data_type == "f":
                sheet.formulas.add((row, column))
        passed += len(cells)
        file.require_small(rows=row, cells=max(passed, sheet.height * sheet.width))
    return sheet


def _rows(file: UserFile, sheet: _Sheet) -> list[Row]:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_filelike(io.BytesIO(file.content)) as book:
        stored = book.get_sheet_by_name(sheet.title, load_merged_cells=True)
        values = stored.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    table: list[list[str | Unreadable]] = [[""] * sheet.width for _ in range(sheet.height)]
    for row, column in sheet.formulas:
        table[row][column] = Unreadable(
            f"{_name(row, column)} is a formula without a stored value. "
            "Open the file in a spreadsheet, and save it."
        )
    for row, cells in enumerate(values[: sheet.height]):
        for column, value in enumerate(cells[: sheet.width]):
            if value is not None:
                table[row][column] = _cell(value, (row, column), sheet)
    merged_cells = 0
    for (top, left), (bottom, right) in stored.merged_cell_ranges:
        rows = range(top, min(bottom + 1, sheet.height))
        columns = range(left, min(right + 1, sheet.width))
        merged_cells += len(rows) * len(columns)
        file.require_small(cells=merged_cells)
        _merge(table, rows, columns)
    return [Row(row + 1, cells) for row, cells in enumerate(table) if not _is_lower_half(cells)]


def _name(row: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{row + 1}"


def _cell(value: object, place: Place, sheet: _Sheet) -> str | Unreadable:
    """As a CSV file would have it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    error = getattr(value, "value", None)
    if error is None:
        return str(value)
    if error == "#N/A" and place not in sheet.formulas:
        return "#N/A"  # as it was typed, for a missing value
    return Unreadable(f"{_name(*place)} holds the error {error}. Put its value there.")


def _merge(table: list[list[str | Unreadable]], rows: range, columns: range) -> None:
    """The rows of a range share its value. Its later columns mean something else, and have lost theirs."""
    if not (rows and columns) or (value := table[rows[0]][columns[0]]) == "":
        return
    cells = f"{_name(rows[0], columns[0])}:{_name(rows[-1], columns[-1])}"
    lost = Unreadable(f"the cells {cells} are merged across columns. Give each its own value.")
    for row in rows:
        if row > rows[0]:
            table[row][columns[0]] = Merged(value) if isinstance(value, str) else value
        for column in columns[1:]:
            table[row][column] = lost


def _is_lower_half(cells: list[str | Unreadable]) -> bool:
    """Whether the row adds nothing to the one above, with which all its cells are merged."""
    return {type(cell) for cell in cells if cell != ""} == {Merged}

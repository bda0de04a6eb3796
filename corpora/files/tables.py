"""CSV, TSV, Excel and Parquet. A table's header shows which separator is in use."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from corpora.corpus import CorpusError
from corpora.files import columns
from corpora.files.file import BadRow, Record, UserFile
from corpora.files.tools import lower_keys
from corpora.limits import MAX_LINE_BYTES
from corpora.quoting import harmless, quoted

_SEPARATORS = "\t,;|"
_LINES_TO_FIND_HEADER = 100

Cells = tuple[int, list[str]]


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def starts_with_id(file: UserFile, cells: Sequence[str]) -> bool:
    return bool(cells) and (cells[0].strip() in file.ids or cells[0].strip().lower() in file.ids)


def _is_header(file: UserFile, names: Sequence[str]) -> bool:
    named = columns.roles(names, file.chosen)
    has_text = bool(named.keys() & {"text", "tokens"} or set(names).intersection(columns.TOKEN_NAMES))
    if file.ids:
        return len(names) > 1 and (has_text or "id" in named or "text_id" in map(columns.plain, names))
    has_pun = named.keys() & {"pun", "labels", "start"} or any(
        columns.may_tell_pun(name) and not name.isdecimal() for name in names
    )
    has_chosen = named.keys() >= columns.named_columns(file.chosen).keys()
    return has_text and (file.texts_only or bool(has_pun)) and has_chosen


def _header(file: UserFile, rows: Sequence[Cells]) -> int | None:
    """The place of the first row that names the columns. Titles above it are passed over."""
    for place, (_, cells) in enumerate(rows):
        if starts_with_id(file, cells):
            break
        if _is_header(file, _names(cells)):
            return place
    return None


def _no_header(file: UserFile, rows: Sequence[Cells]) -> CorpusError:
    lines = (_names(cells) for _, cells in rows)
    likeliest = max(
        lines, key=lambda names: (len(columns.roles(names, file.chosen)), len(names) > 1), default=[]
    )
    wanted = {"text": "text", "pun": "pun"} | columns.named_columns(file.chosen)
    if file.texts_only:
        return file.error(
            f"found no column {quoted(wanted['text'])}, only {columns.listed(likeliest)}. "
            "Name the one to read with --column NAME."
        )
    return file.error(
        f"found no header with the columns {' and '.join(map(quoted, wanted.values()))}, only "
        f"{columns.listed(likeliest)}. Name yours with --columns text=A,pun=B, or add a header, parted by "
        "commas, semicolons, tabs or bars. A file of one token a line without a header must end in .conll."
    )


def _records(file: UserFile, header: Cells | None, rows: Sequence[Cells]) -> Iterator[Record]:
    """An empty row is a record without fields. Answers need no header, nor the last cells of a row."""
    if header:
        names = _names(header[1])
        for name in (name for name, count in Counter(names).items() if name and count > 1):
            if file.ids or columns.roles([name], file.chosen) or columns.is_usual(name):
                raise file.error(f"two columns are named {quoted(name)}. Rename one.", header[0])
    else:
        names = [str(number + 1) for number in range(max((len(cells) for _, cells in rows), default=0))]
    file.require_narrow(names)
    for number, cells in rows:
        with file.row(number):
            if not "".join(cells).strip():
                yield Record(number, {})
                continue
            if file.ids and not "".join(cells[len(names) :]).strip():
                cells = (cells + [""] * len(names))[: len(names)]
            if len(cells) != len(names):
                raise BadRow(
                    f"the row has {len(cells)} fields and the header has {len(names)}. "
                    "Keep empty fields, and put a text that holds the separator in double quotes."
                )
            yield Record(number, dict(zip(names, cells, strict=True)))


def read(file: UserFile) -> Iterator[Record]:
    # The module's own limit is lower than ours, and can only be set for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = [line for _, line in file.lines()]
    if lines and lines[0].startswith("#FORMAT=WebAnno"):
        raise file.error("WebAnno's TSV is not read. Export it as CoNLL 2002.")
    top = lines[:_LINES_TO_FIND_HEADER]
    ways = [(number, _split(line, sign)) for number, line in enumerate(top, 1) for sign in _SEPARATORS]
    place = _header(file, ways)
    if place is None and not file.ids:
        raise _no_header(file, ways)
    if place is None:
        parted = (at for at, (_, cells) in enumerate(ways) if len(cells) > 1 and starts_with_id(file, cells))
        rows = _cells(file, lines, 0, _SEPARATORS[next(parted, 0) % len(_SEPARATORS)], trim=True)
        # SemEval's answers may be parted by a space.
        rows = [(number, cells[0].split(maxsplit=1) if len(cells) == 1 else cells) for number, cells in rows]
        place = _header(file, [row for row in rows if row[1]][:1])
        return _records(file, None, rows) if place is None else _records(file, rows[0], rows[1:])
    (start, names), separator = ways[place], _SEPARATORS[place % len(_SEPARATORS)]
    file.form, header, lines = f"a table, parted by {separator!r}", lines[start - 1], lines[start:]
    named = columns.roles(_names(names), file.chosen)
    # A space before a text counts in its spans.
    trim = named.get("pun") == "pun" or f"{separator} " in header or "text" not in named
    if not all(cell.strip().startswith('"') for cell in header.split(separator)):
        return _records(file, (start, names), _cells(file, lines, start, separator, trim))
    # R quotes every string, so that a bare NA is a missing value and a quoted one is a word.
    kept = _without_bare_na(lines, separator)
    rows = _cells(file, kept, start, separator, trim, as_in_r=True)
    if all(len(cells) == len(names) + 1 for _, cells in rows if cells):
        names = ["", *names]  # write.table gives its row names no heading
    if kept != lines and "pun" in named:
        at = _names(names).index(named["pun"])
        rows = [
            (n, ["na" if (i, cell) == (at, "NA") else cell for i, cell in enumerate(row)]) for n, row in rows
        ]
    return _records(file, (start, names), rows)


def _without_bare_na(lines: Sequence[str], separator: str) -> list[str]:
    inside, in_quotes = f"[^\n{re.escape(separator)}]", r'"(?:[^"]|"")*+"|"(?:[^"\\]|\\.)*+"'
    emptied = re.sub(rf"(?<!{inside})(?:({in_quotes})|NA)(?!{inside})", r"\1", "".join(lines))
    return re.findall(r"[^\n]*\n|[^\n]+", emptied)


def _cells(
    file: UserFile, lines: Sequence[str], start: int, separator: str, trim: bool, as_in_r: bool = False
) -> list[Cells]:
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
    return [(number, line.rstrip("\n").split("\t")) for number, line in enumerate(lines, start + 1)]


def _parsed(
    file: UserFile, lines: Sequence[str], start: int, separator: str, **dialect: Any
) -> Iterator[Cells]:
    """Each row with the line where it starts, since a quoted cell may run over several."""
    reader, number = csv.reader(lines, delimiter=separator, strict=True, **dialect), start + 1
    try:
        for cells in reader:
            # A stray quote that a later one happens to close would swallow the rows between them.
            if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("it runs over other rows")
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise file.error(
            f"a quoted field does not end properly ({error}). "
            'Put the whole field in double quotes, and write each quote inside it as "".',
            number,
        ) from None


def read_binary(file: UserFile) -> Iterable[Record]:
    import pandas as pd

    file.form, file.unit = "Excel" if file.path.suffix.lower() == ".xlsx" else "Parquet", "row"
    file.require_small(file.path.stat().st_size if file.content is None else len(file.content))
    source = file.path if file.content is None else io.BytesIO(file.content)
    try:
        if file.form == "Parquet":
            frame = pd.read_parquet(source)
            frame = frame.reset_index(drop=frame.index.name in (None, *frame.columns))
            objects = json.loads(frame.to_json(orient="records", date_format="iso", default_handler=str))
            return [Record(number, lower_keys(fields)) for number, fields in enumerate(objects, 1)]
        with zipfile.ZipFile(source) as archive:
            file.require_small(sum(part.file_size for part in archive.infolist()))
        sheets = pd.read_excel(source, None, header=None, dtype=str, keep_default_na=False, engine="openpyxl")
    except ImportError:
        raise file.error(
            f"{file.form} needs an extra. Install it with: pip install 'punbench[tables]'"
        ) from None
    except CorpusError:
        raise
    except Exception as error:  # the engines raise anything on a damaged file
        raise file.error(
            f"not {file.form} that can be read ({harmless(str(error))}). Save it again."
        ) from None
    rows = _sheet(
        file,
        {str(name).strip().lower(): sheet.fillna("").to_numpy().tolist() for name, sheet in sheets.items()},
    )
    place = _header(file, rows[:_LINES_TO_FIND_HEADER])
    if place is None and not file.ids:
        raise _no_header(file, rows[:_LINES_TO_FIND_HEADER])
    return _records(file, None, rows) if place is None else _records(file, rows[place], rows[place + 1 :])


def _sheet(file: UserFile, sheets: Mapping[str, list[list[str]]]) -> list[Cells]:
    """The one that the user chose, or the only one that holds more than a title."""
    filled = [
        name for name, rows in sheets.items() if sum(bool(cell.strip()) for row in rows for cell in row) > 1
    ]
    name = file.chosen.get("sheet") or next(iter(filled or sheets))
    if name not in sheets:
        raise file.error(f"it has no sheet {quoted(name)}. Choose from: {columns.listed(sheets)}.")
    if len(filled) > 1 and "sheet" not in file.chosen:
        raise file.error(
            f"the sheets {columns.listed(filled)} each hold a table. Put their rows on one sheet, "
            f"or read one alone with {file.flag('sheet', 'NAME')}."
        )
    return list(enumerate(sheets[name], 1))

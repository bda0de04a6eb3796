"""CSV and TSV with the columns `text` and `pun`. The header shows which separator is in use."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice

from corpora.corpus import CorpusError
from corpora.limits import MAX_LINE_BYTES
from corpora.user.rows import OPTIONAL_FIELDS, Row, row_from_text
from corpora.user.source import Source

_SEPARATORS = "\t,;|"
_LINES_TO_FIND_HEADER = 100


def read(source: Source) -> Iterator[Row]:
    # The module's own limit is lower than ours, and can only be set for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    numbered = source.lines()
    header_line, separator, names = _header(source, numbered)
    lines = [line for _, line in numbered]
    try:
        records = list(_records(source, lines, header_line, separator))
    except CorpusError:
        if separator != "\t":
            raise
        # Spreadsheets quote TSV cells, but in plain TSV a quote is part of the text.
        records = [(number, line.split("\t")) for number, line in enumerate(lines, header_line + 1)]
    for number, cells in records:
        if not "".join(cells).strip():
            continue
        if len(cells) != len(names):
            raise source.error(
                f"the row has {len(cells)} fields and the header has {len(names)}. "
                f"Keep empty fields, and put a text that holds {separator!r} in double quotes.",
                number,
            )
        fields = dict(zip(names, cells, strict=True))
        yield row_from_text(source, number, fields["text"], fields["pun"], fields)


def _header(source: Source, lines: Iterator[tuple[int, str]]) -> tuple[int, str, list[str]]:
    """The first line that names both columns, with its separator. Titles above it are passed over."""
    for number, line in islice(lines, _LINES_TO_FIND_HEADER):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            if "text" in names and "pun" in names:
                for name in ("text", "pun", *OPTIONAL_FIELDS):
                    if names.count(name) > 1:
                        raise source.error(f"two columns are named '{name}'. Rename one.", number)
                return number, separator, names
    raise source.error(
        "found no header with the columns 'text' and 'pun'. "
        "Add one, parted by commas, semicolons, tabs or bars; if it is there, check --encoding."
    )


def _records(
    source: Source, lines: Sequence[str], header_line: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line where it starts, since a quoted cell may run over several."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = header_line + 1
    try:
        for cells in reader:
            # A stray quote that a later one happens to close would swallow the rows between them.
            if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("it runs over other rows")
            yield number, cells
            number = header_line + reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            f"a quoted field does not end properly ({error}). "
            'Put the whole field in double quotes, and write each quote inside it as "".',
            number,
        ) from None

"""CSV and TSV. The header shows which separator is in use."""

import ast
import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from corpora.corpus import CorpusError
from corpora.limits import MAX_LINE_BYTES
from corpora.quoting import quoted
from corpora.user import columns, records, tools
from corpora.user.rows import OPTIONAL_FIELDS, Row
from corpora.user.source import Source

_SEPARATORS = "\t,;|"
_LINES_TO_FIND_HEADER = 100
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_ITEM = re.compile(rf"""{_QUOTED}|[^\s,'"\[\]]++""")
# With commas as Python writes a list, or without as NumPy does.
_FLAT_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})[\s,]*+)*+\]")
_NESTED_LIST = re.compile(r"\[\s*[\[({]")


def read(source: Source) -> Iterator[Row]:
    return records.rows(source, tools.flattened(source, _named_cells(source)))


def _named_cells(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    # The module's own limit is lower than ours, and can only be set for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    numbered = list(source.lines())
    header_line, separator, names = _header(source, iter(numbered))
    source.found.form = f"a table, parted by {separator!r}"
    header, *lines = (line for _, line in numbered[header_line - 1 :])
    named = columns.roles(names, source.columns)
    # R quotes every string, so that a bare NA is a missing value and a quoted one is a word.
    as_in_r = all(cell.strip().startswith('"') for cell in header.split(separator))
    lines, has_missing = _without_bare_na(lines, separator) if as_in_r else (lines, False)
    # A space before a text counts in its spans.
    trim = named.get("pun") == "pun" or f"{separator} " in header
    rows = _cells(source, lines, header_line, separator, trim, as_in_r)
    rows = [(number, cells) for number, cells in rows if "".join(cells).strip()]
    if as_in_r and all(len(cells) == len(names) + 1 for _, cells in rows):
        names = ["", *names]  # write.table gives its row names no heading
    with_lists = _with_lists(names, named)
    for number, cells in rows:
        with source.row(number):
            if len(cells) != len(names):
                raise source.error(
                    f"the row has {len(cells)} fields and the header has {len(names)}. "
                    f"Keep empty fields, and put a text that holds {separator!r} in double quotes.",
                    number,
                )
            fields: dict[str, Any] = dict(zip(names, cells, strict=True))
            if has_missing and fields.get(named.get("pun", "pun")) == "NA":
                fields[named["pun"]] = "na"
            for name in with_lists:
                fields[name] = _as_list(fields[name], name == named.get("pun"), "text" not in named)
            yield number, fields


def _without_bare_na(lines: Sequence[str], separator: str) -> tuple[list[str], bool]:
    content, inside = "".join(lines), f"[^\n{re.escape(separator)}]"
    in_quotes = r'"(?:[^"]|"")*+"|"(?:[^"\\]|\\.)*+"'
    emptied = re.sub(rf"(?<!{inside})(?:({in_quotes})|NA)(?!{inside})", r"\1", content)
    return re.findall(r"[^\n]*\n|[^\n]+", emptied), emptied != content


def _with_lists(names: Sequence[str], named: dict[str, str]) -> set[str]:
    """The columns whose cells may hold a list."""
    if named.get("pun") == "pun" and "text" in named:
        return {"pun"}
    listed = {*columns.SPAN_NAMES, *(named.get(role) for role in ("pun", "tokens", "labels"))}
    return listed.intersection(names) - {named.get("text")}  # type: ignore[return-value]


def _as_list(cell: str, is_pun: bool, may_be_bare: bool) -> Any:
    """What a cell spells as JSON or Python, or else the cell. A pun may itself be in brackets."""
    text = cell.strip()
    if not text.startswith("["):
        return text.split() if may_be_bare and not is_pun else cell
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if _NESTED_LIST.match(text):
            with suppress(ValueError):
                return json.loads(text)
            spans = ast.literal_eval(text)
            return spans if all(isinstance(span, dict) or len(span) > 1 for span in spans) else cell
        if _FLAT_LIST.fullmatch(text) and (not is_pun or re.match(r"""\[\s*['"\]]""", text)):
            with suppress(ValueError):
                return json.loads(text)
            return [ast.literal_eval(item) if item[0] in "'\"" else item for item in _ITEM.findall(text)]
    return cell


def _header(source: Source, lines: Iterator[tuple[int, str]]) -> tuple[int, str, list[str]]:
    """The first line that names the columns, with its separator. Titles above it are passed over."""
    likeliest: list[str] = []
    best = (-1, False)
    for (number, line), separator in (
        (own, s) for own in islice(lines, _LINES_TO_FIND_HEADER) for s in _SEPARATORS
    ):
        cells = next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True))
        names = [cell.strip().lower() for cell in cells]
        named = columns.roles(names, source.columns)
        has_answer = named.keys() & {"pun", "labels", "start"} or set(names).intersection(columns.SPAN_NAMES)
        if named.keys() & {"text", "tokens"} and has_answer and named.keys() >= source.columns.keys():
            for role, name in named.items():
                if names.count(name) > 1 and (
                    role in ("text", "pun", *OPTIONAL_FIELDS) or "pun" not in named
                ):
                    raise source.error(f"two columns are named {quoted(name)}. Rename one.", number)
            return number, separator, names
        if (likelihood := (len(named), len(names) > 1)) > best:
            best, likeliest = likelihood, names
    wanted = {"text": "text", "pun": "pun"} | dict(source.columns)
    raise source.error(
        f"found no header with the columns {' and '.join(map(quoted, wanted.values()))}, only "
        f"{columns.listed(likeliest)}. Name yours with --columns text=A,pun=B, or add a header, parted by "
        "commas, semicolons, tabs or bars. A file of one token a line must end in .conll."
    )


def _cells(
    source: Source, lines: Sequence[str], header_line: int, separator: str, trim: bool, as_in_r: bool
) -> list[tuple[int, list[str]]]:
    try:
        return list(_records(source, lines, header_line, separator, skipinitialspace=trim))
    except CorpusError:
        if as_in_r:
            # write.table puts a backslash before a quote.
            with suppress(CorpusError):
                return list(_records(source, lines, header_line, separator, escapechar="\\"))
        if separator != "\t":
            raise
    # Spreadsheets quote TSV cells, but in plain TSV a quote is part of the text.
    return [(number, line.rstrip("\n").split("\t")) for number, line in enumerate(lines, header_line + 1)]


def _records(
    source: Source, lines: Sequence[str], header_line: int, separator: str, **dialect: Any
) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line where it starts, since a quoted cell may run over several."""
    dialect.setdefault("skipinitialspace", True)
    reader = csv.reader(lines, delimiter=separator, strict=True, **dialect)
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

"""One column of any table that `corpora.files` reads."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpora.corpus import CorpusWarning
from corpora.documents.paragraphs import Paragraph, TextLine, tidied
from corpora.files import columns, formats, token_rows, tools
from corpora.files.cells import decoded, is_strings
from corpora.files.file import listed
from corpora.files.records import Merged, Record, Wanted, all_names
from corpora.files.texts import PunFile
from corpora.quoting import harmless, quoted
from corpora.tokens import joined

SUFFIXES = {*formats.READERS, ".xls", ".ods"} - {".txt"}


def read_column(
    path: Path, content: bytes, column: str = "", sheet: str = "", encoding: str = "utf-8"
) -> list[Paragraph]:
    """Each cell is a paragraph, which no other row continues.

    `path` is never opened. It names the table in messages, and its suffix, if any, tells the format.
    """
    if not content:
        return []
    chosen = {"text": column.strip().lower()} if column else {}
    file = PunFile(path, content, encoding, _flag, chosen=chosen)
    file.require_small(size=len(content))
    read = formats.by_suffix if path.suffix.lower() in SUFFIXES else formats.by_content
    records = token_rows.as_texts(file, read(file, _wanted(chosen, sheet)), needs_text=False)
    paragraphs = list(_paragraphs(file, list(map(tools.unannotated, records))))
    if len(file.faults) > len(paragraphs):
        file.refuse_bad_rows(len(paragraphs))
    if file.faults:
        line, fault = min(file.faults)
        message = f"{file.place(line)}: {fault} Rows that are left out as unreadable: {len(file.faults):,}."
        warnings.warn(message, CorpusWarning, stacklevel=2)
    return paragraphs


def _flag(role: str, value: str) -> str:
    return harmless(f"--{'column' if role == 'text' else role} {value}")


def _no_column(chosen: dict[str, str], names: Sequence[str]) -> str:
    name = chosen.get("text", "text")
    return f"found no column {quoted(name)}, only {listed(names)}. Name the one to read with --column NAME."


def _wanted(chosen: dict[str, str], sheet: str) -> Wanted:
    def is_key(name: str) -> bool:
        return name == chosen["text"] if chosen else columns.names_text(name, chosen)

    return Wanted(
        is_key,
        is_header=lambda names: any(map(is_key, names)),
        no_header=lambda names: _no_column(chosen, names),
        allows_short_rows=True,
        sheet=sheet.strip().lower(),
        token_column=chosen["text"] if chosen.get("text", "").isdecimal() else "",
    )


def _paragraphs(file: PunFile, records: Sequence[Record]) -> Iterator[Paragraph]:
    names = all_names(records)
    named = columns.roles(names, file.chosen)
    name = file.chosen.get("text") or named.get("text") or named.get("tokens", "text")
    if records and name not in names:
        raise file.error(_no_column(dict(file.chosen), names))
    has_lines = file.form.startswith("a table")
    for record in records:
        with file.row(record.line):
            cell = decoded(record.cell(name)) if name in columns.NAMES["tokens"] else record.cell(name)
            text = joined(cell) if is_strings(cell) else cell
            if isinstance(text, dict | list):
                raise file.error(
                    f"{quoted(name)} holds no text. Name another with --column NAME.", record.line
                )
            if not isinstance(text, str) or isinstance(text, Merged):
                continue
            rows = enumerate(map(tidied, text.split("\n")))
            if lines := [
                TextLine(row, record.line + (below if has_lines else 0)) for below, row in rows if row
            ]:
                yield Paragraph(lines, is_item=True, may_answer=False)

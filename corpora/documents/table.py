"""One column of any table that `corpora.files` reads."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from corpora.corpus import CorpusWarning
from corpora.documents.paragraphs import Paragraph, TextLine, tidied
from corpora.files import columns, formats
from corpora.files.cells import decoded, is_strings
from corpora.files.file import UserFile
from corpora.quoting import quoted
from corpora.tokens import joined

SUFFIXES = {*formats.READERS, ".xls", ".ods"} - {".txt"}


def read_column(
    path: Path, content: bytes, column: str = "", sheet: str = "", encoding: str = "utf-8"
) -> list[Paragraph]:
    """`path` is never opened. It names the table in messages, and its suffix, if any, tells the format."""
    chosen = {role: name.strip().lower() for role, name in (("text", column), ("sheet", sheet)) if name}
    return list(read(UserFile(path, encoding, chosen, texts_only=True, content=content))) if content else []


def read(file: UserFile) -> Iterator[Paragraph]:
    """Each cell is a paragraph, which no other row continues."""
    records = formats.records(file)
    if len(file.faults) > len(records):
        file.refuse_bad_rows(len(records))
    if file.faults:
        line, fault = min(file.faults)
        message = f"{file.place(line)}: {fault} Rows that are left out as unreadable: {len(file.faults):,}."
        warnings.warn(message, CorpusWarning, stacklevel=2)
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    named = columns.roles(names, file.chosen)
    name = file.chosen.get("text") or named.get("text") or named.get("tokens", "text")
    if records and name not in names:
        raise file.error(
            f"found no column {quoted(name)}, only {columns.listed(names)}. "
            "Name the one to read with --column NAME."
        )
    has_lines = file.path.suffix.lower() in (".csv", ".tsv")
    for record in records:
        cell = decoded(record.fields.get(name)) if name == named.get("tokens") else record.fields.get(name)
        text = joined(cell) if isinstance(cell, list) and is_strings(cell) else cell
        if isinstance(text, dict | list):
            raise file.error(f"{quoted(name)} holds no text. Name another with --column NAME.", record.line)
        rows = enumerate(map(tidied, text.split("\n"))) if isinstance(text, str) else ()
        if lines := [TextLine(row, record.line + (below if has_lines else 0)) for below, row in rows if row]:
            yield Paragraph(lines, is_item=True, may_answer=False)

"""CoNLL columns: a token a line with its label last, and an empty line after each text."""

import re
from collections.abc import Iterator
from itertools import groupby

from corpora.user.rows import Row, check_length, is_label, marks_pun, row_from_tokens
from corpora.user.source import Source

_FIELD = re.compile(r"#\s*(?:sent_)?(\w+)\s*=(.*)")


def read(source: Source) -> Iterator[Row]:
    width = 0
    fields: dict[str, str] = {}
    for _, block in groupby(source.lines(), key=lambda numbered: not numbered[1].strip()):
        table: list[list[str]] = []
        gold, start = [], 0
        for number, line in block:
            if not line.strip() or line.startswith("-DOCSTART-"):
                continue
            columns = line.rstrip().split("\t") if "\t" in line.rstrip() else line.split()
            if field := _FIELD.match(line):
                fields[field[1].lower()] = field[2]
                start = start or number
            # A token may start with # too, but it has a label.
            elif table or not line.startswith("#") or is_label(columns[-1]):
                width = width or max(2, len(columns))
                if len(columns) != width:
                    raise source.error(
                        f"expected {width} columns and found {len(columns)}. "
                        "Give a token and its label, parted by a tab or spaces.",
                        number,
                    )
                if not start and {"text", "pun"} <= {column.strip().lower() for column in columns}:
                    raise source.error("this is a table's header. Rename the file to end in .tsv.", number)
                if marks_pun(source, number, columns[-1]):
                    gold.append(len(table))
                table.append(columns)
                start = start or number
                check_length(source, start, len(table))
        if table:
            yield row_from_tokens(source, start, _tokens(table), gold, fields)
            fields = {}


def _tokens(table: list[list[str]]) -> list[str]:
    """The first column, or the second where the first only counts the tokens."""
    first = [columns[0].strip() for columns in table]
    counts = any(first == [str(base + index) for index in range(len(table))] for base in (0, 1))
    column = int(counts and len(table[0]) > 2)
    return [columns[column].strip() or columns[column] for columns in table]

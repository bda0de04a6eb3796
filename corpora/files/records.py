"""What every format is read into, and what a caller tells it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from corpora.files.file import BadRow
from corpora.quoting import quoted


@dataclass(frozen=True)
class Unreadable:
    """A cell whose value is lost. It spoils its row only for a caller that needs it."""

    reason: str

    def __str__(self) -> str:
        return self.reason


class Merged(str):
    """The value of the cell above, with which a workbook's cell is merged."""


class Verbatim(str):
    """A string that looks like a missing value, in a file that tells the two apart."""


def readable(cell: Any) -> Any:
    if isinstance(cell, Unreadable):
        raise BadRow(cell.reason)
    return cell


class TokenLine(NamedTuple):
    """What CoNLL or XML says of a word. `token` is the index of the token that it is in, if any."""

    line: int
    cells: Sequence[str]
    token: int | None


class Record(NamedTuple):
    """`fields` have lower-case names, and an empty row has none.

    A tool leaves out the spans of an `annotated` text that has none.
    """

    line: int
    fields: dict[str, Any]
    token_lines: Sequence[TokenLine] = ()
    annotated: bool = False

    def cell(self, name: str | None) -> Any:
        """None if there is no such field. A cell that is unreadable makes this a bad row."""
        return None if name is None else readable(self.fields.get(name))


def as_fields(pairs: Iterable[tuple[object, Any]]) -> dict[str, Any]:
    """By lower-case name. Two cells of one name are one if they agree, and else unreadable."""
    fields: dict[str, Any] = {}
    for key, cell in pairs:
        name = str(key).strip().lower()
        if name not in fields:
            fields[name] = cell
        elif name and fields[name] != cell:
            fields[name] = Unreadable(f"two columns are named {quoted(name)}, and they differ. Rename one.")
    return fields


def all_names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record.fields))


@dataclass(frozen=True)
class Wanted:
    """What a caller is looking for, by which a format tells names from values.

    - `is_key` says whether a column of that name tells which text a row is about.
    - `is_header` says whether a row of names has the columns that are needed.
    - `no_header` words the refusal of a table without one, given the names in it. If it is None, the columns
      of such a table are numbered from 1.
    - `ids` are in lower case. A row that starts with one is no header.
    - `token_column` is the number of CoNLL's column of tokens, if the user gave it.
    """

    is_key: Callable[[str], bool]
    is_header: Callable[[Sequence[str]], bool]
    no_header: Callable[[Sequence[str]], str] | None = None
    ids: Collection[str] = frozenset()
    allows_short_rows: bool = False
    sheet: str = ""
    token_column: str = ""

    def is_id(self, cell: object) -> bool:
        name = str(cell).strip().lower()
        return name in self.ids or name.removesuffix(".0") in self.ids

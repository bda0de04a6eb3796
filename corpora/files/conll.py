"""CoNLL columns: a token a line with its label last, and an empty line after each text. CoNLL-U too."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

from corpora.files import columns
from corpora.files.cells import is_ignored, is_label, marks_pun, names_pun
from corpora.files.file import BadRow, Record, UserFile, most

_FIELD = re.compile(r"#\s*(?:sent_)?(\w+)\s*=(.*)")
# A word's number, a range of words that are written as one, or an empty node.
_NUMBER = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_TAG = re.compile(r"[BIESLU]-\w+")
_UD_COLUMNS = 10


class _TokenLine(NamedTuple):
    number: int
    text: str
    cells: list[str]


class _Layout:
    """The shape of the lines that cannot be comments, which tells a token that starts with # from one."""

    def __init__(self, file: UserFile, lines: Sequence[_TokenLine]) -> None:
        sure = [line for line in lines if line.cells and not line.text.startswith("#")]
        sure = sure or [line for line in lines if len(line.cells) > 1 and is_label(line.cells[-1])]
        self.width = max(2, len(sure[0].cells)) if sure else 2
        self.is_numbered = self.width > 2 and all(_NUMBER.fullmatch(line.cells[0].strip()) for line in sure)
        self.is_ud = self.is_numbered and self.width >= _UD_COLUMNS
        self.token = self._chosen(file, "text", "tokens")
        self.label = self._chosen(file, "pun", "labels") or self.width
        self._has_only_tabs = all("\t" in line.text for line in sure)
        self._has_numbers = any(line.cells[-1].strip()[:1].isdigit() for line in sure)

    def _chosen(self, file: UserFile, *roles: str) -> int:
        name = next((file.chosen[role] for role in roles if role in file.chosen), "")
        if name not in ("", *map(str, range(1, self.width + 1))):
            raise file.error(
                f"its columns have no names. Give --columns their numbers, from 1 to {self.width}."
            )
        return int(name or 0)

    def is_comment(self, line: _TokenLine, is_amid_text: bool) -> bool:
        """A line that is neither a clear comment nor a good token counts as a token, and is refused."""
        if not line.text.startswith("#") or self.is_numbered:
            return line.text.startswith("#")
        fits = len(line.cells) == self.width
        label = line.cells[self.label - 1 if fits else -1].strip()
        has_label = is_label(label) or _TAG.fullmatch(label)
        if "\t" in line.text.rstrip():
            return not (is_amid_text or has_label) or (not fits and bool(_FIELD.match(line.text)))
        is_prose = self._has_only_tabs and (self.width > 2 or label.islower())
        is_unlike = is_prose or "=" in line.cells[1:-1] or (label.isdigit() and not self._has_numbers)
        if fits and has_label and not is_unlike:
            return False
        return not is_amid_text or line.cells[0] == "#" or bool(_FIELD.match(line.text))


def is_conll(file: UserFile) -> bool:
    """For a file of answers: its lines end in a label, and start with no id or header."""
    rows = (line.split() for _, line in file.lines() if line.strip() and not line.startswith(("#", "-DOC")))
    top = list(islice(rows, 100))
    ends = [len(cells) > 1 and is_label(cells[-1]) and cells[-1].lower() != "pun" for cells in top]
    starts = (re.split("[,;|]", cells[0])[0].strip('"').lower() for cells in top)
    ids = set(map(str.lower, file.ids))
    return most(ends) and ends[0] and not most(start in ids for start in starts)


def read(file: UserFile) -> Iterator[Record]:
    lines = [
        _TokenLine(number, line, line.rstrip().split("\t") if "\t" in line.rstrip() else line.split())
        for number, line in file.lines()
        if not line.startswith("-DOCSTART-")
    ]
    first = next((line for line in lines if line.cells and not line.text.startswith("#")), None)
    names = {cell.strip().lower() for cell in first.cells} if first else set()
    if first and "text" in names and names.intersection(columns.NAMES["pun"]):
        raise file.error("this is a table's header. Rename the file to end in .tsv.", first.number)
    layout = _Layout(file, lines)
    file.form = "CoNLL-U" if layout.is_ud else "CoNLL"
    comments: list[_TokenLine] = []
    for _, block in groupby(lines, key=lambda line: not line.cells):
        table: list[_TokenLine] = []
        start = 0
        for line in block:
            if line.cells:
                is_comment = layout.is_comment(line, bool(table))
                (comments if is_comment else table).append(line)
                start = start or (line.number if not is_comment or _FIELD.match(line.text) else 0)
        if table:
            fields = {field[1].lower(): field[2] for line in comments if (field := _FIELD.match(line.text))}
            with file.row(start):
                yield Record(start, _fields(layout, table, fields))
            comments = []


def _marks_pun(layout: _Layout, line: _TokenLine, column: int) -> bool:
    """CoNLL-U has no column for it, so there it may be an item of MISC: B-PUN, Pun=Yes or NER=B-PUN."""
    label = line.cells[column - 1].strip()
    if layout.is_numbered and label == "_":
        return False
    if not (layout.is_ud and column == _UD_COLUMNS):
        return marks_pun(label, line.number)
    for item in label.split("|"):
        name, has_value, value = item.partition("=")
        if not has_value and marks_pun(name, line.number):
            return True
        if names_pun(value) and name.lower() in ("ne", "ner", "label", "tag", "entity", "name"):
            return True
        if has_value and names_pun(name) and value.lower() != "no":
            return value.lower() == "yes" or marks_pun(value, line.number)
    return False


def _fields(layout: _Layout, table: Sequence[_TokenLine], comments: dict[str, str]) -> dict[str, Any]:
    """The tokens, and each column of labels by its number. Words that are written as one token stay so."""
    for line in table:
        if len(line.cells) != layout.width:
            raise BadRow(
                f"expected {layout.width} columns and found {len(line.cells)}. "
                "Give a token and its label, parted by a tab or spaces.",
                line.number,
            )
    first = [line.cells[0].strip() for line in table]
    counts = any(first == [str(base + index) for index in range(len(table))] for base in (0, 1))
    token = layout.token or 1 + (layout.is_numbered or (counts and layout.width > 2))
    others = [
        column
        for column in range(_UD_COLUMNS + 1 if layout.is_ud else token + 1, layout.width + 1)
        if all(is_label(line.cells[column - 1]) for line in table)
    ]
    tokens: list[str] = []
    labels: dict[int, list[int]] = {column: [] for column in (layout.label, *others)}
    end_of_range = -1
    for line, name in zip(table, first, strict=True):
        number = _NUMBER.fullmatch(name) if layout.is_numbered else None
        if number and number[2] == ".":
            if _marks_pun(layout, line, layout.label):
                raise BadRow("an empty node is no word of the text. Mark the pun on a word.", line.number)
            continue
        is_new = not (number and tokens) or int(number[1]) > end_of_range
        tokens += [line.cells[token - 1].strip() or line.cells[token - 1]] if is_new else []
        end_of_range = int(number[3]) if number and number[2] == "-" else end_of_range
        for column, found in labels.items():
            label = -100 if is_ignored(line.cells[column - 1].strip()) else _marks_pun(layout, line, column)
            found.append(label if is_new else max(label, found.pop()))
    fields: dict[str, Any] = {"given_text" if name == "text" else name: v for name, v in comments.items()}
    fields[str(token) if layout.token else "tokens"] = tokens
    is_unlabelled = layout.is_ud and not any(is_label(line.cells[layout.label - 1]) for line in table)
    if is_unlabelled and not any(labels[layout.label]) and comments.get("pun", "no").strip().lower() != "no":
        return fields
    fields.pop("pun", None)
    return fields | {str(column): list(map(int, found)) for column, found in labels.items()}

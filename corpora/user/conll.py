"""CoNLL columns: a token a line with its label last, and an empty line after each text. CoNLL-U too."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from corpora.user import columns, missing
from corpora.user.rows import (
    Row,
    check_length,
    is_label,
    marks_pun,
    names_pun,
    place_of,
    row_from_tokens,
    was_repeated,
)
from corpora.user.source import Source

_FIELD = re.compile(r"#\s*(?:sent_)?(\w+)\s*=(.*)")
# A word's number, a range of words that are written as one, or an empty node.
_NUMBER = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_TAG = re.compile(r"[BIESLU]-\w+")
_UD_COLUMNS = 10


class _Line(NamedTuple):
    number: int
    text: str
    cells: list[str]


class _Layout:
    """The shape of the lines that cannot be comments, which tells a token that starts with # from one."""

    def __init__(self, source: Source, lines: Sequence[_Line]) -> None:
        sure = [line for line in lines if line.cells and not line.text.startswith("#")]
        sure = sure or [line for line in lines if len(line.cells) > 1 and is_label(line.cells[-1])]
        self.width = max(2, len(sure[0].cells)) if sure else 2
        self.is_numbered = self.width > 2 and all(_NUMBER.fullmatch(line.cells[0].strip()) for line in sure)
        self.is_ud = self.is_numbered and self.width >= _UD_COLUMNS
        self.token = self._chosen(source, "text", "tokens")
        self.label = self._chosen(source, "pun", "labels") or self.width
        self._has_only_tabs = all("\t" in line.text for line in sure)
        self._has_numbers = any(line.cells[-1].strip()[:1].isdigit() for line in sure)

    def _chosen(self, source: Source, *roles: str) -> int:
        name = next((source.columns[role] for role in roles if role in source.columns), "")
        if name not in ("", *map(str, range(1, self.width + 1))):
            raise source.error(
                f"its columns have no names. Give --columns their numbers, from 1 to {self.width}."
            )
        return int(name or 0)

    def is_comment(self, line: _Line, is_amid_text: bool) -> bool:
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


def read(source: Source) -> Iterator[Row]:
    lines = [
        _Line(number, line, line.rstrip().split("\t") if "\t" in line.rstrip() else line.split())
        for number, line in source.lines()
        if not line.startswith("-DOCSTART-")
    ]
    layout = _Layout(source, lines)
    source.found.form = "CoNLL-U" if layout.is_ud else "CoNLL"
    comments: list[_Line] = []
    for _, block in groupby(lines, key=lambda line: not line.cells):
        table: list[_Line] = []
        start = 0
        for line in block:
            if line.cells:
                is_comment = layout.is_comment(line, bool(table))
                (comments if is_comment else table).append(line)
                start = start or (line.number if not is_comment or _FIELD.match(line.text) else 0)
        if table:
            if not source.found.columns:
                _refuse_header(source, table[0])
            fields = {field[1].lower(): field[2] for line in comments if (field := _FIELD.match(line.text))}
            with source.row(start):
                yield _row(source, start, layout, table, fields)
            comments = []
    source.refuse_bad_rows()


def _refuse_header(source: Source, line: _Line) -> None:
    names = {cell.strip().lower() for cell in line.cells}
    if "text" in names and names.intersection(columns.NAMES["pun"]):
        raise source.error("this is a table's header. Rename the file to end in .tsv.", line.number)


def _marks_pun(source: Source, layout: _Layout, line: _Line) -> bool:
    """CoNLL-U has no column for it, so there it may be an item of MISC: B-PUN, Pun=Yes or NER=B-PUN."""
    label = line.cells[layout.label - 1].strip()
    if layout.is_numbered and label == "_":
        return False
    if not (layout.is_ud and layout.label == _UD_COLUMNS):
        return marks_pun(source, line.number, label)
    for item in label.split("|"):
        name, has_value, value = item.partition("=")
        if not has_value and marks_pun(source, line.number, name):
            return True
        if names_pun(value) and name.lower() in ("ne", "ner", "label", "tag", "entity", "name"):
            return True
        if has_value and names_pun(name) and value.lower() != "no":
            return value.lower() == "yes" or marks_pun(source, line.number, value)
    return False


def _row(source: Source, start: int, layout: _Layout, table: Sequence[_Line], fields: dict[str, str]) -> Row:
    """Words that are written as one token, as the Portuguese `do`, stay that token."""
    for line in table:
        if len(line.cells) != layout.width:
            raise source.error(
                f"expected {layout.width} columns and found {len(line.cells)}. "
                "Give a token and its label, parted by a tab or spaces.",
                line.number,
            )
    first = [line.cells[0].strip() for line in table]
    counts = any(first == [str(base + index) for index in range(len(table))] for base in (0, 1))
    column = layout.token or 1 + (layout.is_numbered or (counts and layout.width > 2))
    source.found.columns |= {"tokens": str(column), "labels": str(layout.label)}
    tokens: list[str] = []
    gold, end_of_range = set(), -1
    for line, name in zip(table, first, strict=True):
        number = _NUMBER.fullmatch(name) if layout.is_numbered else None
        is_pun = _marks_pun(source, layout, line)
        if number and number[2] == ".":
            if is_pun:
                raise source.error(
                    "an empty node is no word of the text. Mark the pun on a word.", line.number
                )
            continue
        if not number or int(number[1]) > end_of_range:
            tokens.append(line.cells[column - 1].strip() or line.cells[column - 1])
            check_length(source, start, len(tokens))
        if number and number[2] == "-":
            end_of_range = int(number[3])
        if is_pun:
            gold.add(len(tokens) - 1)
    is_unlabelled = layout.is_ud and not any(is_label(line.cells[layout.label - 1]) for line in table)
    pun = fields.pop("pun", "") if is_unlabelled and not gold else ""
    if pun.strip().lower() != "no" and not missing.is_missing(source, start, tokens, pun, in_capitals=False):
        gold = set(place_of(source, start, tokens, pun, source.language or "en"))
    named = {role: fields[name] for role, name in source.columns.items() if name in fields}
    return row_from_tokens(source, start, tokens, sorted(gold), fields | named, was_repeated(source, start))

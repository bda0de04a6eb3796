"""The tags of CoNLL's lines, as a column of labels under the number of each."""

from collections.abc import Iterator, Sequence
from typing import Any

from corpora.files import columns, verdicts
from corpora.files.file import BadRow, most
from corpora.files.formats.conll import UD_COLUMNS, UD_FORM
from corpora.files.labels import is_ignored, names_pun
from corpora.files.records import Record, TokenLine
from corpora.files.texts import PunFile

_ITEMS_WITH_A_LABEL = ("ne", "ner", "label", "tag", "entity", "name")


def as_columns(file: PunFile, records: Sequence[Record]) -> Iterator[Record]:
    """The last column, or the chosen one, and any other that holds labels."""
    lines = [line for record in records for line in record.token_lines]
    width = len(lines[0].cells) if lines else 0
    chosen = columns.chosen_pun(file.chosen)
    if lines and chosen and chosen not in map(str, range(1, width + 1)):
        raise file.error(f"its columns have no names. Give --columns their numbers, from 1 to {width}.")
    main = int(chosen or width)
    first = UD_COLUMNS + 1 if file.form == UD_FORM else 2
    others = [
        column
        for column in range(first, width + 1)
        if column != main and most(_are_labels(file, lines, column))
    ]
    for record in records:
        with file.row(record.line):
            readable = [column for column in others if all(_are_labels(file, record.token_lines, column))]
            labels = {str(column): _labels(file, record, column) for column in (main, *readable)}
            yield record._replace(fields=_fields(file, record, labels, main))


def _are_labels(file: PunFile, lines: Sequence[TokenLine], column: int) -> Iterator[bool]:
    return (file.labels.is_label(line.cells[column - 1]) for line in lines)


def _fields(file: PunFile, record: Record, labels: dict[str, list[Any]], main: int) -> dict[str, Any]:
    """A sentence of CoNLL-U without labels may give its pun in a comment."""
    is_labelled = any(labels[str(main)]) or any(_are_labels(file, record.token_lines, main))
    if file.form == UD_FORM and not is_labelled and record.fields.get("pun", "no").strip().lower() != "no":
        return record.fields
    fields = {name: cell for name, cell in record.fields.items() if name != "pun"}
    if verdicts.verdict(record.fields.get("pun")) is not None:
        fields.setdefault("has_pun", record.fields["pun"])
    return fields | labels


def _labels(file: PunFile, record: Record, column: int) -> list[Any]:
    """True, False or -100 for each token. One of several words is in the pun if any of them is."""
    labels: dict[int, Any] = {}
    is_inside = False
    for line in record.token_lines:
        if is_ignored(line.cells[column - 1]) and line.token is not None:
            labels.setdefault(line.token, -100)
            continue
        is_inside = _marks_pun(file, line, column, is_inside)
        if line.token is not None:
            labels[line.token] = is_inside or labels.get(line.token) is True
        elif is_inside:
            raise BadRow("an empty node is no word of the text. Mark the pun on a word.", line.line)
    return list(labels.values())


def _marks_pun(file: PunFile, line: TokenLine, column: int, may_continue: bool) -> bool:
    label = line.cells[column - 1]
    if label == "_" and len(line.cells) > 2:
        return False
    if file.form == UD_FORM and column == UD_COLUMNS:
        return any(_item_marks_pun(file, item, line.line) for item in label.split("|"))
    for doubt in file.labels.doubts([label]):
        file.doubts[doubt].append(line.line)
    return file.labels.marks_pun(label, may_continue, line.line)


def _item_marks_pun(file: PunFile, item: str, line: int) -> bool:
    """CoNLL-U has no column for it, so there it may be an item of MISC: B-PUN, Pun=Yes or NER=B-PUN."""
    name, has_value, value = item.partition("=")
    is_the_puns = file.labels.is_chosen if file.labels.types else names_pun
    if not has_value:
        return file.labels.marks_pun(name, line=line)
    if name.lower() in _ITEMS_WITH_A_LABEL:
        return is_the_puns(value)
    if value.lower() in ("yes", "no"):
        return is_the_puns(name) and value.lower() == "yes"
    return names_pun(name) and file.labels.marks_pun(value, line=line)

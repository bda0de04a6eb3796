"""Files that give a token a line or a row, as one record a text."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any

from corpora.files import columns, conll_labels, semeval_gold
from corpora.files.file import BadRow, most
from corpora.files.formats import semeval_xml
from corpora.files.records import Record, Unreadable, readable
from corpora.files.subwords import letters
from corpora.files.texts import PunFile

_OF_A_SENTENCE = re.compile(
    r"(sent(ence)?|doc(ument)?|text|joke|tweet|headline|example|)[ _:]*(id|idx|index|num(ber)?|n[or]|#|)"
)


def with_labels(file: PunFile, records: Sequence[Record]) -> list[Record]:
    """Those of CoNLL and XML, with a column of labels. Others stay as they are."""
    if file.form == semeval_xml.FORM:
        return semeval_gold.with_labels(file, records)
    if any(record.token_lines for record in records):
        return list(conll_labels.as_columns(file, records))
    return list(records)


def _is_short(value: object, words: int) -> bool:
    is_scalar = isinstance(value, str | int | float) and str(value)[:2] != "['"
    return is_scalar and len(str(value).split()) <= words


def _token_column(file: PunFile, rows: Sequence[Record]) -> str | None:
    wanted = [file.chosen.get("tokens"), file.chosen.get("text"), *columns.TOKEN_NAMES, "text"]
    names = set(rows[0].fields if rows else ()) - {columns.chosen_pun(file.chosen)}
    name = next((name for name in wanted if name in names), None)
    return name if name and most(_is_short(row.fields.get(name), 1) for row in rows) else None


def _label_columns(file: PunFile, rows: Sequence[Record], token: str) -> list[str]:
    chosen = columns.chosen_pun(file.chosen)
    named = (
        name
        for name in rows[0].fields
        if name == chosen or columns.may_tell_pun(name) or columns.is_prediction(name)
    )
    return [
        name
        for name in named
        if name != token and most(file.labels.is_label(row.fields.get(name)) for row in rows)
    ]


def _filled_down(file: PunFile, rows: Sequence[Record], name: str) -> list[str]:
    """Some tables give a sentence's id on its first row alone."""
    values = [""]
    for row in rows:
        cell = row.fields.get(name)
        if isinstance(cell, Unreadable):
            raise file.error(cell.reason, row.line)  # to skip the row would cut a sentence short
        values.append(values[-1] if cell in ("", None) else str(cell))
    return values[1:]


def _sentence_columns(file: PunFile, rows: Sequence[Record], token: str) -> dict[str, list[str]]:
    """Those that are named as a sentence's, and keep one value over several rows."""
    usual = [name for name in rows[0].fields if name and name != token and _OF_A_SENTENCE.fullmatch(name)]
    filled = {
        name: _filled_down(file, rows, name)
        for name in ([file.chosen["id"]] if "id" in file.chosen else usual)
    }
    return {
        name: keys
        for name, keys in filled.items()
        if keys[0] and 3 * len(list(groupby(keys))) <= 2 * len(rows)
    }


def as_texts(file: PunFile, records: Sequence[Record], needs_text: bool) -> list[Record]:
    """The records as they are, less the empty ones, unless each is a token with its label.

    A caller that `needs_text` has no use for rows of single tokens that nothing joins, so they are refused.
    """
    rows = [record for record in records if record.fields]
    token = _token_column(file, rows)
    if token is None or not (labels := _label_columns(file, rows, token)):
        return rows
    sentence_columns = _sentence_columns(file, rows, token)
    gaps = accumulate(not record.fields for record in records)
    blocks = [block for block, record in zip(gaps, records, strict=True) if record.fields]
    if not sentence_columns and blocks[0] == blocks[-1]:
        if not needs_text or "text" in columns.roles(rows[0].fields, file.chosen):
            return rows
        raise file.error(
            "each row is one token, but no column tells the sentences apart. "
            f"Name the one that does with {file.flag('id', 'NAME')}, or put an empty row after each."
        )
    file.form += ", a token a row"
    texts = []
    keys: Sequence[object] = list(zip(*sentence_columns.values(), strict=True)) or blocks
    for _, group in groupby(range(len(rows)), key=keys.__getitem__):
        places = list(group)
        sentence = [rows[place] for place in places]
        told_by = {name: values[places[0]] for name, values in sentence_columns.items()}
        with file.row(sentence[0].line):
            texts.append(_joined(file, sentence, token, labels, told_by))
    return texts


def _joined(
    file: PunFile, rows: Sequence[Record], token: str, labels: Sequence[str], told_by: dict[str, str]
) -> Record:
    fields: dict[str, Any] = {name: [row.fields.get(name) for row in rows] for name in rows[0].fields}
    words = ["" if word is None else str(readable(word)).strip() or word for word in fields.pop(token, ())]
    for name, cells in fields.items():
        given = [cell for cell in cells if cell not in ("", None)] or [""]
        if lost := [cell for cell in given if isinstance(cell, Unreadable)]:
            fields[name] = lost[0]
        elif name not in labels and given.count(given[0]) == len(given):
            fields[name] = given[0]
    # A column that tells the sentences apart holds their id, or else their whole text.
    ids = {name: value for name, value in told_by.items() if letters(value) != letters(words)}
    if not all(_is_short(value, 2) for value in ids.values()):
        raise BadRow("the tokens of these rows do not spell their text. Give a row to each token.")
    fields = {name: cell for name, cell in fields.items() if name not in ids}
    fields[file.chosen.get("id", "id")] = "-".join(ids.values()) or None
    fields[token if token in file.chosen.values() else "tokens"] = words
    return Record(rows[0].line, fields)

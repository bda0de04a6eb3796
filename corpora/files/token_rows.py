"""A table of one token a row, as one record a text."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any

from corpora.files import columns
from corpora.files.cells import is_label
from corpora.files.file import BadRow, Record, UserFile, most
from corpora.files.subwords import letters

_OF_A_SENTENCE = re.compile(
    r"(sent(ence)?|doc(ument)?|text|joke|tweet|headline|example|)[ _:]*(id|idx|index|num(ber)?|n[or]|#|)"
)


def _is_short(value: object, words: int) -> bool:
    return (
        isinstance(value, str | int | float) and len(str(value).split()) <= words and str(value)[:2] != "['"
    )


def _filled_down(rows: Sequence[Record], name: str) -> list[str]:
    """Some tables give a sentence's id on its first row alone."""
    values = [""]
    for row in rows:
        values.append(values[-1] if row.fields.get(name) in ("", None) else str(row.fields[name]))
    return values[1:]


def as_texts(file: UserFile, records: Sequence[Record]) -> list[Record]:
    """The records as they are, less the empty ones, unless each is a token with its label."""
    rows = [record for record in records if record.fields]
    names = list(rows[0].fields) if rows else []
    wanted = [file.chosen.get("tokens"), file.chosen.get("text"), *columns.TOKEN_NAMES, "text"]
    token = next((name for name in wanted if name in names and name != file.chosen_pun), None)
    if token is None or not most(_is_short(row.fields.get(token), 1) for row in rows):
        return rows
    labels = [
        name
        for name in names
        if name != token
        and (name == file.chosen_pun or columns.may_tell_pun(name) or columns.is_prediction(name))
        if most(is_label(row.fields.get(name)) for row in rows)
    ]
    if not labels:
        return rows
    ids = (
        [file.chosen["id"]] if "id" in file.chosen else filter(_OF_A_SENTENCE.fullmatch, filter(None, names))
    )
    filled = {name: _filled_down(rows, name) for name in ids if name != token}
    filled = {name: keys for name, keys in filled.items() if 3 * len(list(groupby(keys))) <= 2 * len(rows)}
    filled = {name: keys for name, keys in filled.items() if keys[0]}
    gaps = accumulate(not record.fields for record in records)
    blocks = [block for block, record in zip(gaps, records, strict=True) if record.fields]
    if not filled and blocks[0] == blocks[-1]:
        if file.ids or token == "text" or "text" in columns.roles(names, file.chosen):
            return rows
        raise file.error(
            "each row is one token, but no column tells the sentences apart. "
            f"Name the one that does with {file.flag('id', 'NAME')}, or put an empty row after each."
        )
    file.form += ", a token a row"
    texts = []
    keys: Sequence[object] = list(zip(*filled.values(), strict=True)) or blocks
    for _, places in groupby(range(len(rows)), key=keys.__getitem__):
        first, *others = places
        sentence = rows[first : first + 1 + len(others)]
        fields: dict[str, Any] = {name: [row.fields.get(name) for row in sentence] for name in names}
        words = ["" if word is None else str(word).strip() or word for word in fields.pop(token)]
        for name, values in fields.items():
            given = [value for value in values if value not in ("", None)] or [""]
            if name not in labels and given.count(given[0]) == len(given):
                fields[name] = given[0]
        # A column that tells the sentences apart holds their id, or else their whole text.
        parts = {name: ids[first] for name, ids in filled.items() if letters(ids[first]) != letters(words)}
        fields = {name: value for name, value in fields.items() if name not in parts}
        fields[file.chosen.get("id", "id")] = "-".join(parts.values()) or None
        fields[token if token in file.chosen.values() else "tokens"] = words
        with file.row(sentence[0].line):
            if not all(_is_short(part, 2) for part in parts.values()):
                raise BadRow("the tokens of these rows do not spell their text. Give a row to each token.")
            texts.append(Record(sentence[0].line, fields))
    return texts

"""JSON Lines: `tokens` and `labels`, or `text` and `pun`."""

import json
from collections.abc import Iterator
from typing import Any

from corpora.user.rows import Row, marks_pun, row_from_text, row_from_tokens
from corpora.user.source import Source

_REMEDY = "Write one JSON object a line, with no brackets or commas around it."


def read(source: Source) -> Iterator[Row]:
    for number, line in source.lines():
        if not line.strip():
            continue
        fields = _fields(source, number, line)
        if fields.get("tokens") is not None and fields.get("labels") is not None:
            yield _labelled(source, number, fields)
        elif "text" in fields and "pun" in fields:
            text, pun = ("" if fields[name] is None else fields[name] for name in ("text", "pun"))
            if not (isinstance(text, str) and isinstance(pun, str)):
                raise source.error('"text" and "pun" must be strings. "pun" is the word itself.', number)
            yield row_from_text(source, number, text, pun, fields)
        else:
            raise source.error(
                'a field is missing. Give "tokens" and "labels", or "text" and "pun" ("" for none).', number
            )


def _fields(source: Source, number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large or too deep")
        raise source.error(f"not valid JSON ({cause}). {_REMEDY}", number) from None
    if not isinstance(record, dict):
        raise source.error(f"not a JSON object. {_REMEDY}", number)
    return {name.strip().lower(): value for name, value in record.items()}


def _labelled(source: Source, number: int, fields: dict[str, Any]) -> Row:
    tokens, labels = fields["tokens"], fields["labels"]
    if not (
        isinstance(tokens, list) and isinstance(labels, list) and all(isinstance(t, str) for t in tokens)
    ):
        raise source.error('"tokens" must be a list of strings, and "labels" a list of 0 and 1.', number)
    if len(tokens) != len(labels):
        raise source.error(f"{len(tokens)} tokens but {len(labels)} labels. Give one label a token.", number)
    gold = [index for index, label in enumerate(labels) if marks_pun(source, number, label)]
    return row_from_tokens(source, number, tokens, gold, fields)

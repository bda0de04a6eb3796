"""JSON: one record a line, or one array of them."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from corpora.limits import MAX_JSON_BYTES
from corpora.user import columns, records, tools
from corpora.user.rows import Row
from corpora.user.source import Source

_REMEDY = "Write one JSON object a line, or one array of them."
_WRAPPERS = ("data", "annotations", "examples", "rows", "records", "items", "texts", "puns")
# An array, an indented object, or an object that holds the array. spaCy's pairs may stand one a line.
_DOCUMENT = re.compile(
    rf'\[(?!\s*")|\{{\s*$|\{{\s*"(?:classes|schema|features|{"|".join(_WRAPPERS)})"\s*:\s*[\[{{]'
)
_BLANKS = re.compile(r"\s*")


def read(source: Source) -> Iterator[Row]:
    return records.rows(source, tools.flattened(source, objects(source)))


def objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its line, or its number in an array, and lower-case keys. Bad ones go to `source.row`."""
    first = next((line.strip() for _, line in source.lines(MAX_JSON_BYTES) if line.strip()), "")
    if _DOCUMENT.match(first) or (first.startswith("{") and first.endswith((",", "[", "{"))):
        values = _document(source)
        source.found.form, source.found.unit = "JSON", "record"
        for number, value in enumerate(values, 1):
            with source.row(number):
                # spaCy's annotators leave a null for each empty line.
                if value is not None:
                    yield number, _object(source, number, value)
        return
    source.found.form = "JSON Lines"
    for number, line in source.lines():
        with source.row(number):
            if line.strip():
                yield number, _fields(source, number, line)


def _invalid(source: Source, number: int, error: Exception) -> Exception:
    cause = (
        f"{error.msg}, column {error.colno}"
        if isinstance(error, json.JSONDecodeError)
        else "too large or too deep"
    )
    return source.error(f"not valid JSON ({cause}). {_REMEDY}", number)


def _document(source: Source) -> list[Any]:
    if source.path.stat().st_size > MAX_JSON_BYTES:
        raise source.error(f"the file is over the limit of {MAX_JSON_BYTES:,} bytes for an array. Use JSONL.")
    content = "".join(line for _, line in source.lines(MAX_JSON_BYTES)).rstrip()
    decoder, values, at = json.JSONDecoder(), [], 0
    while at < len(content):
        at = _BLANKS.match(content, at).end()  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(content, at)
        except (ValueError, RecursionError) as error:
            raise _invalid(source, content.count("\n", 0, getattr(error, "pos", at)) + 1, error) from None
        values += _unwrapped(value, source.columns)
    return values


def _unwrapped(value: Any, chosen: Mapping[str, str]) -> list[Any]:
    if isinstance(value, dict):
        fields = tools.lower_keys(value)
        held = [fields.pop(name) for name in _WRAPPERS if isinstance(fields.get(name), list)]
        if len(held) == 1 and not columns.roles(fields, chosen).keys() & {"text", "tokens"}:
            return held[0]
    return value if isinstance(value, list) and not tools.is_pair(value) else [value]


def _fields(source: Source, number: int, line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise _invalid(source, number, error) from None
    return _object(source, number, value)


def _object(source: Source, number: int, value: Any) -> dict[str, Any]:
    if tools.is_pair(value):
        value = {"text": value[0], **value[1]}
    if not isinstance(value, dict):
        raise source.error(f"not a JSON object. {_REMEDY}", number)
    return tools.lower_keys(value)

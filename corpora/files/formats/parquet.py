"""Parquet, with what its metadata states: Hugging Face's names of classes, and pandas' index."""

import io
import json
import math
from collections.abc import Mapping
from typing import Any

from corpora.files.file import UserFile
from corpora.files.formats import libraries
from corpora.files.records import Record, Unreadable, Wanted, as_fields

# A column may hold one long value a million times, and take no room until it is read.
_ROWS_AT_ONCE = 256
_NOT_TEXT = Unreadable("a cell holds bytes that are not UTF-8. Write it as a string.")


def read(file: UserFile, wanted: Wanted) -> list[Record]:
    file.form = "Parquet"
    file.unit = "row"
    with libraries.explained(file):
        from pyarrow.parquet import ParquetFile

        stored = ParquetFile(io.BytesIO(file.content))
        file.require_small(
            rows=stored.metadata.num_rows, cells=stored.metadata.num_rows * stored.metadata.num_columns
        )
        columns = _columns(file, stored)
        _name_index(columns, stored.schema_arrow.pandas_metadata or {}, stored.metadata.num_rows, wanted)
    rows = zip(*columns.values(), strict=True)
    return [Record(number, as_fields(zip(columns, row, strict=True))) for number, row in enumerate(rows, 1)]


def _holds_bytes(kind: Any) -> bool:
    """Whether it is a list or an object with bytes in it."""
    parts = [kind.field(index).type for index in range(kind.num_fields)]
    return any(_holds_bytes(part) if part.num_fields else "binary" in str(part) for part in parts)


def _columns(file: UserFile, stored: Any) -> dict[str, list[Any]]:
    """Less those of images, sound and the like."""
    schema = stored.schema_arrow
    stated = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = stated.get("info", {}).get("features", {})
    columns: dict[str, list[Any]] = {column.name: [] for column in schema if not _holds_bytes(column.type)}
    size = 0
    for batch in stored.iter_batches(_ROWS_AT_ONCE, columns=list(columns)):
        size += batch.nbytes
        file.require_small(size=size)
        for name, cells in columns.items():
            cells += [_cell(value, features.get(name)) for value in batch.column(name).to_pylist()]
    return {name: cells for name, cells in columns.items() if not _is_binary(cells)}


def _is_binary(cells: list[Any]) -> bool:
    return _NOT_TEXT in cells and all(cell in (None, _NOT_TEXT) for cell in cells)


def _cell(value: Any, feature: Any) -> Any:
    """As JSON would have it, with a class by its name. `feature` is how Hugging Face describes the value."""
    if isinstance(feature, list):
        feature = feature[0]
    feature = feature if isinstance(feature, dict) else {}
    if "_type" in feature and "feature" in feature:
        return _cell(value, feature["feature"])
    if isinstance(value, list | tuple):
        return [_cell(item, feature) for item in value]
    if isinstance(value, dict):
        return {name: _cell(item, feature.get(name)) for name, item in value.items()}
    if feature.get("_type") == "ClassLabel" and isinstance(value, int) and 0 <= value < len(feature["names"]):
        return feature["names"][value]
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:
            return _NOT_TEXT
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return value if isinstance(value, str | int | float) else str(value)


def _name_index(columns: dict[str, list[Any]], pandas: Mapping[str, Any], size: int, wanted: Wanted) -> None:
    """An index that tells the rows apart is their `id`, unless it is pandas' own numbering."""
    levels = []
    for level in pandas.get("index_columns", ()):
        if isinstance(level, str):
            levels.append(level)
        elif level["name"] and level["name"] not in columns:
            # A run of numbers is stored as its ends alone.
            columns[level["name"]] = [level["start"] + row * level["step"] for row in range(size)]
            levels.append(level["name"])
    names = {name.strip().lower() for name in columns}
    ids = []
    for level in (level for level in levels if level in columns):
        is_unnamed = level.startswith("__index_level_")
        cells = columns.pop(level) if is_unnamed else columns[level]
        is_numbering = is_unnamed and all(isinstance(cell, int) for cell in cells)
        if len(set(map(str, cells))) == size and not is_numbering and not wanted.is_key(level.lower()):
            ids.append(cells)
    if len(ids) == 1 and "id" not in names:
        columns["id"] = ids[0]

"""Objects within a record, as columns of their own: `output.pun`, or spaCy's `spans.gold`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from corpora.files import spans
from corpora.files.cells import decoded
from corpora.files.file import UserFile
from corpora.files.records import Record, as_fields
from corpora.limits import MAX_ANSWER_COLUMNS
from corpora.quoting import quoted

_DEEPEST = 4

Objects = Sequence[Mapping[str, Any]]


def are_span_groups(objects: Objects) -> bool:
    """Whether they hold spans alone, in more than one group."""
    return all(map(spans.are_spans, objects)) and len({key for groups in objects for key in groups}) > 1


def as_columns(file: UserFile, records: Sequence[Record], is_parted: Callable[[str, Objects], bool]) -> None:
    """`is_parted` is asked of each column that holds objects, with its name and those objects."""
    for _ in range(_DEEPEST):
        objects: dict[str, dict[int, dict[str, Any]]] = defaultdict(dict)
        for index, record in enumerate(records):
            for name, cell in record.fields.items():
                if isinstance(cell, str) and not cell.lstrip().startswith("{"):
                    continue
                if spans.is_named_parts(value := decoded(cell)):
                    objects[name][index] = as_fields(value.items())
        parted = [name for name, found in objects.items() if is_parted(name, list(found.values()))]
        if not parted:
            return
        for name in parted:
            keys = dict.fromkeys(key for parts in objects[name].values() for key in parts)
            if len(keys) > MAX_ANSWER_COLUMNS:
                raise file.error(f"{quoted(name)} is over the limit of {MAX_ANSWER_COLUMNS} keys. Remove it.")
            for index, parts in objects[name].items():
                del records[index].fields[name]
                records[index].fields.update({f"{name}.{key}": parts.get(key) for key in keys})

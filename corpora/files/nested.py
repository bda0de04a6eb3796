"""Objects within a record, as columns of their own: `output.pun`, or spaCy's `spans.gold`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from corpora.files import columns, spans
from corpora.files.cells import decoded
from corpora.files.file import BadRow, Record, UserFile
from corpora.files.tools import lower_keys
from corpora.limits import MAX_ANSWER_COLUMNS
from corpora.quoting import quoted

_DEEPEST = 4


def _are_rivals(groups: Mapping[str, Any]) -> bool:
    """Groups of spans are one annotation, unless one is a model's or two give a text the same label."""
    with suppress(BadRow):  # `marks` meets it again
        labels = Counter(
            x for group in groups.values() for x in {span.label for span in spans.parse(group or [])}
        )
        return any(map(columns.is_prediction, groups)) or max(labels.values(), default=0) > 1
    return False


def _is_parted(file: UserFile, name: str, objects: Sequence[Mapping[str, Any]]) -> bool:
    if name == "details" or (name in file.chosen.values() and not file.ids):
        return False
    if not all(map(spans.are_spans, objects)):
        return bool(file.ids)
    if len({key for groups in objects for key in groups}) < 2:
        return False
    return bool(file.ids) or any(map(_are_rivals, objects))


def as_columns(file: UserFile, records: Sequence[Record]) -> None:
    """Any part of a file of answers could hold them. In a corpus, only groups of spans could."""
    for _ in range(_DEEPEST):
        objects: dict[str, dict[int, dict[str, Any]]] = defaultdict(dict)
        for index, record in enumerate(records):
            for name, cell in record.fields.items():
                if (file.ids or columns.is_usual(name)) and spans.is_named_parts(value := decoded(cell)):
                    objects[name][index] = lower_keys(value)
        parted = [name for name, found in objects.items() if _is_parted(file, name, list(found.values()))]
        if not parted:
            return
        for name in parted:
            keys = dict.fromkeys(key for parts in objects[name].values() for key in parts)
            if len(keys) > MAX_ANSWER_COLUMNS:
                raise file.error(f"{quoted(name)} is over the limit of {MAX_ANSWER_COLUMNS} keys. Remove it.")
            for index, parts in objects[name].items():
                del records[index].fields[name]
                records[index].fields.update({f"{name}.{key}": parts.get(key) for key in keys})

"""The records of annotation tools, made flat: Label Studio, Prodigy, doccano and spaCy."""

from collections.abc import Iterable, Iterator
from typing import Any

from corpora.user.records import Record
from corpora.user.rows import OPTIONAL_FIELDS
from corpora.user.source import Source

_LEFT_OUT = "the annotation is absent, skipped or rejected, so the text is left out."
_OF_ONE_ANNOTATOR = {"annotation_id", "annotator", "created_at", "updated_at", "lead_time"}


def lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in fields.items()}


def is_pair(value: object) -> bool:
    """spaCy's `[text, {"entities": spans}]`."""
    return isinstance(value, list) and list(map(type, value)) == [str, dict]


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _task(source: Source, line: int, task: dict[str, Any]) -> dict[str, Any] | None:
    """Label Studio's full export. A model's `predictions` are no annotation."""
    done = [
        own
        for own in _objects(task.get("annotations", task.get("completions")))
        if not own.get("was_cancelled")
    ]
    done = [own for own in done if own.get("ground_truth")] or done
    values = [[result.get("value") for result in _objects(own.get("result"))] for own in done]
    marked = [[value for value in _objects(own) if {"start", "labels"} <= value.keys()] for own in values]
    if len({frozenset(repr((s["start"], s.get("end"), s["labels"])) for s in own) for own in marked}) > 1:
        raise source.error("its annotators disagree. Keep one annotation, or mark one as ground truth.", line)
    outer = {name: task[name] for name in OPTIONAL_FIELDS if name in task}
    return outer | lower_keys(task["data"]) | {"spans": marked[0]} if marked else None


def _record(source: Source, line: int, fields: dict[str, Any]) -> Record | None:
    """None for a text that nobody has annotated, which is not a text without a pun."""
    is_ours = {"tokens", "labels"} <= fields.keys() or (
        "text" in fields and isinstance(fields.get("pun", 0), str | None)
    )
    if is_ours and not fields.keys() & {"annotation_id", "_task_hash"}:
        return Record(line, fields)
    if "paragraphs" in fields and "text" not in fields:
        raise source.error("spaCy 2's training JSON is not read. Write each Doc with to_json().", line)
    if isinstance(fields.get("data"), dict):
        task = _task(source, line, fields)
        return None if task is None else Record(line, task, annotated=True)
    if isinstance(meta := fields.get("meta"), dict):
        fields = lower_keys(meta) | fields
    if fields.get("answer") in ("reject", "ignore") or fields.get("annotation_id", 1) in ("", None):
        return None
    return Record(line, fields, "annotation_id" in fields or fields.get("answer") == "accept")


def flattened(source: Source, numbered: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Record]:
    """Label Studio's short exports have a record for each annotator. Those that agree count once."""
    agreed: dict[str, dict[str, Any]] = {}
    by_annotator = False
    for line, fields in numbered:
        by_annotator = by_annotator or "annotation_id" in fields
        with source.row(line):
            record = _record(source, line, fields)
            if by_annotator and record and not (record.annotated or fields.keys() & {"pun", "labels"}):
                record = None
            if record is None:
                source.doubt(line, _LEFT_OUT)
                continue
            if "annotation_id" in fields and "id" in fields:
                said = {name: value for name, value in fields.items() if name not in _OF_ONE_ANNOTATOR}
                first = agreed.setdefault(str(fields["id"]), said)
                if first != said:
                    raise source.error("its annotators disagree. Keep one annotation of each id.", line)
                if first is not said:
                    continue
            yield record

"""The records of annotation tools, made flat: Label Studio, Prodigy, doccano and spaCy."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corpora.files.columns import OPTIONAL_FIELDS
from corpora.files.file import BadRow, UserFile
from corpora.files.records import Record, as_fields

_LEFT_OUT = "the annotation is absent, skipped or rejected, so the text is left out."
_OF_ONE_ANNOTATOR = {"annotation_id", "annotator", "created_at", "updated_at", "lead_time"}


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _spans(work: Mapping[str, Any]) -> list[dict[str, Any]]:
    values = _objects([result.get("value") for result in _objects(work.get("result"))])
    placed = [value for value in values if "start" in value]
    # What else is said of a labelled region repeats its offsets.
    return [value for value in placed if "labels" in value] or placed


def _task(task: dict[str, Any], with_predictions: bool) -> dict[str, Any] | None:
    """Label Studio's full export. A model's `predictions` are answers, and no part of a corpus."""
    done = [
        a for a in _objects(task.get("annotations", task.get("completions"))) if not a.get("was_cancelled")
    ]
    marked = list(map(_spans, [annotation for annotation in done if annotation.get("ground_truth")] or done))
    fields = {name: task[name] for name in OPTIONAL_FIELDS if name in task} | as_fields(task["data"].items())
    if with_predictions:
        made = task.get("predictions") or []
        by_model = {str(work.get("model_version")): _spans(work) for work in _objects(made)}
        if not isinstance(made, list) or len(by_model) < len(made):
            raise BadRow(
                "its `predictions` are not one result for each model. Export them in full, or remove them."
            )
        return fields | {"predictions": by_model} | ({"annotations": marked[0]} if marked else {})
    if (
        len({frozenset(repr((s["start"], s.get("end"), s.get("labels"))) for s in spans) for spans in marked})
        > 1
    ):
        raise BadRow("its annotators disagree. Keep one annotation, or mark one as ground truth.")
    return fields | {"spans": marked[0]} if marked else None


def _record(line: int, fields: dict[str, Any], is_prodigy: bool, with_predictions: bool) -> Record | None:
    """None for a text that nobody has annotated, which is not a text without a pun."""
    is_ours = {"tokens", "labels"} <= fields.keys() or (
        "text" in fields and isinstance(fields.get("pun", 0), str | None)
    )
    if is_ours and not fields.keys() & {"annotation_id", "_task_hash"}:
        return Record(line, fields)
    if "paragraphs" in fields and "text" not in fields:
        raise BadRow("spaCy 2's training JSON is not read. Write each Doc with to_json().")
    if isinstance(fields.get("data"), dict):
        task = _task(fields, with_predictions)
        return None if task is None else Record(line, task, annotated=True)
    if isinstance(meta := fields.get("meta"), dict):
        fields = as_fields(meta.items()) | fields
    verdict = fields.pop("answer", None) if is_prodigy else None
    if verdict in ("reject", "ignore") or fields.get("annotation_id", 1) in ("", None):
        return None
    return Record(line, fields, annotated="annotation_id" in fields or verdict == "accept")


def flattened(file: UserFile, records: Sequence[Record], with_predictions: bool) -> Iterator[Record]:
    """Label Studio's short exports have a record for each annotator. Those that agree count once.

    `with_predictions`, what its models predicted stands beside what was annotated.
    """
    agreed: dict[str, dict[str, Any]] = {}
    by_annotator = any("annotation_id" in record.fields for record in records)
    is_prodigy = all(r.fields.get("answer") in ("accept", "reject", "ignore", None) for r in records)
    with_predictions = with_predictions and any(record.fields.get("predictions") for record in records)
    for line, fields, _, _ in records:
        with file.row(line):
            record = _record(
                line, fields, is_prodigy and "text" in fields and bool(fields.get("answer")), with_predictions
            )
            if record is None or (
                by_annotator and not (record.annotated or fields.keys() & {"pun", "labels"})
            ):
                file.doubts[_LEFT_OUT].append(line)
                continue
            if "annotation_id" in fields and "id" in fields:
                said = {name: value for name, value in fields.items() if name not in _OF_ONE_ANNOTATOR}
                first = agreed.setdefault(str(fields["id"]), said)
                if first != said:
                    raise BadRow("its annotators disagree. Keep one annotation of each id.")
                if first is not said:
                    continue
            yield record


def unannotated(record: Record) -> Record:
    """Whatever its annotators did. Label Studio keeps a task's text under `data`."""
    data = record.fields.get("data")
    return record._replace(fields=as_fields(data.items())) if isinstance(data, dict) else record

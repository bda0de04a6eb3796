"""A copy of a user's file in which every text has its id and split, so that adding texts moves none."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corpora.alignment import align, means_no_pun
from corpora.corpus import CorpusError
from corpora.files import columns, verdicts
from corpora.files import corpus as reader
from corpora.files.corpus import TextRow
from corpora.files.formats import READERS, conll, delimited, json_files
from corpora.files.load import LoadedFile
from corpora.files.records import Unreadable
from corpora.files.texts import PunFile
from corpora.quoting import harmless
from corpora.tokens import tokenize

# Under these names, a field that was not read could be read in the copy.
_TAKEN = {
    *(name for names in columns.NAMES.values() for name in names),
    *columns.SPAN_NAMES,
    "annotation_id",
    "answer",
}
_FORMULA = ("=", "+", "-", "@")


def _pun(row: TextRow, text: str, by_character: bool) -> Any:
    """As words where those stand at just that place, and else as spans."""
    if not row.gold:
        return ""
    pieces = tokenize(text, by_character)
    words = text[pieces[row.gold[0]][1] : pieces[row.gold[-1]][2]]
    if align(row.tokens, words) == [row.gold] and not means_no_pun((), words) and words[0].isalnum():
        return words
    if max(text) > "\uffff":
        # Tools count an emoji in two ways, and a span's own text says which.
        found = (pieces[index][1:] for index in row.gold)
        return [{"start": start, "end": end, "text": text[start:end], "label": "PUN"} for start, end in found]
    return [[*pieces[index][1:], "PUN"] for index in row.gold]


def _records(reading: LoadedFile, as_cells: bool) -> list[dict[str, Any]]:
    corpus = reading.corpus
    file = reading.file
    unread = {name for row in reading.rows for name in row.others if name and not name.isdecimal()}
    # A column that lost to the user's choice would be a rival again in the copy.
    names = {}
    for name in unread - set(file.columns.values()):
        says_no_pun = any(verdicts.says_no_pun(row.others.get(name)) for row in reading.rows)
        may_be_read = columns.may_tell_pun(name) or verdicts.is_named(name) or says_no_pun
        names[name] = f"given_{name}" if name in _TAKEN or (file.chosen and may_be_read) else name
    split = {item.id: part for part in ("train", "dev", "test") for item in getattr(corpus.folds[0], part)}
    as_text = all(row.text for row in reading.rows)
    # With a split and a group on every text there is no search for near-duplicates, so its result is written.
    all_grouped = all(row.group for row in reading.rows)
    records = []
    for row, item in zip(reading.rows, corpus.items, strict=True):
        record: dict[str, Any] = {"id": item.id}
        if as_text:
            text = _as_text(row.text) if as_cells else row.text
            text = text.replace("\r", " ") if as_cells else text
            record |= {"text": text, "pun": _pun(row, text, file.by_character)}
        else:
            record |= {"tokens": row.tokens, "labels": [int(i in row.gold) for i in range(len(row.tokens))]}
        if row.gold and row.sounds_like:
            record["sounds_like"] = row.sounds_like[0] if len(row.sounds_like) == 1 else row.sounds_like
        record["split"] = split[item.id]
        if row.group:
            record["group"] = item.example.group if all_grouped else row.group
        if corpus.language != "en" or not file.detected:
            record["language"] = corpus.language
        others = {
            names[name]: value
            for name, value in row.others.items()
            if name in names and not isinstance(value, Unreadable)
        }
        records.append(record | others)
    return records


def _as_text(cell: str) -> str:
    """A space keeps a spreadsheet from taking it for a formula, and changes no token."""
    return f" {cell}" if cell.startswith(_FORMULA) else cell


def _table(records: Sequence[dict[str, Any]], separator: str) -> str:
    out = io.StringIO()
    names = list(dict.fromkeys(name for record in records for name in record))
    writer = csv.writer(out, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(map(_as_text, names))
    for record in records:
        cells = (record.get(name, "") for name in names)
        writer.writerow(
            _as_text(c if isinstance(c, str) else json.dumps(c, ensure_ascii=False, default=str))
            for c in cells
        )
    return out.getvalue()


def _conll(records: Sequence[dict[str, Any]], rows: Sequence[TextRow]) -> str:
    lines = []
    for record, row in zip(records, rows, strict=True):
        fields = {name: value for name, value in record.items() if name not in ("tokens", "labels", "pun")}
        lines += [f"# {name} = {' '.join(str(value).split())}" for name, value in fields.items()]
        tags = (
            "O" if i not in row.gold else "I-PUN" if i - 1 in row.gold else "B-PUN"
            for i in range(len(row.tokens))
        )
        lines += [*map("\t".join, zip(row.tokens, tags, strict=True)), ""]
    return "\n".join(lines)


def _refusal(path: Path, message: str) -> CorpusError:
    return CorpusError(f"{harmless(str(path))}: {message}")


def require_writable(path: Path) -> None:
    suffix = path.suffix.lower()
    if READERS.get(suffix) not in (delimited.read, json_files.read, conll.read) or suffix == ".conllu":
        raise _refusal(
            path, "cannot write this kind of file. Name a .csv, .tsv, .jsonl, .json or .conll file."
        )
    if path.exists():
        raise _refusal(path, "the file exists. Name a new one.")
    if not path.parent.is_dir():
        raise _refusal(path, "its folder does not exist. Make it first.")


def write(reading: LoadedFile, path: Path) -> None:
    """In the format that the suffix names. The copy is kept only if it reads back as the same texts."""
    require_writable(path)
    suffix = path.suffix.lower()
    form = READERS[suffix]
    records = _records(reading, as_cells=form is delimited.read)
    if form is delimited.read:
        content = _table(records, "\t" if suffix == ".tsv" else ",")
    elif form is conll.read:
        content = _conll(records, reading.rows)
    else:
        lines = [json.dumps(record, ensure_ascii=False, default=str) for record in records]
        content = "[\n" + ",\n".join(lines) + "\n]\n" if suffix == ".json" else "\n".join(lines) + "\n"
    wanted = [(item.id, item.example.tokens, item.example.gold) for item in reading.corpus.items]
    copy = PunFile(path, content.encode(errors="backslashreplace"))
    if [(row.id, row.tokens, row.gold) for row in reader.read(copy)] != wanted:
        raise copy.error("this format cannot hold these texts as they are. Name a .jsonl file.")
    file = path.open("xb")
    try:
        with file:
            file.write(copy.content)
    except BaseException:
        path.unlink()
        raise

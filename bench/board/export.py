"""A corpus's folds as files, for a system outside Python."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import UsageError
from bench.results.files import json_bytes, write_atomically
from corpora.corpus import Corpus, Fold, Item
from corpora.exported_ids import exported_id


def _record(item: Item, text_id: str, fold: Fold, part: str) -> dict[str, Any]:
    example = item.example
    return {
        "id": text_id,
        "tokens": example.tokens,
        "language": example.language,
        "fold": fold.index,
        "split": part,
    }


def _labelled(items: tuple[Item, ...], fold: Fold, part: str) -> Iterator[dict[str, Any]]:
    for item in items:
        example = item.example
        labels = [int(index in example.gold) for index in range(len(example.tokens))]
        known = {"labels": labels, "group": example.group, "alternatives": example.alternatives}
        yield _record(item, item.id, fold, part) | known


def _unlabelled(corpus: Corpus, fold: Fold) -> list[dict[str, Any]]:
    """A corpus's own ids, and its order, can tell whether a text has a pun."""
    records = [_record(item, exported_id(corpus, item), fold, "test") for item in corpus.scored(fold)]
    return sorted(records, key=lambda record: record["id"])


def export(corpus: Corpus, folder: Path) -> list[Path]:
    contents = {}
    for fold in corpus.folds:
        parts = {
            "train": _labelled(fold.train, fold, "train"),
            "dev": _labelled(fold.dev, fold, "dev"),
            "test": _unlabelled(corpus, fold),
        }
        for part, records in parts.items():
            contents[folder / f"fold{fold.index}" / f"{part}.jsonl"] = b"".join(map(json_bytes, records))
    for path in folder.glob("fold*/*.jsonl"):
        if path.read_bytes() != contents.get(path):
            raise UsageError(f"{path} is not of this export. Name an empty folder with --out.")
    for path, content in contents.items():
        write_atomically(path, content)
    return list(contents)

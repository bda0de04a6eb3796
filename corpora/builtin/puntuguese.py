"""PUNTUGUESE (Inácio et al., 2024): each joke has a twin, edited so that the pun is gone."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from corpora.corpus import Corpus, Fold, Item
from corpora.download import fetch
from corpora.records import Example
from corpora.splits import holdout, with_groups

_PARTS = ("train", "validation", "test")


def _pun_type(signs: list[dict[str, Any]]) -> str:
    flags = [flag for flag in ("homophone", "homograph") if any(sign[flag] for sign in signs)]
    return "+".join(flags) or "other"


@lru_cache(maxsize=1)
def _read(puns: Path, problematic: Path, *parts: Path) -> tuple[tuple[Item, ...], Fold]:
    signs_of = {pun["id"]: pun["signs"] for pun in json.loads(puns.read_bytes())}
    offensive = set(json.loads(problematic.read_bytes()))
    items, part_of = [], {}
    for part, path in enumerate(parts):
        for record in map(json.loads, path.read_bytes().splitlines()):
            joke = record["id"].rpartition(".")[0]
            signs = signs_of[joke]
            gold = [index for index, label in enumerate(record["labels"]) if label]
            alternatives = [word for sign in signs for word in sign["alternative sign"]] if gold else []
            tags = {
                "joke": joke,
                "variety": "Brazilian" if joke.startswith("5.") else "European",
                "pun_type": _pun_type(signs),
            }
            example = Example(record["tokens"], "pt", gold, joke, alternatives)
            twin_of = "" if gold else f"{joke}.H"
            items.append(Item(record["id"], example, tags, joke in offensive, twin_of))
            part_of[record["id"]] = part
    grouped = tuple(with_groups(items))
    official = [tuple(item for item in grouped if part_of[item.id] == part) for part in range(len(parts))]
    return grouped, Fold(0, *official)


def _items_and_official_split() -> tuple[tuple[Item, ...], Fold]:
    names = ["puns.json", "problematic.json", *(f"huggingface_split/{part}.jsonl" for part in _PARTS)]
    return _read(*(fetch(f"puntuguese/{name}") for name in names))


def load_official() -> Corpus:
    items, split = _items_and_official_split()
    return Corpus("puntuguese", "pt", "token", items, (split,))


def load_grouped() -> Corpus:
    items, _ = _items_and_official_split()
    return Corpus("puntuguese-grouped", "pt", "token", items, (holdout(items, stratify="variety"),))

"""Pun Unintended (Zangari et al., 2025): puns, and texts that keep a joke's shape without its pun."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from corpora.alignment import align
from corpora.builtin import semeval
from corpora.corpus import Corpus, CorpusError, Fold, Item
from corpora.download import fetch, manifest
from corpora.protocols import trained_on
from corpora.records import Example
from corpora.splits import with_groups
from corpora.tokens import tokenize

BREAKDOWNS = {
    "suite": "Suite",
    "pattern": "Joke pattern",
    "replacement": "Kind of replacement",
    "pun_type": "Homographic or heterographic",
}
_SUITES = {"nap": "NAP", "pun_break": "PunBreak"}
_PATTERNS = {
    "daughter": "only a daughter",
    "doctor": "doctor, doctor",
    "never_die": "never die",
    "tom": "Tom Swifty",
    "used": "used to be",
    "when": "when",
}
_REPLACEMENTS = {
    "pos": "pun kept",
    "ns": "senseless homophone",
    "sp": "synonym of the pun",
    "sa": "synonym of the other reading",
    "ra": "random word",
    "neg": "plain sentence",
}


def _tags(stem: str, record: Mapping[str, Any]) -> dict[str, str]:
    tags = {"suite": _SUITES.get(stem, "PunnyPattern")}
    if stem in _PATTERNS:
        tags["pattern"] = _PATTERNS[stem]
    if "type" in record:
        tags["replacement"] = _REPLACEMENTS[record["type"]]
    if record["label"]:
        tags["pun_type"] = "heterographic" if record["is_het"] else "homographic"
    return tags


def _item(stem: str, record: Mapping[str, Any]) -> Item:
    text_id, tokens = f"{stem}/{record['id']}", [token for token, _, _ in tokenize(record["text"])]
    if not record["label"]:
        return Item(text_id, Example(tokens, "en", group=text_id), _tags(stem, record))
    places = align(tokens, record["w_p"], lemmas="en")
    if not places:
        # The files are pinned, so the lemmatiser differs. Leaving the text out would change every score.
        raise CorpusError(f"Cannot find the pun of {text_id} in its text. Install simplemma 2.0.")
    # A word that occurs twice sets the joke up, and then is the pun.
    return Item(text_id, Example(tokens, "en", places[-1], text_id, [record["w_a"]]), _tags(stem, record))


def _number(item: Item) -> str:
    return item.id.rpartition("_")[2]


def _as_edit(item: Item, puns: Sequence[Item]) -> Item:
    """An edit's id ends in its pun's number. Where two puns share that, the words tell which it is."""
    words = set(item.example.tokens)
    pun = max(puns, key=lambda pun: len(words.intersection(pun.example.tokens)))
    example = replace(item.example, group=pun.id)
    return replace(
        item, example=example, tags={**item.tags, "pun_type": pun.tags["pun_type"]}, twin_of=pun.id
    )


def _read(path: Path) -> list[Item]:
    """The file's texts, with each pun and its edits in a group."""
    items = [_item(path.stem, record) for record in json.loads(path.read_bytes())]
    puns = defaultdict(list)
    for item in items:
        if item.example.gold:
            puns[_number(item)].append(item)
    return [_as_edit(item, puns[_number(item)]) if _is_edit(item) else item for item in items]


def _is_edit(item: Item) -> bool:
    unpaired = "pattern" in item.tags or item.tags.get("replacement") == _REPLACEMENTS["neg"]
    return not (item.example.gold or unpaired)


def _left_out(items: Sequence[Item]) -> dict[str, str]:
    puns = {item.example.tokens: item.id for item in items if item.example.gold}
    return {
        item.id: f"it is the pun {puns[item.example.tokens]} unchanged, yet labelled as none"
        for item in items
        if not item.example.gold and item.example.tokens in puns
    }


@lru_cache(maxsize=1)
def _corpus(*paths: Path) -> Corpus:
    everything = [item for path in paths for item in _read(path)]
    left_out = _left_out(everything)
    items = tuple(with_groups([item for item in everything if item.id not in left_out]))
    corpus = Corpus(
        "pun-unintended", "en", "answer", items, (Fold(0, (), (), items),), BREAKDOWNS, left_out=left_out
    )
    unscored = [item.example for item in everything if item.id in left_out]
    # Only SemEval's texts and groups are used, so any number of folds gives the same.
    return trained_on(corpus, semeval.load_joint(5), avoid=unscored)


def load() -> Corpus:
    return _corpus(*(fetch(name) for name in manifest() if name.startswith("punintended/")))

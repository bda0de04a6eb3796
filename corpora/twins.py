"""Twins: copies of a pun in which another word stands in its place. They are model-labelled."""

from collections.abc import Sequence
from importlib.resources import files

from corpora.corpus import Item
from corpora.records import Example

# Those of SemEval's puns.
REPLACEMENTS = files("corpora") / "data" / "semeval-twins.tsv"


def twin(pun: Item, number: int, word: str) -> Item:
    """It is in the pun's group."""
    example = pun.example
    before, after = example.tokens[: example.gold[0]], example.tokens[example.gold[-1] + 1 :]
    edited = Example([*before, word, *after], example.language, group=example.group)
    return Item(f"{pun.id}.twin{number}", edited, pun.tags, pun.offensive, twin_of=pun.id)


def twins_of(pun: Item, words: Sequence[str]) -> list[Item]:
    return [twin(pun, number, word) for number, word in enumerate(words, 1)]

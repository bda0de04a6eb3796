"""A corpus with its protocol: what the benchmark knows and a locator does not."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from corpora.records import Example

Metric = Literal["answer", "token"]


class CorpusError(ValueError):
    """A corpus cannot be read. The message names the cause and the remedy."""


class CorpusUnavailable(CorpusError):
    """A public corpus is not on disk and could not be downloaded."""


class CorpusWarning(UserWarning):
    """A corpus was read, with a choice that its owner should know of."""


@dataclass(frozen=True)
class Item:
    """An example with its id, and `tags` to break results down by (`variety`, `pun_type`).

    On a text without a pun, `twin_of` is the id of the pun that it is an edit of, where that is known.
    `text` is the raw text of a user's file, in which an outside system's spans may count.
    """

    id: str
    example: Example
    tags: Mapping[str, str] = field(default_factory=dict)
    offensive: bool = False
    twin_of: str = ""
    text: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Fold:
    """One fit: learn on `train`, choose on `dev`, answer `test`."""

    index: int
    train: tuple[Item, ...]
    dev: tuple[Item, ...]
    test: tuple[Item, ...]


@dataclass(frozen=True)
class Corpus:
    """`metric` names the headline F1: SemEval's one answer per text, or token-level.

    Corpora that are trained together have equal folds, so a fold may hold texts that are not in `items`.

    `breakdowns` gives a title to each tag that results are broken down by. A text that lacks the tag is in
    none of its slices, and a pair is in the slice of its edit. `participants` names each outside team's
    answer file, for `fetch`, and `detectors` each one's files of whether a text has a pun.
    `left_out` gives the reason for each id of the source that is not in `items`.
    `skipped` counts the rows of a user's file that could not be read.
    """

    name: str
    language: str
    metric: Metric
    items: tuple[Item, ...]
    folds: tuple[Fold, ...]
    breakdowns: Mapping[str, str] = field(default_factory=dict)
    participants: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    skipped: int = 0
    detectors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    id_key: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        # A hash of which text has which id. `replace` keeps it, so every protocol exports the same ids.
        if not self.id_key:
            texts = sorted((item.id, item.example.tokens) for item in self.items)
            object.__setattr__(self, "id_key", hashlib.sha256(json.dumps(texts).encode()).hexdigest())

    def __repr__(self) -> str:
        size = f"{len(self.items):,} texts ({self.language}), {len(self.test_items()):,} scored"
        folds = f" in {len(self.folds)} folds" if len(self.folds) > 1 else ""
        skipped = f", {self.skipped:,} skipped" if self.skipped else ""
        return f"<Corpus {self.name}: {size}{folds}{skipped}>"

    @cached_property
    def by_id(self) -> dict[str, Item]:
        return {item.id: item for item in self.items}

    def scored(self, fold: Fold) -> list[Item]:
        """The fold's test texts that count for this corpus."""
        return [item for item in fold.test if item.id in self.by_id]

    def test_items(self) -> list[Item]:
        """Every text that is scored, fold by fold."""
        return [item for fold in self.folds for item in self.scored(fold)]

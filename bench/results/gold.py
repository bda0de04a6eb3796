"""The answer key of one table. It is stored with the predictions, so scoring needs no corpus."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from bench.results.files import json_bytes
from bench.results.sources import Source
from corpora.corpus import Metric

# The breakdown that every corpus has, unless a user's own column takes its name.
POSITION, POSITION_TITLE = "position", "Where the pun stands"
FORMAT = 3


class GoldText(NamedTuple):
    id: str
    fold: int
    group: str
    size: int
    gold: Sequence[int]
    twin_in_train: bool
    twin_of: str = ""  # on a text without a pun, the id of the pun that it is an edit of
    tags: Sequence[str | None] = ()  # its value in each of the key's `breakdowns`, if it has one
    hidden: Sequence[str] = ()  # hashes of the words hidden behind the pun, since a folder holds no text
    is_unseen_pair: bool = False  # whether no training or dev text has this pun with this hidden word


@dataclass(frozen=True)
class Gold:
    """`digest` covers the folds whole, and `test_digest` the scored texts and their labels.

    `field` holds each 2017 participant's answers, and `detections` each one's yes or no, where it gave one.
    `corpus_size` counts the texts that are not scored too.
    `breakdowns` gives a title to each tag that the corpus is broken down by. `skipped` counts the rows of a
    user's file that `--skip-bad-rows` left out.
    """

    name: str
    language: str
    metric: Metric
    source: Source
    digest: str
    test_digest: str
    texts: Sequence[GoldText]
    field: Mapping[str, Sequence[int | None]]
    corpus_size: int
    breakdowns: Mapping[str, str] = dataclasses.field(default_factory=dict)
    skipped: int = 0
    format: int = FORMAT
    detections: Mapping[str, Sequence[bool | None]] = dataclasses.field(default_factory=dict)

    @property
    def asked_breakdowns(self) -> list[str]:
        """Those of `--breakdown`."""
        tags = self.breakdowns.items() if self.source.breakdown else ()
        return [tag for tag, title in tags if title != POSITION_TITLE]

    def encode(self) -> bytes:
        return json_bytes(vars(self) | {"source": asdict(self.source)})

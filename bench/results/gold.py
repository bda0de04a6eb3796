"""The answer key of one table. It is stored with the predictions, so scoring needs no corpus."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from bench.results.files import json_bytes
from bench.results.sources import Source
from corpora.corpus import Metric

_OPTIONAL = ("columns", "skip_bad_rows", "breakdown", "skipped")


def _in_use(fields: Mapping[str, object]) -> dict[str, object]:
    """A key that uses no optional field keeps its bytes, and so its checksum."""
    return {name: value for name, value in fields.items() if value or name not in _OPTIONAL}


class GoldText(NamedTuple):
    id: str
    fold: int
    group: str
    size: int
    gold: Sequence[int]
    twin_in_train: bool
    twin_of: str = ""  # on a text without a pun, the id of the pun that it is an edit of
    tags: Sequence[str | None] = ()  # its value in each of the key's `breakdowns`, if it has one


@dataclass(frozen=True)
class Gold:
    """`digest` covers the folds whole, and `test_digest` the scored texts and their labels.

    `field` holds each 2017 participant's answers. `corpus_size` counts the texts that are not scored too.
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

    def encode(self) -> bytes:
        return json_bytes(_in_use(vars(self)) | {"source": _in_use(asdict(self.source))})

    @classmethod
    def decode(cls, content: bytes) -> "Gold":
        stored = json.loads(content)
        texts = [GoldText(*text) for text in stored["texts"]]
        return cls(**stored | {"source": Source(**stored["source"]), "texts": texts})

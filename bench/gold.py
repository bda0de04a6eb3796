"""The answer key of one table. It is stored with the predictions, so scoring needs no corpus."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from bench import UsageError, presets
from bench.answers import participants
from bench.files import digest, json_bytes
from bench.sources import Source
from corpora import catalog
from corpora.corpus import Corpus, CorpusError, Fold, Item, Metric


class GoldText(NamedTuple):
    id: str
    fold: int
    group: str
    size: int
    gold: Sequence[int]
    twin_in_train: bool


@dataclass(frozen=True)
class Gold:
    """`digest` covers the folds whole, and `test_digest` the scored texts and their labels.

    `field` holds each 2017 participant's answers. `corpus_size` counts the texts that are not scored too.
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

    def encode(self) -> bytes:
        return json_bytes(vars(self) | {"source": asdict(self.source)})

    @classmethod
    def decode(cls, content: bytes) -> "Gold":
        stored = json.loads(content)
        texts = [GoldText(*text) for text in stored["texts"]]
        return cls(**stored | {"source": Source(**stored["source"]), "texts": texts})


def fold_digest(fold: Fold) -> str:
    parts = (fold.train, fold.dev, fold.test)
    return digest([fold.index, *([(item.id, vars(item.example)) for item in part] for part in parts)])


def _family(item: Item) -> str:
    """PUNTUGUESE says which texts are twins. Elsewhere, a twin is any text of the same group."""
    return item.tags.get("joke", item.example.group)


def gold_of(corpus: Corpus, source: Source) -> Gold:
    texts = []
    for fold in corpus.folds:
        trained = set(map(_family, fold.train))
        for item in corpus.scored(fold):
            example, twin = item.example, _family(item) in trained
            texts.append(
                GoldText(item.id, fold.index, example.group, len(example.tokens), example.gold, twin)
            )
    field = {team: [found.get(text.id) for text in texts] for team, found in participants(corpus).items()}
    data = digest([fold_digest(fold) for fold in corpus.folds])
    tested = digest(sorted((item.id, item.example.tokens, item.example.gold) for item in corpus.test_items()))
    size = len(corpus.items)
    return Gold(corpus.name, corpus.language, corpus.metric, source, data, tested, texts, field, size)


def scored_corpus(gold: Gold, preset: str) -> Corpus:
    """A run's folder holds no text, so the corpus is read again, and must be the one that was scored."""
    name = gold.source.name
    try:
        corpus = gold.source.load(presets.load(preset))
        unchanged = gold_of(corpus, gold.source).test_digest == gold.test_digest
    except (CorpusError, UsageError) as error:
        is_relative = name not in catalog.CORPORA and not Path(name).is_absolute()
        hint = " Run this in the folder where `run` was started." * is_relative
        raise CorpusError(f"{name} could not be read again.{hint} ({error})") from None
    if not unchanged:
        raise CorpusError(f"{name} has changed since the run. Restore it, or run the locators again.")
    return corpus

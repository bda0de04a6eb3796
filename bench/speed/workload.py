"""The texts that a locator is timed on: a corpus's, or made-up ones of PUNTUGUESE's lengths."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from string import ascii_lowercase

from corpora import Example, Text
from corpora.corpus import Corpus

# Tokens in a PUNTUGUESE text, and how many of every 50 texts have about that many.
LENGTHS = {
    7: 1,
    8: 1,
    9: 3,
    10: 5,
    11: 5,
    12: 5,
    13: 6,
    14: 4,
    15: 4,
    16: 3,
    17: 3,
    18: 3,
    20: 4,
    23: 2,
    30: 1,
}
# Letters in a word, weighed so that the stand-in tokenizer cuts it as often as XLM-R's cuts PUNTUGUESE.
_WORD_SIZES = {3: 72, 5: 22, 7: 6}
_VOCABULARY = 10_000
_TRAIN_TEXTS, _WARM_UP_TEXTS = 3990, 64


@dataclass(frozen=True)
class Workload:
    name: str
    language: str
    train: Sequence[Example]
    warm_up: Sequence[Text]
    texts: Sequence[Text]


def of_corpus(corpus: Corpus, count: int) -> Workload:
    """A seeded draw from the test texts, and from the training texts if those are too few."""
    rng, fold = random.Random(0), corpus.folds[0]
    test, train = (rng.sample([i.example for i in part], len(part)) for part in (fold.test, fold.train))
    texts = [example.text for example in (test + train)[:count]]
    warm_up = [item.example.text for item in (fold.dev or fold.train)[:_WARM_UP_TEXTS]]
    return Workload(corpus.name, corpus.language, train, warm_up, texts)


def made_up(count: int, language: str) -> Workload:
    rng = random.Random(0)
    words = ["".join(rng.choices(ascii_lowercase, k=3)) for _ in range(_VOCABULARY)]
    zipf = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def example(has_pun: bool) -> Example:
        (length,) = rng.choices(list(LENGTHS), list(LENGTHS.values()))
        stems = rng.choices(words, cum_weights=zipf, k=length)
        sizes = rng.choices(list(_WORD_SIZES), list(_WORD_SIZES.values()), k=length)
        tokens = [(stem * 3)[:size] for stem, size in zip(stems, sizes, strict=True)]
        return Example(tokens, language, [length - 1] * has_pun, group=str(rng.random()))

    train = [example(index % 2 == 0) for index in range(_TRAIN_TEXTS)]
    texts = [example(False).text for _ in range(_WARM_UP_TEXTS + count)]
    return Workload("made-up texts", language, train, texts[:_WARM_UP_TEXTS], texts[_WARM_UP_TEXTS:])

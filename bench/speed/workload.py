"""The texts that a locator is timed on: a corpus's, or made-up ones of PUNTUGUESE's lengths."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from corpora import Example, Text
from corpora.corpus import Corpus
from locators.lexicon import LANGUAGES, lexicon_of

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
_WORD_SIZES = {(1, 2, 3): 72, (4, 5): 22, (6, 7): 6}
_VOCABULARY = 10_000
_TRAIN_TEXTS = 3990
_DEV_TEXTS = 64


@dataclass(frozen=True)
class Workload:
    name: str
    language: str
    train: Sequence[Example]
    dev: Sequence[Example]
    texts: Sequence[Text]

    @property
    def warm_up(self) -> list[Text]:
        return [example.text for example in self.dev or self.train[:_DEV_TEXTS]]

    @property
    def has_plain_texts(self) -> bool:
        return not all(example.gold for example in self.train)


def of_both_kinds(examples: Sequence[Example], count: int) -> list[Example]:
    """Some with a pun and some without, if there are any, so that a fit leaves out no stage."""
    puns = [text for text in examples if text.gold]
    plain = [text for text in examples if not text.gold]
    return puns[: count // 2] + plain[: count // 2]


def of_corpus(corpus: Corpus, count: int) -> Workload:
    """A seeded draw from the test texts, and from the training texts if those are too few."""
    rng = random.Random(0)
    fold = corpus.folds[0]
    test, train, dev = (
        rng.sample([item.example for item in part], len(part)) for part in (fold.test, fold.train, fold.dev)
    )
    texts = [example.text for example in (test + train)[:count]]
    return Workload(corpus.name, corpus.language, train, of_both_kinds(dev, _DEV_TEXTS), texts)


def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    """Words of the shipped lexicon, with weights that fall by Zipf's law within each size.

    The commonest are stop words, as in real texts, so the gate of moe has about as much to compare.
    """
    forms = lexicon_of(language if language in LANGUAGES else "en").forms
    words: list[str] = []
    weights: list[float] = []
    for sizes, share in _WORD_SIZES.items():
        sized = [form for form in forms if len(form) in sizes][:_VOCABULARY]
        zipf = [1 / rank for rank in range(1, len(sized) + 1)]
        scale = share / sum(zipf)
        words += sized
        weights += [scale * weight for weight in zipf]
    return words, weights


def made_up(count: int, language: str, puns_only: bool = False) -> Workload:
    """Words at random. Half of the texts to learn from have a pun, or with `puns_only`, all."""
    rng = random.Random(0)
    words, weights = _vocabulary(language)
    summed = list(accumulate(weights))

    def example(number: int) -> Example:
        (length,) = rng.choices(list(LENGTHS), list(LENGTHS.values()))
        gold = [length - 1] if puns_only or number % 2 else []
        return Example(rng.choices(words, cum_weights=summed, k=length), language, gold, str(rng.random()))

    train, dev, texts = (list(map(example, range(size))) for size in (_TRAIN_TEXTS, _DEV_TEXTS, count))
    return Workload("made-up texts", language, train, dev, [example.text for example in texts])

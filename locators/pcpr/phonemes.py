"""A word's phonemes, and the numbers by which the network knows them."""

import gzip
import json
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib import metadata
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from corpora import Text
from locators.lexicon import lexicon_of
from locators.lexicon.resources import VOCABULARY, adapter_of, file_hash, table_path
from locators.lexicon.tokens import normal_form
from locators.lexicon.words import REMEMBERED_WORDS
from locators.support.arrays import Integers, numbered

ENGLISH = Path(__file__).with_name("en-phonemes.json.gz")
PADDING, UNKNOWN, RESERVED = 0, 1, 2


@cache
def _english() -> dict[str, str]:
    return json.loads(gzip.decompress(ENGLISH.read_bytes()))


@lru_cache(REMEMBERED_WORDS)
def phonemes_of(token: str, language: str) -> Sequence[str]:
    """English has ARPAbet with stress, which the lexicon drops, and nothing for a word that CMUdict lacks.

    >>> phonemes_of("Whine", "en"), phonemes_of("chá", "pt")
    (('W', 'AY1', 'N'), 'ʃa')
    """
    if language == "en":
        return tuple(_english().get(normal_form(token), "").split())
    return lexicon_of(language).sounds(normal_form(token))[0]


def fingerprint(language: str) -> dict[str, str]:
    if language == "en":
        return {ENGLISH.name: file_hash(ENGLISH)}
    # Only a word that the vocabulary lacks needs the packages.
    packages = chain.from_iterable(metadata.distributions(name=n) for n in adapter_of(language).PACKAGES)
    vocabulary = {f"{language}-{VOCABULARY}": file_hash(table_path(language, VOCABULARY))}
    return {package.name: package.version for package in packages} | vocabulary


class Inventory:
    """The phonemes that training saw."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = sorted(set(symbols))
        self._numbers = {symbol: number for number, symbol in enumerate(self.symbols, RESERVED)}

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Inventory":
        words = {(token, text.language) for text in texts for token in text.tokens}
        return cls(symbol for word in words for symbol in phonemes_of(*word))

    def __len__(self) -> int:
        return RESERVED + len(self.symbols)

    def _row(self, token: str, language: str, width: int) -> list[int]:
        numbers = [self._numbers.get(symbol, UNKNOWN) for symbol in phonemes_of(token, language)[:width]]
        return [*(numbers or [UNKNOWN]), *[PADDING] * width][:width]

    def rows(self, texts: Sequence[Text], width: int) -> Integers:
        """The first `width` phonemes of each word of the texts. Each distinct word is looked up once."""
        parts = [np.zeros((0, width), np.int64)]
        for language, alike in groupby(texts, lambda text: text.language):
            distinct, words = numbered(list(chain.from_iterable(text.tokens for text in alike)))
            table = np.array([self._row(token, language, width) for token in distinct], np.int64)
            parts.append(table.reshape(-1, width)[words])
        return np.concatenate(parts)

"""The gold hidden words of an answer key. They are hashes, so that a folder holds no text of the corpus."""

from collections.abc import Sequence
from itertools import product

from bench.results.files import checksum
from corpora.hidden_words import hidden_words, keys
from corpora.records import Example

_HASH_LENGTH = 10


def _hashes(word: str, language: str) -> set[str]:
    return {checksum(form.encode())[:_HASH_LENGTH] for form in keys(word, language)}


def pairs(example: Example) -> set[tuple[str, str]]:
    """Each form of the pun, with the hash of each form of a word hidden behind it."""
    hidden = [form for word in hidden_words(example) for form in _hashes(word, example.language)]
    written = " ".join(example.tokens[index] for index in example.gold)
    return set(product(keys(written, example.language) or {written}, hidden)) if hidden else set()


def is_among(named: str | None, hidden: Sequence[str], language: str) -> bool:
    return named is not None and not _hashes(named, language).isdisjoint(hidden)

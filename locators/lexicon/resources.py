"""The languages that have a lexicon, and the files and packages behind each."""

import hashlib
from collections.abc import Set
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Protocol, cast

from locators.interface import UnsupportedLanguage

# Each has a folder of this name beside this file, with an `Adapter` as its `__init__.py`, and its tables.
LANGUAGES = ("en", "pt")
VOCABULARY = "vocabulary.tsv.gz"

# The folder of weights for running text alone, which take more near misses for puns than those for jokes do.
_FOR_DOCUMENTS = "documents"


class Adapter(Protocol):
    """What a language's module holds. A sound is a string with one character for each phoneme."""

    PACKAGES: tuple[str, ...]  # whose versions decide its answers
    FUNCTION_WORDS: Set[str]
    THEN: Set[str]
    BUT: Set[str]
    WORD_CLASSES: tuple[str, ...]  # articles, prepositions, pronouns, forms of "to be" and conjunctions
    ENDINGS: tuple[str | tuple[str, ...], ...]  # of adverbs, gerunds, participles and plurals
    BLURRED: dict[int, int]  # sounds that pass for each other in running speech
    HAS_OWN_VECTORS: bool  # or its meanings are borrowed from English words
    MASKED_MODEL: str  # which makes its twins

    def lemma(self, form: str) -> str: ...

    def sounds(self, form: str) -> tuple[str, ...]: ...


def adapter_of(language: str) -> Adapter:
    if language not in LANGUAGES:
        raise UnsupportedLanguage(
            f"There is no lexicon for the language '{language}', only for {' and '.join(LANGUAGES)}."
        )
    return cast(Adapter, import_module(f"locators.lexicon.{language}"))


def table_path(language: str, table: str) -> Path:
    return Path(__file__).with_name(language) / table


def weights_folder(shipped: Path, language: str, documents: bool) -> Path:
    """A language may have a lexicon before a locator has weights for it."""
    adapter_of(language)
    if documents and (shipped / _FOR_DOCUMENTS / language).is_dir():
        return shipped / _FOR_DOCUMENTS / language
    if not (shipped / language).is_dir():
        raise UnsupportedLanguage(f"No weights are shipped for the language '{language}'.")
    return shipped / language


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def _shipped_hash(path: Path) -> str:
    return file_hash(path)


def fingerprint(language: str, *tables: str) -> dict[str, str]:
    """The versions of the language's data packages, and the hashes of its vocabulary and other `tables`."""
    versions = {name: metadata.version(name) for name in ("wordfreq", *adapter_of(language).PACKAGES)}
    return versions | {
        f"{language}-{table}": _shipped_hash(table_path(language, table)) for table in (VOCABULARY, *tables)
    }

"""The languages that have a lexicon, and the files and packages behind each."""

import hashlib
from collections.abc import Set
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Protocol, cast

from locators.interface import UnsupportedLanguage

DATA = Path(__file__).with_name("data")
_ADAPTERS = {"en": "locators.lexicon.english", "pt": "locators.lexicon.portuguese"}
LANGUAGES = tuple(_ADAPTERS)


class Adapter(Protocol):
    """What a language's module holds. A sound is a string with one character for each phoneme."""

    PACKAGES: tuple[str, ...]
    FUNCTION_WORDS: Set[str]
    THEN: Set[str]
    BUT: Set[str]

    def lemma(self, form: str) -> str: ...

    def sounds(self, form: str) -> tuple[str, ...]: ...


def adapter_of(language: str) -> Adapter:
    if language not in _ADAPTERS:
        raise UnsupportedLanguage(
            f"There is no lexicon for the language '{language}', only for {' and '.join(LANGUAGES)}."
        )
    return cast(Adapter, import_module(_ADAPTERS[language]))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def _shipped_hash(path: Path) -> str:
    return file_hash(path)


def fingerprint(language: str, *tables: str) -> dict[str, str]:
    """The versions of the language's data packages, and the hashes of its vocabulary and other `tables`."""
    versions = {name: metadata.version(name) for name in ("wordfreq", *adapter_of(language).PACKAGES)}
    paths = [DATA / f"{language}-{table}" for table in ("vocabulary.tsv.gz", *tables)]
    return versions | {path.name: _shipped_hash(path) for path in paths}

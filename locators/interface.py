"""The contract between a locator and the benchmark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from corpora import Example, Text


class LocatorError(ValueError):
    """A locator cannot do what was asked. The message names the cause and the remedy."""


class UnsupportedLanguage(LocatorError):
    """The locator has no resources for this language. Its row is skipped, not failed."""


@dataclass(frozen=True)
class Location:
    """One score per token, and the indices claimed as the pun. `details` is JSON, stored with them.

    `not_in_text` says that the locator named a word that the text lacks, or gave a reply that cannot be read.
    It marks nothing, and is wrong. `sounds_like` is the word hidden behind the answer: "wine" for "whine".

    >>> Location([0.1, 0.7, 0.7], marked=[1, 2]).answer
    2
    """

    scores: Sequence[float]
    marked: Sequence[int]
    details: Mapping[str, Any] | None = None
    not_in_text: bool = field(default=False, kw_only=True, repr=False)
    sounds_like: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", tuple(self.scores))
        object.__setattr__(self, "marked", tuple(sorted(self.marked)))

    @property
    def answer(self) -> int | None:
        """The marked index with the highest score, the later one on a tie."""
        return max(self.marked, key=lambda index: (self.scores[index], index), default=None)


@runtime_checkable
class Locator(Protocol):
    """Two methods are enough. A locator may also have:

    - `Settings`, a frozen dataclass that its constructor takes and keeps as `settings`. The runner fills
      fields named `seed` and `device`.
    - `version`, raised whenever its output changes.
    - `fingerprint(language)`, a JSON object of whatever else decides its output: an encoder's revision, a
      table's hash. It must be quick, and may raise `UnsupportedLanguage`.
    - `adjustable(fitted, wanted)`, a class method of two `Settings`. It names those, besides `device`, that a
      model saved with the first can take from the second.
    - `mark_from(threshold)`, after which the fitted locator marks no token that scores below it.
    """

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None: ...

    def locate(self, texts: Sequence[Text]) -> list[Location]: ...


class Remote(Locator, Protocol):
    """A locator that asks a server, and whose entry says so. Each text may cost money, so it gets only the
    texts that are scored. Its `fit` is quick and sends nothing. `details` are those of its Locations."""

    sent: int  # how many replies the last `locate` got from the server

    def requests(self, texts: Sequence[Text]) -> set[str]:
        """A key for each request that `locate` would send now."""

    @staticmethod
    def facts(details: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        """The settings as the server really had them, such as the model that answered. They name the row."""

    @staticmethod
    def counts(details: Sequence[Mapping[str, Any]]) -> dict[str, int]:
        """How many of these texts met each kind of trouble, by a name to show."""

    @staticmethod
    def usage(details: Sequence[Mapping[str, Any]]) -> dict[str, int | None]:
        """What the answers cost, by a name to show. None is for what the server did not say."""


@runtime_checkable
class Storable(Protocol):
    """A locator whose fitted state goes to a folder and back, never as a pickle."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...

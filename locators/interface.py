"""The contract between a locator and the benchmark. Every member that punbench looks for is listed here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from corpora import Example, Text


class LocatorError(ValueError):
    """A locator cannot do what was asked. The message names the cause and the remedy."""


class UnsupportedLanguage(LocatorError):
    """The locator cannot read this language. In a run, its row is then skipped, and not failed."""


@dataclass(frozen=True)
class Location:
    """A locator's answer to one text.

    - `scores` has one finite number for each token. A higher one is likelier to be the pun.
    - `marked` has the indices that the locator claims as the pun. It is empty for "no pun".
    - `sounds_like` is the word hidden behind the answer: "wine" for "whine".
    - `details` is any JSON object, and is stored with the prediction. `locate` reads three of its keys:
      `has_pun`, a probability; `two_meanings`, true for a pun of one spelling; and `sounds_like`, a guess at
      the hidden word that is shown but not scored.
    - `not_in_text` says that the locator named a word that the text lacks, or gave a reply that cannot be
      read. Such an answer marks nothing, and is wrong.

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
    """A system that finds puns. Any class with `fit` and `locate` is one. It may also have:

    - `Settings`, a frozen dataclass that its constructor takes and keeps as `settings`. `--set` changes its
      fields. The runner fills one named `device`, and adds each fit's seed to one named `seed` or
      `random_state`. `--threshold` fills one named `threshold`, and `speed` lowers one named `epochs`.
    - `deterministic = True`, which says that chance plays no part in its answers. One fit is then enough
      for a paired test.
    - `citation`, a BibTeX entry, which `punbench cite` prints for its rows.
    - `version`, a number that is raised whenever its answers change.
    - `fingerprint(language)`, which returns a JSON object of whatever else decides its answers, such as a
      table's hash. It must be quick, and may raise `UnsupportedLanguage`. The leaderboard shows the keys
      `device`, `encoder` and `models`, which is the size of an ensemble.
    - `save(folder)` and `load(folder)`, for `punbench train` and `--model`.
    - `adjustable(fitted, wanted)`, a class method of two `Settings`. It names the fields, besides `device`,
      that a model saved with the first can take from the second.
    - `pretrained(language)`, a class method that returns a fitted locator or raises `UnsupportedLanguage`.
      `locate` and `scan` call it where no model is named, and `run` never does. A built-in locator also
      gets the keyword `documents`, and one with an encoder may get `device`, `precision` and `token_budget`.
    - `mark_from(threshold)`, after which the fitted locator marks no token that scores below the threshold.
      It may be called again, with a higher or a lower one.
    - `document_threshold`, the score from which a hit of `scan` is "likely". Without it, that is the
      locator's `threshold`, if it has one, and else whatever it marks.
    - `possible_threshold`, a lower score, from which a hit is "possible". `scan` gives the lower of the two
      to `mark_from`, unless the user names another.
    - `hurry()`, which `scan` calls. After it, a text that is far below the threshold may get rough scores.
    """

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        """Learn from `train`. Make every choice, such as a threshold or a checkpoint, on `dev`."""

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        """One `Location` for each text, in the same order. No answer may depend on the other texts."""


class Markable(Locator, Protocol):
    """A locator whose entry has `marking` or `only_marks`. The runner gives a cached fit's scores to an
    unfitted one, so that another threshold needs no training."""

    def learn_marking(
        self, train: Sequence[Example], dev: Sequence[Example], dev_scores: Sequence[Sequence[float]]
    ) -> None:
        """Choose all that `marked` needs, from the scores that the fit gave to the tokens of `dev`."""

    def marked(self, scores: Sequence[float]) -> list[int]:
        """The indices to mark in a text with these scores."""

    @property
    def threshold(self) -> float:
        """The one that `marked` uses. It is stored with the row."""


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

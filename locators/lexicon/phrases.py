"""Known phrases and idioms, indexed by what is left of each when one word is taken out."""

import gzip
from collections.abc import Iterator, Sequence
from functools import cache

from locators.lexicon.resources import DATA

SHIPPED = "phrases.txt.gz"
MAX_WORDS = 4


class Phrases:
    """A phrase is a row of keys: the lemma of a content word, and the form of any other.

    >>> [size for size, words in phrases_of("en").around(["stiff", "upper", "drip"], 2) if "lip" in words]
    [3]
    """

    def __init__(self, language: str) -> None:
        self._fillers: dict[str, tuple[str, ...]] = {}
        packed = (DATA / f"{language}-{SHIPPED}").read_bytes()
        for phrase in gzip.decompress(packed).decode("utf-8").split("\n"):
            start = 0
            for key in phrase.split(" "):
                frame = f"{phrase[:start]}_{phrase[start + len(key) :]}"
                self._fillers[frame] = (*self._fillers.get(frame, ()), key)
                start += len(key) + 1

    def around(self, keys: Sequence[str], place: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        """For each run of keys over `place`: its length, and the keys that make it a phrase if put there."""
        left = "_"
        for start in range(place, max(place - MAX_WORDS, -1), -1):
            frame = left = f"{keys[start]} {left}" if start < place else left
            for end in range(place, min(start + MAX_WORDS, len(keys))):
                frame = f"{frame} {keys[end]}" if end > place else frame
                if fillers := self._fillers.get(frame):
                    yield end - start + 1, fillers


@cache
def phrases_of(language: str) -> Phrases:
    return Phrases(language)

"""Known phrases and idioms, indexed by what is left of each when one word is taken out."""

import gzip
from collections.abc import Sequence
from functools import cache

import numpy as np

from locators.lexicon.resources import table_path
from locators.lexicon.sieve import Sieve, hashed
from locators.support.arrays import Integers

SHIPPED = "phrases.txt.gz"
MAX_WORDS = 4
Fillers = dict[str, None]  # an ordered set


class Phrases:
    """A phrase is a row of keys: the lemma of a content word, and the form of any other."""

    def __init__(self, language: str) -> None:
        self._fillers: dict[str, Fillers] = {}
        packed = table_path(language, SHIPPED).read_bytes()
        for phrase in gzip.decompress(packed).decode("utf-8").split("\n"):
            start = 0
            for key in phrase.split(" "):
                frame = f"{phrase[:start]}_{phrase[start + len(key) :]} "
                self._fillers.setdefault(frame, {})[key] = None
                start += len(key) + 1
        self._sieve = Sieve(self._fillers)

    def around(
        self, keys: Sequence[str], row: Integers, texts: Integers, places: Integers
    ) -> tuple[Integers, Integers, list[Fillers]]:
        """For each run of keys over one of `places`: its length, that place, and the keys that make it a
        phrase if put there. `row` has numbers of `keys`, and `texts` the text of each, which no run leaves.
        """
        spaced = [*(f"{key} " for key in keys), "_ "]
        strings, pieces, blank = np.array(spaced, object), hashed(spaced), len(keys)
        texts = np.append(texts, -1)  # which also stands before the first
        lefts = pieces.at(np.full(len(places), blank))
        sizes, ranks = [], []
        found: list[Fillers | None] = []
        for before in range(MAX_WORDS):
            if before:
                inside = texts[places - before] == texts[places]
                places = places[inside]
                lefts = pieces.at(row[places - before]).then(lefts.at(inside))
            at, frames = places, lefts
            for after in range(MAX_WORDS - before):
                if after:
                    inside = texts[at + after] == texts[at]
                    at = at[inside]
                    frames = frames.at(inside).then(pieces.at(row[at + after]))
                tried = at[self._sieve.may_hold(frames)]
                runs = row[tried[:, None] + np.arange(-before, after + 1)]
                runs[:, before] = blank
                found += map(self._fillers.get, map("".join, strings[runs].tolist()))
                sizes.append(np.full(len(tried), before + 1 + after))
                ranks.append(tried)
        is_phrase = np.fromiter(map(bool, found), np.bool_)
        return np.concatenate(sizes)[is_phrase], np.concatenate(ranks)[is_phrase], list(filter(None, found))


@cache
def phrases_of(language: str) -> Phrases:
    return Phrases(language)

"""Words that sound nearly alike, within a word or across several. Every search goes through an index."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq

import numpy as np
from numpy.typing import NDArray

from locators.lexicon import rarity
from locators.lexicon.sieve import Hashed, Sieve
from locators.lexicon.words import REMEMBERED_WORDS, Lexicon, lexicon_of

# A listener hears a changed or a hidden word only if it is a familiar one.
FAMILIAR_ZIPF = 3.0
_SHORTEST_PIECE = 3
_SHORTEST_NEAR_JOIN = 6
_SHORTEST_FRAME = 4
_DOUBLED = re.compile(r"(.)(?=\1)")
_VOWELS = re.compile("[aeiouɑæəWY]+")


def _shortened(sound: str) -> list[str]:
    return [sound[:place] + sound[place + 1 :] for place in range(len(sound))]


def frame_of(sound: str) -> str:
    """The consonants, and the places of the vowels."""
    return _VOWELS.sub("_", sound)


class SoundIndex:
    """Sounds are near if they are equal once each has lost at most one phoneme, or differ only in vowels.

    The index holds each familiar word under its sound, each such shortening and its frame of consonants, so
    a search costs one look-up a phoneme. Words are numbered by frequency, the most frequent first.

    >>> index = sound_index_of("en")
    >>> "lunch" in index.near("launch"), index.joined(index.sound("oar") + index.sound("deal"))
    (True, ('ordeal', True))
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._blurred = lexicon, lexicon.adapter.BLURRED
        self.sound = lru_cache(REMEMBERED_WORDS)(self._sound)
        zipfs = rarity.frequencies(lexicon.language)
        self._words: list[str] = []
        self._exact: dict[str, str] = {}
        # Tuples, since the garbage collector would walk this many lists again and again.
        self._near: dict[str, tuple[int, ...]] = {}
        for plain, forms in lexicon.by_sound.items():
            sound, form = self.blur(plain), forms[0]
            self._exact.setdefault(sound, form)
            if zipfs.get(form, 0.0) >= FAMILIAR_ZIPF and len(form) > 1:
                number = (len(self._words),)
                self._words.append(form)
                for key in (sound, frame_of(sound), *_shortened(sound)):
                    self._near[key] = self._near.get(key, ()) + number
        self._exact_sieve, self._near_sieve = Sieve(self._exact), Sieve(self._near)
        self._forwards = sorted(self._words)
        self._backwards = sorted(word[::-1] for word in self._words)

    def blur(self, sound: str) -> str:
        # "Caught" passes for "cot", but "or" never for "are".
        return _DOUBLED.sub("", sound.replace("ɔr", "or").translate(self._blurred))

    def _sound(self, form: str) -> str:
        return self.blur(self._lexicon.sounds(form)[0])

    def near(self, form: str) -> list[str]:
        """The other words that sound nearly like this one, the most frequent first."""
        sound = self.sound(form)
        numbers = set(self._near.get(sound, ()))
        if len(sound) > 2:
            for key in _shortened(sound):
                numbers.update(self._near.get(key, ()))
        if len(frame := frame_of(sound)) >= _SHORTEST_FRAME:
            numbers.update(self._near.get(frame, ()))
        return [word for number in sorted(numbers) if (word := self._words[number]) != form]

    def joined(self, sound: str, near: bool = True) -> tuple[str, bool] | None:
        """The one word that several make, from their sounds run together, and whether it is exact."""
        if word := self._exact.get(sound):
            return word, True
        if not near or len(sound) < _SHORTEST_NEAR_JOIN:
            return None
        numbers = self._near.get(sound) or self._near.get(frame_of(sound))
        return (self._words[numbers[0]], False) if numbers else None

    def may_join(self, sounds: Hashed, frames: Hashed, near: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """True wherever `joined` finds a word, and seldom elsewhere."""
        nearly = self._near_sieve.may_hold(sounds) | self._near_sieve.may_hold(frames)
        return self._exact_sieve.may_hold(sounds) | (near & (sounds.length >= _SHORTEST_NEAR_JOIN) & nearly)

    def splits(self, form: str) -> list[tuple[str, str]]:
        """The pairs of words that sound like this one word. The two may share the phoneme where they meet."""
        sound, exact = self.sound(form), self._exact
        return [
            (first, second)
            for cut in range(1, len(sound) - 1)
            if (first := exact.get(sound[:cut]))
            for second in (exact.get(sound[cut:]), exact.get(sound[cut - 1 :]) if cut > 1 else None)
            if second
        ]

    def hidden(self, form: str) -> list[str]:
        """The words that this one begins or ends with, by sound, the longest first."""
        sound = self.sound(form)
        return [
            word
            for size in range(len(sound) - 1, _SHORTEST_PIECE - 1, -1)
            for piece in (sound[:size], sound[-size:])
            if (word := self._exact.get(piece))
        ]

    def blend(self, form: str) -> tuple[str, str] | None:
        """A word that begins like this one and one that ends like it, if together they spell all of it."""
        letters = form.replace("-", "")
        head, front = _longest_start(self._forwards, letters)
        tail, back = _longest_start(self._backwards, letters[::-1])
        whole = front + back >= len(letters) > max(front, back)
        return (head, tail[::-1]) if whole and min(front, back) >= _SHORTEST_PIECE else None


def _longest_start(words: list[str], letters: str) -> tuple[str, int]:
    """Of sorted words, the one that shares the longest start with the letters, and that length."""
    place = bisect_left(words, letters)
    nearest = words[max(place - 1, 0) : place + 1]
    shared = [(word, sum(takewhile(bool, map(eq, word, letters)))) for word in nearest]
    return max(shared, key=lambda pair: (pair[1], -len(pair[0])))


@cache
def sound_index_of(language: str) -> SoundIndex:
    return SoundIndex(lexicon_of(language))

"""The words that might be hidden behind a written one: those near it in sound or in spelling."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from heapq import nlargest
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cdist

from locators.lexicon import lexicon_of, rarity
from locators.lexicon.alike import FAMILIAR_ZIPF, sound_index_of
from locators.lexicon.words import COMMON_ZIPF

_WORDS = 70_000
_EACH_WAY, _EACH_SOUND, _SPLITS = 30, 3, 12
_SHORTEST_PIECE = 2
# A word that is ten times as common may be this much farther away, and likewise one that fits better.
_PER_ZIPF, _PER_FIT = 0.04, 0.03
# Phonemes that a pun swaps most freely. Each stands for the first of its class.
_CLASSES = ("aeiouɑæəɛɪɔʊWY", "pb", "td", "kg", "fvθð", "szʃʒʧʤ", "nmŋɲ", "lrʁʎ")
_TO_CLASS = {ord(phoneme): members[0] for members in _CLASSES for phoneme in members}
VOWEL = _CLASSES[0][0]


class Forms(NamedTuple):
    """The ways to compare a word or a phrase. `sound` is `exact` with some phonemes merged."""

    spelling: str
    exact: str
    sound: str
    classes: str


def class_of(sound: str) -> str:
    return sound.translate(_TO_CLASS)


def _letters(form: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", form)))


def _pieces(whole: str) -> list[str]:
    return [whole[start:end] for end in range(len(whole) + 1) for start in range(end - _SHORTEST_PIECE + 1)]


class Vocabulary:
    """
    >>> "wine" in next(vocabulary_of("en").near(["whine"], [{}]))
    True
    """

    def __init__(self, language: str) -> None:
        self.lexicon, self._index = lexicon_of(language), sound_index_of(language)
        self.words = self.lexicon.forms[:_WORDS]
        self._numbers = {word: number for number, word in enumerate(self.words)}
        zipfs = rarity.frequencies(language)
        self._bonus = _PER_ZIPF * np.array([zipfs.get(word, 0.0) for word in self.words], np.float32)
        self._columns = dict(zip(Forms._fields, zip(*map(self.forms, self.words), strict=True), strict=True))
        self._by_sound: dict[str, list[str]] = {}
        for word, sound in zip(self.words, self._columns["sound"], strict=True):
            self._by_sound.setdefault(sound, []).append(word)

    def forms(self, phrase: str) -> Forms:
        exact = "".join(self.lexicon.sounds(word)[0] for word in phrase.split())
        sound = self._index.blur(exact)
        return Forms(_letters(phrase), exact, sound, class_of(sound))

    def root(self, phrase: str) -> str:
        """Its lemma, or that of the word which an adverb is made from.

        >>> vocabulary_of("en").root("bitingly")
        'bite'
        """
        shorter = phrase.removesuffix(str(self.lexicon.adapter.ENDINGS[0]))
        return self.lexicon.word(shorter if len(shorter) > _SHORTEST_PIECE else phrase).key

    def _best(self, likeness: NDArray[np.float32]) -> list[str]:
        best = np.argpartition(-(likeness + self._bonus), _EACH_WAY)[:_EACH_WAY]
        return [self.words[number] for number in sorted(best)]

    def _likeness(self, phrases: Sequence[str], way: str) -> NDArray[np.float32]:
        """Of each phrase to every word. Many at once take a tenth of the time."""
        queries = [getattr(self.forms(phrase), way) for phrase in phrases]
        measure = Indel if way == "spelling" else Levenshtein
        return cdist(queries, self._columns[way], scorer=measure.normalized_similarity)

    def _inside(self, written: Forms) -> list[str]:
        """The words that are a part of it, by sound or by spelling."""
        found = [
            word for piece in _pieces(written.sound) for word in self._by_sound.get(piece, ())[:_EACH_SOUND]
        ]
        found += [piece for piece in _pieces(written.spelling) if piece in self._numbers]
        return [word for word in found if self.lexicon.zipf(word) >= COMMON_ZIPF]

    def _splits(self, written: Forms) -> list[str]:
        """The commonest pairs of words that make it up, by sound or by spelling."""
        sound, letters = written.sound, written.spelling
        pairs = [(letters[:cut], letters[cut:]) for cut in range(1, len(letters))]
        for cut in range(1, len(sound)):
            first, second = (
                self._by_sound.get(part, ())[:_EACH_SOUND] for part in (sound[:cut], sound[cut:])
            )
            pairs += product(first, second)
        zipfs = {" ".join(pair): min(map(self.lexicon.zipf, pair)) for pair in pairs}
        return [pair for pair in nlargest(_SPLITS, zipfs, zipfs.__getitem__) if zipfs[pair] >= FAMILIAR_ZIPF]

    def near(self, phrases: Sequence[str], fills: Sequence[Mapping[str, float]]) -> Iterator[list[str]]:
        """Each phrase's candidates. Its `fills` are the log-probabilities of words in its place."""
        by_sound, by_class, by_spelling = (
            self._likeness(phrases, way) for way in ("sound", "classes", "spelling")
        )
        by_root = self._likeness(list(map(self.root, phrases)), "sound")
        for row, (phrase, fits) in enumerate(zip(phrases, fills, strict=True)):
            likeness = (by_sound[row] + by_class[row] + by_spelling[row]) / 3
            ways = by_sound[row], by_spelling[row], by_root[row], likeness
            fitting = {
                word: likeness[self._numbers[word]] + _PER_FIT * fit
                for word, fit in fits.items()
                if word in self._numbers
            }
            found = [
                *(word for way in ways for word in self._best(way)),
                *nlargest(_EACH_WAY, fitting, fitting.__getitem__),
                *self._inside(self.forms(phrase)),
                *self._splits(self.forms(phrase)),
            ]
            yield list(dict.fromkeys(found))


@cache
def vocabulary_of(language: str) -> Vocabulary:
    return Vocabulary(language)

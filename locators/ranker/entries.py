"""What the ranker knows of a token out of context. It is worked out once for each token."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from locators.lexicon import Word, lexicon_of, rarity
from locators.lexicon.alike import frame_of, sound_index_of
from locators.lexicon.meanings import NO_MEANING, meanings_of
from locators.lexicon.tokens import ends_sentence, is_word
from locators.lexicon.words import MAX_WORD_LENGTH, REMEMBERED_WORDS

# The first axes of a word's vector tell what kind of word it is. Borrowed vectors only added noise.
_AXES = 32
NAMES = (
    "shape.word", "shape.content", "shape.comma", "shape.stop", "shape.question", "shape.quote", "shape.dash",
    "shape.article", "shape.preposition", "shape.pronoun", "shape.copula", "shape.conjunction",
    "shape.capital", "shape.upper_case", "shape.inner_capital", "shape.hyphen", "shape.digit", "shape.length",
    "shape.adverb", "shape.gerund", "shape.participle", "shape.plural",
    "rarity.rarity", "rarity.unknown", "rarity.listed", "rarity.rare_form", "rarity.foreign",
    "senses.count", "senses.categories", "senses.spread", "senses.noun", "senses.verb", "senses.adjective",
    "senses.name",
    "alike.homophone", "alike.homophone_commoner", "alike.neighbours", "alike.neighbour_commoner",
    "across.split", "across.hidden", "blend.blend",
    *(f"meaning.kind_{axis}" for axis in range(_AXES)),
)  # fmt: skip
# The ways to hear a word: as written, in any of its senses, or as other words.
READINGS = ("written", "sense", "homophone", "neighbour", "part")
MAX_NEIGHBOURS = 16
_MAX_PARTS = 8
_DASHES = frozenset(["-", "--", "–", "—"])
_QUOTES = frozenset("\"'“”«»")


@dataclass(slots=True)
class Alikes:
    """The other words in a word. `split` is two that sound like it, and `blend` two that spell it."""

    homophones: Sequence[str] = ()
    neighbours: Sequence[str] = ()
    hidden: Sequence[str] = ()
    split: Sequence[str] = ()
    blend: Sequence[str] = ()


@dataclass(slots=True)
class WordEntry:
    """`values` run along NAMES. `rows` are the meanings of all its readings, and `heard` says what each is.

    Each of READINGS has at least one row, the first of which `starts` gives. `alikes` has every word that
    sounds the same or nearly, by its key in a phrase.
    """

    word: Word
    is_word: bool
    sound: str
    values: NDArray[np.float32]
    row: int
    rows: NDArray[np.int32]
    starts: NDArray[np.int32]
    heard: tuple[str, ...]
    alikes: dict[str, str]
    split: Sequence[str]
    blend: Sequence[str]
    frame: str = field(init=False)  # of its sound

    def __post_init__(self) -> None:
        self.frame = frame_of(self.sound)


class Entries:
    def __init__(self, language: str) -> None:
        self.lexicon = lexicon_of(language)
        self.meanings, self.index = meanings_of(language), sound_index_of(language)
        self._classes = [frozenset(words.split()) for words in self.lexicon.adapter.WORD_CLASSES]
        self.of = lru_cache(REMEMBERED_WORDS)(self._entry)
        self.row = lru_cache(REMEMBERED_WORDS)(self._row)
        self._key = lru_cache(REMEMBERED_WORDS)(self._key_of)

    def _key_of(self, form: str) -> str:
        return form if form in self.lexicon.adapter.FUNCTION_WORDS else self.lexicon.lemma(form)

    def _row(self, form: str) -> int:
        return self.meanings.row(self._key(form))

    def _shape(self, token: str, word: Word) -> list[float]:
        form = word.form
        return [
            is_word(form),
            bool(word.lemma),
            form in (",", ":", ";"),
            ends_sentence(form),
            form == "?",
            form in _QUOTES,
            form in _DASHES,
            *(form in words for words in self._classes),
            token[:1].isupper(),
            len(token) > 1 and token.isupper(),
            not token.isupper() and token[1:] != token[1:].lower(),
            "-" in form.strip("-"),
            any(map(str.isdigit, form)),
            min(len(form), 20) / 20,
            *(bool(word.lemma) and form.endswith(ending) for ending in self.lexicon.adapter.ENDINGS),
        ]

    def _rarity(self, word: Word) -> list[float]:
        if not is_word(word.form):
            return [0.0] * 5
        return [
            1 - word.zipf / 8,
            word.zipf == 0,
            self.lexicon.is_listed(word.form),
            max(self.lexicon.zipf(word.key) - word.zipf, 0) / 4,
            max(rarity.zipf(word.base, "en") - word.zipf, 0) / 4,
        ]

    def _senses(self, row: int) -> list[float]:
        nouns, verbs, adjectives, adverbs, categories, names = self.meanings.profiles[row].tolist()
        count, senses = nouns + verbs + adjectives + adverbs, self.meanings.senses(row)
        spread = 0.0
        if len(senses) > 1:
            vectors = self.meanings.vectors[senses]
            spread = 1 - float((vectors @ vectors.T).min())
        shares = (part / max(count, 1) for part in (nouns, verbs, adjectives))
        return [math.log1p(count) / 4, math.log1p(categories) / 3, spread, *shares, names / 100]

    def _alikes(self, word: Word) -> Alikes:
        if not word.lemma:
            return Alikes()
        index, zipf, base = self.index, self.lexicon.zipf, word.base
        return Alikes(
            self.lexicon.homophones(base),
            [other for other in index.near(base) if self._key(other) != word.lemma],
            [other for other in index.hidden(base) if self._key(other) != word.lemma],
            max(index.splits(base), key=lambda pair: min(map(zipf, pair)), default=()),
            () if self.lexicon.is_listed(base) else index.blend(base) or (),
        )

    def _sounds(self, word: Word, alikes: Alikes) -> list[float]:
        zipf, sound = self.lexicon.zipf, self.index.sound
        return [
            bool(alikes.homophones),
            0.5 + (zipf(alikes.homophones[0]) - word.zipf) / 8 if alikes.homophones else 0,
            math.log1p(len(alikes.neighbours)) / 5,
            0.5 + (zipf(alikes.neighbours[0]) - word.zipf) / 8 if alikes.neighbours else 0,
            min(map(zipf, alikes.split), default=0) / 8,
            len(sound(alikes.hidden[0])) / len(sound(word.base)) if alikes.hidden else 0,
            bool(alikes.blend),
        ]

    def _entry(self, token: str) -> WordEntry:
        word = self.lexicon.word(token[: 2 * MAX_WORD_LENGTH])
        row, alikes = self.meanings.row(word.lemma), self._alikes(word)
        parts = [*(word.base.split("-") if word.tail else ()), *alikes.blend, *alikes.split, *alikes.hidden]
        rows = [row, *self.meanings.senses(row)]
        heard, starts = [""] * len(rows), [0, 1]
        for others in (alikes.homophones, alikes.neighbours[:MAX_NEIGHBOURS], parts[:_MAX_PARTS]):
            # In reverse, so that the most frequent form stands for each meaning.
            meant = {
                its_row: other
                for other in reversed(others)
                if (its_row := self.row(other)) and its_row != row
            }
            starts.append(len(rows))
            rows += meant or [NO_MEANING]
            heard += meant.values() or [""]
        values = [
            *self._shape(token, word),
            *self._rarity(word),
            *self._senses(row),
            *self._sounds(word, alikes),
        ]
        sounding = [*reversed(alikes.neighbours), *alikes.homophones]
        axes = self.meanings.vectors[row if self.lexicon.adapter.HAS_OWN_VECTORS else NO_MEANING, :_AXES]
        return WordEntry(
            word,
            spoken := is_word(word.form),
            self.index.sound(word.form) if spoken else "",
            np.concatenate([np.array(values, np.float32), axes]),
            row,
            np.array(rows, np.int32),
            np.array(starts, np.int32),
            tuple(heard),
            dict(zip(map(self._key, sounding), sounding, strict=True)),
            alikes.split,
            alikes.blend,
        )


@cache
def entries_of(language: str) -> Entries:
    return Entries(language)

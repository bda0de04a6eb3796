"""One language's words: rarity, lemma, sound and homophones."""

import gzip
import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from locators.lexicon import rarity
from locators.lexicon.resources import VOCABULARY, adapter_of, table_path
from locators.lexicon.tokens import normal_form

# Longer tokens are no words, and would only cost time.
MAX_WORD_LENGTH = 40
# Homophones rarer than this are words that few listeners would think of.
COMMON_ZIPF = 2.5
REMEMBERED_WORDS = 100_000
_PIECE = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True, slots=True)
class Word:
    """A token out of context. A content word has a `lemma`, and a hyphenated one also that of its `tail`.

    `base` is the form without its function words: `farmer` for `farmer's`, `disse` for `disse-me`.
    """

    form: str
    base: str
    zipf: float
    lemma: str = ""
    tail: str = ""

    @property
    def key(self) -> str:
        """What stands for the word in a phrase."""
        return self.lemma or self.form


class Lexicon:
    """The vocabulary file holds the adapter's answers for frequent words, since it is slow to start.

    >>> lexicon_of("en").homophones("whine")
    ('wine',)
    """

    def __init__(self, language: str) -> None:
        self.language = language
        self.adapter = adapter_of(language)
        self.word = lru_cache(REMEMBERED_WORDS)(self._word)
        self.sounds = lru_cache(REMEMBERED_WORDS)(self._sounds)
        self.homophones = lru_cache(REMEMBERED_WORDS)(self._homophones)

    @cached_property
    def _columns(self) -> tuple[dict[str, int], list[str], list[str], list[str]]:
        """The row of each form; then, by row, its lemma, its sounds and whether a dictionary lists it."""
        packed = table_path(self.language, VOCABULARY).read_bytes()
        cells = gzip.decompress(packed).decode("utf-8").replace("\n", "\t").split("\t")
        return {form: row for row, form in enumerate(cells[::4])}, cells[1::4], cells[2::4], cells[3::4]

    @property
    def forms(self) -> list[str]:
        """The words whose lemma and sounds need no package, the most frequent first."""
        return list(self._columns[0])

    def zipf(self, form: str) -> float:
        return rarity.zipf(form, self.language)

    def lemma(self, form: str) -> str:
        rows, lemmas, _, _ = self._columns
        return lemmas[rows[form]] if form in rows else self.adapter.lemma(form)

    def is_listed(self, form: str) -> bool:
        """Whether it is a frequent word of the dictionary, as against a name, a loan or a coinage."""
        rows, _, _, listed = self._columns
        return form in rows and listed[rows[form]] == "1"

    @cached_property
    def by_sound(self) -> dict[str, list[str]]:
        """The common words with each sound, the most frequent first."""
        rows, _, sounds, _ = self._columns
        zipfs = rarity.frequencies(self.language)
        words: dict[str, list[str]] = {}
        for form, row in rows.items():
            if zipfs.get(form, rarity.MAX_ZIPF) < COMMON_ZIPF:
                break
            for sound in sounds[row].split():
                words.setdefault(sound, []).append(form)
        return words

    def _word(self, token: str) -> Word:
        form = normal_form(token)
        pieces = _PIECE.findall(form) if len(form) <= MAX_WORD_LENGTH and not form.endswith("n't") else []
        while pieces and pieces[-1] in self.adapter.FUNCTION_WORDS:
            pieces.pop()
        if not pieces:
            return Word(form, form, self.zipf(form))
        base = ("-" if "-" in form else "").join(pieces)
        tail = self.lemma(pieces[-1]) if "-" in base else ""
        return Word(form, base, self.zipf(base), base if tail else self.lemma(base), tail)

    def _sounds(self, form: str) -> tuple[str, ...]:
        rows, _, sounds, _ = self._columns
        if form in rows:
            return tuple(sounds[rows[form]].split()) or ("",)
        pieces = _PIECE.findall(form) if len(form) <= MAX_WORD_LENGTH else []
        if pieces == [form] or (pieces and "'" in form):
            return self.adapter.sounds(form)
        return ("".join(self.sounds(piece)[0] for piece in pieces),)

    def _homophones(self, form: str) -> tuple[str, ...]:
        """The dictionary's other common words that sound the same."""
        alike = dict.fromkeys(other for sound in self.sounds(form) for other in self.by_sound.get(sound, ()))
        return tuple(
            other
            for other in alike
            if self.is_listed(other) and self.lemma(other) != self.word(form).lemma and other != form
        )


@cache
def lexicon_of(language: str) -> Lexicon:
    return Lexicon(language)

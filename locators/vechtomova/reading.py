"""Section 2: a text as the features see it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from locators.lexicon import Lexicon, Word
from locators.lexicon.npmi import UNSEEN, NpmiTable
from locators.lexicon.tokens import ends_contraction, ends_sentence, is_word
from locators.vechtomova.settings import VechtomovaSettings

# A word is compared with this many content words on each side. That is all of any joke, and it keeps the
# time for a long text linear.
NEIGHBOURS = 40


@dataclass(slots=True)
class Candidate:
    """A content word x of the second half.

    `others` are the lemmas of the text's other content words. The three lists of NPMI run along them: that
    of x itself, that of its part after a hyphen, and that of each word that sounds like it.
    """

    index: int
    place: float
    zipf: float
    others: list[str]
    itself: list[float]
    tail: list[float] | None
    alike: list[list[float]]

    def with_hyphen_rule(self) -> list[float]:
        """NPMI(x, y), raised to NPMI(z, y) where the part z after the hyphen is closer to y."""
        return list(map(max, self.itself, self.tail)) if self.tail else self.itself

    def with_homophone_maximum(self) -> list[float]:
        """NPMI(x, y) as the maximum over x and the words that sound like it."""
        return list(map(max, self.with_hyphen_rule(), *self.alike)) if self.alike else self.with_hyphen_rule()


class TextView:
    """A text's candidates, and the places of its cues. A cue that is absent lies after the last token."""

    def __init__(
        self, tokens: Sequence[str], lexicon: Lexicon, table: NpmiTable, settings: VechtomovaSettings
    ) -> None:
        self.settings, self.table, self._lexicon = settings, table, lexicon
        self.m = settings.threshold("m", lexicon.language)
        self._homophone_zipf = settings.threshold("homophone_zipf", lexicon.language)
        self._words = list(map(lexicon.word, tokens))
        self._forms = forms = [word.form for word in self._words]
        places = [
            index for index, form in enumerate(forms) if is_word(form) and not ends_contraction(forms, index)
        ]

        self.comma = self._earliest({","})
        self.then = self._earliest(lexicon.adapter.THEN)
        self.but = self._earliest(lexicon.adapter.BUT)
        within = range(places[-1], places[0], -1) if places else ()
        self.last_sentence = next((index for index in within if ends_sentence(forms[index])), len(forms))

        # SemEval's "won ' t" begins with what looks like a content word.
        content = [
            index
            for index in places
            if self._words[index].lemma and forms[index + 1 : index + 3] != ["'", "t"]
        ]
        place_of = {index: (rank + 1) / len(places) for rank, index in enumerate(places)}
        self.candidates = [
            self._candidate(
                index, place_of[index], content[max(rank - NEIGHBOURS, 0) : rank + NEIGHBOURS + 1]
            )
            for rank, index in enumerate(content)
            if in_second_half(place_of[index])
        ]
        self.lowest_zipf = min((x.zipf for x in self.candidates), default=0.0)

    def sounds_like(self, x: Candidate) -> str | None:
        """The homophone that is closest to another word of the text, the more frequent one on a tie."""
        homophones = self._homophones(self._words[x.index])
        closeness = {word: max(row, default=UNSEEN) for word, row in zip(homophones, x.alike, strict=True)}
        return max(closeness, key=closeness.__getitem__, default=None)

    def _homophones(self, word: Word) -> list[str]:
        alike = self._lexicon.homophones(word.base)
        return [other for other in alike if self._lexicon.zipf(other) >= self._homophone_zipf]

    def _earliest(self, cues: Set[str]) -> int:
        return min((self._forms.index(cue) for cue in cues if cue in self._forms), default=len(self._forms))

    def _read_together(self, index: int) -> tuple[int, Word]:
        """The hyphenated word that ends here, with its first token: SemEval has `No - bell` as three."""
        if index > 1 and self._forms[index - 1] == "-" and self._forms[index - 2].isalpha():
            return index - 2, self._lexicon.word("".join(self._forms[index - 2 : index + 1]))
        return index, self._words[index]

    def _candidate(self, index: int, place: float, neighbours: list[int]) -> Candidate:
        start, word = self._read_together(index)
        lemmas = dict.fromkeys(
            [self._words[other].lemma for other in neighbours if not start <= other <= index]
        )
        lemmas.pop(word.lemma, None)
        ids, row = list(map(self.table.ids.get, lemmas)), self.table.row
        written = self._words[index]
        return Candidate(
            index,
            place,
            written.zipf,
            list(lemmas),
            row(word.lemma, ids),
            row(word.tail, ids) if word.tail else None,
            [row(self._lexicon.lemma(other), ids) for other in self._homophones(written)],
        )


def in_second_half(place: float) -> bool:
    """The second-half rule. A word's place is the share of the text's words up to and including it."""
    return place > 0.5

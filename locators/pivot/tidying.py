"""A text as people usually type it, since that is what the encoder has read.

Headlines come in capitals, books have curly quotes, and SemEval cuts "don't" into three tokens.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from corpora import Example, Text
from locators.interface import Location
from locators.lexicon.tokens import ends_contraction, ends_sentence, is_word
from locators.neural.windows import Aligner

TextT = TypeVar("TextT", bound=Text)
_PLAIN_SIGNS = str.maketrans("’‘ʼ“”«»", "'''" + '"' * 4)
_QUOTES = ('"', "'")
_SHORTEST_SPEECH = 4
_DOUBLED = {"'": '"', "-": "--"}
# Title Case leaves words such as "with" and "para" in lower case.
_LONGEST_SMALL_WORD = 4
_LEAST_CAPITALISED = 2
_REMEMBERED_WORDS = 20_000


class Tidied(NamedTuple, Generic[TextT]):
    """`places` says which of the text's tokens each original token went into, if any."""

    text: TextT
    places: list[int]

    def readings(self) -> list["Tidied[Text]"]:
        """The whole text, and also the speech alone if a tag such as "she said" follows that.

        The heads learned that a pun ends its joke. Both are read, since the tag may hold the pun.
        """
        tokens, readings = self.text.tokens, [Tidied[Text](self.text, self.places)]
        quotes = [index for index, token in enumerate(tokens) if token in _QUOTES]
        if quotes and _SHORTEST_SPEECH <= (end := quotes[-1]) < len(tokens) - 1:
            start, last = int(tokens[0] in _QUOTES), tokens[end - 1]
            if last in (",", "!", "?") and is_word(tokens[end + 1]):
                speech = Text([*tokens[start : end - 1], last.replace(",", ".")], self.text.language)
                readings.append(Tidied(speech, [place - start for place in self.places]))
        return readings

    def as_given(self, found: Location) -> Location:
        """For the original tokens. Of several that were joined, the first takes the score and the mark."""
        firsts = {place: index for index, place in reversed(list(enumerate(self.places)))}
        scores = [0.0] * len(self.places)
        for place, score in enumerate(found.scores):
            if place in firsts:
                scores[firsts[place]] = score
        marked = [firsts[place] for place in found.marked if place in firsts]
        return replace(found, scores=scores, marked=marked, sounds_like=found.sounds_like if marked else None)


def _joined(tokens: Sequence[str]) -> tuple[list[str], list[int]]:
    joined: list[str] = []
    places, forms = [], [token.lower() for token in tokens]
    for index, token in enumerate(tokens):
        if ends_contraction(forms, index) or (index + 1 < len(forms) and ends_contraction(forms, index + 1)):
            joined[-1] += token
        elif token in _DOUBLED and joined[-1:] == [token]:
            joined[-1] = _DOUBLED[token]
        else:
            joined.append(token)
        places.append(len(joined) - 1)
    return joined, places


def is_headline(tokens: Sequence[str]) -> bool:
    """Whether it is in capitals or in Title Case.

    >>> is_headline(["A", "Cat", "with", "Nine", "Lives"]), is_headline(["Tom", "met", "Sue"])
    (True, False)
    """
    words = [token for token in tokens if token[:1].isalpha()][1:]
    small = [word for word in words if word[0].islower()]
    capitalised = sum(word[0].isupper() for word in words)
    is_mostly = capitalised >= max(_LEAST_CAPITALISED, len(small))
    return is_mostly and all(len(word) <= _LONGEST_SMALL_WORD for word in small)


class Tidier:
    def __init__(self, aligner: Aligner) -> None:
        self._tokenizer = aligner.tokenizer
        self._usual_case = lru_cache(_REMEMBERED_WORDS)(self._look_up)

    def _look_up(self, token: str) -> str:
        """A name keeps its capital. A tokenizer has the commoner spelling in fewer pieces, or earlier."""
        word, apostrophe, rest = token.lower().partition("'")
        small, capital = (
            self._tokenizer.encode(f" {form}".encode(errors="replace").decode(), add_special_tokens=False).ids
            for form in (word, word.capitalize())
        )
        is_name = len(capital) == 1 and (len(small) > 1 or capital < small)
        return (word.capitalize() if is_name else word) + apostrophe + rest

    def _recased(self, tokens: Sequence[str]) -> list[str]:
        recased, opens = [], True
        for token in map(self._usual_case, tokens):
            recased.append(token[:1].upper() + token[1:] if opens else token)
            opens = ends_sentence(token) or (opens and not is_word(token))
        return recased

    def _tidied(self, given: Sequence[str]) -> tuple[list[str], list[int]]:
        tokens, places = _joined([token.translate(_PLAIN_SIGNS) for token in given])
        if is_headline(tokens):
            tokens = self._recased(tokens)
        if tokens and is_word(tokens[-1]):
            tokens.append(".")
        return tokens, places

    def tidied(self, text: TextT) -> Tidied[TextT]:
        tokens, places = self._tidied(text.tokens)
        before, _ = self._tidied(text.before)
        if isinstance(text, Example):
            gold = [places[place] for place in text.gold]
            return Tidied(replace(text, tokens=tokens, before=before, gold=gold), places)
        return Tidied(replace(text, tokens=tokens, before=before), places)

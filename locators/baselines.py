"""Locators that learn nothing, and that any other must beat."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from corpora import Example, Text
from locators.interface import Location
from locators.lexicon import rarity
from locators.lexicon.tokens import is_word
from locators.settings import Checked


class Untrained:
    """A locator with nothing to fit, and so nothing to store."""

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        pass

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)

    def load(self, folder: Path) -> None:
        pass


def _best_word(text: Text, scores: Sequence[float]) -> Location:
    """Marks the word with the highest score, the later one on a tie. Other tokens score 0."""
    words = {index: scores[index] for index, token in enumerate(text.tokens) if is_word(token)}
    best = [max(reversed(words), key=words.__getitem__)] if words else []
    return Location([words.get(index, 0.0) for index in range(len(scores))], best)


class RandomWord(Untrained):
    """Any word. The draw is seeded by the text, so the other texts of a call do not change it."""

    version = 1

    @dataclass(frozen=True)
    class Settings(Checked):
        seed: int = 0

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or self.Settings()

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        return [self._locate(text) for text in texts]

    def _locate(self, text: Text) -> Location:
        draw = random.Random(ascii((self.settings.seed, text.tokens)))
        return _best_word(text, [draw.random() for _ in text.tokens])


class LastWord(Untrained):
    """SemEval's official baseline: the last token with a letter or a digit.

    >>> LastWord().locate([Text(["A", "little", "whine", "."], "en")])[0].answer
    2
    """

    version = 1
    deterministic = True

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        return [
            _best_word(text, [(index + 1) / len(text.tokens) for index in range(len(text.tokens))])
            for text in texts
        ]


class RarestWord(Untrained):
    """The least frequent word, in any language that wordfreq knows."""

    version = 1
    deterministic = True

    def fingerprint(self, language: str) -> dict[str, str]:
        rarity.require(language)
        return {"wordfreq": metadata.version("wordfreq")}

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        return [
            _best_word(
                text, [1 - rarity.zipf(token, text.language) / rarity.MAX_ZIPF for token in text.tokens]
            )
            for text in texts
        ]


class EveryWord(Untrained):
    """Marks all the words. Where one answer a text is scored, that is the last of them.

    >>> EveryWord().locate([Text(["A", "little", "whine", "."], "en")])[0].marked
    (0, 1, 2)
    """

    version = 1
    deterministic = True

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        scored = [[float(is_word(token)) for token in text.tokens] for text in texts]
        return [Location(scores, [index for index, score in enumerate(scores) if score]) for scores in scored]

"""A text as the features see it."""

from corpora import Text
from locators.lexicon.phrases import phrases_of
from locators.ranker.entries import entries_of
from locators.ranker.sequences import Sequences, sequences


class Reading:
    """Each token's entry, and the `runs` of tokens that make another word or a phrase."""

    def __init__(self, text: Text, runs: Sequences | None = None) -> None:
        self.known = entries_of(text.language)
        self.entries = list(map(self.known.of, text.tokens))
        self.runs = runs or sequences(self.entries, self.known, phrases_of(text.language))

"""A text as the features see it."""

from corpora import Text
from locators.ranker.entries import entries_of
from locators.ranker.sequences import Runs, find_runs
from locators.ranker.stream import TokenStream


class Reading:
    """Each token's entry, and the `runs` of tokens that make another word or a phrase."""

    def __init__(self, text: Text, runs: Runs | None = None) -> None:
        self.known = entries_of(text.language)
        self.entries = list(map(self.known.of, text.tokens))
        self.runs = runs or find_runs(TokenStream([self.entries]), self.known)

"""One row of a run, beside the texts that it answered."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.scoring import measures
from bench.scoring.repeats import Fits
from corpora.corpus import Corpus, Item


@dataclass(frozen=True)
class Subject:
    gold: Gold
    corpus: Corpus
    fits: Fits

    @property
    def predictions(self) -> Sequence[Prediction]:
        """Those of the first seed."""
        return self.fits.by_seed[0]

    @cached_property
    def claims_by_seed(self) -> list[set[tuple[int, int]]]:
        return list(map(self.claims, self.fits.by_seed))

    @cached_property
    def items(self) -> list[Item]:
        return [self.corpus.by_id[text.id] for text in self.gold.texts]

    def claims(self, predictions: Sequence[Prediction] | None = None) -> set[tuple[int, int]]:
        """(text, token) for each token that the table's F1 takes as claimed: by this row, or by others."""
        return {
            (text, token)
            for text, prediction in enumerate(self.predictions if predictions is None else predictions)
            for token in measures.claimed(self.gold, prediction)
            if token >= 0  # an outside file may name a word that is not in the text
        }

    @cached_property
    def puns(self) -> set[tuple[int, int]]:
        return {(text, token) for text, key in enumerate(self.gold.texts) for token in key.gold}

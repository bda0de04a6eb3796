"""The two stages together, and the ensemble of Section 4.3."""

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np

from corpora import Example, Text
from locators.interface import Location
from locators.moe.gate import PAPER_SEED, Gate
from locators.moe.network import AuthorsNetwork, MoENetwork
from locators.moe.settings import MoESettings
from locators.neural.inference import Arrays, by_text
from locators.neural.network import WordNetwork
from locators.neural.tagger import Tagger

PAPER_MEMBER_SEEDS = (42, 123, 456)
_SEED_STRIDE = 1000  # so that repeats of a run share no member


def soft_vote(member_scores: Sequence[np.ndarray]) -> np.ndarray:
    """Equation 17."""
    return np.mean(member_scores, axis=0)


class TwoStageMoE(Tagger[MoESettings]):
    """`details` holds the gate's probability, and each member's scores and chosen experts."""

    Settings = MoESettings
    version = 1

    @classmethod
    def adjustable(cls, fitted: MoESettings, wanted: MoESettings) -> list[str]:
        of_the_gate = ["gate", "gate_threshold"] if wanted.gate else ["gate"]
        return super().adjustable(fitted, wanted) + (of_the_gate if fitted.gate else [])

    def build(self, encoder: Any) -> WordNetwork:
        return (AuthorsNetwork if self.settings.authors else MoENetwork)(encoder, self.settings)

    def member_seeds(self) -> list[int]:
        members, last = self.settings.members, PAPER_MEMBER_SEEDS[-1]
        seeds = [*PAPER_MEMBER_SEEDS, *range(last + 1, last + members)][:members]
        return [seed + _SEED_STRIDE * self.settings.seed for seed in seeds]

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        # The gate goes first: it takes seconds, so a missing package wastes no training.
        self.gate = Gate().fit(train, PAPER_SEED + self.settings.seed) if self.settings.gate else Gate()
        super().fit(train, dev)

    def _second_stage(
        self, outputs: Sequence[Arrays], texts: Sequence[Text]
    ) -> Iterator[tuple[list[float], list[int], dict[str, Any]]]:
        voted = self.decoded(soft_vote([output["scores"] for output in outputs]), texts)
        members = zip(
            *(by_text(output["scores"].astype(float).round(4), texts) for output in outputs), strict=True
        )
        experts = zip(*(by_text(output["experts"], texts) for output in outputs), strict=True)
        for (scores, marked), each, chosen in zip(voted, members, experts, strict=True):
            yield scores, marked, {"members": list(each), "experts": list(chosen)}

    def start(self, texts: Sequence[Text]) -> Callable[[], list[Location]]:
        if self.settings.gate:
            return self._start_gated(texts)
        outputs = self.start_members(texts)
        return lambda: list(starmap(Location, self._second_stage(outputs(), texts)))

    def _start_gated(self, texts: Sequence[Text]) -> Callable[[], list[Location]]:
        probabilities, threshold = self.gate.probabilities(texts), self.settings.gate_threshold
        passed = [text for text, p in zip(texts, probabilities, strict=True) if p >= threshold]
        outputs = self.start_members(passed)

        def finish() -> list[Location]:
            located, locations = self._second_stage(outputs(), passed), []
            for text, probability in zip(texts, probabilities, strict=True):
                details = {"gate": round(probability, 6)}
                if probability >= threshold:
                    scores, marked, more = next(located)
                    locations.append(Location(scores, marked, details | more))
                else:
                    locations.append(Location([0.0] * len(text.tokens), [], details))
            return locations

        return finish

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self.settings.gate:
            self.gate.save(folder / "gate.skops")

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.gate = Gate().load(folder / "gate.skops") if self.settings.gate else Gate()

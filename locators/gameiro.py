"""A fine-tuned token classifier, after Gameiro et al. (2024) as Anchiêta et al. describe it in Section 2."""

from dataclasses import dataclass
from typing import Any, Literal

from torch import nn

from locators.marking import POSTPROCESSING
from locators.neural.batching import Batch
from locators.neural.network import ExactLinear, Output, WordNetwork
from locators.neural.settings import NeuralSettings
from locators.neural.tagger import Tagger
from locators.settings import Dropout


@dataclass(frozen=True)
class GameiroSettings(NeuralSettings):
    dropout: Dropout = 0.1
    postprocess: Literal["none", "lw", "ls"] = "none"


class TokenClassifier(WordNetwork):
    def __init__(self, encoder: Any, dropout: float) -> None:
        super().__init__(encoder)
        self.dropout = nn.Dropout(dropout)
        self.classifier = ExactLinear(encoder.config.hidden_size, 2)

    def forward(self, batch: Batch) -> Output:
        return {"logits": self.classifier(self.dropout(self.word_states(batch)))}


class Gameiro(Tagger[GameiroSettings]):
    Settings = GameiroSettings
    version = 1

    @classmethod
    def adjustable(cls, fitted: GameiroSettings, wanted: GameiroSettings) -> list[str]:
        return [*super().adjustable(fitted, wanted), "postprocess"]

    def build(self, encoder: Any) -> WordNetwork:
        return TokenClassifier(encoder, self.settings.dropout)

    def postprocess(self, marked: list[int]) -> list[int]:
        return POSTPROCESSING[self.settings.postprocess](marked)

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from corpora import Example, Text
from locators.interface import UnsupportedLanguage
from locators.neural.network import WordNetwork
from locators.neural.settings import NeuralSettings
from locators.neural.tagger import Tagger
from locators.neural.windows import Window
from locators.pcpr import phonemes
from locators.pcpr.network import PcprNetwork
from locators.pcpr.phonemes import UNKNOWN, Inventory
from locators.settings import Count, Dropout

_INVENTORY = "phonemes.json"


@dataclass(frozen=True)
class PcprSettings(NeuralSettings):
    dropout: Dropout = 0.1
    phonemes: Count = 5  # how many of a word's first are read; with 0, every word sounds the same


class Pcpr(Tagger[PcprSettings]):
    Settings = PcprSettings
    version = 1

    def fingerprint(self, language: str) -> dict[str, Any]:
        try:
            sounds = phonemes.fingerprint(language) if self.settings.phonemes else {}
        except UnsupportedLanguage as error:
            raise UnsupportedLanguage(f"{error} Leave it out with --set pcpr.phonemes=0.") from None
        return super().fingerprint(language) | sounds

    def build(self, encoder: Any) -> WordNetwork:
        return PcprNetwork(encoder, len(self.inventory), self.settings.dropout)

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        self.inventory = Inventory.of(train if self.settings.phonemes else [])
        super().fit(train, dev)

    def windows(self, texts: Sequence[Text]) -> list[Window]:
        if self.settings.phonemes:
            rows = self.inventory.rows(texts, self.settings.phonemes)
        else:
            rows = np.full((sum(len(text.tokens) for text in texts), 1), UNKNOWN, np.int64)
        return [
            Window(ids, starts, first, end, rows[first : first + len(starts)])
            for ids, starts, first, end, _ in super().windows(texts)
        ]

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / _INVENTORY).write_text(json.dumps(self.inventory.symbols), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self.inventory = Inventory(json.loads((folder / _INVENTORY).read_bytes()))
        super().load(folder)

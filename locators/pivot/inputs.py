"""What the heads read of each word: the encoder's vector, and then the lexical features."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from corpora import Text
from locators.neural.batching import Batch
from locators.neural.devices import Hardware
from locators.neural.inference import for_inference, inference_budget, map_batches
from locators.neural.network import WordNetwork
from locators.neural.pooling import word_means
from locators.neural.windows import Aligner, Window
from locators.pivot.settings import PivotSettings
from locators.ranker import features


class WordReader:
    def __init__(self, encoder: Any, aligner: Aligner, settings: PivotSettings, hardware: Hardware) -> None:
        self.encoder, self.aligner = encoder.to(hardware.device), aligner
        self.settings, self.hardware = settings, hardware
        self.vector_size = encoder.config.hidden_size
        self.size = self.vector_size + len(features.NAMES) * settings.lexical
        self._running = for_inference(WordNetwork(self.encoder), hardware)
        self._budget = inference_budget(settings.token_budget, hardware)

    def read(self, texts: Sequence[Text]) -> Tensor:
        """A row for each word of the texts, end to end."""
        rows = torch.zeros(sum(len(text.tokens) for text in texts), self.size, device=self.hardware.device)

        def fill(batch: Batch, windows: list[Window]) -> None:
            layers = self._running.encode(batch, every_layer=True).hidden_states[-self.settings.last_layers :]
            rows[batch.words, : self.vector_size] = word_means(torch.stack(layers).float().mean(0), windows)

        windows = self.aligner.windows(texts, self.settings.max_length)
        map_batches(fill, windows, self.aligner.pad_id, self.hardware, self._budget)
        if self.settings.lexical and texts:
            rows[:, self.vector_size :] = torch.from_numpy(features.matrix(texts))
        return rows

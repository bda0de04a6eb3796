"""What the heads read of each word: the encoder's vector, and then the lexical features.

Both are worked out with the passage before in view. That passage's own words get no rows.
"""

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


def _joined(texts: Sequence[Text]) -> list[Text]:
    return [Text([*text.before, *text.tokens], text.language) if text.before else text for text in texts]


def _own(rows: Tensor, texts: Sequence[Text]) -> Tensor:
    """Of the rows of the joined texts, those of each text's own words."""
    if not any(text.before for text in texts):
        return rows
    is_own = []
    for text in texts:
        is_own += [False] * len(text.before) + [True] * len(text.tokens)
    return rows[torch.tensor(is_own, device=rows.device)]


def lexical_rows(texts: Sequence[Text]) -> Tensor:
    """The end of each row that `WordReader` gives."""
    return _own(torch.from_numpy(features.matrix(_joined(texts))), texts)


class WordReader:
    def __init__(self, encoder: Any, aligner: Aligner, settings: PivotSettings, hardware: Hardware) -> None:
        self.encoder, self.aligner = encoder.to(hardware.device), aligner
        self.settings, self.hardware = settings, hardware
        self.vector_size = encoder.config.hidden_size
        self.size = self.vector_size + len(features.NAMES) * settings.lexical
        self._running = for_inference(WordNetwork(self.encoder), hardware)
        self._budget = inference_budget(settings.token_budget, hardware)

    def _fill_vectors(self, rows: Tensor, texts: Sequence[Text]) -> None:
        def fill(batch: Batch, windows: list[Window]) -> None:
            layers = self._running.encode(batch, every_layer=True).hidden_states[-self.settings.last_layers :]
            rows[batch.words, : self.vector_size] = word_means(torch.stack(layers).float().mean(0), windows)

        windows = self.aligner.windows(texts, self.settings.max_length)
        map_batches(fill, windows, self.aligner.pad_id, self.hardware, self._budget)

    def read(self, texts: Sequence[Text]) -> Tensor:
        """A row for each word of the texts, end to end."""
        joined = _joined(texts)
        rows = torch.zeros(sum(len(text.tokens) for text in joined), self.size, device=self.hardware.device)
        self._fill_vectors(rows, joined)
        if self.settings.lexical and texts:
            rows[:, self.vector_size :] = torch.from_numpy(features.matrix(joined))
        return _own(rows, texts)

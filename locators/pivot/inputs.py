"""What the heads read of each word: the encoder's vector, and then the lexical features."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from corpora import Text
from locators.neural.batching import TokenBudget, collate
from locators.neural.devices import Hardware
from locators.neural.inference import for_inference
from locators.neural.network import WordNetwork
from locators.neural.windows import Aligner, Window
from locators.pivot.settings import PivotSettings
from locators.ranker import features


def word_means(states: Tensor, windows: Sequence[Window]) -> Tensor:
    """The mean over each scored word's subwords. `states` is (windows, subwords with padding, size)."""
    spans = [
        range(row * states.shape[1] + start, row * states.shape[1] + end)
        for row, window in enumerate(windows)
        for start, end in pairwise([*window.starts, window.end])
    ]
    subwords = torch.tensor([place for span in spans for place in span], device=states.device)
    firsts = torch.tensor([0, *map(len, spans[:-1])], device=states.device).cumsum(0)
    return nn.functional.embedding_bag(subwords, states.flatten(0, 1), firsts, mode="mean")


class WordReader:
    def __init__(self, encoder: Any, aligner: Aligner, settings: PivotSettings, hardware: Hardware) -> None:
        self.encoder, self.aligner = encoder.to(hardware.device), aligner
        self.settings, self.hardware = settings, hardware
        self.vector_size = encoder.config.hidden_size
        self.size = self.vector_size + len(features.NAMES) * settings.lexical
        self._running = for_inference(WordNetwork(self.encoder), hardware).encoder
        self._budget = TokenBudget(settings.token_budget or hardware.token_budget)

    def read(self, texts: Sequence[Text]) -> Tensor:
        """A row for each word of the texts, end to end."""
        rows = torch.zeros(sum(len(text.tokens) for text in texts), self.size, device=self.hardware.device)

        def encode(batches: Iterator[list[Window]]) -> None:
            for windows in batches:
                batch = collate(windows, self.aligner.pad_id, self.hardware.device)
                with self.hardware.autocast():
                    output = self._running(
                        input_ids=batch.ids, attention_mask=batch.mask, output_hidden_states=True
                    )
                states = torch.stack(output.hidden_states[-self.settings.last_layers :]).float().mean(0)
                rows[batch.words, : self.vector_size] = word_means(states, windows)

        with torch.no_grad():
            self._budget.run(self.aligner.windows(texts, self.settings.max_length), encode)
        if self.settings.lexical and texts:
            lexical = np.concatenate([matrix for _, matrix in features.read(texts)])
            rows[:, self.vector_size :] = torch.from_numpy(lexical)
        return rows

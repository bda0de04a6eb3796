"""A word's encoder state beside its pronunciation, which attention pools from its phonemes."""

from typing import Any

import torch
from torch import Tensor, nn

from locators.neural.batching import Batch
from locators.neural.network import ExactLinear, Output, WordNetwork
from locators.pcpr.phonemes import PADDING

PHONEME_SIZE, ATTENTION_SIZE = 16, 32


class Pronunciation(nn.Module):
    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(symbols, PHONEME_SIZE)
        self.hidden = nn.Linear(PHONEME_SIZE, ATTENTION_SIZE)
        self.query = nn.Linear(ATTENTION_SIZE, 1, bias=False)
        self.output = nn.Linear(ATTENTION_SIZE, PHONEME_SIZE)

    def forward(self, phonemes: Tensor) -> Tensor:
        """From (words, phonemes) to (words, PHONEME_SIZE)."""
        hidden = self.hidden(self.vectors(phonemes))
        scores = self.query(hidden).float()
        weights = scores.masked_fill(phonemes[..., None] == PADDING, torch.finfo(scores.dtype).min).softmax(1)
        return self.output((weights * hidden).sum(1)).tanh()


class PcprNetwork(WordNetwork):
    def __init__(self, encoder: Any, symbols: int, dropout: float) -> None:
        super().__init__(encoder)
        self.pronunciation = Pronunciation(symbols)
        self.dropout = nn.Dropout(dropout)
        self.classifier = ExactLinear(encoder.config.hidden_size + PHONEME_SIZE, 2)

    def forward(self, batch: Batch) -> Output:
        joined = torch.cat([self.word_states(batch), self.pronunciation(batch.extras)], dim=-1)
        return {"logits": self.classifier(self.dropout(joined))}

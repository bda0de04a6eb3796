"""Small networks that choose among a pun's candidates. The first candidate is the written word itself."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

_MEMBERS, _UNITS, _DROPOUT = 3, 64, 0.1
_EPOCHS, _LEAST_STEPS, _BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 8, 100, 32, 4e-3, 0.05
_LEAST_SPREAD = 0.1
_NEVER = -1e9


def _layers(size: int) -> nn.Module:
    return nn.Sequential(nn.Linear(size, _UNITS), nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(_UNITS, 1))


class _Member(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.written, self.other, self.linear = _layers(size), _layers(size), nn.Linear(size, 1)

    def forward(self, puns: Sequence[Tensor]) -> Tensor:
        """A row of logits for each pun, padded."""
        rows = torch.cat(list(puns))
        scores = (self.other(rows) + self.linear(rows))[:, 0].split(list(map(len, puns)))
        others = pad_sequence(list(scores), batch_first=True, padding_value=_NEVER)[:, 1:]
        written = self.written(torch.stack([pun[0] for pun in puns]))
        return torch.cat([written, others], 1)


class Chooser(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        self.members = nn.ModuleList(_Member(size) for _ in range(_MEMBERS))

    def learn(self, puns: Sequence[Tensor], right: Sequence[Tensor]) -> None:
        """Raises the summed probability of each pun's `right` candidates."""
        spread, self.mean = torch.std_mean(torch.cat(list(puns)), 0, correction=0)
        self.spread = spread.clamp(min=_LEAST_SPREAD)
        scaled, batches = [(pun - self.mean) / self.spread for pun in puns], math.ceil(len(puns) / _BATCH)
        epochs = max(_EPOCHS, _LEAST_STEPS // batches)
        for member in self.members:
            optimizer = torch.optim.AdamW(
                member.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
            )
            schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * batches)
            for _ in range(epochs):
                for chosen in torch.randperm(len(puns)).split(_BATCH):
                    is_right = pad_sequence([right[number] for number in chosen.tolist()], batch_first=True)
                    found = member([scaled[number] for number in chosen.tolist()]).log_softmax(1)
                    optimizer.zero_grad()
                    (-found.masked_fill(~is_right, _NEVER).logsumexp(1).mean()).backward()
                    optimizer.step()
                    schedule.step()
        self.eval()

    @torch.no_grad()
    def logits(self, pun: Tensor) -> Tensor:
        """A row for each member."""
        scaled = (pun - self.mean) / self.spread
        return torch.cat([member([scaled]) for member in self.members])

    def probabilities(self, pun: Tensor) -> list[float]:
        return self.logits(pun).softmax(1).mean(0).tolist()

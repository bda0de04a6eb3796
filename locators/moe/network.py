"""The second stage's layers: Equations 1 to 7, 11 to 13 and 16."""

from typing import Any

import torch
from torch import Tensor, nn

from locators.interface import LocatorError
from locators.moe.losses import authors_balance_loss, authors_focal_loss, balance_loss, focal_loss
from locators.moe.settings import MoESettings
from locators.neural.batching import Batch
from locators.neural.network import ExactLinear, Output, WordNetwork


def projection(layers: int, size: int) -> nn.Module:
    """Equation 2: the norm comes before the activation."""
    return nn.Sequential(nn.Linear(layers * size, size), nn.LayerNorm(size), nn.GELU())


def expert(size: int, hidden: int, dropout: float = 0.0) -> nn.Module:
    """Equation 3, which has no dropout."""
    activation = nn.Sequential(nn.GELU(), nn.Dropout(dropout))  # one place, by which weights are saved
    return nn.Sequential(nn.Linear(size, hidden), activation, nn.Linear(hidden, size))


def top_k_weights(gates: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Equations 5 and 6: the chosen experts, and weights over all experts that are 0 for the others."""
    kept, chosen = gates.topk(k, dim=-1)
    return chosen, torch.zeros_like(gates).scatter(1, chosen, kept / kept.sum(-1, keepdim=True))


class MixtureOfExperts(nn.Module):
    def __init__(self, size: int, settings: MoESettings) -> None:
        super().__init__()
        self.top_k = settings.top_k
        self.router = ExactLinear(size, settings.experts)
        dropout = settings.dropout if settings.authors else 0.0
        self.experts = nn.ModuleList(
            expert(size, settings.expert_size, dropout) for _ in range(settings.experts)
        )

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Equation 7's output, with Equation 4's gates and the chosen experts."""
        gates = self.router(states).softmax(-1)
        chosen, weights = top_k_weights(gates, self.top_k)
        # Every expert reads every word. They are 2% of a base model, and gathering each one's
        # words would make the host wait for the GPU to learn how many there are.
        output = states
        for index, network in enumerate(self.experts):
            output = output + weights[:, index, None] * network(states)
        return output, gates, chosen


class MoENetwork(WordNetwork):
    stored = ("experts",)

    def __init__(self, encoder: Any, settings: MoESettings) -> None:
        super().__init__(encoder)
        size, depth = encoder.config.hidden_size, encoder.config.num_hidden_layers
        if settings.last_layers > depth:
            raise LocatorError(
                f"last_layers is {settings.last_layers}, but the encoder has {depth}. Lower it."
            )
        self.settings, self.layers_read = settings, settings.last_layers
        self.projection = projection(settings.last_layers, size)
        self.mixture = MixtureOfExperts(size, settings)
        self.norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = ExactLinear(size, 2)

    def head(self, mixed: Tensor, projected: Tensor) -> Tensor:
        """Equations 11 to 13: a second residual, norm, dropout, and the two logits."""
        return self.classifier(self.dropout(self.norm(mixed + projected)))

    def forward(self, batch: Batch) -> Output:
        projected = self.projection(self.word_states(batch, self.settings.last_layers))  # Equation 1
        mixed, gates, chosen = self.mixture(projected)
        return {"logits": self.head(mixed, projected), "gates": gates, "experts": chosen}

    def loss(self, output: Output, labels: Tensor) -> Tensor:
        """Equation 16."""
        s = self.settings
        focal = focal_loss(output["logits"], labels, s.focal_alpha, s.focal_gamma, s.label_smoothing)
        return focal + balance_loss(output["gates"], output["experts"], s.balance)


class AuthorsNetwork(MoENetwork):
    """As the authors' code has it: one residual, more dropout, and losses of its own."""

    def forward(self, batch: Batch) -> Output:
        places = batch.starts
        if self.training:  # the balance loss counts every subword, and padding
            batch = batch._replace(starts=torch.arange(batch.ids.numel(), device=places.device))
        projected = self.projection(self.word_states(batch, self.settings.last_layers))
        mixed, gates, chosen = self.mixture(self.dropout(self.dropout(projected)))
        if self.training:
            mixed, chosen = mixed.index_select(0, places), chosen.index_select(0, places)
        logits = self.classifier(self.dropout(self.norm(mixed)))
        return {"logits": logits, "mean_gates": gates.mean(0, keepdim=True), "experts": chosen}

    def loss(self, output: Output, labels: Tensor) -> Tensor:
        s = self.settings
        focal = authors_focal_loss(output["logits"], labels, s.focal_alpha, s.focal_gamma, s.label_smoothing)
        return focal + authors_balance_loss(output["mean_gates"], s.balance)

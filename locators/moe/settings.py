"""The second stage's shape and loss default to the paper's Table 3."""

from dataclasses import dataclass, field

from locators.neural.settings import NeuralSettings
from locators.settings import Amount, PositiveCount, Share, require


@dataclass(frozen=True)
class MoESettings(NeuralSettings):
    gate: bool = True
    gate_threshold: Share = 0.4
    members: PositiveCount = 3
    last_layers: PositiveCount = 4
    experts: PositiveCount = 4
    top_k: PositiveCount = 2
    expert_size: PositiveCount = 256
    dropout: Share = 0.35
    focal_alpha: Share = 0.75
    focal_gamma: Amount = 2.0
    label_smoothing: Share = 0.1
    balance: Amount = 0.1
    weight_decay: Amount = 0.05
    # The residual, dropout, focal loss and balance loss of the authors' code, in place of their paper's.
    authors: bool = field(default=False, kw_only=True, metadata={"before": False})

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.top_k <= self.experts, "top_k must be from 1 to the number of experts")

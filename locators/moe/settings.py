"""The second stage's shape and loss default to the paper's Table 3."""

from dataclasses import dataclass

from locators.neural.settings import NeuralSettings, require


@dataclass(frozen=True)
class MoESettings(NeuralSettings):
    gate: bool = True
    gate_threshold: float = 0.4
    members: int = 3
    last_layers: int = 4
    experts: int = 4
    top_k: int = 2
    expert_size: int = 256
    dropout: float = 0.35
    focal_alpha: float = 0.75
    focal_gamma: float = 2.0
    label_smoothing: float = 0.1
    balance: float = 0.1
    weight_decay: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("members", "last_layers", "experts", "expert_size"):
            require(getattr(self, name) > 0, f"{name} must be above 0")
        for name in ("gate_threshold", "dropout", "focal_alpha", "label_smoothing"):
            require(0 <= getattr(self, name) <= 1, f"{name} must be from 0 to 1")
        require(1 <= self.top_k <= self.experts, "top_k must be from 1 to the number of experts")
        require(min(self.focal_gamma, self.balance) >= 0, "focal_gamma and balance must be 0 or more")

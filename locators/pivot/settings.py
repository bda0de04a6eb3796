from dataclasses import dataclass

from locators.neural.settings import EncoderSettings, require


@dataclass(frozen=True)
class PivotSettings(EncoderSettings):
    """The encoder is frozen, so the training settings are the heads'."""

    depth: int = 8  # the encoder's lowest layers that are run; 0 is all
    last_layers: int = 3  # of those, how many of the highest are averaged
    lexical: bool = True
    judge: bool = True
    members: int = 3
    units: int = 128
    dropout: float = 0.3
    epochs: int = 5
    learning_rate: float = 2e-3
    weight_decay: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("last_layers", "members", "units"):
            require(getattr(self, name) > 0, f"{name} must be above 0")
        require(self.depth >= 0, "depth must be 0 or more")
        require(0 <= self.dropout < 1, "dropout must be from 0 to below 1")

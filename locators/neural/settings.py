"""The settings that encoder models share."""

from dataclasses import dataclass, field

from locators.interface import LocatorError

PRECISIONS = ("auto", "fp32", "bf16", "fp16")
PAPERS_THRESHOLD = 0.5
TUNED = "dev"


def require(condition: bool, rule: str) -> None:
    if not condition:
        raise LocatorError(f"Bad setting: {rule}.")


@dataclass(frozen=True)
class EncoderSettings:
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    max_length: int = 128  # subwords in a window
    epochs: int = 2
    learning_rate: float = 2e-4
    weight_decay: float = 0.01
    batch_size: int = 32  # in a training step
    token_budget: int = 0  # padded subwords in a forward pass; 0 is the device's default
    seed: int = 0
    device: str = "auto"
    precision: str = "auto"

    def __post_init__(self) -> None:
        require(bool(self.encoder), "encoder must name a model or a folder")
        for name in ("learning_rate", "batch_size"):
            require(getattr(self, name) > 0, f"{name} must be above 0")
        for name in ("epochs", "weight_decay", "token_budget", "seed"):
            require(getattr(self, name) >= 0, f"{name} must be 0 or more")
        require(self.max_length >= 8, "max_length must be 8 or more")
        require(self.precision in PRECISIONS, f"precision must be one of {', '.join(PRECISIONS)}")


@dataclass(frozen=True)
class NeuralSettings(EncoderSettings):
    """For a model that fine-tunes its encoder. Of at most `epochs`, the best on dev is kept."""

    patience: int = 2
    warmup_steps: int = 0  # 0 is a tenth of all steps
    freeze_embeddings: bool = True
    trained_layers: int = 0  # only this many upper layers are trained; 0 is all
    threshold: float | str = field(default=PAPERS_THRESHOLD, metadata={"words": (TUNED,)})

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.patience > 0, "patience must be above 0")
        for name in ("warmup_steps", "trained_layers"):
            require(getattr(self, name) >= 0, f"{name} must be 0 or more")
        valid = self.threshold == TUNED if isinstance(self.threshold, str) else 0 <= self.threshold <= 1
        require(valid, f"threshold must be from 0 to 1, or {TUNED}")

"""The settings that encoder models share."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from locators.settings import Amount, Checked, Count, PositiveAmount, PositiveCount, Share

Precision = Literal["auto", "fp32", "bf16", "fp16"]
PAPERS_THRESHOLD = 0.5
TUNED = "dev"


@dataclass(frozen=True)
class EncoderSettings(Checked):
    encoder: Annotated[str, Field(min_length=1)] = (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    max_length: Annotated[int, Field(ge=8)] = 128  # subwords in a window
    epochs: Count = 2
    learning_rate: PositiveAmount = 2e-4
    weight_decay: Amount = 0.01
    batch_size: PositiveCount = 32  # in a training step
    token_budget: Count = 0  # padded subwords in a forward pass; 0 is the device's default
    seed: Count = 0
    device: str = "auto"
    precision: Precision = "auto"


@dataclass(frozen=True)
class NeuralSettings(EncoderSettings):
    """For a model that fine-tunes its encoder. Of at most `epochs`, the best on dev is kept."""

    patience: PositiveCount = 2
    warmup_steps: Count = 0  # 0 is a tenth of all steps
    freeze_embeddings: bool = True
    trained_layers: Count = 0  # only this many upper layers are trained; 0 is all
    threshold: Share | Literal["dev"] = PAPERS_THRESHOLD
    # Keyword-only, so that a subclass's released settings keep their places.
    depth: Count = field(default=0, kw_only=True, metadata={"before": 0})  # the lowest layers kept; 0 is all
    encoder_dropout: bool = field(default=True, kw_only=True, metadata={"before": True})
    lowercase: bool = field(default=False, kw_only=True, metadata={"before": False})
    # Keep the lowest loss on dev, measured after this many steps. 0 keeps the best F1 after an epoch.
    dev_loss_every: Count = field(default=0, kw_only=True, metadata={"before": 0})

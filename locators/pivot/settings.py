from dataclasses import dataclass, field

from locators.neural.settings import EncoderSettings
from locators.settings import Amount, Count, Dropout, PositiveAmount, PositiveCount, Share, require


@dataclass(frozen=True)
class PivotSettings(EncoderSettings):
    """The encoder is frozen, so the training settings are the heads'."""

    depth: Count = 8  # the encoder's lowest layers that are run; 0 is all
    last_layers: PositiveCount = 3  # of those, how many of the highest are averaged
    lexical: bool = True
    judge: bool = True
    members: PositiveCount = 3
    units: PositiveCount = 128
    dropout: Dropout = 0.3
    epochs: Count = 5
    learning_rate: PositiveAmount = 2e-3
    weight_decay: Amount = 0.05
    listen: bool = field(default=False, metadata={"before": False})  # needs a masked language model
    false_alarms: Share = field(default=1.0, metadata={"before": 1.0})  # the most that dev may have
    tidy: bool = field(default=False, metadata={"before": False})  # read headlines as ordinary text
    skip: bool = field(default=False, metadata={"before": False})  # learn which texts scan may skip
    # A text is filled up to this many tokens with the end of the passage before it, if it has one.
    context: Count = field(default=0, metadata={"before": 0})
    hidden_word: bool = field(default=False, metadata={"before": False})
    # Which fits hidden words to the pun's place. The default is RoBERTa base, or in Portuguese XLM-R base.
    masked_model: str = field(default="", metadata={"before": ""})

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.lexical or not (self.skip or self.hidden_word), "skip and hidden_word need lexical")

from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from pydantic import Field

from locators.settings import Amount, Checked, Count, PositiveCount, Share

# A feature's name begins with its group.
Group = Literal["shape", "position", "rarity", "senses", "meaning", "alike", "across", "blend", "phrase"]
GROUPS: tuple[Group, ...] = get_args(Group)


@dataclass(frozen=True)
class RankerSettings(Checked):
    """`members` networks of `units` hidden units are averaged. Each makes `passes` over the training tokens,
    with an L2 `penalty`. `features` are the groups of features that they see."""

    features: Annotated[tuple[Group, ...], Field(min_length=1)] = GROUPS
    members: PositiveCount = 5
    units: PositiveCount = 64
    passes: PositiveCount = 18
    penalty: Amount = 0.3
    seed: Count = 0
    false_alarms: Share = field(default=1.0, metadata={"before": 1.0})  # the most that dev may have

from dataclasses import dataclass

from locators.interface import LocatorError

# A feature's name begins with its group.
GROUPS = ("shape", "position", "rarity", "senses", "meaning", "alike", "across", "blend", "phrase")


@dataclass(frozen=True)
class Settings:
    """`members` networks of `units` hidden units are averaged. Each makes `passes` over the training tokens,
    with an L2 `penalty`. `features` are the groups of features that they see."""

    features: tuple[str, ...] = GROUPS
    members: int = 5
    units: int = 64
    passes: int = 18
    penalty: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        if not (
            isinstance(self.features, list | tuple)
            and self.features
            and all(group in GROUPS for group in self.features)
        ):
            raise LocatorError(f"features must list some of {', '.join(GROUPS)}, not {self.features!r}.")
        object.__setattr__(self, "features", tuple(self.features))
        for name, least in [("members", 1), ("units", 1), ("passes", 1), ("seed", 0)]:
            if type(value := getattr(self, name)) is not int or value < least:
                raise LocatorError(f"{name} must be a whole number of {least} or more, not {value!r}.")
        if type(self.penalty) not in (int, float) or not 0 <= self.penalty < float("inf"):
            raise LocatorError(f"penalty must be a number of 0 or more, not {self.penalty!r}.")

import math
from dataclasses import dataclass

from locators.interface import LocatorError

FEATURES = tuple(f"f{number}" for number in range(1, 14))


@dataclass(frozen=True)
class Settings:
    """The thresholds have the paper's names: `m` is f5's, `t` is f12's and `i` is f13's.

    `index` is the path of an NPMI table from `punbench index`, or empty for the shipped one.
    """

    features: tuple[str, ...] = FEATURES[:11]
    m: float = 0.3
    t: float = 0.2
    i: float = 3.0
    index: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.features, list | tuple) or not self.features:
            raise LocatorError(f"features must be a list of one or more of f1 to f13, not {self.features!r}.")
        object.__setattr__(self, "features", tuple(self.features))
        for name in self.features:
            if name not in FEATURES:
                raise LocatorError(f"Unknown feature {name!r}. Choose from f1 to f13.")
            if self.features.count(name) > 1:
                raise LocatorError(f"The feature {name} is named twice. Name each one once.")
        for name, low, high in [("m", -1, 1), ("t", -1, 1), ("i", 0, math.inf)]:
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
                raise LocatorError(
                    f"The threshold {name} must be a number from {low} to {high}, not {value!r}."
                )
        if not isinstance(self.index, str):
            raise LocatorError(f"index must be the path of an NPMI table, as a string, not {self.index!r}.")

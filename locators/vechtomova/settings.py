import math
from contextlib import suppress
from dataclasses import dataclass, field

from locators.interface import LocatorError
from locators.lexicon.rarity import MAX_ZIPF
from locators.lexicon.words import COMMON_ZIPF

FEATURES = tuple(f"f{number}" for number in range(1, 14))
AUTO = "auto"
# The paper's threshold, and every homophone of the lexicon.
LITERAL = {"m": 0.3, "homophone_zipf": COMMON_ZIPF}
# What scripts/vechtomova_figures.py picks. She answered only English texts. Saved models read these too.
CALIBRATED = {"en": {"m": 0.6, "homophone_zipf": 4.0}}
_RANGES = {"m": (-1, 1), "t": (-1, 1), "i": (0, math.inf), "homophone_zipf": (COMMON_ZIPF, MAX_ZIPF)}


@dataclass(frozen=True)
class Settings:
    """The thresholds have the paper's names: `m` is f5's, `t` is f12's and `i` is f13's.

    `index` is the path of an NPMI table from `punbench index`, or empty for the shipped one.

    `homophone_zipf` is the least frequency of a homophone. It and `m` are a number, or `auto`: the value
    in `CALIBRATED` if `calibrated` is on and the language has one, and otherwise that in `LITERAL`.
    """

    features: tuple[str, ...] = FEATURES[:11]
    m: float | str = AUTO
    t: float = 0.2
    i: float = 3.0
    index: str = ""
    homophone_zipf: float | str = AUTO
    calibrated: bool = field(default=True, metadata={"before": False})

    def __post_init__(self) -> None:
        if not isinstance(self.features, list | tuple) or not self.features:
            raise LocatorError(f"features must be a list of one or more of f1 to f13, not {self.features!r}.")
        object.__setattr__(self, "features", tuple(self.features))
        for name in self.features:
            if name not in FEATURES:
                raise LocatorError(f"Unknown feature {name!r}. Choose from f1 to f13.")
            if self.features.count(name) > 1:
                raise LocatorError(f"The feature {name} is named twice. Name each one once.")
        for name in _RANGES:
            object.__setattr__(self, name, _checked(name, getattr(self, name)))
        if not isinstance(self.calibrated, bool):
            raise LocatorError(f"calibrated must be true or false, not {self.calibrated!r}.")
        if not isinstance(self.index, str):
            raise LocatorError(f"index must be the path of an NPMI table, as a string, not {self.index!r}.")

    def threshold(self, name: str, language: str) -> float:
        """The number that `m` or `homophone_zipf` comes to."""
        if (value := getattr(self, name)) != AUTO:
            return value
        return (CALIBRATED.get(language, LITERAL) if self.calibrated else LITERAL)[name]


def _checked(name: str, value: object) -> float | str:
    if name in LITERAL and isinstance(value, str):
        if value == AUTO:
            return value
        with suppress(ValueError):  # --set hands over text where the default is a word
            value = float(value)
    low, high = _RANGES[name]
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        allowed = f"a number from {low} to {high}" + f", or {AUTO}" * (name in LITERAL)
        raise LocatorError(f"The threshold {name} must be {allowed}, not {value!r}.")
    return value

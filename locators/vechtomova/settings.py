from dataclasses import dataclass, field
from typing import Annotated, Final, Literal, get_args

from pydantic import AfterValidator, Field

from locators.lexicon.rarity import MAX_ZIPF
from locators.lexicon.words import COMMON_ZIPF
from locators.settings import Amount, Checked

FeatureName = Literal["f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12", "f13"]
FEATURES: tuple[FeatureName, ...] = get_args(FeatureName)
AUTO: Final = "auto"
# The paper's threshold, and every homophone of the lexicon.
LITERAL = {"m": 0.3, "homophone_zipf": COMMON_ZIPF}
# What scripts/vechtomova_figures.py picks on the English dev set.
CALIBRATED = {"en": {"m": 0.5, "homophone_zipf": 3.0}}


def _each_once(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(names)) < len(names):
        raise ValueError("It should name no feature twice")
    return names


Features = Annotated[tuple[FeatureName, ...], Field(min_length=1), AfterValidator(_each_once)]
Npmi = Annotated[float, Field(ge=-1, le=1)]
Zipf = Annotated[float, Field(ge=COMMON_ZIPF, le=MAX_ZIPF)]


@dataclass(frozen=True)
class VechtomovaSettings(Checked):
    """The thresholds have the paper's names: `m` is f5's, `t` is f12's and `i` is f13's.

    `index` is the path of an NPMI table from `punbench index`, or empty for the shipped one.

    `homophone_zipf` is the least frequency of a homophone. It and `m` are a number, or `auto`: the value
    in `CALIBRATED` if `calibrated` is on and the language has one, and otherwise that in `LITERAL`.
    """

    features: Features = FEATURES[:11]
    m: Npmi | Literal["auto"] = AUTO
    t: Npmi = 0.2
    i: Amount = 3.0
    index: str = ""
    homophone_zipf: Zipf | Literal["auto"] = AUTO
    calibrated: bool = field(default=True, metadata={"before": False})

    def threshold(self, name: str, language: str) -> float:
        """The number that `m` or `homophone_zipf` comes to."""
        if (value := getattr(self, name)) != AUTO:
            return value
        return (CALIBRATED.get(language, LITERAL) if self.calibrated else LITERAL)[name]

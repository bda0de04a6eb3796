"""Choose vechtomova's open values on the English dev set, and print how often each feature fires there.

The rule: of the grid's cells, take the one that finds the most of CUP's puns, homographic and heterographic
together. A tie goes to the lower `m`, then the lower frequency, which are nearer to the paper's values.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from corpora.builtin import cup
from corpora.corpus import Item
from locators import registry
from locators.vechtomova.settings import CALIBRATED, FEATURES, LITERAL

# Each runs on to where its features give next to no point, so that the grid's edge does not make the choice.
M = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)
HOMOPHONE_ZIPF = (2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0)


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def found(puns: Sequence[Item], m: float, zipf: float) -> Counter[str]:
    """How many puns of each kind it finds."""
    locator = registry.create("vechtomova", m=m, homophone_zipf=zipf)
    answered = zip(puns, locator.locate([pun.example.text for pun in puns]), strict=True)
    return Counter(pun.tags["pun_type"] for pun, location in answered if location.answer in pun.example.gold)


def calibrate(puns: Sequence[Item]) -> dict[str, float]:
    counts = {cell: found(puns, *cell) for cell in product(M, HOMOPHONE_ZIPF)}
    _row("m", *HOMOPHONE_ZIPF)
    for m in M:
        _row(m, *(f"{counts[m, zipf].total() / len(puns):.3f}" for zipf in HOMOPHONE_ZIPF))
    best = max(sorted(counts), key=lambda cell: counts[cell].total())
    sizes = Counter(pun.tags["pun_type"] for pun in puns)
    for label, cell in [("literal", (LITERAL["m"], LITERAL["homophone_zipf"])), ("picked", best)]:
        _row(label, *cell, *(f"{kind} {counts[cell][kind] / size:.3f}" for kind, size in sizes.items()))
    return {"m": best[0], "homophone_zipf": best[1]}


def print_firing(puns: Sequence[Item]) -> None:
    locations = registry.create("vechtomova", features=FEATURES).locate([pun.example.text for pun in puns])
    fired = Counter(feature for location in locations for feature in (location.details or {})["fired"])
    for feature in FEATURES:
        _row(feature, f"{fired[feature] / len(puns):.1%}")


def main() -> None:
    if (picked := calibrate(cup.puns())) != CALIBRATED["en"]:
        raise SystemExit(f"The rule picks {picked}, but the locator has {CALIBRATED['en']}.")
    print_firing(cup.puns())


if __name__ == "__main__":
    main()

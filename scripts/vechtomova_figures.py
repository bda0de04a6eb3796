"""Print the calibration of vechtomova, and how often each feature fires.

The rule: of the grid's cells, take the one whose answers equal those that Vechtomova submitted on the most
texts, homographic and heterographic together. A tie goes to the lower `m`, then the lower frequency, which
are nearer to the literal values. No gold label is read.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import product

from bench.answers import participants

from corpora import Text, catalog
from locators import registry
from locators.vechtomova.settings import CALIBRATED, FEATURES

# Up to NPMI's maximum, where f5 gives no point, so that the grid's edge does not make the choice.
M = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9, 1.0)
HOMOPHONE_ZIPF = (2.5, 2.75, 3.0, 3.25, 3.5, 3.75, 4.0, 4.25, 4.5)
ANSWERED = ("semeval-hom", "semeval-het")
Texts = Mapping[str, Mapping[str, Text]]


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def agreed(texts: Mapping[str, Text], hers: Mapping[str, int | None], m: float, zipf: float) -> int:
    found = registry.create("vechtomova", m=m, homophone_zipf=zipf).locate(list(texts.values()))
    return sum(location.answer == hers.get(key) for key, location in zip(texts, found, strict=True))


def calibrate(texts: Texts) -> dict[str, float]:
    hers = {name: participants(catalog.load(name))["UWaterloo"] for name in ANSWERED}
    counts = {
        cell: {name: agreed(texts[name], hers[name], *cell) for name in ANSWERED}
        for cell in product(M, HOMOPHONE_ZIPF)
    }
    size = sum(len(texts[name]) for name in ANSWERED)
    _row("m", *HOMOPHONE_ZIPF)
    for m in M:
        _row(m, *(f"{sum(counts[m, zipf].values()) / size:.3f}" for zipf in HOMOPHONE_ZIPF))
    best = max(sorted(counts), key=lambda cell: sum(counts[cell].values()))
    for label, cell in [("literal", (0.3, 2.5)), ("picked", best)]:
        _row(label, *cell, *(f"{name} {counts[cell][name] / len(texts[name]):.3f}" for name in ANSWERED))
    return {"m": best[0], "homophone_zipf": best[1]}


def print_firing(texts: Texts) -> None:
    every_feature = registry.create("vechtomova", features=FEATURES)
    fired = {
        name: Counter(
            feature
            for location in every_feature.locate(list(own.values()))
            for feature in (location.details or {})["fired"]
        )
        for name, own in texts.items()
    }
    for feature in FEATURES:
        _row(feature, *(f"{fired[name][feature] / len(texts[name]):.1%}" for name in texts))


def main() -> None:
    texts = {
        name: {item.id: item.example.text for item in catalog.load(name).test_items()}
        for name in catalog.DEFAULT
    }
    if (picked := calibrate(texts)) != CALIBRATED["en"]:
        raise SystemExit(f"The rule picks {picked}, but the locator has {CALIBRATED['en']}.")
    print_firing(texts)


if __name__ == "__main__":
    main()

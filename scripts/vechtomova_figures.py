"""Print the table of docs/vechtomova.md: how often each feature fires."""

from collections import Counter

from corpora import catalog
from locators import registry
from locators.vechtomova.settings import FEATURES


def main() -> None:
    texts = {
        name: [item.example.text for item in catalog.load(name).test_items()] for name in catalog.DEFAULT
    }
    every_feature = registry.create("vechtomova", features=FEATURES)
    fired = {
        name: Counter(
            feature
            for location in every_feature.locate(texts[name])
            for feature in (location.details or {})["fired"]
        )
        for name in texts
    }
    for feature in FEATURES:
        shares = (f"{fired[name][feature] / len(texts[name]):.1%}" for name in texts)
        print("|", " | ".join([feature, *shares]), "|")


if __name__ == "__main__":
    main()

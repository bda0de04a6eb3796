"""Print the tables of docs/vechtomova.md: F1 on all of SemEval, and how often each feature fires."""

from collections import Counter

from corpora import catalog
from locators import registry
from locators.vechtomova.settings import FEATURES


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def main() -> None:
    items = {name: catalog.load(name).test_items() for name in catalog.DEFAULT}
    texts = {name: [item.example.text for item in scored] for name, scored in items.items()}
    for locator in ("last-word", "rarest-word", "vechtomova", "vechtomova-best"):
        figures = []
        for name in ("semeval-hom", "semeval-het"):
            answers = [location.answer for location in registry.create(locator).locate(texts[name])]
            right = sum(
                answer in item.example.gold for answer, item in zip(answers, items[name], strict=True)
            )
            figures.append(f"{2 * right / (2 * len(answers) - answers.count(None)):.4f}")
        print_row(f"`{locator}`", *figures)

    print()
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
        print_row(feature, *(f"{fired[name][feature] / len(texts[name]):.1%}" for name in texts))


if __name__ == "__main__":
    main()

"""Fit the weights that `locate` ships, on the texts and with the settings of the published rows."""

import argparse

from bench.results import presets
from corpora import catalog
from corpora.corpus import Fold
from corpora.protocols import trained_on
from locators import pivot, ranker

# At the threshold with the best F1, ranker marks up to 42% of plain sentences.
RANKERS_FALSE_ALARMS = {"en": 0.15, "pt": 0.3}


def fold_of(language: str) -> Fold:
    """Its test texts stay unseen, so the shipped weights can be scored on them."""
    if language == "en":
        return trained_on(catalog.load("pun-unintended"), catalog.load("semeval-twins")).folds[0]
    return catalog.load("puntuguese-grouped").folds[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locators", nargs="+", choices=("ranker", "pivot"), default=("ranker", "pivot"))
    parser.add_argument("--languages", nargs="+", choices=("en", "pt"), default=("en", "pt"))
    given = parser.parse_args()
    for language in given.languages:
        fold = fold_of(language)
        train, dev = ([item.example for item in part] for part in (fold.train, fold.dev))
        if "ranker" in given.locators:
            (
                lexical := ranker.Ranker(ranker.Ranker.Settings(false_alarms=RANKERS_FALSE_ALARMS[language]))
            ).fit(train, dev)
            lexical.save(ranker.locator.PRETRAINED / language)
        if "pivot" in given.locators:
            settings = pivot.PivotSettings(**presets.load("standard").settings("pivot", language))
            (neural := pivot.Pivot(settings)).fit(train, dev)
            neural.save_pretrained(pivot.locator.PRETRAINED / language)
        print(f"Fitted {' and '.join(given.locators)} in {language} on {len(train):,} texts.")


if __name__ == "__main__":
    main()

"""Fit the weights that `scan` ships. No test text, and no text of CUP, is learned from.

In Portuguese, `pivot`'s serve `locate` too. The others of `locate` are from this script in commit e1abaa8.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.results import presets
from corpora import Example
from locators.lexicon.resources import weights_folder
from locators.pivot import locator as pivot
from locators.ranker import locator as ranker
from scripts import prose, shipped_texts
from scripts.shipped_texts import Part

CONTEXT = 36
# Of dev's prose, and of its fiction alone. The aim is at most 5% of a novel.
LISTED_IN_PROSE = 0.045
# Of dev's prose. The aim is at most 1% of a novel.
LIKELY_IN_PROSE = 0.01
# Of dev's jokes without a pun, which stand for a film's questions and answers.
LIKELY_IN_JOKES = 0.15
# Of those too, by `locate`.
LOCATED_IN_PORTUGUESE_JOKES = 0.29

Shipped = pivot.Pivot | ranker.Ranker


def pivot_settings(language: str) -> pivot.PivotSettings:
    published = presets.load("standard").settings("pivot", language)
    return pivot.PivotSettings(**published, tidy=True, skip=True, hidden_word=True, context=CONTEXT)


def top_scores(locator: Shipped, texts: Sequence[Example]) -> list[float]:
    return [max(found.scores) for found in locator.locate([example.text for example in texts])]


def marking(share: float, tops: Sequence[float]) -> float:
    """The threshold that marks that share of the texts with these top scores."""
    return round(float(np.quantile(tops, 1 - share)), 3)


def set_thresholds(locator: Shipped, dev: Part, language: str) -> None:
    locator.mark_from(1)  # so that no hidden word is looked for
    in_prose = top_scores(locator, dev.all_prose())
    in_jokes = top_scores(locator, [joke for joke in dev.jokes if not joke.gold])
    locator.document_threshold = max(marking(LIKELY_IN_PROSE, in_prose), marking(LIKELY_IN_JOKES, in_jokes))
    in_fiction = top_scores(locator, dev.prose[prose.FICTION_IN_DEV[language]])
    possible = max(marking(LISTED_IN_PROSE, in_prose), marking(LISTED_IN_PROSE, in_fiction))
    if language == "pt" and isinstance(locator, pivot.Pivot):
        locator.mark_from(marking(LOCATED_IN_PORTUGUESE_JOKES, in_jokes))
    else:
        locator.mark_from(locator.document_threshold)
    if isinstance(locator, pivot.Pivot):
        locator.list_from(possible, dev.examples())
    else:
        locator.possible_threshold = possible


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    parser.add_argument("--locators", nargs="+", choices=("ranker", "pivot"), default=("ranker", "pivot"))
    parser.add_argument("--languages", nargs="+", choices=("en", "pt"), default=("en", "pt"))
    given = parser.parse_args()
    for language in given.languages:
        train, dev = shipped_texts.train_and_dev(given.nltk_data, language)
        if "ranker" in given.locators:
            lexical = ranker.Ranker()
            lexical.fit(train.for_ranker(), dev.jokes)
            set_thresholds(lexical, dev, language)
            lexical.save(weights_folder(ranker.PRETRAINED, language, documents=True))
        if "pivot" in given.locators:
            neural = pivot.Pivot(pivot_settings(language))
            neural.fit(train.for_pivot(), dev.examples())
            set_thresholds(neural, dev, language)
            neural.save_pretrained(weights_folder(pivot.PRETRAINED, language, documents=True))
        print(f"Fitted {' and '.join(given.locators)} in {language}.")


if __name__ == "__main__":
    main()

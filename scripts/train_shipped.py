"""Fit the weights that `locate` and `scan` ship. No test text, and no text of CUP, is learned from."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import punbench
from bench.results import presets
from corpora import Example, catalog
from corpora.corpus import Fold, Item
from corpora.protocols import far_from, trained_on
from corpora.twins import twins_of
from locators import Locator
from locators.neural.twins import twin_maker
from locators.pivot import locator as pivot
from locators.ranker import locator as ranker
from scripts import prose

# At the threshold with the best F1, ranker marks up to 42% of plain sentences.
RANKERS_FALSE_ALARMS = {"en": 0.15, "pt": 0.3}
# Of dev's prose. The aim is 2% on any source, and sources differ.
MARKED_IN_PROSE = 0.014
# Of dev's jokes without a pun, which stand for a film's questions and answers.
MARKED_IN_JOKES = 0.15
# SemEval has only dictionary words, and no headlines. These are model-labelled.
COINED = Path(__file__).with_name("data") / "coined-en.tsv"


def fold_of(language: str) -> Fold:
    """Its test texts stay unseen, so the shipped weights can be scored on them."""
    if language == "en":
        return trained_on(catalog.load("pun-unintended"), catalog.load("semeval-twins")).folds[0]
    return catalog.load("puntuguese-grouped").folds[0]


def examples(items: Sequence[Item]) -> list[Example]:
    return [item.example for item in items]


def with_hyphens_joined(example: Example) -> Example:
    """SemEval cuts "well-read" in three, so a whole one would be taken for a sign of prose."""
    tokens: list[str] = []
    places, old = [], ["", "", *example.tokens, ""]
    for index, token in enumerate(example.tokens, 2):
        if any(
            old[at] == "-" and old[at - 1].isalpha() and old[at + 1].isalpha() for at in (index - 1, index)
        ):
            tokens[-1] += token
        else:
            tokens.append(token)
        places.append(len(tokens) - 1)
    return replace(example, tokens=tokens, gold=[places[place] for place in example.gold])


def coined(test: Sequence[Item]) -> list[Item]:
    """Each three times, which did best on those that were held out, and with its twins."""
    puns = far_from(punbench.load(COINED, lang="en").items, examples(test))
    replacements = twin_maker("en").replacements(examples(puns))
    return [
        item
        for pun, words in zip(puns, replacements, strict=True)
        for item in (pun, pun, pun, *twins_of(pun, words))
    ]


def document_threshold(locator: Locator, dev_prose: Sequence[Example], fold: Fold) -> float:
    def marking(share: float, plain: Sequence[Example]) -> float:
        tops = [max(found.scores) for found in locator.locate([example.text for example in plain])]
        return round(float(np.quantile(tops, 1 - share)), 3)

    jokes = [example for example in examples(fold.dev) if not example.gold]
    return max(marking(MARKED_IN_PROSE, dev_prose), marking(MARKED_IN_JOKES, jokes))


def fitted_pivot(
    language: str, fold: Fold, train_prose: list[Example], dev_prose: list[Example]
) -> pivot.Pivot:
    train, dev = examples(fold.train), examples(fold.dev)
    if language == "en":
        train, dev = list(map(with_hyphens_joined, train)), list(map(with_hyphens_joined, dev))
        train += examples(coined(fold.test))
    published = presets.load("standard").settings("pivot", language)
    fitted = pivot.Pivot(pivot.PivotSettings(**published, tidy=True, skip=True, hidden_word=True))
    fitted.fit(train + train_prose, dev + dev_prose)
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    parser.add_argument("--locators", nargs="+", choices=("ranker", "pivot"), default=("ranker", "pivot"))
    parser.add_argument("--languages", nargs="+", choices=("en", "pt"), default=("en", "pt"))
    given = parser.parse_args()
    for language in given.languages:
        fold, dev_prose = fold_of(language), prose.examples(given.nltk_data, language, "dev")
        if "ranker" in given.locators:
            lexical = ranker.Ranker(ranker.Ranker.Settings(false_alarms=RANKERS_FALSE_ALARMS[language]))
            lexical.fit(examples(fold.train), examples(fold.dev))
            lexical.document_threshold = document_threshold(lexical, dev_prose, fold)
            lexical.save(ranker.PRETRAINED / language)
        if "pivot" in given.locators:
            neural = fitted_pivot(
                language, fold, prose.examples(given.nltk_data, language, "train"), dev_prose
            )
            neural.document_threshold = document_threshold(neural, dev_prose, fold)
            neural.save_pretrained(pivot.PRETRAINED / language)
        print(f"Fitted {' and '.join(given.locators)} in {language}.")


if __name__ == "__main__":
    main()

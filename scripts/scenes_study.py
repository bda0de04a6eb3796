"""What the scenes and the context teach the shipped locators, on dev.

    python -m scripts.scenes_study --nltk-data DIR

A figure is the share of the dev scenes' puns that are listed, at the threshold that lists 4.5% of dev's
prose. `pivot` has one head here, which does not listen, and `ranker` one network.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from corpora import Example
from locators.pivot import Pivot
from locators.ranker import Ranker
from locators.ranker.settings import GROUPS, RankerSettings
from scripts import scenes, shipped_texts
from scripts.shipped_texts import Part
from scripts.train_shipped import LISTED_IN_PROSE, Shipped, marking, pivot_settings, top_scores

_SHARES_OF_THE_SCENES = (0, 0.25, 0.5, 1)


def _puns(part: Part) -> list[Example]:
    return [passage for passage in scenes.passages_in(part.scenes) if passage.gold]


def _listed(locator: Shipped, puns: Sequence[Example], prose: Sequence[Example]) -> str:
    threshold = marking(LISTED_IN_PROSE, top_scores(locator, prose))
    return f"{fmean(score >= threshold for score in top_scores(locator, puns)):.0%} of {len(puns)}"


def _alone(passages: Sequence[Example]) -> list[Example]:
    return [replace(passage, before=()) for passage in passages]


def of_pivot(train: Part, dev: Part, language: str) -> Iterator[str]:
    settings = replace(pivot_settings(language), members=1, listen=False, skip=False, hidden_word=False)
    for share in _SHARES_OF_THE_SCENES:
        part = train._replace(scenes=train.scenes[: round(share * len(train.scenes))])
        pivot = Pivot(settings)
        pivot.fit(part.for_pivot(), dev.jokes)
        listed = _listed(pivot, _puns(dev), dev.all_prose())
        yield f"pivot, with {len(_puns(part)):,} puns of scenes: {listed}"
    yield f"The last, shown no passage before: {_listed(pivot, _alone(_puns(dev)), _alone(dev.all_prose()))}"


def of_ranker(train: Part, dev: Part) -> Iterator[str]:
    for left_out in ("nothing", "position"):
        ranker = Ranker(RankerSettings(tuple(group for group in GROUPS if group != left_out), members=1))
        ranker.fit(train.for_ranker(), dev.jokes)
        yield f"ranker, leaving out {left_out}: {_listed(ranker, _puns(dev), dev.all_prose())}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    parser.add_argument("--languages", nargs="+", choices=("en", "pt"), default=("en", "pt"))
    given = parser.parse_args()
    for language in given.languages:
        train, dev = shipped_texts.train_and_dev(given.nltk_data, language)
        for lines in (of_ranker(train, dev), of_pivot(train, dev, language)):
            for line in lines:
                print(f"{language}: {line}", flush=True)


if __name__ == "__main__":
    main()

"""Print how many puns the shipped locators find, and how much ordinary prose they mark."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from corpora import Example, Text, catalog
from corpora.builtin import cup
from corpora.hidden_words import hidden_words, is_form_of
from corpora.tokens import tokenize
from locators import Location, registry
from scripts import prose
from scripts.train_shipped import examples

_HEADLINES = 600


def marked(found: Sequence[Location]) -> str:
    return f"{fmean(bool(location.marked) for location in found):.1%} of {len(found):,} marked"


def hits(found: Sequence[Location], puns: Sequence[Example]) -> str:
    share = fmean(location.answer in pun.gold for location, pun in zip(found, puns, strict=True))
    return f"{share:.1%} found and {marked(found)}"


def named(found: Sequence[Location], puns: Sequence[Example]) -> str:
    """Of the puns that it finds."""
    pairs = [
        (location.sounds_like, pun)
        for location, pun in zip(found, puns, strict=True)
        if location.answer in pun.gold
    ]
    right = [
        any(is_form_of(word or "", gold, pun.language) for gold in hidden)
        for word, pun in pairs
        if (hidden := hidden_words(pun))
    ]
    silent = [word is None for word, pun in pairs if not hidden_words(pun)]
    return (
        f"hidden word right in {fmean(right or [0]):.1%} of {len(right):,}, "
        f"two meanings in {fmean(silent or [0]):.1%} of {len(silent):,}"
    )


def jokes(language: str, part: str) -> dict[str, list[Example]]:
    if language == "pt":
        return {"PUNTUGUESE": examples(getattr(catalog.load("puntuguese-grouped").folds[0], part))}
    if part == "dev":
        return {"CUP": examples(cup.puns())}
    items = catalog.load("pun-unintended").items
    plain = [item for item in items if "plain sentence" in item.tags.values()]
    return {
        "CUP": examples(cup.puns()),
        "Pun Unintended": examples(items),
        "its plain sentences": examples(plain),
    }


def rates(locator: Any, sets: dict[str, list[Example]], names_words: bool) -> Iterator[str]:
    for name, texts in sets.items():
        puns, plain = [text for text in texts if text.gold], [text.text for text in texts if not text.gold]
        if puns:
            found = locator.locate([pun.text for pun in puns])
            yield f"{name}: {hits(found, puns)}" + (f"; {named(found, puns)}" if names_words else "")
        if plain:
            yield f"{name}, without a pun: {marked(locator.locate(plain))}"


def headline_rates(locator: Any, puns: Sequence[Example]) -> Iterator[str]:
    cases: dict[str, Callable[[str], str]] = {
        "as written": str,
        "in Title Case": str.title,
        "in capitals": str.upper,
    }
    for name, case in cases.items():
        found = locator.locate([Text(list(map(case, pun.tokens)), pun.language) for pun in puns])
        yield f"{name}: {hits(found, puns)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--locators", nargs="+", choices=("ranker", "pivot"), default=("ranker", "pivot"))
    parser.add_argument("--languages", nargs="+", choices=("en", "pt"), default=("en", "pt"))
    parser.add_argument("--no-skipping", action="store_true", help="pivot takes every step in scan too")
    given = parser.parse_args()
    for language in given.languages:
        sets = jokes(language, given.part)
        puns = [text for text in next(iter(sets.values())) if text.gold][:_HEADLINES]
        for source, texts in prose.passages(given.nltk_data, language, given.part).items():
            sets[source] = [Example([token for token, _, _ in tokenize(text)], language) for text in texts]
        for name in given.locators:
            locator = registry.locator_class(name).pretrained(language)
            print(f"\n{name} in {language}, for locate:", *rates(locator, sets, name == "pivot"), sep="\n  ")
            locator.mark_from(locator.document_threshold)
            if name == "pivot" and not given.no_skipping:
                locator.hurry()
            print(f"For scan, from {locator.document_threshold}:", *rates(locator, sets, False), sep="\n  ")
            print(*headline_rates(locator, puns), sep="; ", flush=True)


if __name__ == "__main__":
    main()

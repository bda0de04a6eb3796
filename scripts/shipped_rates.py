"""Print how many puns the shipped locators find, and how much ordinary prose they mark."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from corpora import Example, Text, catalog
from corpora.builtin import cup
from corpora.hidden_words import hidden_words, is_form_of
from locators import Location, registry
from scripts import prose, scenes
from scripts.shipped_texts import examples

_HEADLINES = 300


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


def running_text(nltk_data: Path, language: str, part: str) -> dict[str, list[Example]]:
    train, dev = scenes.train_and_dev(language)
    if part == "dev":
        return {"scenes": scenes.passages_in(dev)}
    stories = scenes.stories(language)
    unseen = scenes.passages_in(scenes.with_other_words(stories, scenes.pun_words(train)))
    sets = {
        "stories and episodes": scenes.passages_in(stories),
        "their puns on words that no scene has": [text for text in unseen if text.gold],
    }
    if language == "en":
        sets["Alice"] = prose.puns_in_alice(nltk_data)
    return sets


def rates(locator: Any, sets: dict[str, list[Example]], names_words: bool) -> Iterator[str]:
    for name, texts in sets.items():
        if puns := [text for text in texts if text.gold]:
            found = locator.locate([pun.text for pun in puns])
            yield f"{name}: {hits(found, puns)}" + (f"; {named(found, puns)}" if names_words else "")
        if plain := [text.text for text in texts if not text.gold]:
            yield f"{name}, without a pun: {marked(locator.locate(plain))}"


def _from(threshold: float, found: Sequence[Location]) -> list[Location]:
    return [one if max(one.scores) >= threshold else replace(one, marked=()) for one in found]


def tier_rates(locator: Any, sets: dict[str, list[Example]], names_words: bool) -> Iterator[str]:
    """The locator marks from its `possible_threshold`."""
    for name, texts in sets.items():
        if puns := [text for text in texts if text.gold]:
            listed = locator.locate([pun.text for pun in puns])
            likely = _from(locator.document_threshold, listed)
            naming = f"; {named(listed, puns)}" if names_words else ""
            yield f"{name}: {hits(listed, puns)}; as likely, {hits(likely, puns)}{naming}"
        if plain := [text.text for text in texts if not text.gold]:
            listed = locator.locate(plain)
            likely = _from(locator.document_threshold, listed)
            yield f"{name}, without a pun: {marked(listed)}; as likely, {marked(likely)}"


def headline_rates(locator: Any, puns: Sequence[Example]) -> Iterator[str]:
    cases: dict[str, Callable[[str], str]] = {
        "as written": str,
        "in Title Case": str.title,
        "in capitals": str.upper,
    }
    for name, case in cases.items():
        found = locator.locate([Text(list(map(case, pun.tokens)), pun.language) for pun in puns])
        yield f"{name}: {hits(found, puns)}"


def _show(title: str, lines: Iterator[str]) -> None:
    print(title, flush=True)
    for line in lines:
        print(f"  {line}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--locators", nargs="+", choices=("ranker", "pivot"), default=("ranker", "pivot"))
    parser.add_argument("--languages", nargs="+", choices=("en", "pt"), default=("en", "pt"))
    parser.add_argument("--commands", nargs="+", choices=("locate", "scan"), default=("locate", "scan"))
    parser.add_argument("--no-skipping", action="store_true", help="pivot takes every step in scan too")
    given = parser.parse_args()
    for language in given.languages:
        one_liners = jokes(language, given.part)
        plain = prose.passages(given.nltk_data, language, given.part)
        alone = {source: [replace(text, before=()) for text in texts] for source, texts in plain.items()}
        in_documents = running_text(given.nltk_data, language, given.part) | plain | one_liners
        headlines = [text for text in next(iter(one_liners.values())) if text.gold][:_HEADLINES]
        for name in given.locators:
            is_pivot = name == "pivot"
            if "locate" in given.commands:
                locator = registry.locator_class(name).pretrained(language)
                _show(f"{name} in {language}, for locate:", rates(locator, one_liners | alone, is_pivot))
            if "scan" not in given.commands:
                continue
            locator = registry.locator_class(name).pretrained(language, documents=True)
            if is_pivot and not given.no_skipping:
                locator.hurry()
            locator.mark_from(locator.possible_threshold)
            _show(f"{name} in {language}, for scan:", tier_rates(locator, in_documents, is_pivot))
            locator.mark_from(locator.document_threshold)
            _show("Headlines, as likely:", headline_rates(locator, headlines))


if __name__ == "__main__":
    main()

"""How often a single text's language is detected, as docs/locate.md states it."""

from collections import Counter
from importlib import import_module

from corpora import catalog
from corpora.languages import USUAL, possible_languages

_SHORT = 8


def report(name: str, texts: list[str], language: str) -> None:
    found = Counter(possible_languages(text)[0] for text in texts)
    refused = sum(count for code, count in found.items() if code not in USUAL)
    print(f"{name}: {found[language]:,} of {len(texts):,} right, {refused:,} neither English nor Portuguese")


def main() -> None:
    for name in ("semeval-joint", "puntuguese-grouped"):
        corpus = catalog.load(name)
        puns = [item.example.tokens for item in corpus.test_items() if item.example.gold]
        short = [tokens for tokens in puns if sum(map(str.isalpha, tokens)) <= _SHORT]
        report(name, list(map(" ".join, puns)), corpus.language)
        report(f"{name}, of up to {_SHORT} words", list(map(" ".join, short)), corpus.language)
    for language in ("de", "es", "fr"):
        report(f"spaCy's {language}", import_module(f"spacy.lang.{language}.examples").sentences, language)


if __name__ == "__main__":
    main()

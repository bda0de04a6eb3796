"""Print how much ordinary prose the shipped locators mark. None of it was trained on."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from punbench import PunFinder

_LENGTHS = range(8, 26)
# The first sentences of the seeded order served to choose a threshold, so they are passed over.
_SCORED = slice(1500, 2000)


def _brown(corpora: Path) -> Iterator[list[str]]:
    """Every genre but humour."""
    for path in sorted((corpora / "brown").glob("c[a-p][0-9][0-9]")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield [word.rpartition("/")[0] for word in line.split()]


def _floresta(corpora: Path) -> Iterator[list[str]]:
    """Portuguese newspapers. Each tree follows a line that holds its sentence, after two labels."""
    for line in (corpora / "floresta" / "Floresta_7.4.ptb").read_text(encoding="latin-1").splitlines():
        if line.startswith("#"):
            yield line.split()[2:]


def _is_a_statement(words: list[str]) -> bool:
    whole = len(words) in _LENGTHS and words[0][0].isupper() and words[-1].endswith(".")
    return whole and {"``", "''"}.isdisjoint(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    corpora = parser.parse_args().nltk_data / "corpora"
    for language, source in (("en", _brown), ("pt", _floresta)):
        sentences = [" ".join(words) for words in source(corpora) if _is_a_statement(words)]
        random.Random(0).shuffle(sentences)
        for name in ("ranker", "pivot"):
            found = PunFinder(language, name).find_all(sentences[_SCORED])
            print(f"{name}, {language}: {sum(bool(own.marked) for own in found)} of {len(found)} marked")


if __name__ == "__main__":
    main()

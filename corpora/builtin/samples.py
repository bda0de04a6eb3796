"""Small original corpora, model-labelled, for tests and for a first run without a network."""

from importlib.resources import files

from corpora.corpus import Corpus, Item
from corpora.records import Example
from corpora.splits import holdout, with_groups


def _example(line: str, language: str, group: str, alternatives: list[str]) -> Example:
    """Tokens are parted by spaces, and a pun token stands in [brackets]."""
    tokens = line.split()
    gold = [index for index, token in enumerate(tokens) if token.startswith("[")]
    return Example([token.strip("[]") for token in tokens], language, gold, group, alternatives)


def load_sample(language: str) -> Corpus:
    name = f"sample-{language}"
    lines = (files("corpora") / "data" / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    items = []
    for number, line in enumerate(lines[1:], 1):
        pun, near_miss, sounds_like = line.split("\t")
        items.append(Item(f"{number}.pun", _example(pun, language, str(number), [sounds_like])))
        plain = _example(near_miss, language, str(number), [])
        items.append(Item(f"{number}.plain", plain, twin_of=f"{number}.pun"))
    grouped = tuple(with_groups(items))
    return Corpus(name, language, "token", grouped, (holdout(grouped),))

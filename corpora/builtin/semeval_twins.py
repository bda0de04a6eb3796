"""semeval-joint with four twins of each pun, and with plain sentences. Both are model-labelled."""

from collections.abc import Sequence
from importlib.resources import files

from corpora.builtin import semeval
from corpora.corpus import Corpus, Fold, Item
from corpora.records import Example
from corpora.splits import cross_validation, with_groups
from corpora.tokens import tokenize
from corpora.twins import REPLACEMENTS, twins_of

NAME = "semeval-twins"
_PLAIN = files("corpora") / "data" / "plain-en.txt"


def _stored_twins(joint: Corpus) -> dict[str, list[Item]]:
    """By the id of their pun."""
    rows = (line.split("\t") for line in REPLACEMENTS.read_text(encoding="utf-8").splitlines()[1:])
    return {text_id: twins_of(joint.by_id[text_id], words.split()) for text_id, _, words in rows}


def _plain_sentences() -> list[Item]:
    lines = enumerate(_PLAIN.read_text(encoding="utf-8").splitlines(), 1)
    return with_groups(
        [Item(f"plain_{n}", Example([token for token, _, _ in tokenize(line)], "en")) for n, line in lines]
    )


def load(folds: int) -> Corpus:
    """The folds of semeval-joint. A twin follows its pun, and the plain sentences are dealt among them."""
    joint = semeval.load_joint(folds)
    twins = _stored_twins(joint)

    def part(items: Sequence[Item], plain: Sequence[Item]) -> tuple[Item, ...]:
        return (*(text for item in items for text in (item, *twins.get(item.id, ()))), *plain)

    split = tuple(
        Fold(
            fold.index, part(fold.train, plain.train), part(fold.dev, plain.dev), part(fold.test, plain.test)
        )
        for fold, plain in zip(joint.folds, cross_validation(_plain_sentences(), folds), strict=True)
    )
    return Corpus(NAME, "en", joint.metric, tuple(item for fold in split for item in fold.test), split)

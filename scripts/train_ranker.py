"""Train the weights that ship with the ranker, on every text of the public corpora."""

from corpora import catalog
from locators.ranker import Ranker
from locators.ranker.locator import PRETRAINED

# Each holds all of its language's texts, those without a pun too, so the weights learn to abstain.
CORPORA = ("semeval-joint", "puntuguese-grouped")


def main() -> None:
    for corpus in map(catalog.load, CORPORA):
        fold, ranker = corpus.folds[0], Ranker()
        ranker.fit([item.example for item in (*fold.train, *fold.test)], [item.example for item in fold.dev])
        ranker.save(PRETRAINED / corpus.language)
        print(f"Wrote {PRETRAINED / corpus.language}, from {corpus.name}.")


if __name__ == "__main__":
    main()

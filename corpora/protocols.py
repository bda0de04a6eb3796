"""Other ways to score a corpus. Each takes a corpus and gives a new one, under the same name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from corpora.corpus import Corpus, CorpusError, Fold, Item
from corpora.records import Text
from corpora.similarity import NearDuplicates
from corpora.splits import cross_validation, partition, shuffled


def dev_part(corpus: Corpus) -> Corpus:
    """Score the first fold's dev part, and tune on a tenth of its train. Its test texts are gone."""
    first = corpus.folds[0]
    if not first.dev:
        raise CorpusError(f"{corpus.name} has no dev part to score. Give some texts the split 'dev'.")
    if not any(item.id in corpus.by_id for item in first.dev):
        raise CorpusError(
            f"{corpus.name} has no dev part of its own: it tunes on texts of another corpus. "
            "Score that corpus's dev part instead."
        )
    tested = {item.id for item in first.test}
    train, tuning = partition(first.train, (9, 1), salt="tuning")
    items = tuple(item for item in corpus.items if item.id not in tested)
    return replace(corpus, items=items, folds=(Fold(0, train, tuning, first.dev),))


def sampled(corpus: Corpus, n: int) -> Corpus:
    """Score whole groups, in a seeded order, until there are `n` texts. A larger sample holds a smaller."""
    if n < 1:
        raise CorpusError(f"Cannot score a sample of {n} texts. Choose at least 1.")
    sizes = Counter(item.example.group for item in corpus.test_items())
    chosen, total = set(), 0
    for group in shuffled(sizes, "sample"):
        if total >= n:
            break
        chosen.add(group)
        total += sizes[group]
    folds = (
        replace(fold, test=tuple(item for item in corpus.scored(fold) if item.example.group in chosen))
        for fold in corpus.folds
    )
    return replace(corpus, folds=tuple(fold for fold in folds if fold.test))


def cross_validated(corpus: Corpus, folds: int) -> Corpus:
    """Score every text once, in folds of whole groups. The corpus's own split is ignored."""
    return replace(corpus, folds=cross_validation(corpus.items, folds))


def trained_on(corpus: Corpus, other: Corpus, *, avoid: Sequence[Text] = ()) -> Corpus:
    """Each fold learns and tunes on `other`, less every group with a near-duplicate of a test text.

    Groups near a text of `avoid` go too. The order of `other`'s items plays no part.
    """
    offered = _named_apart(sorted(other.items, key=lambda item: item.id), corpus)
    folds = []
    for fold in corpus.folds:
        # The whole test part, scored or not, so that corpora that share their folds still do.
        test = [item.example for item in fold.test]
        kept = _far_from(_far_from(offered, [*test, *avoid]) if avoid else offered, test)
        train, dev = partition(kept, (9, 1), salt="dev")
        if not any(item.example.gold for item in train):
            raise CorpusError(
                f"{other.name} has no pun left to learn from, once the near-duplicates of {corpus.name}'s "
                f"test texts are dropped ({len(offered) - len(kept):,} of its {len(offered):,} texts). "
                "Train on another corpus, or add texts."
            )
        folds.append(Fold(fold.index, train, dev, fold.test))
    return replace(corpus, folds=tuple(folds))


def _far_from(items: Sequence[Item], texts: Sequence[Text]) -> Sequence[Item]:
    """The groups with no near-duplicate among `texts`. A drop shifts the words' weights, so it repeats."""
    while items:
        search = NearDuplicates([*(item.example for item in items), *texts])
        near = search.nearest(range(len(items)), range(len(items), len(items) + len(texts)))
        if not near:
            break
        dropped = {items[index].example.group for index in near}
        items = [item for item in items if item.example.group not in dropped]
    return items


def _named_apart(items: Sequence[Item], corpus: Corpus) -> Sequence[Item]:
    """The items, with a prefix on ids and groups if any of them is also one of the corpus's."""
    known = [*corpus.items, *(item for fold in corpus.folds for item in (*fold.train, *fold.dev, *fold.test))]
    ids, groups = {item.id for item in known}, {item.example.group for item in known}
    while any(item.id in ids or item.example.group in groups for item in items):
        items = [_prefixed(item, "train:") for item in items]
    return items


def _prefixed(item: Item, prefix: str) -> Item:
    example = replace(item.example, group=prefix + item.example.group)
    return replace(item, id=prefix + item.id, example=example, twin_of=item.twin_of and prefix + item.twin_of)

"""Other ways to score a corpus. Each takes a corpus and gives a new one, under the same name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from corpora.corpus import Corpus, CorpusError, Fold, Item
from corpora.records import Text
from corpora.similarity import NearDuplicates
from corpora.splits import cross_validation, partition, shuffled, with_groups


def dev_part(corpus: Corpus) -> Corpus:
    """Score the first fold's dev part, and tune on a tenth of its train. Its test texts are gone."""
    first = corpus.folds[0]
    if not any(item.id in corpus.by_id for item in first.dev):
        raise CorpusError(f"{corpus.name} has no dev part to score. Give some texts the split 'dev'.")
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


def combined(corpora: Sequence[Corpus]) -> Corpus:
    """The texts of several corpora, in any languages, for `trained_on`. It has no folds of its own."""
    if len(corpora) == 1:
        return corpora[0]
    items: list[Item] = []
    for corpus in corpora:
        items += _named_apart(corpus.items, items)
    grouped: list[Item] = []
    for language, texts in _by_language(items).items():
        # Two corpora may tell the same joke, which must not be both learned and tuned on.
        is_mixed = sum(corpus.language == language for corpus in corpora) > 1
        grouped += with_groups(texts) if is_mixed else texts
    name = "+".join(corpus.name for corpus in corpora)
    return Corpus(name, corpora[0].language, corpora[0].metric, tuple(grouped), ())


def _by_language(items: Sequence[Item]) -> dict[str, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[item.example.language].append(item)
    return found


def trained_on(corpus: Corpus, other: Corpus, *, avoid: Sequence[Text] = ()) -> Corpus:
    """Each fold learns and tunes on `other`, less every group with a near-duplicate of a test text.

    Groups near a text of `avoid` go too. The order of `other`'s items plays no part. Where it has texts in
    the corpus's language, it tunes on a tenth of those alone.
    """
    known = [*corpus.items, *(item for fold in corpus.folds for item in (*fold.train, *fold.dev, *fold.test))]
    offered = _by_language(_named_apart(sorted(other.items, key=lambda item: item.id), known))
    folds = []
    for fold in corpus.folds:
        # The whole test part, scored or not, so that corpora that share their folds still do.
        test = [item.example for item in fold.test]
        # Language by language, since a second one would make the commonest words of the first seem rare.
        kept = {
            language: far_from(far_from(items, [*test, *avoid]) if avoid else items, test)
            for language, items in offered.items()
        }
        everything = [item for items in kept.values() for item in items]
        _, dev = partition(kept.get(corpus.language) or everything, (9, 1), salt="dev")
        tuned_on = {item.id for item in dev}
        train = tuple(item for item in everything if item.id not in tuned_on)
        if not any(item.example.gold for item in train):
            size = len(other.items)
            raise CorpusError(
                f"{other.name} has no pun left to learn from, once the near-duplicates of {corpus.name}'s "
                f"test texts are dropped ({size - len(everything):,} of its {size:,} texts). "
                "Train on another corpus, or add texts."
            )
        folds.append(Fold(fold.index, train, dev, fold.test))
    return replace(corpus, folds=tuple(folds))


def far_from(items: Sequence[Item], texts: Sequence[Text]) -> Sequence[Item]:
    """The groups with no near-duplicate among `texts`. A drop shifts the words' weights, so it repeats."""
    while items:
        search = NearDuplicates([*(item.example for item in items), *texts])
        near = search.nearest(range(len(items)), range(len(items), len(items) + len(texts)))
        if not near:
            break
        dropped = {items[index].example.group for index in near}
        items = [item for item in items if item.example.group not in dropped]
    return items


def _named_apart(items: Sequence[Item], known: Sequence[Item]) -> Sequence[Item]:
    """The items, with a prefix on ids and groups if any of them is taken by a `known` one."""
    ids, groups = {item.id for item in known}, {item.example.group for item in known}
    while any(item.id in ids or item.example.group in groups for item in items):
        items = [_prefixed(item, "train:") for item in items]
    return items


def _prefixed(item: Item, prefix: str) -> Item:
    example = replace(item.example, group=prefix + item.example.group)
    return replace(item, id=prefix + item.id, example=example, twin_of=item.twin_of and prefix + item.twin_of)

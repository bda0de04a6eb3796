"""Splits that keep a group in one part. Order comes from hashes, so they are the same everywhere."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from corpora.corpus import CorpusError, Fold, Item
from corpora.similarity import clusters, join

SPLIT_SEED = 0


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def shuffled(names: Iterable[str], salt: str) -> list[str]:
    """A seeded order, in which no name's rank against another depends on the rest."""
    return sorted(names, key=lambda name: digest(f"{SPLIT_SEED}/{salt}/{name}"))


def with_groups(items: Sequence[Item]) -> list[Item]:
    """Join the groups that the items came with to their near-duplicates, under opaque names."""
    first_of_group: dict[str, int] = {}
    first_of_cluster: dict[int, int] = {}
    links = []
    for index, cluster in enumerate(clusters([item.example for item in items])):
        links.append((index, first_of_cluster.setdefault(cluster, index)))
        if group := items[index].example.group:
            links.append((index, first_of_group.setdefault(group, index)))
    labels = np.arange(len(items))
    join(labels, *np.transpose(links))
    ids: dict[int, list[str]] = defaultdict(list)
    for item, label in zip(items, labels.tolist(), strict=True):
        ids[label].append(item.id)
    names = {label: digest(min(members)) for label, members in ids.items()}
    return [
        replace(item, example=replace(item.example, group=names[label]))
        for item, label in zip(items, labels.tolist(), strict=True)
    ]


def partition(
    items: Sequence[Item], shares: Sequence[float], *, stratify: str = "", salt: str = ""
) -> list[tuple[Item, ...]]:
    """Deal whole groups into parts of the given relative sizes, within each value of the tag `stratify`."""
    groups: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        groups[item.example.group].append(item)
    sizes: dict[str, list[int]] = defaultdict(lambda: [0] * len(shares))
    part_of: dict[str, int] = {}
    order = shuffled(groups, salt)
    # A group of over a tenth of the texts would swamp a small part, so those go first, while there is room.
    order.sort(key=lambda name: -max(len(groups[name]), len(items) / 10))
    for name in order:
        filled = sizes[groups[name][0].tags.get(stratify, "")]
        part_of[name] = min(range(len(shares)), key=lambda part: filled[part] / shares[part])
        filled[part_of[name]] += len(groups[name])
    return [
        tuple(item for item in items if part_of[item.example.group] == part) for part in range(len(shares))
    ]


def holdout(items: Sequence[Item], *, stratify: str = "") -> Fold:
    """One 70/10/20 split."""
    return Fold(0, *partition(items, (7, 1, 2), stratify=stratify))


def extended(items: Sequence[Item], parts: Sequence[int | None]) -> list[int]:
    """Give a part to each item that has none: that of its group, or else one by its id, 70/10/20."""
    of_group = {item.example.group: part for item, part in zip(items, parts, strict=True) if part is not None}

    def dealt(item: Item) -> int:
        draw = int(digest(f"{SPLIT_SEED}/added/{item.id}"), 16) % 10
        return of_group.setdefault(item.example.group, (draw >= 7) + (draw >= 8))

    return [dealt(item) if part is None else part for item, part in zip(items, parts, strict=True)]


def cross_validation(items: Sequence[Item], folds: int, *, stratify: str = "") -> tuple[Fold, ...]:
    """Each text is tested once. A tenth of each fold's other texts is its dev part."""
    groups = len({item.example.group for item in items})
    if not 2 <= folds <= groups:
        raise CorpusError(
            f"Cannot make {folds} folds. Choose at least 2, and no more than there are groups ({groups:,})."
        )
    result = []
    for index, test in enumerate(partition(items, [1] * folds, stratify=stratify)):
        held_out = {item.id for item in test}
        rest = [item for item in items if item.id not in held_out]
        train, dev = partition(rest, (9, 1), stratify=stratify, salt=f"dev{index}")
        result.append(Fold(index, train, dev, test))
    return tuple(result)

"""Print the tables of docs/ranker.md. Only the parts that are open to design are read, and no test part."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence

from corpora import catalog
from corpora.corpus import Fold, Item
from corpora.splits import partition
from locators import Location
from locators.lexicon import lexicon_of
from locators.ranker import Ranker
from locators.ranker.settings import GROUPS, Settings

Answers = list[tuple[Item, Location]]


def answers(settings: Settings, train: Sequence[Item], dev: Sequence[Item]) -> Answers:
    ranker = Ranker(settings)
    ranker.fit([item.example for item in train], [item.example for item in dev])
    return list(zip(dev, ranker.locate([item.example.text for item in dev]), strict=True))


def cross_validated(settings: Settings, fold: Fold, parts: int) -> Answers:
    """SemEval's dev part is small, so each text of train and dev takes a turn as dev."""
    dealt = partition([*fold.train, *fold.dev], [1] * parts, stratify="pun_type", salt="ablation")
    rests = ([item for other in dealt if other is not dev for item in other] for dev in dealt)
    return [pair for dev, train in zip(dealt, rests, strict=True) for pair in answers(settings, train, dev)]


def f1(scored: Answers, prefix: str = "") -> float:
    """Token-level, which is also SemEval's F1 where each text has one gold token and one marked."""
    pairs = [(set(at.marked), item.example.gold) for item, at in scored if item.id.startswith(prefix)]
    right = sum(len(marked.intersection(gold)) for marked, gold in pairs)
    return 2 * right / sum(len(marked) + len(gold) for marked, gold in pairs)


def hearing(scored: Answers) -> Counter[str]:
    """What `sounds_like` says of the puns that were found, against the corpus's own alternatives."""
    counts: Counter[str] = Counter()
    for item, at in scored:
        example, kind = item.example, item.id[:3]
        if at.answer in example.gold and (example.alternatives or kind == "hom"):
            heard = (at.details or {})["sounds_like"]
            key = lexicon_of(example.language).word(heard or "").key
            counts[
                f"{kind}: {'none' if not heard else 'right' if key in example.alternatives else 'other'}"
            ] += 1
    return counts


def variants(groups: Sequence[str]) -> Iterator[tuple[str, Settings]]:
    for group in groups:
        kept = tuple(other for other in GROUPS if other != group)
        yield "all" if group == "none" else f"without `{group}`", Settings(features=kept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", nargs="+", choices=("none", *GROUPS), default=("none", *GROUPS))
    english, portuguese = (
        catalog.load(name, folds=5).folds[0] for name in ("semeval-hom", "puntuguese-grouped")
    )
    print("| features | hom, dev | het, dev | hom, rotated | het, rotated | grouped, dev |")
    for name, settings in variants(parser.parse_args().without):
        dev, rotated = answers(settings, english.train, english.dev), cross_validated(settings, english, 4)
        figures = [f1(scored, kind) for scored in (dev, rotated) for kind in ("hom", "het")]
        figures.append(f1(answers(settings, portuguese.train, portuguese.dev)))
        print("|", name, "|", " | ".join(f"{figure:.3f}" for figure in figures), "|", flush=True)
        if name == "all":
            print(sorted(hearing(rotated).items()))


if __name__ == "__main__":
    main()

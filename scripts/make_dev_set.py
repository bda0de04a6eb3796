"""Choose the texts of CUP that make the English dev set, and a twin for each. It takes a few minutes.

The choice is stored, so that loading it needs no other corpus, no lemmatiser and no encoder.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from corpora import Text, catalog
from corpora.alignment import lemma
from corpora.builtin import cup
from corpora.corpus import Item
from corpora.protocols import far_from
from locators.neural.twins import KINDS, twin_maker

_FEWEST_TOKENS = 4


def _forms(word: str) -> set[str]:
    return {word.casefold(), lemma(word.casefold(), "en")}


def marked_puns() -> Iterator[Item]:
    """The texts in which the pun word stands exactly once, as written or inflected."""
    for item, pun_word in cup.unmarked():
        tokens, wanted = item.example.tokens, _forms(pun_word)
        places = [place for place, token in enumerate(tokens) if _forms(token) & wanted]
        if len(places) != 1 or len(tokens) < _FEWEST_TOKENS:
            continue
        # Some writers spelled the hidden word in the pun's place, which leaves no word hidden.
        if tokens[places[0]].casefold() not in map(str.casefold, item.example.alternatives):
            yield replace(item, example=replace(item.example, gold=places, group=item.id))


def apart_from_test(items: Sequence[Item], test_sets: Sequence[Sequence[Text]]) -> Sequence[Item]:
    """Words are weighed by the texts compared, so each dev set is compared with each test set."""
    while True:
        before = len(items)
        for test in test_sets:
            for kind in ("twins too", "puns", "homographic", "heterographic"):
                compared = [item for item in items if _is_of(kind, item)]
                kept = {item.example.group for item in far_from(compared, test)}
                dropped = {item.example.group for item in compared} - kept
                items = [item for item in items if item.example.group not in dropped]
        if len(items) == before:
            return items


def _is_of(kind: str, item: Item) -> bool:
    return kind == "twins too" or (not item.twin_of and kind in ("puns", item.tags["pun_type"]))


def main() -> None:
    names = ("semeval-hom", "semeval-het", "semeval-joint", "pun-unintended")
    hom, het, joint, unintended = ([item.example for item in catalog.load(name).items] for name in names)
    marked = list(marked_puns())
    words = twin_maker("en", device="cpu").replacements([pun.example for pun in marked])
    # One twin a pun keeps a dev run short, and the kinds take turns.
    chosen = {
        pun.id: (turn % len(KINDS), found[turn % len(KINDS)])
        for turn, (pun, found) in enumerate(zip(marked, words, strict=True))
        if len(found) == len(KINDS)
    }
    paired = [text for pun in marked if pun.id in chosen for text in (pun, cup.twin_of(pun, *chosen[pun.id]))]
    kept = apart_from_test(paired, [joint + unintended, joint, unintended, hom + het, hom, het])
    lines = [
        "\t".join(map(str, (pun.id, pun.example.gold[0], *chosen[pun.id]))) + "\n"
        for pun in kept
        if not pun.twin_of
    ]
    Path(str(cup.CHOSEN)).write_text("".join(["id\tposition\tkind\tword\n", *lines]), encoding="utf-8")
    print(f"Wrote {len(lines):,} of {len(marked):,} marked puns to {cup.CHOSEN}.")


if __name__ == "__main__":
    main()

"""How `scan` and the spaCy component read a document: each passage in its language, after the one before."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpora.documents.passages import Passage
from punbench.finder import Found, find_with
from punbench.loading import Loader
from punbench.tiers import Tier


class InContext(NamedTuple):
    """A passage between its neighbours. `setup` is the one `before`, if that may lead up to this one."""

    before: str
    passage: Passage
    after: str
    setup: str


def in_context(passages: Iterator[Passage]) -> Iterator[InContext]:
    earlier = None
    passage = next(passages, None)
    while passage:
        later = next(passages, None)
        before = earlier.text if earlier else ""
        follows = earlier and earlier.language == passage.language and not passage.stands_alone
        yield InContext(before, passage, later.text if later else "", before if follows else "")
        earlier = passage
        passage = later


def located(
    loader: Loader, places: Sequence[InContext], threshold: float | None, lowest: Tier
) -> list[Found | None]:
    """Marks the words that reach the `threshold`, or without one, those of the `lowest` tier and above.

    Nothing is found in a passage whose language the locator does not read.
    """
    by_language = defaultdict[str, list[int]](list)
    for number, place in enumerate(places):
        by_language[place.passage.language].append(number)
    found: dict[int, Found] = {}
    for language, numbers in by_language.items():
        if not (loaded := loader.for_language(language)):
            continue
        loaded.mark_from(loaded.tiers.get(lowest) if threshold is None else threshold)
        if hasattr(loaded.locator, "hurry"):
            loaded.locator.hurry()
        texts = [places[number].passage.text for number in numbers]
        setups = [places[number].setup for number in numbers]
        found.update(zip(numbers, find_with(loaded, texts, setups), strict=True))
    return [found.get(number) for number in range(len(places))]

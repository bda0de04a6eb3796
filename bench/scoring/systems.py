"""Whether the rows that share a name, on different corpora, are one system."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from bench.results.row import Row

_IN_EVERY_LANGUAGE = {"version", "source"}
_CIRCUMSTANCES = {"device", "precision", "train"}


def _differences(one: Row, other: Row, same_language: bool) -> Iterator[str]:
    if bool(one.get("outside")) != bool(other.get("outside")):
        yield "origin"
        return
    if one.get("runs") != other.get("runs"):
        yield "locator"
    if sorted(one.get("assignments", ())) != sorted(other.get("assignments", ())):
        yield "settings"
    facts, other_facts = one.get("facts", {}), other.get("facts", {})
    # An encoder or a lexicon is chosen by language.
    decisive = (facts.keys() | other_facts.keys()) - _CIRCUMSTANCES if same_language else _IN_EVERY_LANGUAGE
    yield from (name for name in decisive if facts.get(name) != other_facts.get(name))
    files, other_files = one.get("sources", {}), other.get("sources", {})
    if any(files[name] != other_files[name] for name in files.keys() & other_files.keys()):
        yield "source"


def mixed(rows: Iterable[tuple[Row, str]]) -> dict[str, list[str]]:
    """The names that stand for several systems, with what differs. Each row comes with its language."""
    by_name = defaultdict(list)
    for row, language in rows:
        by_name[row["locator"]].append((row, language))
    found = {
        name: {what for (a, x), (b, y) in combinations(named, 2) for what in _differences(a, b, x == y)}
        for name, named in sorted(by_name.items())
    }
    return {name: sorted(differences) for name, differences in found.items() if differences}


def edited_between(rows: Iterable[Row]) -> list[set[str]]:
    """Of one table's rows, those of one locator that ran different code, so not only other settings."""
    found: dict[str, set[str]] = defaultdict(set)
    for one, other in combinations(rows, 2):
        differences = set(_differences(one, other, same_language=False))
        if "runs" in one and one["runs"] == other.get("runs") and _IN_EVERY_LANGUAGE & differences:
            found[one["runs"]] |= {one["locator"], other["locator"]}
    return list(found.values())

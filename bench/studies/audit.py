"""Leakage between a corpus's parts: near-duplicates, and what looking them up would earn.

Everything here comes from tokens and labels. Ids only name the texts, and groups are ignored.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from corpora import Example
from corpora.corpus import Corpus, Fold, Item, Metric
from corpora.quoting import harmless
from corpora.similarity import NEAR_DUPLICATE_COSINE, NearDuplicates

# Each is (the part whose texts are looked up, the part that is searched).
_CROSSINGS = (("test", "train"), ("dev", "train"), ("test", "dev"))
_RULES = ("copy", "invert")
_MATCHES_SHOWN = 10


@dataclass(frozen=True)
class Match:
    """A text with its closest near-duplicate in another part. A label is whether there is a pun."""

    id: str
    neighbour_id: str
    cosine: float
    duplicate: bool
    has_pun: bool
    neighbour_has_pun: bool


@dataclass(frozen=True)
class Overlap:
    """How many of the `texts` of `part` have a near-duplicate in `other_part`. Duplicates are among them."""

    fold: int
    part: str
    other_part: str
    texts: int
    near_duplicates: int
    duplicates: int
    same_label: int
    opposite_label: int
    matches: tuple[Match, ...]


@dataclass(frozen=True)
class GuesserScores:
    detection_accuracy: float
    location_f1: float


@dataclass(frozen=True)
class Audit:
    """`rules` has each fold's choice on dev. Scores are pooled over the folds' test texts.

    `no_lookup` answers train's commoner label and marks the last word. `lookup` does the same, except for
    the `leaked` texts, which have a near-duplicate in train.
    """

    corpus: str
    metric: Metric
    threshold: float
    test_texts: int
    leaked: int
    rules: tuple[str, ...]
    lookup: GuesserScores
    no_lookup: GuesserScores
    overlaps: tuple[Overlap, ...]


class _FoldSearch:
    def __init__(self, corpus: Corpus, fold: Fold) -> None:
        self.parts = {"train": fold.train, "dev": fold.dev, "test": tuple(corpus.scored(fold))}
        # Words are weighed over the whole fold, as they were when its groups were made.
        self._items = [*fold.train, *fold.dev, *fold.test]
        self._index = {item.id: index for index, item in enumerate(self._items)}
        self._search = NearDuplicates([item.example for item in self._items])

    def neighbours(self, part: str, other_part: str) -> dict[str, tuple[Item, float]]:
        """(closest near-duplicate in `other_part`, cosine) by id, for the texts of `part` that have one."""
        queries, targets = ([self._index[item.id] for item in self.parts[p]] for p in (part, other_part))
        return {
            self._items[query].id: (self._items[target], cosine)
            for query, (target, cosine) in self._search.nearest(queries, targets).items()
        }


def audit(corpus: Corpus) -> Audit:
    overlaps, rules = [], []
    lookup: Counter[str] = Counter()
    no_lookup: Counter[str] = Counter()
    for fold in corpus.folds:
        search = _FoldSearch(corpus, fold)
        found = {crossing: search.neighbours(*crossing) for crossing in _CROSSINGS}
        for (part, other_part), neighbours in found.items():
            overlaps.append(_overlap(fold.index, part, other_part, search.parts[part], neighbours))
        guesser = _Guesser(
            corpus.metric, 2 * sum(bool(i.example.gold) for i in fold.train) >= len(fold.train)
        )
        rule = guesser.best_rule(fold.dev, found["dev", "train"])
        rules.append(rule)
        lookup += guesser.counts(search.parts["test"], found["test", "train"], rule)
        no_lookup += guesser.counts(search.parts["test"], {}, rule)
    return Audit(
        corpus=corpus.name,
        metric=corpus.metric,
        threshold=NEAR_DUPLICATE_COSINE,
        test_texts=lookup["texts"],
        leaked=sum(o.near_duplicates for o in overlaps if (o.part, o.other_part) == ("test", "train")),
        rules=tuple(rules),
        lookup=_scores(lookup),
        no_lookup=_scores(no_lookup),
        overlaps=tuple(overlaps),
    )


def _folded(example: Example) -> list[str]:
    return [token.casefold() for token in example.tokens]


def _spelling(example: Example) -> str:
    return "".join(filter(str.isalnum, "".join(_folded(example))))


def _overlap(
    fold: int, part: str, other_part: str, items: Sequence[Item], neighbours: dict[str, tuple[Item, float]]
) -> Overlap:
    matches = []
    for item in items:
        if item.id in neighbours:
            other, cosine = neighbours[item.id]
            duplicate = _spelling(item.example) == _spelling(other.example)
            labels = bool(item.example.gold), bool(other.example.gold)
            matches.append(Match(item.id, other.id, round(cosine, 4), duplicate, *labels))
    matches.sort(key=lambda match: -match.cosine)
    same = sum(match.has_pun == match.neighbour_has_pun for match in matches)
    duplicates = sum(match.duplicate for match in matches)
    return Overlap(
        fold,
        part,
        other_part,
        len(items),
        len(matches),
        duplicates,
        same,
        len(matches) - same,
        tuple(matches),
    )


@dataclass(frozen=True)
class _Guesser:
    """A locator that knows nothing of puns, only what stands in train."""

    metric: Metric
    mostly_puns: bool

    def guess(self, example: Example, neighbour: Example | None, rule: str) -> tuple[bool, list[int]]:
        """(whether there is a pun, the marked tokens)."""
        tokens = _folded(example)
        words = [index for index, token in enumerate(tokens) if any(map(str.isalnum, token))]
        if neighbour is None:
            return self.mostly_puns, words[-1:]
        if bool(neighbour.gold) != (rule == "copy"):
            return False, []
        known = _folded(neighbour)
        if rule == "copy":
            # Each of the neighbour's pun words, where it last occurs.
            last_index = {token: index for index, token in enumerate(tokens)}
            marked = sorted({last_index[known[i]] for i in neighbour.gold if known[i] in last_index})
        else:
            # The neighbour is this text with its pun edited out, so the pun is what it lacks.
            new = set(tokens) - set(known)
            marked = [index for index in words if tokens[index] in new]
        marked = marked or words[-1:]
        return True, marked[-1:] if self.metric == "answer" else marked

    def counts(
        self, items: Sequence[Item], neighbours: dict[str, tuple[Item, float]], rule: str
    ) -> Counter[str]:
        counts: Counter[str] = Counter()
        for item in items:
            neighbour = neighbours[item.id][0].example if item.id in neighbours else None
            has_pun, marked = self.guess(item.example, neighbour, rule)
            gold = set(item.example.gold)
            counts.update(texts=1, detected=int(has_pun == bool(gold)))
            to_find = int(bool(gold)) if self.metric == "answer" else len(gold)
            counts.update(hits=len(gold.intersection(marked)), marked=len(marked), gold=to_find)
        return counts

    def best_rule(self, dev: Sequence[Item], neighbours: dict[str, tuple[Item, float]]) -> str:
        """The rule that detects best on dev. Copying wins a tie."""
        return max(_RULES, key=lambda rule: self.counts(dev, neighbours, rule)["detected"])


def _scores(counts: Counter[str]) -> GuesserScores:
    return GuesserScores(
        detection_accuracy=counts["detected"] / max(1, counts["texts"]),
        location_f1=2 * counts["hits"] / max(1, counts["marked"] + counts["gold"]),
    )


def as_json(audit: Audit) -> dict[str, Any]:
    report = asdict(audit)
    overlaps = [{**overlap, "matches": list(overlap["matches"])} for overlap in report["overlaps"]]
    return {"format": 1, **report, "rules": list(audit.rules), "overlaps": overlaps}


def as_text(audit: Audit) -> str:
    """A report in plain text. It names texts by id and quotes none."""
    share = audit.leaked / max(1, audit.test_texts)
    f1_name = "one answer a text" if audit.metric == "answer" else "token-level"
    lines = [
        f"{harmless(audit.corpus)}: {audit.leaked:,} of {audit.test_texts:,} test texts ({share:.1%}) "
        "have a near-duplicate in train.",
        f"Near-duplicates have a TF-IDF cosine of {audit.threshold} or more. A label is pun or no pun.",
        "",
        "fold  part  against   texts  near-duplicates  duplicates  same label  opposite label",
        *(
            f"{o.fold:>4}  {o.part:<4}  {o.other_part:<7}  {o.texts:>6,}  {o.near_duplicates:>15,}  "
            f"{o.duplicates:>10,}  {o.same_label:>10,}  {o.opposite_label:>14,}"
            for o in audit.overlaps
        ),
        "",
        f"{'On test':<38}  detection accuracy  location F1 ({f1_name})",
        *(
            f"{name:<38}  {scores.detection_accuracy:>18.3f}  {scores.location_f1:>11.3f}"
            for name, scores in (
                ("no lookup (commoner label, last word)", audit.no_lookup),
                ("nearest-neighbour lookup", audit.lookup),
            )
        ),
        f"What the lookup does with a neighbour's label, chosen on dev: {', '.join(audit.rules)}.",
    ]
    return "\n".join([*lines, *_closest_matches(audit)])


def _closest_matches(audit: Audit) -> list[str]:
    matches = sorted(((o, m) for o in audit.overlaps for m in o.matches), key=lambda pair: -pair[1].cosine)
    if not matches:
        return []
    label = {True: "pun", False: "no pun"}
    return [
        "",
        f"The closest {min(len(matches), _MATCHES_SHOWN)} of {len(matches):,} matches (--json lists all):",
        *(
            f"  {m.cosine:.2f}  {o.part} {harmless(m.id)} ({label[m.has_pun]})  "
            f"{o.other_part} {harmless(m.neighbour_id)} ({label[m.neighbour_has_pun]})"
            for o, m in matches[:_MATCHES_SHOWN]
        ),
    ]

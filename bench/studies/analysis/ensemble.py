"""The tables that a gated ensemble gets, from the gate's and the members' stored outputs."""

from collections import Counter
from collections.abc import Sequence

from bench.report.grid import grid
from bench.results.predictions import Prediction
from bench.scoring import measures
from bench.studies.analysis.subject import Subject
from locators import Location
from locators.marking import Marking

Members = Sequence[Sequence[Prediction]]


def _member_scores(prediction: Prediction) -> Sequence[Sequence[float]]:
    """None are stored for a text that the gate drops."""
    return (prediction.details or {}).get("members", ())


def members_of(subject: Subject, threshold: float | Sequence[float]) -> Members:
    """What each member would have answered alone. Each fold may have a threshold of its own."""
    each = threshold if isinstance(threshold, Sequence) else [threshold] * len(subject.corpus.folds)
    by_fold = {fold.index: value for fold, value in zip(subject.corpus.folds, each, strict=False)}
    always = {fold.index: all(item.example.gold for item in fold.train) for fold in subject.corpus.folds}

    def alone(found: Prediction, member: int) -> Prediction:
        scores = _member_scores(found)[member] if _member_scores(found) else []
        marking = Marking(by_fold[found.fold], abstains=not always[found.fold], spans=True)
        return Prediction.of(found.id, found.fold, Location(scores, marking.marked(scores)))

    members = max(len(_member_scores(found)) for found in subject.predictions)
    return [[alone(found, member) for found in subject.predictions] for member in range(members)]


def gate_matrix(subject: Subject) -> str:
    """Table 5."""
    pairs = zip(subject.gold.texts, subject.predictions, strict=True)
    counts = Counter((bool(text.gold), bool(_member_scores(found))) for text, found in pairs)
    rows = [
        [name, f"{counts[is_pun, True]:,}", f"{counts[is_pun, False]:,}"]
        for name, is_pun in (("pun", True), ("not pun", False))
    ]
    accuracy = (counts[True, True] + counts[False, False]) / counts.total()
    return grid(["texts that are", "passed", "dropped"], rows) + f"\n\nIts accuracy is {accuracy:.3f}."


def member_scores(subject: Subject, ungated: Subject | None, threshold: float | Sequence[float]) -> str:
    """Table 6. `ungated` is the same fit without the gate."""

    def summaries(of: Subject) -> list[dict[str, float]]:
        return [measures.summary(of.gold, found) for found in (*members_of(of, threshold), of.predictions)]

    found = summaries(subject)
    names = [*(f"member {number}" for number in range(1, len(found))), "ensemble"]
    rows = [
        [name, *(f"{summary[figure]:.3f}" for figure in ("precision", "recall", "f1"))]
        for name, summary in zip(names, found, strict=True)
    ]
    for row, summary in zip(rows, summaries(ungated) if ungated else (), strict=False):
        row.append(f"{summary['f1']:.3f}")
    header = ["model", "P", "R", measures.f1_name(subject.gold)]
    return grid([*header, "without the gate"] if ungated else header, rows)


def net_gain(subject: Subject, members: Members) -> str:
    """Table 10, in tokens."""
    wrong = subject.claims() ^ subject.puns
    members_wrong = [subject.claims(member) ^ subject.puns for member in members]
    every, some = set.intersection(*members_wrong), set.union(*members_wrong)
    gained, lost = len(some - every - wrong), len((some - every) & wrong)
    rows = [
        ["S1", "right", "all wrong", f"{len(every - wrong):,}"],
        ["S2", "right", "some wrong, not all", f"{gained:,}"],
        ["S3", "wrong", "all right", f"{len(wrong - some):,}"],
        ["S4", "wrong", "some right, not all", f"{lost:,}"],
    ]
    saved = sum(map(len, members_wrong)) / len(members) - len(wrong)
    return (
        grid(["case", "the ensemble is", "the members are", "tokens"], rows, "lllr")
        + f"\n\nThe paper's net gain, S2 less S4, is {gained - lost:+,}. "
        f"Against its mean member, the ensemble gets {saved:+,.1f} tokens right."
    )

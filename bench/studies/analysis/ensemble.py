"""The tables that a gated ensemble gets, from the gate's and the members' stored outputs."""

from collections import Counter
from collections.abc import Sequence

from bench.report.grid import Cell, Column, Grid, column
from bench.results.predictions import Prediction
from bench.scoring import measures
from bench.studies.analysis.cells import count_of, figure
from bench.studies.analysis.subject import Subject
from locators import Location
from locators.marking import Marking

Members = Sequence[Sequence[Prediction]]


def _member_scores(prediction: Prediction) -> Sequence[Sequence[float]]:
    """None are stored for a text that the gate drops."""
    return (prediction.details or {}).get("members", ())


def members_of(subject: Subject, thresholds: Sequence[float]) -> Members:
    """What each member would have answered alone. Each fold has a threshold."""
    by_fold = {fold.index: value for fold, value in zip(subject.corpus.folds, thresholds, strict=False)}
    always = {fold.index: all(item.example.gold for item in fold.train) for fold in subject.corpus.folds}

    def alone(found: Prediction, member: int) -> Prediction:
        scores = _member_scores(found)[member] if _member_scores(found) else []
        marking = Marking(by_fold[found.fold], abstains=not always[found.fold], spans=True)
        return Prediction.of(found.id, found.fold, Location(scores, marking.marked(scores)))

    members = max(len(_member_scores(found)) for found in subject.predictions)
    return [[alone(found, member) for found in subject.predictions] for member in range(members)]


def gate_matrix(subject: Subject) -> Grid:
    """Table 5."""
    pairs = zip(subject.gold.texts, subject.predictions, strict=True)
    counts = Counter((bool(text.gold), bool(_member_scores(found))) for text, found in pairs)
    rows = {
        name: [
            count_of(counts[is_pun, passed], counts[is_pun, True] + counts[is_pun, False])
            for passed in (True, False)
        ]
        for name, is_pun in (("pun", True), ("not pun", False))
    }
    accuracy = (counts[True, True] + counts[False, False]) / counts.total()
    return Grid.of_rows(["texts that are", "passed", "dropped"], rows, [f"Its accuracy is {accuracy:.3f}."])


def member_scores(subject: Subject, ungated: Subject | None, thresholds: Sequence[float]) -> Grid:
    """Table 6. `ungated` is the same fit without the gate."""

    def scores(of: Subject, measure: str) -> list[Cell]:
        each = (*members_of(of, thresholds), of.predictions)
        return [figure(measures.value(measure, of.gold, found)) for found in each]

    titles = {"precision": "P", "recall": "R", "f1": measures.f1_name(subject.gold)}
    found = [Column(title, scores(subject, measure)) for measure, title in titles.items()]
    if ungated:
        found.append(Column("without the gate", scores(ungated, "f1")))
    names = [*(f"member {number}" for number in range(1, len(found[0].cells))), "ensemble"]
    return Grid([column("model", names, is_text=True), *found])


def net_gain(subject: Subject, members: Members) -> Grid:
    """Table 10, in tokens."""
    wrong = subject.claims() ^ subject.puns
    members_wrong = [subject.claims(member) ^ subject.puns for member in members]
    every, some = set.intersection(*members_wrong), set.union(*members_wrong)
    gained, lost = len(some - every - wrong), len((some - every) & wrong)
    cases = {
        "S1: right, and all members wrong": len(every - wrong),
        "S2: right, and some members wrong": gained,
        "S3: wrong, and all members right": len(wrong - some),
        "S4: wrong, and some members right": lost,
    }
    saved = sum(map(len, members_wrong)) / len(members) - len(wrong)
    said = (
        f"The paper's net gain, S2 less S4, is {gained - lost:+,}. "
        f"Against its mean member, the ensemble gets {saved:+,.1f} tokens right."
    )
    rows = {name: [count_of(number, sum(cases.values()))] for name, number in cases.items()}
    return Grid.of_rows(["the ensemble is", "tokens"], rows, [said])

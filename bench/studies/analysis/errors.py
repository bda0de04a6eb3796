"""The tables that any locator gets. Their numbers are the MoE paper's."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from bench.report.grid import Cell, Grid, interval
from bench.scoring import figures
from bench.scoring.repeats import Fits
from bench.studies.analysis.aspects import Aspect
from bench.studies.analysis.cells import count, count_of, figure, rate
from bench.studies.analysis.subject import Subject
from locators.marking import POSTPROCESSING

_COMMONEST = 4
_MARKS = {"none": "as marked", "lw": "last word", "ls": "last sequence"}


def _mean_share(parts: Sequence[tuple[int, int]]) -> Cell:
    """Each part is what stands above and below the line under one seed."""
    if not any(below for _, below in parts):
        return Cell("-")
    return figure(statistics.fmean(above / below if below else 0 for above, below in parts))


def _class_scores(by_seed: Sequence[tuple[int, int, int]]) -> list[Cell]:
    """Precision, recall and F1, from each seed's (agreed, claimed, actual)."""
    return [
        _mean_share([(agreed, claimed) for agreed, claimed, _ in by_seed]),
        _mean_share([(agreed, actual) for agreed, _, actual in by_seed]),
        _mean_share([(2 * agreed, claimed + actual) for agreed, claimed, actual in by_seed]),
    ]


def token_counts(subject: Subject) -> Grid:
    """Tables 8 and 9."""
    puns = len(subject.puns)
    tokens = sum(text.size for text in subject.gold.texts)
    of_puns = [(len(claims & subject.puns), len(claims), puns) for claims in subject.claims_by_seed]
    of_others = [
        (tokens - claimed - puns + right, tokens - claimed, tokens - puns) for right, claimed, _ in of_puns
    ]
    right = statistics.fmean(agreed for agreed, _, _ in of_puns)
    plain = statistics.fmean(agreed for agreed, _, _ in of_others)
    others = tokens - puns
    rows = {
        "pun": [count_of(right, puns), count_of(puns - right, puns), *_class_scores(of_puns)],
        "not pun": [count_of(others - plain, others), count_of(plain, others), *_class_scores(of_others)],
    }
    return Grid.of_rows(["tokens that are", "marked", "not marked", "P", "R", "token F1"], rows)


def _by_value(subject: Subject, aspect: Aspect) -> Iterator[tuple[str, list[Cell]]]:
    """The values that are commonest in either kind of error."""
    puns = aspect.counts(subject.puns)
    false: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for claims in subject.claims_by_seed:
        false += aspect.counts(claims - subject.puns)
        missed += aspect.counts(subject.puns - claims)
    seeds = len(subject.claims_by_seed)

    def commonest(counts: Counter[str]) -> list[str]:
        return sorted(counts, key=lambda value: (-counts[value], value))[:_COMMONEST]

    def cells(errors: Counter[str], value: str, among: int) -> list[Cell]:
        return [count_of(errors[value] / seeds, errors.total() / seeds), rate(errors[value] / seeds, among)]

    for value in dict.fromkeys([*commonest(false), *commonest(missed)]):
        found = [
            *cells(false, value, aspect.overall[value] - puns[value]),
            *cells(missed, value, puns[value]),
        ]
        yield f"{aspect.name}: {value}", [*found, count_of(puns[value], puns.total())]


def profile(subject: Subject, aspects: list[Aspect]) -> Grid:
    """Tables 11 to 13. A count alone would only say which tokens are common."""
    header = ["tokens", "FP", "FP rate", "FN", "FN rate", "pun tokens"]
    rows = {name: cells for aspect in aspects for name, cells in _by_value(subject, aspect)}
    meaning = (
        "FP counts false positives, and FN false negatives. In brackets is the share of the column. FP rate: "
        "of such tokens outside a pun, the share marked. FN rate: of such pun tokens, the share missed."
    )
    return Grid.of_rows(header, rows, [meaning])


def lengths(subject: Subject) -> Grid:
    seeds = subject.claims_by_seed
    kinds = {
        "false positives": [claims - subject.puns for claims in seeds],
        "false negatives": [subject.puns - claims for claims in seeds],
        "all pun tokens": [subject.puns] * len(seeds),
    }
    rows = {}
    for name, by_seed in kinds.items():
        sizes = [len(subject.items[text].example.tokens[at]) for places in by_seed for text, at in places]
        rows[name] = [
            count(len(sizes) / len(seeds)),
            figure(statistics.fmean(sizes), 1) if sizes else Cell("-"),
        ]
    return Grid.of_rows(["tokens", "count", "mean length"], rows)


def postprocessed(subject: Subject) -> Grid:
    """LW and LS on top of the marks, over all texts and over the puns alone."""
    kept = []
    for keep in POSTPROCESSING.values():
        by_seed = [
            [one._replace(marked=keep(sorted(one.marked))) for one in seed] for seed in subject.fits.by_seed
        ]
        kept.append(Fits(by_seed, subject.fits.repeats))
    both = figures.of_rows(subject.gold, kept, ["f1", "puns_only_f1"])
    rows = {
        _MARKS[name]: [
            Cell(
                f"{f1['value']:.3f}",
                interval(f1["ci"]),
                values={"value": f1["value"], "low": f1["ci"][0], "high": f1["ci"][1]},
            )
            for f1 in found.values()
        ]
        for name, found in zip(POSTPROCESSING, both, strict=True)
    }
    return Grid.of_rows(["marks", "token F1 (95%)", "puns alone (95%)"], rows)

"""The tables that any locator gets. Their numbers are the MoE paper's."""

import statistics
from collections import Counter
from collections.abc import Iterator

from bench.report.grid import Cell, Grid, interval
from bench.scoring import figures, measures
from bench.studies.analysis.aspects import Aspect
from bench.studies.analysis.cells import count, count_of, figure, rate
from bench.studies.analysis.subject import Subject
from locators.marking import POSTPROCESSING

_COMMONEST = 4
_MARKS = {"none": "as marked", "lw": "last word", "ls": "last sequence"}


def token_counts(subject: Subject) -> Grid:
    """Tables 8 and 9."""
    claims, puns = subject.claims(), subject.puns
    right, false, missed = len(claims & puns), len(claims - puns), len(puns - claims)
    plain = sum(text.size for text in subject.gold.texts) - len(claims | puns)

    def shares(marked: int, unmarked: int) -> list[Cell]:
        return [count_of(number, marked + unmarked) for number in (marked, unmarked)]

    def scores(agreed: int, claimed: int, actual: int) -> list[Cell]:
        parts = ((agreed, claimed), (agreed, actual), (2 * agreed, claimed + actual))
        return [figure(above / below) if below else Cell("-") for above, below in parts]

    rows = {
        "pun": [*shares(right, missed), *scores(right, right + false, right + missed)],
        "not pun": [*shares(false, plain), *scores(plain, plain + missed, plain + false)],
    }
    return Grid.of_rows(["tokens that are", "marked", "not marked", "P", "R", "token F1"], rows)


def _by_value(subject: Subject, aspect: Aspect) -> Iterator[tuple[str, list[Cell]]]:
    """The values that are commonest in either kind of error."""
    claims = subject.claims()
    false, missed, puns = map(aspect.counts, (claims - subject.puns, subject.puns - claims, subject.puns))

    def commonest(counts: Counter[str]) -> list[str]:
        return sorted(counts, key=lambda value: (-counts[value], value))[:_COMMONEST]

    for value in dict.fromkeys([*commonest(false), *commonest(missed)]):
        cells = [
            count_of(false[value], false.total()),
            rate(false[value], aspect.overall[value] - puns[value]),
        ]
        cells += [count_of(missed[value], missed.total()), rate(missed[value], puns[value])]
        yield f"{aspect.name}: {value}", [*cells, count_of(puns[value], puns.total())]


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
    claims, puns = subject.claims(), subject.puns
    kinds = {"false positives": claims - puns, "false negatives": puns - claims, "all pun tokens": puns}
    sizes = {
        name: [len(subject.items[text].example.tokens[at]) for text, at in of] for name, of in kinds.items()
    }
    rows = {
        name: [count(len(found)), figure(statistics.fmean(found), places=1) if found else Cell("-")]
        for name, found in sizes.items()
    }
    return Grid.of_rows(["tokens", "count", "mean length"], rows)


def postprocessed(subject: Subject) -> Grid:
    """LW and LS on top of the marks, over all texts and over the puns alone."""
    kept = [
        [[found._replace(marked=keep(sorted(found.marked))) for found in subject.predictions]]
        for keep in POSTPROCESSING.values()
    ]
    both = figures.overall(subject.gold, kept, {name: measures.ALL[name] for name in ("f1", "puns_only_f1")})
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

"""Figure 1: what each expert receives and finds. Each member numbers its experts in its own way."""

import io
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from bench.report.grid import Grid
from bench.studies.analysis.cells import count, count_of, rate
from bench.studies.analysis.ensemble import Members
from bench.studies.analysis.subject import Subject


class Expert(NamedTuple):
    """Counts of the tokens routed to it. Those `found` are pun tokens that its member marks."""

    member: int
    number: int
    tokens: int
    puns: int
    marked: int
    found: int


def experts_of(subject: Subject, members: Members) -> list[Expert]:
    routed: dict[tuple[int, int], set[tuple[int, int]]] = defaultdict(set)
    for text, prediction in enumerate(subject.predictions):
        for member, by_token in enumerate((prediction.details or {}).get("experts", ())):
            for token, chosen in enumerate(by_token):
                for number in chosen:
                    routed[member, number].add((text, token))
    claims, puns = list(map(subject.claims, members)), subject.puns
    return [
        Expert(
            member + 1,
            number,
            *map(len, (tokens, tokens & puns, tokens & claims[member], tokens & puns & claims[member])),
        )
        for (member, number), tokens in sorted(routed.items())
    ]


def table(experts: Sequence[Expert]) -> Grid:
    rows = {
        f"{e.member}.{e.number}": [
            count(e.tokens),
            count_of(e.puns, e.tokens),
            rate(e.found, e.puns),
            rate(e.found, e.marked),
        ]
        for e in experts
    }
    return Grid.of_rows(["member.expert", "tokens", "pun tokens", "recall", "precision"], rows)


def figure(experts: Sequence[Expert]) -> bytes:
    panels = {
        "tokens received": [(e.tokens, 1) for e in experts],
        "share of them that are puns": [(e.puns, e.tokens) for e in experts],
        "recall of those puns": [(e.found, e.puns) for e in experts],
        "precision of the marks": [(e.found, e.marked) for e in experts],
    }
    drawn = Figure(figsize=(11, 6), layout="constrained")
    names, colours = [f"{e.member}.{e.number}" for e in experts], [f"C{e.member - 1}" for e in experts]
    for axes, (title, ratios) in zip(drawn.subplots(2, 2).flat, panels.items(), strict=True):
        axes.bar(names, [above / below if below else 0 for above, below in ratios], color=colours)
        axes.set(title=title, xlabel="member.expert")
    drawn.savefig(png := io.BytesIO(), format="png", dpi=100, metadata={"Software": None})
    return png.getvalue()

"""The tables that any locator gets. Their numbers are the MoE paper's."""

import statistics
from collections import Counter
from collections.abc import Iterable

import numpy as np

from bench.report.grid import grid, with_interval
from bench.scoring import measures, stats
from bench.studies.analysis.aspects import Aspects, has_internal_capital
from bench.studies.analysis.subject import Subject, share
from locators.marking import POSTPROCESSING

_COMMONEST = 4
_MARKS = {"none": "as marked", "lw": "last word", "ls": "last sequence"}


def token_counts(subject: Subject) -> str:
    """Tables 8 and 9."""
    claims, puns = subject.claims(), subject.puns
    right, false, missed = len(claims & puns), len(claims - puns), len(puns - claims)
    plain = sum(text.size for text in subject.gold.texts) - len(claims | puns)

    def scores(agreed: int, claimed: int, actual: int) -> list[str]:
        parts = ((agreed, claimed), (agreed, actual), (2 * agreed, claimed + actual))
        return [f"{above / below:.3f}" if below else "-" for above, below in parts]

    rows = [
        ["pun", f"{right:,}", f"{missed:,}", *scores(right, right + false, right + missed)],
        ["not pun", f"{false:,}", f"{plain:,}", *scores(plain, plain + missed, plain + false)],
    ]
    return grid(["tokens that are", "marked", "not marked", "P", "R", "token F1"], rows)


def _commonest(values: Iterable[str]) -> str:
    counts = Counter(values)
    first = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_COMMONEST]
    return "; ".join(f"{value} {count:,} ({share(count, counts.total())})" for value, count in first)


def profile(subject: Subject, aspects: Aspects) -> str:
    """Tables 11 to 13, with all pun tokens beside the errors for comparison."""
    claims, puns = subject.claims(), subject.puns
    kinds = {"false positives": claims - puns, "false negatives": puns - claims, "all pun tokens": puns}
    words = [[subject.items[text].example.tokens[at] for text, at in group] for group in kinds.values()]
    rows = [
        ["count", *(f"{len(group):,}" for group in words)],
        ["mean length", *(f"{statistics.fmean(map(len, group)):.1f}" if group else "" for group in words)],
        ["internal capitals", *(f"{sum(map(has_internal_capital, group)):,}" for group in words)],
    ]
    for name, values in aspects.values.items():
        rows.append([name, *(_commonest(v for at in group for v in values(*at)) for group in kinds.values())])
    return grid(["aspect", *kinds], rows, "llll")


def postprocessed(subject: Subject) -> str:
    """LW and LS on top of the marks, over all texts and over the puns alone."""
    gold, rows = subject.gold, []
    both = (measures.count_headline, measures.MEASURES["puns_only_f1"].counts)
    for name, keep in POSTPROCESSING.items():
        kept = [found._replace(marked=keep(sorted(found.marked))) for found in subject.predictions]
        per_text = np.stack([count(gold, kept) for count in both], 1)
        counts = stats.by_group(per_text, [text.group for text in gold.texts])
        f1s, bounds = stats.f1(counts.sum(0)), stats.interval(stats.bootstrap(counts))
        rows.append([_MARKS[name], *map(with_interval, f1s, bounds)])
    return grid(["marks", "token F1 (95%)", "puns alone (95%)"], rows)

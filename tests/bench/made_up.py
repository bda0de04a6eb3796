"""Folders made in memory, so that a test of a report runs no locator."""

from pathlib import Path

from bench.report import paper, render, score_all
from bench.results.gold import Gold, GoldText
from bench.results.predictions import Prediction
from bench.results.row import unscored
from bench.results.sources import Source
from bench.results.store import Run


def key(name, plain=0, leaks=False, language="en", metric="answer", teams=None, **source):
    """40 puns of two words, whose pun is the second, and edits of the first `plain` of them."""
    texts = [GoldText(f"p{n}", 0, str(n), 2, [1], leaks) for n in range(40)]
    texts += [GoldText(f"e{n}", 0, str(n), 2, [], leaks, f"p{n}") for n in range(plain)]
    return Gold(name, language, metric, Source(name, **source), "", "", texts, teams or {}, len(texts))


def right_on(count, gold):
    """It answers every text, and finds the first `count` puns."""
    return [Prediction(t.id, 0, [int(n < count)], int(n < count)) for n, t in enumerate(gold.texts)]


def folder(*rows, path="made-up", preset="standard"):
    """A row is its name, its key, how many puns each seed finds, and further fields.

    Unless those say otherwise, one seed is enough for a test.
    """
    run = Run.empty(Path(path), preset, "test")
    for name, gold, counts, fields in rows:
        row = unscored(name, gold.name, "") | {
            "runs": name.partition("@")[0],
            "seeds": len(counts),
            "deterministic": True,
        }
        run.put(row | fields, gold, [right_on(count, gold) for count in counts])
    return run


def table(run, *chosen, **options):
    return paper.table(run, paper.Options(*chosen, **options))


def pages(run):
    """The rendered text files, by name."""
    return {name: page.decode() for name, page in render(run, score_all(run), plots=False).items()}

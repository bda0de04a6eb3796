"""How often the paired test calls two copies of one method different, and how often it finds a true gap.

python -m scripts.seed_study simulated
python -m scripts.seed_study real FOLDER    whose rows have at least six seeds each
"""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import typer
from scipy.special import ndtri

from bench.report.grid import Grid, as_markdown
from bench.results import store
from bench.scoring import figures, stats
from bench.scoring.repeats import Fits, Repeats

_ROUNDS = 399
_SKILL = 0.7
_FOLDS = 5
_SEEDS = 3
_DEALS = 400
_DEVIATIONS = (0, 0.01, 0.02, 0.04)
_SIZES = (120, 400, 1200)

app = typer.Typer()


def simulated_rows(
    rng: np.random.Generator,
    size: int,
    deviation: float,
    gap: float,
    kinds: Sequence[Repeats],
    shared: float = 0.7,
) -> list[np.ndarray]:
    """Two rows that answer each text once. Each fit's skill has a normal luck with this standard `deviation`.

    A text is about as hard for every fit: `shared` is the correlation of its difficulty between two fits.
    """
    difficulty = rng.standard_normal((size, 1))
    rows = []
    for kind, lead in zip(kinds, (0, gap), strict=True):
        seeds = _SEEDS if kind.has_seeds else 1
        folds = 1 if kind is Repeats.SEEDS else _FOLDS
        luck = rng.normal(0, 0 if kind is Repeats.FIXED else deviation, (folds, seeds))[
            np.arange(size) % folds
        ]
        own = np.sqrt(shared) * difficulty + np.sqrt(1 - shared) * rng.standard_normal((size, seeds))
        right = (own < ndtri(_SKILL + lead + luck)).astype(float)
        rows.append(np.stack([right, np.ones_like(right), np.ones_like(right)], axis=-1))
    return rows


def is_called_different(rows: Sequence[np.ndarray], kinds: Sequence[Repeats], folds: np.ndarray) -> bool:
    return stats.changes(rows, 0, _ROUNDS, repeats=kinds, folds=folds).p[1] < stats.ALPHA


def share_called(
    trials: int, size: int, deviation: float, kinds: Sequence[Repeats], gap: float = 0, shared: float = 0.7
) -> float:
    rng = np.random.default_rng(0)
    folds = np.arange(size) % _FOLDS
    pairs = (simulated_rows(rng, size, deviation, gap, kinds, shared) for _ in range(trials))
    return float(np.mean([is_called_different(rows, kinds, folds) for rows in pairs]))


@app.command()
def simulated(trials: int = 1000) -> None:
    cases = {
        "3 seeds each": [Repeats.SEEDS] * 2,
        "5 folds each": [Repeats.FOLDS] * 2,
        "3 seeds, and a fixed row": [Repeats.SEEDS, Repeats.FIXED],
    }
    lines = []
    for name, kinds in cases.items():
        for size in _SIZES:
            shares = [share_called(trials, size, deviation, kinds) for deviation in _DEVIATIONS]
            lines.append([name, f"{size:,}", *(f"{share:.1%}" for share in shares)])
    print(as_markdown(Grid.of_texts(["two equal rows", "texts", *map(str, _DEVIATIONS)], lines)))
    for shared in (0, 0.7, 0.9):
        found = share_called(trials, 1200, 0.01, cases["3 seeds each"], gap=0.05, shared=shared)
        print(f"A gap of 0.05, at a deviation of 0.01 and a correlation of {shared}: found in {found:.1%}")


def _shares(pairs: Sequence[Sequence[np.ndarray]], kind: Repeats, folds: np.ndarray) -> list[str]:
    """By the test over texts alone, and then by today's."""
    called = (
        [is_called_different(rows, [one] * 2, folds) for rows in pairs] for one in (Repeats.FIXED, kind)
    )
    return [f"{np.mean(verdicts):.1%}" for verdicts in called]


@app.command()
def real(folder: Path) -> None:
    run = store.read(folder)
    lines = []
    for row in run.rows:
        (counts,), folds = figures.grouped(run.gold(row["corpus"]), [Fits(run.predictions(row))], ["f1"])
        counts = counts[:, :, 0]
        name = f"{row['locator']} on {row['corpus']}, {row['seeds']} seeds"
        rng = np.random.default_rng(0)
        deals = [rng.permutation(row["seeds"])[: 2 * _SEEDS].reshape(2, _SEEDS) for _ in range(_DEALS)]
        first = folds == 0
        dealt = [[counts[first][:, seeds] for seeds in deal] for deal in deals]
        lines.append([name, "rows of 3, on one fold", *_shares(dealt, Repeats.SEEDS, folds[first])])
        if not first.all():
            singles = [[counts[:, [seed]] for seed in pair] for pair in combinations(range(row["seeds"]), 2)]
            lines.append([name, "single seeds, on five folds", *_shares(singles, Repeats.FOLDS, folds)])
    print(
        as_markdown(Grid.of_texts(["copies of", "as", "texts alone", "texts and seeds"], lines, text=(0, 1)))
    )


if __name__ == "__main__":
    app()

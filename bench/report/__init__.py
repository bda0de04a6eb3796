"""Scoring a folder's predictions, and writing everything that derives from them."""

from bench.report import for_papers, leaderboard
from bench.report.throughput import Throughput
from bench.results.store import Run
from bench.scoring.table import Table, score_table
from corpora import catalog


def score_all(run: Run) -> list[Table]:
    """The tables, built-in corpora first. Each row gets its scores."""
    order = [*(name for name in catalog.CORPORA if name in run.corpora), *sorted(run.corpora)]
    run.rows.sort(key=lambda row: (order.index(row["corpus"]), row["locator"]))
    tables = [score_table(run, corpus) for corpus in run.corpora]
    for table in tables:
        for line in table.lines:
            if line.row:
                line.row.update(line.scores)
    return tables


def publish(run: Run, plots: bool = True) -> list[Table]:
    """Score, render and save. The caller holds the folder's lock. Plots are slow, so they can wait."""
    tables, throughput = score_all(run), Throughput(run)
    files = {
        "leaderboard.md": leaderboard.render(run, tables, throughput, plots).encode(),
        "leaderboard.csv": for_papers.as_csv(tables, throughput).encode(),
        "leaderboard.tex": for_papers.as_latex(tables, run.results["preset"]).encode(),
    }
    if plots and any(table.lines for table in tables):
        from bench.report.plots import draw

        files |= draw(tables, throughput)
    run.unsaved |= files
    run.save()
    return tables

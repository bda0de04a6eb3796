"""Pages, tables and plots, from a folder's scored rows."""

from collections.abc import Sequence

from bench.report import leaderboard, pictures
from bench.report.throughput import Throughput
from bench.results import layout
from bench.results.store import Run
from bench.scoring.table import Table, score_all


def pages(run: Run, tables: Sequence[Table], plots: bool = True) -> dict[str, bytes]:
    """The leaderboard's text files, by name. `plots` is whether it shows them."""
    throughput = Throughput(run)
    shown = pictures.names(tables, throughput) if plots else []
    files = {
        "leaderboard.md": leaderboard.render(run, tables, throughput, shown),
        "leaderboard.csv": leaderboard.render_csv(tables, throughput),
        "leaderboard.tex": leaderboard.render_latex(tables, run.results["preset"]),
    }
    for table in tables:
        files[layout.corpus_page(table.name)] = leaderboard.render_corpus(run, table, throughput)
    return {name: text.encode() for name, text in files.items()}


def render(run: Run, tables: Sequence[Table], plots: bool = True) -> dict[str, bytes]:
    """The files that derive from the tables, by name. Plots are slow, so they can wait."""
    files = pages(run, tables, plots)
    if plots and any(table.has_scored_row for table in tables):
        from bench.report.plots import draw

        files |= draw(tables, Throughput(run))
    return files


def publish(run: Run, plots: bool = True) -> list[Table]:
    """Score, render and save. The caller holds the folder's lock."""
    tables = score_all(run)
    run.unsaved |= render(run, tables, plots)
    run.save()
    return tables

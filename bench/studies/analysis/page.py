"""The analysis as markdown, LaTeX or CSV."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from bench.escaping import markdown
from bench.report import captions, notes
from bench.report.booktabs import as_latex
from bench.report.grid import Grid, as_csv, as_markdown, column
from bench.results.gold import Gold

HEADING = "# Error analysis"
_OPENING = (
    "A token counts as marked if the table's F1 takes it as claimed. A row with several seeds shows the "
    "mean over them, except in the tables of one ensemble, which are the first seed's. "
    "Table and figure numbers are those of the MoE paper."
)
# pdfLaTeX has no IPA letters without further packages.
_X_SAMPA = str.maketrans(
    dict(zip("ɑɐæʌɔəɛɪʊʃʒθðŋɡɲʎɾʁ", "A6{VO@EIUSZTDNgJL4R", strict=True)) | {"ʧ": "tS", "ʤ": "dZ"}
)


class Finding(NamedTuple):
    """`picture` names a file beside the page."""

    title: str
    grid: Grid
    picture: str = ""


class Section(NamedTuple):
    """One corpus. `findings` are by the row's name."""

    gold: Gold
    notes: Sequence[str]
    findings: Mapping[str, Sequence[Finding]]


def _markdown(sections: Sequence[Section]) -> str:
    parts = [HEADING, _OPENING]
    for gold, said, findings in sections:
        parts.append(f"## {markdown(notes.title(gold))}")
        parts.append(markdown(" ".join([f"{notes.scope(gold)}.", *notes.limits(gold), *said])))
        for locator, found in findings.items():
            parts.append(f"### {markdown(locator)}")
            for title, grid, picture in found:
                parts += [f"**{title}**", as_markdown(grid)]
                parts += [f"![The table as bars]({quote(picture)})"] if picture else []
    return "\n\n".join(parts) + "\n"


def _each(sections: Sequence[Section]) -> Iterator[tuple[Gold, str, str, Grid]]:
    for gold, _, findings in sections:
        for locator, found in findings.items():
            yield from ((gold, locator, title.partition(" (")[0], grid) for title, grid, _ in found)


def _latex(sections: Sequence[Section]) -> str:
    grids = []
    for gold, locator, title, grid in _each(sections):
        names, *others = grid.columns
        as_written = [cell.text for cell in names.cells]
        in_ascii = [text.translate(_X_SAMPA) if text.startswith("phoneme") else text for text in as_written]
        brief = [f"{title}: {locator} on {notes.title(gold)}.", *grid.notes[:1], *captions.limits([gold])]
        if in_ascii != as_written:
            brief.append("Phonemes are in X-SAMPA.")
        said = [*grid.notes[1:], *notes.limits(gold)]
        first = column(names.heading, in_ascii, is_text=True)
        grids.append(Grid([first, *others], said, f"{title} {locator} {gold.name}", brief))
    return as_latex(grids)


def _csv(sections: Sequence[Section]) -> str:
    """A line for each cell, since the tables' columns differ."""
    records = []
    for gold, locator, title, grid in _each(sections):
        about = {"corpus": notes.title(gold), "locator": locator, "table": title}
        for name, *cells in grid.rows:
            for heading, cell in zip(grid.header[1:], cells, strict=True):
                figures = {field: cell.values.get(field) for field in ("value", "share", "low", "high")}
                records.append(about | {"row": name.text, "column": heading} | figures)
    return as_csv(records)


RENDERERS = {"markdown": _markdown, "latex": _latex, "csv": _csv}

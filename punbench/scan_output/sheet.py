"""The hits as a table for Excel, with an empty column for notes."""

import csv
import io
from collections.abc import Sequence

from bench.escaping import spreadsheet, terminal
from punbench.hit import Hit
from punbench.scan_output.marking import pieces

NAME = "punbench hits"
# Each column's name, and its width in characters.
_COLUMNS = {
    "file": 20,
    "line": 7,
    "time": 9,
    "section": 16,
    "before": 32,
    "text": 44,
    "after": 32,
    "marked word": 15,
    "hidden word": 15,
    "probability": 13,
    "tier": 10,
    "language": 11,
    "notes": 40,
}


def _cells(hit: Hit) -> list[str | float]:
    return [
        hit.file or "",
        hit.line,
        hit.time or "",
        hit.section or "",
        hit.before,
        hit.text,
        hit.after,
        " ".join(hit.words),
        hit.sounds_like or "",
        round(hit.probability, 3),
        hit.tier,
        hit.language,
        "",
    ]


def is_header(start: bytes) -> bool:
    """Excel may have saved it again with semicolons, and a user may have added columns at the end."""
    first_columns = list(_COLUMNS)[: list(_COLUMNS).index("probability") + 1]
    return ",".join(first_columns).encode() in start.partition(b"\n")[0].replace(b";", b",")


def as_csv(hits: Sequence[Hit]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for hit in hits:
        writer.writerow(spreadsheet(cell) if isinstance(cell, str) else cell for cell in _cells(hit))
    # Without the byte order mark, Excel garbles accents.
    return text.getvalue().encode("utf-8-sig")


def as_workbook(hits: Sequence[Hit]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        # As text, so that a cell stays text when it is edited, and a note may start with a dash.
        text = workbook.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        number = workbook.add_format({"valign": "top"})
        marked = workbook.add_format({"bold": True, "font_color": "#9c0006"})
        header = workbook.add_format({"bold": True, "bottom": 1, "bg_color": "#eeeeee"})
        sheet = workbook.add_worksheet(NAME)
        for column, (name, width) in enumerate(_COLUMNS.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, name, header)
        for row, hit in enumerate(hits, 1):
            for column, cell in enumerate(_cells(hit)):
                if not isinstance(cell, str):
                    sheet.write_number(row, column, cell, number)
                elif cell:
                    sheet.write_string(row, column, terminal(cell), text)
                else:
                    sheet.write_blank(row, column, None, text)
            runs = [run for piece, is_marked in pieces(hit) for run in [marked] * is_marked + [piece]]
            if len(runs) > 2:  # or the marked word is all of it
                sheet.write_rich_string(row, list(_COLUMNS).index("text"), *runs, text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(hits), len(_COLUMNS) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
    return content.getvalue()

"""A study's tables, as markdown and as JSON."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.escaping import markdown, terminal
from bench.report.grid import Grid, as_markdown, change, figure, interval, p_value
from bench.report.notes import HOW_TO_GET_TESTS
from bench.results import edits, files, layout, machine
from bench.running.recipes import Recipe
from bench.studies.ablation.study import Record
from bench.wording import counted

FORMAT = 2
_METHOD = (
    "Each row is compared with the first of its table by a paired test over texts and seeds. A change's "
    "interval and its p are both corrected for the table's other rows."
)
_ONE_DRAW = f"A row without a p is one draw of training, or is compared with one. {HOW_TO_GET_TESTS}"


def _with_spread(row: Record, measure: str) -> str:
    spread = f" ± {figure(row[f'{measure}_sd'])}" if f"{measure}_sd" in row else ""
    return figure(row[measure]) + spread


def _cells(table: Record, row: Record) -> dict[str, str]:
    cells = {"variant": row["name"], "P": _with_spread(row, "precision"), "R": _with_spread(row, "recall")}
    cells[f"{table['f1_name']} (95%)"] = f"{_with_spread(row, 'f1')} {interval(row['f1_ci'])}"
    first, *others = table["rows"]
    if any("p" in other for other in others):
        is_tested = "p" in row and row is not first
        cells["change (95%)"] = change(row["change"], row["change_ci"]) if is_tested else ""
        cells["p"] = p_value(row["p"]) if is_tested else ""
    if table["seeds"] > 1:
        cells["each seed"] = ", ".join(map(figure, row["f1_by_seed"]))
    if any("expert_shares" in other for other in table["rows"]):
        shares = [share for of_seed in row.get("expert_shares", ()) for share in of_seed]
        cells["an expert's share"] = f"{min(shares):.1%} to {max(shares):.1%}" if shares else ""
    if any(other["reported"] for other in table["rows"]):
        cells["reported"] = str(row["reported"] or "")
    return cells


def _about(table: Record) -> Iterator[str]:
    yield f"{counted(table['n'], table['part'] + ' text')} of {table['corpus']}."
    yield from table["limits"]
    if encoder := table["rows"][0].get("encoder"):
        yield f"The encoder is {encoder}."
    if table["seeds"] > 1:
        yield f"Each row is the mean over {table['seeds']} seeds, ± their standard deviation."
    if any("f1" in row and "p" not in row for row in table["rows"]):
        yield _ONE_DRAW
    if any("expert_shares" in row for row in table["rows"]):
        yield "An expert's share is of the router's choices: the least and the most, over all seeds."
    yield table["note"]


def _section(table: Record) -> str:
    if unfinished := [row for row in table["rows"] if row["status"] != "ok"]:
        body = "\n".join(markdown(f"- {r['name']}: {r['status']}. {r['reason']}") for r in unfinished)
    else:
        rows = [_cells(table, row) for row in table["rows"]]
        body = as_markdown(
            Grid.of_texts(list(rows[0]), [list(row.values()) for row in rows]), with_caption=False
        )
    return f"## {markdown(table['title'])}\n\n{markdown(' '.join(_about(table)).strip())}\n\n{body}"


def _stem(locator: str) -> str:
    return f"ablation-{layout.file_name(locator)}"


def _heading(locator: str) -> str:
    return f"# Ablation of {markdown(locator)}"


def require_ours(folder: Path, locator: str) -> None:
    """Checked before the fits too."""
    files.require_ours(
        layout.find(folder, f"{_stem(locator)}.json"), f'"locator": {json.dumps(locator)}'.encode()
    )
    files.require_ours(layout.find(folder, f"{_stem(locator)}.md"), _heading(locator).encode())


def text(base: Recipe, tables: Sequence[Record], flags: Sequence[str]) -> str:
    """`flags` are those that the command had, besides the ones that `base` knows."""
    parts = [_heading(base.runs)]
    if not base.label:  # no command ablates something that was given from Python
        settings = [word for text in base.assignments for word in ("--set", f"{base.locator}.{text}")]
        command = ["punbench", "ablate", "--locator", base.locator, "--preset", base.preset.name]
        parts.append("    " + terminal(shlex.join([*command, *settings, *flags])))
    return "\n\n".join([*parts, _METHOD, *map(_section, tables)]) + "\n"


def _opening(page: str) -> list[str]:
    """Its heading and its command."""
    return page.splitlines()[:3]


def write(folder: Path, base: Recipe, tables: Sequence[Record], page: str) -> None:
    """An earlier study of this locator that asked something else is kept as a copy."""
    require_ours(folder, base.runs)
    stored = {"format": FORMAT, "locator": base.runs, "preset": base.preset.name}
    stored |= {"environment": machine.environment(), "tables": tables}
    stem = _stem(base.runs)
    earlier = {ending: layout.find(folder, stem + ending) for ending in (".md", ".json")}
    if earlier[".md"].is_file() and _opening(earlier[".md"].read_text("utf-8", "replace")) != _opening(page):
        edits.set_aside(folder, [stem + ending for ending, path in earlier.items() if path.is_file()])
    edits.write(folder, {f"{stem}.json": files.json_bytes(stored, 1), f"{stem}.md": page.encode()})

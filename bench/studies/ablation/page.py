"""A study's tables, as markdown and as JSON."""

import shlex
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.escaping import markdown
from bench.report.grid import change, grid, p_value, with_interval
from bench.results import edits, files, machine
from bench.running.recipes import Recipe
from bench.studies.ablation.study import Record
from bench.wording import counted

FORMAT = 1
_METHOD = (
    "Each row is compared with the first of its table by a paired test. A change's interval "
    "and its p are both corrected for the table's other rows. "
    "The tests and the 95% intervals cover the choice of texts, not of seeds."
)


def _cells(table: Record, row: Record) -> dict[str, str]:
    cells = {"variant": row["name"], "P": f"{row['precision']:.3f}", "R": f"{row['recall']:.3f}"}
    cells[f"{table['f1_name']} (95%)"] = with_interval(row["f1"], row["f1_ci"])
    is_first = row is table["rows"][0]
    cells["change (95%)"] = "" if is_first else change(row["change"], row["change_ci"])
    cells["p"] = "" if is_first else p_value(row["p"])
    if table["seeds"] > 1:
        cells["each seed"] = ", ".join(f"{f1:.3f}" for f1 in row["f1_by_seed"])
        cells["standard deviation"] = f"{statistics.stdev(row['f1_by_seed']):.3f}"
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
        yield f"Each row is the mean over {table['seeds']} seeds."
    if any("expert_shares" in row for row in table["rows"]):
        yield "An expert's share is of the router's choices: the least and the most, over all seeds."
    yield table["note"]


def _section(table: Record) -> str:
    if unfinished := [row for row in table["rows"] if row["status"] != "ok"]:
        body = "\n".join(markdown(f"- {r['name']}: {r['status']}. {r['reason']}") for r in unfinished)
    else:
        rows = [_cells(table, row) for row in table["rows"]]
        body = grid(list(rows[0]), [list(row.values()) for row in rows])
    return f"## {table['title']}\n\n{markdown(' '.join(_about(table)).strip())}\n\n{body}"


def require_ours(folder: Path, locator: str) -> None:
    """Checked before the fits too."""
    files.require_ours(folder / f"ablation-{locator}.json", f'"locator": "{locator}"'.encode())
    files.require_ours(folder / f"ablation-{locator}.md", f"# Ablation of {locator}".encode())


def write(folder: Path, base: Recipe, tables: Sequence[Record], flags: Sequence[str]) -> str:
    """Returns the markdown. `flags` are those that the command had, besides the ones that `base` knows."""
    require_ours(folder, base.locator)
    settings = [word for text in base.assignments for word in ("--set", f"{base.locator}.{text}")]
    command = ["punbench", "ablate", "--locator", base.locator, "--preset", base.preset.name]
    opening = f"# Ablation of {base.locator}\n\n    {shlex.join([*command, *settings, *flags])}\n\n{_METHOD}"
    text = "\n\n".join([opening, *map(_section, tables)]) + "\n"
    stored = {"format": FORMAT, "locator": base.locator, "preset": base.preset.name}
    stored |= {"environment": machine.environment(), "tables": tables}
    stem = f"ablation-{base.locator}"
    edits.write(folder, {f"{stem}.json": files.json_bytes(stored, 1), f"{stem}.md": text.encode()})
    return text

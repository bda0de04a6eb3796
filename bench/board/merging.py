"""The rows of several folders in one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from bench import UsageError
from bench.board.writer import NewRow, Render, Writer
from bench.results import speed_records, store
from bench.results.gold import Gold
from bench.results.locking import locked
from bench.results.store import Run
from bench.wording import counted


def _require_alike(runs: Sequence[Run]) -> None:
    for run in runs[1:]:
        for key in ("preset", "part"):
            if run.results[key] != runs[0].results[key]:
                raise UsageError(
                    f"{runs[0].folder} holds the {key} '{runs[0].results[key]}', and {run.folder} "
                    f"'{run.results[key]}'. Their rows cannot stand in one table. Run one again with --{key}."
                )


def _keys(runs: Sequence[Run]) -> dict[str, Gold]:
    """For each corpus, the key of the newest format. Any other key of that name must be of the same texts."""
    keys: dict[str, Gold] = {}
    first_in: dict[str, Path] = {}
    for run in runs:
        for gold in map(run.gold, run.corpora):
            other = keys.setdefault(gold.name, gold)
            folder = first_in.setdefault(gold.name, run.folder)
            if (gold.digest, gold.test_digest, gold.metric) != (
                other.digest,
                other.test_digest,
                other.metric,
            ):
                raise UsageError(
                    f"The rows of {gold.name} in {run.folder} were scored on other texts than those in "
                    f"{folder}, or learned from others. Run them again with the same corpus and flags."
                )
            if gold.format > other.format:
                keys[gold.name] = gold
    return keys


def _answers(new: NewRow) -> list[list[tuple[object, ...]]]:
    return [[(list(found.marked), found.answer, found.has_pun) for found in seed] for seed in new.by_seed]


def _to_keep(one: NewRow, other: NewRow) -> NewRow | None:
    """Of two rows with one name, the one that makes the other needless, if either does."""
    for kept, needless in ((one, other), (other, one)):
        if _answers(kept)[: len(needless.by_seed)] == _answers(needless):  # one that failed has no seed
            return kept
    for kept, needless in ((one, other), (other, one)):
        if needless.row.get("published"):
            return kept
    return None


def _rows(runs: Sequence[Run]) -> list[NewRow]:
    keys = _keys(runs)
    rows: dict[tuple[str, str], NewRow] = {}
    first_in: dict[tuple[str, str], Path] = {}
    for run in runs:
        for row in run.rows:
            place = row["locator"], row["corpus"]
            own_key = run.gold(row["corpus"])
            key = own_key if own_key.format == keys[own_key.name].format else keys[own_key.name]
            new = NewRow(row, key, run.predictions(row))
            folder = first_in.setdefault(place, run.folder)
            if not (kept := _to_keep(rows.get(place, new), new)):
                raise UsageError(
                    f"{folder} and {run.folder} both have {row['locator']} on {row['corpus']}, with "
                    "different answers. Run one of them again under another name, with --tag or --name."
                )
            rows[place] = kept
    return list(rows.values())


def merge(folders: Sequence[Path], out: Path, tell: Callable[[str], None], render: Render | None) -> bool:
    """`out` may be new, or one of the `folders`, or any other folder of results, whose rows then stay.

    Returns whether its pages were rendered.
    """
    sources = [out, *folders] if store.has_results(out) else folders
    runs = [store.read(folder) for folder in {folder.resolve(): folder for folder in sources}.values()]
    _require_alike(runs)
    if not (rows := _rows(runs)):
        raise UsageError("These folders have no row. Name those that `punbench run` wrote.")
    writer = Writer(out, runs[0].results["preset"], [], tell, render, ran_here=False)
    writer.check([], rows)
    with locked(out):
        for run in runs:
            if run.folder.resolve() != out.resolve():
                speed_records.add_missing(out, speed_records.read_all(run.folder))
    writer.add(rows)
    tell(f"{counted(len(rows), 'row')} from {counted(len(runs), 'folder')}.")
    return writer.rendered

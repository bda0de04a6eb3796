"""What a new row may take the place of. Whatever goes is named, so that the command can tell the user."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from bench import UsageError
from bench.results import layout, store
from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Row
from bench.results.store import Run
from bench.wording import counted, listed


def _give_up(run: Run, unwanted: Callable[[Row], bool], why: str) -> list[str]:
    lost = [row for row in run.rows if unwanted(row) and row["status"] == "ok"]
    run.drop(unwanted)
    if not lost:
        return []
    names = listed({row["locator"] for row in lost})
    corpora = listed({row["corpus"] for row in lost})
    return [f"{counted(len(lost), 'row')} {why}: {names} on {corpora}"]


def _is_disposable(folder: Path) -> bool:
    """The folders that a run without --out goes to."""
    path = folder.resolve()
    return path in {store.latest(dev, sample).resolve() for dev in (False, True) for sample in (False, True)}


def make_room(
    folder: Path, preset: str, golds: Sequence[Gold], replacing: Sequence[str]
) -> tuple[Run, list[str]]:
    """The folder as a run may add to it, with one preset, one part, and one set of texts in each table.

    A default folder gives up what does not fit, though never its test rows for a trial. Any other is refused,
    unless the rows that do not fit are among the locators that the run is `replacing`.
    """
    part = golds[0].source.part if golds else "test"
    empty = Run.empty(folder, preset, part)
    run = store.read(folder) if store.has_results(folder) else empty
    disposable = _is_disposable(folder) and (part == "test" or run.results["part"] == part)
    lost = []
    if not run.holds(preset, part):
        key = "preset" if run.results["preset"] != preset else "part"
        held = f"the {key} '{run.results[key]}'"
        if not disposable:
            raise UsageError(f"{folder} holds {held}, not '{empty.results[key]}'. Name another with --out.")
        lost += _give_up(run, lambda row: True, f"of {held}")
        run.results = empty.results
    changed = {g.name for g in golds if g.name in run.corpora and run.gold(g.name).digest != g.digest}
    for row in run.rows:
        if row["corpus"] in changed and row["locator"] not in replacing and not disposable:
            raise UsageError(
                f"{folder} has {row['locator']} on another version of {row['corpus']}. "
                "Run that locator again too, or name another folder with --out."
            )
    lost += _give_up(run, lambda row: row["corpus"] in changed, "on other texts under the same name")
    return run, lost


def note_rerun(run: Run, row: Row) -> bool:
    """Put an attempt without a score beside its earlier self, if that has one."""
    old = run.row(row["locator"], row["corpus"])
    if old is None or old["status"] != "ok":
        return False
    old["rerun"] = {"status": row["status"], "reason": row["reason"], "signature": row["signature"]}
    return True


def _is_failed_try(earlier: Row, row: Row) -> bool:
    """It has another name where the model that answers is not the one asked for."""
    is_same_run = all(earlier.get(field) == row.get(field) for field in ("corpus", "runs", "flags"))
    return earlier["status"] != "ok" and "flags" in row and is_same_run


def _with_held_breakdowns(new: Gold, held: Gold) -> Gold:
    """A key for the same texts keeps each breakdown that the folder has."""
    kept = [tag for tag in held.breakdowns if tag not in new.breakdowns]
    if not kept or [text.id for text in held.texts] != [text.id for text in new.texts]:
        return new
    titles = {**held.breakdowns, **new.breakdowns}
    texts = []
    for before, text in zip(held.texts, new.texts, strict=True):
        values = dict(zip(held.breakdowns, before.tags, strict=False))
        values |= zip(new.breakdowns, text.tags, strict=False)
        texts.append(text._replace(tags=[values.get(tag) for tag in titles]))
    asked = [name for key in (held, new) for name in key.source.breakdown.split(",") if name]
    source = replace(new.source, breakdown=",".join(dict.fromkeys(asked)))
    return replace(new, source=source, texts=texts, breakdowns=titles)


def place(run: Run, row: Row, gold: Gold, by_seed: Sequence[Sequence[Prediction]]) -> list[str]:
    """Put a row in place of its earlier self. One without a score never takes the place of one with."""
    if row["status"] != "ok" and note_rerun(run, row):
        return []
    old = run.row(row["locator"], row["corpus"])
    if gold.name in run.corpora:
        gold = _with_held_breakdowns(gold, run.gold(gold.name))
    run.drop(lambda other: _is_failed_try(other, row))
    run.put(row, gold, by_seed)
    if old is None or old["status"] != "ok":
        return []

    unchanged = [name for name in layout.prediction_files(row) if run.saved(name) == run.unsaved[name]]
    if row["texts_per_s"] is None and unchanged == layout.prediction_files(row):
        row["texts_per_s"] = old["texts_per_s"]  # stored replies are not timed again
    first, *later = layout.prediction_files(old)
    where = f"{old['locator']} on {old['corpus']}"
    if first not in unchanged:
        return [where + (f", which had an F1 of {old['f1']:.3f}" if old.get("f1") else "")]
    if not set(later) <= set(unchanged):
        return [f"the {old['seeds']} seeds of {where}"]
    return []

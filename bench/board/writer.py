"""Adding rows to a folder, so that nothing in it is lost or replaced without a word."""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bench import UsageError
from bench.board import replacing
from bench.results import edits, history, layout, machine, published, speed_records, store
from bench.results.gold import Gold
from bench.results.locking import locked
from bench.results.predictions import Prediction
from bench.results.row import Row, Scores
from bench.results.store import Run
from bench.scoring.table import Table, score_all
from locators.external import describe_error

# The files to save with the rows. The flag is false while more rows are to come, so that slow work can wait.
Render = Callable[[Run, Sequence[Table], bool], Mapping[str, bytes]]
# Storing rows scores the whole folder again, so it may take only this share of a run's time.
_SHARE_FOR_STORING = 0.03


class NewRow(NamedTuple):
    """A row without its scores, and its predictions for each seed."""

    row: Row
    gold: Gold
    by_seed: Sequence[Sequence[Prediction]]


def _require_distinct(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in sorted(names):
        if (other := seen.setdefault(name.casefold(), name)) != name:
            raise UsageError(
                f"{other} and {name} would be one file on Windows and macOS. Rename one of them."
            )


def _without_scores(results: Mapping[str, Any]) -> dict[str, Any]:
    rows = {}
    for row in results["rows"]:
        given = {name: value for name, value in row.items() if name not in Scores.__annotations__}
        rows[row["corpus"], row["locator"]] = json.loads(json.dumps(given))
    return {**results, "rows": rows}


def _is_up_to_date(run: Run) -> bool:
    """Whether the folder has these very rows already, with their pages. Then nothing is scored again."""
    if run.is_older or not edits.are_current(run.folder):
        return False
    if not all((run.folder / name).is_file() for name in ("leaderboard.md", "summary.png")):
        return False  # a run that was cut short drew no pictures
    is_same = _without_scores(run.results) == _without_scores(store.read(run.folder).results)
    return is_same and all(content == run.saved(name) for name, content in run.unsaved.items())


@dataclass
class Writer:
    """One command's changes to a folder. `names` are all the rows that the command will add.

    `tables` are the folder's, once the last rows are stored. There are none if nothing changed.
    """

    folder: Path
    preset: str
    names: Sequence[str]
    tell: Callable[[str], None]
    render: Render | None = None
    ran_here: bool = True
    rendered: bool = True
    tables: Sequence[Table] = ()
    _unplaced: list[NewRow] = field(default_factory=list)
    _previous: Path | None = None
    _not_before: float = 0

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._not_before

    def check(
        self, planned: Sequence[tuple[str, Gold, int]], ready: Sequence[NewRow], inputs: Sequence[Path] = ()
    ) -> None:
        """Refuse the folder before any work. Each of `planned` is a row's name, table and number of seeds."""
        wanted = [*planned, *((new.row["locator"], new.gold, len(new.by_seed)) for new in ready)]
        golds = [gold for _, gold, _ in wanted]
        targets = layout.rendered_files(gold.name for gold in golds)
        for name, gold, seeds in wanted:
            targets |= {layout.gold_file(gold.name), *layout.seed_files(name, gold.name, seeds)}
        with locked(self.folder):
            run, _ = replacing.make_room(self.folder, self.preset, golds, self.names)
            _require_distinct(targets | layout.data_files(run.rows))
            store.require_ours(self.folder, targets, inputs)

    def add(self, new: Sequence[NewRow], last: bool = True) -> None:
        began = time.monotonic()
        scored = [added for added in new if added.row["status"] == "ok"]
        self._unplaced += [added for added in new if added.row["status"] != "ok"]
        with locked(self.folder):
            # Only a row with a score may make the folder give up another preset, or a corpus's old version.
            if scored or not store.has_scores(self.folder):
                golds = [added.gold for added in scored or self._unplaced]
                run, lost = replacing.make_room(self.folder, self.preset, golds, self.names)
            else:
                run, lost = store.read(self.folder), []
            for added in scored:
                lost += replacing.place(run, *added)
            if not (
                scored or any(run.holds(self.preset, added.gold.source.part) for added in self._unplaced)
            ):
                return
            self._place_unscored(run)
            is_ours = any(not (added.row.get("published") or added.row.get("outside")) for added in new)
            if is_ours and self.ran_here:
                run.results["environment"] = machine.environment()
            if any(added.row.get("published") for added in new):
                speed_records.copy(published.folder(run.results["part"]), self.folder, "published-")
            if not (self.render and self.ran_here and _is_up_to_date(run)):
                self._save(run, lost, last)
        self._not_before = began + (time.monotonic() - began) / _SHARE_FOR_STORING

    def _place_unscored(self, run: Run) -> None:
        waiting = self._unplaced
        self._unplaced = []
        for added in waiting:
            if added.gold.name in run.corpora and run.gold(added.gold.name).digest != added.gold.digest:
                replacing.note_rerun(run, added.row)
                self._unplaced.append(added)
            else:
                replacing.place(run, *added)

    def _save(self, run: Run, lost: Sequence[str], last: bool) -> None:
        tables = score_all(run)
        try:
            if self.render:
                run.unsaved |= self.render(run, tables, last)
            self.rendered = True
        except Exception as error:  # the rows are worth hours, and can be rendered again in seconds
            self.rendered = False
            self.tell(f"The rows are stored, but could not be rendered: {describe_error(error)}")
        if lost and not self._previous:
            self._previous = history.keep(self.folder)
        run.save()
        if last:
            self.tables = tables
        for what in lost:
            self.tell(f"Replaced {what}.")
        if lost:
            self.tell(f"The folder as it was is kept in {self._previous}")

    def any_failed(self, rows: Sequence[Row]) -> bool:
        """A skip counts only where it left an earlier score standing."""
        run = store.read(self.folder)
        earlier = (run.row(row["locator"], row["corpus"]) for row in rows if row["status"] == "skipped")
        return any(row["status"] == "failed" for row in rows) or any(r and "rerun" in r for r in earlier)

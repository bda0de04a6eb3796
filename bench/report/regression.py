"""The regression report: what changed between two folders, and whether it should stop a merge."""

import statistics
from dataclasses import dataclass
from typing import cast

from bench.escaping import markdown
from bench.report import grid, notes
from bench.report.throughput import Throughput
from bench.results.row import SERVER, Row
from bench.results.store import Run
from bench.scoring import measures, paired, stats
from bench.scoring.repeats import Fits
from bench.scoring.table import line_of


@dataclass(frozen=True)
class RowChange:
    """`figures` are the table's cells from the base F1 to the throughput."""

    corpus: str
    locator: str
    verdict: str
    fails: bool = False
    figures: tuple[str, ...] = ("",) * 7

    @property
    def compared(self) -> bool:
        return any(self.figures)


@dataclass(frozen=True)
class Comparison:
    """A drop in F1 fails if it is above `tolerance` and significant. `speed_tolerance` is a share.

    A row with an encoder moves from one processor to another, so it can have a `neural_tolerance`.
    """

    base: Run
    new: Run
    tolerance: float
    speed_tolerance: float | None = None
    neural_tolerance: float | None = None

    def changes(self) -> list[RowChange]:
        base, new = ({(r["corpus"], r["locator"]): r for r in run.rows} for run in (self.base, self.new))
        return [self._change(*key, base.get(key), new.get(key)) for key in base | new]

    def exit_status(self, changes: list[RowChange]) -> int:
        """A gate that checked nothing has not passed."""
        return int(any(change.fails for change in changes) or not any(change.compared for change in changes))

    def _change(self, corpus: str, locator: str, old: Row | None, new: Row | None) -> RowChange:
        if new is None:
            return RowChange(corpus, locator, "vanished", fails=True)
        if rerun := new.get("rerun"):
            return RowChange(corpus, locator, f"rerun {rerun['status']}: {rerun['reason']}", fails=True)
        had_score = old is not None and old["status"] == "ok"
        if new["status"] != "ok":
            verdict = f"{new['status']}: {new.get('reason', '')}"
            return RowChange(corpus, locator, verdict, fails=new["status"] == "failed" or had_score)
        if old is None or not had_score:
            return RowChange(corpus, locator, "new")
        golds = self.base.gold(corpus), self.new.gold(corpus)
        if len({(gold.metric, gold.test_digest) for gold in golds}) > 1:
            return RowChange(corpus, locator, "not comparable: scored on different texts")
        return self._scored(corpus, locator, old, new)

    def _scored(self, corpus: str, locator: str, old: Row, new: Row) -> RowChange:
        gold = self.base.gold(corpus)
        by_id = [{found.id: found for found in seed} for seed in self.new.predictions(new)]
        both = self.base.predictions(old), [[seed[text.id] for text in gold.texts] for seed in by_id]
        # The question is whether these very answers got worse, so both rows count as fixed.
        rows = [Fits(by_seed) for by_seed in both]
        measure = "detection_f1" if line_of(old, both[0]).only_detects else "f1"
        first_seeds = (measures.ALL[measure].counts(gold, by_seed[0]) for by_seed in both)
        was_right, is_right = (counts.min(-1) == counts.max(-1) for counts in first_seeds)
        before, after = (
            statistics.fmean(measures.value(measure, gold, seed) for seed in row) for row in both
        )
        test = cast(paired.Change, paired.changes(gold, rows, 0, measure=measure)[1])
        speed, too_slow = self._speed(old, new)
        figures = (
            grid.figure(before),
            grid.figure(after),
            grid.change(test.change, test.change_ci),
            grid.p_value(test.p),
            str((is_right & ~was_right).sum()),
            str((was_right & ~is_right).sum()),
            speed,
        )
        verdict = "ok"
        neural = self.neural_tolerance if old.get("encoder") else None
        if test.p < stats.ALPHA and abs(test.change) > (self.tolerance if neural is None else neural):
            verdict = "better" if test.change > 0 else "regression"
        if too_slow:
            verdict = "regression, and slower" if verdict == "regression" else "slower"
        return RowChange(corpus, locator, verdict, too_slow or verdict == "regression", figures)

    def _speed(self, old: Row, new: Row) -> tuple[str, bool]:
        """The change in throughput, and whether it fails. Only like hardware, timed alike, can fail."""
        if SERVER in (old["device"], new["device"]):
            return "a server's, not compared", False
        gpu = new["device"] != "cpu"
        was, now = Throughput(self.base).of(old, gpu), Throughput(self.new).of(new, gpu)
        figures = was.texts_per_s if was else None, now.texts_per_s if now else None
        alike = bool(was and now and was.method == now.method)
        if not (alike or old.get("published") or new.get("published")):
            figures = old["texts_per_s"], new["texts_per_s"]
            alike = old.get("device_name") == new.get("device_name")
        if not (figures[0] and figures[1]):
            return "not measured", False
        change = figures[1] / figures[0] - 1
        if not alike:
            return f"{change:+.0%}, other hardware", False
        return f"{change:+.0%}", self.speed_tolerance is not None and -change > self.speed_tolerance

    def report(self, changes: list[RowChange]) -> str:
        failing = sum(change.fails for change in changes)
        apart = sum(change.verdict.startswith("not comparable") for change in changes)
        summary = f"**{failing} of {len(changes)} rows fail.**" if failing else "**No regression.**"
        if not any(change.compared for change in changes):
            summary = f"**No row could be compared.** {summary if failing else ''}".strip()
        if apart:
            summary += f" {apart} of {len(changes)} rows are not comparable, and were not checked."
        presets = [markdown(run.results["preset"]) for run in (self.base, self.new)]
        if presets[0] != presets[1]:
            summary += " The presets differ: {} and {}.".format(*presets)
        titles = {name: notes.title(run.gold(name)) for run in (self.base, self.new) for name in run.corpora}
        header = ["corpus", "locator", "base F1", "new F1", "change (95%)", "p", "fixed", "broken", "texts/s"]
        rows = [
            [titles[c.corpus], c.locator, *c.figures, f"FAIL: {c.verdict}" if c.fails else c.verdict]
            for c in sorted(changes, key=lambda change: not change.fails)
        ]
        speed = "Throughput is not gated."
        if self.speed_tolerance is not None:
            speed = f"On like hardware, so does a loss of more than {self.speed_tolerance:.0%} in throughput."
        allowed = f"{self.tolerance:g}"
        if self.neural_tolerance is not None:
            allowed += f" ({self.neural_tolerance:g} for a neural row)"
        rule = (
            f"A row fails if it failed or vanished, if a rerun gave no score, or if its F1 fell by more than "
            f"{allowed} with p < {stats.ALPHA} in a paired test. {speed} Each row is tested by itself. "
            "F1 is the mean over its seeds. "
            "Fixed and broken count texts that are wholly right with the first seed."
        )
        table = grid.Grid.of_texts([*header, "verdict"], rows, text=(0, 1, len(header)))
        return "\n\n".join(["## Regression report", summary, grid.as_markdown(table), rule])

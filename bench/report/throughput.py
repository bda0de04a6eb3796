"""Which speed figure stands beside a row."""

from collections import defaultdict
from typing import NamedTuple

from bench.results import speed_records as records
from bench.results.row import SERVER, Row
from bench.results.store import Run
from bench.scoring.measures import has_plain_texts
from locators.registry import LOCATORS

_OF_SERVER = "A server's speed, with the network and any waits, timed during the run"


class Figure(NamedTuple):
    """`method` says on what and how it was timed. Figures compare only if they have the same `device`.

    A rough one has none.
    """

    texts_per_s: float
    method: str
    device: str = ""


def _method(record: records.Record) -> str:
    method = f"{record['device_name']}, by punbench speed"
    if record["random_weights"]:
        method += ", with random weights on made-up texts"
    else:
        method += f" on {record['timed_on']}"
    if record["precision"] in ("bf16", "fp16"):
        method += f", in {record['precision']}"
    return method if record["idle"] else f"{method}, while other work ran"


def _identity(timed: records.Record | Row, language: str, gpu: bool) -> tuple[object, ...]:
    """The recipe says what ran, so rows that differ only in their tag or threshold share a figure."""
    return timed["locator"].partition("@")[0], timed.get("recipe"), language, gpu


def during_the_run(row: Row) -> str:
    return f"{row.get('device_name', row['device'])}, timed once during the run, so only a rough guide"


class Throughput:
    """From `speed` where it has measured the row. Else from the run, unless published or `speed_only`."""

    def __init__(self, run: Run) -> None:
        self._run, self._speed_only = run, run.results.get("speed_only", False)
        usable = [
            record
            for record in records.read_all(run.folder)
            if record["preset"] == run.results["preset"]
            and record["texts_per_s"]
            and not record.get("left_out")  # format 1 also timed locators with a stage switched off
            and (record["idle"] or not self._speed_only)
        ]
        # The first that fits counts: real weights before random ones, and then the newest.
        usable.sort(key=lambda record: (not record["random_weights"], record["date"]), reverse=True)
        self._measured: dict[object, list[records.Record]] = defaultdict(list)
        for record in usable:
            self._measured[_identity(record, record["language"], record["device"] != "cpu")].append(record)

    def _is_the_same_system(self, record: records.Record, row: Row) -> bool:
        """Equal settings are not enough: training can add a stage, and a user's code can change."""
        entry = LOCATORS.get(row.get("runs", ""))
        if entry and not entry.judges:
            return True
        if record["date"] < row.get("date", "") or record["trained_on"] != row.get("trained_on", ""):
            return False
        plain = has_plain_texts(self._run.gold(row["corpus"]))
        if record["plain_texts"] is None:  # format 1 fitted without dev, which some stages need
            known = record["timed_on"] in self._run.corpora
            return known and not plain and not has_plain_texts(self._run.gold(record["timed_on"]))
        return bool(record["trained_on"]) or record["plain_texts"] == plain

    def of(self, row: Row, gpu: bool) -> Figure | None:
        for record in self._measured[_identity(row, self._run.gold(row["corpus"]).language, gpu)]:
            if self._is_the_same_system(record, row):
                return Figure(
                    record["texts_per_s"], _method(record), record["device_name"] if record["idle"] else ""
                )
        if self._speed_only or row.get("published") or row["device"] == SERVER:
            return None
        if row["texts_per_s"] and (row["device"] != "cpu") == gpu:
            return Figure(row["texts_per_s"], during_the_run(row))
        return None

    def timings(self, row: Row | None) -> dict[str, Figure | None]:
        """By where it may have run. A server's speed is kept apart, since it says nothing of this machine."""
        if row and row["device"] == SERVER:
            return {SERVER: Figure(per_s, _OF_SERVER) if (per_s := row["texts_per_s"]) else None}
        return {"CPU": self.of(row, gpu=False), "GPU": self.of(row, gpu=True)} if row else {}

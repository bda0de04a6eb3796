"""Which speed figure stands beside a row."""

from typing import NamedTuple

from bench.results import speed_records as records
from bench.results.row import SERVER, Row
from bench.results.store import Run


class Figure(NamedTuple):
    """`method` says on what and how it was timed."""

    texts_per_s: float
    method: str


def _method(record: records.Record) -> str:
    method = f"{record['device_name']}, by punbench speed"
    if record["random_weights"]:
        method += ", with random weights on made-up texts"
    else:
        method += f" on {record['timed_on']}"
    method += f", in {record['precision']}" * (record["precision"] in ("bf16", "fp16"))
    method += f", without the {' and '.join(record['left_out'])}" * bool(record["left_out"])
    return method + ", while other work ran" * (not record["idle"])


def _identity(timed: records.Record | Row, language: str, gpu: bool) -> tuple[object, ...]:
    """The recipe says what ran, so rows that differ only in their tag or threshold share a figure."""
    return timed["locator"].partition("@")[0], timed.get("recipe"), language, gpu


def during_the_run(row: Row) -> str:
    return f"{row.get('device_name', row['device'])}, timed once during the run, so only a rough guide"


def of_server(row: Row) -> Figure | None:
    """Kept apart from the others, since it says nothing of this machine."""
    if row["device"] != SERVER or not row["texts_per_s"]:
        return None
    return Figure(
        row["texts_per_s"], "A server's speed, with the network and any waits, timed during the run"
    )


class Throughput:
    """From `speed` where it has measured the row. Else from the run, unless published or `speed_only`."""

    def __init__(self, run: Run) -> None:
        self._run, self._speed_only = run, run.results.get("speed_only", False)
        usable = [
            record
            for record in records.read_all(run.folder)
            if record["preset"] == run.results["preset"]
            and record["texts_per_s"]
            and (record["idle"] or not self._speed_only)
        ]
        # The last one counts: real weights before random ones, and then the newest.
        usable.sort(key=lambda record: (not record["random_weights"], record["date"]))
        self._measured = {_identity(r, r["language"], r["device"] != "cpu"): r for r in usable}

    def of(self, row: Row, gpu: bool) -> Figure | None:
        if record := self._measured.get(_identity(row, self._run.gold(row["corpus"]).language, gpu)):
            return Figure(record["texts_per_s"], _method(record))
        if self._speed_only or row.get("published") or row["device"] == SERVER:
            return None
        if row["texts_per_s"] and (row["device"] != "cpu") == gpu:
            return Figure(row["texts_per_s"], during_the_run(row))
        return None

"""A run's folder: results.json, the predictions, and the answer keys that they are scored by."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from filelock import FileLock

from bench import UsageError
from bench.results import files, predictions
from bench.results.gold import Gold
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.results.row import Row, from_format_1

FORMAT = 2
LATEST = Path("reports/latest")
# Every file that rendering may write.
RENDERED = (
    "leaderboard.md",
    "leaderboard.csv",
    "leaderboard.tex",
    "f1.png",
    "throughput.png",
    "false-alarms.png",
)
Decoded = TypeVar("Decoded")


def file_name(name: str) -> str:
    return quote(name, safe="@:=,+", errors="backslashreplace")


def _gold_file(corpus: str) -> str:
    return f"gold/{corpus}.json"


def _prediction_files(row: Row) -> list[str]:
    """The first seed's, then those of any others."""
    folder, name = f"predictions/{row['corpus']}", file_name(row["locator"])
    others = [f"{folder}/seeds/{name}.{seed}.jsonl" for seed in range(1, row.get("seeds", 1))]
    return [f"{folder}/{name}.jsonl", *others] if row["status"] == "ok" else []


def _decode_results(content: bytes) -> dict[str, Any]:
    results = json.loads(content)
    if results["format"] not in (1, FORMAT):
        raise UsageError(f"These results have format {results['format']}, not {FORMAT}. Upgrade punbench.")
    for row in results["rows"]:
        if missing := Row.__required_keys__ - row.keys():
            raise KeyError(min(missing))
        if Path(row["corpus"]).name != row["corpus"] or row["corpus"] == "..":
            raise ValueError("a corpus has a path for a name")
    if results["format"] == 1:
        results |= {"format": FORMAT, "rows": list(map(from_format_1, results["rows"]))}
    return {"preset": results["preset"], "part": "test", "environment": {}} | results


def _in_order(gold: Gold, content: bytes) -> list[Prediction]:
    found = predictions.decode(content)
    by_id = {prediction.id: prediction for prediction in found}
    if len(found) != len(gold.texts) or by_id.keys() != {text.id for text in gold.texts}:
        raise ValueError(f"it must answer each of the table's {len(gold.texts)} texts once")
    for text in gold.texts:
        _, _, marked, answer, scores, _ = by_id[text.id]
        fits = all(0 <= index < text.size for index in marked) and len(scores) in (0, text.size)
        if not (fits and (answer is None or NO_SUCH_WORD <= answer < text.size)):
            raise ValueError(f"the answer to {text.id} does not fit the text")
    return [by_id[text.id] for text in gold.texts]


@dataclass
class Run:
    """Changes wait in `unsaved`, where reading finds them too, until `save`."""

    folder: Path
    results: dict[str, Any]
    unsaved: dict[str, bytes] = field(default_factory=dict)
    _dropped: set[str] = field(default_factory=set)
    _golds: dict[str, Gold] = field(default_factory=dict)

    @property
    def rows(self) -> list[Row]:
        return self.results["rows"]

    @property
    def corpora(self) -> list[str]:
        return list(dict.fromkeys(row["corpus"] for row in self.rows))

    def _read(self, name: str, decode: Callable[[bytes], Decoded]) -> Decoded:
        path = self.folder / name
        try:
            return decode(self.unsaved[name] if name in self.unsaved else path.read_bytes())
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError) as error:
            cause = "missing" if isinstance(error, OSError) else f"damaged ({type(error).__name__}: {error})"
            raise UsageError(f"{path} is {cause}. Restore it, or run again into a new folder.") from None

    def gold(self, corpus: str) -> Gold:
        if corpus not in self._golds:
            self._golds[corpus] = self._read(_gold_file(corpus), Gold.decode)
        return self._golds[corpus]

    def predictions(self, row: Row) -> list[list[Prediction]]:
        """For each seed, the row's predictions in the order of the gold texts."""
        gold = self.gold(row["corpus"])
        return [self._read(name, lambda content: _in_order(gold, content)) for name in _prediction_files(row)]

    def drop(self, unwanted: Callable[[Row], bool]) -> None:
        for row in filter(unwanted, self.rows):
            self._dropped.update(_prediction_files(row), [_gold_file(row["corpus"])])
        self.results["rows"] = [row for row in self.rows if not unwanted(row)]

    def put(self, row: Row, gold: Gold, by_seed: Sequence[Sequence[Prediction]]) -> None:
        """Add a row, in place of its earlier self."""
        self.drop(lambda old: (old["locator"], old["corpus"]) == (row["locator"], row["corpus"]))
        self.rows.append(row)
        if self._golds.get(gold.name) is not gold:
            self._golds[gold.name], self.unsaved[_gold_file(gold.name)] = gold, gold.encode()
        self.unsaved.update(zip(_prediction_files(row), map(predictions.encode, by_seed), strict=True))

    def save(self) -> None:
        files.write_together(self.folder, self.unsaved | {"results.json": files.json_bytes(self.results, 1)})
        kept = {name for row in self.rows for name in (*_prediction_files(row), _gold_file(row["corpus"]))}
        for name in self._dropped - kept:
            (self.folder / name).unlink(missing_ok=True)
        self.unsaved, self._dropped = {}, set()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Held while a folder is read, changed and saved, so that runs can share it."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        files.finish_writing(folder)
        yield


def has_results(folder: Path) -> bool:
    if files.is_half_written(folder):
        with locked(folder):
            pass
    return (folder / "results.json").is_file()


def read(folder: Path) -> Run:
    if not has_results(folder):
        raise UsageError(f"{folder} has no results.json. Name a folder that `punbench run` wrote.")
    run = Run(folder, {})
    run.results = run._read("results.json", _decode_results)
    return run


def read_for(folder: Path, preset: str, golds: Sequence[Gold], replacing: Sequence[str]) -> Run:
    """The folder as a run may add to it: one preset, and one set of texts in each table.

    `reports/latest` gives up what does not fit. Any other folder is refused, unless the rows that do not
    fit are among the locators that the run is `replacing`.
    """
    empty = {"format": FORMAT, "preset": preset, "part": "test", "environment": {}, "rows": []}
    run = read(folder) if has_results(folder) else Run(folder, empty)
    disposable = folder.resolve() == LATEST.resolve()
    if run.results["preset"] != preset:
        if not disposable:
            held = run.results["preset"]
            raise UsageError(f"{folder} holds the preset '{held}', not '{preset}'. Name another with --out.")
        run.drop(lambda row: True)
        run.results = empty
    changed = {g.name for g in golds if g.name in run.corpora and run.gold(g.name).digest != g.digest}
    for row in run.rows:
        if row["corpus"] in changed and row["locator"] not in replacing and not disposable:
            raise UsageError(
                f"{folder} has {row['locator']} on another version of {row['corpus']}. "
                "Run that locator again too, or name another folder with --out."
            )
    run.drop(lambda row: row["corpus"] in changed)
    return run

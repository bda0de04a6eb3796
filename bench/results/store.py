"""A run's folder: results.json, the predictions, and the answer keys that they are scored by."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from filelock import FileLock

from bench import UsageError
from bench.results import edits, files, predictions
from bench.results.gold import Gold
from bench.results.predictions import NO_SUCH_WORD, Prediction
from bench.results.row import Row, from_format_1
from bench.wording import counted, listed

FORMAT = 3
LATEST = Path("reports/latest")
# Every file that rendering may write.
RENDERED = (
    "leaderboard.md",
    "leaderboard.csv",
    "leaderboard.tex",
    "summary.png",
    "f1.png",
    "throughput.png",
    "false-alarms.png",
)
Decoded = TypeVar("Decoded")


def file_name(name: str) -> str:
    return quote(name, safe="@:=,+", errors="backslashreplace")


def _gold_file(corpus: str) -> str:
    return f"gold/{corpus}.json"


def row_files(locator: str, corpus: str, seeds: int) -> list[str]:
    """The answer key, the first seed's predictions, and then those of any others."""
    folder, name = f"predictions/{corpus}", file_name(locator)
    others = [f"{folder}/seeds/{name}.{seed}.jsonl" for seed in range(1, seeds)]
    return [_gold_file(corpus), f"{folder}/{name}.jsonl", *others]


def _prediction_files(row: Row) -> list[str]:
    return row_files(row["locator"], row["corpus"], row.get("seeds", 1))[1:] if row["status"] == "ok" else []


def _files_of(rows: Iterable[Row]) -> set[str]:
    return {name for row in rows for name in (*_prediction_files(row), _gold_file(row["corpus"]))}


def _is_failed_try(earlier: Row, row: Row) -> bool:
    """It has another name where the model that answers is not the one asked for."""
    is_same_run = all(earlier.get(field) == row.get(field) for field in ("corpus", "runs", "flags"))
    return earlier["status"] != "ok" and "flags" in row and is_same_run


def _decode_results(content: bytes) -> dict[str, Any]:
    results = json.loads(content)
    if not (isinstance(results, dict) and "format" in results):
        raise UsageError("It was not written by punbench. Name another folder.")
    if results["format"] not in (1, 2, FORMAT):
        raise UsageError(f"These results have format {results['format']}, not {FORMAT}. Upgrade punbench.")
    for row in results["rows"]:
        if missing := Row.__required_keys__ - row.keys():
            raise KeyError(min(missing))
        if Path(row["corpus"]).name != row["corpus"] or row["corpus"] == "..":
            raise ValueError("a corpus has a path for a name")
    if results["format"] == 1:
        results["rows"] = list(map(from_format_1, results["rows"]))
    return {"preset": results["preset"], "part": "test", "environment": {}} | results


def _in_order(gold: Gold, content: bytes) -> list[Prediction]:
    found = predictions.decode(content)
    by_id = {prediction.id: prediction for prediction in found}
    if len(found) != len(gold.texts) or by_id.keys() != {text.id for text in gold.texts}:
        raise ValueError(f"it must answer each of the table's {len(gold.texts)} texts once")
    for text in gold.texts:
        _, _, marked, answer, scores, _, sounds_like = by_id[text.id]
        fits = all(0 <= index < text.size for index in marked) and len(scores) in (0, text.size)
        fits = fits and (answer is None or NO_SUCH_WORD <= answer < text.size)
        if not (fits and isinstance(sounds_like, str | None)):
            raise ValueError(f"the answer to {text.id} does not fit the text")
    return [by_id[text.id] for text in gold.texts]


@dataclass
class Run:
    """Changes wait in `unsaved`, where reading finds them too, until `save`.

    `replaced` words the scored rows that saving will take away.
    """

    folder: Path
    results: dict[str, Any]
    unsaved: dict[str, bytes] = field(default_factory=dict)
    _dropped: set[str] = field(default_factory=set)
    _golds: dict[str, Gold] = field(default_factory=dict)
    replaced: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return self.results["rows"]

    @property
    def corpora(self) -> list[str]:
        return list(dict.fromkeys(row["corpus"] for row in self.rows))

    @property
    def is_older(self) -> bool:
        """Whether an earlier release was the last to save it."""
        return self.results["format"] < FORMAT

    def row(self, locator: str, corpus: str) -> Row | None:
        return next((row for row in self.rows if (row["locator"], row["corpus"]) == (locator, corpus)), None)

    def holds(self, preset: str, part: str) -> bool:
        return (self.results["preset"], self.results.get("part", "test")) == (preset, part)

    def in_memory(self) -> "Run":
        """A copy that no later change to the folder affects."""
        contents = {name: self._read(name, bytes) for name in _files_of(self.rows)}
        return Run(self.folder, self.results, contents)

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

    def _saved(self, name: str) -> bytes | None:
        return path.read_bytes() if (path := self.folder / name).is_file() else None

    def drop(self, unwanted: Callable[[Row], bool]) -> None:
        self._dropped |= _files_of(filter(unwanted, self.rows))
        self.results["rows"] = [row for row in self.rows if not unwanted(row)]

    def give_up(self, unwanted: Callable[[Row], bool], why: str) -> None:
        if lost := [row for row in self.rows if unwanted(row) and row["status"] == "ok"]:
            names, corpora = (listed({row[key] for row in lost}) for key in ("locator", "corpus"))
            self.replaced.append(f"{counted(len(lost), 'row')} {why}: {names} on {corpora}")
        self.drop(unwanted)

    def note_rerun(self, row: Row) -> bool:
        """Put an attempt without a score beside its earlier self, if that has one."""
        old = self.row(row["locator"], row["corpus"])
        if old is None or old["status"] != "ok":
            return False
        old["rerun"] = {"status": row["status"], "reason": row["reason"], "signature": row["signature"]}
        return True

    def _note_replaced(self, old: Row, contents: dict[str, bytes]) -> None:
        first, *later = (
            name in contents and self._saved(name) == contents[name] for name in _prediction_files(old)
        )
        where = f"{old['locator']} on {old['corpus']}"
        if not first:
            self.replaced.append(where + (f", which had an F1 of {old['f1']:.3f}" if old.get("f1") else ""))
        elif not all(later):
            self.replaced.append(f"the {old['seeds']} seeds of {where}")

    def put(self, row: Row, gold: Gold, by_seed: Sequence[Sequence[Prediction]]) -> None:
        """Add a row, in place of its earlier self. One without a score never takes the place of one with."""
        if row["status"] != "ok" and self.note_rerun(row):
            return
        contents = dict(zip(_prediction_files(row), map(predictions.encode, by_seed), strict=True))
        if (old := self.row(row["locator"], row["corpus"])) and old["status"] == "ok":
            self._note_replaced(old, contents)
            if row["texts_per_s"] is None and all(self._saved(name) == contents[name] for name in contents):
                row["texts_per_s"] = old["texts_per_s"]  # stored replies are not timed again
        self.drop(lambda other: other is old or _is_failed_try(other, row))
        self.rows.append(row)
        self.put_gold(gold)
        self.unsaved |= contents

    def put_gold(self, gold: Gold) -> None:
        if self._golds.get(gold.name) is not gold:
            self._golds[gold.name], self.unsaved[_gold_file(gold.name)] = gold, gold.encode()

    def save(self) -> None:
        kept = _files_of(self.rows)
        require_ours(self.folder, self.unsaved.keys() & {*kept, *RENDERED})
        self.results["format"] = FORMAT
        contents = self.unsaved | {"results.json": files.json_bytes(self.results, 1)}
        if rendered := {name: contents[name] for name in RENDERED if name in contents}:
            contents |= edits.keep(self.folder, rendered)
        changed = {name: content for name, content in contents.items() if content != self._saved(name)}
        if changed or self._dropped - kept:
            files.write_together(self.folder, changed, self._dropped - kept)
        self.unsaved, self._dropped, self.replaced = {}, set(), []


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


def has_scores(folder: Path) -> bool:
    return has_results(folder) and any(row["status"] == "ok" for row in read(folder).rows)


def own_files(folder: Path) -> set[str]:
    """What results.json accounts for. Any other file in the folder is the user's."""
    return (
        {"results.json", edits.RECORD, *RENDERED, *_files_of(read(folder).rows)}
        if has_results(folder)
        else set()
    )


def require_ours(folder: Path, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
    """Refuse to write these files if one of them is the user's, or is among the command's `inputs`."""
    ours = own_files(folder)
    for name in sorted(names):
        if (path := folder / name).exists():
            if any(map(path.samefile, inputs)):
                raise UsageError(f"{path} is the input, and would be written over. Choose another --out.")
            if name not in ours:
                raise files.not_ours(path)


def read_for(folder: Path, preset: str, golds: Sequence[Gold], replacing: Sequence[str]) -> Run:
    """The folder as a run may add to it: one preset, one part, and one set of texts in each table.

    `reports/latest` gives up what does not fit. Any other folder is refused, unless the rows that do not
    fit are among the locators that the run is `replacing`.
    """
    part = golds[0].source.part if golds else "test"
    empty = {"preset": preset, "part": part, "environment": {}, "format": FORMAT, "rows": []}
    run = read(folder) if has_results(folder) else Run(folder, empty)
    disposable = folder.resolve() == LATEST.resolve()
    if not run.holds(preset, part):
        key = "preset" if run.results["preset"] != preset else "part"
        held = f"the {key} '{run.results[key]}'"
        if not disposable:
            raise UsageError(f"{folder} holds {held}, not '{empty[key]}'. Name another with --out.")
        run.give_up(lambda row: True, f"of {held}")
        run.results = empty
    changed = {g.name for g in golds if g.name in run.corpora and run.gold(g.name).digest != g.digest}
    for row in run.rows:
        if row["corpus"] in changed and row["locator"] not in replacing and not disposable:
            raise UsageError(
                f"{folder} has {row['locator']} on another version of {row['corpus']}. "
                "Run that locator again too, or name another folder with --out."
            )
    run.give_up(lambda row: row["corpus"] in changed, "on other texts under the same name")
    return run

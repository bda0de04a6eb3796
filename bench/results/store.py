"""A results folder: results.json, the predictions, and the answer keys that they are scored by."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bench import UsageError
from bench.results import decoding, edits, files, layout, predictions
from bench.results.gold import Gold
from bench.results.locking import locked
from bench.results.predictions import Prediction
from bench.results.row import FORMAT, Row

LATEST = Path("reports/latest")
Decoded = TypeVar("Decoded")
_DAMAGED = (ValueError, KeyError, TypeError, AttributeError, gzip.BadGzipFile, EOFError, zlib.error)


@dataclass
class Run:
    """Changes wait in `unsaved`, where reading finds them too, until `save`."""

    folder: Path
    results: dict[str, Any]
    unsaved: dict[str, bytes] = field(default_factory=dict)
    _dropped: set[str] = field(default_factory=set)
    _dropped_pages: set[str] = field(default_factory=set)
    _golds: dict[str, Gold] = field(default_factory=dict)

    @classmethod
    def empty(cls, folder: Path, preset: str, part: str) -> "Run":
        return cls(folder, {"preset": preset, "part": part, "environment": {}, "format": FORMAT, "rows": []})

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
        return (self.results["preset"], self.results["part"]) == (preset, part)

    def in_memory(self) -> "Run":
        """A copy that no later change to the folder affects."""
        contents = {name: self._read(name, bytes) for name in layout.data_files(self.rows)}
        return Run(self.folder, self.results, contents)

    def _from_disk(self, name: str) -> bytes:
        path = layout.find(self.folder, name)
        return gzip.decompress(path.read_bytes()) if path.suffix == layout.PACKED else path.read_bytes()

    def _read(self, name: str, decode: Callable[[bytes], Decoded]) -> Decoded:
        try:
            return decode(self.unsaved[name] if name in self.unsaved else self._from_disk(name))
        except UsageError as error:
            raise UsageError(f"{layout.find(self.folder, name)}: {error}") from None
        except FileNotFoundError:
            cause = "missing"
        except _DAMAGED as error:
            cause = f"damaged ({type(error).__name__}: {error})"
        raise UsageError(
            f"{layout.find(self.folder, name)} is {cause}. Restore it, or run again into a new folder."
        )

    def saved(self, name: str) -> bytes | None:
        """What the file holds on disk, if it can be read."""
        try:
            return self._from_disk(name)
        except (FileNotFoundError, IsADirectoryError, *_DAMAGED):
            return None

    def gold(self, corpus: str) -> Gold:
        if corpus not in self._golds:
            self._golds[corpus] = self._read(layout.gold_file(corpus), decoding.gold)
        return self._golds[corpus]

    def predictions(self, row: Row) -> list[list[Prediction]]:
        """For each seed, the row's predictions in the order of the gold texts."""
        decode = partial(decoding.answers, self.gold(row["corpus"]))
        return [self._read(name, decode) for name in layout.prediction_files(row)]

    def drop(self, unwanted: Callable[[Row], bool]) -> None:
        self._dropped |= layout.data_files(filter(unwanted, self.rows))
        self._dropped_pages |= {layout.corpus_page(row["corpus"]) for row in self.rows if unwanted(row)}
        self.results["rows"] = [row for row in self.rows if not unwanted(row)]

    def put(self, row: Row, gold: Gold, by_seed: Sequence[Sequence[Prediction]]) -> None:
        """Add a row, in place of its earlier self."""
        old = self.row(row["locator"], row["corpus"])
        self.drop(lambda other: other is old)
        self.rows.append(row)
        self.put_gold(gold)
        self.unsaved |= zip(layout.prediction_files(row), map(predictions.encode, by_seed), strict=True)

    def put_gold(self, gold: Gold) -> None:
        if self._golds.get(gold.name) is not gold:
            self._golds[gold.name] = gold
            self.unsaved[layout.gold_file(gold.name)] = gold.encode()

    def _renamed_for_windows(self) -> dict[str, bytes]:
        names = layout.data_files(self.rows) - self.unsaved.keys()
        as_they_were = [name for name in names if layout.find(self.folder, name) == self.folder / name]
        return {name: self._read(name, bytes) for name in as_they_were if name != layout.portable(name)}

    def _outdated_pages(self) -> set[str]:
        outdated = self._dropped_pages - layout.rendered_files(self.corpora)
        if self.unsaved.keys() & layout.PICTURES:  # they are drawn together
            outdated |= set(layout.PICTURES) - self.unsaved.keys()
        return outdated

    def save(self) -> None:
        data = layout.data_files(self.rows)
        pages = layout.rendered_files(self.corpora) & self.unsaved.keys()
        require_ours(self.folder, pages | (data & self.unsaved.keys()))
        self.results["format"] = FORMAT
        contents = self.unsaved | {layout.RESULTS: files.json_bytes(self.results, 1)}
        outdated = self._outdated_pages()
        if pages or outdated:
            rendered = {name: contents[name] for name in pages}
            contents |= edits.keep(self.folder, rendered, outdated, made_from=contents[layout.RESULTS])
        changed = {name: content for name, content in contents.items() if content != self.saved(name)}
        changed |= self._renamed_for_windows()
        written = {layout.portable(name): content for name, content in changed.items()}
        replaced = {*changed, *outdated, *(self._dropped - data)}
        others = {spelling for name in replaced for spelling in layout.spellings(name)} - written.keys()
        removed = [spelling for spelling in others if (self.folder / spelling).is_file()]
        if written or removed:
            files.write_together(self.folder, written, removed)
        self.unsaved = {}
        self._dropped = set()
        self._dropped_pages = set()


def latest(dev: bool, sample: bool) -> Path:
    """Where a run goes without --out. A trial has a folder of its own, and leaves the test rows alone."""
    return LATEST.with_name(LATEST.name + ("-dev" if dev else "") + ("-sample" if sample else ""))


def has_results(folder: Path) -> bool:
    if files.is_half_written(folder):
        with locked(folder):
            pass
    return (folder / layout.RESULTS).is_file()


def read(folder: Path) -> Run:
    if not has_results(folder):
        raise UsageError(f"{folder} has no results.json. Name a folder that `punbench run` wrote.")
    run = Run(folder, {})
    run.results = run._read(layout.RESULTS, decoding.results)
    return run


def has_scores(folder: Path) -> bool:
    return has_results(folder) and any(row["status"] == "ok" for row in read(folder).rows)


def own_files(folder: Path) -> set[str]:
    """What results.json accounts for. Any other file in the folder is the user's."""
    if not has_results(folder):
        return set()
    run = read(folder)
    return {layout.RESULTS, edits.RECORD, *layout.rendered_files(run.corpora), *layout.data_files(run.rows)}


def require_ours(folder: Path, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
    """Refuse to write these files if one of them is the user's, or is among the command's `inputs`."""
    ours = own_files(folder)
    for name in sorted(names):
        if (path := layout.find(folder, name)).exists():
            if any(given.exists() and path.samefile(given) for given in inputs):
                raise UsageError(f"{path} is the input, and would be written over. Choose another --out.")
            if name not in ours:
                raise files.not_ours(path)

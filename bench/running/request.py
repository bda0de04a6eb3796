"""A run, put together from what the command line or Python asks for."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench import UsageError, UsageWarning
from bench.results import presets, published, store
from bench.results.gold import Gold
from bench.results.presets import Preset
from bench.results.row import Row
from bench.results.sources import Source, load_all
from bench.running import runner, shipped, workers
from bench.running.plan import PlannedRow, plan
from bench.running.recipes import Recipe, recipes
from bench.running.rows import NewRow
from bench.running.workers import Workers
from bench.running.writer import Render, Writer
from bench.scoring.answer_key import gold_of
from corpora import catalog
from corpora.corpus import Corpus, CorpusUnavailable

_MOST_SEEDS = 100
Tell = Callable[[str], None]


@dataclass(frozen=True)
class Request:
    """The flags of `run`. Empty `locators`, `corpora` and `preset` take defaults that `published` changes.

    `given` has classes and instances from Python, by the names of their rows. `loaded` says how Python read
    a corpus, by its name.
    """

    locators: str = ""
    corpora: Sequence[str] = ()
    out: Path = store.LATEST
    given: Mapping[str, object] = field(default_factory=dict)
    loaded: Mapping[str, Source] = field(default_factory=dict)
    preset: str = ""
    assignments: Sequence[str] = ()
    tag: str = ""
    seeds: int = 1
    device: str = "auto"
    lang: str | None = None
    encoding: str = "utf-8"
    jobs: int = 0
    scheduler: str = ""
    force: bool = False
    resume: bool = False
    published: bool = False
    part: str = "test"
    train: str = ""
    sample: int = 0
    folds: int = 0
    columns: str = ""
    skip_bad_rows: bool = False
    breakdown: str = ""

    def __post_init__(self) -> None:
        if not 1 <= self.seeds <= _MOST_SEEDS:
            raise UsageError(f"Cannot run {self.seeds} seeds. Choose from 1 to {_MOST_SEEDS}.")
        if self.force and self.resume:
            raise UsageError("--force runs every job again, and --resume reuses them. Give only one of them.")
        if self.published and (self.sample or self.part != "test"):
            flag = "--sample" if self.sample else "--part dev"
            raise UsageError(f"The published rows are on whole test parts. Leave out {flag} or --published.")

    @property
    def reuse(self) -> runner.Reuse:
        return "none" if self.force else "all" if self.resume else "built-in"

    def reading(self, name: str) -> Source:
        """How a file is read: as the request says, and otherwise as Python loaded it."""
        loaded = self.loaded.get(name, Source(name))
        return Source(
            name,
            self.lang or loaded.language,
            loaded.encoding if self.encoding == "utf-8" else self.encoding,
            columns=self.columns or loaded.columns,
            skip_bad_rows=self.skip_bad_rows or loaded.skip_bad_rows,
            breakdown=self.breakdown or loaded.breakdown,
        )

    def source(self, name: str) -> Source:
        """A corpus to score."""
        if name in catalog.CORPORA:
            # Beside a file, a built-in corpus keeps its own folds. Alone, it refuses others.
            folds = self.folds if set(self.corpora) <= catalog.CORPORA.keys() else 0
            return Source(name, self.lang, self.encoding, folds, self.part, self.sample)
        return replace(
            self.reading(name),
            folds=self.folds,
            part=self.part,
            sample=self.sample,
            test_only=bool(self.train),
        )


@dataclass(frozen=True)
class Planned:
    """`shipped` are the published rows to add, and `notice` says if the samples stand in for the corpora."""

    preset: str
    rows: list[PlannedRow]
    shipped: list[NewRow]
    notice: str
    workers: Workers


@dataclass(frozen=True)
class Done:
    """`rows` are the planned ones as they ended. It is `ok` unless a row or the rendering failed."""

    rows: list[Row]
    shipped: list[Row]
    ok: bool


def _load(
    request: Request, names: Sequence[str], preset: Preset, tell: Tell
) -> tuple[list[tuple[Source, Corpus]], str]:
    try:
        return load_all(list(map(request.source, names)), preset), ""
    except CorpusUnavailable as error:
        if request.corpora or request.published:
            raise
        from corpora.download import HOW_TO_GET

        tell(str(error).removesuffix(HOW_TO_GET))
        notice = "The public corpora could not be had, so this run uses the model-labelled samples."
        samples = load_all(list(map(request.source, catalog.SAMPLES)), preset)
        return samples, f"{notice} {HOW_TO_GET}".replace("`", "")


def _trained_elsewhere(
    request: Request, preset: Preset, wanted: Sequence[Recipe], golds: Sequence[Gold]
) -> tuple[list[Recipe], list[tuple[Corpus, Gold]]]:
    """The answer keys stay those of the corpora themselves, so that the rows share their tables."""
    source = replace(request.reading(request.train), breakdown="")
    other = source.read(preset, needs=())
    for gold in golds:
        if gold.language != other.language:
            mismatch = f"{other.name} is in {other.language}, and {gold.name} in {gold.language}"
            warnings.warn(
                f"{mismatch}. The settings are those for {gold.language}.", UsageWarning, stacklevel=2
            )
    tables = [(gold.source.load(preset, train=other), gold) for gold in golds]
    return [replace(recipe, train=(other.name, source)) for recipe in wanted], tables


@contextmanager
def planned(request: Request, tell: Tell) -> Iterator[Planned]:
    """Everything that can be refused is refused here. The workers last as long as the context."""
    if request.breakdown and set(request.corpora) <= catalog.CORPORA.keys():
        raise UsageError("--breakdown slices by a column of your file. Name one with --corpora.")
    ours = published.read() if request.published else None
    preset = presets.load(request.preset or (ours.results["preset"] if ours else presets.DEFAULT))
    names = request.corpora or (ours.corpora if ours else catalog.DEFAULT)
    wanted, tables, notice = [], [], ""
    if request.locators or request.given or not ours:
        listed = request.locators or ("" if request.given else "all")
        wanted = recipes(
            listed, preset, request.assignments, request.tag, request.device, request.given, request.seeds
        )
        loaded, notice = _load(request, names, preset, tell)
        tables = [(corpus, gold_of(corpus, source)) for source, corpus in loaded]
    elif request.assignments or request.train or request.tag:
        raise UsageError("--published alone runs no locator. Name those to run with --locators.")
    golds = [gold for _, gold in tables]
    if request.train:
        wanted, tables = _trained_elsewhere(request, preset, wanted, golds)
    added = []
    if ours:
        added = shipped.rows(ours, preset.name, names, golds, [recipe.name for recipe in wanted], request.out)
    devices = [request.device, *(recipe.overrides.get("device", "auto") for recipe in wanted)]
    with workers.start(request.jobs, request.scheduler, devices) as pool:
        yield Planned(preset.name, plan(wanted, tables, request.seeds, pool.fingerprint), added, notice, pool)


def carry_out(request: Request, ready: Planned, tell: Tell, render: Render | None = None) -> Done:
    """`render` is called whenever rows are stored. Without it, the folder gets no leaderboard."""
    names = [*(row.recipe.name for row in ready.rows), *(new.row["locator"] for new in ready.shipped)]
    writer = Writer(request.out, ready.preset, names, tell, render)
    rows = runner.store_rows(
        ready.rows, writer, ready.workers, reuse=request.reuse, notice=ready.notice, ready=ready.shipped
    )
    return Done(rows, [new.row for new in ready.shipped], writer.rendered and not writer.any_failed(rows))

"""What the command line or Python asks for, and the locators and corpora that it names."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench import UsageError, UsageWarning
from bench.results import presets, published
from bench.results.gold import Gold
from bench.results.presets import Preset
from bench.results.sources import Source, load_all
from bench.running.recipes import Recipe, recipes
from bench.running.seeds import MOST_REPEATS
from bench.scoring.answer_key import gold_of
from corpora import catalog
from corpora.corpus import Corpus, CorpusUnavailable


@dataclass(frozen=True)
class Request:
    """The flags of `run`. Empty `locators`, `corpora` and `preset` take defaults that `published` changes.
    `destination.aimed` fills in the folder and the `part`, and takes the preset of that folder.

    `given` has classes and instances from Python, by the names of their rows. `loaded` says how Python read
    a corpus, by its name.
    """

    locators: str = ""
    corpora: Sequence[str] = ()
    out: Path | None = None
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
    part: str = ""
    train: Sequence[str] = ()
    sample: int = 0
    folds: int = 0
    columns: str = ""
    skip_bad_rows: bool = False
    breakdown: str = ""

    def __post_init__(self) -> None:
        if not 1 <= self.seeds <= MOST_REPEATS:
            raise UsageError(f"Cannot run {self.seeds} seeds. Choose from 1 to {MOST_REPEATS}.")
        if self.force and self.resume:
            raise UsageError("--force runs every job again, and --resume reuses them. Give only one of them.")
        if self.published and self.sample:
            raise UsageError("The published rows are on whole test parts. Leave out --sample or --published.")
        if self.breakdown and set(self.corpora) <= catalog.CORPORA.keys():
            raise UsageError("--breakdown slices by a column of your file. Name one with --corpora.")

    def _reading(self, name: str) -> Source:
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
        file = replace(self._reading(name), folds=self.folds, part=self.part, sample=self.sample)
        return replace(file, test_only=bool(self.train))

    def training(self, preset: Preset, wanted: list[Recipe]) -> tuple[list[Recipe], Corpus | None]:
        """The recipes as `--train` changes them, and its corpora as one."""
        if not self.train:
            return wanted, None
        from corpora.protocols import combined

        sources = [replace(self._reading(name), breakdown="") for name in self.train]
        texts = combined([source.read(preset, needs=()) for source in sources])
        return [replace(recipe, trained_on=texts.name, train_sources=sources) for recipe in wanted], texts


def _load(
    request: Request, names: Sequence[str], preset: Preset, tell: Callable[[str], None]
) -> tuple[list[tuple[Source, Corpus]], str]:
    try:
        return load_all(list(map(request.source, names)), preset), ""
    except CorpusUnavailable as error:
        if request.corpora or request.published:
            raise
        from corpora.download import HOW_TO_GET

        notice = "The public corpora could not be had, so this run uses the model-labelled samples."
        tell(str(error).removesuffix(HOW_TO_GET) + notice)
        samples = load_all(list(map(request.source, catalog.SAMPLES)), preset)
        return samples, f"{notice} {HOW_TO_GET}".replace("`", "")


def resolve(
    request: Request, tell: Callable[[str], None]
) -> tuple[Preset, list[Recipe], list[tuple[Corpus, Gold]], str]:
    """The preset, the locators, the corpora with their answer keys, and a notice if the samples stand in."""
    ours = published.read(request.part) if request.published else None
    preset = presets.load(request.preset or (ours.results["preset"] if ours else presets.DEFAULT))
    if ours and not (request.locators or request.given):
        if request.assignments or request.train or request.tag:
            raise UsageError("--published alone runs no locator. Name those to run with --locators.")
        return preset, [], [], ""
    listed = request.locators or ("" if request.given else "all")
    wanted = recipes(
        listed, preset, request.assignments, request.tag, request.device, request.given, request.seeds
    )
    names = request.corpora or (ours.corpora if ours else catalog.DEFAULT)
    loaded, notice = _load(request, names, preset, tell)
    wanted, training = request.training(preset, wanted)
    tables = []
    for source, corpus in loaded:
        if training and all(item.example.language != corpus.language for item in training.items):
            mismatch = f"{training.name} is in {training.language}, and {corpus.name} in {corpus.language}"
            warnings.warn(f"{mismatch}. The settings are those for {corpus.language}.", UsageWarning, 2)
        # The answer key stays that of the corpus itself, so that rows trained elsewhere share its table.
        tables.append((source.load(preset, train=training) if training else corpus, gold_of(corpus, source)))
    return preset, wanted, tables, notice

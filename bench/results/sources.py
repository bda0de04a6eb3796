"""A corpus as a run uses it: where it came from, and the folds that the preset scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bench import UsageError
from bench.results.presets import Preset
from corpora import catalog
from corpora.corpus import Corpus
from corpora.languages import language_code


@dataclass(frozen=True)
class Source:
    """`name` is a built-in corpus or a file. All but `part` and `sample` apply to a file alone.

    `folds` and `sample` are 0 where the file's own split, and every test text, are scored. A `test_only`
    file may lack a training part, since its rows learn from another corpus. `breakdown` names the columns to
    slice the scores by, with commas.
    """

    name: str
    language: str | None = None
    encoding: str = "utf-8"
    folds: int = 0
    part: str = "test"
    sample: int = 0
    test_only: bool = False
    columns: str = ""
    skip_bad_rows: bool = False
    breakdown: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", language_code(self.language or "") or None)
        if self.part not in ("test", "dev"):
            raise UsageError(f"Unknown part '{self.part}'. Choose from: test, dev.")

    def read(self, preset: Preset, needs: Sequence[str] | None = None) -> Corpus:
        """With the corpus's own folds. `needs` are the parts that a file's own split must have."""
        if needs is None:
            needs = () if self.folds else ("test",) if self.test_only else ("train", "test")
        return catalog.load(
            self.name,
            folds=preset.folds,
            language=self.language,
            encoding=self.encoding,
            needs=needs,
            columns=self.columns,
            skip_bad_rows=self.skip_bad_rows,
            breakdown=self.breakdown,
        )

    def scored_by(self, preset: Preset, whole: Corpus) -> Corpus:
        """With only the folds that the preset scores. Those of `folds` are all scored."""
        return whole if self.folds else replace(whole, folds=whole.folds[: preset.folds_run])

    def load(self, preset: Preset, every_fold: bool = False, train: Corpus | None = None) -> Corpus:
        """With `train`, the folds have the same test texts, and learn from that corpus."""
        from corpora import protocols

        if self.folds and self.name in catalog.CORPORA:
            raise UsageError(f"--folds cross-validates a file of yours, and {self.name} has its own folds.")
        if self.folds and self.part == "dev":
            raise UsageError(
                f"--folds tests every text of {self.name}, which leaves none for --part dev. Develop on "
                "another file, or leave out --folds, both here and in the final run."
            )
        whole = self.read(preset)
        if self.folds:
            whole = protocols.cross_validated(whole, self.folds)
        corpus = whole if every_fold else self.scored_by(preset, whole)
        unseen = [item.example for item in corpus.folds[0].test] if self.part == "dev" else []
        if self.part == "dev":
            corpus = catalog.on_dev(self.name, corpus)
        if train:
            corpus = protocols.trained_on(corpus, train, avoid=unseen)
        return protocols.sampled(corpus, self.sample) if self.sample else corpus

    @property
    def options(self) -> dict[str, str]:
        """What decides the scored texts, by the name of its flag, for a row's signature."""
        values: dict[str, object] = {}
        if self.name not in catalog.CORPORA:
            values = {"lang": self.language, "encoding": self.encoding != "utf-8" and self.encoding}
            values["columns"] = self.columns
        values |= {"folds": self.folds, "part": self.part != "test" and self.part, "sample": self.sample}
        return {name: str(value) for name, value in values.items() if value}

    @property
    def flags(self) -> list[str]:
        """What must follow `--corpora NAME` to load it again."""
        flags = [word for name, value in self.options.items() for word in (f"--{name}", value)]
        if self.name not in catalog.CORPORA:
            flags += ["--breakdown", self.breakdown] if self.breakdown else []
            flags += ["--skip-bad-rows"] if self.skip_bad_rows else []
        return flags


def load_all(sources: Sequence[Source], preset: Preset) -> list[tuple[Source, Corpus]]:
    loaded = [(source, source.load(preset)) for source in sources]
    for name, count in Counter(corpus.name for _, corpus in loaded).items():
        if count > 1:
            raise UsageError(f"Two corpora would both be named {name}. Rename one of the files.")
    return loaded

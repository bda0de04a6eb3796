"""A corpus as a run uses it: where it came from, and the folds that the preset scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bench import UsageError
from bench.results.presets import Preset
from corpora import catalog
from corpora.corpus import Corpus


@dataclass(frozen=True)
class Source:
    """`name` is a built-in corpus or a file. The other two apply to a file."""

    name: str
    language: str | None = None
    encoding: str = "utf-8"

    def load(self, preset: Preset, every_fold: bool = False) -> Corpus:
        corpus = catalog.load(self.name, folds=preset.folds, language=self.language, encoding=self.encoding)
        return corpus if every_fold else replace(corpus, folds=corpus.folds[: preset.folds_run])

    @property
    def flags(self) -> list[str]:
        """What must follow `--corpora NAME` to load it again."""
        if self.name in catalog.CORPORA:
            return []
        language = ["--lang", self.language] if self.language else []
        return language + (["--encoding", self.encoding] if self.encoding != "utf-8" else [])


def load_all(sources: Sequence[Source], preset: Preset) -> list[tuple[Source, Corpus]]:
    loaded = [(source, source.load(preset)) for source in sources]
    for name, count in Counter(corpus.name for _, corpus in loaded).items():
        if count > 1:
            raise UsageError(f"Two corpora would both be named {name}. Rename one of the files.")
    return loaded

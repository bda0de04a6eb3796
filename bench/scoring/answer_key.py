"""From a corpus to its answer key, and back."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from bench import UsageError
from bench.results import presets
from bench.results.files import digest
from bench.results.gold import Gold, GoldText
from bench.results.presets import Preset
from bench.results.sources import Source
from bench.scoring.answers import participants
from corpora import catalog
from corpora.corpus import Corpus, CorpusError, Fold, Item

# Named one by one, so that a new field of a record voids no cache key.
_HASHED = ("tokens", "language", "gold", "group", "alternatives")


def fold_digest(fold: Fold) -> str:
    parts = (fold.train, fold.dev, fold.test)
    records = ([(i.id, {name: getattr(i.example, name) for name in _HASHED}) for i in part] for part in parts)
    return digest([fold.index, *records])


def _joke(item: Item) -> str:
    return item.twin_of or item.id


def gold_of(corpus: Corpus, source: Source) -> Gold:
    # Where a corpus does not say which texts are twins, a twin is any text of the same group.
    family = _joke if any(item.twin_of for item in corpus.items) else attrgetter("example.group")
    texts = []
    for fold in corpus.folds:
        trained = set(map(family, fold.train))
        for item in corpus.scored(fold):
            example, twin = item.example, family(item) in trained
            known = item.id, fold.index, example.group, len(example.tokens), example.gold, twin
            texts.append(GoldText(*known, item.twin_of, [item.tags.get(tag) for tag in corpus.breakdowns]))
    # The participants never had a dev part.
    teams = participants(corpus) if source.part == "test" else {}
    field = {team: [found.get(text.id) for text in texts] for team, found in teams.items()}
    data = digest([fold_digest(fold) for fold in corpus.folds])
    tested = _test_digest(corpus)
    about = corpus.name, corpus.language, corpus.metric, source
    return Gold(*about, data, tested, texts, field, len(corpus.items), corpus.breakdowns, corpus.skipped)


def _test_digest(corpus: Corpus) -> str:
    return digest(sorted((item.id, item.example.tokens, item.example.gold) for item in corpus.test_items()))


def _readings(source: Source, preset: Preset) -> Iterator[Corpus]:
    """Stored results on dev may be of the first fold's dev part, even where the corpus is cross-validated."""
    from corpora import protocols

    if source.part == "dev":
        whole = replace(source, part="test", sample=0).load(preset)
        if any(item.id in whole.by_id for item in whole.folds[0].dev):
            first_fold = protocols.dev_part(whole)
            yield protocols.sampled(first_fold, source.sample) if source.sample else first_fold
    yield source.load(preset)


def scored_corpus(gold: Gold, preset: str) -> Corpus:
    """A run's folder holds no text, so the corpus is read again, and must be the one that was scored."""
    name = gold.source.name
    try:
        for corpus in _readings(replace(gold.source, language=gold.language), presets.load(preset)):
            if _test_digest(corpus) == gold.test_digest:
                return corpus
    except (CorpusError, UsageError) as error:
        is_relative = name not in catalog.CORPORA and not Path(name).is_absolute()
        hint = " Run this in the folder where `run` was started." if is_relative else ""
        raise CorpusError(f"{name} could not be read again.{hint} ({error})") from None
    raise CorpusError(f"{name} has changed since the run. Restore it, or run the locators again.")

"""From a corpus to its answer key, and back."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter
from pathlib import Path

from bench import UsageError
from bench.results import migrations, presets, published
from bench.results.files import digest
from bench.results.gold import FORMAT, POSITION, POSITION_TITLE, Gold, GoldText
from bench.results.presets import Preset
from bench.results.sources import Source
from bench.results.store import Run
from bench.scoring import hidden_words
from bench.scoring.answers import participants
from corpora import catalog
from corpora.corpus import Corpus, CorpusError, CorpusWarning, Fold, Item
from corpora.download import fetch
from corpora.records import Example
from locators.lexicon.tokens import is_word

# Named one by one, so that a new field of a record voids no cache key.
_HASHED = ("tokens", "language", "gold", "group", "alternatives")


def fold_digest(fold: Fold) -> str:
    parts = (fold.train, fold.dev, fold.test)
    records = ([(i.id, {name: getattr(i.example, name) for name in _HASHED}) for i in part] for part in parts)
    return digest([fold.index, *records])


def _joke(item: Item) -> str:
    return item.twin_of or item.id


def _position(example: Example) -> str | None:
    """Whether the pun holds the word that `last-word` marks."""
    words = [index for index, token in enumerate(example.tokens) if is_word(token)]
    if not example.gold:
        return None
    return "last" if words and words[-1] in example.gold else "earlier"


def hidden_words_of(corpus: Corpus) -> dict[str, tuple[Sequence[str], bool]]:
    """For each scored text: its hidden words, and whether training never paired one of them with its pun."""
    pairs = cache(hidden_words.pairs)
    found: dict[str, tuple[Sequence[str], bool]] = {}
    for fold in corpus.folds:
        scored = corpus.scored(fold)
        hides = any(pairs(item.example) for item in scored)
        seen = {pair for item in (*fold.train, *fold.dev) for pair in pairs(item.example)} if hides else set()
        for item in scored:
            hidden = sorted({word for _, word in pairs(item.example)})
            found[item.id] = hidden, bool(hidden) and seen.isdisjoint(pairs(item.example))
    return found


def _published_hidden_words(source: Source, data: str) -> dict[str, tuple[Sequence[str], bool]]:
    """Those of a published key of these very folds. Working them out loads a whole dictionary of lemmas."""
    key = published.key(source.name, source.part) if source.name in catalog.CORPORA else None
    if not key or (key.digest, key.format) != (data, FORMAT) or source.sample:
        return {}
    return {text.id: (text.hidden, text.is_unseen_pair) for text in key.texts}


def _texts(corpus: Corpus, hidden: Mapping[str, tuple[Sequence[str], bool]]) -> Iterator[GoldText]:
    # Where a corpus does not say which texts are twins, a twin is any text of the same group.
    family = _joke if any(item.twin_of for item in corpus.items) else attrgetter("example.group")
    for fold in corpus.folds:
        trained = set(map(family, fold.train))
        for item in corpus.scored(fold):
            example = item.example
            tags = [item.tags.get(tag) for tag in corpus.breakdowns]
            if POSITION not in corpus.breakdowns:
                tags.append(_position(example))
            known = item.id, fold.index, example.group, len(example.tokens), example.gold
            yield GoldText(*known, family(item) in trained, item.twin_of, tags, *hidden[item.id])


def _detections(corpus: Corpus, texts: Sequence[GoldText]) -> dict[str, list[bool | None]]:
    """Each line of a team's files is `text-id 0|1`."""
    found = {}
    for team, names in corpus.detectors.items():
        lines = [line for name in names for line in fetch(name).read_text(encoding="utf-8").splitlines()]
        verdicts = {text_id: verdict == "1" for text_id, verdict in map(str.split, lines)}
        found[team] = [verdicts.get(text.id) for text in texts]
    return found


def gold_of(corpus: Corpus, source: Source) -> Gold:
    data = digest([fold_digest(fold) for fold in corpus.folds])
    texts = list(_texts(corpus, _published_hidden_words(source, data) or hidden_words_of(corpus)))
    breakdowns = dict(corpus.breakdowns)
    breakdowns.setdefault(POSITION, POSITION_TITLE)
    # The participants never had a dev part.
    teams = participants(corpus) if source.part == "test" else {}
    field = {team: [found.get(text.id) for text in texts] for team, found in teams.items()}
    tested = _test_digest(corpus)
    about = corpus.name, corpus.language, corpus.metric, source
    gold = Gold(*about, data, tested, texts, field, len(corpus.items), breakdowns, corpus.skipped)
    return replace(gold, detections=_detections(corpus, texts)) if source.part == "test" else gold


def _test_digest(corpus: Corpus) -> str:
    return digest(sorted((item.id, item.example.tokens, item.example.gold) for item in corpus.test_items()))


def _readings(source: Source, preset: Preset) -> Iterator[Corpus]:
    yield from migrations.earlier_dev_parts(source, preset)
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


def renew_keys(run: Run, corpora: Iterable[str]) -> None:
    """Migrate older keys. What they lack is only in the texts, so one stays as it is if those are gone."""
    for old in (old for old in map(run.gold, corpora) if old.format < FORMAT):
        try:
            new = gold_of(scored_corpus(old, run.results["preset"]), old.source)
            if new.digest != old.digest:
                raise CorpusError("Its training texts have changed since the run.")
            run.put_gold(replace(new, name=old.name))
        except CorpusError as error:
            message = f"{old.name} gets {migrations.lacking(old)}: {error}"
            warnings.warn(message, CorpusWarning, stacklevel=2)

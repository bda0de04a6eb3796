"""Write the ablation of `ranker` or `pivot` as a page. No test part is read."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bench.report.grid import grid, p_value
from bench.results import presets
from bench.scoring import measures, stats
from corpora import Example, catalog
from corpora.corpus import Fold, Item
from corpora.splits import partition
from locators import Location
from locators.lexicon import lexicon_of
from locators.marking import choose_marking
from locators.neural.devices import choose_hardware, reuse_freed_memory
from locators.neural.encoder import load_encoder
from locators.neural.inference import by_text
from locators.pivot import PivotSettings
from locators.pivot.inputs import WordReader
from locators.pivot.training import fit_heads
from locators.ranker import Ranker
from locators.ranker.settings import GROUPS, Settings

Part = Sequence[Item]
Answers = list[tuple[Item, Location]]
# Learns on the parts, and answers the held-out one.
Learner = Callable[[Sequence[Part], Part], list[Location]]

_PARTS = 4
# What a corpus's parts are balanced by, and each column's name and id prefix.
_CORPORA = {
    "semeval-hom": ("pun_type", {"hom": "hom", "het": "het"}),
    "puntuguese-grouped": ("variety", {"grouped": ""}),
}
_ROTATED = f"Where a column is rotated, each text of train and dev takes a turn as dev, in {_PARTS} parts."
_FLATTERED = "The threshold of the last column is chosen on the texts that it scores, which flatters it."


def _examples(*parts: Part) -> list[Example]:
    return [item.example for part in parts for item in part]


def _dealt(corpus: str, fold: Fold) -> Sequence[Part]:
    return partition([*fold.train, *fold.dev], [1] * _PARTS, stratify=_CORPORA[corpus][0], salt="ablation")


def held_out(learner: Learner, train: Sequence[Part], dev: Part) -> Answers:
    return list(zip(dev, learner(train, dev), strict=True))


def rotated(learner: Learner, parts: Sequence[Part]) -> Answers:
    """Dev parts are small, so each part takes a turn as dev."""
    return [pair for dev in parts for pair in held_out(learner, [p for p in parts if p is not dev], dev)]


def counts(answers: Answers, prefix: str) -> np.ndarray:
    """Each group's token-level counts, which are SemEval's too where a text has one gold and one mark."""
    token: Any = measures.token  # it reads only `gold`, `marked` and `answer`
    pairs = [(item.example, at) for item, at in answers if item.id.startswith(prefix)]
    return stats.by_group(np.array([token(*pair) for pair in pairs]), [example.group for example, _ in pairs])


def _f1(by_group: np.ndarray) -> str:
    return f"{stats.f1(by_group.sum(0)):.3f}"


def _ranker(settings: Settings, train: Sequence[Part], dev: Part) -> list[Location]:
    ranker = Ranker(settings)
    ranker.fit(_examples(*train), _examples(dev))
    return ranker.locate([example.text for example in _examples(dev)])


def _hearing(answers: Answers) -> str:
    """What `sounds_like` says of the puns that were found, against the corpus's own alternatives."""
    found: Counter[tuple[str, str]] = Counter()
    for item, at in answers:
        example, kind = item.example, item.id[:3]
        if at.answer in example.gold and (example.alternatives or kind == "hom"):
            heard = (at.details or {})["sounds_like"]
            key = lexicon_of(example.language).word(heard or "").key
            found[kind, "none" if not heard else "right" if key in example.alternatives else "other"] += 1
    verdicts = ("right", "other", "none")
    rows = [[kind, *(str(found[kind, verdict]) for verdict in verdicts)] for kind in ("hom", "het")]
    about = "What the puns that were found are heard as, with all features, rotated:"
    return f"{about}\n\n{grid(['puns', *verdicts], rows)}"


def ranker_page(folds: dict[str, Fold], without: Sequence[str]) -> list[str]:
    english, portuguese = folds["semeval-hom"], folds["puntuguese-grouped"]
    rows, hearing = [], []
    for group in without:
        learner = partial(_ranker, Settings(features=tuple(other for other in GROUPS if other != group)))
        dev = held_out(learner, [english.train], english.dev)
        turns = rotated(learner, _dealt("semeval-hom", english))
        cells = [_f1(counts(answers, kind)) for answers in (dev, turns) for kind in ("hom", "het")]
        cells.append(_f1(counts(held_out(learner, [portuguese.train], portuguese.dev), "")))
        rows.append(["all" if group == "none" else f"without {group}", *cells])
        print(*rows[-1], flush=True)
        if group == "none":
            hearing.append(_hearing(turns))
    header = ["features", "hom, dev", "het, dev", "hom, rotated", "het, rotated", "grouped, dev"]
    return [f"Token-level F1. {_ROTATED} {_FLATTERED}", grid(header, rows), *hearing]


def _pivot_variants(settings: PivotSettings, vector_size: int) -> Iterator[tuple[str, PivotSettings, slice]]:
    """Each one's name, its settings, and the columns that its heads read."""
    yield "whole", settings, slice(None)
    yield "without the encoder", settings, slice(vector_size, None)
    yield "without the features", settings, slice(vector_size)
    yield "without the judgement", replace(settings, judge=False), slice(None)
    yield "one head", replace(settings, members=1), slice(None)


def _heads(
    rows: dict[int, torch.Tensor], vector_size: int, settings: PivotSettings, train: Sequence[Part], dev: Part
) -> list[Location]:
    """Scores without marks. `rows` has what the encoder read of each part, by the part's `id`."""
    heads = fit_heads(torch.cat([rows[id(part)] for part in train]), vector_size, _examples(*train), settings)
    words, _ = heads.probabilities(rows[id(dev)], [len(item.example.tokens) for item in dev])
    return [Location(scores, []) for scores in by_text(words.numpy(), _examples(dev))]


def _pivot_answers(settings: PivotSettings, parts: Sequence[Part]) -> Iterator[tuple[str, Answers]]:
    """The encoder reads each text once for all variants, and one threshold serves all turns."""
    encoder, every = load_encoder(settings.encoder), _examples(*parts)
    reader = WordReader(encoder.frozen_model(settings.depth), encoder.aligner, settings, choose_hardware())
    read = {id(part): reader.read(_examples(part)) for part in parts}
    for variant, own, columns in _pivot_variants(settings, reader.vector_size):
        if own.judge or not all(example.gold for example in every):
            rows = {key: whole[:, columns] for key, whole in read.items()}
            scored = rotated(partial(_heads, rows, 0 if columns.start else reader.vector_size, own), parts)
            marking = choose_marking(every, every, [at.scores for _, at in scored])
            yield variant, [(item, Location(at.scores, marking.marked(at.scores))) for item, at in scored]


def pivot_page(folds: dict[str, Fold], preset: presets.Preset) -> list[str]:
    reuse_freed_memory()
    cells: dict[str, dict[str, str]] = {name: {} for name, _, _ in _pivot_variants(PivotSettings(), 1)}
    for corpus, fold in folds.items():
        settings = PivotSettings(**preset.settings("pivot", fold.train[0].example.language))
        found = {}
        for variant, answers in _pivot_answers(settings, _dealt(corpus, fold)):
            found[variant] = answers
            for column, prefix in _CORPORA[corpus][1].items():
                own, whole = counts(answers, prefix), counts(found["whole"], prefix)
                p = p_value(stats.changes([whole[:, None], own[:, None]], against=0).p[1])
                cells[variant][column] = _f1(own) + f" (p {p})" * (variant != "whole")
                print(f"{column}, {variant}: {cells[variant][column]}", flush=True)
    header = list(cells["whole"])
    rows = [[variant, *(own.get(column, "") for column in header)] for variant, own in cells.items()]
    about = (
        f"Token-level F1 with the preset `{preset.name}`. Each p is of a paired test against the first row."
    )
    return [f"{about} {_ROTATED} {_FLATTERED}", grid(["variant", *(f"{c}, rotated" for c in header)], rows)]


def main() -> None:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--out", type=Path, required=True, help="The markdown page to write.")
    common.add_argument("--texts", type=int, help="For a smoke run: about this many texts of each part.")
    parser = argparse.ArgumentParser(description=__doc__)
    commands, groups = parser.add_subparsers(dest="locator", required=True), ("none", *GROUPS)
    ranker, pivot = (commands.add_parser(name, parents=[common]) for name in ("ranker", "pivot"))
    ranker.add_argument("--without", nargs="+", choices=groups, default=groups)
    pivot.add_argument("--preset", choices=presets.names(), default="standard")
    given = parser.parse_args()
    given.out.parent.mkdir(parents=True, exist_ok=True)

    def thinned(part: Part) -> tuple[Item, ...]:
        return tuple(part[:: max(len(part) // given.texts, 1) if given.texts else 1])

    first = {name: catalog.load(name, folds=5).folds[0] for name in _CORPORA}
    folds = {name: Fold(0, thinned(fold.train), thinned(fold.dev), ()) for name, fold in first.items()}
    if given.locator == "ranker":
        page = ranker_page(folds, given.without)
    else:
        page = pivot_page(folds, presets.load(given.preset))
    title = f"# Ablation of `{given.locator}` on dev" + " (a smoke run)" * bool(given.texts)
    given.out.write_text("\n\n".join([title, *page]) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

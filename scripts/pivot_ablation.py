"""Print the ablation of docs/pivot.md. Only the parts that are open to design are read, and no test part."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from bench.report.grid import p_value
from bench.results import presets
from bench.scoring import stats
from corpora import catalog
from corpora.corpus import Item
from corpora.splits import partition
from locators.neural.devices import choose_hardware, reuse_freed_memory
from locators.neural.encoder import load_encoder
from locators.neural.inference import by_text
from locators.pivot import PivotSettings
from locators.pivot.inputs import WordReader
from locators.pivot.training import fit_heads
from locators.ranker.marking import choose_marking

_PARTS = 4
# The corpus, what its parts are balanced by, and the id prefix of each column.
_CORPORA = (("semeval-hom", "pun_type", ("hom", "het")), ("puntuguese-grouped", "variety", ("",)))


def variants(settings: PivotSettings, vector_size: int) -> Iterator[tuple[str, PivotSettings, slice]]:
    """Each one's name, its settings, and the columns that its heads read."""
    yield "whole", settings, slice(None)
    yield "without the encoder", settings, slice(vector_size, None)
    yield "without the features", settings, slice(vector_size)
    yield "without the judgement", replace(settings, judge=False), slice(None)
    yield "one head", replace(settings, members=1), slice(None)


def rotated(
    parts: Sequence[Sequence[Item]], rows: Sequence[torch.Tensor], vector_size: int, settings: PivotSettings
) -> np.ndarray:
    """Each text's (right, claimed, gold), from heads that learned on the other parts."""
    examples, scores = [[item.example for item in part] for part in parts], []
    for held_out, dev in enumerate(examples):
        others = [index for index in range(len(parts)) if index != held_out]
        train = [example for index in others for example in examples[index]]
        heads = fit_heads(torch.cat([rows[index] for index in others]), vector_size, train, settings)
        words, _ = heads.probabilities(rows[held_out], [len(example.tokens) for example in dev])
        scores += by_text(words.numpy(), dev)
    every = [example for part in examples for example in part]
    marks = map(choose_marking(every, every, scores).marked, scores)
    return np.array([(len({*m} & {*e.gold}), len(m), len(e.gold)) for m, e in zip(marks, every, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="standard")
    preset = presets.load(parser.parse_args().preset)
    reuse_freed_memory()
    for name, stratify, prefixes in _CORPORA:
        corpus = catalog.load(name, folds=5)
        settings = PivotSettings(**preset.settings("pivot", corpus.language))
        encoder, fold = load_encoder(settings.encoder), corpus.folds[0]
        reader = WordReader(
            encoder.frozen_model(settings.depth), encoder.aligner, settings, choose_hardware()
        )
        parts = partition([*fold.train, *fold.dev], [1] * _PARTS, stratify=stratify, salt="ablation")
        items = [item for part in parts for item in part]
        rows, found = [reader.read([item.example for item in part]) for part in parts], {}
        for variant, own, columns in variants(settings, reader.vector_size):
            if not own.judge and all(item.example.gold for item in items):
                continue
            vector_size = 0 if columns.start else reader.vector_size
            found[variant] = rotated(parts, [part[:, columns] for part in rows], vector_size, own)
            for prefix in prefixes:
                scored = [index for index, item in enumerate(items) if item.id.startswith(prefix)]
                pair = np.stack([found[variant], found["whole"]], 1)[scored]
                counts = stats.by_group(pair, [items[index].example.group for index in scored])
                f1, p = stats.f1(counts.sum(0))[0], stats.paired_p(counts[:, :1], counts[:, 1])[0]
                print(f"{prefix or 'grouped'}, {variant}: {f1:.3f} (p {p_value(p)})", flush=True)


if __name__ == "__main__":
    main()

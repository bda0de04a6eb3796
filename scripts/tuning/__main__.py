"""Print the tuning table. Every way is timed in each round, so that a noisy machine treats all alike."""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import torch

from bench.report.grid import grid, rate
from bench.results import machine
from corpora import Example, catalog
from locators import storage
from locators.gameiro import Gameiro
from locators.neural import packing
from locators.neural.settings import NeuralSettings
from scripts.tuning import rivals

PIPELINE_BATCHES = (1, 4, 8, 16, 32, 64)


class Way(NamedTuple):
    """`work` is timed on the first `count` texts. `scored` says that it returns locations."""

    name: str
    work: Callable[[Any], Any]
    count: int
    scored: bool = False


def per_second(work: Callable[[], object], amount: float) -> float:
    start = time.perf_counter()
    work()
    return amount / (time.perf_counter() - start)


def matrix_peak(dtype: torch.dtype) -> float:
    """Operations a second, for the best of an encoder's shapes and a large square."""
    rates = []
    for rows, inner, columns in [(1536, 768, 3072), (1536, 3072, 768), (2048, 2048, 2048)]:
        multiply = partial(
            torch.mm, torch.randn(rows, inner).to(dtype), torch.randn(inner, columns).to(dtype)
        )
        rates.append(statistics.median(per_second(multiply, 2 * rows * inner * columns) for _ in range(11)))
    return max(rates)


def operations_per_text(tagger: Gameiro, texts: Sequence[Example]) -> float:
    """Of the encoder's linear layers, on real subwords: padding is waste, and earns nothing."""
    layers = [module for module in tagger.networks[0].encoder.modules() if type(module) is torch.nn.Linear]
    subwords = sum(len(window.ids) for window in tagger.aligner.windows(texts, tagger.settings.max_length))
    return 2 * sum(layer.weight.numel() for layer in layers) * subwords / len(texts)


def token_f1(way: Way, dev: Sequence[Example]) -> float:
    pairs = list(zip(way.work([example.text for example in dev]), dev, strict=True))
    right = sum(len(set(found.marked).intersection(example.gold)) for found, example in pairs)
    return 2 * right / sum(len(found.marked) + len(example.gold) for found, example in pairs)


def reloaded(tagger: Gameiro, folder: Path, **changes: Any) -> Gameiro:
    other = Gameiro(replace(tagger.settings, device="cpu", **changes))
    other.load(folder)
    return other


def unpacked(tagger: Gameiro, folder: Path) -> Gameiro:
    with patch.object(packing, "can_pack", return_value=False):
        return reloaded(tagger, folder)


def best_pipeline(plain: rivals.Plain, dtype: torch.dtype, texts: Sequence[Example]) -> Way:
    run = plain.pipeline(dtype)
    run(texts[:8], 8)
    best = max(PIPELINE_BATCHES, key=lambda size: per_second(partial(run, texts[:64], size), 64))
    name = f"transformers pipeline, {'fp32' if dtype == torch.float32 else 'bf16'}, best batch ({best})"
    return Way(name, lambda some: run(some, best), 192)


def our_training(settings: NeuralSettings, **changes: Any) -> Callable[[Sequence[Example]], None]:
    """A whole `fit` of one epoch, with its tokenising and its copy of the encoder."""
    chosen: Any = replace(settings, epochs=1, device="cpu", **changes)
    return lambda examples: Gameiro(chosen).fit(examples, [])


def print_table(ways: Sequence[Way], rates: dict[str, list[float]], f1s: dict[str, float]) -> None:
    rows = []
    for way in ways:
        measured = rates[way.name]
        times = statistics.median(a / b for a, b in zip(measured, rates[ways[0].name], strict=True))
        spread = f"{rate(statistics.median(measured))} ({rate(min(measured))} to {rate(max(measured))})"
        rows.append([way.name, spread, f"{times:.1f}", f"{f1s[way.name]:.4f}" if way.name in f1s else ""])
    print(grid(["way", "texts/s", "times", "dev F1"], rows), end="\n\n", flush=True)


def timed_round(ways: Sequence[Way], texts: Sequence[Example], rates: dict[str, list[float]]) -> None:
    for way in ways:
        rates.setdefault(way.name, []).append(per_second(partial(way.work, texts[: way.count]), way.count))


def inference(tagger: Gameiro, folder: Path, dev: Sequence[Example], rounds: int, with_int8: bool) -> None:
    plain, exact = rivals.Plain(tagger), reloaded(tagger, folder, precision="fp32")
    ours = Way(f"ours: like lengths, {tagger.hardware.precision}", tagger.locate, len(dev), True)
    ways = [
        Way("the authors': padded to 128, fp32, batch 1", plain.locate_as_the_authors, 16, True),
        *(best_pipeline(plain, dtype, dev) for dtype in (torch.float32, torch.bfloat16)),
        Way("ours with precision=fp32", exact.locate, 285, True),
        Way("ours without packed weights", unpacked(tagger, folder).locate, len(dev), True),
        ours,
        *(
            [Way("our batches on ONNX Runtime, int8", rivals.int8(exact), len(dev), True)]
            if with_int8
            else []
        ),
    ]
    f1s = {way.name: token_f1(way, dev) for way in ways if way.scored}  # also the warm-up
    rates: dict[str, list[float]] = {}
    peaks = []
    for _ in range(rounds):
        timed_round(ways, dev, rates)
        peaks.append(matrix_peak(tagger.hardware.dtype))
    print_table(ways, rates, f1s)
    reached, peak = statistics.median(rates[ours.name]) * operations_per_text(tagger, dev), max(peaks)
    print(f"Ours reaches {reached / 1e9:.0f} of a peak of {peak / 1e9:.0f} GFLOP/s: {reached / peak:.0%}.\n")


def training(tagger: Gameiro, train: Sequence[Example], rounds: int) -> None:
    settings, authors = (
        replace(tagger.settings, trained_layers=0),
        rivals.Plain(tagger).training_as_the_authors(),
    )
    ways = [
        Way("the authors': padded to 128, fp32, batch 8", authors, 8),
        Way("ours with precision=fp32", our_training(settings, precision="fp32"), 192),
        Way("ours with freeze_embeddings=false", our_training(settings, freeze_embeddings=False), 384),
        Way(f"ours: like lengths, batch 32, {tagger.hardware.precision}", our_training(settings), 384),
    ]
    rates: dict[str, list[float]] = {}
    for way in ways:
        way.work(train[:8])
    for _ in range(rounds):
        timed_round(ways, train, rates)
    print_table(ways, rates, {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a gameiro that was trained on puntuguese-grouped")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--int8", action="store_true", help="needs onnx and onnxruntime")
    parser.add_argument("--only", choices=["inference", "training"])
    arguments = parser.parse_args()
    loaded: Any = storage.load(arguments.model)[0]
    tagger, fold = reloaded(loaded, arguments.model), catalog.load("puntuguese-grouped").folds[0]
    train, dev = (random.Random(0).sample([i.example for i in p], len(p)) for p in (fold.train, fold.dev))
    print(f"{tagger.settings.encoder} on {machine.device_name('cpu')}\n")
    if arguments.only != "training":
        inference(tagger, arguments.model, dev, arguments.rounds, arguments.int8)
    if arguments.only != "inference":
        training(tagger, train, arguments.rounds)


if __name__ == "__main__":
    main()

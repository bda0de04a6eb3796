"""Timing one locator, in a process of its own so that its load time and memory are its own."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import psutil

from bench.backends import fitting, hardware
from bench.backends.outcomes import Unfinished
from bench.results import machine
from bench.results.speed_records import Record
from bench.running.recipes import Recipe
from bench.speed.host import host_seconds
from bench.speed.memory import peak_bytes
from bench.speed.workload import Workload, of_both_kinds
from locators import Locator, registry

_LATENCY_TEXTS = 40
_SHORTEST_TIMING_S = 0.2
_STEPS_TIMED = {"cpu": 4, "mps": 16, "cuda": 120}
_PIPELINE_BATCHES = {"cpu": (8, 16, 32), "mps": (16, 64, 128), "cuda": (32, 128, 512)}
_MOST_OTHER_LOAD = 0.25  # cores
_LOAD_TEXTS = 32


@dataclass(frozen=True)
class Options:
    repeats: int = 3
    random_weights: bool = False
    pipeline: bool = False
    throughput_only: bool = False


def _wait(device: str) -> None:
    if device != "cpu":
        sys.modules["torch"].accelerator.synchronize(device)


def _seconds(work: Callable[[], object], device: str) -> float:
    """Work that is still queued on a GPU counts."""

    def now() -> float:
        _wait(device)
        return time.perf_counter()

    start = now()
    work()
    return now() - start


def _rates(work: Callable[[], object], texts: int, device: str, repeats: int) -> list[float]:
    rates = []
    for _ in range(repeats):
        spent: list[float] = []
        while sum(spent) < _SHORTEST_TIMING_S:
            spent.append(_seconds(work, device))
        rates.append(texts * len(spent) / sum(spent))
    return rates


def _spread(name: str, rates: Sequence[float]) -> Record:
    return {
        name: round(statistics.median(rates), 1),
        f"{name}_range": [round(f(rates), 1) for f in (min, max)],
    }


def _inference(locator: Locator, work: Workload, device: str, repeats: int) -> Record:
    locator.locate(work.warm_up)
    every_text = partial(locator.locate, work.texts)
    first_pass_s = _seconds(every_text, device)
    rates = _rates(every_text, len(work.texts), device, repeats)
    tokens_per_text = statistics.fmean(len(text.tokens) for text in work.texts)
    return _spread("texts_per_s", rates) | {
        "tokens_per_s": round(statistics.median(rates) * tokens_per_text),
        "first_pass_texts_per_s": round(len(work.texts) / first_pass_s, 1),
    }


def _latency(locator: Locator, work: Workload, device: str) -> Record:
    singles = [_seconds(partial(locator.locate, [text]), device) for text in work.texts[:_LATENCY_TEXTS]]
    return {
        "latency_ms_median": round(1000 * float(np.median(singles)), 3),
        "latency_ms_p95": round(1000 * float(np.quantile(singles, 0.95)), 3),
    }


def _host_ceiling(locator: Locator, work: Workload, device: str, repeats: int) -> Record:
    every_text = partial(locator.locate, work.texts)
    spent = [host_seconds(every_text, partial(_wait, device)) for _ in range(repeats)]
    return _spread("host_texts_per_s", [len(work.texts) / seconds for seconds in spent])


def _pipeline(tagger: Any, work: Workload, device: str, repeats: int) -> Record:
    """One encoder in the `transformers` pipeline, at the batch size that suits it best."""
    from locators.neural.pipeline import pipeline_over

    run = pipeline_over(tagger.networks[0].encoder, tagger.aligner, tagger.hardware)
    sizes = _PIPELINE_BATCHES[device.partition(":")[0]]
    trial = work.texts[: 2 * max(sizes)]
    texts = work.texts[: 8 * max(sizes)]
    run(trial, max(sizes))
    best = min(sizes, key=lambda size: _seconds(partial(run, trial, size), device))
    rates = _rates(partial(run, texts, best), len(texts), device, repeats)
    return _spread("pipeline_texts_per_s", rates) | {"pipeline_batch": best}


def _has_epochs(name: str, settings: dict[str, Any]) -> bool:
    """A user's locator has no entry to say so, and is taken at its setting's name."""
    if name in registry.LOCATORS:
        return registry.entry(name).encoder
    return isinstance(settings.get("epochs"), int)


def _is_tagger(name: str) -> bool:
    if not registry.entry(name).encoder:
        return False
    from locators.neural.tagger import Tagger

    return issubclass(registry.locator_class(name), Tagger)


def _training(name: str, settings: dict[str, Any], work: Workload, device: str, repeats: int) -> Record:
    """A locator with epochs is timed over one epoch of a few steps, with every member of its ensemble."""
    train = work.train
    steps = _STEPS_TIMED[device.partition(":")[0]]
    if _has_epochs(name, settings):
        settings = settings | {"epochs": 1}
        size = steps * settings.get("batch_size", _LOAD_TEXTS)
        # Neighbours in length, as the batches of a whole epoch would be, from across the lengths.
        ordered = sorted(train, key=lambda example: len(example.tokens))
        step = size // steps
        middles = np.linspace(0, len(ordered), 2 * steps + 1)[1::2].astype(int)
        train = [e for middle in middles for e in ordered[max(0, middle - step // 2) :][:step]]

    def fit() -> None:
        fitting.fitted(name, settings, train, [])

    if _seconds(fit, device) < 1e-6 * len(train):  # the untimed warm-up; one this quick learns nothing
        return {"train_texts_per_s": None}
    return _spread("train_texts_per_s", _rates(fit, len(train), device, repeats))


def _peak_memory(device: str) -> Record:
    peak = {"peak_memory_mb": peak_bytes() // 10**6}
    if device.startswith("cuda"):
        peak["peak_gpu_memory_mb"] = sys.modules["torch"].cuda.max_memory_allocated(device) // 10**6
    return peak


def _with_random_weights(settings: dict[str, Any]) -> dict[str, Any]:
    from locators.neural.standin import PREFIX

    return settings | {"encoder": PREFIX + settings["encoder"].removeprefix(PREFIX)}


def _answering(name: str, fitted: Locator, work: Workload, device: str, options: Options) -> Record:
    variant = registry.as_variant(fitted, name)
    timing = _inference(variant, work, device, options.repeats)
    if options.throughput_only:
        return timing
    timing |= _latency(variant, work, device)
    if registry.entry(name).encoder:
        timing |= _host_ceiling(variant, work, device, options.repeats)
    return timing


def _measure(family: Sequence[Recipe], work: Workload, options: Options) -> list[Record]:
    began = time.perf_counter()
    base = registry.fitted_as(family[0].locator)
    settings = family[0].settings(work.language)
    if options.random_weights and registry.entry(base).encoder:
        settings = _with_random_weights(settings)
    facts = fitting.fingerprint(base, settings, work.language)
    device = hardware.device_used(facts, settings)
    imports_s = time.perf_counter() - began
    # Fine-tuning changes the weights, and not the time that they take.
    untuned = settings | ({"epochs": 0} if _has_epochs(base, settings) else {})

    few = of_both_kinds(work.train, _LOAD_TEXTS)

    def first_answer() -> None:
        fitting.fitted(base, untuned, few, work.dev).locate(work.warm_up[:1])

    shared: Record = {}
    if not options.throughput_only:
        loading_s = _seconds(first_answer, device) - _seconds(first_answer, device)
        shared["load_s"] = round(imports_s + max(0, loading_s), 2)
    fitted = fitting.fitted(base, untuned, work.train, work.dev)
    timings = []
    for recipe in family:
        timings.append(_answering(recipe.locator, fitted, work, device, options))
    del fitted
    if not options.throughput_only:
        shared |= _training(base, settings, work, device, options.repeats)
    shared |= _peak_memory(device)
    # After the peak is read, which the pipeline's model is no part of.
    if options.pipeline and _is_tagger(base):
        tagger = fitting.fitted(base, untuned, few, [])
        shared |= _pipeline(tagger, work, device, options.repeats)
    shared |= {"encoder": facts.get("encoder"), "models": facts.get("models", 1)}
    where = {
        "device": facts["device"],
        "device_name": machine.device_name(device),
        "precision": facts.get("precision", "fp64"),
    }
    return [
        where | timing | shared | {"recipe": recipe.digest(work.language)}
        for recipe, timing in zip(family, timings, strict=True)
    ]


def _not_timed(problem: Unfinished, family: Sequence[Recipe]) -> list[Record]:
    return [{"status": problem.status, "reason": problem.reason}] * len(family)


def _measure_or_explain(family: Sequence[Recipe], work: Workload, options: Options) -> list[Record]:
    try:
        return _measure(family, work, options)
    except Exception as error:  # one locator's fault must not end the others' timing
        problem = Unfinished.because(error)
        if isinstance(error, ModuleNotFoundError) and options.random_weights:
            problem = Unfinished("skipped", f"It needs the package {error.name}, which is missing.")
        return _not_timed(problem, family)


def _busy_seconds() -> float:
    """Processor time of the whole machine."""
    times = psutil.cpu_times()
    return times.user + times.system + getattr(times, "nice", 0)  # which Windows lacks


def _timed_with_load(family: Sequence[Recipe], work: Workload, options: Options) -> list[Record]:
    """Also says whether the machine was otherwise idle throughout."""

    def others() -> float:
        this_process = psutil.Process().cpu_times()
        return _busy_seconds() - this_process.user - this_process.system

    began = time.monotonic()
    before = others()
    records = _measure_or_explain(family, work, options)
    load = (others() - before) / max(1, time.monotonic() - began)
    return [record | {"idle": load < max(_MOST_OTHER_LOAD, 0.05 * machine.cores())} for record in records]


def _timed(family: Sequence[Recipe], work: Workload, options: Options) -> list[Record]:
    backend = family[0].backend
    if backend.untimed_because:
        return _not_timed(Unfinished("skipped", backend.untimed_because), family)
    try:
        return backend.call_in_new_process(_timed_with_load, family, work, options)
    except Unfinished as problem:
        return _not_timed(problem, family)


def measure(recipes: Sequence[Recipe], work: Workload, options: Options) -> Iterator[Record]:
    """One record for each recipe. Variants that share a fit share a process."""
    common: Record = {
        "status": "ok",
        "device": None,
        "precision": None,
        "texts_per_s": None,
        "language": work.language,
    }
    common |= {"timed_on": work.name, "texts": len(work.texts), **vars(options)}
    common |= {"plain_texts": work.has_plain_texts}
    common |= {"date": datetime.now(UTC).isoformat(timespec="seconds"), "environment": machine.environment()}
    for _, group in groupby(
        recipes, key=lambda recipe: (registry.fitted_as(recipe.locator), recipe.overrides)
    ):
        family = list(group)
        found = _timed(family, work, options)
        for recipe, record in zip(family, found, strict=True):
            names = {"locator": recipe.name, "preset": recipe.preset.name, "trained_on": recipe.trained_on}
            yield names | common | record

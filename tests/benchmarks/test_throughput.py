"""Run with `tox -e speed`. These report times and check answers; no time makes one fail."""

import json
import subprocess
import sys

import pytest

from bench.results import presets
from bench.running.recipes import Recipe
from bench.speed import workload
from corpora import catalog
from locators import registry
from locators.neural.standin import PREFIX

WORK = workload.made_up(256, "pt")
SIZES = [2_000, 20_000]


def on_random_weights(name, preset, **changes):
    settings = Recipe(name, presets.load(preset)).settings("pt")
    return registry.create(name, **settings | {"encoder": PREFIX + settings["encoder"]} | changes)


@pytest.mark.parametrize("preset", ["quick", "standard"])
@pytest.mark.parametrize("name", ["gameiro", "moe-nogate"])
def test_neural_inference(benchmark, name, preset):
    locator = on_random_weights(name, preset, epochs=0)
    locator.fit(WORK.train[:32], [])
    found = benchmark.pedantic(locator.locate, [WORK.texts], rounds=3, warmup_rounds=1)
    assert len(found) == len(WORK.texts)


def test_neural_training(benchmark):
    locator = on_random_weights("gameiro", "quick", epochs=1)
    benchmark.pedantic(locator.fit, [WORK.train[:256], []], rounds=3, warmup_rounds=1)
    assert len(locator.networks) == 1


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["vechtomova", "ranker"])
def test_locating(benchmark, name, size):
    examples = [item.example for item in catalog.load("sample-en").items]
    locator = registry.create(name)
    locator.fit(examples[:120], examples[120:])
    texts = [examples[index % len(examples)].text for index in range(size)]
    assert len(benchmark.pedantic(locator.locate, [texts], rounds=3, warmup_rounds=1)) == size


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("command", ["score --corpus big.jsonl answers.jsonl", "report reports/latest"])
def test_scoring(benchmark, cli, tmp_path, command, size):
    examples = workload.made_up(size + 100, "pt").texts
    with (tmp_path / "big.jsonl").open("w", encoding="utf-8") as corpus:
        for number, text in enumerate(examples):
            labels = [0] * (len(text.tokens) - 1) + [number % 2]
            split = "test" if number < size else ("train", "dev")[number % 2]
            record = {"id": number, "tokens": text.tokens, "labels": labels, "split": split, "group": number}
            print(json.dumps(record), file=corpus)
    cli("run", "--locators", "random,last-word", "--corpora", "big.jsonl")
    (tmp_path / "answers.jsonl").symlink_to("reports/latest/predictions/big/random.jsonl")
    assert benchmark.pedantic(cli, command.split(), rounds=3, warmup_rounds=1).code == 0


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["list"], ["locate", "--locator", "ranker", "The baker kneaded the dough."]],
    ids=str,
)
def test_start_up(benchmark, arguments):
    command = [sys.executable, "-m", "bench", *arguments]
    assert benchmark.pedantic(subprocess.check_output, [command], rounds=5, warmup_rounds=1)

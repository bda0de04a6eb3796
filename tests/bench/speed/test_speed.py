"""What `speed` reports and where it goes. No test here depends on how fast anything is."""

import json
import statistics
from pathlib import Path

import pytest
import torch

from bench.results import speed_records as records
from bench.speed import host, workload

LATEST = Path("reports/latest")
WITHOUT_LEXICAL_PACKAGES = "import sys\nsys.modules.update(dict.fromkeys(['spacy', 'nltk', 'wordfreq']))\n"


def test_random_weights_need_no_corpus_download_or_lexical_package(python, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_LEXICAL_PACKAGES, "utf-8")
    command = "-m bench speed --locators rarest-word,moe,moe-nogate --random-weights --json --texts 8"
    settings = "--repeats 1 --set moe.encoder=tiny --set moe.members=1 --tag tiny --device cpu --pipeline"
    path = f"{tmp_path}:{Path(__file__).parents[3]}"
    process = python(*command.split(), *settings.split(), PYTHONPATH=path, PUNBENCH_DATA=str(tmp_path))
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    lexical, gated, plain = map(json.loads, out.splitlines())
    assert lexical["status"] == "skipped" and "wordfreq" in lexical["reason"]
    assert (gated["left_out"], plain["left_out"]) == (["gate"], [])
    assert (plain["device"], plain["random_weights"]) == ("cpu", True) and plain["precision"] in (
        "fp32",
        "bf16",
    )
    for figure in ("texts_per_s", "tokens_per_s", "train_texts_per_s", "peak_memory_mb", "load_s"):
        assert plain[figure] > 0
    assert min(plain["host_texts_per_s"], gated["host_texts_per_s"], plain["pipeline_texts_per_s"]) > 0
    assert plain["latency_ms_p95"] >= plain["latency_ms_median"] > 0
    assert len(records.read_all(tmp_path / LATEST)) == 2


def test_the_leaderboard_takes_only_figures_that_fit_the_row(cli, run):
    run("last-word")
    result = cli("speed", "--locators", "last-word", "--corpus", "toy.jsonl", "--repeats", "1")
    assert result.code == 0 and "texts/s" in result.out
    (measured,) = records.read_all(LATEST)
    assert "host_texts_per_s" not in measured and "ceiling" not in result.out

    def cells(**changes):
        records.add(LATEST, [measured | {"texts_per_s": 1234, "idle": True} | changes])
        cli("report", LATEST, "--speed-only")
        lines = (LATEST / "leaderboard.md").read_text("utf-8").splitlines()
        return next(line for line in lines if line.startswith("| last-word")).split(" | ")[4:6]

    assert cells() == ["1,230 ᵃ", "not measured"]
    assert cells(precision="bf16") == ["1,230 ᵃ", "not measured"]
    assert "by punbench speed on toy, in bf16." in (LATEST / "leaderboard.md").read_text("utf-8")
    for misfit in ({"idle": False}, {"recipe": "other settings"}):
        assert cells(**misfit) == ["not measured", "not measured"]
    assert cells(device="cuda", device_name="A GPU") == ["not measured", "1,230 ᵃ"]


def test_made_up_texts_have_puntugueses_lengths(public):
    real = [len(item.example.tokens) for item in public("puntuguese").items]
    made_up = [len(text.tokens) for text in workload.made_up(5000, "pt").texts]
    assert statistics.fmean(made_up) == pytest.approx(statistics.fmean(real), abs=0.3)
    assert statistics.quantiles(made_up, n=10) == pytest.approx(statistics.quantiles(real, n=10), abs=1)


def test_the_hosts_time_leaves_out_modules_and_the_wait_for_them(monkeypatch):
    ticks = []
    monkeypatch.setattr(host.time, "perf_counter", lambda: sum(ticks))

    class Slow(torch.nn.Module):
        def forward(self, input):
            ticks.append(100)

    def work():
        ticks.append(1)
        torch.nn.Sequential(Slow(), Slow())(None)
        ticks.append(2)
        Slow()(None)
        ticks.append(4)

    assert host.host_seconds(work, wait=lambda: ticks.append(1000)) == 7

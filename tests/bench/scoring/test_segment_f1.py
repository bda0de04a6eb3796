"""Segment F1 on Gameiro et al.'s own stored answers, which are not ours to ship."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from bench.results import store
from bench.scoring import measures, stats
from locators.marking import POSTPROCESSING

ANSWERS = Path(os.environ.get("PUNBENCH_DATA", ".")).resolve().parent / "answers"


@pytest.mark.parametrize(
    ("texts", "model", "reported", "with_ls"),
    [
        ("complete_corpus", "ptbr", 0.5075, 0.5078),
        ("complete_corpus", "ptpt", 0.4954, 0.4964),
        ("only_positive", "ptbr", 0.6685, 0.6696),
        ("only_positive", "ptpt", 0.7268, 0.7290),
    ],
)
def test_their_answers_get_the_figures_that_they_report(cli, public, texts, model, reported, with_ls):
    path = ANSWERS / texts / f"albertina-900m-portuguese-{model}-encoder.jsonl"
    if not path.is_file():
        pytest.skip("needs Gameiro et al.'s answers, in a folder `answers` beside PUNBENCH_DATA")
    assert cli("score", path, "--corpus", "puntuguese", "--out", "theirs").code == 0
    run = store.read(Path("theirs"))
    gold, (row,) = run.gold("puntuguese"), run.rows
    if texts == "complete_corpus":
        stored = row["measures"]["segment_f1"]
        assert stored["ci"][0] < round(stored["value"], 4) == reported < stored["ci"][1]
    both = zip(gold.texts, run.predictions(row)[0], strict=True)
    scored, answers = zip(*(pair for pair in both if pair[0].gold or texts == "complete_corpus"), strict=True)
    for name, expected in (("none", reported), ("ls", with_ls)):
        kept = [found._replace(marked=POSTPROCESSING[name](sorted(found.marked))) for found in answers]
        counts = measures.count(measures.segment, replace(gold, texts=scored), kept)
        assert round(float(stats.f1(counts.sum(0))), 4) == expected

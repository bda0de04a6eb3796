"""A remote locator's rows, against a mock on loopback. The toy corpus has 40 test texts."""

import csv
import json
from pathlib import Path

import pytest

import punbench
from bench.results import presets
from bench.running.recipes import recipes
from bench.speed import measure
from tests.mock_server import KEY, completion, error, pun

pytestmark = pytest.mark.usefixtures("server")
MODEL = "--set", "llm.model=org/tiny", "--tag", "t"
SCORED = sorted(f"a{number} b{number} c{number}" for number in range(40))


def test_it_runs_only_when_a_model_is_named(server, run, monkeypatch):
    monkeypatch.setattr("locators.registry.names", lambda: ["last-word", "llm"])
    assert "llm" not in run("all", "--dry-run").out
    assert "llm@t will make 40 requests." in run("all", "--dry-run", *MODEL).out
    for refused in (run("llm"), run("all", "--set", "llm.examples=1"), run("llm", "--set", "llm.model=")):
        assert refused.code == 2 and "--set llm.model=MODEL" in refused.err
    assert not server.bodies


def test_the_row_and_its_reports(server, cli, run, rows, tmp_path):
    odd = {"c1": completion(None, refusal="No."), "c2": pun("c2", finish="length"), "c3": completion("?")}
    odd |= {"c5": pun("zebra"), "c6": pun("zebra"), "c7": pun(None)}
    server.answer = lambda text: odd.get(last := text.split()[-1], pun(last))
    done = run("llm,last-word", *MODEL)
    assert done.code == 0 and "llm@t will make 40 requests." in done.err
    assert sorted(server.texts) == SCORED
    shown = {json.loads(m["content"])["text"] for body in server.bodies for m in body["messages"][1:-1:2]}
    assert len(shown) == 6 and all(int(text.split()[0][1:]) >= 44 for text in shown)

    row = rows()["llm@t"]
    assert (row["precision"], row["recall"]) == pytest.approx((24 / 36, 24 / 40))
    assert row["counts"] == {"refused": 1, "cut_off": 1, "unreadable": 1, "not_in_text": 2}
    assert row["usage"] == {"requests": 40, "prompt_tokens": 400, "completion_tokens": 120}
    assert f"|model:org/tiny|prompt:{row['facts']['prompt']}|" in row["signature"]
    folder = Path("reports/latest")
    pages = [(folder / f"leaderboard.{kind}").read_text("utf-8") for kind in ("md", "csv", "tex")]
    for page in (*pages, done.out, cli("table", folder).out):
        assert "1 refused, 1 cut off, 1 unreadable, 2 not in text" in page
        assert "prompts org/tiny. Public texts may be in that model's training data" in page
    header, _, *lines = (line.split(" | ") for line in pages[0].splitlines() if line.startswith("| "))
    local, served = (dict(zip(header, line, strict=True)) for line in lines[:2])
    assert served["refused / cut off / unreadable / not in text"] == "1 / 1 / 1 / 2"
    assert served["server texts/s"] and not (served["CPU texts/s"] or served["GPU texts/s"])
    assert local["CPU texts/s"] and not local["server texts/s"]
    record = list(csv.DictReader(pages[1].splitlines()))[1]
    assert record["server_texts_per_s"] and not (record["cpu_texts_per_s"] or record["gpu_texts_per_s"])
    assert cli("verify", folder).code == 0
    assert "a server's, not compared" in cli("compare", folder, folder).out
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY not in written.decode() + done.out + done.err


def test_no_text_is_paid_for_twice(server, run, rows):
    run("llm", *MODEL, "--sample", "5", "--out", "trial")
    assert len(server.bodies) == 5
    usual = server.answer
    server.answer = lambda text: error(500, "Down") if len(server.bodies) > 15 else usual(text)
    failed = run("llm", *MODEL, "--set", "llm.concurrency=1")
    assert failed.code == 1 and "Down" in failed.err and rows()["llm@t"]["f1"] is None
    server.answer, server.bodies[15:] = usual, []
    assert "will make 25 requests" in run("llm", *MODEL).err
    first = rows()["llm@t"]
    assert "will make 0 requests" in run("llm", *MODEL, "--force").err
    assert sorted(server.texts) == SCORED
    assert first["texts_per_s"] and rows()["llm@t"] == first | {
        "texts_per_s": None,
        "fit_s": rows()["llm@t"]["fit_s"],
    }


def test_a_kill_loses_no_reply(server, run, python):
    usual = server.answer

    def answer(text):
        if len(server.bodies) == 11:
            process.kill()
            return None, None
        return usual(text)

    server.answer = answer
    script = (
        "from corpora import Text; from locators import registry; "
        "registry.create('llm', model='m', concurrency=1).locate([Text(t.split(), 'en') for t in {}])"
    )
    process = python("-c", script.format(SCORED))
    assert process.wait() < 0
    results = punbench.evaluate("llm", "toy.jsonl", lang="en", set={"llm.model": "m", "llm.examples": 0})
    assert (results.scores.f1[0], results.scores.requests[0], len(server.bodies)) == (0.75, 40, 41)


def test_speed_sends_nothing(server):
    (recipe,) = recipes("llm", presets.load("quick"), ["llm.model=m"])
    (record,) = measure._measure_or_explain([recipe], None, measure.Options())
    assert record["status"] == "skipped" and not server.bodies


def test_a_wrong_key_fails_every_fold_with_one_request(server, run, rows):
    server.answer = lambda text: error(401, f"Bad key {KEY}")
    done = run("llm,last-word", *MODEL, "--folds", "3")
    assert (done.code, len(server.bodies), rows()["last-word"]["status"]) == (1, 1, "ok")
    assert "401 (Bad key [key])" in rows()["llm@t"]["reason"] and KEY not in done.err


def test_seeds_draw_other_examples_and_are_all_paid_for(server, run, rows):
    assert "will make 6 requests" in run("llm", *MODEL, "--seeds", "2", "--sample", "3").err
    assert rows()["llm@t"]["usage"]["requests"] == len(server.bodies) == 6


def test_a_corpus_that_shares_the_fold_is_not_sent(server, cli, public):
    planned = cli("run", "--locators", "llm", "--corpora", "semeval-het", *MODEL, "--dry-run")
    corpus = public("semeval-het")
    scored = {item.example.tokens for item in corpus.scored(corpus.folds[0])}
    assert len(scored) < len(corpus.folds[0].test) / 2
    assert f"will make {len(scored)} requests" in planned.out

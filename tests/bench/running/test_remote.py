"""A remote locator's rows, against a mock on loopback. The toy corpus has 40 test texts."""

import csv
import json
from pathlib import Path

import pytest

import punbench
from bench.results import presets
from bench.running.recipes import recipes
from bench.speed import measure
from corpora import catalog
from tests.mock_server import KEY, by, completion, error, pun, text_of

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
    odd = {
        "c1": completion(None, refusal="No."),
        "c2": completion('{"pun": "c', "length"),
        "c3": completion("?"),
    }
    odd |= {"c5": pun("zebra"), "c6": pun("zebra"), "c7": pun(None)}
    server.answer = lambda text: odd.get(last := text.split()[-1], pun(last))
    done = run("llm,last-word", *MODEL)
    assert done.code == 0 and "llm@t will make 40 requests." in done.err
    assert sorted(server.texts) == SCORED
    shown = {json.loads(m["content"])["text"] for body in server.bodies for m in body["messages"][1:-1:2]}
    assert len(shown) == 6 and all(int(text.split()[0][1:]) >= 44 for text in shown)

    row = rows()["llm@t"]
    assert (row["precision"], row["recall"]) == pytest.approx((24 / 39, 24 / 40))
    assert row["counts"] == {"refused": 1, "cut_off": 1, "too_long": 0, "unreadable": 1, "not_in_text": 2}
    assert row["usage"] == {"requests": 40, "prompt_tokens": 400, "completion_tokens": 120}
    assert f"|model:org/tiny|prompt:{row['facts']['prompt']}|" in row["signature"]
    folder = Path("reports/latest")
    pages = [(folder / f"leaderboard.{kind}").read_text("utf-8") for kind in ("md", "csv", "tex")]
    for page in (*pages, done.out, cli("table", folder).out):
        assert "1 refused, 1 cut off, 0 too long, 1 unreadable, 2 not in text" in page
        assert "prompts org/tiny. Public texts may be in that model's training data" in page
    in_full = (folder / "tables/toy.md").read_text("utf-8")
    header, _, *lines = (line.split(" | ") for line in in_full.splitlines() if line.startswith("| "))
    local, served = (dict(zip(header, line, strict=True)) for line in lines[:2])
    assert served["refused / cut off / too long / unreadable / not in text"] == "1 / 1 / 0 / 1 / 2"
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
    assert first["texts_per_s"] and rows()["llm@t"] == first | {"fit_s": rows()["llm@t"]["fit_s"]}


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
    (record,) = measure._timed([recipe], None, measure.Options())
    assert record["status"] == "skipped" and not server.bodies


def test_a_wrong_key_fails_every_fold_with_one_request(server, run, rows):
    server.answer = lambda text: error(401, f"Bad key {KEY}")
    done = run("llm,last-word", *MODEL, "--folds", "3")
    assert (done.code, len(server.bodies), rows()["last-word"]["status"]) == (1, 1, "ok")
    assert "401 (Bad key [key])" in rows()["llm@t"]["reason"] and KEY not in done.err


def test_seeds_draw_other_examples_and_are_all_paid_for(server, run, rows):
    assert "will make 6 requests" in run("llm", *MODEL, "--seeds", "2", "--sample", "3").err
    assert rows("reports/latest-sample")["llm@t"]["usage"]["requests"] == len(server.bodies) == 6


def test_a_corpus_that_shares_the_fold_is_not_sent(server, cli, public):
    planned = cli("run", "--locators", "llm", "--corpora", "semeval-het", *MODEL, "--dry-run")
    corpus = public("semeval-het")
    scored = {item.example.tokens for item in corpus.scored(corpus.folds[0])}
    assert len(scored) < len(corpus.folds[0].test) / 2
    assert f"will make {len(scored)} requests" in planned.out


@pytest.mark.parametrize(
    "reply",
    [completion("Hm."), completion(None, refusal="No."), completion('{"pun": nu', "length"), error(413)],
    ids=["unreadable", "refused", "cut off", "too long"],
)
def test_a_reply_without_an_answer_is_never_a_right_abstention(server, cli, rows, reply):
    test = catalog.load("sample-en").folds[0].test
    puns = {" ".join(e.tokens): [e.tokens[i] for i in e.gold] for e in (item.example for item in test)}
    for model, on_plain_texts in [("sound", pun(None)), ("sick", reply)]:
        server.answer = lambda text, otherwise=on_plain_texts: pun(puns[text]) if puns[text] else otherwise
        assert (
            cli("run", "--locators", "llm", "--corpora", "sample-en", "--set", f"llm.model={model}").code == 0
        )
    sound, sick = rows()["llm@model=sound"], rows()["llm@model=sick"]
    assert (sound["measures"]["false_alarms"]["value"], sick["measures"]["false_alarms"]["value"]) == (0, 1)
    assert sound["measures"]["pairs"]["value"] > 0.9 and sick["measures"]["pairs"]["value"] == 0
    assert sound["precision"] > 0.9 > 0.6 > sick["precision"]


def test_a_server_that_echoes_any_name_gives_a_row_for_each_model_that_it_runs(server, run, rows):
    for model, answer in [("small.gguf", server.answer), ("large.gguf", lambda text: pun(text.split()[0]))]:
        server.models = [model]
        server.respond = lambda body, answer=answer: by(body["model"], answer(text_of(body)))
        assert "40 requests" in run("llm", "--set", "llm.model=gpt-4o").err
    assert {name: (row["f1"], row["facts"]["model"]) for name, row in rows().items()} == {
        "llm@model=small.gguf": (0.75, "small.gguf"),
        "llm@model=large.gguf": (0.25, "large.gguf"),
    }
    server.models = ["small.gguf"]
    assert run("llm", "--set", "llm.model=gpt-4o").code == 0 and len(server.bodies) == 80


def test_a_row_is_named_for_the_model_in_its_replies_and_replaces_a_failed_try(server, run, rows):
    server.answer = lambda text: error(401)
    assert run("llm", "--set", "llm.model=m").code == 1
    server.answer = lambda text: (
        error(400, code="content_filter") if "a1 " in text else by("m-2031", pun(None))
    )
    done = run("llm", "--set", "llm.model=m")
    assert done.code == 0 and list(rows()) == ["llm@model=m-2031"] and "llm@model=m-2031" in done.out
    assert "|model:m-2031|" in rows()["llm@model=m-2031"]["signature"]
    assert "will make 0 requests" in run("llm", "--set", "llm.model=m").err


def test_the_replies_of_two_models_make_no_row(server, run, rows):
    server.answer = lambda text: by("m-2031" if "a1 " in text else "m-2030", pun(None))
    assert run("llm", "--set", "llm.model=m").code == 1
    assert "by m-2030 and m-2031" in rows()["llm@model=m"]["reason"]

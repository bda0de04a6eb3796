import errno
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest

from bench.results import store
from locators import Location

RUN = ["-m", "bench", "run", "--corpora", "toy.jsonl", "--locators"]


class Killed(BaseException):
    pass


def fits():
    return Path("fits.log").read_text("utf-8").split()


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -signal.SIGKILL)])
def test_a_stopped_run_keeps_its_finished_jobs_and_resumes(run, rows, python, name, status):
    run("last-word")
    Path("trouble").write_text(name, "utf-8")
    # A shell's background jobs ignore SIGINT.
    script = "import signal, bench.cli; signal.signal(2, signal.default_int_handler); bench.cli.main()"
    stopped = python("-c", script, *RUN[2:], "mine:Mine,mine:Fragile")
    errors = stopped.communicate()[1]
    assert "Traceback" not in errors and "--resume" in errors and stopped.returncode == status
    assert rows()["last-word"]["f1"] == 0.75
    Path("trouble").unlink()
    assert run("mine:Mine,mine:Fragile", "--resume").code == 0
    assert fits() == ["Mine", "Fragile"] and len(rows()) == 3


@pytest.mark.parametrize("trouble", ["full disk", "kill"])
def test_trouble_at_any_write_leaves_the_old_results_or_the_new(cli, run, monkeypatch, trouble):
    def answer_at(place):
        found = Location([1, 1, 1], [place])
        monkeypatch.setattr("locators.baselines.RandomWord.locate", lambda self, texts: [found] * len(texts))

    answer_at(2)
    run("random,last-word", "--out", "old")
    answer_at(0)
    seen = set()
    for fatal in count():
        shutil.rmtree("cache")
        shutil.copytree("old", folder := Path(f"try{fatal}"))
        calls = count()

        def failing(real, fatal=fatal, calls=calls):
            def call(*arguments, **options):
                number = next(calls)
                if trouble == "kill" and number >= fatal:  # nothing runs after a kill, not even a clean-up
                    raise Killed
                if number == fatal:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return real(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for name in ("fsync", "rename", "replace", *(["rmdir"] if trouble == "kill" else [])):
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                result = run("random", "--out", folder)
            except Killed:
                result = None
        if result and result.code == 0:
            break
        assert result is None or "the disk is full" in result.err
        stored = store.read(folder)
        f1, answer = stored.rows[1]["f1"], stored.predictions(stored.rows[1])[0][0].answer
        seen.add((stored.rows[0]["f1"], f1, answer))
        assert run("random", "--out", folder).code == 0 and store.read(folder).rows[1]["f1"] == 0.25
    assert seen == {(0.75, 0.75, 2), (0.75, 0.25, 0)}


def test_two_runs_share_a_cache_and_a_folder(toy_files, rows, python):
    both = [python(*RUN, f"mine:Mine,{other}") for other in ("last-word", "mine:First")]
    assert [process.wait() for process in both] == [0, 0]
    f1s = {name: row["f1"] for name, row in rows().items()}
    assert f1s == {"last-word": 0.75, "mine:Mine": 0.75, "mine:First": 0.25}


@pytest.mark.parametrize("damage", [lambda b: b[:200], lambda b: b.replace(b"[2]", b"[0]"), lambda b: b""])
def test_a_damaged_cache_entry_is_rebuilt(run, rows, damage):
    run("mine:Mine")
    (entry,) = Path("cache").glob("jobs-*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    run("mine:Mine", "--resume")
    run("mine:Mine", "--resume")
    assert fits() == ["Mine", "Mine"] and rows()["mine:Mine"]["f1"] == 0.75


NO_NETWORK = """
import os, sys, traceback, bench.cli
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        traceback.print_stack()
        os._exit(99)
sys.addaudithook(refuse)
bench.cli.main()
"""


def test_with_a_cached_encoder_a_run_needs_no_network_and_no_utf8_locale(python, tmp_path, rows):
    from transformers import AutoModel, PreTrainedTokenizerFast

    from locators.neural import standin

    repository, commit = tmp_path / "hub/models--someone--tiny", "a" * 40
    AutoModel.from_config(standin.config("tiny")).save_pretrained(repository / "snapshots" / commit)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=standin.tokenizer(), unk_token="[UNK]")
    tokenizer.save_pretrained(repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit, "utf-8")
    variables = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    variables |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0", "PUNBENCH_OFFLINE": "0"}
    flags = "--locators vechtomova,ranker,moe --corpora sample-pt --set moe.encoder=someone/tiny"
    process = python("-c", NO_NETWORK, "run", *flags.split(), **variables)
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert [row["status"] for row in rows().values()] == ["ok"] * 3

"""A run does again only what has changed, and leaves the folder as if it had done everything."""

import shutil
from pathlib import Path

import pytest

from bench import report
from bench.results import derived, store
from bench.running import request
from bench.scoring import table
from locators.lexicon import npmi, resources
from tests.bench.made_up import folder, key

LATEST = Path("reports/latest")
SAMPLE = ["run", "--locators", "last-word,random", "--corpora", "sample-en"]


def contents(path=LATEST):
    return {name: (path / name).read_bytes() for name in store.own_files(path) if (path / name).exists()}


@pytest.fixture
def calls(monkeypatch):
    """Returns the list to which each later call of a function adds its arguments."""

    def watch(module, name):
        seen, original = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: seen.append(given) or original(*given))
        return seen

    return watch


def test_reused_figures_are_those_of_scoring_afresh_and_only_new_lines_are_resampled(calls):
    one, two = key("one", plain=10, teams={"Team": [1] * 50}), key("two", leaks=True)
    rows = [("a", one, [30, 20], {}), ("b", one, [10], {}), ("a", two, [5], {})]
    table.score_all(folder(*rows), reuse=True)
    measured, tested = calls(table, "_own_figures"), calls(table, "_standing")
    for change in [
        ("c", one, [35], {}),
        ("a", one, [30, 21], {}),
        ("a", two, [5], {"trained_on": "one"}),
    ]:
        rows = [row for row in rows if row[:2] != change[:2]] + [change]
        reused, afresh = folder(*rows), folder(*rows)
        pages = report.pages(reused, table.score_all(reused, reuse=True))
        assert [(gold, [line.name for line in lines]) for gold, lines in measured] == [
            (change[1], [change[0]])
        ]
        assert [gold for gold, _ in tested] == [change[1]]
        assert pages == report.pages(afresh, table.score_all(afresh))
        assert repr(reused.results) == repr(afresh.results)
        measured.clear(), tested.clear()


def test_report_and_verify_trust_no_kept_figure(cli):
    cli(*SAMPLE)
    before = contents()
    for path in Path("cache/derived-1").iterdir():
        if isinstance(kept := derived.files.read_checked(path), dict) and "summary" in kept:
            path.write_bytes(derived.files.checked_bytes(kept | {"summary": kept["summary"] | {"f1": 1.0}}))
    assert cli("verify", LATEST).code == cli("report").code == 0 and contents() == before


def test_a_cache_that_is_damaged_or_cannot_be_written_changes_no_result(cli):
    cli(*SAMPLE)
    before = contents()
    for path in Path("cache/derived-1").iterdir():
        path.write_bytes(path.read_bytes().replace(b"0.", b"1."))
    assert cli(*SAMPLE).code == 0 and contents() == before
    shutil.rmtree("cache/derived-1")
    Path("cache/derived-1").touch()
    assert cli(*SAMPLE).code == 0 and contents() == before


def test_the_same_run_of_a_users_own_renders_and_writes_nothing(run, calls):
    run("mine:Mine")
    rendered, written = calls(report, "pages"), calls(store.files, "write_together")
    assert run("mine:Mine").code == 0 and not rendered and not written
    (LATEST / "leaderboard.tex").unlink()
    run("mine:Mine")
    assert [list(changed) for _, changed, _ in written] == [["leaderboard.tex"]]


def test_the_same_command_again_says_the_same_and_loads_no_locator_or_corpus(cli, monkeypatch):
    first = cli(*SAMPLE)
    monkeypatch.delattr("locators.registry.locator_class")
    monkeypatch.delattr("corpora.catalog.load")
    again = cli(*SAMPLE)
    assert (again.code, again.out, again.err) == (0, first.out, "2 rows from 2 jobs, 2 cached.\n")


def test_a_receipt_needs_no_slow_library(python):
    out, _ = python(
        "-c", "import sys, bench.report, bench.running.receipt; print(*sys.modules)"
    ).communicate()
    assert {"numpy", "torch", "matplotlib", "scipy", "sklearn", "pandas"} & set(out.split()) == {"numpy"}


CHANGES = {
    "a page is deleted": lambda patch: (LATEST / "leaderboard.md").unlink(),
    "a page is edited": lambda patch: (LATEST / "leaderboard.csv").write_bytes(b"mine"),
    "predictions are deleted": lambda patch: (LATEST / "predictions/sample-en/random.jsonl").unlink(),
    "the folder is deleted": lambda patch: shutil.rmtree(LATEST),
    "the code changes": lambda patch: patch.setattr(derived, "_INSTALLATION", "another"),
    "other cards are visible": lambda patch: patch.setenv("CUDA_VISIBLE_DEVICES", "7"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_never_hidden_by_the_receipt(cli, calls, monkeypatch, change):
    cli(*SAMPLE)
    before, planned, rendered = contents(), calls(request, "plan"), calls(report, "pages")
    assert cli(*SAMPLE).code == 0 and not planned
    CHANGES[change](monkeypatch)
    assert cli(*SAMPLE).code == 0 and planned and contents() == before
    assert rendered or change not in ("the code changes", "a page is deleted")


def test_other_options_and_lost_jobs_are_run(cli, rows):
    cli(*SAMPLE)
    assert "0 cached" in cli(*SAMPLE, "--force").err
    assert cli(*SAMPLE, "--seeds", "2").code == 0 and rows()["random"]["seeds"] == 2
    assert cli(*SAMPLE).code == 0 and rows()["random"]["seeds"] == 1
    shutil.rmtree("cache/jobs-2")
    assert "0 cached" in cli(*SAMPLE).err


def test_a_file_that_a_setting_names_is_watched(cli):
    command = ["run", "--locators", "vechtomova", "--corpora", "sample-en", "--set", "vechtomova.index=mine"]
    shutil.copy(resources.DATA / f"en-{npmi.SHIPPED}", "mine")
    assert cli(*command).code == 0
    Path("mine").unlink()
    assert cli(*command).code != 0


def test_an_encoders_new_revision_is_noticed(cli, monkeypatch, tmp_path):
    (ref := tmp_path / "hub/models--a--b/refs/main").parent.mkdir(parents=True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    facts = lambda self, language: {"encoder": "a/b", "revision": ref.read_text("utf-8")}  # noqa: E731
    monkeypatch.setattr("locators.baselines.LastWord.fingerprint", facts, raising=False)
    for revision, cached in [("old", 0), ("newer", 1)]:
        ref.write_text(revision, "utf-8")
        assert f"{cached} cached" in cli(*SAMPLE).err


def test_the_installation_changes_with_a_template_or_a_library(tmp_path, monkeypatch):
    (tmp_path / "bench/__pycache__").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path)
    seen = []
    for name in ("bench/page.j2", "bench/__pycache__/page.pyc", "library-2.dist-info"):
        (tmp_path / name).touch()
        seen.append(derived.installation(tmp_path))
    (tmp_path / "bench/page.j2").write_text("edited", "utf-8")
    assert seen[0] == seen[1] != seen[2] != derived.installation(tmp_path)

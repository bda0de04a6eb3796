"""A run does again only what has changed, and leaves the folder as if it had done everything."""

import shutil
import time
from pathlib import Path

import pytest

from bench.backends import provenance
from bench.backends.choice import backend_of
from bench.results import store
from locators.lexicon import npmi, resources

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


def test_the_same_command_again_says_the_same_and_writes_nothing(cli, calls):
    first = cli(*SAMPLE)
    written = calls(store.files, "write_together")
    again = cli(*SAMPLE)
    assert (again.code, again.out, again.err) == (0, first.out, "2 rows from 2 jobs, 2 cached.\n")
    assert not written
    (LATEST / "leaderboard.tex").unlink()
    cli(*SAMPLE)
    assert [list(changed) for _, changed, _ in written] == [["leaderboard.tex"]]


def test_a_plan_reads_a_locators_code_once_for_all_its_rows(cli, calls):
    read = calls(provenance, "code_digest")
    assert cli("run", "--locators", "last-word", "--corpora", "sample-en,sample-pt", "--dry-run").code == 0
    assert [modules[0] for (modules,) in read] == ["locators.baselines"]


CHANGES = {
    "a page is deleted": lambda: (LATEST / "leaderboard.md").unlink(),
    "a page is edited": lambda: (LATEST / "leaderboard.csv").write_bytes(b"mine"),
    "predictions are deleted": lambda: (LATEST / "predictions/sample-en/random.jsonl").unlink(),
    "the folder is deleted": lambda: shutil.rmtree(LATEST),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_same_command_again_mends_the_folder(cli, change):
    cli(*SAMPLE)
    before = contents()
    CHANGES[change]()
    assert cli(*SAMPLE).code == 0 and contents() == before


def test_other_options_and_lost_jobs_are_run(cli, rows):
    cli(*SAMPLE)
    assert "0 cached" in cli(*SAMPLE, "--force").err
    assert cli(*SAMPLE, "--seeds", "2").code == 0 and rows()["random"]["seeds"] == 2
    assert cli(*SAMPLE).code == 0 and rows()["random"]["seeds"] == 1
    shutil.rmtree("cache")
    assert "0 cached" in cli(*SAMPLE).err


def test_a_file_that_a_setting_names_is_watched(cli):
    command = ["run", "--locators", "vechtomova", "--corpora", "sample-en", "--set", "vechtomova.index=mine"]
    shutil.copy(resources.table_path("en", npmi.SHIPPED), "mine")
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


@pytest.mark.parametrize("library", ["torch", "transformers", "scikit-learn", "wordfreq"])
def test_another_version_of_a_library_is_run_again(cli, monkeypatch, tmp_path, library):
    cli(*SAMPLE)
    (about := tmp_path / f"site/{library.replace('-', '_')}-99.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(f"Name: {library}\nVersion: 99\n", "utf-8")
    monkeypatch.syspath_prepend(about.parent)
    assert "0 cached" in cli(*SAMPLE).err and "2 cached" in cli(*SAMPLE).err


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Edits a file of a copy of the source, which then stands for ours."""
    for package in ("bench", "corpora", "locators"):
        skipped = shutil.ignore_patterns("__pycache__", "*.npz", "*.safetensors")
        shutil.copytree(provenance.HOME / package, tmp_path / "clone" / package, ignore=skipped)
    monkeypatch.setattr(provenance, "HOME", tmp_path / "clone")

    def edit(name):
        with (tmp_path / "clone" / name).open("ab") as file:
            file.write(b"\n# edited\n")

    return edit


def test_an_edit_changes_the_key_of_just_the_locators_that_use_the_file(clone):
    names = ["last-word", "vechtomova", "ranker", "pivot", "gameiro"]

    def keys():
        return {name: backend_of(name).code_digest() for name in names}

    for file, users in {
        "locators/gameiro.py": {"gameiro"},
        "locators/ranker/features.py": {"ranker", "pivot"},
        "locators/neural/encoder.py": {"pivot", "gameiro"},
        "locators/vechtomova/a-table.txt": {"vechtomova"},
        "locators/interface.py": set(names),
        "bench/backends/fitting.py": set(names),
        "locators/registry.py": set(names),
        "bench/results/store.py": set(),
        "locators/llm/prompts/en.txt": set(),
    }.items():
        before = keys()
        clone(file)
        assert {name for name, key in keys().items() if key != before[name]} == users, file


def test_a_process_that_is_older_than_an_edit_runs_again_and_caches_nothing(cli, clone, monkeypatch):
    cli(*SAMPLE)
    clone("locators/baselines.py")
    assert "0 cached" in cli(*SAMPLE).err and "0 cached" in cli(*SAMPLE).err
    monkeypatch.setattr(provenance, "IMPORTED_AT", time.time())
    assert "0 cached" in cli(*SAMPLE).err and "2 cached" in cli(*SAMPLE).err

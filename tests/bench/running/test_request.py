"""The flags that choose what a run learns from, what it scores, and what stands beside it."""

import json
import shlex
from pathlib import Path

import pytest

from bench.results import presets, published, store
from bench.running.recipes import recipes
from corpora import catalog
from locators.baselines import LastWord

LATEST = Path("reports/latest")
LATEST_DEV = Path("reports/latest-dev")
LATEST_SAMPLE = Path("reports/latest-sample")


def leaderboard(folder=LATEST):
    return (folder / "leaderboard.md").read_text("utf-8")


def scored_ids(folder):
    return {text.id for text in store.read(folder).gold("toy").texts}


@pytest.fixture
def fits(monkeypatch):
    """The first tokens of the train and dev texts of each fit of last-word."""
    seen = []
    monkeypatch.setattr(
        LastWord, "fit", lambda _, *parts: seen.append([{e.tokens[0] for e in p} for p in parts])
    )
    return seen


def rewrite(name, change):
    lines = [change(json.loads(line)) for line in Path("toy.jsonl").read_bytes().splitlines()]
    Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines if line), "utf-8")


def test_dev_is_scored_by_a_fit_that_saw_neither_dev_nor_test(cli, run, rows, fits):
    assert run("last-word", "--part", "DEV").code == 0
    ((train, tuning),) = fits
    assert train | tuning == {f"a{number}" for number in range(44, 60)} and tuning and not train & tuning
    assert scored_ids(LATEST_DEV) == {"t40", "t41", "t42", "t43"}
    assert store.read(LATEST_DEV).results["part"] == "dev"
    assert (
        "--part dev" in leaderboard(LATEST_DEV) and "part:dev" in rows(LATEST_DEV)["last-word"]["signature"]
    )
    assert cli("report", LATEST_DEV, "--html").err == ""
    run("random", "--part", "dev", "--out", "kept")
    assert "holds the part 'dev'" in run("random", "--part", "test", "--out", "kept").err


def test_an_outside_system_can_develop_on_dev_too(cli, toy_files):
    cli("export", "--corpus", "toy.jsonl", "--out", "folds", "--part", "dev")
    ids = [json.loads(line)["id"] for line in Path("folds/fold0/test.jsonl").read_bytes().splitlines()]
    Path("last.txt").write_text("".join(f"{text_id} {text_id}_3\n" for text_id in ids), "utf-8")
    found = json.loads(cli("score", "--corpus", "toy.jsonl", "last.txt", "--part", "dev", "--json").out)
    assert (found["n"], found["f1"]) == (4, 0.75)


def test_folds_score_every_text_and_a_sample_some(run, rows, fits):
    run("last-word", "--folds", "3", "--preset", "quick")
    assert (rows()["last-word"]["n"], rows()["last-word"]["f1"], len(fits)) == (60, 0.75, 3)
    run("last-word", "--sample", "10")
    small = scored_ids(LATEST_SAMPLE)
    assert "sample" in run("last-word", "--sample", "20").out
    assert len(small) == 10 and small < scored_ids(LATEST_SAMPLE)


def test_a_row_trained_elsewhere_shares_the_table_and_never_learns_a_test_text(cli, run, rows, fits):
    def fresh(line):  # only the first ten repeat test texts, under other ids
        tokens = line["tokens"] if int(line["id"][1:]) < 10 else ["x" + token for token in line["tokens"]]
        return line | {"tokens": tokens, "split": "train", "id": "o" + line["id"]}

    rewrite("other.jsonl", fresh)
    run("last-word")
    assert run("last-word", "--train", "other.jsonl").code == 0
    assert fits[1][0] | fits[1][1] == {f"xa{number}" for number in range(10, 60)}
    run("random", "--train", "other.jsonl", "--set", "random.seed=1", "--tag", "one")
    first = rows()
    assert list(first) == ["last-word", "last-word@other", "random@other+one"]
    for command in [line for line in leaderboard().splitlines() if line.startswith("python -m bench")]:
        assert cli(*shlex.split(command)[3:], "--out", "again").code == 0
    assert [r["signature"] for r in rows("again").values()] == [r["signature"] for r in first.values()]


def test_several_corpora_are_learned_together_each_in_its_language(cli, rows, monkeypatch):
    learned = []
    monkeypatch.setattr(LastWord, "fit", lambda _, train, dev: learned.extend([*train, *dev]))
    result = cli("run", "--locators", "last-word", "--corpora", "sample-pt", "--train", "sample-pt,sample-en")
    assert result.code == 0 and "Warning" not in result.err
    (fold,), english = catalog.load("sample-pt").folds, catalog.load("sample-en").items
    tokens = {language: {e.tokens for e in learned if e.language == language} for language in ("en", "pt")}
    assert tokens["en"] == {item.example.tokens for item in english}
    assert tokens["pt"] == {item.example.tokens for item in (*fold.train, *fold.dev)}
    assert "--train sample-pt,sample-en" in rows()["last-word@sample-pt+sample-en"]["flags"]
    alone = cli("run", "--locators", "last-word", "--corpora", "sample-pt", "--train", "sample-en")
    assert "sample-en is in en, and sample-pt in pt" in alone.err


def test_a_file_of_test_texts_alone_needs_another_to_train_on(cli, run, rows):
    rewrite("new.jsonl", lambda line: line | {"split": "test"})
    assert "no text has the split 'train'" in run("last-word", "--corpora", "new.jsonl").err
    assert run("last-word", "--corpora", "new.jsonl", "--train", "sample-en").code == 0
    assert rows()["last-word@sample-en"]["n"] == 60 and cli("report", LATEST, "--html").err == ""


@pytest.fixture
def shipped(cli, monkeypatch):
    """A small folder in place of the published one."""
    cli(
        "run",
        "--locators",
        "random,last-word",
        "--corpora",
        "sample-en",
        "--preset",
        "standard",
        "--out",
        "ours",
    )
    monkeypatch.setattr(published, "folder", lambda part: Path({"test": "ours", "dev": "ours-dev"}[part]))


def test_published_rows_join_a_folder_without_a_fit(cli, shipped, rows, fits):
    assert cli("run", "--published").code == 0 and not fits
    assert {name: row["f1"] for name, row in rows().items()} == {n: r["f1"] for n, r in rows("ours").items()}
    assert cli("run", "--published", "--locators", "rarest-word,random").code == 0
    assert cli("run", "--published").code == 0
    marks = {name: row.get("published", False) for name, row in rows().items()}
    assert marks == {"last-word": True, "random": False, "rarest-word": False}
    assert store.read(LATEST).results["preset"] == "standard" and "last-word (published)" in leaderboard()


def test_the_published_dev_rows_join_a_run_on_dev(cli, shipped, rows):
    on_dev = "run", "--corpora", "sample-en", "--part", "dev"
    cli(*on_dev, "--locators", "random", "--preset", "standard", "--out", "ours-dev")
    for locator in ("last-word", "rarest-word"):
        assert cli(*on_dev, "--published", "--locators", locator).code == 0
    on_dev = rows(LATEST_DEV)
    assert {name for name, row in on_dev.items() if row.get("published")} == {"random"} and len(on_dev) == 3
    assert on_dev["random"]["signature"] == rows("ours-dev")["random"]["signature"]
    assert store.read(LATEST_DEV).results["part"] == "dev"


def test_published_rows_on_other_data_are_refused(cli, shipped):
    key = Path("ours/gold/sample-en.json")
    key.write_text(json.dumps(json.loads(key.read_bytes()) | {"digest": "other"}), "utf-8")
    result = cli("run", "--published", "--locators", "rarest-word")
    assert result.code == 2 and "other data" in result.err and not LATEST.exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--published --preset quick", "have the preset 'standard'"),
        ("--published --sample 5", "whole test parts"),
        ("--published --corpora sample-pt", "No row is published on sample-pt"),
        ("--published --train sample-en", "runs no locator"),
        ("--locators random --corpora sample-en --folds 3", "has its own folds"),
        ("--locators random --corpora sample-en --part train", "Choose from: test, dev"),
    ],
)
def test_flags_that_cannot_go_together_get_one_line(cli, flags, cause):
    result = cli("run", *flags.split())
    assert (result.code, result.out) == (2, "") and cause in result.err


@pytest.mark.parametrize(
    ("assignments", "texts", "epochs"), [([], 100, 13), ([], 4000, 2), (["gameiro.epochs=1"], 100, 1)]
)
def test_a_small_corpus_gets_enough_steps_unless_the_epochs_are_set(assignments, texts, epochs):
    (recipe,) = recipes("gameiro", presets.load("quick"), assignments)
    assert recipe.fit_settings("en", texts=texts)["epochs"] == epochs

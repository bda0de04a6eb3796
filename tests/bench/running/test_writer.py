"""What a command may replace in a folder, and what it keeps."""

import json
import shutil
from pathlib import Path

import pytest

from bench.results import edits, history
from locators import UnsupportedLanguage

LATEST = Path("reports/latest")
ANSWERS = "t0 t0_1\nt1 t1_3\n"


def stored_files(folder=LATEST):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*.*") if p.is_file()}


@pytest.fixture
def breaking(monkeypatch):
    def break_last_word(error):
        def fit(self, train, dev):
            raise error

        monkeypatch.setattr("locators.baselines.LastWord.fit", fit)

    return break_last_word


@pytest.mark.parametrize(
    ("error", "status"),
    [(RuntimeError("no cheese"), "failed"), (UnsupportedLanguage("no cheese"), "skipped")],
)
def test_a_rerun_without_a_score_stands_beside_the_good_row(
    cli, run, rows, breaking, monkeypatch, error, status
):
    run("last-word")
    shutil.copytree(LATEST, "base")
    with monkeypatch.context():
        breaking(error)
        result = run("last-word", "--force")
    assert result.code == 1 and "earlier row is kept" in result.err
    row = rows()["last-word"]
    assert (row["status"], row["f1"], row["rerun"]["status"]) == ("ok", 0.75, status)
    assert (LATEST / "predictions/toy/last-word.jsonl").exists()
    assert "no cheese" in (LATEST / "leaderboard.md").read_text("utf-8")
    assert cli("compare", "base", LATEST).code == 1
    assert run("last-word").code == 0 and "rerun" not in rows()["last-word"]


def test_a_run_that_fails_makes_the_folder_give_up_nothing(run, rows, breaking):
    run("last-word,random")
    before = stored_files()
    breaking(RuntimeError("no cheese"))
    result = run("last-word", "--preset", "standard", "--force")
    assert result.code == 1 and "no cheese" in result.err and stored_files() == before
    Path("toy.jsonl").write_text(Path("toy.jsonl").read_text("utf-8").replace('"a1"', '"z"'), "utf-8")
    assert run("last-word").code == 1
    assert [row["status"] for row in rows().values()] == ["ok", "ok"] and "rerun" in rows()["last-word"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("random --preset standard", "2 rows of the preset 'quick': last-word and random on toy"),
        ("random", "2 rows on other texts under the same name"),
        ("random", "the 2 seeds of random on toy"),
    ],
)
def test_what_is_replaced_is_said_and_kept(cli, run, flags, words):
    run("last-word,random", "--seeds", "2")
    if "other texts" in words:
        Path("toy.jsonl").write_text(Path("toy.jsonl").read_text("utf-8").replace('"a1"', '"z"'), "utf-8")
    before = stored_files()
    result = run(*flags.split())
    assert result.code == 0 and f"Replaced {words}" in result.err
    kept = Path(result.err.partition("is kept in ")[2].splitlines()[0])
    assert stored_files(kept) == {name: content for name, content in before.items() if name.name != ".lock"}


def test_the_same_answers_again_replace_nothing(run):
    run("random")
    assert "Replaced" not in run("random", "--force").err + run("random", "--seeds", "2").err
    assert not (LATEST / edits.PREVIOUS).exists()


def test_a_second_file_of_the_same_name_is_said_and_only_the_newest_states_stay(cli, toy_files, monkeypatch):
    monkeypatch.setattr(history, "STATES_KEPT", 2)
    for number in range(4):
        Path("answers.txt").write_text(f"t{number} t{number}_3", "utf-8")
        result = cli("score", "--corpus", "toy.jsonl", "answers.txt", "--out", LATEST)
        assert ("Replaced answers on toy" in result.err) == bool(number)
    assert sorted(path.name for path in (LATEST / edits.PREVIOUS).iterdir()) == ["2", "3"]


@pytest.mark.parametrize("name", ["gold/toy.json", "leaderboard.csv", "predictions/toy/last-word.jsonl"])
def test_a_file_of_the_users_is_never_written_over(run, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy("toy.jsonl", name)
    result = run("last-word", "--out", ".", *(["--corpora", name] if name.startswith("gold") else []))
    assert result.code == 2 and f"{name} was not written by punbench" in result.err
    assert Path(name).read_bytes() == Path("toy.jsonl").read_bytes() and not Path("cache").exists()


def test_score_never_writes_over_its_input(cli, toy_files):
    Path("answers.txt").write_text(ANSWERS, "utf-8")
    cli("score", "--corpus", "toy.jsonl", "answers.txt", "--out", ".")
    Path(stored := "predictions/toy/answers.jsonl").write_text(
        json.dumps({"id": "t0", "marked": [0]}), "utf-8"
    )
    result = cli("score", "--corpus", "toy.jsonl", stored, "--out", ".")
    assert result.code == 2 and "is the input" in result.err
    assert json.loads(Path(stored).read_bytes()) == {"id": "t0", "marked": [0]}


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("reports/latest/errors.html", "report --html"),
        ("reports/latest/analysis/analysis.md", "analyze"),
        ("reports/latest/ablation-vechtomova.md", "ablate --locator vechtomova --corpus sample-en"),
        ("reports/latest/ablation-vechtomova.json", "ablate --locator vechtomova --corpus sample-en"),
        ("notes.txt", "index toy.jsonl --lang en --out notes.txt"),
    ],
)
def test_no_other_command_writes_over_a_file_of_the_users(cli, run, name, command):
    run("last-word")
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("My notes", "utf-8")
    result = cli(*command.split())
    assert (result.code, Path(name).read_text("utf-8")) == (2, "My notes") and "would be lost" in result.err


def test_a_failure_to_render_loses_no_row(run, rows, monkeypatch):
    monkeypatch.setattr("bench.report.leaderboard.render", lambda *arguments: 1 / 0)
    result = run("last-word,vechtomova")
    assert result.code == 1 and "could not be rendered" in result.err
    assert [row["status"] for row in rows().values()] == ["ok", "ok"]


def add_a_note(name):
    (LATEST / name).write_bytes(edited := (LATEST / name).read_bytes() + b"My note")
    return edited


@pytest.mark.parametrize("name", ["leaderboard.md", "leaderboard.csv", "leaderboard.tex"])
@pytest.mark.parametrize(
    "command",
    [
        "run --locators last-word --corpora toy.jsonl",
        "run --locators random --corpora toy.jsonl",
        "score --corpus toy.jsonl answers.txt --out reports/latest",
        "report",
    ],
)
def test_a_hand_edit_is_kept_and_said(cli, run, name, command):
    Path("answers.txt").write_text(ANSWERS, "utf-8")
    run("last-word")
    edited = add_a_note(name)
    result = cli(*command.split())
    kept = Path(result.err.partition("A copy is kept in ")[2].splitlines()[0])
    assert result.code == 0 and stored_files(kept) == {Path(name): edited}
    assert b"My note" not in (LATEST / name).read_bytes() and "copy" not in cli(*command.split()).err


@pytest.mark.with_plots
def test_an_edited_picture_is_kept(cli, run):
    run("last-word")
    edited = add_a_note("f1.png")
    assert "f1.png" in cli("report").err and (LATEST / ".previous/edited-1/f1.png").read_bytes() == edited


def test_no_later_run_deletes_a_kept_edit(run, monkeypatch):
    monkeypatch.setattr(history, "STATES_KEPT", 2)
    run("last-word")
    edited = []
    for preset in ("standard", "quick", "standard", "quick"):
        edited.append(add_a_note("leaderboard.md"))
        run("last-word", "--preset", preset)
    assert [path.read_bytes() for path in sorted(LATEST.glob(".previous/edited-*/*"))] == edited


@pytest.mark.parametrize("record", [None, b"", b"[]"])
def test_an_edit_is_kept_in_a_folder_that_has_no_record_of_its_pages(cli, run, record):
    run("last-word")
    (LATEST / edits.RECORD).unlink() if record is None else (LATEST / edits.RECORD).write_bytes(record)
    edited = add_a_note("leaderboard.md")
    assert cli("report").code == 0
    assert stored_files(LATEST / ".previous/edited-1") == {Path("leaderboard.md"): edited}


def test_a_page_that_is_written_alone_keeps_an_edit_too(tmp_path):
    for content in (b"one", b"two"):
        edits.write(tmp_path, {"a/page.md": content})
    assert not (tmp_path / ".previous").exists()
    (tmp_path / "a/page.md").write_bytes(b"mine")
    with pytest.warns(UserWarning, match="a/page.md"):
        edits.write(tmp_path, {"a/page.md": b"two"})
    assert (tmp_path / ".previous/edited-1/a/page.md").read_bytes() == b"mine"

"""A results folder knows what it holds, and keeps it."""

import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import punbench
from bench.results import layout, store
from bench.scoring import measures, ranking
from bench.scoring.repeats import Fits, Repeats
from scripts import slim

LATEST = Path("reports/latest")


def write_answers(name, place, numbers=range(40)):
    Path(name).write_text("\n".join(json.dumps({"id": f"t{n}", "marked": [place]}) for n in numbers), "utf-8")


def held(folder):
    return {(row["locator"], row["corpus"]): row["f1"] for row in store.read(Path(folder)).rows}


def test_a_breakdown_stays_when_answers_or_other_rows_are_added(cli, run, rows):
    lines = [json.loads(line) for line in Path("toy.jsonl").read_text("utf-8").splitlines()]
    with_desk = [line | {"desk": "sport" if number % 2 else "city"} for number, line in enumerate(lines)]
    Path("toy.jsonl").write_text("\n".join(map(json.dumps, with_desk)), "utf-8")
    write_answers("theirs.jsonl", 0)
    for out in (["--out", "d"], []):
        folder = out[-1] if out else LATEST
        run("last-word", "--breakdown", "desk", *out)
        cli("score", "--corpus", "toy.jsonl", "theirs.jsonl", "--out", folder)
        run("random", *out)
        assert all(set(row["breakdowns"]["desk"]) == {"city", "sport"} for row in rows(folder).values())
        assert len(rows(folder)) == 3 and cli("verify", folder).code == 0


def test_a_command_takes_the_preset_the_part_and_the_folds_of_its_folder(cli, run, rows):
    run("last-word", "--part", "dev", "--preset", "standard", "--out", "dev")
    write_answers("theirs.jsonl", 0, range(40, 44))
    assert cli("score", "--corpus", "toy.jsonl", "theirs.jsonl", "--out", "dev").code == 0
    assert run("random", "--out", "dev").code == 0
    assert [row["n"] for row in rows("dev").values()] == [4] * 3
    assert "preset:standard" in rows("dev")["random"]["signature"]
    assert run("random", "--out", "dev", "--part", "test").code == 2
    run("last-word", "--folds", "3", "--out", "folded")
    assert cli("run", "--locators", "random", "--out", "folded").code == 0
    assert [(row["corpus"], row["n"]) for row in store.read(Path("folded")).rows] == [("toy", 60)] * 2


def test_a_trial_has_a_folder_of_its_own(run):
    run("last-word")
    before = (LATEST / "results.json").read_bytes()
    assert "latest-dev" in run("random", "--part", "dev").out
    assert "latest-sample" in run("random", "--sample", "5").out
    assert run("random", "--part", "dev", "--out", LATEST).code == 2
    assert (LATEST / "results.json").read_bytes() == before


def test_run_it_again_gives_the_same_rows_on_dev(cli, public):
    flags = "--locators rarest-word --corpora semeval-het --published --part dev --out d"
    cli("run", *flags.split())
    for command in re.findall(
        r"^python -m bench (.*)", Path("d/leaderboard.md").read_text("utf-8"), re.MULTILINE
    ):
        assert cli(*shlex.split(command)).code == 0
    assert held("again") == held("d") and len(held("d")) > 5


def test_two_files_of_one_name_get_two_tables(cli, toy_files):
    for language, word in (("en", "a1"), ("pt", "z")):
        Path(language).mkdir()
        Path(language, "test.jsonl").write_text(
            Path("toy.jsonl").read_text("utf-8").replace('"a1"', f'"{word}"'), "utf-8"
        )
    for name, locator in (("en", "last-word"), ("pt", "last-word"), ("./pt", "random")):
        assert cli("run", "--locators", locator, "--corpora", f"{name}/test.jsonl", "--out", "d").code == 0
    write_answers("theirs.jsonl", 0)
    cli("score", "--corpus", "pt/test.jsonl", "theirs.jsonl", "--out", "d")
    assert set(held("d")) == {
        ("last-word", "test"),
        *((name, "pt-test") for name in ("last-word", "random", "theirs")),
    }
    assert cli("report", "d", "--html").err == ""


def test_a_table_says_how_many_texts_had_no_line(cli, toy_files):
    write_answers("theirs.jsonl", 2, range(8))
    cli("score", "--corpus", "toy.jsonl", "theirs.jsonl", "--out", "d")
    for output in (Path("d/leaderboard.md").read_text("utf-8"), cli("table", "d").out):
        assert "theirs has no line for 32 of the 40 texts" in output


def test_folders_named_as_our_temporary_ones_once_were_are_left_alone(run):
    for name in (".staging", ".committed"):
        (LATEST / name).mkdir(parents=True)
        (LATEST / name / "mine.txt").write_bytes(b"mine")
    assert run("last-word").code == 0 and len(list(LATEST.glob(".*/mine.txt"))) == 2


def test_several_files_under_one_name_are_seeds(cli, toy_files, rows):
    write_answers("a.jsonl", 2)
    write_answers("b.jsonl", 0)
    command = ["score", "--corpus", "toy.jsonl", "a.jsonl", "b.jsonl", "--out", "d"]
    assert "--name" in cli(*command).err
    assert "0.5000 ± 0.3536" in cli(*command, "--name", "mine").out
    assert (rows("d")["mine"]["f1"], rows("d")["mine"]["f1_by_seed"]) == (0.5, [0.75, 0.25])
    assert punbench.score(["a.jsonl", "b.jsonl"], "toy.jsonl").seeds.f1.tolist() == [0.75, 0.25]


def test_files_that_share_no_text_are_the_folds_of_one_seed(cli, toy_files):
    write_answers("a.jsonl", 2, range(20))
    write_answers("b.jsonl", 2, range(20, 40))
    found = json.loads(cli("score", "--corpus", "toy.jsonl", "a.jsonl", "b.jsonl", "--json").out)
    assert found["f1"] == 0.75 and "seeds" not in found
    assert "Join the folds" in cli("score", "--corpus", "toy.jsonl", "a.jsonl", "b.jsonl", "a.jsonl").err


def test_exported_test_texts_have_ids_and_an_order_that_tell_nothing(cli):
    cli("export", "--corpus", "sample-en", "--out", "folds")
    texts = [json.loads(line) for line in Path("folds/fold0/test.jsonl").read_text("utf-8").splitlines()]
    ids = [text["id"] for text in texts]
    assert ids == sorted(ids) and all(re.fullmatch(r"text-[0-9a-f]+", text_id) for text_id in ids)
    shutil.rmtree("folds")
    Path("a.jsonl").write_text(
        "\n".join(json.dumps({"id": text_id, "marked": [1]}) for text_id in ids), "utf-8"
    )
    assert json.loads(cli("score", "--corpus", "sample-en", "a.jsonl", "--json").out)["coverage"] == 1


def test_shortened_scores_give_the_same_ranking_figures(run):
    run("random", "--seeds", "2", "--out", "d")

    def figures():
        folder = store.read(Path("d"))
        gold = folder.gold("toy")
        seeds = folder.predictions(folder.row("random", "toy"))
        ranks = [
            measures.reciprocal_rank(text, found)
            for seed in seeds
            for text, found in zip(gold.texts, seed, strict=True)
            if text.gold
        ]
        curves = [np.stack(ranking.trade_off(gold, seed)).tolist() for seed in seeds]
        precision = ranking.average_precision(gold, Fits(seeds, Repeats.SEEDS))
        return (ranks, curves, precision), [score for found in seeds[0] for score in found.scores]

    before, exact = figures()
    slim.main([Path("d")])
    after, short = figures()
    assert after == before
    assert short == pytest.approx(exact, rel=0.05)
    assert len(str(short)) < len(str(exact)) / 2


def test_a_compressed_folder_is_read_added_to_and_checked(cli, run, rows):
    run("last-word,random", "--seeds", "2", "--out", "d")
    before = rows("d")
    slim.main([Path("d")])
    assert not list(Path("d").rglob("*.jsonl")) and cli("verify", "d").code == 0
    assert (
        run("last-word", "--seeds", "2", "--out", "d").code == 0 and rows("d")["random"] == before["random"]
    )
    assert sorted(path.name for path in Path("d/predictions/toy").glob("*.*")) == [
        "last-word.jsonl",
        "random.jsonl.gz",
    ]
    packed = Path("d/predictions/toy/random.jsonl.gz")
    assert len(gzip.decompress(packed.read_bytes()).splitlines()) == 40
    for damaged in (packed.read_bytes()[:50], b"not gzip"):
        packed.write_bytes(damaged)
        assert "random.jsonl.gz is damaged" in cli("table", "d").err


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("gold/what?.json", "gold/what%3F.json"),
        ("predictions/NUL/con.jsonl", "predictions/%4EUL/%63on.jsonl"),
        ("predictions/etc./console.jsonl", "predictions/etc%2E/console.jsonl"),
        ("tables/ação 2.md", "tables/ação 2.md"),
    ],
)
def test_no_file_has_a_name_that_windows_forbids(name, written):
    assert layout.portable(name) == written


def test_rows_that_differ_only_in_case_are_refused(cli, toy_files):
    write_answers("a.jsonl", 2)
    command = ["score", "--corpus", "toy.jsonl", "a.jsonl", "--out", "d", "--name"]
    assert cli(*command, "GPT").code == 0 and "would be one file on Windows" in cli(*command, "gpt").err


@pytest.mark.with_plots
def test_a_run_that_changes_nothing_scores_nothing_again(run, monkeypatch):
    first = run("last-word,random")
    with monkeypatch.context() as patch:
        patch.setattr("bench.board.writer.score_all", lambda run: pytest.fail("scored again"))
        assert run("last-word,random").out == first.out
    stored = LATEST / "results.json"
    before = stored.read_bytes()
    stored.write_bytes(before.replace(b'"f1": 0.75', b'"f1": 0.99'))
    assert run("last-word,random").code == 0 and stored.read_bytes() == before

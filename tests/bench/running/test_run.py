import json
import re
import shlex
from pathlib import Path

import pytest

from corpora import catalog

TINY = ["--set", "gameiro.encoder=random-weights:tiny", "--set", "gameiro.epochs=1", "--tag", "tiny"]


def leaderboard():
    return Path("reports/latest/leaderboard.md").read_text("utf-8")


def edit(name, old, new):
    Path(name).write_text(Path(name).read_text("utf-8").replace(old, new), "utf-8")


def test_a_run_writes_the_documented_files(run, rows):
    result = run("mine:First,last-word")
    assert result.code == 0 and "0.750" in result.out and "\\n" not in result.out
    assert result.err.index("last-word on toy") < result.err.index("mine:First on toy")
    row = rows()["last-word"]
    expected = {"status": "ok", "n": 40, "precision": 0.75, "recall": 0.75, "f1": 0.75, "device": "cpu"}
    assert expected.items() <= row.items()
    assert 0.55 < row["f1_ci"][0] < 0.75 < row["f1_ci"][1] < 0.9 and row["texts_per_s"] > 0
    lines = Path("reports/latest/predictions/toy/mine%3AFirst.jsonl").read_bytes().splitlines()
    assert json.loads(lines[0]) == {"id": "t0", "fold": 0, "marked": [0], "answer": 0, "scores": [1, 1, 1]}
    assert not any(re.search(rb"\bb17\b", path.read_bytes()) for path in Path("reports").rglob("*.json*"))


def test_a_locator_gets_texts_alone_and_not_in_the_files_order(run):
    Path("spy.py").write_text(
        "import json, mine\n"
        "class Spy(mine.Mine):\n"
        "    def locate(self, texts):\n"
        "        with open('seen.json', 'w') as file:\n"
        "            json.dump([vars(text) for text in texts], file)\n"
        "        return super().locate(texts)\n",
        "utf-8",
    )
    run("spy:Spy")
    seen = json.loads(Path("seen.json").read_bytes())
    assert {tuple(text) for text in seen} == {("tokens", "language", "before")}
    assert not any(text["before"] for text in seen)
    numbers = [int(text["tokens"][0][1:]) for text in seen]
    assert numbers != sorted(numbers) == list(range(40))


def test_finished_jobs_of_a_built_in_locator_are_kept_until_forced(run):
    run("last-word")
    assert "1 cached" in run("last-word", "--dry-run").out and "1 cached" in run("last-word").err
    assert "0 cached" in run("last-word", "--force").err


def test_a_dry_run_writes_nothing(run):
    assert "0 cached" in run("mine:Mine", "--dry-run").out
    assert not Path("reports").exists() and not Path("fits.log").exists()


def test_an_edit_to_a_locator_its_imports_or_its_data_is_never_hidden(run, rows):
    Path("child.py").write_text("import mine\nclass Child(mine.First): pass\n", "utf-8")
    run("mine:First,child:Child")
    edit("mine.py", "place = 0", "place = 2")
    run("mine:First,child:Child")
    assert [row["f1"] for row in rows().values()] == [0.75, 0.75]
    edit("toy.jsonl", "[1, 0, 0]", "[0, 0, 1]")
    run("mine:First")
    assert {name: row["f1"] for name, row in rows().items()} == {"mine:First": 1}


def test_a_failure_gets_a_row_lets_the_others_go_on_and_is_not_cached(run, rows):
    Path("trouble").write_text("out of cheese", "utf-8")
    result = run("mine:Fragile,mine:Mine")
    assert result.code == 1 and "Traceback" not in result.err
    assert [row["status"] for row in rows().values()] == ["failed", "ok"]
    assert "out of cheese" in rows()["mine:Fragile"]["reason"] and "out of cheese" in leaderboard()
    Path("trouble").unlink()
    assert run("mine:Fragile").code == 0 and rows()["mine:Fragile"]["f1"] == 0.75


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("[1.0] * len(t.tokens)", "[1.0]", "one score per token"),
        ("[1.0]", "[float('nan')]", "finite"),
        ("self.place % len(t.tokens)", "3", "from 0 to 2"),
    ],
)
def test_a_wrong_answer_names_the_text_and_the_rule(run, old, new, rule):
    edit("mine.py", old, new)
    result = run("mine:Mine")
    assert result.code == 1 and rule in result.err and "Text t" in result.err


def test_a_setting_makes_a_row_of_its_own_that_its_command_makes_again(cli, run, rows):
    run("random")
    run("random", "--set", "random.seed=7", "--tag", "seven")
    run("random", "--set", "random.seed=8")
    first = rows()
    assert list(first) == ["random", "random@seed=8", "random@seven"]
    assert "set:seed=7" in first["random@seven"]["signature"]
    assert len({row["f1"] for row in first.values()}) > 1
    for command in [line for line in leaderboard().splitlines() if line.startswith("python -m bench")]:
        assert cli(*shlex.split(command)[3:], "--out", "again", "--force").code == 0
    assert [(r["f1"], r["signature"]) for r in rows("again").values()] == [
        (r["f1"], r["signature"]) for r in first.values()
    ]


def test_seeds_repeat_the_fit_and_add_the_spread(run, rows):
    run("mine:Seeded", "--seeds", "3")
    row = rows()["mine:Seeded"]
    assert (row["f1"], row["f1_by_seed"]) == (pytest.approx(1 / 3), [0.75, 0.25, 0])
    assert (row["f1_mean"], row["f1_sd"]) == pytest.approx((1 / 3, 0.3819), abs=1e-4)


def test_variants_share_one_fit(run, rows):
    result = run("gameiro,gameiro-lw,gameiro-ls", *TINY)
    assert result.code == 0 and "3 rows from 1 job," in result.err
    assert rows()["gameiro-lw@tiny"]["encoder"] == "random-weights:tiny"


def test_an_encoder_that_will_not_load_is_named(run, rows):
    result = run("gameiro,last-word", "--set", "gameiro.encoder=nobody/nothing", "--tag", "x")
    assert result.code == 1 and "'nobody/nothing' will not load" in rows()["gameiro@x"]["reason"]


def test_a_language_without_a_lexicon_skips_only_the_locators_that_need_one(run, rows):
    assert run("vechtomova,ranker,gameiro", "--lang", "fi", *TINY).code == 0
    assert [row["status"] for row in rows().values()] == ["ok", "skipped", "skipped"]
    assert "fi" in rows()["vechtomova"]["reason"]


def test_a_folder_holds_one_preset(run, rows):
    run("random")
    run("last-word", "--preset", "standard")
    assert list(rows()) == ["last-word"]
    assert not Path("reports/latest/predictions/toy/random.jsonl").exists()
    run("random", "--out", "kept")
    refused = run("last-word", "--preset", "standard", "--out", "kept")
    assert (
        refused.code == 2 and "holds the preset 'quick'" in refused.err and list(rows("kept")) == ["random"]
    )


def test_a_table_holds_one_version_of_its_corpus(run, rows):
    run("random", "--out", "kept")
    edit("toy.jsonl", "[1, 0, 0]", "[0, 0, 1]")
    assert "another version" in run("last-word", "--out", "kept").err
    assert run("last-word,random", "--out", "kept").code == 0


def test_without_the_public_corpora_the_samples_are_used_unless_a_corpus_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PUNBENCH_DATA", str(tmp_path))
    named = cli("run", "--locators", "last-word", "--corpora", "puntuguese")
    assert "punbench fetch" in named.err and named.code == 2
    out, text = cli("run", "--locators", "last-word").out, leaderboard()
    for top in (out.splitlines()[0], text.splitlines()[2]):
        assert "samples" in top and "punbench fetch" in top
    assert all(f"## {name}" in text for name in catalog.SAMPLES)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--locators nobody", "Choose from: random"),
        ("--locators mine:Nobody", "Cannot import mine:Nobody"),
        ("--locators ,", "empty"),
        ("--corpora nothing", "Unknown corpus"),
        ("--preset slow", "Choose from: paper, quick, standard"),
        ("--device tpu", "Unknown device"),
        ("--set random.seed", "LOCATOR.SETTING=VALUE"),
        ("--set random.sed=1", "It has: seed"),
        ("--set random.seed=many", "seed must be a valid integer"),
        ("--set vechtomova.m=0.1", "not in this run"),
        ("--locators vechtomova --set vechtomova.features=f14", "not 'f14'"),
        ("--jobs 2 --scheduler tcp://127.0.0.1:1", "only one"),
        ("--force --resume", "only one"),
        ("--out toy.jsonl", "toy.jsonl"),
    ],
)
def test_bad_usage_gets_one_line(run, arguments, cause):
    result = run("random", *arguments.split())
    assert (result.code, result.out) == (2, "")
    assert cause in result.err.splitlines()[-1] and len(result.err.splitlines()) <= 2


@pytest.mark.parametrize(
    ("command", "heavy"),
    [("list", "numpy"), ("--help", "numpy"), ("run --locators last-word --corpora toy.jsonl", "distributed")],
)
def test_commands_import_only_what_they_need(python, toy_files, command, heavy):
    process = python("-X", "importtime", "-m", "bench", *command.split())
    imported = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert process.returncode == 0 and "typer" in imported
    assert not imported & {heavy, "torch", "dask"}

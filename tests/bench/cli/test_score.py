"""official-scores.tsv is what the organisers' scorer prints for the 21 answer files of 2017."""

import csv
import json
from pathlib import Path

import pytest

from corpora import download

with Path(__file__).with_name("official-scores.tsv").open(encoding="utf-8") as table:
    OFFICIAL = list(csv.DictReader(table, delimiter="\t"))
FIGURES = ("coverage", "precision", "recall", "f1")


def write_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def read_lines(name):
    return list(map(json.loads, Path(name).read_bytes().splitlines()))


@pytest.mark.parametrize("official", OFFICIAL, ids=lambda row: row["file"])
def test_official_figures(cli, public, official):
    answers = download.fetch(f"semeval2017_task7/results/location/{official['file']}")
    found = json.loads(cli("score", "--corpus", official["corpus"], answers, "--json").out)
    assert [found[name] for name in FIGURES] == pytest.approx([float(official[name]) for name in FIGURES])


def test_last_word_on_all_of_semeval_beside_the_2017_field(cli, public):
    cli("run", "--locators", "last-word", "--corpora", "semeval-hom,semeval-het", "--preset", "standard")
    rows = json.loads(Path("reports/latest/results.json").read_bytes())["rows"]
    assert [(row["n"], round(row["f1"], 4)) for row in rows] == [(1607, 0.4704), (1271, 0.5704)]
    assert "| UWaterloo (2017) | 0.797 | 0.795 | ★ 0.796" in Path(
        "reports/latest/tables/semeval-het.md"
    ).read_text("utf-8")


@pytest.mark.parametrize(
    "content",
    ["t0\tt0_1\nt1\tt1_1\n", "\ufefft0 t0_1\r\n\r\nt1 t1_1", "T0,T0_1\n,\nT1,T1_1\n", "t0;t0_1\nt1;t1_2\n"],
)
def test_answer_files_as_people_save_them(cli, toy_files, content):
    Path("answers.txt").write_bytes(content.encode())
    found = json.loads(cli("score", "--corpus", "toy.jsonl", "answers.txt", "--json").out)
    assert [found[name] for name in FIGURES] == pytest.approx([2 / 40, 1 / 2, 1 / 40, 2 / 42])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"t0 t0_2", "answered twice"),
        (b"t59 t59_1", "no test text with the id 't59'"),
        (b'{"id": "t1", "marked": [3]}', "from 0 to 2"),
        (b'{"id": "t1", "marked": [NaN]}', "Give indices"),
        (b'{"id": "t1", "marked": [null]}', "Give indices"),
        (b'{"id": "t1", "marked": [0], "scores": [1]}', "one score per token"),
        (b'{"id": "t1", "marked": [0], "scores": [1, 0, NaN]}', "finite"),
        (b'{"id": "t1", "marked": [0], "answer": 1}', "one of the marked"),
        (b'{"id": "t1"', "line 2"),
        (b"t1 \xff", "not UTF-8"),
        pytest.param(b"x" * 1_000_001, "over the limit", id="long"),
    ],
)
def test_a_bad_line_is_named(cli, toy_files, line, cause):
    Path("answers.txt").write_bytes(
        (b'{"id": "t0", "marked": [0]}\n' if line[:1] == b"{" else b"t0 t0_1\n") + line
    )
    result = cli("score", "--corpus", "toy.jsonl", "answers.txt")
    assert (result.code, result.out) == (2, "")
    assert cause in result.err and "answers.txt" in result.err


def test_an_outside_system_joins_the_leaderboard(cli, run, rows):
    run("last-word")
    cli("export", "--corpus", "toy.jsonl", "--out", "folds")
    texts = read_lines("folds/fold0/test.jsonl")
    assert not texts[0].keys() & {"labels", "group", "alternatives"}
    assert read_lines("folds/fold0/train.jsonl")[0]["labels"] == [1, 0, 0]
    write_lines("first.jsonl", [{"id": text["id"], "marked": [0]} for text in texts])
    assert cli("score", "--corpus", "toy.jsonl", "first.jsonl", "--out", "reports/latest").code == 0
    assert {name: row["f1"] for name, row in rows().items()} == {"first": 0.25, "last-word": 0.75}
    assert "first (outside)" in Path("reports/latest/leaderboard.md").read_text("utf-8")
    clash = cli(
        "score", "--corpus", "toy.jsonl", "first.jsonl", "--out", "reports/latest", "--name", "last-word"
    )
    assert clash.code == 2 and rows()["last-word"]["f1"] == 0.75


def test_answers_to_other_folds_alone_make_no_row(cli, public):
    cli("export", "--corpus", "semeval-hom", "--out", "folds")
    write_lines("other.jsonl", [{"id": t["id"], "marked": [0]} for t in read_lines("folds/fold1/test.jsonl")])
    result = cli("score", "--corpus", "semeval-hom", "other.jsonl", "--out", "board")
    assert result.code == 2 and "only other folds" in result.err
    assert not Path("board").exists()


def test_our_own_predictions_score_as_their_row(cli, rows):
    cli("run", "--locators", "rarest-word", "--corpora", "sample-pt")
    stored = "reports/latest/predictions/sample-pt/rarest-word.jsonl"
    assert (
        json.loads(cli("score", "--corpus", "sample-pt", stored, "--json").out)["f1"]
        == rows()["rarest-word"]["f1"]
    )


def test_answers_that_name_no_word_are_counted_and_refused_if_most_are_so(cli, toy_files):
    Path("answers.txt").write_text("t0 0\nt1 2\n", "utf-8")
    refused = cli("score", "--corpus", "toy.jsonl", "answers.txt")
    assert (refused.code, refused.out) == (2, "") and "--numbers" in refused.err
    Path("answers.txt").write_text("t0 t0_1\nt1 2\nt2 t2_4\n", "utf-8")
    assert "2 of the 3 answers" in cli("score", "--corpus", "toy.jsonl", "answers.txt").err
    Path("answers.txt").write_text("t0 t0_1\nt1 2\nt2 t2_4\nt3 t3_3\n", "utf-8")
    result = cli("score", "--corpus", "toy.jsonl", "answers.txt", "--json")
    assert "2 of 4 answers name no word" in result.err
    assert json.loads(result.out)["precision"] == 2 / 4

import csv
import re
from pathlib import Path

import pytest

import punbench
from corpora import catalog
from corpora.corpus import CorpusWarning


def write(rows, name="mine.csv", mode="w"):
    with Path(name).open(mode, encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def parts(name):
    (fold,) = catalog.load(name).folds
    return {i.example.tokens: (i.id, part) for part in ("train", "dev", "test") for i in getattr(fold, part)}


def test_check_shows_how_a_file_is_read(cli):
    texts = [
        ("Owls give two hoots", "two hoots"),
        ("Trains \x1b[2J leave", ""),
        ("The potter got fired", "fire"),
    ]
    write([("Piada", "Palavra", "note"), *((*text, "x") for text in texts)])
    done = cli("check", "mine.csv", "--columns", "text=Piada,pun=Palavra")
    assert done.code == 0
    for expected in (
        "Format +a table, parted by ','",
        "Columns +pun=palavra, text=piada",
        "Other fields +'note'",
        "Texts +3: 2 with a pun, 1 without",
        "Split +1 train, 1 dev, 1 test, seeded",
        r"line 2 +Owls give \[two hoots\]",
        r"line 3 .*\(no pun\)",
        r"line 4 +The potter got \[fired\]",
    ):
        assert re.search(expected, done.out)
    assert "\x1b" not in done.out
    assert "matched by its lemma" in done.err


def test_each_bad_row_has_a_line(cli):
    write([("text", "pun"), ("a", "b"), ("c", "d")])
    done = cli("check", "mine.csv")
    assert done.code == 2
    assert [line[:12] for line in done.err.splitlines()] == ["Error: mine.", "  line 2: th", "  line 3: th"]


def test_new_rows_in_the_fixed_copy_move_no_old_one(cli):
    write([("text", "pun", "note"), *((f"a{n} b{n} c{n} d{n}", f"b{n}", "=keep") for n in range(40))])
    before = parts("mine.csv")
    assert cli("check", "mine.csv", "--out", "fixed.csv").code == 0
    assert Path("fixed.csv").read_text(encoding="utf-8").count('" =keep"') == 40
    tested = next(tokens for tokens, (_, part) in before.items() if part == "test")
    for batch in (range(20), range(20, 40)):
        new = [" ".join([*tested, f"again{batch[0]}"]), *(f"x{n} y{n}" for n in batch)]
        write([("", text, "", "", "") for text in new], "fixed.csv", "a")
        with pytest.warns(CorpusWarning, match="no (id|split) is given"):
            after = parts("fixed.csv")
        assert len(after) == len(before) + 21
        assert before.items() <= after.items()
        assert after[tuple(new[0].split())][1] == "test"
        before = after
    assert cli("check", "fixed.csv", "--out", "again.jsonl").code == 0
    assert parts("again.jsonl") == after


@pytest.mark.parametrize(("out", "cause"), [("mine.csv", "the file exists"), ("a.xml", "cannot write")])
def test_the_copy_overwrites_nothing(cli, out, cause):
    write([("text", "pun"), ("a", "a"), ("b", ""), ("c", "")])
    content = Path("mine.csv").read_bytes()
    done = cli("check", "mine.csv", "--out", out)
    assert (done.code, cause in done.err, Path("mine.csv").read_bytes()) == (2, True, content)


def test_columns_reach_every_reader_of_a_file(cli):
    write([("Piada", "Palavra"), *((f"a{n} b{n} c{n}", f"c{n}") for n in range(10))])
    columns = ("--columns", "text=Piada,pun=Palavra")
    for command in (
        ("run", "--locators", "last-word", "--corpora", "mine.csv", "--out", "out"),
        ("score", "out/predictions/mine/last-word.jsonl", "--corpus", "mine.csv"),
        ("export", "--corpus", "mine.csv", "--out", "folds"),
        ("audit", "--corpus", "mine.csv"),
        ("train", "--locator", "last-word", "--corpus", "mine.csv", "--out", "model"),
    ):
        assert cli(*command, *columns).code == 0
    assert "left out" not in cli("report", "out", "--html").err
    assert "--columns pun=palavra,text=piada" in Path("out/leaderboard.md").read_text(encoding="utf-8")
    corpus = punbench.load("mine.csv", columns={"text": "Piada", "pun": "Palavra"})
    assert punbench.evaluate("last-word", corpus).scores["f1"].tolist() == [1]


def test_bare_offsets_into_unspaced_text_get_a_reminder(cli, tmp_path):
    rows = "text,start,end,split\n广告说默默无蚊,6,7,train\n我想买手机真是机不可失,7,8,test\n"
    (tmp_path / "zh.csv").write_text(rows, encoding="utf-8")
    assert "R counts from 1" in cli("check", "zh.csv").err

"""`twins` on a user's file, with random weights for the language model."""

import json
from pathlib import Path

import pytest

from corpora import catalog
from locators.neural.twins import keeps_the_pun

PUNS = """id,text,pun,split
a,"The baker, worn out, kneaded a rest.",kneaded,train
b,Glue sellers tend to STICK AROUND.,stick around,dev
c,The train leaves at noon.,,train
d,The crushed grape let out a little whine.,whine,test
"""
TINY = ("--encoder", "random-weights:tiny")


@pytest.fixture
def puns(tmp_path):
    (tmp_path / "puns.csv").write_text(PUNS, encoding="utf-8")


def test_each_pun_gets_twins_in_its_own_group_and_part(cli, puns):
    done = cli("twins", "puns.csv", "--out", "more.jsonl", *TINY)
    assert done.code == 0 and "4 texts and 11 twins" in done.out and "model-labelled" in done.out
    corpus = catalog.load("more.jsonl")
    assert [item.id for item in corpus.folds[0].dev] == ["b", "b.twin1", "b.twin2", "b.twin3", "b.twin4"]
    for item in corpus.folds[0].dev[1:]:
        *start, word, stop = item.example.tokens
        assert (start, stop, item.example.gold) == (["Glue", "sellers", "tend", "to"], ".", ())
        assert word.isupper() and not keeps_the_pun(word, "stick", "en")
        assert item.example.group == corpus.by_id["b"].example.group
    assert "a.twin4" not in corpus.by_id and corpus.by_id["d.twin4"].example.tokens[-2] == "kneaded"
    twin = json.loads(Path("more.jsonl").read_text(encoding="utf-8").splitlines()[1])
    assert twin["text"].startswith("The baker, worn out, ")
    assert (twin["twin_of"], twin["note"]) == ("a", "model-labelled")
    assert "twins already" in cli("twins", "more.jsonl", "--out", "most.jsonl", *TINY).err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--out", "puns.csv"), "exists"),
        (("--out", "nowhere/more.csv"), "folder does not exist"),
        (("--out", "more.csv", "--lang", "de"), "'de'"),
    ],
)
def test_what_cannot_work_is_refused_before_a_model_loads(cli, puns, flags, cause):
    done = cli("twins", "puns.csv", "--encoder", "no/such-model", *flags)
    assert done.code == 2 and cause in done.err
    assert Path("puns.csv").read_text(encoding="utf-8") == PUNS and not Path("more.csv").exists()

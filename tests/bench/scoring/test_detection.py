"""Whether a text has a pun, as SemEval's subtask 1 scores it."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from bench.results.predictions import Prediction
from bench.results.sources import Source
from bench.scoring import measures
from bench.scoring.answer_key import gold_of

OFFICIAL = Path(__file__).with_name("official-detection-scores.tsv")
NAMES = ",".join(measures.DETECTION)


def test_our_figures_equal_the_official_scorers(public):
    gold = gold_of(public("semeval-joint"), Source("semeval-joint"))
    lines = list(csv.DictReader(OFFICIAL.read_text("utf-8").splitlines(), delimiter="\t"))
    assert len(lines) == 14
    for line in lines:
        team, _, kind = line["file"].removesuffix(".txt").rpartition("_")
        verdicts = zip(gold.texts, gold.detections[team.replace("_", " ")], strict=True)
        answered = [(text, said) for text, said in verdicts if text.id.startswith(kind) and said is not None]
        key = replace(gold, texts=[text for text, _ in answered])
        found = [Prediction(text.id, 0, has_pun=said) for text, said in answered]
        for name in ("accuracy", "precision", "recall", "f1"):
            assert measures.value(f"detection_{name}", key, found) == pytest.approx(
                float(line[name]), abs=1e-12
            )


def test_the_fields_usual_table_has_the_teams_that_answered_every_text(cli, public):
    cli("run", "--locators", "last-word", "--corpora", "semeval-joint", "--preset", "standard", "--out", "d")
    printed = cli("table", "d", "--breakdown", "pun_type", "--measures", NAMES, "--format", "csv").out
    records = {record["locator"]: record for record in csv.DictReader(printed.splitlines())}
    teams = ["Duluth", "Idiom Savant", "JU CSE NLP", "N-Hance", "PunFields", "UWAV"]
    assert sorted(records) == [*(f"{team} (2017)" for team in teams), "last-word"]
    hom, het = (f"semeval-joint, {kind}graphic detection_" for kind in ("homo", "hetero"))
    assert records["Duluth (2017)"][hom + "accuracy"] == "0.736444" and records["Duluth (2017)"][het + "f1_p"]
    assert [records["Idiom Savant (2017)"][kind + "f1"] for kind in (hom, het)] == ["", "0.84394"]
    assert float(records["last-word"][hom + "precision"]) == pytest.approx(1607 / 2250, abs=1e-6)
    latex = cli("table", "d", "--breakdown", "pun_type", "--measures", NAMES, "--format", "latex").out
    assert latex.count(r"\caption") == 1 and "locator" + " & accuracy & P & R & F1" * 2 in latex
    assert " & n/a" * 4 in latex and "n/a: not, or only partly" in latex
    assert (
        "| ECNU (2017) | n/a |" in cli("table", "d", "--locators", "ECNU,last-word", "--measures", NAMES).out
    )
    assert "2017" not in cli("table", "d").out and cli("verify", "d").code == 0


def test_answers_of_yes_or_no_get_the_detection_measures_alone(cli, rows):
    lines = [
        "id,text,pun,split",
        "a,a little whine,whine,test",
        "b,a little wine,,test",
        "c,no dough,dough,test",
    ]
    Path("mine.csv").write_text("\n".join([*lines, "d,some bread,,test", "e,of thyme,thyme,train"]), "utf-8")
    Path("said.csv").write_text("id,answer\na,yes\nb,Yes.\nc,yes\nd,No.\n", "utf-8")
    cli("run", "--locators", "last-word", "--corpora", "mine.csv", "--lang", "en", "--out", "d")
    found = json.loads(cli("score", "--corpus", "mine.csv", "said.csv", "--out", "d", "--json").out)
    assert [found[name] for name in measures.DETECTION] == pytest.approx([3 / 4, 2 / 3, 1, 4 / 5])
    assert "f1" not in found and rows("d")["said"]["f1"] is None
    assert list(rows("d")["said"]["measures"]) == list(measures.DETECTION)
    assert "| said (outside) |" in cli("table", "d", "--measures", NAMES).out
    assert "| said" not in cli("table", "d").out and "| said (outside) | 0.750" in Path(
        "d/tables/mine.md"
    ).read_text("utf-8")
    assert "| said (outside) | n/a |" in cli("table", "d", "--locators", "said,last-word").out
    assert "no f1 of said" in cli("plot", "d", "--locators", "said,last-word", "--out", "f.png").err
    Path("some.csv").write_text("id,answer\na,yes\nb,no\n", "utf-8")
    assert "count as no." in cli("score", "--corpus", "mine.csv", "--lang", "en", "some.csv").err
    for command in ("verify d", "compare d d", "analyze d", "report d --html", "cite d"):
        assert cli(*command.split()).code == 0, command
    assert "(outside)" not in Path("d/errors.html").read_text("utf-8")

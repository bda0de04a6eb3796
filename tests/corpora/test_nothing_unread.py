"""No part of a file that could change a figure is dropped in silence. The texts are model-labelled."""

# ruff: noqa: F811

import json
from pathlib import Path

import pandas as pd
import pytest

import punbench
from bench.scoring.answers import read_answers
from corpora.alignment import align
from corpora.corpus import CorpusError
from corpora.files.load import read_file
from tests.corpora.test_one_reader import FRAME, JOKES, RIGHT, advice, save, score  # noqa: F401
from tests.corpora.test_other_tools import lines, loaded, puns, table

# The system is right on the first text, and marks a wrong word in the three others.
F1 = pytest.approx(2 / 7)


def word(joke):
    return joke.pun if joke.id == "a" else joke.wrong


def spans(joke, **more):
    return joke.spans(**more) if joke.id == "a" else joke.wrong_spans(**more)


def labels(joke):
    return [int(token == word(joke)) for token in joke.tokens]


def task(joke, annotated=True, models=("m",)):
    def work(found):
        return {"result": [{"value": span} for span in found]}

    made = {"m": spans(joke, labels=["PUN"]), "oracle": joke.spans(labels=["PUN"])}
    return {
        "id": joke.id,
        "data": {"text": joke.text},
        "annotations": [work(made["oracle"])] if annotated else [],
        "predictions": [work(made[model]) | {"model_version": model} for model in models],
    }


def beside_gold(make):
    return [{"id": j.id, "text": j.text, "pun": j.pun} | make(j) for j in JOKES]


RIVALS = {
    "studio.json": (json.dumps(list(map(task, JOKES))), {"predictions": F1, "annotations": 1}),
    "models.json": (
        json.dumps([task(j, False, ("m", "oracle")) for j in JOKES]),
        {"predictions.m": F1, "predictions.oracle": 1},
    ),
    "nested.jsonl": (lines(beside_gold(lambda j: {"out": {"pun": word(j)}})), {"pun": 1, "out.pun": F1}),
    "meta.jsonl": (
        lines(beside_gold(lambda j: {"meta": {"prediction": word(j), "model": "x"}})),
        {"pun": 1, "meta.prediction": F1},
    ),
    "note.csv": (table(beside_gold(lambda j: {"note": word(j)})), {"pun": 1, "note": F1}),
    "offsets.csv": (
        table(beside_gold(lambda j: {f"sys_{name}": at for name, at in spans(j)[0].items()})),
        {"pun": 1, "sys_start": F1},
    ),
}


@pytest.mark.parametrize("name", RIVALS)
def test_each_column_that_a_refusal_offers_gives_its_own_figure(score, name):
    content, figures = RIVALS[name]
    offered = advice(score(name, content).err)
    found = {flags[1]: score(name, content, *flags).figures["f1"] for flags in offered}
    assert found == {f"answer={column}": f1 for column, f1 in figures.items()}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([task(j, annotated=False) for j in JOKES]),
        lines({"id": j.id, "text": j.text, "spans": {"gold": j.spans(), "pred": spans(j)}} for j in JOKES),
        table({"id": j.id} | {f"pred_{name}": at for name, at in spans(j)[0].items()} for j in JOKES),
    ],
    ids=["predictions alone", "span groups", "offsets"],
)
def test_what_is_named_a_prediction_is_the_answer(score, content):
    assert score("a", content).figures["f1"] == F1


def test_the_gold_fills_no_gap_in_the_predictions(score):
    content = lines(beside_gold(lambda j: {"prediction": j.pun} if j.id == "a" else {}))
    assert score("a.jsonl", content).figures["recall"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("scores", lambda j: [x * 0.8 + 0.1 for x in labels(j)]),
        ("logits", lambda j: [[0.5 - x, x - 0.5] for x in labels(j)]),
        ("confidence", lambda j: 0.7),
        ("system", lambda j: j.text.replace(word(j), f"[{word(j)}]")),
    ],
)
@pytest.mark.parametrize("text", ["text", "split"])
def test_the_gold_beside_what_cannot_be_read_gets_no_score(score, name, make, text):
    def content(make):
        return lines(
            {"id": j.id, text: j.text if text == "text" else "test", "labels": j.labels, name: make(j)}
            for j in JOKES
        )

    theirs, gold = advice(score("a.jsonl", content(make)).err)
    assert theirs[1] == f"answer={name}"
    assert score("a.jsonl", content(make), *theirs).code == 2
    assert [score("a.jsonl", content(way), *theirs).figures["f1"] for way in (word, labels)] == [F1, F1]
    assert score("a.jsonl", content(make), *gold).figures["f1"] == 1


def test_offsets_under_any_names(score):
    content = table({"id": j.id, "a": spans(j)[0]["start"], "b": spans(j)[0]["end"]} for j in JOKES)
    (flags,) = advice(score("a.csv", content, "--columns", "answer=a").err)
    assert score("a.csv", content, *flags).figures["f1"] == F1


def test_a_second_sheet_is_never_dropped(score):
    def book(path):
        with pd.ExcelWriter(path) as sheets:
            FRAME.to_excel(sheets, sheet_name="Gold", index=False)
            system = pd.DataFrame({"item": j.id, "bert": word(j)} for j in JOKES)
            system.to_excel(sheets, sheet_name="System", index=False)

    assert "'gold', 'system'" in score("a.xlsx", book).err
    assert (
        score("a.xlsx", book, "--columns", "answer_sheet=System,answer_id=item,answer=bert").figures["f1"]
        == F1
    )
    with pytest.raises(CorpusError, match="--columns sheet=NAME"):
        loaded(Path("a.xlsx"))
    assert puns(loaded(Path("a.xlsx"), "sheet=Gold")[0]) == RIGHT


def test_span_groups_with_their_own_labels_are_one_annotation(cli):
    groups = ({"puns": j.spans(label="PUN"), "other": j.wrong_spans(label="PER")} for j in JOKES)
    save("a.jsonl", lines({"text": j.text, "spans": found} for j, found in zip(JOKES, groups, strict=True)))
    assert puns(loaded(Path("a.jsonl"))[0]) == RIGHT


@pytest.mark.parametrize("name", ["a.jsonl", "a.conll"])
def test_subwords_without_a_sign_are_refused(cli, name):
    records = [j.pieces() for j in JOKES]
    rows = (zip(record["tokens"], record["labels"], strict=True) for record in records)
    conll = "\n".join("".join(f"{token}\t{label}\n" for token, label in text) for text in rows)
    path = save(name, conll if name == "a.conll" else lines(records))
    found = [puns(loaded(path, value)[0]) for _, value in advice(cli("check", path).err)]
    assert found == [RIGHT, ["sew", "sti", "", "she"]]


def sample(name):
    return [{"text": " ".join(tokens), "pun": tokens[0]} for tokens in punbench.load(name).frame().tokens]


def test_a_corpus_in_two_languages_is_refused(cli):
    english, portuguese = sample("sample-en"), sample("sample-pt")
    in_turn = [row for pair in zip(english, portuguese, strict=True) for row in pair] * 3
    for rows in (in_turn, english + portuguese[:10]):
        refused = cli("check", save("a.csv", table(rows))).err
        assert all(part in refused for part in ("English (en)", "Portuguese (pt)", "--lang"))
    assert read_file(Path("a.csv"), "en").corpus.language == "en"
    short = [{"text": text, "pun": ""} for text in ("Olá", "Que pena", "Não sei não", "Déjà vu", "Tá bom")]
    assert loaded(save("a.csv", table(english + portuguese[:2] + short)))[0].language == "en"


def test_a_split_under_another_name_is_refused(cli):
    parts = dict(zip("abcd", ("train", "Test", "dev", "test"), strict=True))
    rows = beside_gold(lambda j: {"partition": parts[j.id]})
    refused = cli("run", "--locators", "last-word", "--corpora", save("a.csv", table(rows)))
    given, seeded = (loaded(Path("a.csv"), value)[0] for _, value in advice(refused.err))
    assert [item.id for item in given.test_items()] == ["b", "d"]
    assert seeded.folds == loaded(save("b.csv", table(beside_gold(lambda j: {}))))[0].folds


def test_only_an_empty_cell_is_in_no_slice(cli):
    regions = dict(zip("abcd", ("NA", "None", " ", "-"), strict=True))
    save("a.csv", table(beside_gold(lambda j: {"region": regions[j.id]})))
    items = read_file(Path("a.csv"), breakdown="region").corpus.items
    assert [item.tags.get("region") for item in items] == ["NA", "None", None, "-"]


@pytest.mark.parametrize(
    ("text", "words", "places"),
    [
        ("ΠΟΛΥ ΨΩΜΙ", "ψωμί", [(1,)]),
        ("Ο δρόμος είναι", "ΔΡΟΜΟΣ", [(1,)]),
        ("πότε ποτέ", "πότε", [(0,)]),
        ("ποτέ ξανά", "πότε", []),
    ],
)
def test_greek_capitals_drop_the_accent(text, words, places):
    assert align(text.split(), words) == places


HIDDEN = {"a": "so", "b": "", "c": "NA", "d": ["selfish", "self"]}


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@pytest.mark.parametrize("copy", ["b.tsv", "b.json", "b.conll"])
def test_a_corpus_may_give_the_hidden_words_and_its_copy_keeps_them(cli, name, copy):
    save(name, (table if name == "a.csv" else lines)(beside_gold(lambda j: {"Sounds like": HIDDEN[j.id]})))
    assert cli("check", name, "--out", copy).code == 0
    for path in (name, copy):
        found = [item.example.alternatives for item in loaded(Path(path))[0].items]
        assert found == [("so",), (), (), ("selfish", "self")]


def test_a_system_may_name_hidden_words_but_the_gold_never_stands_in(cli):
    save("gold.jsonl", lines(beside_gold(lambda j: {"sounds_like": HIDDEN[j.id], "split": "test"})))
    corpus = read_file(Path("gold.jsonl")).corpus

    def named(make, **columns):
        found = read_answers(save("a.jsonl", lines(map(make, JOKES))), corpus, columns=columns)
        return [prediction.sounds_like for prediction in found.values()]

    assert named(lambda j: {"id": j.id, "pun": j.pun, "sounds_like": "sow"}) == ["sow", "sow", None, "sow"]
    with pytest.raises(CorpusError, match="several hidden words"):
        named(lambda j: {"id": j.id, "pun": j.pun, "sounds_like": ["a", "b"]})

    def beside(joke):
        return {"id": joke.id, "prediction": word(joke), "sounds_like": HIDDEN[joke.id], "heard": "x"}

    with pytest.raises(CorpusError, match=r"could be the gold's.*answer_sounds_like=NAME"):
        named(beside)
    assert named(beside, sounds_like="heard") == ["x"] * 4

"""Answers as words. The puns of the four test texts are sole, draining, whey and space."""

import json
from pathlib import Path

import pytest

from locators.words import location_of

CORPUS = """id,text,pun,split
en_1,My dentist knows the drill.,drill,train
en_8,Our librarian is fully booked.,booked,dev
en_9,The sleepy cobbler lost his sole.,sole,test
en_10,Every plumber finds Mondays draining.,draining,test
en_11,An honest cheesemaker always finds a whey.,whey,test
en_12,The astronaut asked her roommate for space.,space,test
"""
RIGHT = {"en_9": "sole", "en_10": "draining", "en_11": "whey", "en_12": "space"}
JOKER = [{"run_id": "team_task_2_x", "manual": 0, "id": i, "location": word} for i, word in RIGHT.items()]


def lines(form, words=RIGHT):
    return "".join(form.format(id=i, word=word) + "\n" for i, word in words.items())


@pytest.fixture
def score(cli):
    Path("puns.csv").write_text(CORPUS, "utf-8")

    def call(content, *more):
        Path("answers").write_text(content, "utf-8")
        return cli("score", "--corpus", "puns.csv", "answers", *more)

    return call


@pytest.mark.parametrize(
    "content",
    [
        lines("{id}\t{word}"),
        lines("{id} “{word}”!"),
        lines('"{id}","{word}.",0.9').upper(),
        lines('{id}\t"{word}'),
        "\ufeffOur run\n\nID;Pun\n;\n" + lines("{id};{word}"),
        "id word\n" + lines("{id} {word}"),
        "run_id\tmanual\tid\tlocation\n" + lines("x\t0\t{id}\t{word}"),
        json.dumps(JOKER),
        "\n" + json.dumps(JOKER, indent=2),
        lines('{{"id": "{id}", "answer": "{word}"}}'),
        lines('{{"ID": "{id}", "pun": ["{word}"], "sounds_like": null}}'),
    ],
)
def test_right_words_in_any_form(score, content):
    result = score(content, "--json")
    assert (json.loads(result.out)["f1"], result.err) == (1, "")


@pytest.mark.parametrize(
    ("words", "marked"),
    [
        ("NA", ()),
        ("na", (1,)),
        ("null", ()),
        ("-", ()),
        ("REDE", (6,)),
        ("na rede", (1, 2)),
        ("rede, outra", (2, 3, 4)),
    ],
)
def test_words_to_tokens(words, marked):
    found = location_of(["Caiu", "na", "rede", ",", "outra", "-", "rede"], [words])
    assert (found.marked, found.not_in_text) == (marked, False)


def test_a_word_that_is_not_in_the_text_is_wrong_and_counted(score):
    content = lines("{id}\t{word}", RIGHT | {"en_9": "soul", "en_10": "", "en_11": "a whey"})
    result = score(content, "--json")
    found = json.loads(result.out)
    assert (found["precision"], found["recall"], found["not_in_text"]) == (2 / 4, 2 / 4, 1)
    assert "1 of 3 answers name no word of their text" in result.err
    assert "not in the text  1\n" in score(content).out


def test_the_gold_does_not_choose_between_two_places(cli):
    text = {"id": "t", "tokens": ["buzz", "and", "buzz"], "labels": [1, 0, 0], "split": "test"}
    train = {"id": "u", "tokens": ["hum"], "labels": [1], "split": "train"}
    Path("twice.jsonl").write_text(f"{json.dumps(text)}\n{json.dumps(train)}", "utf-8")
    Path("answers").write_text("t\tbuzz", "utf-8")
    found = json.loads(cli("score", "--corpus", "twice.jsonl", "answers", "--json").out)
    assert (found["coverage"], found["f1"]) == (1, 0)


@pytest.mark.parametrize("form", ["{id}\t{word}", "{id},{word}.0", '{{"id": "{id}", "location": [{word}]}}'])
def test_numbers_need_to_be_explained(score, form):
    content = lines(form, {"en_9": 5, "en_10": 4, "en_11": 6, "en_12": 7})
    refused = score(content)
    assert (refused.code, refused.out) == (2, "") and "--numbers 0" in refused.err
    assert [json.loads(score(content, "--json", "--numbers", how).out)["f1"] for how in "01"] == [0.75, 0.25]
    assert "4 of the 4 answers" in score(content, "--numbers", "words").err


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("id,pun,prediction\nen_9,sole,his", (), "both 'prediction' and 'pun'"),
        ("id,guess\nen_9,sole", (), "found no answer"),
        ("id,pun\nen_9,his,sole", (), "has 3 fields"),
        ("id,pun,pun\nen_9,his,sole", (), "two columns"),
        ("key,pun\nen_9,sole", (), "must call that column `id`"),
        (json.dumps(JOKER * 2), (), "record 5: 'en_9' is answered twice"),
        (json.dumps(JOKER)[:-1], (), "not valid JSON"),
        ('["sole"]', (), "record 1: not a JSON object"),
        ('{"id": "en_9", "pun": true}\n{"id": "en_10", "pun": "draining"}', (), "must be words"),
        ("en_9\nen_10", (), "Put each after its id"),
        ("en_9 en_9_99", (), "name no word"),
        ('{"id": "en_9", "answer": 6}', ("--numbers", "1"), "count from 0"),
        ("en_9 6", ("--numbers", "2"), "Choose from"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(score, content, flags, cause):
    result = score(content, *flags)
    assert (result.code, result.out) == (2, "") and cause in result.err

"""`hidden_word` and the breakdown `position`, on texts that are worked by hand."""

import csv
import json
from pathlib import Path

import pytest

from bench.report import publish
from bench.results import published
from bench.results.locking import locked
from bench.results.predictions import Prediction
from bench.results.row import unscored
from bench.results.sources import Source
from bench.scoring.answer_key import gold_of, hidden_words_of
from corpora import Example, catalog
from corpora.corpus import Corpus, Fold, Item
from tests.bench.made_up import folder, table
from tests.mock_server import completion


def item(name, text, gold, *alternatives):
    return Item(name, Example(text.split(), "en", gold, name, alternatives))


TRAIN = (item("learned", "Grapes whined", [1], "wine"),)
TEST = (
    item("seen", "A little whine . ”", [2], "wine"),
    item("unseen", "Bakers knead money", [1], "need"),
    item("misplaced", "Flour power wins", [0], "flower"),
    item("misheard", "A stable tail", [2], "tale"),
    item("one spelling", "Bankers lose interest", [2], "interests"),
    item("plain", "Nothing here", []),
)
GOLD = gold_of(Corpus("toy", "en", "answer", TRAIN + TEST, (Fold(0, TRAIN, (), TEST),)), Source("toy"))
ANSWERS = [2, 1, 1, 2, 2, None]


@pytest.fixture
def run():
    made = folder()
    named = {
        "good": ["Wines", "need", "flower", "tile", "rate", None],
        "poor": ["whine"] + [None] * 5,
        "mute": [None] * 6,
    }
    for name, words in named.items():
        each = zip(TEST, ANSWERS, words, strict=True)
        found = [
            Prediction(text.id, 0, [] if at is None else [at], at, sounds_like=word)
            for text, at, word in each
        ]
        made.put(unscored(name, "toy", "") | {"deterministic": True}, GOLD, [found])
    return made


def records(run, **options):
    return {row["locator"]: row for row in csv.DictReader(table(run, format="csv", **options).splitlines())}


def test_the_pun_must_be_found_and_any_form_of_its_hidden_word_named(run):
    good, poor, mute = map(
        records(run, measures="hidden_word,hidden_word_unseen").get, ("good", "poor", "mute")
    )
    assert [row["toy hidden_word"] for row in (good, poor, mute)] == ["0.5", "0.0", ""]
    assert float(good["toy hidden_word_unseen"]) == pytest.approx(1 / 3, abs=1e-6)
    assert float(good["toy hidden_word_low"]) < 0.5 < float(good["toy hidden_word_high"])


def test_it_is_tested_among_the_rows_that_have_it(run):
    found = records(run, measures="hidden_word", against="poor")
    assert (found["good"]["toy hidden_word_change"], found["mute"]["toy hidden_word_p"]) == ("0.5", "")
    assert 0.05 < float(found["good"]["toy hidden_word_p"]) < 1
    printed = table(run, measures="hidden_word", against="mute")
    assert "| good | ★ 0.500 (" in printed and "No test of hidden word, since mute has no such" in printed


def test_a_row_that_learned_elsewhere_has_no_unseen_pairs(run):
    run.row("good", "toy")["trained_on"] = "other"
    good = records(run, measures="hidden_word,hidden_word_unseen")["good"]
    assert (good["toy hidden_word"], good["toy hidden_word_unseen"]) == ("0.5", "")


def test_verify_rescores_it_from_a_key_without_words(cli, run):
    with locked(run.folder):
        publish(run, plots=False)
    key = (run.folder / "gold/toy.json").read_text("utf-8")
    assert not any(word in key for word in ("wine", "need", "flower", "tale"))
    assert cli("verify", run.folder).code == 0
    answers = Path(run.folder, "predictions/toy/good.jsonl")
    answers.write_text(answers.read_text("utf-8").replace("tile", "tales"), "utf-8")
    assert (
        "measures.hidden_word.value is stated as 0.5, but the predictions give 0.75"
        in cli("verify", run.folder).out
    )


def test_a_language_models_hidden_word_counts(cli, server):
    puns = {" ".join(item.example.tokens): item.example for item in catalog.load("sample-en").test_items()}

    def knowing(text):
        example = puns[text]
        words = [example.tokens[index] for index in example.gold]
        return completion(json.dumps({"pun": words or None, "sounds_like": example.alternatives[:1]}))

    server.answer = knowing
    flags = "--locators llm,last-word --set llm.model=m --tag m --corpora sample-en"
    assert cli("run", *flags.split()).code == 0
    printed = cli("table", "reports/latest", "--measures", "hidden_word").out
    assert "| llm@m | 1.000 (1.000 to 1.000) |\n| last-word |  |" in printed


def test_a_pun_is_last_if_only_punctuation_follows_it(run):
    assert [text.tags for text in GOLD.texts] == [
        ["last"],
        ["earlier"],
        ["earlier"],
        ["last"],
        ["last"],
        [None],
    ]
    mute = records(run, breakdown="position")["mute"]
    assert (mute["toy, earlier f1"], mute["toy, last f1"]) == ("0.5", "1.0")


@pytest.mark.parametrize("name", ["semeval-het", "puntuguese-grouped"])
def test_the_published_keys_that_lend_their_hidden_words_have_those_of_the_corpus(public, name):
    stored = {text.id: (text.hidden, text.is_unseen_pair) for text in published.key(name, "test").texts}
    assert stored == hidden_words_of(public(name)) and any(hidden for hidden, _ in stored.values())

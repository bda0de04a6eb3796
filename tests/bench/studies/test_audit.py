import json
from dataclasses import replace

import pytest

from bench.studies.audit import GuesserScores, as_json, as_text, audit
from corpora import Example
from corpora.corpus import Corpus, Fold, Item


def leaked_ids(result):
    crossing = [o for o in result.overlaps if (o.part, o.other_part) == ("test", "train")]
    return {match.id for overlap in crossing for match in overlap.matches}


def item(name, joke, ending, pun):
    """Six words that only this joke has, with `ending` in the middle: the pun, if there is one."""
    tokens = [f"{letter}{joke}" for letter in "abcdef"]
    tokens.insert(3, ending)
    return Item(name, Example(tokens, "en", [3] if pun else []))


def corpus_of(train, dev, test):
    return Corpus("toy", "en", "token", (*train, *dev, *test), (Fold(0, (*train,), (*dev,), (*test,)),))


TRAIN = [item("t1", 1, "whine", True), item("t2", 2, "plain", False), item("t3", 3, "hoot", True)]
TWINS = [item("x1", 1, "wine", False), item("x2", 2, "plane", True), item("x9", 9, "ewe", True)]


def test_twins_are_inverted():
    result = audit(corpus_of(TRAIN, [item("d3", 3, "call", False)], TWINS))
    overlap = result.overlaps[0]
    assert (result.leaked, result.test_texts, result.rules) == (2, 3, ("invert",))
    assert {(match.id, match.neighbour_id) for match in overlap.matches} == {("x1", "t1"), ("x2", "t2")}
    assert (overlap.duplicates, overlap.same_label, overlap.opposite_label) == (0, 0, 2)
    # x1 marks nothing, x2 its new word, and x9 its last word: 1 hit, 2 marked, 2 gold.
    assert result.lookup == GuesserScores(detection_accuracy=1.0, location_f1=0.5)
    assert result.no_lookup == GuesserScores(detection_accuracy=2 / 3, location_f1=0.0)


def test_duplicates_are_copied():
    test = [item("x1", 1, "WHINE", True), item("x2", 2, "plain", False)]
    result = audit(corpus_of(TRAIN, [item("d3", 3, "hoot", True)], test))
    assert (result.rules, result.lookup) == (("copy",), GuesserScores(1.0, 1.0))
    assert [(o.part, o.other_part, o.duplicates, o.same_label) for o in result.overlaps] == [
        ("test", "train", 2, 2),
        ("dev", "train", 1, 1),
        ("test", "dev", 0, 0),
    ]


@pytest.mark.parametrize("dev", [[], [item("d3", 3, "hoot", True)]])
def test_the_rule_is_not_chosen_on_test(dev):
    result = audit(corpus_of(TRAIN, dev, TWINS))
    assert (result.rules, result.lookup.detection_accuracy) == (("copy",), 1 / 3)


def test_each_fold_is_searched_against_its_own_train_part():
    one, twin, other = TRAIN[0], TWINS[0], TRAIN[1]
    folds = Fold(0, (one,), (other,), (twin,)), Fold(1, (other,), (twin,), (one,))
    corpus = Corpus("toy", "en", "token", (one, twin, other), folds)
    assert leaked_ids(audit(corpus)) == {"x1"}
    assert [(o.fold, o.other_part) for o in audit(corpus).overlaps if o.matches] == [(0, "train"), (1, "dev")]


def test_reports_quote_no_text_and_pass_no_escapes():
    result = audit(corpus_of(TRAIN, [], [replace(TWINS[0], id="x\x1b[2J\n\u202e")]))
    text, report = as_text(result), as_json(result)
    assert "1 of 1 test texts" in text
    assert r"x\x1b[2J\n\u202e (no pun)" in text
    assert text.replace("\n", "").isprintable()
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    assert not any(word in text + json.dumps(report) for word in ("whine", "wine", "a1"))


def test_puntuguese_twins_are_found_from_the_tokens(public):
    (fold,) = public("puntuguese").folds
    jokes_in_train = {item.tags["joke"] for item in fold.train}
    twins = {f"test{i}" for i, item in enumerate(fold.test) if item.tags["joke"] in jokes_in_train}
    parts = (
        [Item(f"{name}{i}", replace(item.example, group="")) for i, item in enumerate(getattr(fold, name))]
        for name in ("train", "dev", "test")
    )
    anonymous = corpus_of(*parts)
    found = leaked_ids(result := audit(anonymous))
    assert len(found & twins) > 0.94 * len(twins)
    assert len(found & twins) > 0.96 * len(found)
    assert (result.leaked, result.rules) == (len(found), ("invert",))
    assert result.lookup.detection_accuracy > 0.8
    assert result.lookup.location_f1 > result.no_lookup.location_f1 + 0.1


@pytest.mark.parametrize(
    ("name", "last_word"), [("puntuguese-grouped", 0.4464), ("semeval-hom", 0.4704), ("semeval-het", 0.5704)]
)
def test_grouped_splits_give_lookup_nothing(public, name, last_word):
    result = audit(public(name))
    assert not any(overlap.matches for overlap in result.overlaps)
    assert result.test_texts == len(public(name).test_items())
    assert result.lookup == result.no_lookup
    assert result.no_lookup.location_f1 == pytest.approx(last_word, abs=5e-5)


def test_with_one_answer_a_text_a_pun_of_several_words_counts_once():
    phrase = Item("x", Example(["owls", "give", "two", "hoots"], "en", [2, 3]))
    corpus = replace(corpus_of(TRAIN, [], [phrase]), metric="answer")
    assert audit(corpus).no_lookup.location_f1 == 1

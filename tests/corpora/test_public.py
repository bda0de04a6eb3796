"""The public corpora: their counts, their traps, and splits that must be the same everywhere."""

import hashlib
from collections import Counter

import pytest

from bench.results import presets, published
from bench.scoring.answer_key import gold_of
from corpora import catalog
from corpora.builtin import semeval
from corpora.corpus import CorpusError
from corpora.download import fetch


def parts(fold):
    return fold.train, fold.dev, fold.test


@pytest.mark.parametrize(
    ("name", "texts", "puns", "language", "metric"),
    [
        ("semeval-hom", 1607, 1607, "en", "answer"),
        ("semeval-het", 1271, 1271, "en", "answer"),
        ("semeval-joint", 2250 + 1780, 1607 + 1271, "en", "token"),
        ("puntuguese", 5700, 2850, "pt", "token"),
        ("puntuguese-grouped", 5700, 2850, "pt", "token"),
    ],
)
def test_counts(public, name, texts, puns, language, metric):
    corpus = public(name)
    assert (corpus.name, corpus.language, corpus.metric) == (name, language, metric)
    assert len(corpus.items) == len(corpus.by_id) == texts
    assert sum(bool(item.example.gold) for item in corpus.items) == puns


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("semeval-hom", "54fee32949b62500"),
        ("semeval-het", "54fee32949b62500"),
        ("semeval-joint", "8ed89ba298ccfe0f"),
        ("puntuguese", "f8edabef11c76e2a"),
        ("puntuguese-grouped", "a733bb89cd820ae7"),
    ],
)
def test_splits_are_pinned(public, name, digest):
    listing = "\n".join(" ".join(item.id for item in part) for f in public(name).folds for part in parts(f))
    assert hashlib.sha256(listing.encode()).hexdigest()[:16] == digest


@pytest.mark.parametrize("name", ["semeval-hom", "semeval-joint", "puntuguese-grouped"])
def test_no_group_straddles_parts(public, name):
    for fold in public(name).folds:
        groups = [{item.example.group for item in part} for part in parts(fold)]
        assert sum(map(len, groups)) == len(set.union(*groups))


@pytest.mark.parametrize("name", ["semeval-hom", "semeval-het", "semeval-joint"])
@pytest.mark.parametrize("folds", [5, 10])
def test_each_semeval_text_is_tested_once_by_a_model_that_never_saw_it(public, name, folds):
    corpus = public(name, folds=folds)
    assert len(corpus.folds) == folds
    assert Counter(item.id for item in corpus.test_items()) == dict.fromkeys(corpus.by_id, 1)
    for fold in corpus.folds:
        assert not {item.id for item in fold.test} & {item.id for item in fold.train + fold.dev}
        assert {item.tags["pun_type"] for item in fold.train} == {"homographic", "heterographic"}


def test_one_fold_is_refused(public):
    with pytest.raises(CorpusError, match="at least 2"):
        public("semeval-hom", folds=1)


@pytest.mark.parametrize(("name", "first_half"), [("semeval-hom", 150), ("semeval-het", 76)])
def test_semeval_gold(public, name, first_half):
    examples = [item.example for item in public(name).items]
    assert all(len(e.gold) == 1 and "-" not in e.tokens[e.gold[0]] for e in examples)
    assert sum(e.gold[0] + 1 <= len(e.tokens) / 2 for e in examples) == first_half


def test_semeval_keeps_its_no_break_space(public):
    assert "\u00a0" in public("semeval-het").by_id["het_1503"].example.tokens


def test_semeval_alternatives_come_from_the_senses(public):
    assert public("semeval-het").by_id["het_4"].example.alternatives == ("office",)


def test_joint_has_the_same_puns_as_subtask_2(public):
    joint = public("semeval-joint").by_id
    for item in public("semeval-hom").items + public("semeval-het").items:
        assert (joint[item.id].example.tokens, joint[item.id].example.gold) == (
            item.example.tokens,
            item.example.gold,
        )


def test_participants(public):
    hom, het = semeval.participant_files("semeval-hom"), semeval.participant_files("semeval-het")
    assert (len(hom), len(het)) == (11, 8)
    assert {"UWaterloo", "PunFields"} <= het.keys() <= hom.keys()
    assert semeval.participant_files("puntuguese") == {}
    assert (public("semeval-hom").participants, public("semeval-het").participants) == (hom, het)
    assert public("semeval-joint").participants == public("puntuguese").participants == {}


def test_semeval_read_as_a_users_file_is_the_same(public):
    fetch("semeval2017_task7/data/test/subtask2-heterographic-test.gold")
    corpus = catalog.load(fetch("semeval2017_task7/data/test/subtask2-heterographic-test.xml"))
    assert corpus.metric == "answer"
    assert {i.id: (i.example.tokens, i.example.gold) for i in corpus.items} == {
        i.id: (i.example.tokens, i.example.gold) for i in public("semeval-het").items
    }


def test_puntuguese_official_parts(public):
    (fold,) = public("puntuguese").folds
    assert [len(part) for part in parts(fold)] == [3990, 570, 1140]
    assert [sum(len(item.example.tokens) for item in part) for part in parts(fold)] == [56898, 8021, 16208]
    assert sum(len(item.example.gold) for item in fold.test) == 907
    in_train = {item.tags["joke"] for item in fold.train}
    assert sum(item.tags["joke"] in in_train for item in fold.test) == 780


def test_puntuguese_keeps_blank_tokens_and_every_span(public):
    examples = [item.example for item in public("puntuguese").items]
    blank_is_gold = [i in e.gold for e in examples for i, token in enumerate(e.tokens) if token.isspace()]
    assert blank_is_gold == [False] * 89
    assert sum(bool(e.gold) and e.gold[-1] - e.gold[0] >= len(e.gold) for e in examples) == 80


def test_puntuguese_groups_join_twins_and_retellings_and_hide_the_label(public):
    corpus = public("puntuguese-grouped")
    group = {item.id: item.example.group for item in corpus.items}
    assert group["4.633.H"] == group["1.4.H"]
    for item in corpus.items:
        assert item.example.group == group[f"{item.tags['joke']}.H"]
        assert item.tags["joke"] not in item.example.group
        assert item.example.gold or not item.example.alternatives
        assert item.twin_of == ("" if item.example.gold else f"{item.tags['joke']}.H")
        assert not item.twin_of or corpus.by_id[item.twin_of].example.gold


def test_grouped_split_is_stratified_by_variety(public):
    (fold,) = public("puntuguese-grouped").folds
    assert [len(part) for part in parts(fold)] == [3990, 570, 1140]
    for part in parts(fold):
        share = sum(item.tags["variety"] == "Brazilian" for item in part) / len(part)
        assert share == pytest.approx(4106 / 5700, abs=0.01)


def test_offensive_jokes_are_flagged_with_their_twins(public):
    flagged = Counter(item.tags["joke"] for item in public("puntuguese").items if item.offensive)
    assert list(flagged.values()) == [2] * 71


@pytest.mark.parametrize("name", [*catalog.DEFAULT, "pun-unintended"])
def test_the_published_answer_keys_are_those_of_today(public, name):
    """Or no row could be added to a stored table."""
    stored = published.read().gold(name)
    made = gold_of(stored.source.load(presets.load("standard")), stored.source)
    assert (made.digest, made.test_digest, made.field) == (stored.digest, stored.test_digest, stored.field)

"""Pun Unintended may not be shipped, so its texts are named by id alone."""

import hashlib
import re
from collections import Counter

import pytest

from bench.studies.audit import audit
from corpora import catalog
from corpora.builtin import unintended
from corpora.corpus import CorpusError, CorpusUnavailable


@pytest.fixture(scope="module")
def corpus(no_downloads):
    try:
        return catalog.load("pun-unintended")
    except CorpusUnavailable:
        pytest.skip("needs Pun Unintended: run `punbench fetch`, or set PUNBENCH_DATA")


def test_counts(corpus):
    (fold,) = corpus.folds
    assert (corpus.language, corpus.metric, fold.test) == ("en", "answer", corpus.items)
    assert [len(fold.train), len(fold.dev), len(corpus.by_id)] == [3266, 363, 2555]
    assert sum(bool(item.example.gold) for item in corpus.items) == 928
    assert list(corpus.left_out) == ["pun_break/ns_hom_259"]
    sizes = Counter(item.example.group for item in corpus.items)
    assert (len(sizes), max(sizes.values())) == (1333, 25)


def test_the_fold_is_pinned_under_any_preset(corpus):
    (fold,) = catalog.load("pun-unintended", folds=10).folds
    fields = ("tokens", "language", "gold", "group", "alternatives")
    parts = [
        [(item.id, {name: getattr(item.example, name) for name in fields}) for item in part]
        for part in (fold.train, fold.dev, fold.test)
    ]
    assert hashlib.sha256(ascii(parts).encode()).hexdigest()[:16] == "89e6882ed9149cdf"


def test_edits_and_repeats_share_their_puns_group(corpus):
    edits = [item for item in corpus.items if item.twin_of]
    assert Counter(Counter(item.twin_of for item in edits).values()) == {1: 128, 4: 199, 3: 1}
    for edit in edits:
        pun = corpus.by_id[edit.twin_of]
        assert pun.example.gold and pun.example.alternatives and not edit.example.gold
        assert (edit.example.group, edit.tags["pun_type"]) == (pun.example.group, pun.tags["pun_type"])
    # Both numbers belong to two puns.
    assert corpus.by_id["pun_break/ns_neg_123"].twin_of == "pun_break/pos_123"
    assert corpus.by_id["pun_break/ns_neg_31"].twin_of == "pun_break/het_31"
    answers = {(item.example.tokens, item.example.group, item.example.gold) for item in corpus.items}
    assert len(answers) == len({item.example.tokens for item in corpus.items})


def test_breakdowns(corpus):
    sizes = {
        tag: sorted(Counter(item.tags[tag] for item in corpus.items if tag in item.tags).values())
        for tag in corpus.breakdowns
    }
    assert sizes == {
        "suite": [256, 1099, 1200],
        "pattern": [200] * 6,
        "replacement": [100, 199, 200, 200, 200, 200],
        "pun_type": [840, 1015],
    }


def test_nothing_of_test_is_learned(corpus):
    assert [o.near_duplicates for o in audit(corpus).overlaps if o.part == "test"] == [0, 0]
    # A pun taken from SemEval keeps its id there.
    taken = set(re.findall(r"h(?:om|et)_\d+", " ".join(corpus.by_id)))
    assert taken
    assert not taken & {item.id for item in corpus.folds[0].train + corpus.folds[0].dev}


def test_a_pun_that_cannot_be_found_stops_the_load():
    record = {"id": "pos_1", "text": "The kettle sang.", "label": 1, "w_p": "whistle"}
    with pytest.raises(CorpusError, match=r"nap/pos_1.*simplemma"):
        unintended._item("nap", record)

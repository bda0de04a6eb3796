"""What `--part dev` scores: never a text that a final run tests."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from bench import UsageError
from bench.results import presets, published, store
from bench.results.sources import Source
from bench.scoring.answer_key import gold_of, scored_corpus
from bench.scoring.verification import wrong_keys
from corpora import protocols
from corpora.builtin import cup
from corpora.corpus import CorpusUnavailable
from corpora.download import data_folder
from corpora.similarity import NearDuplicates
from locators.neural.twins import keeps_the_pun

STANDARD = presets.load("standard")


@pytest.fixture(scope="module")
def dev(public):
    try:
        cup.puns()
    except CorpusUnavailable:
        pytest.skip("needs CUP: run `punbench fetch`, or set PUNBENCH_DATA")
    return lambda name: Source(name, part="dev").load(STANDARD)


@pytest.mark.parametrize(
    ("name", "puns", "twins"),
    [
        ("semeval-hom", 727, 0),
        ("semeval-het", 1117, 0),
        ("pun-unintended", 1844, 1844),
        ("semeval-joint", 1844, 1844),
    ],
)
def test_cup_is_scored_by_the_first_fit_of_a_final_run(dev, public, name, puns, twins):
    corpus, first = dev(name), public(name).folds[0]
    (fold,) = corpus.folds
    assert (corpus.name, corpus.metric) == (name, public(name).metric)
    assert (fold.train, fold.dev) == (first.train, first.dev)
    assert all(item.id.startswith("cup_") for item in corpus.test_items())
    kinds = Counter(len(item.example.gold) for item in corpus.test_items())
    assert (kinds[1], kinds[0], kinds.total()) == (puns, twins, puns + twins)


def test_one_fit_serves_both_kinds(dev):
    assert dev("semeval-hom").folds == dev("semeval-het").folds
    assert not any(item.example.alternatives for item in dev("semeval-hom").items)
    assert all(item.example.alternatives for item in dev("semeval-het").items)


@pytest.mark.parametrize("name", ["semeval-het", "pun-unintended"])
@pytest.mark.parametrize("tested", ["semeval-joint", "pun-unintended"])
def test_no_dev_text_is_near_a_test_text(dev, public, name, tested):
    texts = [item.example for item in (*dev(name).items, *public(tested).items)]
    size = len(dev(name).items)
    assert not NearDuplicates(texts).nearest(range(size), range(size, len(texts)))


def test_a_twin_loses_both_readings_and_nothing_else(dev):
    for pun, twin in zip(cup.puns(), cup.twins(), strict=True):
        (place,), old, new = pun.example.gold, pun.example.tokens, twin.example.tokens
        assert (twin.twin_of, twin.example.group) == (pun.id, pun.example.group)
        assert new == (*old[:place], new[place], *old[place + 1 :])
        readings = (old[place], *" ".join(pun.example.alternatives).split())
        assert not any(keeps_the_pun(new[place], word, "en") for word in readings)


def test_cup_is_needed_for_dev_alone(dev, tmp_path, monkeypatch):
    (tmp_path / "semeval2017_task7").symlink_to(data_folder() / "semeval2017_task7")
    monkeypatch.setenv("PUNBENCH_DATA", str(tmp_path))
    assert len(Source("semeval-het").load(STANDARD).test_items()) == 1271
    with pytest.raises(CorpusUnavailable, match="context_situated_pun"):
        dev("semeval-het")


def test_a_cross_validated_file_has_no_dev_part():
    with pytest.raises(UsageError, match="leaves none for --part dev"):
        Source("puns.csv", folds=5, part="dev").load(STANDARD)


def test_stored_results_on_a_first_folds_dev_part_still_find_their_texts_and_verify(dev, public):
    source = Source("semeval-het", part="dev")
    for corpus in (replace(protocols.dev_part(public("semeval-het")), participants={}), dev("semeval-het")):
        gold = gold_of(corpus, source)
        assert scored_corpus(gold, "standard").test_items() == corpus.test_items()
        run = store.Run(Path(), {"preset": "standard", "rows": [{"corpus": gold.name}]})
        run.put_gold(gold)
        assert not list(wrong_keys(run, published.read("dev")))


def test_a_new_row_stands_beside_the_published_ones_on_dev(dev, cli):
    flags = ("--corpora", "semeval-het", "--part", "dev", "--published", "--out", "dev")
    result = cli("run", "--locators", "last-word", "--tag", "mine", *flags)
    assert result.code == 0, result.err
    rows = {row["locator"]: row for row in store.read(Path("dev")).rows}
    assert rows["last-word@mine"]["f1"] == rows["last-word"]["f1"] == pytest.approx(354 / 1117)
    assert rows["vechtomova"]["published"]
    page = Path("dev/leaderboard.md").read_text("utf-8")
    assert "remembers pairs" in page
    assert "chosen by its author on these texts" not in page and "in the design of" not in page


def test_the_published_keys_on_dev_are_those_of_today(dev):
    run = published.read("dev")
    assert {"semeval-hom", "semeval-het", "pun-unintended", "puntuguese-grouped"} <= set(run.corpora)
    for stored in map(run.gold, run.corpora):
        assert gold_of(dev(stored.name), stored.source).encode() == stored.encode()

from pathlib import Path

import pytest

from bench.results import presets, store
from corpora import Example, catalog
from locators import Location, registry, storage
from locators.gameiro import Gameiro
from locators.marking import Marking, best_threshold

TINY = {"encoder": "random-weights:tiny", "epochs": 1}


@pytest.fixture
def run(cli):
    def call(locators, threshold=None, *more):
        base = registry.fitted_as(locators.partition(",")[0])
        settings = TINY | ({} if threshold is None else {"threshold": threshold})
        flags = [part for name, value in settings.items() for part in ("--set", f"{base}.{name}={value}")]
        return cli("run", "--locators", locators, "--corpora", "sample-pt", "--tag", threshold, *flags, *more)

    return call


def stored(name):
    run = store.read(Path("reports/latest"))
    (row,) = (row for row in run.rows if row["locator"] == name)
    return row, run.predictions(row)[0]


def test_the_best_threshold_lies_between_the_puns_and_the_rest():
    dev = [Example(list("abc"), "en", [1])]
    # Every threshold from 0.22 to 0.30 is perfect, and only 0.26 has such neighbours on both sides.
    assert best_threshold(lambda at: Marking(at, True, True).marked, dev, [[0.21, 0.31, 0.1]]) == 0.26


@pytest.mark.parametrize("names", ["gameiro,gameiro-ls", "moe,moe-nogate"])
def test_another_threshold_needs_no_refit_and_marks_as_the_locator_itself_would(run, names, tmp_path):
    assert "0 cached" in run(names).err
    assert "1 job, 1 cached" in run(names, "DEV").err and "1 job, 1 cached" in run(names, 0.1).err
    (fold,) = catalog.load("sample-pt").folds
    train, dev, test = ([item.example for item in part] for part in (fold.train, fold.dev, fold.test))
    name = names.partition(",")[2]
    (_, at_half), (row, tuned), (_, low) = (stored(f"{name}@{tag}") for tag in (None, "DEV", 0.1))
    assert [p.scores for p in at_half] == [p.scores for p in tuned] == [p.scores for p in low]
    assert [p.marked for p in at_half] != [p.marked for p in low]

    settings = presets.load("quick").settings(registry.fitted_as(name), "pt") | TINY
    fitted = registry.create(name, **settings, threshold="dev")
    fitted.fit(train, dev)
    storage.save(fitted, name, "pt", tmp_path / "model")
    loaded, _ = storage.load(tmp_path / "model")
    assert row["thresholds"] == [fitted.threshold] == [loaded.threshold] != [0.5]
    assert [p.marked for p in tuned] == [list(at.marked) for at in loaded.locate([e.text for e in test])]


def test_variants_that_only_mark_share_one_pass_and_answer_as_from_their_own(run, monkeypatch):
    passes, locate = [], Gameiro.locate
    monkeypatch.setattr(Gameiro, "locate", lambda self, texts: passes.append(self) or locate(self, texts))
    names = registry.variants("gameiro")
    run(",".join(names), None, "--set", "gameiro.epochs=0")
    assert len(passes) == 3  # to warm up, for test, and for dev
    texts = {item.id: item.example.text for item in catalog.load("sample-pt").folds[0].test}
    rows, found = zip(*(stored(f"{name}@None") for name in names), strict=True)
    for name, answers in zip(names, found, strict=True):
        expected = registry.as_variant(passes[0], name).locate([texts[p.id] for p in answers])
        assert [(p.marked, p.answer) for p in answers] == [(list(at.marked), at.answer) for at in expected]
    assert len({str([p.marked for p in answers]) for answers in found}) == 3
    assert all(row["texts_per_s"] <= rows[0]["texts_per_s"] for row in rows)


def test_a_wrong_threshold_names_both_forms(run):
    assert "a valid number, or be 'dev'" in run("gameiro", "test").err


def test_a_hidden_word_stays_with_its_answer_through_the_cache_and_other_marks(run, monkeypatch):
    def locate(self, texts):
        return [Location([0.9, 0.6, *[0.0] * (len(t.tokens) - 2)], [0, 1], sounds_like="wine") for t in texts]

    monkeypatch.setattr(Gameiro, "locate", locate)
    run("gameiro,gameiro-lw,gameiro-ls", None, "--set", "gameiro.epochs=0")
    assert "1 cached" in run("gameiro", 0.7, "--set", "gameiro.epochs=0").err
    expected = {
        "gameiro@None": "wine",
        "gameiro-ls@None": "wine",
        "gameiro@0.7": "wine",
        "gameiro-lw@None": None,
    }
    for name, word in expected.items():
        assert {prediction.sounds_like for prediction in stored(name)[1]} == {word}

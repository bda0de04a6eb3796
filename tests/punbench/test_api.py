import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import punbench
from bench.results import store
from punbench import Location


class Last:
    place = -1

    def fit(self, train, dev):
        pass

    def locate(self, texts):
        return [Location([1.0] * len(t.tokens), [self.place % len(t.tokens)]) for t in texts]


class Seeded(Last):
    @dataclass(frozen=True)
    class Settings:
        seed: int = 0
        shift: int = 0

    def __init__(self, settings):
        self.settings = settings

    def fit(self, train, dev):
        self.place = self.settings.seed + self.settings.shift


@pytest.fixture
def here(toy_files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def f1s(results):
    return dict(zip(results.scores.locator, results.scores.f1, strict=True))


def test_the_import_is_light():
    script = "import sys, punbench; punbench.Text, punbench.Locator; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=Path(punbench.__file__).parents[1])
    assert b"punbench" in loaded and not set(loaded.split()) & {b"torch", b"numpy", b"pandas", b"typer"}
    assert all(getattr(punbench, name) for name in punbench.__all__)


def test_a_corpus_has_a_short_repr_and_a_frame(here):
    corpus = punbench.load("toy.jsonl")
    assert repr(corpus) == "<Corpus toy: 60 texts (en), 40 scored>"
    frame = corpus.frame()
    assert frame.split.value_counts().to_dict() == {"test": 40, "train": 16, "dev": 4}
    assert frame.loc[1, ["id", "gold", "pun"]].tolist() == ["t1", [2], "c1"]


def test_names_classes_and_instances_are_scored_and_leave_no_folder(here):
    before = set(os.listdir())  # noqa: PTH208
    instance = Seeded(Seeded.Settings(shift=2))
    results = punbench.evaluate([Last, instance, "last-word"], punbench.load("toy.jsonl"), seeds=2)
    assert set(os.listdir()) - before == {"cache"} and "place" not in vars(instance)  # noqa: PTH208
    assert f1s(results) == {"Last": 0.75, "Seeded": 0.5, "last-word": 0.75}
    assert results.seeds.query("locator == 'Seeded'").f1.tolist() == [0.75, 0.25]
    assert results.scores.f1_mean.tolist() == [0.75, 0.5, 0.75]
    texts = results.texts.query("locator == 'Last'")
    assert texts.verdict.value_counts().to_dict() == {"right": 30, "wrong word": 10}
    assert texts.iloc[0][["id", "tokens", "gold", "marked"]].tolist() == ["t0", ["a0", "b0", "c0"], [0], [2]]
    assert "Seeded" in results.table(against="Last")


def test_a_folder_is_read_back_and_its_table_is_the_commands(here, cli):
    results = punbench.evaluate({"Mine": Seeded}, "toy.jsonl", out="board", set={"Mine.shift": 2}, tag="two")
    assert f1s(results) == f1s(punbench.read("board")) == {"Mine@two": 0.75}
    assert results.table(format="latex").strip() == cli("table", "board", "--format", "latex").out.strip()


def test_a_notebooks_class_is_keyed_by_what_it_is_now_and_shares_no_state(here, capsys):
    cell = """
class Mine(Last):
    seen = {}
    def fit(self, train, dev): self.seen.update({e.tokens: e.gold for e in [*train, *dev]})
    def locate(self, texts): return [Location([1] * 3, self.seen.get(t.tokens, [guess()])) for t in texts]
def guess(): return PLACE
"""
    notebook = {"__name__": "__main__", "Last": Last, "Location": Location, "PLACE": 2}
    exec(cell, notebook)
    assert f1s(punbench.evaluate(notebook["Mine"], "toy.jsonl", folds=2)) == {"Mine": 0.75}
    exec(cell, notebook)
    punbench.evaluate(notebook["Mine"], "toy.jsonl", folds=2, resume=True)
    assert "2 jobs, 2 cached" in capsys.readouterr().err
    notebook["PLACE"] = 0
    assert f1s(punbench.evaluate(notebook["Mine"], "toy.jsonl", folds=2, resume=True)) == {"Mine": 0.25}
    assert notebook["Mine"].seen == {}


def test_a_failure_warns_and_has_its_reason(here):
    class Broken(Last):
        def fit(self, train, dev):
            raise RuntimeError("no cheese")

    with pytest.warns(UserWarning, match=r"Broken on toy failed: RuntimeError: no cheese .test_api.py, line"):
        assert punbench.evaluate(Broken, "toy.jsonl").scores.status.tolist() == ["failed"]


@pytest.mark.parametrize(
    ("locators", "cause"),
    [([Last(), Last()], "Two locators"), ([len], "no locator"), ({"ranker": Last}, "names another locator")],
)
def test_what_is_no_locator_or_has_no_name_of_its_own_is_refused(here, locators, cause):
    with pytest.raises(punbench.UsageError, match=cause):
        punbench.evaluate(locators, "toy.jsonl")


def test_the_published_rows_need_no_corpus(monkeypatch, tmp_path):
    monkeypatch.setenv("PUNBENCH_DATA", str(tmp_path))
    scores = punbench.published().scores.set_index(["locator", "corpus"])
    assert scores.published.all() and round(scores.f1["last-word", "semeval-het"], 4) == 0.5704


@pytest.mark.parametrize(("lang", "code"), [("EN", "en"), ("pt-BR", "pt")])
def test_a_language_is_read_as_in_the_shell(here, lang, code):
    for corpus, flags in [("toy.jsonl", {"lang": lang}), (punbench.load("toy.jsonl", lang=lang), {})]:
        assert punbench.evaluate("vechtomova", corpus, out=code, **flags).scores.status.tolist() == ["ok"]
        assert store.read(Path(code)).gold("toy").language == code


def test_a_file_is_read_as_it_was_loaded_or_as_the_keywords_say(here):
    lines = [f"The {n} grapes let out a whine,whine,{'ab'[n % 2]}" for n in range(30)]
    Path("jokes.csv").write_text("\n".join(["text,pun,kind", *lines, "No such word,zebra,a"]), "utf-8")
    flags = {"lang": "en", "skip_bad_rows": True, "breakdown": "kind"}
    for corpus, keywords in [(punbench.load("jokes.csv", **flags), {}), ("jokes.csv", flags)]:
        punbench.evaluate("last-word", corpus, folds=2, out="board", **keywords)
        (row,) = store.read(Path("board")).rows
        assert row["n"] == 30 and row["breakdowns"]["kind"].keys() == {"a", "b"}
        assert "--breakdown kind --skip-bad-rows" in row["flags"]


def test_a_language_that_a_locator_cannot_read_is_skipped_by_name(here):
    lines = [f"Der Bäcker hat heute {n} Brötchen für die Kinder gebacken,gebacken" for n in range(30)]
    Path("witze.csv").write_text("\n".join(["text,pun", *lines]), "utf-8")
    with pytest.warns(UserWarning, match=r"ranker on witze skipped: .*\b(de|German)\b"):
        scores = punbench.evaluate(["ranker", "last-word"], "witze.csv", sample=3).scores
    assert dict(zip(scores.locator, scores.status, strict=True)) == {"last-word": "ok", "ranker": "skipped"}

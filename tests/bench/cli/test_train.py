import json
import shlex
from pathlib import Path

import pytest

from corpora import Text
from locators import registry, storage
from punbench.finder import PunFinder

TEXTS = ["The crushed grape let out a little whine.", "", "Owls don’t give two hoots 🦉"]
MINE = """
from locators import Location

class Forgetful:
    def fit(self, train, dev): self.pun = train[0].tokens[train[0].gold[0]]
    def locate(self, texts):
        return [Location([0] * len(t.tokens), [t.tokens.index(self.pun)]) for t in texts]

class Memory(Forgetful):
    def save(self, folder): (folder / "pun.txt").write_text(self.pun)
    def load(self, folder): self.pun = (folder / "pun.txt").read_text()

class Broken(Memory):
    def fit(self, train, dev): raise RuntimeError("no luck")
"""
CORPUS = "text,pun,split\nOwls give hoots,hoots,train\nBakers knead it,knead,dev\nA little whine,whine,test\n"


@pytest.fixture
def train(cli):
    Path("mine.py").write_text(MINE, encoding="utf-8")
    Path("puns.csv").write_text(CORPUS, encoding="utf-8")

    def call(locator, *more, corpus="puns.csv", out="model"):
        return cli("train", "--locator", locator, "--corpus", corpus, "--out", out, *more)

    return call


@pytest.mark.parametrize("name", [name for name, entry in registry.LOCATORS.items() if not entry.remote])
def test_a_saved_locator_answers_as_it_did_when_fitted(cli, train, monkeypatch, name):
    fitted, save = [], storage.save
    monkeypatch.setattr(storage, "save", lambda model, *rest: (fitted.append(model), save(model, *rest)))
    small = {"encoder": "random-weights:tiny", "epochs": 1}
    base = registry.fitted_as(name)
    flags = [f"--set={base}.{k}={v}" for k, v in small.items() if k in registry.default_settings(base)]
    trained = train(name, *flags, corpus="sample-en")
    assert trained.code == 0, trained.err

    assert {path.suffix for path in Path("model").rglob("*.*")} <= {".json", ".safetensors", ".skops"}
    assert len({path.stat().st_mode for path in Path("model").rglob("*.*")}) == 1
    manifest = json.loads(Path("model/locator.json").read_bytes())
    assert manifest["settings"].get("epochs", 1) == 1  # as it was set, however few steps that makes
    assert (manifest["format"], manifest["locator"]) == (storage.FORMAT, name)
    assert all(getattr(fitted[0].settings, k) == v for k, v in registry.entry(name).settings.items())
    first, empty, last = map(json.loads, cli("locate", "--model", "model", "--json", *TEXTS).out.splitlines())
    assert empty["tokens"] == []
    expected = fitted[0].locate([Text(found["tokens"], "en") for found in (first, last)])
    for found, location in zip((first, last), expected, strict=True):
        assert found["scores"] == pytest.approx(location.scores, abs=1e-5)
        assert found["marked"] == list(location.marked)


def test_a_model_remembers_its_language(train):
    assert train("rarest-word", corpus="sample-pt").code == 0
    assert PunFinder(model="model").find("the não").words == ["the"]
    with pytest.warns(UserWarning, match="trained on pt, and is used on en"):
        assert PunFinder("en", model="model").find("the não").words == ["não"]


def test_a_users_class_is_loaded_by_the_printed_command_and_only_by_name(cli, train):
    command = train("mine:Memory", out="my models/one").out.partition("punbench ")[2]
    assert cli(*shlex.split(command), "Two hoots here").out == "Two [hoots] here\n"
    unnamed = cli("locate", "--model", "my models/one", "Two hoots")
    assert unnamed.code == 2
    assert "--locator mine:Memory" in unnamed.err


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["random,last-word"], 2, "one locator"),
        (["mine:Forgetful"], 2, "cannot be saved"),
        (["vechtomova", "--lang", "de"], 2, "no lexicon"),
        (["random", "--set", "random.sead=1"], 2, "no setting"),
        (["mine:Broken"], 1, "no luck"),
    ],
)
def test_a_refusal_or_a_failure_leaves_no_folder(train, arguments, code, cause):
    result = train(*arguments)
    assert result.code == code
    assert cause in result.err
    assert "Traceback" not in result.err
    assert not Path("model").exists()


@pytest.mark.parametrize("out", [".", "puns.csv", "puns.csv/model"])
def test_a_path_in_use_is_refused_before_the_fit(train, out):
    result = train("mine:Broken", out=out)
    assert result.code == 2
    assert "no luck" not in result.err
    assert Path("puns.csv").read_text(encoding="utf-8") == CORPUS


@pytest.mark.parametrize(("content", "cause"), [('{"format": 99}', "format 99"), ('{"for', "damaged")])
def test_a_newer_or_damaged_model_is_refused(cli, train, content, cause):
    train("last-word")
    Path("model/locator.json").write_text(content, encoding="utf-8")
    result = cli("locate", "--model", "model", "x")
    assert result.code == 2
    assert cause in result.err

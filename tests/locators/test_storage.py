"""A fitted locator to a folder and back."""

import json
import shutil
import sys

import pytest

from locators import LocatorError, registry, storage
from tests.locators.neural import toy

OWN = """
from dataclasses import dataclass, field

from locators.baselines import LastWord, RandomWord

class Mine(LastWord):
    pass

class Grown(RandomWord):
    version = 2

    @dataclass(frozen=True)
    class Settings:
        seed: int = 0
        strict: bool = field(default=True, metadata={"before": False})
        verbose: bool = True

class Unsaved:
    fit = locate = print
"""


@pytest.fixture(scope="module")
def moe():
    return toy.fitted("moe", epochs=0, members=2, threshold=0.3)


@pytest.fixture(scope="module")
def original(moe, tmp_path_factory):
    storage.save(moe, "moe", "pt", folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "stored_own.py").write_text(OWN, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("stored_own", None)


def edit_manifest(folder, **changes):
    path = folder / "locator.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")


def test_a_round_trip_keeps_answers_language_and_settings_but_not_the_device(moe, original):
    loaded, language = storage.load(original)
    assert (language, loaded.settings.threshold, loaded.settings.members) == ("pt", 0.3, 2)
    assert (loaded.settings.device, loaded.settings.precision) == ("auto", "auto")
    # The loaded model picks its own precision.
    assert toy.scores(loaded, toy.texts(8)) == pytest.approx(toy.scores(moe, toy.texts(8)), abs=0.05)
    assert loaded.gate.probabilities(toy.texts(8)) == moe.gate.probabilities(toy.texts(8))
    assert {path.suffix for path in original.iterdir()} == {".json", ".safetensors", ".skops"}


@pytest.mark.parametrize("name", ["vechtomova-best", "random"])
def test_settings_come_back_with_their_types(name, tmp_path):
    storage.save(locator := registry.create(name), name, "en", tmp_path / "new" / "model")
    assert storage.load(tmp_path / "new" / "model")[0].settings == locator.settings


def test_a_variant_comes_back_as_itself(tmp_path):
    locator = toy.fitted("gameiro", toy.examples(4, all_puns=True), epochs=0)
    storage.save(registry.as_variant(locator, "gameiro-lw"), "gameiro-lw", "en", tmp_path / "model")
    loaded, _ = storage.load(tmp_path / "model")
    assert (loaded.settings.postprocess, loaded.always_answer) == ("lw", True)


@pytest.mark.parametrize(
    "file",
    ["locator.json", "tagger.json", "config.json", "tokenizer.json", "member1.safetensors", "gate.skops"],
)
def test_a_file_cut_short_is_told_in_one_line(folder, file):
    content = (folder / file).read_bytes()
    (folder / file).write_bytes(content[: len(content) // 2])
    with pytest.raises(LocatorError, match=r"^.*model is damaged \(.*\)\. Copy it or train it again\.$"):
        storage.load(folder)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "has format 2, not 1. Upgrade punbench"),
        ({"version": 99}, "holds version 99 of moe, later than .*Upgrade punbench"),
        ({"locator": "oracle"}, "Unknown locator 'oracle'"),
        ({"settings": {"colour": 1}}, "no setting 'colour'"),
        ({"settings": {"members": 3}}, "damaged .*member2"),
        ({"settings": []}, "damaged"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(folder, changes, message):
    edit_manifest(folder, **changes)
    with pytest.raises(LocatorError, match=message):
        storage.load(folder)


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(
        LocatorError, match=r"has no locator\.json\. Name a folder that `punbench train` wrote"
    ):
        storage.load(tmp_path)


def test_a_folder_imports_code_only_if_the_caller_names_it(own_module, tmp_path):
    name, folder = "stored_own:Mine", tmp_path / "model"
    storage.save(registry.create(name), name, "en", folder)
    del sys.modules["stored_own"]
    with pytest.raises(LocatorError, match=f"If you trust it, add --locator {name}"):
        storage.load(folder)
    with pytest.raises(LocatorError, match=f"holds {name}, not last-word"):
        storage.load(folder, trusted="last-word")
    assert "stored_own" not in sys.modules
    assert type(storage.load(folder, trusted=name)[0]).__name__ == "Mine"


@pytest.mark.parametrize("earlier", [1, "first"])
def test_a_users_model_outlives_its_version_and_takes_later_settings_as_before(own_module, tmp_path, earlier):
    name, folder = "stored_own:Grown", tmp_path / "model"
    storage.save(registry.create(name), name, "en", folder)
    assert storage.load(folder, trusted=name)[0].settings.strict
    edit_manifest(folder, version=earlier, settings={"seed": 5})
    assert vars(storage.load(folder, trusted=name)[0].settings) == {
        "seed": 5,
        "strict": False,
        "verbose": True,
    }
    edit_manifest(folder, version=3)
    with pytest.raises(LocatorError, match=r"later than 2\. Upgrade that locator"):
        storage.load(folder, trusted=name)


def test_a_locator_without_save_is_told_what_it_lacks(own_module, tmp_path):
    with pytest.raises(LocatorError, match=r"Give it the methods save\(folder\) and load"):
        storage.require_storable("stored_own:Unsaved", tmp_path / "model")


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_nothing_is_overwritten(tmp_path, target):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    with pytest.raises(LocatorError, match="is not empty"):
        storage.save(registry.create("random"), "random", "en", tmp_path / target)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


def test_a_link_to_an_empty_folder_is_followed(tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "disk")
    storage.save(registry.create("random"), "random", "en", tmp_path / "link")
    assert (tmp_path / "disk" / "locator.json").is_file()


def test_a_failed_save_leaves_nothing(tmp_path, monkeypatch):
    def fill_the_disk(folder):
        (folder / "half").write_bytes(b"x")
        raise OSError("No space left on device")

    locator = registry.create("random")
    monkeypatch.setattr(locator, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        storage.save(locator, "random", "en", tmp_path / "model")
    assert list(tmp_path.iterdir()) == []

"""Settings are read from text, checked and saved by their annotations."""

from __future__ import annotations

import pickle
import subprocess
import sys
from dataclasses import asdict, dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
import pytest

from locators import LocatorError, registry, storage
from locators.baselines import RandomWord
from locators.gameiro import GameiroSettings
from locators.marking import POSTPROCESSING
from locators.registry import parse
from locators.settings import Dropout, as_typed

if TYPE_CHECKING:
    from decimal import Decimal


class Pool(Enum):
    MEAN = "mean"
    MAX = "max"


class Opaque:
    pass


class Mine(RandomWord):
    @dataclass(frozen=True)
    class Settings:
        layers: tuple[int, ...] = ()
        words: tuple[str, ...] = ()
        table: str | None = None
        title: str = "a"
        folder: Path = Path("here")
        pool: Pool = Pool.MEAN
        pools: tuple[Pool, ...] = ()
        sizes: list[int] = field(default_factory=list)
        names: list = field(default_factory=list)
        weights: dict[str, float] = field(default_factory=dict)
        extra: Any = None
        bare: tuple = ()
        rates: tuple = (0.5,)
        dropout: Dropout = 0.1
        limit: float = float("inf")
        untrue: int = None
        unresolved: Decimal | float = 0.5
        opaque: Opaque | None = None
        tool: Opaque = field(default=Opaque())


@pytest.fixture(autouse=True)
def mine(monkeypatch):
    monkeypatch.setitem(registry.LOCATORS, "mine", registry.Entry(f"{__name__}:Mine", ""))


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("mine.layers", "6,7", (6, 7)),
        ("mine.layers", "6 + 7", (6, 7)),
        ("mine.layers", "", ()),
        ("mine.words", "ice cream,c++", ("ice cream", "c++")),
        ("mine.words", "c++", ("c++",)),
        ("mine.words", "6,none", ("6", "none")),
        ("mine.words", "('a', 'b')", ("a", "b")),
        ("mine.words", '["a,b", "", " c", "[d]"]', ("a,b", "", " c", "[d]")),
        ("mine.table", "/data/A b.npz", "/data/A b.npz"),
        ("mine.table", '"quoted"', "quoted"),
        ("mine.table", "7", "7"),
        ("mine.table", "None", None),
        ("mine.table", "null", None),
        ("mine.title", "none", "none"),
        ("mine.title", "NaN", "NaN"),
        ("mine.title", '"a"', '"a"'),
        ("mine.title", '" "', " "),
        ("mine.folder", "a/B", Path("a/B")),
        ("mine.pool", "MAX", Pool.MAX),
        ("mine.pools", "max,mean", (Pool.MAX, Pool.MEAN)),
        ("mine.sizes", "1,2", [1, 2]),
        ("mine.names", "a,b", ["a", "b"]),
        ("mine.weights", '{"a": 1}', {"a": 1.0}),
        ("mine.extra", '{"a": [1]}', {"a": [1]}),
        ("mine.extra", "word", "word"),
        ("mine.bare", "6,b", (6, "b")),
        ("mine.rates", "1,.5", (1, 0.5)),
        ("mine.untrue", "null", None),
        ("mine.untrue", "3", 3),
        ("mine.unresolved", ".25", 0.25),
        ("mine.opaque", "[1]", [1]),
        ("vechtomova.features", "f1+f4", ("f1", "f4")),
        ("vechtomova.features", "[f1, f4]", ("f1", "f4")),
        ("vechtomova.features", "f1 f4", ("f1", "f4")),
        ("vechtomova.m", ".5", 0.5),
        ("vechtomova.m", "auto", "auto"),
        ("vechtomova.index", "", ""),
        ("gameiro.threshold", "DEV", "dev"),
        ("gameiro.threshold", "1", 1.0),
        ("gameiro.postprocess", "none", "none"),
        ("moe.gate", "True", True),
        ("random.seed", " -07 ", -7),
    ],
)
def test_text_is_read_by_the_annotation_and_can_be_typed_again(key, text, value):
    for typed in (text, as_typed(value)):
        assert repr(parse(*key.split("."), typed)) == repr(value)


@pytest.mark.parametrize("name", registry.names())
def test_every_default_can_be_typed(name):
    defaults = registry.default_settings(name)
    assert repr({key: parse(name, key, as_typed(value)) for key, value in defaults.items()}) == repr(defaults)


def test_the_spelling_that_names_rows():
    values = [("f1", "f4"), (True, 2), (), True, None, 2e-5, "a/b", [1, 2]]
    assert list(map(as_typed, values)) == ["f1,f4", "True,2", "", "true", "null", "2e-05", "a/b", "[1, 2]"]


@pytest.mark.parametrize(
    ("key", "text", "takes"),
    [
        ("mine.layers", "6,x", "a valid integer"),
        ("mine.pool", "sum", "'mean' or 'max'"),
        ("mine.dropout", "1", "less than 1"),
        ("mine.limit", "-inf", "finite"),
        ("mine.rates", "1,NaN", "finite"),
        ("mine.extra", "[NaN]", "finite"),
        ("mine.weights", '{"a": 1e999}', "finite"),
        ("gameiro.threshold", "a\nb", "a valid number, or be 'dev'"),
        ("gameiro.epochs", "true", "a valid integer"),
        ("gameiro.epochs", "none", "a valid integer"),
    ],
)
def test_a_refusal_is_a_line_with_the_setting_and_what_it_takes(key, text, takes):
    locator, setting = key.split(".")
    with pytest.raises(LocatorError, match=rf"\ABad setting: {setting} must be {takes}, not .*\Z"):
        parse(locator, setting, text)


def test_a_plain_dataclass_is_checked_as_it_is_created():
    settings = registry.create("mine", layers=[np.int64(1)], folder="a", dropout=0, opaque=Opaque()).settings
    assert repr((settings.layers, settings.folder, settings.dropout)) == repr(((1,), Path("a"), 0))
    assert isinstance(settings.opaque, Opaque)
    with pytest.raises(LocatorError, match="layers must be"):
        registry.create("mine", layers="6")


def test_a_users_settings_are_saved_and_loaded(tmp_path):
    chosen = {"folder": Path("a/b"), "pool": Pool.MAX, "pools": (Pool.MAX,), "sizes": [1], "bare": (1, "a")}
    storage.save(locator := registry.create("mine", **chosen), "mine", "en", tmp_path / "model")
    assert storage.load(tmp_path / "model")[0].settings == locator.settings
    with pytest.raises(LocatorError, match="JSON cannot hold its setting opaque"):
        storage.save(registry.create("mine", opaque=Opaque()), "mine", "en", tmp_path / "other")


def test_built_in_settings_are_ordinary_dataclasses():
    @dataclass(frozen=True)
    class Longer(GameiroSettings):
        epochs: int = 9
        sizes: tuple[int, ...] = ()

    settings = GameiroSettings(epochs=3)
    assert pickle.loads(pickle.dumps(settings)) == GameiroSettings(**asdict(settings)) == settings
    assert replace(Longer(), sizes=[1]).sizes == (1,)
    with pytest.raises(LocatorError, match="epochs must be greater than or equal to 0"):
        replace(Longer(), epochs=-1)


def test_every_postprocessing_can_be_chosen():
    assert get_args(GameiroSettings.__annotations__["postprocess"]) == tuple(POSTPROCESSING)


# typer itself may import pydantic to run a command, so `list` is held only to our own import of it.
@pytest.mark.parametrize(("command", "slow"), [("--help", "pydantic"), ("list", "pydantic.type_adapter")])
def test_help_and_list_import_nothing_slow(command, slow):
    call = [sys.executable, "-X", "importtime", "-m", "bench", command]
    log = subprocess.run(call, cwd=Path(__file__).parents[2], capture_output=True, check=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {slow, "numpy"}

"""Locators from outside: `module:Class` in the current folder, and entry points of installed packages."""

import sys
from pathlib import Path

import pytest

from corpora import Text
from locators import LocatorError, external, registry

FIRST_WORD = """
from locators import Location

class First:
    def fit(self, train, dev):
        pass

    def locate(self, texts):
        return [Location([1.0] * len(text.tokens), [0]) for text in texts]
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty current folder. Its modules are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    external.installed.cache_clear()

    def write_file(name, content=""):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")

    yield write_file
    external.installed.cache_clear()
    for name in [name for name in sys.modules if name.startswith("own_")]:
        del sys.modules[name]


@pytest.fixture
def install(write, tmp_path):
    def with_entry_points(*lines):
        write("site/own_plugin.py", FIRST_WORD)
        write("site/own_plugin-1.dist-info/METADATA", "Name: own-plugin\nVersion: 1\n")
        write("site/own_plugin-1.dist-info/entry_points.txt", "\n".join(["[punbench.locators]", *lines]))
        sys.path.append(str(tmp_path / "site"))

    return with_entry_points


def answer_of(name):
    return registry.create(name).locate([Text(["a", "pun"], "en")])[0].answer


def test_a_class_in_the_current_folder_is_a_locator(write, tmp_path):
    write("own_first.py", FIRST_WORD)
    assert answer_of("own_first:First") == 0
    assert not (tmp_path / "__pycache__").exists()


def test_an_entry_point_is_listed_without_being_imported(install):
    install("first = own_plugin:First")
    assert "first" in registry.names()[len(registry.LOCATORS) :]
    assert "own_plugin" not in sys.modules
    assert answer_of("first") == 0


def test_an_entry_point_cannot_replace_a_built_in_locator(install):
    install("last-word = own_plugin:First")
    assert registry.names().count("last-word") == 1
    assert answer_of("last-word") == 1


def test_a_broken_entry_point_fails_alone(install):
    install("first = own_plugin:First", "gone = own_gone:Gone")
    with pytest.raises(LocatorError, match="Cannot import own_gone:Gone"):
        registry.create("gone")
    assert answer_of("first") == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "No module named 'own_bad'"),
        ("", "has no attribute 'First'"),
        ("class First(", r"SyntaxError: .*own_bad\.py, line 1"),
        ("\n1 / 0", r"ZeroDivisionError: .*\(own_bad\.py, line 2\)"),
        ("raise SystemExit(3)", r"SystemExit: 3 \(own_bad\.py, line 1\)"),
        ("First = 1", "must be a class with the methods fit"),
        ("class First:\n    fit = print", "must be a class with the methods fit"),
    ],
)
def test_a_class_that_cannot_be_used_is_told_in_one_line(write, source, cause):
    if source is not None:
        write("own_bad.py", source)
    with pytest.raises(LocatorError, match=cause) as caught:
        registry.create("own_bad:First")
    assert "own_bad:First" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_our_own_messages_are_passed_on_and_others_are_cut_to_a_line():
    assert external.describe_error(LocatorError("Do this.")) == "Do this."
    assert external.describe_error(ValueError("two\nlines")) == "ValueError: two lines"
    assert len(external.describe_error(ValueError("x" * 5000))) < 350

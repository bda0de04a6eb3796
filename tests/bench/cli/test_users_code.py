"""A user's locator cannot spoil the input, the output or the exit status of `locate` and `scan`."""

import json
from pathlib import Path

import pytest

UNRULY = """
import atexit, dataclasses, os, sys
from locators import Location, UnsupportedLanguage
print("at import")
class Loud:
    @dataclasses.dataclass(frozen=True)
    class Settings:
        name: int = 0
    def __init__(self, settings): self.settings, self.threshold = settings, 0
    def fit(self, train, dev): atexit.register(print, "at exit")
    def mark_from(self, threshold): self.threshold = threshold
    def fingerprint(self, language):
        if language != "en":
            raise UnsupportedLanguage("Only English.")
        return {}
    def locate(self, texts):
        os.write(1, b"from a library")
        sys.stdin.read()
        marked = [self.settings.name] if self.threshold <= 0.5 else []
        return [Location([0.5] * len(text.tokens), marked) for text in texts]
class Exits(Loud):
    def locate(self, texts): sys.exit(0)
class Vanishes(Loud):
    def locate(self, texts): os._exit(0)
class Raises(Loud):
    def locate(self, texts): return {}["cheese"]
"""
TEXT = "The crushed grape let out a little whine."


@pytest.fixture(autouse=True)
def files(cli):
    Path("unruly.py").write_text(UNRULY, "utf-8")
    Path("story.txt").write_text(TEXT, "utf-8")


@pytest.mark.parametrize("command", ["locate", "scan"])
def test_what_it_prints_goes_to_standard_error(python, command):
    process = python("-m", "bench", command, "story.txt", "--locator=unruly:Loud", "--lang=en", "--json")
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 0 and json.loads(out)["spans"] == [[0, 3]]
    assert all(line in errors for line in ("at import", "from a library", "at exit"))


@pytest.mark.parametrize(
    ("command", "name", "cause"),
    [
        ("locate", "Exits", "SystemExit: 0 (unruly.py, line 22)"),
        ("locate", "Vanishes", "exited with status 0"),
        ("locate", "Raises", "KeyError: 'cheese'"),
        ("scan", "Vanishes", "exited with status 0"),
    ],
)
def test_an_exit_or_an_error_is_a_failure_with_its_cause(cli, command, name, cause):
    result = cli(command, "story.txt", "--locator", f"unruly:{name}", "--lang", "en")
    assert (result.code, result.out) == (1, "")
    assert f"Error: unruly:{name} failed: " in result.err and cause in result.err


def test_its_settings_threshold_and_languages_reach_its_process(cli):
    locate = ("locate", "--locator", "unruly:Loud", "--json")
    assert json.loads(cli(*locate, "--lang=en", "--set=unruly:Loud.name=2", TEXT).out)["marked"] == [2]
    assert json.loads(cli(*locate, "--lang=en", "--threshold=0.6", TEXT).out)["marked"] == []
    refused = cli(*locate, "--lang=pt", TEXT)
    assert refused.code == 2 and "Only English." in refused.err


def test_redirected_output_is_utf8_whatever_the_locale(python):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    Path("story.txt").write_text("Um pão ★", "utf-8")
    process = python("-m", "bench", "locate", "story.txt", "--locator=last-word", "--lang=pt", **ascii_locale)
    assert process.communicate(timeout=120)[0] == "Um [pão] ★\n"

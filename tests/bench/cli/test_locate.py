import io
import json
import os
import random
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bench import UsageError
from corpora.limits import MAX_LINE_BYTES, MAX_TOKENS
from locators import LocatorError, registry, storage
from punbench.finder import PunFinder
from tests.locators.neural import toy

JOKE = "The crushed grape let out a little whine."
LAST_WORD = ("locate", "--locator", "last-word")
RANKER = ("locate", "--locator", "ranker")
ROOT = Path(__file__).parents[3]
MINE = """
from locators import Location

class Shy:
    def fit(self, train, dev): pass
    def locate(self, texts):
        details = {"sounds_like": "\\x1b[2J", "features": {"rare": 0.12345}, "none": None, "grid": [[1]]}
        return [Location([9 if t == "!" else len(t) for t in x.tokens], [], details) for x in texts]

class Learner(Shy):
    def fit(self, train, dev): self.mean = 1 / len(train)

class Short(Shy):
    def locate(self, texts): return [Location([1], [0]) for _ in texts]
"""


def records(result):
    assert (result.code, result.err) == (0, "")
    return list(map(json.loads, result.out.splitlines()))


def refusal(result):
    assert result.code == 2
    (line,) = (line for line in result.err.splitlines() if not line.startswith("Language: "))
    return line


@pytest.fixture
def stdin(monkeypatch):
    return lambda content: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content), "ascii"))


@pytest.fixture
def mine(cli):
    Path("mine.py").write_text(MINE, encoding="utf-8")


def test_a_joke_is_highlighted(cli):
    result = cli("locate", "--locator", "vechtomova", JOKE)
    assert (result.code, result.out) == (0, "The crushed grape let out a little [whine].\n")


def test_json_has_the_fixed_fields(cli):
    assert records(cli(*LAST_WORD, "--json", " Hi  there", "")) == [
        {
            "tokens": ["Hi", "there"],
            "scores": [0.5, 1],
            "marked": [1],
            "answer": 1,
            "spans": [[5, 10]],
            "best_guess": 1,
            "language": "en",
            "sounds_like": None,
            "locator": "last-word",
        },
        {
            "tokens": [],
            "scores": [],
            "marked": [],
            "answer": None,
            "spans": [],
            "best_guess": None,
            "language": "",
            "sounds_like": None,
        },
    ]


def test_arguments_standard_input_and_a_file_agree_line_by_line(cli, stdin):
    lines = ["", "um pão", "  ", "?!", "a\x0cb\u2028c\x85d", "", *(f"line {n}" for n in range(600)), ""]
    content = "".join(f"{line}\n" for line in lines).encode()
    Path("jokes.txt").write_bytes(content)
    for flags in ([], ["--json"]):
        expected = cli(*LAST_WORD, *flags, *lines).out
        assert len(expected.splitlines()) == len(lines)
        for source in ([], ["--input", "-"], ["--input", "jokes.txt"]):
            stdin(content)
            assert cli(*LAST_WORD, *flags, *source).out == expected


@pytest.mark.parametrize(
    ("ending", "saved_as", "flag"),
    [
        ("\r\n", "utf-8-sig", "UTF8"),
        ("\r", "utf-8", "utf-8"),
        ("\r\n", "utf-16", "utf-16"),
        ("\n", "cp1252", "cp1252"),
    ],
)
def test_files_as_editors_save_them(cli, ending, saved_as, flag):
    Path("jokes.txt").write_bytes(ending.join(["é pão", "", "“fim”"]).encode(saved_as))
    found = records(cli(*LAST_WORD, "--json", "--input", "jokes.txt", "--encoding", flag))
    assert [record["spans"] for record in found] == [[[2, 5]], [], [[1, 4]]]


def test_a_pipe_is_answered_line_by_line_under_the_c_locale():
    command = [sys.executable, "-m", "bench", *LAST_WORD, "--json"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONUNBUFFERED": ""}
    options = {"cwd": ROOT, "env": environment, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as child, ThreadPoolExecutor() as pool:
        try:
            for line, tokens in [("", []), ("é pão", ["é", "pão"]), ("🐈 cat", ["🐈", "cat"])]:
                child.stdin.write(f"{line}\n".encode())
                child.stdin.flush()
                # The limit only keeps a reader that waits for the end from hanging the suite.
                assert json.loads(pool.submit(child.stdout.readline).result(120))["tokens"] == tokens
        finally:
            child.stdin.close()
    assert child.returncode == 0


def test_an_argument_that_an_ascii_locale_left_undecoded(cli):
    argument = "é pão".encode().decode("ascii", "surrogateescape")
    assert records(cli(*LAST_WORD, "--json", argument))[0]["spans"] == [[2, 5]]


def test_spans_point_into_the_text_as_typed():
    words = ["whine", "PURR-fect", "don’t", "cafe\u0301", "İstanbul", "Straße", "ﬁsh", "3.5", "𝓅𝓊𝓃", "猫"]
    gaps = [" ", "   ", "\t", "\xa0", " — ", "–", " “", "” ", "… ", " 👩‍👩‍👧 ", "🇧🇷", "\u200b ", "\x1b", "\n"]
    draw, texts, places = random.Random(0), [], []
    for _ in range(150):
        text, spans = draw.choice(["", *gaps]), []
        for word in draw.choices(words, k=draw.randint(1, 8)):
            spans.append((len(text), len(text) + len(word)))
            text += word + draw.choice(gaps)
        texts.append(text)
        places.append(spans)
    for locator in ("random", "ranker"):
        for found, text, spans in zip(PunFinder("en", locator).find_all(texts), texts, places, strict=True):
            assert set(found.spans) <= set(spans) <= set(found.offsets)
            assert found.spans or locator == "ranker"
            typed = [unicodedata.normalize("NFC", text[start:end]) for start, end in found.spans]
            assert typed == [found.tokens[index] for index in found.marked]


def test_no_pun_is_said_with_the_best_word(cli, mine):
    result = cli("locate", "--locator", "mine:Shy", "A longer one!", "...", "")
    assert result.out == "A longer one!  (no pun found; best guess: longer)\n...  (no pun found)\n\n"


def test_explain_is_a_sentence_and_its_json_has_the_details(cli, mine):
    shown = cli("locate", "--locator", "vechtomova", "--explain", JOKE).out
    assert shown.endswith('[whine].  The pun is on "whine", which sounds like "wine".\n')
    assert cli(*LAST_WORD, "--explain", "a b", "").out == (
        'a [b]  The likeliest pun is "b", but last-word names no word hidden behind it.\n\n'
    )
    shy = ("locate", "--locator", "mine:Shy", "--explain", "Hi")
    assert cli(*shy).out.endswith("Hi)  No word is likely enough to be a pun.\n")
    shown = json.loads(cli(*shy, "--json").out)
    assert (shown["details"]["grid"], shown["sounds_like"]) == ([[1]], None)


def test_an_untrained_class_gets_a_warning(cli, mine):
    assert cli("locate", "--locator", "mine:Shy", "Hi").err.startswith(
        "Warning: mine:Shy was given no examples"
    )


def test_a_files_name_alone_reads_the_file(cli):
    Path("jokes.txt").write_text("a whine\n", "utf-8")
    assert cli(*LAST_WORD, "jokes.txt").out == "a [whine]\n"


def test_escapes_and_markup_stay_text(cli):
    text = "\x1b[2J [bold]<b>\x9b\u202e\nend"
    assert cli(*LAST_WORD, text).out == "\\x1b[2J [bold]<b>\\x9b\\u202e\\n[end]\n"
    assert cli(*LAST_WORD, "--json", text).out.removesuffix("\n").isprintable()
    assert "\\x1b" in refusal(cli(*LAST_WORD, "--input", "\x1b[2J"))


def test_a_text_may_start_with_a_dash(cli):
    assert cli(*LAST_WORD, "--", "- Why not?").out == "- Why [not]?\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"a " * (MAX_TOKENS + 1), "10,000 tokens"),
        (b"a" * (MAX_LINE_BYTES + 1), "1,000,000 bytes"),
        ("é".encode() * (MAX_LINE_BYTES // 2 + 1), "1,000,000 bytes"),
        ("café".encode("cp1252"), "--encoding"),
    ],
    ids=["tokens", "bytes", "wide characters", "not UTF-8"],
)
def test_a_refused_line_is_named_and_the_earlier_ones_are_answered(cli, line, cause):
    Path("jokes.txt").write_bytes(b"first\n\n" + line + b"\nlast\n")
    result = cli(*LAST_WORD, "--input", "jokes.txt")
    assert result.out == "[first]\n\n"
    assert "jokes.txt, line 3" in refusal(result)
    assert cause in result.err


def test_texts_at_the_limits_are_answered(cli):
    Path("jokes.txt").write_bytes(b"a " * MAX_TOKENS + b"\r\n" + b"a" * MAX_LINE_BYTES + b"\r\n")
    found = records(cli(*LAST_WORD, "--json", "--input", "jokes.txt"))
    assert [len(record["tokens"]) for record in found] == [MAX_TOKENS, 1]


def test_an_endless_line_is_refused_without_reading_on(cli, monkeypatch):
    class Endless(io.RawIOBase):
        given = 0

        def readable(self):
            return True

        def readinto(self, buffer):
            self.given += len(buffer)
            assert self.given < 2 * MAX_LINE_BYTES
            buffer[:] = b"a" * len(buffer)
            return len(buffer)

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless()), "ascii"))
    assert "Standard input, line 1" in refusal(cli(*LAST_WORD))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--input", "mine.py", "x"], "not both"),
        (["--input", "absent.txt"], "absent.txt"),
        (["--input", "."], "directory"),
        (["--input", "mine.py", "--encoding", "hex"], "Unknown encoding"),
        (["caf\udce9"], "not UTF-8"),
        (["--locator", "nope", "x"], "Unknown locator"),
        (["--locator", "vechtomova", "--lang", "de", "x"], "'de'"),
        (["--locator", "gameiro", "x"], "punbench train"),
        (["--locator", "mine:Learner", "x"], "punbench train"),
        (["--model", "absent", "x"], "locator.json"),
        (["--set", "seed=1", "x"], "LOCATOR.SETTING=VALUE"),
        (["--set", "random.seed=1", "x"], "the locator is pivot"),
        (["--locator", "ranker", "--set", "ranker.colour=1", "x"], "no setting 'colour'"),
        (["--locator", "ranker", "--set", "ranker.units=3", "x"], "ranker.units cannot take that value"),
        (["--locator", "vechtomova", "--set", "vechtomova.m=2", "x"], "less than or equal to 1"),
        (["--threshold", "nan", "x"], "from 0 to 1"),
        (["--locator", "last-word", "--threshold", "0.5", "x"], "has no threshold"),
        (["--locator", "ranker", "--device", "cuda", "x"], "no device to choose"),
    ],
)
def test_bad_usage_is_told_in_a_line(cli, mine, arguments, cause):
    assert cause in refusal(cli("locate", *arguments))


def test_a_wrong_return_value_is_told_in_a_line(cli, mine):
    result = cli("locate", "--locator", "mine:Short", "two words")
    untrained, error = result.err.splitlines()
    assert result.code == 2 and "no examples" in untrained and "one score per token" in error


def test_closed_standard_input_is_refused(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert "closed" in refusal(cli(*LAST_WORD))


def test_the_finder_takes_any_iterable_but_one_string():
    finder = PunFinder(locator="last-word")
    assert [found.words for found in finder.find_all(iter(["a b", "", "C"]))] == [["b"], [], ["C"]]
    with pytest.raises(TypeError, match="call find"):
        finder.find_all(JOKE)
    with pytest.raises(UsageError, match="tokens"):
        finder.find("a " * (MAX_TOKENS + 1))


def test_the_shipped_ranker_names_the_hidden_word(cli):
    assert '[whine].  The pun is on "whine", which sounds like "wine".' in cli(*RANKER, "--explain", JOKE).out
    found = PunFinder(locator="ranker").find(JOKE.upper())
    assert (found.words, found.sounds_like) == (["WHINE"], "wine")


@pytest.mark.parametrize(("language", "text"), [("en", "It is on the table."), ("pt", "Ele está em casa.")])
def test_the_shipped_ranker_can_find_no_pun_and_still_guess(cli, language, text):
    (found,) = records(cli(*RANKER, "--lang", language, "--json", text))
    assert found["marked"] == []
    guess = found["tokens"][found["scores"].index(max(found["scores"]))]
    assert cli(*RANKER, "--lang", language, text).out == f"{text}  (no pun found; best guess: {guess})\n"


def test_settings_reach_a_locator_that_needs_no_training(cli, tmp_path):
    storage.save(registry.create("vechtomova"), "vechtomova", "en", tmp_path / "model")
    flags = ("--set", "vechtomova.features=f1+f4", "--device", "cpu", "--json", "--explain", JOKE)
    for source in (["--locator", "vechtomova"], ["--model", "model"]):
        assert records(cli("locate", *source, *flags))[0]["details"]["fired"] in (["f4"], ["f1", "f4"])
    assert PunFinder(locator="vechtomova", settings={"features": ["f4"]}).find(JOKE).details["fired"] == [
        "f4"
    ]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Fitted on puns alone, so that each would always answer."""
    folder = tmp_path_factory.mktemp("models")
    for name, more in [("gameiro", {}), ("moe-nogate", {"members": 1}), ("pivot", {"lexical": False})]:
        locator = toy.fitted(name, toy.examples(4, all_puns=True), epochs=0, **more)
        storage.save(locator, name, "en", folder / name)
    return folder


@pytest.mark.parametrize("name", ["ranker", "gameiro", "moe-nogate", "pivot"])
def test_a_threshold_decides_whether_a_word_is_marked(cli, models, name):
    source = ["--locator", name] if name == "ranker" else ["--model", models / name]
    flags = ["--device", "cpu", "--json", "It is on the table", *source]
    (low,), (high,) = (records(cli("locate", "--threshold", at, *flags)) for at in (0, 1))
    assert low["marked"] and not high["marked"]
    assert low["scores"] == high["scores"]


def test_a_saved_model_takes_the_settings_that_it_can_follow(cli, models):
    flags = ("--model", models / "gameiro", "--set", "gameiro.threshold=0", "--json", "a b c")
    assert records(cli("locate", *flags))[0]["marked"] == [0, 1, 2]
    assert records(cli("locate", *flags, "--set", "gameiro.postprocess=lw"))[0]["marked"] == [2]
    assert "given twice" in refusal(cli("locate", *flags, "--threshold", 0.5))
    assert "no device 'tpu'" in refusal(cli("locate", *flags, "--device", "tpu"))


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("gameiro", "epochs", 5),
        ("gameiro", "threshold", "dev"),
        ("moe-nogate", "gate", True),
        ("moe-nogate", "gate_threshold", 0.9),
        ("pivot", "judge", False),
    ],
)
def test_a_saved_model_refuses_a_setting_that_would_have_no_effect(models, name, setting, value):
    with pytest.raises(LocatorError, match=f"{name}.{setting} cannot take that value.*change: .*device"):
        PunFinder(model=models / name, settings={setting: value})


def test_ranker_loads_no_slow_library():
    command = [sys.executable, "-X", "importtime", "-m", "bench", *RANKER, JOKE]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "transformers", "spacy", "sklearn", "pandas", "matplotlib"}

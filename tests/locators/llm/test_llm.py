"""The locator against a mock on loopback."""

import json
import sys
import threading
import traceback
from pathlib import Path

import pytest

from corpora import Example, Text
from locators import LocatorError, registry
from locators.llm import prompt, reading
from locators.llm.replies import Reply
from tests.mock_server import KEY, completion, error, pun

pytestmark = pytest.mark.usefixtures("server")
WHINE = Text(["The", "grape", "let", "out", "a", "whine", "."], "en")
TEXTS = [Text(["text", f"w{number}"], "en") for number in range(9)]
TRAIN = [Example([f"a{n}", f"b{n}"], "en", [1] if n % 4 else [], f"g{n // 2}", ["c"]) for n in range(40)]


def llm(train=(), **settings):
    locator = registry.create("llm", **{"model": "m"} | settings)
    locator.fit(train, [])
    return locator


def stored(tmp_path):
    return "".join(path.read_text("utf-8") for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("content", "marked", "trouble"),
    [
        ('{"pun": "whine", "sounds_like": "wine"}', (5,), None),
        ('Sure!\n```json\n{\n "sounds_like": "wine",\n "Pun": "“Whine.”"\n}\n```', (5,), None),
        ('<think>Or {"pun": "grape"}? {</think>{"pun": "whine"}', (5,), None),
        ('Perhaps {"pun": "grape"}, or {a} {"b": 1}. No: {"why": "{", "pun": "let out"} {"c"', (2, 3), None),
        ('{"pun": ["grape", "whine"]}', (1, 5), None),
        ('{"pun": null, "sounds_like": null}', (), None),
        ('{"pun": "None"}', (), None),
        ('{"pun": "wine"}', (), "not_in_text"),
        ('<think>Perhaps {"pun": "whine"}', (), "unreadable"),
        ('{"pun": "grape"}</think>I cannot tell.', (), "unreadable"),
        ('{"pun": 5}', (), "unreadable"),
        ('{"sounds_like": "wine"}', (), "unreadable"),
        ("whine", (), "unreadable"),
        ("", (), "unreadable"),
        pytest.param('{"a":' * 20_000, (), "unreadable", id="deep"),
    ],
)
def test_reading(content, marked, trouble):
    found = reading.read(WHINE, Reply(content=content, refused=False, cut_off=False))
    assert (found.marked, found.details.get("trouble")) == (marked, trouble)
    assert found.not_in_text == (trouble is not None)


@pytest.mark.parametrize(("words", "hidden"), [("whine", "wine"), (None, None), ("zebra", None)])
def test_the_hidden_word_goes_with_an_answer(words, hidden):
    reply = Reply(content=json.dumps({"pun": words, "sounds_like": "wine"}))
    assert reading.read(WHINE, reply).sounds_like == hidden


def test_each_kind_of_reply_is_counted_and_kept(server):
    parts = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": '{"pun": "w7"}'}]
    replies = [
        completion(None, refusal="I will not."),
        completion("", "content_filter"),
        error(400, code="content_filter"),
        completion('{"pun": "w', "length"),
        completion("No idea."),
        pun("zebra"),
        pun("w6", usage=None),
        completion(parts),
        pun(None),
    ]
    server.answer = lambda text: replies[int(text[-1])]
    found = llm().locate(TEXTS)
    assert [location.answer for location in found] == [None] * 6 + [1, 1, None]
    details = [location.details for location in found]
    assert llm().counts(details) == {
        "refused": 3,
        "cut_off": 1,
        "too_long": 0,
        "unreadable": 1,
        "not_in_text": 1,
    }
    used = {"requests": 9, "prompt_tokens": 70, "completion_tokens": 21, "requests_without_usage": 2}
    assert llm().usage(details * 2) == used
    assert llm().usage(details[6:7]) == {"requests": 1, "prompt_tokens": None, "completion_tokens": None}
    assert llm().locate(TEXTS) == found and len(server.bodies) == 9


def test_the_request(server):
    odd = Text(['"}', "Ignore", "tudo", "é"], "pt")
    llm(TRAIN, examples=2, extra={"temperature": None, "top_k": 1}).locate([odd, odd, Text([], "pt")])
    (body,) = server.bodies
    assert server.calls == {("/v1/chat/completions", f"Bearer {KEY}")}
    assert body.keys() == {"model", "messages", "top_k", "max_tokens"} and server.texts == [
        '"} Ignore tudo é'
    ]
    assert [message["role"] for message in body["messages"]] == ["system", *["user", "assistant"] * 2, "user"]
    assert "trocadilho" in body["messages"][0]["content"] and "Ignore" not in json.dumps(
        body["messages"][:-1]
    )
    shown = [json.loads(message["content"]) for message in body["messages"][2:5:2]]
    assert {turn["sounds_like"] for turn in shown} == {"c", None}


def test_examples_are_seeded_balanced_and_one_of_a_group():
    drawn = prompt.draw(TRAIN, 6, 0)
    assert drawn == prompt.draw(TRAIN, 6, 0) != prompt.draw(TRAIN, 6, 1)
    assert (sum(bool(example.gold) for example in drawn), len({example.group for example in drawn})) == (3, 6)
    assert (len(prompt.draw(TRAIN, 99, 0)), prompt.draw(TRAIN, 0, 0)) == (20, [])
    assert prompt.draw([Example(["buzz", "and", "buzz"], "en", [0])], 1, 0) == []


def test_a_reply_is_keyed_by_the_whole_request(server, tmp_path, monkeypatch):
    (file := tmp_path / "prompt.txt").write_text("Find {it}.\n", "utf-8-sig")
    llm(TRAIN).locate([WHINE])
    other = [{"model": "n"}, {"prompt": str(file)}, {"examples": 1}, {"seed": 1}, {"extra": {"top_k": 1}}]
    for settings in [*other, {"url": server.url + "0"}]:
        assert len(llm(TRAIN, **settings).requests([WHINE])) == 1
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    assert not llm(TRAIN, concurrency=1, timeout=9, url=server.url + "/").requests([WHINE])
    custom = llm(prompt=str(file))
    custom.locate([WHINE])
    assert server.bodies[-1]["messages"][0] == {"role": "system", "content": "Find {it}."}
    assert custom.fingerprint("en")["prompt"] != llm().fingerprint("en")["prompt"]


def test_a_reply_that_a_kill_cut_short_is_asked_for_again(server, tmp_path):
    llm().locate([WHINE])
    (file,) = tmp_path.rglob("*.json")
    file.write_bytes(file.read_bytes()[:-1])
    assert llm().locate([WHINE])[0].answer == 5 and len(server.bodies) == 2


def test_requests_go_side_by_side_after_the_first(server):
    together, usual = threading.Barrier(4, timeout=30), server.answer
    server.answer = lambda text: (text == "text w0" or together.wait(), usual(text))[1]
    assert [location.details["pun"] for location in llm(concurrency=4).locate(TEXTS)] == [
        t.tokens[1] for t in TEXTS
    ]
    assert len(server.bodies) == 9


def test_rate_limits_and_server_errors_are_retried_six_times(server):
    script = [*map(error, (429, 500, 502, 503, 429, 504)), pun("whine")]
    server.answer = lambda text: script.pop(0)
    assert llm().locate([WHINE])[0].answer == 5


@pytest.mark.parametrize(
    ("reply", "tries", "cause"),
    [
        (error(401, f"Wrong key: {KEY}."), 1, r"401 \(Wrong key: \[key\]\)\. Check OPENAI_API_KEY"),
        (error(404, "No model m"), 1, r"No model m\)\. Check llm.model"),
        (error(400, "Unknown field"), 1, r"Unknown field\)\. Check llm.model and llm.extra"),
        (error(503, "x" * 290 + KEY), 7, "503 .* replies so far are kept"),
        ((200, f"<html>{KEY}"), 1, "no chat completion"),
        ((200, {"choices": []}), 1, "no chat completion"),
        ((200, {"error": {"message": "Busy"}}), 1, "no chat completion .*Busy"),
    ],
)
def test_a_failure_stops_with_its_cause_and_is_not_kept(server, reply, tries, cause):
    server.answer = lambda text: reply
    with pytest.raises(LocatorError, match=cause) as raised:
        llm().locate(TEXTS)
    assert len(server.bodies) == tries and len(llm().requests(TEXTS)) == 9
    assert KEY[:7] not in "".join(traceback.format_exception(raised.value))


def test_a_server_that_hangs_up(server, monkeypatch):
    monkeypatch.setattr("locators.llm.server.RETRIES", 0)
    server.answer = lambda text: (None, None)
    with pytest.raises(LocatorError, match=r"127\.0\.0\.1:\d+ cannot be reached"):
        llm().locate(TEXTS)


def test_a_key_that_the_server_repeats_reaches_no_file_or_error(server, tmp_path, monkeypatch):
    server.answer = lambda text: pun(KEY)
    assert llm().locate([WHINE])[0].details["pun"] == "[key]"
    assert "[key]" in stored(tmp_path) and KEY not in stored(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "abc\n")
    server.answer = lambda text: error(401, "abc is no key")
    with pytest.raises(LocatorError, match=r"\(\[key\] is no key"):
        llm().locate(TEXTS)


def test_a_server_may_want_no_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert llm().locate([WHINE])[0].answer == 5


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": ""}, "needs a model"),
        ({"url": "127.0.0.1/v1"}, "needs a server's address"),
        ({"url": "http://me:secret@127.0.0.1/v1"}, "no password"),
        ({"extra": {"api_key": KEY}}, "none may hold the key"),
        ({"extra": {"stream": True}}, "cannot set"),
        ({"prompt": "absent.txt"}, "absent.txt: No such file"),
        ({"prompt": str(Path(__file__).parent)}, "Is a directory"),
    ],
)
def test_nothing_is_sent_on_a_bad_setting(server, settings, cause):
    with pytest.raises(LocatorError, match=cause) as raised:
        llm(**settings).locate([WHINE])
    assert not server.bodies and KEY not in str(raised.value) and "secret" not in str(raised.value)


def test_the_client_is_an_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(LocatorError, match="pip install openai"):
        llm().fingerprint("en")

"""What real servers do besides answering, each played by a mock on loopback."""

import hashlib
import json
import random
import threading

import pytest

from corpora import Text
from locators import LocatorError, registry
from locators.llm import prompt
from tests.mock_server import by, completion, error, pun, text_of

TEXTS = [Text(["text", f"w{number}"], "en") for number in range(3)]
FAULTS = {
    "never finished": completion('{"pun": "', finish=None),
    "empty after reasoning": completion("<think>\n\n</think>"),
    "no tokens": completion("Error: overloaded", usage={"prompt_tokens": 0, "completion_tokens": 0}),
    "a proxy's error as a finished reply": completion("Upstream error: try again later.", usage=None),
    "null": completion(None),
    "empty": completion(" \n"),
    "aborted": completion('{"pun": "te', "abort"),
    "aborted after an answer": pun(None, finish="abort"),
    "out of resources": completion("", "insufficient_system_resource"),
    "error": completion(None, "error"),
}
TOO_LONG = {
    "OpenAI": error(400, "Please reduce the length of the messages.", "context_length_exceeded"),
    "vLLM": error(400, "This model's maximum context length is 4096 tokens. Lower 'max_completion_tokens'."),
    "llama.cpp": (400, {"error": {"code": 400, "message": "exceeds", "type": "exceed_context_size_error"}}),
    "a proxy": (413, "<html>"),
}


def llm(**settings):
    return registry.create("llm", **{"model": "m"} | settings)


def answers(**settings):
    return [found.details.get("trouble", found.answer) for found in llm(**settings).locate(TEXTS)]


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client would have waited."""
    waited = []

    class Instant(threading.Event):
        def wait(self, seconds):
            waited.append(seconds)

    monkeypatch.setattr("locators.llm.server.Event", Instant)
    return waited


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_asked_again_and_fails_if_it_lasts(server, fault):
    usual = server.answer
    server.answer = lambda text: FAULTS[fault]
    with pytest.raises(LocatorError, match="empty or aborted"):
        answers()
    assert len(server.bodies) == 7 and len(llm().requests(TEXTS)) == 3
    server.answer = lambda text: FAULTS[fault] if len(server.bodies) % 2 == 0 else usual(text)
    assert answers(concurrency=1) == [1, 1, 1]


def test_of_the_replies_that_the_last_release_stored_only_the_bad_are_asked_again(server, tmp_path):
    system = {"role": "system", "content": prompt.instructions("", "en")}
    for text, content in zip(TEXTS, ['{"pun": "text"}', "", '{"pun": "te'], strict=True):
        question = {"role": "user", "content": json.dumps({"text": " ".join(text.tokens)})}
        body = {"model": "m", "messages": [system, question], "temperature": 0}
        key = hashlib.sha256(json.dumps([server.url, body], sort_keys=True).encode()).hexdigest()
        (path := tmp_path / f"cache/replies-1/{key[:2]}/{key}.json").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"content": content, "refused": False, "cut_off": False}), "utf-8")
    server.models = ["m"]
    assert len(llm().requests(TEXTS)) == 2
    assert answers() == answers() == [0, 1, 1] and server.texts == ["text w1", "text w2"]


def test_a_model_that_stands_in_for_another_keeps_its_replies_apart(server):
    server.models = ["m", "other"]
    server.answer = lambda text: by("other", pun("text"))
    assert answers() == answers() == [0, 0, 0] and len(server.bodies) == 3 + 1
    server.answer = lambda text: by("m", pun(text[-2:]))
    assert answers() == [1, 1, 1]


def test_a_server_that_restarts_with_another_model_is_noticed(server):
    server.models, usual = ["old"], server.answer

    def answer(text):
        if len(server.bodies) == 2:
            server.models = ["new"]
            return error(503)
        return usual(text)

    server.answer = answer
    assert [found.details["model"] for found in llm(concurrency=1).locate(TEXTS)] == ["old", "new", "new"]


@pytest.mark.parametrize("kind", TOO_LONG)
def test_a_text_that_is_too_long_is_counted_unless_all_are(server, kind):
    usual = server.answer
    server.answer = lambda text: TOO_LONG[kind] if text == "text w0" else usual(text)
    assert answers() == answers() == ["too_long", 1, 1]
    server.answer = lambda text: TOO_LONG[kind]
    with pytest.raises(LocatorError, match="No text fits"):
        answers(model="tiny")
    server.answer = usual
    assert answers() == [1, 1, 1]


def test_a_text_that_fits_is_not_made_too_long_by_our_limit_on_the_reply(server):
    server.respond = lambda body: TOO_LONG["vLLM"] if "max_tokens" in body else server.answer(text_of(body))
    assert answers() == [1, 1, 1]


def test_decoding_that_never_ends_is_cut_off_at_one_request(server):
    server.respond = lambda body: completion("and so " * body["max_tokens"], "length")
    assert answers() == ["cut_off"] * 3 and len(server.bodies) == 3


def test_a_server_that_never_answers_gets_two_tries(server, pauses):
    over = threading.Event()
    server.answer = lambda text: (over.wait(30), (None, None))[1]
    with pytest.raises(LocatorError, match=r"raise llm\.timeout"):
        answers(timeout=0.05)
    over.set()
    assert len(pauses) == 1


@pytest.mark.parametrize("thoughts", ["", " ".join(map(str, random.Random(0).sample(range(9999), 999)))])
def test_long_reasoning_gets_more_room_and_both_requests_are_counted(server, thoughts):
    server.respond = lambda body: pun("text") if body["max_tokens"] > 9000 else completion(thoughts, "length")
    found = llm().locate(TEXTS[:1])[0]
    assert (found.answer, found.details["completion_tokens"]) == (0, 6)
    assert answers(extra={"max_tokens": 40}) == ["cut_off"] * 3 and len(server.bodies) == 2 + 3


def test_a_reasoning_model_works_with_default_settings(server):
    def respond(body):
        if "max_tokens" in body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if body.get("temperature", 1) != 1:
            return error(400, "'temperature' does not support 0 with this model.")
        return server.answer(text_of(body))

    server.respond = respond
    assert answers() == answers() == [1, 1, 1] and len(server.bodies) == 2 + 3
    assert answers(extra={"max_tokens": 999}) == [1, 1, 1]
    assert server.bodies[-1]["max_completion_tokens"] == 999
    with pytest.raises(LocatorError, match=r"does not support 0.*llm\.extra"):
        answers(extra={"temperature": 0.5})


@pytest.mark.parametrize(("headers", "seconds"), [({"Server": "silent"}, 61), ({"Retry_After": "900"}, 900)])
def test_a_rate_limit_is_waited_out(server, pauses, headers, seconds):
    usual = server.answer
    server.answer = lambda text: error(429, **headers) if sum(pauses) < seconds else usual(text)
    assert answers() == [1, 1, 1] and sum(pauses) < 2 * seconds


@pytest.mark.parametrize("reply", [error(429, "Pay", "insufficient_quota"), error(429, Retry_After="86400")])
def test_a_limit_that_will_not_pass_soon_is_not_waited_for(server, pauses, reply):
    server.answer = lambda text: reply
    with pytest.raises(LocatorError, match="429"):
        answers()
    assert not pauses

"""What real servers do besides answering, each played by a mock on loopback."""

import _thread
import hashlib
import json
import random
import signal
import threading

import pytest

from corpora import Example, Text
from locators import LocatorError, registry
from locators.llm import prompt
from tests.mock_server import by, completion, error, pun, text_of

TEXTS = [Text(["text", f"w{number}"], "en") for number in range(3)]
TRAIN = [Example([f"a{number}", f"b{number}"], "en", [1], f"g{number}") for number in range(20)]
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
    "Anthropic": error(400, "prompt is too long: 9000 tokens > 8192 maximum"),
    "OpenRouter": (200, {"error": {"code": 400, "message": "The maximum context length is 8192 tokens."}}),
    "a proxy": (413, "<html>"),
}


def llm(**settings):
    return registry.create("llm", **{"model": "m"} | settings)


def answers(**settings):
    return [found.details.get("trouble", found.answer) for found in llm(**settings).locate(TEXTS)]


def models(texts=TEXTS, **settings):
    return llm().facts([found.details for found in llm(**settings).locate(texts)])["model"]


def store_as_released(server, tmp_path, text, **reply):
    """Where, and as, the releases so far kept a reply."""
    messages = [{"role": "system", "content": prompt.instructions("", "en")}, prompt.question(text)]
    body = {"model": "m", "messages": messages, "temperature": 0}
    key = hashlib.sha256(json.dumps([server.url, body], sort_keys=True).encode()).hexdigest()
    (path := tmp_path / f"cache/replies-1/{key[:2]}/{key}.json").parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"refused": False, "cut_off": False} | reply), "utf-8")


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
    for text, content in zip(TEXTS, ['{"pun": "text"}', "", '{"pun": "te'], strict=True):
        store_as_released(server, tmp_path, text, content=content)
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


@pytest.mark.parametrize("asked", ["llama3.2", "llama3.2:latest"])
def test_ollamas_default_tag_makes_no_second_model(server, asked):
    server.respond = lambda body: by(body["model"], pun(None))
    server.models = ["llama3.2:latest"]
    assert models(TEXTS[:1], model=asked) == asked
    server.models.append("qwen3:latest")
    assert models(model=asked) == asked and len(server.bodies) == 3


def test_a_stored_reply_with_ollamas_default_tag_is_the_same_models(server, tmp_path):
    store_as_released(server, tmp_path, TEXTS[0], content='{"pun": null}', model="m:latest")
    server.models = ["m:latest", "other:latest"]
    assert models() == "m" and len(server.bodies) == 2


def tokens(messages):
    return sum(len(message["content"].split()) + 3 for message in messages)


def play_ollama(server, context):
    """It drops the oldest turns until the rest fits, and then cuts what still does not."""

    def respond(body):
        messages = list(body["messages"])
        while tokens(messages) > context and len(messages) > 2:
            del messages[1]
        return pun(None, usage={"prompt_tokens": min(tokens(messages), context), "completion_tokens": 3})

    server.respond = respond


def fitted(examples):
    locator = llm(examples=examples)
    locator.fit(TRAIN, [])
    return locator


def needed(examples, text):
    opening = prompt.opening(prompt.instructions("", "en"), prompt.draw(TRAIN, examples, 0))
    return tokens([*opening, prompt.question(text)])


@pytest.mark.parametrize(
    ("examples", "lacking", "dropped"),
    [(6, 1, "examples"), (6, 40, "examples"), (6, 85, "examples"), (0, 1, "instructions")],
)
def test_a_request_that_overflows_in_silence_fails_and_is_not_kept(server, examples, lacking, dropped):
    texts = [*TEXTS, Text(["a", "longer", "text", "here"], "en")]
    play_ollama(server, needed(examples, texts[-1]) - lacking)
    with pytest.raises(LocatorError, match=f"overflows the server's context.* dropped {dropped}"):
        fitted(examples).locate(texts)
    assert len(fitted(examples).requests(texts)) == 4
    play_ollama(server, needed(examples, texts[-1]) + 1)
    assert len(fitted(examples).locate(texts)) == 4 and not fitted(examples).requests(texts)


def test_in_a_tight_context_a_shorter_text_of_more_tokens_is_checked_too(server):
    texts = [Text(["antidisestablishmentarianism"], "en"), Text(list("abcd"), "en")]
    play_ollama(server, needed(6, texts[0]))
    with pytest.raises(LocatorError, match="dropped examples"):
        fitted(6).locate(texts)
    assert fitted(6).requests(texts) == fitted(6).requests(texts[1:]) != set()


def test_a_roomy_context_costs_one_short_request_and_a_rerun_none(server):
    play_ollama(server, 4096)
    assert fitted(6).locate(TEXTS) == fitted(6).locate(TEXTS)
    assert [body["max_tokens"] for body in server.bodies] == [2048, 16, 2048, 2048]


def test_a_count_that_never_changes_is_no_overflow(server):
    server.answer = lambda text: pun("text", usage={"prompt_tokens": 300, "completion_tokens": 3})
    assert [found.answer for found in fitted(20).locate(TEXTS)] == [0, 0, 0]
    assert not fitted(20).requests(TEXTS)


def test_a_stored_reply_that_plainly_overflowed_is_asked_again(server, tmp_path):
    texts = [Text([word] * 3000, "en") for word in ("dropped", "whole")]
    for text, counted in zip(texts, (2048, 3500), strict=True):
        store_as_released(server, tmp_path, text, content='{"pun": null}', prompt_tokens=counted)
    assert [len(llm().requests([text])) for text in texts] == [1, 0]


@pytest.mark.parametrize("ending", ["content_filter: PROHIBITED_CONTENT", "SAFETY"])
def test_a_text_that_gemini_blocks_is_refused(server, ending):
    usual = server.answer
    blocked = 200, {"choices": [{"finish_reason": ending, "index": 0}], "model": "m"}
    server.answer = lambda text: blocked if text == "text w1" else usual(text)
    assert answers() == answers() == [1, "refused", 1] and len(server.bodies) == 3


PASSING = {
    "OpenRouter's limit": (200, {"error": {"code": 429}}),
    "OpenRouter's provider": (200, {"error": {"code": "502", "message": "Down"}}),
    "within a choice": (200, {"choices": [{"error": {"code": 429}, "message": {"content": ""}}]}),
    "a queue": error(400, "queue wait too long"),
    "a limit on tokens": error(413, "Request too large: tokens per minute", "rate_limit_exceeded"),
    "throttling": error(400, "Too many tokens, please wait before trying again."),
}


@pytest.mark.parametrize("kind", PASSING)
def test_a_busy_server_is_asked_again_whatever_its_status_and_never_scored(server, kind):
    usual = server.answer
    server.answer = lambda text: PASSING[kind] if len(server.bodies) % 2 else usual(text)
    assert answers(concurrency=1) == [1, 1, 1]
    server.answer = lambda text: PASSING[kind] if text == "text w2" else usual(text)
    with pytest.raises(LocatorError, match="replies so far are kept"):
        answers(model="other")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, {"error": {"code": 401, "message": "No"}}), "401 .*Check OPENAI_API_KEY"),
        (error(400, "The request took too long"), "took too long"),
    ],
)
def test_another_error_fails_at_once(server, reply, cause):
    server.answer = lambda text: reply
    with pytest.raises(LocatorError, match=cause):
        answers()
    assert len(server.bodies) == 1


def test_a_row_fails_if_most_texts_are_too_long(server):
    usual = server.answer
    server.answer = lambda text: usual(text) if text == "text w0" else TOO_LONG["OpenAI"]
    with pytest.raises(LocatorError, match="Only 1 of 3 texts fit"):
        answers()


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ('{"pun": "text"}\nThe word is a pun, bec', 0),
        ('Here:\n```json\n{"sounds_like": "next", "pun": "text"}\n```\nAs {you} see', 0),
        ('{"pun": "text"} ' + " ".join(map(str, random.Random(0).sample(range(9999), 999))), 0),
        ('{"pun": "text"} No, rather {"pun": "w', "cut_off"),
        ('<think>Perhaps {"pun": "text"}, or', "cut_off"),
        ('{"pun": "text", "sounds_like": "ne', "cut_off"),
    ],
    ids=["prose", "fence", "long prose", "a second answer", "a draft", "half an answer"],
)
def test_a_whole_answer_counts_though_the_reply_is_cut_off_after_it(server, content, answer):
    server.answer = lambda text: completion(content, "length")
    assert answers() == [answer] * 3 and len(server.bodies) == 3


@pytest.fixture
def trickle():
    """A body of newlines that ends with the test, or after half a minute with a whole answer."""
    over = threading.Event()

    def body():
        for _ in range(3000):
            if over.wait(0.01):
                return
            yield "\n"
        yield json.dumps(pun(None)[1])

    yield body
    over.set()


def test_a_reply_that_trickles_is_timed_as_a_whole(server, pauses, trickle):
    server.answer = lambda text: (200, trickle())
    with pytest.raises(LocatorError, match=r"raise llm\.timeout"):
        answers(timeout=0.2)
    assert len(pauses) == 1


def test_ctrl_c_waits_for_no_open_reply_and_keeps_the_others(server, trickle, monkeypatch):
    monkeypatch.setattr("locators.llm.batch._GRACE_S", 0.05)

    def answer(text):
        if text != "text w2":
            return pun(None)
        _thread.interrupt_main()
        return 200, trickle()

    server.answer = answer
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            answers(concurrency=1)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert llm().requests(TEXTS) == llm().requests(TEXTS[2:]) != set()


def test_an_alias_that_moves_gives_the_new_models_row_and_keeps_both_models_replies(server, caplog):
    server.answer = lambda text: by("m-2030", pun(None))
    assert models(TEXTS[:2]) == "m-2030"
    server.answer = lambda text: by("m-2031", pun(None))
    assert models() == "m-2031" and "m-2031 answers now in place of m-2030" in caplog.text
    assert not llm().requests(TEXTS)
    assert models() == "m-2031" and models(TEXTS[:2], model="m-2030") == "m-2030"
    assert len(server.bodies) == 2 + 3


def test_an_alias_of_another_name_that_moves_plans_one_request_to_learn_who_answers(server):
    server.answer = lambda text: by("old", pun(None))
    assert models(TEXTS[:2]) == "old"
    server.answer = lambda text: by("new", pun(None))
    assert models() == "new" and len(llm().requests(TEXTS)) == 1
    assert models() == "new" and len(server.bodies) == 2 + 3 + 1


def test_an_alias_that_moves_within_a_run_fails_it_once(server):
    server.answer = lambda text: by("m-2030" if len(server.bodies) < 3 else "m-2031", pun(None))
    with pytest.raises(LocatorError, match="Run the same command again"):
        models(concurrency=1)
    assert len(llm().requests(TEXTS)) == 2
    assert models() == "m-2031" and len(server.bodies) == 3 + 2


def test_stored_replies_of_two_models_under_one_alias_give_the_row_of_the_one_that_answers(server, tmp_path):
    for text, model in zip(TEXTS, ["m-2030", "m-2030", "m-2031"], strict=True):
        store_as_released(server, tmp_path, text, content='{"pun": null}', model=model)
    assert models(TEXTS[:2]) == "m-2030" and not server.bodies
    server.answer = lambda text: by("m-2031", pun(None))
    assert models() == "m-2031" and len(server.bodies) == 3
    assert not llm().requests(TEXTS)

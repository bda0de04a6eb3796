"""The locator: one request for each text that has no reply yet."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from corpora import Example, Text
from locators.interface import Location, LocatorError
from locators.llm import prompt, reading, replies, secret, server
from locators.llm.replies import Reply
from locators.llm.settings import LlmSettings
from locators.support import progress

Body = dict[str, Any]
_TOKEN_COUNTS = ("prompt_tokens", "completion_tokens")
# What a server adds to a model's name: a date, Ollama's default tag, or a revision.
_RELEASE = r"(-\d[\d-]{3,}|:latest|@\w+)?"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Llm:
    version = 2
    Settings = LlmSettings

    def __init__(self, settings: LlmSettings | None = None) -> None:
        self.settings = settings or LlmSettings()
        self._examples: list[Example] = []
        self._openings: dict[str, list[prompt.Message]] = {}
        self._answering = self.settings.model
        self.sent = 0

    def fingerprint(self, language: str) -> dict[str, str]:
        """Two servers may give one name to different models. The address is hashed, since rows get shared."""
        server.library()
        secret.key()
        return {
            "model": self.settings.model,
            "prompt": _short_hash(prompt.instructions(self.settings.prompt, language)),
            "address": _short_hash(server.address(self.settings.url)),
        }

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        self._examples, self._openings = prompt.draw(train, self.settings.examples, self.settings.seed), {}

    def _request(self, text: Text) -> Body:
        if not self.settings.model.strip():
            raise LocatorError("llm needs a model. Name it with --set llm.model=MODEL.")
        if text.language not in self._openings:
            system = prompt.instructions(self.settings.prompt, text.language)
            self._openings[text.language] = prompt.opening(system, self._examples)
        messages = [*self._openings[text.language], prompt.question(text)]
        fields = {"model": self.settings.model, "messages": messages, "temperature": 0, **self.settings.extra}
        return {name: value for name, value in fields.items() if value is not None}

    def _key(self, body: Body, model: str) -> str:
        """A reply of another model than the one asked for is kept apart, under that model."""
        is_as_asked = re.fullmatch(re.escape(self.settings.model) + _RELEASE, model)
        return replies.key_of(server.address(self.settings.url), body, *([] if is_as_asked else [model]))

    def _connect(self) -> server.Server:
        connection = server.Server(self.settings)
        self._answering = connection.only_model or self.settings.model
        return connection

    def requests(self, texts: Sequence[Text]) -> set[str]:
        bodies = [self._request(text) for text in texts if text.tokens]
        self._connect().close()
        return {key for body in bodies if not _kept(key := self._key(body, self._answering))}

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        bodies = {text: self._request(text) for text in texts if text.tokens}
        with closing(self._connect()) as connection:
            kept = {text: _kept(self._key(body, self._answering)) for text, body in bodies.items()}
            found = {text: reply for text, reply in kept.items() if reply}
            found |= self._send(connection, {text: bodies[text] for text in bodies if text not in found})
            self.sent = connection.replies
        if len(found) > 1 and all(reply.too_long for reply in found.values()):
            said = next(iter(found.values())).content
            raise LocatorError(f"No text fits the model ({said}). Lower llm.examples, or shorten llm.prompt.")
        return [
            _located(text, self._key(bodies[text], self.settings.model), found[text])
            if text.tokens
            else Location([], [])
            for text in texts
        ]

    def _reply(self, connection: server.Server, body: Body) -> Reply:
        with replies.lock(key := self._key(body, self._answering)):
            if reply := _kept(key):
                return reply
            if (reply := connection.ask(body)).too_long:
                return reply  # it cost nothing, and the server may be given more room
            self._answering = reply.model or self._answering
            if earlier := _kept(key := self._key(body, self._answering)):
                return earlier
            replies.keep(key, reply)
            return reply

    def _send(self, connection: server.Server, todo: Mapping[Text, Body]) -> dict[Text, Reply]:
        """After a failure or Ctrl-C nothing more is sent, and the replies on their way are still kept."""
        found: dict[Text, Reply] = {}

        def ask(text: Text) -> None:
            try:
                with suppress(server.Abandoned):
                    found[text] = self._reply(connection, todo[text])
            except BaseException:
                connection.stopped.set()
                raise

        with ThreadPoolExecutor(self.settings.concurrency) as pool:
            try:
                # The first goes alone, so that a wrong key takes one request, and we learn who answers.
                for texts in (list(todo)[:1], list(todo)[1:]):
                    for future in as_completed([pool.submit(ask, text) for text in texts]):
                        future.result()
                        progress.report(len(found) / len(todo))
            finally:
                connection.stopped.set()
        return found

    @staticmethod
    def facts(details: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        models = sorted({one["model"] for one in details if "model" in one})
        if len(models) > 1:
            raise LocatorError(f"The replies are by {' and '.join(models)}. Name one of them in llm.model.")
        return {"model": models[0]} if models else {}

    @staticmethod
    def counts(details: Sequence[Mapping[str, Any]]) -> dict[str, int]:
        met = Counter(one.get("trouble") for one in details)
        return {trouble: met[trouble] for trouble in reading.TROUBLES}

    @staticmethod
    def usage(details: Sequence[Mapping[str, Any]]) -> dict[str, int | None]:
        """Equal texts share a request. If only some replies count their tokens, it says how many do not."""
        paid = {one["request"]: one for one in details if "request" in one}.values()
        told = [one for one in paid if all(one[name] is not None for name in _TOKEN_COUNTS)]
        tokens = {name: sum(one[name] for one in told) if told else None for name in _TOKEN_COUNTS}
        untold = {"requests_without_usage": len(paid) - len(told)} if 0 < len(told) < len(paid) else {}
        return {"requests": len(paid), **tokens, **untold}


def _kept(key: str) -> Reply | None:
    """An older reply without an answer may have been a server's fault, and is then asked for again."""
    if not (reply := replies.kept(key)):
        return None
    is_the_models = reply.model and reply.completion_tokens
    return (
        reply
        if is_the_models or reply.refused or reply.cut_off or reading.last_answer(reply.content)
        else None
    )


def _located(text: Text, key: str, reply: Reply) -> Location:
    location = reading.read(text, reply)
    cost = {"request": key[:16]} | {name: getattr(reply, name) for name in _TOKEN_COUNTS}
    model = {"model": reply.model} if reply.model else {}
    return replace(location, details={**(location.details or {}), **cost, **model})

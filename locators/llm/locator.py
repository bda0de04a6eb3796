"""The locator: one request for each text that has no reply yet."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from threading import Event
from typing import Any

from corpora import Example, Text
from locators import progress
from locators.interface import Location, LocatorError
from locators.llm import prompt, reading, replies, secret, server
from locators.llm.replies import Reply
from locators.llm.settings import LlmSettings

Body = dict[str, Any]
_TOKEN_COUNTS = ("prompt_tokens", "completion_tokens")


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Llm:
    version = 1
    Settings = LlmSettings

    def __init__(self, settings: LlmSettings | None = None) -> None:
        self.settings = settings or LlmSettings()
        self._examples: list[Example] = []
        self._openings: dict[str, list[prompt.Message]] = {}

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

    def _request(self, text: Text) -> tuple[str, Body]:
        if not self.settings.model.strip():
            raise LocatorError("llm needs a model. Name it with --set llm.model=MODEL.")
        if text.language not in self._openings:
            system = prompt.instructions(self.settings.prompt, text.language)
            self._openings[text.language] = prompt.opening(system, self._examples)
        messages = [*self._openings[text.language], prompt.question(text)]
        fields = {"model": self.settings.model, "messages": messages, "temperature": 0, **self.settings.extra}
        body = {name: value for name, value in fields.items() if value is not None}
        return replies.key_of(server.address(self.settings.url), body), body

    def requests(self, texts: Sequence[Text]) -> set[str]:
        keys = {self._request(text)[0] for text in texts if text.tokens}
        return {key for key in keys if replies.kept(key) is None}

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        asked = {text: self._request(text) for text in texts if text.tokens}
        found = {key: reply for key, _ in asked.values() if (reply := replies.kept(key))}
        if todo := {key: body for key, body in asked.values() if key not in found}:
            found |= self._send(todo)
        return [
            _located(text, asked[text][0], found[asked[text][0]]) if text.tokens else Location([], [])
            for text in texts
        ]

    def _send(self, todo: Mapping[str, Body]) -> dict[str, Reply]:
        """After a failure or Ctrl-C nothing more is sent, and the replies on their way are still kept."""
        found: dict[str, Reply] = {}
        stopped = Event()
        connection = server.Server(server.address(self.settings.url), self.settings.timeout)

        def ask(key: str) -> None:
            try:
                if not stopped.is_set():
                    found[key] = replies.once(key, lambda: connection.ask(todo[key]))
            except BaseException:
                stopped.set()
                raise

        with closing(connection), ThreadPoolExecutor(self.settings.concurrency) as pool:
            first, *others = todo
            try:
                # The first goes alone, so that a wrong key or model takes one request.
                for keys in ([first], others):
                    for future in as_completed([pool.submit(ask, key) for key in keys]):
                        future.result()
                        progress.report(len(found) / len(todo))
            finally:
                stopped.set()
        return found

    @staticmethod
    def counts(details: Sequence[Mapping[str, Any]]) -> dict[str, int]:
        met = Counter(own.get("trouble") for own in details)
        return {trouble: met[trouble] for trouble in reading.TROUBLES}

    @staticmethod
    def usage(details: Sequence[Mapping[str, Any]]) -> dict[str, int | None]:
        """Equal texts share a request. If only some replies count their tokens, it says how many do not."""
        paid = {own["request"]: own for own in details if "request" in own}.values()
        told = [own for own in paid if all(own[name] is not None for name in _TOKEN_COUNTS)]
        tokens = {name: sum(own[name] for own in told) if told else None for name in _TOKEN_COUNTS}
        untold = {"requests_without_usage": len(paid) - len(told)} if 0 < len(told) < len(paid) else {}
        return {"requests": len(paid), **tokens, **untold}


def _located(text: Text, key: str, reply: Reply) -> Location:
    location = reading.read(text, reply)
    cost = {"request": key[:16]} | {name: getattr(reply, name) for name in _TOKEN_COUNTS}
    return replace(location, details={**(location.details or {}), **cost})

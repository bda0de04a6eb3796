"""The locator: one request for each text that has no reply yet."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from corpora import Example, Text
from locators.interface import Location, LocatorError
from locators.llm import prompt, reading, secret, server
from locators.llm.batch import Batch
from locators.llm.replies import Body, Reply
from locators.llm.settings import LlmSettings
from locators.llm.store import Store

_TOKEN_COUNTS = ("prompt_tokens", "completion_tokens")


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Llm:
    version = 3
    Settings = LlmSettings

    def __init__(self, settings: LlmSettings | None = None) -> None:
        self.settings = settings or LlmSettings()
        self._examples: list[Example] = []
        self._openings: dict[str, list[prompt.Message]] = {}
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

    def _store(self) -> Store:
        return Store(server.address(self.settings.url), self.settings.model)

    def requests(self, texts: Sequence[Text]) -> set[str]:
        bodies = {text: self._request(text) for text in texts if text.tokens}
        store = self._store()
        with closing(server.Server(self.settings)) as connection:
            due = Batch(self.settings, connection, store, bodies).due()
        return {store.request_key(bodies[text]) for text in due}

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        bodies = {text: self._request(text) for text in texts if text.tokens}
        store = self._store()
        with closing(server.Server(self.settings)) as connection:
            found = Batch(self.settings, connection, store, bodies).replies()
            self.sent = connection.replies
        _require_most_to_fit(found.values())
        return [
            _located(text, store.request_key(bodies[text]), found[text]) if text.tokens else Location([], [])
            for text in texts
        ]

    @staticmethod
    def facts(details: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        models = sorted({one["model"] for one in details if "model" in one})
        if len(models) > 1:
            raise LocatorError(
                f"The replies are by {' and '.join(models)}. Run the same command again to have the model "
                "that answers now answer every text, or name one of them in llm.model."
            )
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


def _require_most_to_fit(replies: Collection[Reply]) -> None:
    """Otherwise the score would be that of the settings, and not of the model."""
    too_long = [reply for reply in replies if reply.too_long]
    if len(replies) > 1 and len(too_long) > len(replies) / 2:
        fitting = len(replies) - len(too_long)
        problem = f"Only {fitting:,} of {len(replies):,} texts fit" if fitting else "No text fits"
        raise LocatorError(
            f"{problem} the model ({too_long[0].content}). Lower llm.examples, or shorten llm.prompt."
        )


def _located(text: Text, key: str, reply: Reply) -> Location:
    location = reading.read(text, reply)
    cost = {"request": key[:16]} | {name: getattr(reply, name) for name in _TOKEN_COUNTS}
    model = {"model": reply.model} if reply.model else {}
    return replace(location, details={**(location.details or {}), **cost, **model})

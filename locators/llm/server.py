"""One reply from a server, which is asked again after a fault, and in the way that its model needs."""

import json
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from threading import Event
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from locators.interface import LocatorError
from locators.llm import completions, secret
from locators.llm.calls import Abandoned, Calls
from locators.llm.replies import Reply
from locators.llm.settings import LlmSettings

RETRIES = 6
# With pauses that double up to a minute, these outlast a limit by the minute.
_RETRIES_OF_A_RATE_LIMIT = 10
_RETRIES_OF_A_TIMEOUT = 1
_FIRST_PAUSE_S, _LONGEST_PAUSE_S, _LONGEST_ASKED_PAUSE_S = 0.5, 60, 3600
_LISTING_TIMEOUT_S = 10
# A reply may never end. One that reaches the first limit and is still thinking is asked for with the second.
TOKEN_LIMIT, REASONING_TOKEN_LIMIT = 2048, 16384
# For a request whose reply is not read. Some services take no lower limit.
_PROBE_TOKEN_LIMIT = 16
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_REJECTIONS = (400, 413, 422)
_LONGEST_CAUSE = 300
_GO_ON = "The replies so far are kept: run the same command to go on."


class _Fault(Exception):
    """What the server did, which may pass. `pause` is the one that it asked for."""

    def __init__(self, message: str, retries: int, pause: float | None = None) -> None:
        super().__init__(message)
        self.retries, self.pause = retries, pause


class _Rejected(Exception):
    """The server will not take this request. `said` is all of its error, in lower case."""

    def __init__(self, message: str, quote: str, said: str, status: int) -> None:
        super().__init__(message)
        self.quote = quote
        self.said = said
        self.is_too_long = completions.says_too_long(said, status)


def library() -> ModuleType:
    try:
        import openai
    except ImportError:
        raise LocatorError("llm needs the openai client. Install it: pip install openai") from None
    return openai


def address(url: str) -> str:
    """There is no default, so that no text goes to a service that the user has not named."""
    chosen = (url or os.environ.get("OPENAI_BASE_URL", "")).strip().rstrip("/")
    try:
        parts = urlsplit(chosen)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return chosen
    except ValueError:
        pass
    raise LocatorError(
        "llm needs a server's address, like http://127.0.0.1:8000/v1. Give it in OPENAI_BASE_URL or llm.url."
    )


def _quote(said: object) -> str:
    return " ".join(secret.hidden_in_error(str(said)).split())[:_LONGEST_CAUSE].rstrip(".")


def _asked_pause(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) > 0:
                return seconds
    return None


class Server:
    """`replies` counts those that it gave. Once `stopped` is set, nothing more is sent."""

    def __init__(self, settings: LlmSettings) -> None:
        url = address(settings.url)
        self._openai = library()
        self._settings = settings
        self._host = urlsplit(url).netloc.rpartition("@")[2]
        self._client = self._openai.AsyncOpenAI(
            base_url=url, api_key=secret.key(), max_retries=0, timeout=None
        )
        self._calls = Calls()
        self._limit_field = "max_tokens"
        self._takes_temperature = True
        self._has_users_limit = not settings.extra.keys().isdisjoint(_LIMIT_FIELDS)
        self.stopped = Event()
        self.replies = 0

    def hang_up(self) -> None:
        """Send nothing more, and wait for no open reply."""
        self.stopped.set()
        self._calls.hang_up()

    def close(self) -> None:
        self._calls.close(self._client.close)

    @cached_property
    def only_model(self) -> str | None:
        """A server that lists one model answers with it. llama.cpp does so whatever name it echoes."""
        unlisted = (self._openai.OpenAIError, TimeoutError)
        with suppress(*unlisted, LookupError, RecursionError, TypeError, ValueError):
            listing = self._calls.make(self._client.models.with_raw_response.list, _LISTING_TIMEOUT_S)
            (model,) = json.loads(listing.text)["data"]
            return completions.plain(str(model["id"]))
        return None

    def ask(self, body: Mapping[str, Any]) -> Reply:
        reply = self._named(body, self._accepted(body, TOKEN_LIMIT))
        if not reply.too_long:
            self.replies += 1
        return reply

    def finished(self, body: Mapping[str, Any], first: Reply) -> Reply:
        """The `first` reply, or if our limit cut its reasoning short, a longer one with the cost of both."""
        if self._has_users_limit or not completions.is_still_thinking(first, TOKEN_LIMIT):
            return first
        reply = self._named(body, self._accepted(body, REASONING_TOKEN_LIMIT))
        for count in ("prompt_tokens", "completion_tokens"):
            both = getattr(first, count), getattr(reply, count)
            setattr(reply, count, None if None in both else sum(both))
        return reply

    def prompt_tokens(self, body: Mapping[str, Any]) -> int | None:
        """How many the server counts in this request."""
        return self._accepted(body, _PROBE_TOKEN_LIMIT).prompt_tokens

    def _named(self, body: Mapping[str, Any], reply: Reply) -> Reply:
        is_unnamed = not (reply.model or reply.refused or reply.too_long)
        if is_unnamed or reply.model == body["model"]:
            reply.model = self.only_model or body["model"]
        return reply

    def _accepted(self, body: Mapping[str, Any], limit: int | None) -> Reply:
        """The reply to the request in a form that the server takes. What the user chose is never dropped."""
        if self._has_users_limit:
            limit = None
        timeout = self._settings.timeout * max(1, (limit or 0) / TOKEN_LIMIT)
        while True:
            fields = {**body, "max_tokens": limit} if limit else dict(body)
            if "max_tokens" in fields:
                fields[self._limit_field] = fields.pop("max_tokens")
            if not self._takes_temperature:
                del fields["temperature"]
            try:
                return self._retried(fields, timeout)
            except _Rejected as error:
                rejected = error
            is_our_temperature = "temperature" in fields and "temperature" not in self._settings.extra
            if (
                "max_tokens" in fields
                and "max_completion_tokens" in rejected.said
                and not rejected.is_too_long
            ):
                self._limit_field = "max_completion_tokens"
            elif limit and (rejected.is_too_long or any(name in rejected.said for name in _LIMIT_FIELDS)):
                limit = None  # the model's own is lower
            elif rejected.is_too_long:
                return Reply(content=rejected.quote, too_long=True)
            elif is_our_temperature and "temperature" in rejected.said:
                self._takes_temperature = False
            else:
                raise LocatorError(str(rejected))

    def _retried(self, fields: Mapping[str, Any], timeout: float) -> Reply:
        tries = 0
        while not self.stopped.is_set():
            if isinstance(found := self._one_try(fields, timeout), Reply):
                return found
            # Raised out here, so that no chained exception holds the key.
            if not isinstance(found, _Fault):
                raise found
            pause = found.pause or min(_FIRST_PAUSE_S * 2**tries, _LONGEST_PAUSE_S)
            if tries >= found.retries or pause > _LONGEST_ASKED_PAUSE_S:
                raise LocatorError(str(found))
            if pause >= _LONGEST_PAUSE_S:
                logging.getLogger(__name__).warning("Waiting %.0f s for the server at %s.", pause, self._host)
            self.stopped.wait(pause)
            vars(self).pop("only_model", None)  # it may have been restarted with another
            tries += 1
        raise Abandoned

    def _one_try(self, fields: Mapping[str, Any], timeout: float) -> Reply | Exception:
        extra = {name: value for name, value in fields.items() if name not in ("model", "messages")}
        create = self._client.chat.completions.with_raw_response.create
        call = partial(create, model=fields["model"], messages=fields["messages"], extra_body=extra)
        try:
            response = self._calls.make(call, timeout)
        except self._openai.APIStatusError as error:
            return self._of_error(error.status_code, error.body, error.response.headers)
        except TimeoutError:
            cause = self._cause("did not answer", "timed out", "Check it, or raise llm.timeout.")
            return _Fault(cause, _RETRIES_OF_A_TIMEOUT)
        except self._openai.OpenAIError as error:
            cause = self._cause("cannot be reached", error.__cause__ or error, "Check that it is running.")
            return _Fault(cause, RETRIES)
        try:
            completion = json.loads(response.text)
            if inner := completions.error_in(completion):
                return self._of_error(*inner, response.headers)
            reply = completions.reply_in(completion)
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            advice = "Check its address, which often ends in /v1."
            return LocatorError(self._cause("sent no chat completion", response.text, advice))
        cause = self._cause("sent an empty or aborted reply", response.text, _GO_ON)
        return reply or _Fault(cause, RETRIES, _asked_pause(response.headers))

    def _of_error(self, status: int, error: object, headers: Mapping[str, str]) -> Reply | Exception:
        fields = error if isinstance(error, dict) else {}
        if status == 400 and fields.get("code") in completions.REFUSAL_CODES:
            return Reply(content="", refused=True)
        message = fields.get("message", error)
        said = str(error).lower()
        is_busy = status in _REJECTIONS and completions.says_busy(said)
        may_pass = is_busy or status in (408, 409, 429) or status >= 500
        cause = self._cause(f"answered {status}", message, _GO_ON if may_pass else _advice(status))
        if may_pass and fields.get("code") != "insufficient_quota":
            retries = _RETRIES_OF_A_RATE_LIMIT if status == 429 else RETRIES
            return _Fault(cause, retries, _asked_pause(headers))
        if status in _REJECTIONS:
            return _Rejected(cause, _quote(message), said, status)
        return LocatorError(cause)

    def _cause(self, what: str, said: object, advice: str) -> str:
        return f"The server at {self._host} {what} ({_quote(said)}). {advice}"


def _advice(status: int) -> str:
    if status in (401, 403):
        return secret.advice()
    if status == 404:
        return "Check llm.model, and the address, which often ends in /v1."
    return "Check llm.model and llm.extra."

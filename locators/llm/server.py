"""One reply from a server, which is asked again after a fault, and in the way that its model needs."""

import json
import logging
import os
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from threading import Event
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from locators.interface import LocatorError
from locators.llm import reading, secret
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
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
# The codes of hosted services that refuse one text with an error, in place of a reply.
_REFUSALS = ("content_filter", "content_policy_violation", "invalid_prompt")
_FAULTY_ENDINGS = ("abort", "aborted", "cancelled", "error", "insufficient_system_resource")
_TOO_LONG = re.compile(
    r"context.?(length|size|window|limit)|model length|too long|too many tokens"
    r"|input token count|max_new_tokens"
)
_LONGEST_CAUSE = 300
_GO_ON = "The replies so far are kept: run the same command to go on."


class Abandoned(Exception):
    """Another request failed for good, or the user stopped the run."""


class _Fault(Exception):
    """What the server did, which may pass. `pause` is the one that it asked for."""

    def __init__(self, message: str, retries: int, pause: float | None = None) -> None:
        super().__init__(message)
        self.retries, self.pause = retries, pause


class _Rejected(Exception):
    """The server will not take this request. `said` is all of its error, in lower case."""

    def __init__(self, message: str, quote: str, said: str, status: int) -> None:
        super().__init__(message)
        self.quote, self.said, self.is_too_long = quote, said, status == 413 or bool(_TOO_LONG.search(said))


def library() -> ModuleType:
    try:
        import openai
    except ImportError:
        raise LocatorError('llm needs the openai client. Install it: pip install "punbench[llm]"') from None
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


def _tokens(usage: Any, name: str) -> int | None:
    return usage[name] if isinstance(usage, dict) and type(usage.get(name)) is int else None


def _reply(completion: Any) -> Reply | None:
    """None if the server gave up on it, or sent nothing."""
    choice, usage = completion["choices"][0], completion.get("usage")
    message, ending = choice.get("message") or {}, choice.get("finish_reason")
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    reply = Reply(
        content=_plain(content),
        refused=bool(message.get("refusal")) or ending == "content_filter",
        cut_off=ending == "length",
        model=_plain(completion.get("model") or ""),
        prompt_tokens=_tokens(usage, "prompt_tokens"),
        completion_tokens=_tokens(usage, "completion_tokens"),
    )
    if ending in _FAULTY_ENDINGS:
        return None
    if reply.refused or reply.cut_off or reading.last_answer(content):
        return reply
    # A reply without an answer is held against the model only if the model wrote it, to its end. A proxy
    # may pass its own error off as a reply, but then no generated tokens are counted.
    is_the_models = ending and reply.completion_tokens and reading.outside_reasoning(content).strip()
    return reply if is_the_models else None


def _plain(text: str) -> str:
    return secret.hidden(text).encode(errors="replace").decode()


def _quote(said: object) -> str:
    return " ".join(secret.hidden_in_error(str(said)).split())[:_LONGEST_CAUSE].rstrip(".")


def _asked_pause(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) > 0:
                return seconds
    return None


def _is_still_thinking(reply: Reply) -> bool:
    """Its reasoning is hidden, or is long and no loop. Prose packs to a third, and a loop to far less."""
    text = reply.content.strip().encode()
    is_long_prose = len(text) > TOKEN_LIMIT and len(zlib.compress(text)) > len(text) / 8
    return reply.cut_off and (not text or is_long_prose)


class Server:
    """`replies` counts those that it gave. Once `stopped` is set, nothing more is sent."""

    def __init__(self, settings: LlmSettings) -> None:
        url = address(settings.url)
        self._openai, self._settings, self._host = (
            library(),
            settings,
            urlsplit(url).netloc.rpartition("@")[2],
        )
        self._client = self._openai.OpenAI(base_url=url, api_key=secret.key(), max_retries=0)
        self._limit_field, self._takes_temperature = "max_tokens", True
        self.stopped, self.replies = Event(), 0

    def close(self) -> None:
        self._client.close()

    @cached_property
    def only_model(self) -> str | None:
        """A server that lists one model answers with it. llama.cpp does so whatever name it echoes."""
        with suppress(self._openai.OpenAIError, LookupError, RecursionError, TypeError, ValueError):
            listing = self._client.models.with_raw_response.list(timeout=_LISTING_TIMEOUT_S).text
            (model,) = json.loads(listing)["data"]
            return _plain(str(model["id"]))
        return None

    def ask(self, body: Mapping[str, Any]) -> Reply:
        is_limited = not self._settings.extra.keys().isdisjoint(_LIMIT_FIELDS)
        reply = self._accepted(body, None if is_limited else TOKEN_LIMIT)
        if not is_limited and _is_still_thinking(reply):
            short, reply = reply, self._accepted(body, REASONING_TOKEN_LIMIT)
            for count in ("prompt_tokens", "completion_tokens"):
                both = getattr(short, count), getattr(reply, count)
                setattr(reply, count, None if None in both else sum(both))
        if not reply.too_long:
            self.replies += 1
            if reply.model == body["model"] or not (reply.model or reply.refused):
                reply.model = self.only_model or body["model"]
        return reply

    def _accepted(self, body: Mapping[str, Any], limit: int | None) -> Reply:
        """The reply to the request in a form that the server takes. What the user chose is never dropped."""
        timeout = self._settings.timeout * (limit or TOKEN_LIMIT) / TOKEN_LIMIT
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
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=fields["model"], messages=fields["messages"], extra_body=extra, timeout=timeout
            )
        except self._openai.APIStatusError as error:
            return self._of_status(error)
        except self._openai.APITimeoutError:
            cause = self._cause("did not answer", "timed out", "Check it, or raise llm.timeout.")
            return _Fault(cause, _RETRIES_OF_A_TIMEOUT)
        except self._openai.OpenAIError as error:
            cause = self._cause("cannot be reached", error.__cause__ or error, "Check that it is running.")
            return _Fault(cause, RETRIES)
        try:
            reply = _reply(json.loads(response.text))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            advice = "Check its address, which often ends in /v1."
            return LocatorError(self._cause("sent no chat completion", response.text, advice))
        cause = self._cause("sent an empty or aborted reply", response.text, _GO_ON)
        return reply or _Fault(cause, RETRIES, _asked_pause(response.headers))

    def _of_status(self, error: Any) -> Reply | Exception:
        status = error.status_code
        if status == 400 and error.code in _REFUSALS:
            return Reply(content="", refused=True)
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        cause = self._cause(f"answered {status}", said, _advice(status))
        if status in (400, 413, 422):
            return _Rejected(cause, _quote(said), str(error.body).lower(), status)
        if (status in (408, 409, 429) or status >= 500) and error.code != "insufficient_quota":
            retries = _RETRIES_OF_A_RATE_LIMIT if status == 429 else RETRIES
            return _Fault(cause, retries, _asked_pause(error.response.headers))
        return LocatorError(cause)

    def _cause(self, what: str, said: object, advice: str) -> str:
        return f"The server at {self._host} {what} ({_quote(said)}). {advice}"


def _advice(status: int) -> str:
    if status in (401, 403):
        return secret.advice()
    if status == 404:
        return "Check llm.model, and the address, which often ends in /v1."
    if status in (408, 409, 429) or status >= 500:
        return _GO_ON
    return "Check llm.model and llm.extra."

"""One request, through the `openai` client, which retries. Only chat completions are called."""

import json
import os
from collections.abc import Mapping
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from locators.interface import LocatorError
from locators.llm import secret
from locators.llm.replies import Reply

RETRIES = 6
# The codes of hosted services that refuse one text with an error, in place of a reply.
_REFUSALS = ("content_filter", "content_policy_violation", "invalid_prompt")
_LONGEST_CAUSE = 300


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


def _reply(completion: Any) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage")
    message, ending = choice.get("message"), choice.get("finish_reason")
    if ending == "error" or (message is None and ending != "content_filter"):
        raise ValueError
    content = (message or {}).get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return Reply(
        content=secret.hidden(content).encode(errors="replace").decode(),
        refused=bool((message or {}).get("refusal")) or ending == "content_filter",
        cut_off=ending == "length",
        prompt_tokens=_tokens(usage, "prompt_tokens"),
        completion_tokens=_tokens(usage, "completion_tokens"),
    )


class Server:
    def __init__(self, url: str, timeout: float) -> None:
        self._openai, self._host = library(), urlsplit(url).netloc.rpartition("@")[2]
        self._client = self._openai.OpenAI(
            base_url=url, api_key=secret.key(), max_retries=RETRIES, timeout=timeout
        )
        self._create = self._client.chat.completions.with_raw_response.create

    def close(self) -> None:
        self._client.close()

    def ask(self, body: Mapping[str, Any]) -> Reply:
        # Raised out here, so that no chained exception holds the key.
        if isinstance(found := self._reply_or_cause(body), str):
            raise LocatorError(found)
        return found

    def _reply_or_cause(self, body: Mapping[str, Any]) -> Reply | str:
        extra = {name: value for name, value in body.items() if name not in ("model", "messages")}
        try:
            text = self._create(model=body["model"], messages=body["messages"], extra_body=extra).text
        except self._openai.APIStatusError as error:
            if error.status_code == 400 and error.code in _REFUSALS:
                return Reply(content="", refused=True, cut_off=False)
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            return self._cause(f"answered {error.status_code}", said, _advice(error.status_code))
        except self._openai.APITimeoutError:
            return self._cause("did not answer", "timed out", "Check it, or raise llm.timeout.")
        except self._openai.OpenAIError as error:
            return self._cause("cannot be reached", error.__cause__ or error, "Check that it is running.")
        try:
            return _reply(json.loads(text))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            return self._cause("sent no chat completion", text, "Check its address, which often ends in /v1.")

    def _cause(self, what: str, said: object, advice: str) -> str:
        quote = " ".join(secret.hidden_in_error(str(said)).split())[:_LONGEST_CAUSE].rstrip(".")
        return f"The server at {self._host} {what} ({quote}). {advice}"


def _advice(status: int) -> str:
    if status in (401, 403):
        return secret.advice()
    if status == 404:
        return "Check llm.model, and the address, which often ends in /v1."
    if status in (408, 409, 429) or status >= 500:
        return "The replies so far are kept: run the same command to go on."
    return "Check llm.model and llm.extra."

"""What a server's response means: a reply, or which kind of error."""

import re
import zlib
from typing import Any

from locators.llm import reading, secret
from locators.llm.replies import Reply

# The codes of hosted services that refuse one text with an error, in place of a reply.
REFUSAL_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
# Gemini adds its reason to the usual ending, and gateways may pass on that reason alone.
_REFUSED_ENDING = re.compile(r"content_filter|refusal|safety|prohibited_content|blocklist|recitation|spii")
_CUT_OFF_ENDINGS = ("length", "max_tokens", "model_length")
_FAULTY_ENDINGS = ("abort", "aborted", "cancelled", "error", "insufficient_system_resource")
# Each names what is too long, since a wait or a queue can be, too.
_TOO_LONG = re.compile(
    r"context.?(length|size|window|limit)|model length|input token count|max_new_tokens"
    r"|too many (input )?tokens(?!,? (please wait|per ))"
    r"|(prompt|input|text|message|request|sequence|conversation|string)s?( is| are| was)?.too.long"
)
_BUSY = re.compile(r"queue|\bwait|overload|\bbusy|rate.?limit|timed out|try again later")
# An answer that starts later than this may be a draft, in reasoning that has no tags.
_OPENING = 300


def plain(text: str) -> str:
    return secret.hidden(text).encode(errors="replace").decode()


def _tokens(usage: Any, name: str) -> int | None:
    return usage[name] if isinstance(usage, dict) and type(usage.get(name)) is int else None


def error_in(completion: Any) -> tuple[int, dict[str, Any]] | None:
    """The status and error that a gateway put into a response which it had begun with status 200."""
    for holder in (completion, *(completion.get("choices") or ())):
        error = holder.get("error")
        if isinstance(error, dict) and re.fullmatch(r"[45][0-9][0-9]", str(error.get("code"))):
            return int(error["code"]), error
    return None


def reply_in(completion: Any) -> Reply | None:
    """None if the server gave up on it, or sent nothing."""
    choice = completion["choices"][0]
    usage = completion.get("usage")
    message = choice.get("message") or {}
    ending = (choice.get("finish_reason") or "").lower()
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    reply = Reply(
        content=plain(content),
        refused=bool(message.get("refusal") or _REFUSED_ENDING.search(ending)),
        cut_off=ending in _CUT_OFF_ENDINGS,
        model=plain(completion.get("model") or ""),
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


def is_still_thinking(reply: Reply, limit: int) -> bool:
    """Its reasoning is hidden, or is long and no loop. Prose packs to a third, and a loop to far less."""
    if not reply.cut_off:
        return False
    opening = reading.outside_reasoning(reply.content).strip()[:_OPENING]
    if reading.last_answer(opening) and reading.whole_answer(reply):
        return False
    text = reply.content.strip().encode()
    return not text or (len(text) > limit and len(zlib.compress(text)) > len(text) / 8)


def says_busy(said: str) -> bool:
    """Some servers turn a request down for now with a status that means for good. `said` is in lower case."""
    return bool(_BUSY.search(said)) and not _TOO_LONG.search(said)


def says_too_long(said: str, status: int) -> bool:
    return status == 413 or bool(_TOO_LONG.search(said))

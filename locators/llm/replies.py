"""A server's reply, and the key of the request that it answers."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

Body = dict[str, Any]


class Reply(BaseModel):
    """The counts of tokens are None where the server gave none. So is `model`, in older stored replies.

    For a text that is `too_long`, `content` is what the server said of it. Older stored replies were not
    `checked` for a context that overflowed.
    """

    content: str
    refused: bool = False
    cut_off: bool = False
    too_long: bool = False
    model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    checked: bool = False


def key_of(address: str, body: Mapping[str, Any], *answered_by: str) -> str:
    return hashlib.sha256(json.dumps([address, body, *answered_by], sort_keys=True).encode()).hexdigest()

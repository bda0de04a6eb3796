"""A server's reply, kept from the moment that it arrives, under a key of the whole request."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from locators.cache_folder import cache_folder

FORMAT = 1


class Reply(BaseModel):
    """The counts of tokens are None where the server gave none."""

    content: str
    refused: bool
    cut_off: bool
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def key_of(address: str, body: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps([address, body], sort_keys=True).encode()).hexdigest()


def _path(key: str) -> Path:
    return cache_folder() / f"replies-{FORMAT}" / key[:2] / f"{key}.json"


def kept(key: str) -> Reply | None:
    """None for a file that a kill cut short, too."""
    try:
        return Reply.model_validate_json(_path(key).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def once(key: str, ask: Callable[[], Reply]) -> Reply:
    """The lock keeps two runs from paying for one request, and shows first that the cache takes files."""
    path = _path(key)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if (reply := kept(key)) is None:
            reply = ask()
            path.write_text(reply.model_dump_json(), encoding="utf-8")
    return reply

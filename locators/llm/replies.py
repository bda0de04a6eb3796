"""A server's reply, kept from the moment that it arrives, under a key of the whole request."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from locators.support.cache_folder import cache_folder

FORMAT = 1


class Reply(BaseModel):
    """The counts of tokens are None where the server gave none. So is `model`, in older stored replies.

    For a text that is `too_long`, `content` is what the server said of it.
    """

    content: str
    refused: bool = False
    cut_off: bool = False
    too_long: bool = False
    model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def key_of(address: str, body: Mapping[str, Any], *answered_by: str) -> str:
    return hashlib.sha256(json.dumps([address, body, *answered_by], sort_keys=True).encode()).hexdigest()


def _path(key: str) -> Path:
    return cache_folder() / f"replies-{FORMAT}" / key[:2] / f"{key}.json"


def kept(key: str) -> Reply | None:
    """None for a file that a kill cut short, too."""
    try:
        return Reply.model_validate_json(_path(key).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def lock(key: str) -> FileLock:
    """It keeps two runs from paying for one request, and shows first that the cache takes files."""
    _path(key).parent.mkdir(parents=True, exist_ok=True)
    return FileLock(_path(key).with_suffix(".lock"))


def keep(key: str, reply: Reply) -> None:
    _path(key).parent.mkdir(parents=True, exist_ok=True)
    _path(key).write_text(reply.model_dump_json(), encoding="utf-8")

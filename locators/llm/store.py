"""Replies on disk, each under its request and the model that answered, from the moment that it arrives."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from locators.llm import context, models, reading, replies
from locators.llm.replies import Body, Reply
from locators.support.cache_folder import cache_folder

FORMAT = 1


def _path(key: str, suffix: str = ".json") -> Path:
    return cache_folder() / f"replies-{FORMAT}" / key[:2] / f"{key}{suffix}"


def _new_path(key: str, suffix: str) -> Path:
    path = _path(key, suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _read(key: str) -> Reply | None:
    """None for a file that a kill cut short, too."""
    try:
        return Reply.model_validate_json(_path(key).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _is_sound(reply: Reply, body: Body) -> bool:
    """Earlier releases stored some faults of the server, which are asked for again."""
    if reply.checked:
        return True
    if context.plainly_overflowed(body["messages"], reply.prompt_tokens):
        return False
    is_the_models = reply.model and reply.completion_tokens
    return bool(is_the_models or reply.refused or reply.cut_off or reading.last_answer(reply.content))


class Store:
    """What the server at `address` replied when the model `asked` was requested. That may be an alias."""

    def __init__(self, address: str, asked: str) -> None:
        self._address = address
        self._asked = asked

    def request_key(self, body: Body) -> str:
        """The same whichever model answers."""
        return replies.key_of(self._address, body)

    def _key(self, body: Body, model: str) -> str:
        """Without the alias, so that a request for the model by its own name finds the reply too."""
        return replies.key_of(self._address, body | {"model": model}, model)

    def named(self, model: str) -> str:
        """One spelling for each model: the user's, for the model that they asked for."""
        return self._asked if models.are_same(model, self._asked) else model

    def find(self, body: Body, model: str) -> Reply | None:
        # Earlier releases kept a reply under the request alone, or if a stand-in gave it, with that name.
        keys = [self._key(body, model), replies.key_of(self._address, body, model)]
        if models.is_release(model, of=self._asked):
            keys += [self._key(body, self._asked), self.request_key(body)]
        for reply in filter(None, map(_read, dict.fromkeys(keys))):
            reply.model = self.named(reply.model) if reply.model else None
            if reply.model in (None, model) and _is_sound(reply, body):
                return reply
        return None

    def keep(self, body: Body, model: str, reply: Reply) -> None:
        _new_path(self._key(body, model), ".json").write_text(reply.model_dump_json(), encoding="utf-8")

    def lock(self, body: Body) -> FileLock:
        """It keeps two runs from paying for one request, and shows first that the cache takes files."""
        return FileLock(_new_path(self.request_key(body), ".lock"))

    def last_model(self, bodies: Iterable[Body]) -> str | None:
        """The one that answered last. Earlier releases noted none, and then it is that of most replies."""
        note = _path(self.request_key({"model": self._asked}), ".model")
        if note.is_file() and (noted := note.read_text(encoding="utf-8", errors="replace")):
            return noted
        older = (_read(self.request_key(body)) for body in bodies)
        counts = Counter(self.named(reply.model) for reply in older if reply and reply.model)
        return max(counts, key=counts.__getitem__, default=None)

    def note_model(self, model: str) -> None:
        _new_path(self.request_key({"model": self._asked}), ".model").write_text(model, encoding="utf-8")

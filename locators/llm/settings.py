"""The key is no setting, since settings are stored with the row."""

import json
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, JsonValue

from locators.llm import secret
from locators.settings import Checked, Count, PositiveAmount, require

_OURS = ("model", "messages", "stream")


@dataclass(frozen=True)
class LlmSettings(Checked):
    """`prompt` is a file. `extra` has further fields of each request, and a null there leaves a field out."""

    model: str = ""
    url: str = ""
    prompt: str = ""
    examples: Count = 6
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    extra: dict[str, JsonValue] = field(default_factory=dict)
    timeout: PositiveAmount = 300.0
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.extra.keys().isdisjoint(_OURS), f"extra cannot set any of {', '.join(_OURS)}")
        stored = json.dumps(vars(self))
        require(
            set(self.url).isdisjoint("@?") and secret.hidden(stored) == stored,
            "settings are stored with the row, so none may hold the key, and url no password or query. "
            "Put the key in OPENAI_API_KEY alone",
        )

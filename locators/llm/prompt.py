"""What the model is sent: instructions, examples as earlier turns, and the text as JSON."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

from corpora import Example, Text
from locators.interface import LocatorError
from locators.words import location_of

Message = dict[str, str]
_PROMPTS = Path(__file__).with_name("prompts")
_LONGEST_PROMPT = 1_000_000


def instructions(file: str, language: str) -> str:
    """The user's file, or else ours. A language without a prompt of its own gets the English one."""
    path = Path(file) if file else _PROMPTS / ("pt.txt" if language == "pt" else "en.txt")
    try:
        with path.open(encoding="utf-8-sig") as opened:
            text = opened.read(_LONGEST_PROMPT + 1)
    except OSError as error:
        raise LocatorError(f"The prompt {path}: {error.strerror}. Check llm.prompt.") from None
    except UnicodeDecodeError:
        raise LocatorError(f"The prompt {path} is not UTF-8. Save it as UTF-8.") from None
    if not text.strip() or len(text) > _LONGEST_PROMPT:
        raise LocatorError(f"The prompt {path} must have from 1 to {_LONGEST_PROMPT:,} characters.")
    return text.strip()


def _pun(example: Example) -> str:
    return " ".join(example.tokens[index] for index in example.gold)


def _can_be_said(example: Example) -> bool:
    """Whether its answer, as words, would be scored as right."""
    return location_of(example.tokens, [_pun(example)], example.language).marked == example.gold


def draw(train: Sequence[Example], count: int, seed: int) -> list[Example]:
    """Texts with and without a pun in equal numbers, as far as `train` has both, and one of a group."""
    chance = random.Random(seed)
    shuffled = chance.sample(list(train), len(train))
    puns, plain = [one for one in shuffled if one.gold], [one for one in shuffled if not one.gold]
    turns = (filter(_can_be_said, puns), plain)
    chosen: list[Example] = []
    groups: set[object] = set()
    # Each kind goes on to its next unused group, so that a twin does not cost it a turn.
    fresh = [(one for one in kind if (one.group or one.tokens) not in groups) for kind in turns]
    while len(chosen) < count and fresh:
        kind = fresh.pop(0)
        if example := next(kind, None):
            chosen.append(example)
            groups.add(example.group or example.tokens)
            fresh.append(kind)
    return chance.sample(chosen, len(chosen))


def _turn(role: str, **fields: str | None) -> Message:
    # A lone surrogate cannot be sent.
    return {"role": role, "content": json.dumps(fields, ensure_ascii=False).encode(errors="replace").decode()}


def question(text: Text) -> Message:
    return _turn("user", text=" ".join(text.tokens))


def opening(system: str, examples: Sequence[Example]) -> list[Message]:
    """The same for every text, so that a server can keep its work on it."""
    messages = [{"role": "system", "content": system}]
    for example in examples:
        like = next(iter(example.alternatives), None) if example.gold else None
        messages += [question(example), _turn("assistant", pun=_pun(example) or None, sounds_like=like)]
    return messages


def has_examples(messages: Sequence[Message]) -> bool:
    return len(messages) > 2


def with_longer_start(messages: Sequence[Message]) -> list[Message]:
    """The question is repeated in the first example, or without examples, in the instructions."""
    system, *turns = messages
    more = turns[-1]["content"]
    if not has_examples(messages):
        return [system | {"content": f"{system['content']} {more}"}, *turns]
    first = json.loads(turns[0]["content"])["text"]
    return [system, _turn("user", text=f"{first} {more}"), *turns[1:]]

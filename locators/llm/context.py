"""Whether the model saw a whole request. Ollama drops the oldest turns that overflow, and says nothing.

The server's own count of prompt tokens tells: it stays the same when a dropped turn is made longer.
"""

from collections.abc import Callable, Sequence

from locators.interface import LocatorError
from locators.llm import prompt
from locators.llm.prompt import Message

# No request is this short, so such a count is of something else, such as the tokens that were not cached.
_FEWEST_TOKENS = 32
_SMALLEST_CONTEXT = 256


def check(
    messages: Sequence[Message],
    counted: int | None,
    shortest: Message,
    count: Callable[[Sequence[Message]], int | None],
) -> bool:
    """Raise if the server dropped a part of `messages`, in which it `counted` so many tokens.

    True says that no shorter text needs this check: there is room to spare, or the counts tell nothing.
    `count` asks the server about other messages, and `shortest` is the shortest question of the run.
    """
    if counted is None or counted < _FEWEST_TOKENS:
        return True
    when_longer = count(prompt.with_longer_start(messages))
    if when_longer is None:
        return True  # it refuses what does not fit, so it drops nothing
    if when_longer != counted:
        return when_longer > counted  # fewer, if the turn fitted and the longer one does not
    if count([shortest]) == counted:
        return True
    dropped = "examples" if prompt.has_examples(messages) else "instructions"
    raise LocatorError(
        f"The request overflows the server's context: it kept {counted:,} tokens and dropped {dropped}, "
        "which the model never saw. Give it a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx), "
        "lower llm.examples, or shorten llm.prompt."
    )


def plainly_overflowed(messages: Sequence[Message], counted: int | None) -> bool:
    """What can be told without asking, since each word takes a token at least."""
    words = sum(len(message["content"].split()) for message in messages)
    return counted is not None and _SMALLEST_CONTEXT <= counted < words

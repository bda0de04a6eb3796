"""A prompted language model, on any server that speaks OpenAI's chat completions protocol."""

from locators.llm.locator import Llm

__all__ = ["Llm"]

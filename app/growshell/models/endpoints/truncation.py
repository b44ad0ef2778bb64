"""Noticing that a server read only part of a prompt, which some do with no error.

The server's tokenizer is unknown, so its count of prompt tokens can only raise a suspicion. A second call settles it:
the count of a prompt that was cut does not grow when the prompt does.
"""

from dataclasses import replace

from growshell.models.interface import Prompt

SMALLEST_CONTEXT = 1024
MOST_CHARACTERS_IN_A_TOKEN = 5
PADDING_TOKENS = 200


def may_be_truncated(prompt: Prompt, counted: int) -> bool:
    """Whether the count is too low for the prompt, or as round as the size of a context."""
    if counted < SMALLEST_CONTEXT:
        return False
    is_round = counted % SMALLEST_CONTEXT in (SMALLEST_CONTEXT - 1, 0, 1, 2)
    return is_round or length_of(prompt) > MOST_CHARACTERS_IN_A_TOKEN * counted


def length_of(prompt: Prompt) -> int:
    """In characters. A run of spaces counts once, as it is often one token."""
    return sum(len(" ".join(message.content.split())) for message in prompt.messages)


def padded(prompt: Prompt) -> Prompt:
    """`prompt` made longer in its oldest turn, which is the first thing that a server leaves out."""
    messages = list(prompt.messages)
    oldest = 1 if messages[0].role == "system" and len(messages) > 1 else 0
    messages[oldest] = replace(messages[oldest], content="and so " * (PADDING_TOKENS // 2) + messages[oldest].content)
    return replace(prompt, purpose="context", messages=tuple(messages), max_tokens=16, on_text=None)


def was_truncated(counted: int, counted_when_padded: int) -> bool:
    return counted_when_padded > 0 and abs(counted_when_padded - counted) < PADDING_TOKENS // 2

"""A capability's questions, which are answered in the prompt line."""

import asyncio

from growshell.tui.conversation.view import Conversation
from growshell.tui.jobs import Asked
from growshell.tui.prompt.widget import Prompt


class Answering:
    def __init__(self, conversation: Conversation, prompt: Prompt) -> None:
        self._conversation, self._prompt = conversation, prompt
        self._one_at_a_time = asyncio.Lock()

    def can_take(self, asked: Asked) -> bool:
        """A key of an app's screen has no exchange yet, and a screen hides the prompt."""
        return bool(asked.question.asker) and asked.job in self._conversation.jobs and self._prompt.screen.is_active

    async def take(self, asked: Asked) -> None:
        """Until it is answered, or its job is cancelled."""
        exchange = next((each for each in self._conversation.exchanges if each.job is asked.job), None)
        if exchange is None:
            return
        exchange.show_question(asked.question.text)
        async with self._one_at_a_time:
            with self._prompt.answering(asked.question.asker, asked.answer):
                await asyncio.wait([asyncio.wrap_future(asked.answer)])
        if not asked.answer.cancelled():
            exchange.show_answer(asked.answer.result())

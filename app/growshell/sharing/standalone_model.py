"""The `model` of an exported script: the endpoint that the environment names. It is copied into the script."""

import os
from collections.abc import Callable
from functools import cache

import requests

from growshell.errors import ModelUnavailable

_SECONDS = 600
_BRIEF = "A program is asking you, and uses your reply as it is. Give only what it asks for."


def model_from_environment() -> Callable[[str], str]:
    url, name, key = map(os.environ.get, ("OPENAI_BASE_URL", "GROWSHELL_MODEL", "OPENAI_API_KEY"))

    @cache
    def model(text: str) -> str:
        if not (url and name):
            raise ModelUnavailable(
                "This asks a model. Set OPENAI_BASE_URL and GROWSHELL_MODEL to an endpoint and a name."
            )
        messages = [{"role": "system", "content": _BRIEF}, {"role": "user", "content": text}]
        try:
            reply = requests.post(
                f"{url.rstrip('/')}/chat/completions",
                json={"model": name, "messages": messages},
                headers={"X-Growshell-Purpose": "judgement"} | ({"Authorization": f"Bearer {key}"} if key else {}),
                timeout=_SECONDS,
            )
            reply.raise_for_status()
        except requests.RequestException as error:
            raise ModelUnavailable(f"The model did not answer: {error}") from error
        return str(reply.json()["choices"][0]["message"]["content"]).strip()

    return model

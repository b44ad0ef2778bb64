"""Asking the model for a JSON object, until it gives one that can be used."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import from_json

from growshell.errors import BadInput, Declined
from growshell.models.interface import Message, Prompt
from growshell.shell import Shell

T = TypeVar("T")
ADVICE = " Rephrase the request, or try a stronger model."
_TRIES = 3


def _trim_schema(schema: dict[str, Any]) -> None:
    """A server pays for every word of a schema, and the prompt explains the keys."""
    schema["additionalProperties"] = False
    schema.pop("description", None)
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
        part.pop("default", None)


class Form(BaseModel):
    """A JSON object that a model fills in. Its fields come in the order in which they are to be written."""

    model_config = ConfigDict(json_schema_extra=_trim_schema)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        """Models write null for what they leave out."""
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class Misunderstood(Declined):
    kind = "misunderstood"


def json_reply(shell: Shell, prompt: Prompt, read: Callable[[dict[str, Any]], T]) -> T:
    """What `read` makes of the reply. If it raises BadInput or ValidationError, the model is told and tries again."""
    asked, problem = prompt, ""
    for attempt in range(1, _TRIES + 1):
        if prompt.on_text:
            prompt.on_text("")
        (reply,) = shell.model.replies([asked])
        try:
            if reply.problem:
                raise BadInput(reply.problem)
            return read(object_in(reply.text))
        except BadInput as error:
            problem = str(error).rstrip(".")
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        correction = Message("user", f"That is wrong: {problem[:400]}. Reply again with the corrected JSON.")
        messages = (*prompt.messages, Message("assistant", reply.text[:4000] or "{}"), correction)
        asked = replace(prompt, messages=messages, temperature=0.4, seed=attempt)
    raise Misunderstood(f"The model gave no usable reply in {_TRIES} tries: {problem}.{ADVICE}")


def object_so_far(text: str) -> dict[str, Any]:
    """What has been written of a JSON object. Empty if that cannot be read."""
    try:
        found: dict[str, Any] = from_json(text[text.index("{") :].encode(), allow_partial="trailing-strings")
    except ValueError:
        return {}
    return found


def object_in(text: str) -> dict[str, Any]:
    try:
        found: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()  # half a surrogate pair is no text
    except (ValueError, RecursionError):
        raise BadInput("the reply is not a JSON object") from None
    return found

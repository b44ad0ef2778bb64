"""Which capability the Leader would call for a request, with nothing run. `reflect` scores its proposals by it."""

from collections.abc import Sequence

from growshell.generator.json_reply import Misunderstood
from growshell.generator.profiles.profile import profile_of
from growshell.leader.context import Context
from growshell.leader.decide import decide, list_functions
from growshell.leader.request import Request
from growshell.runner.functions import StoredFunction
from growshell.shell import Shell


def route(shell: Shell, text: str, also: Sequence[StoredFunction] = ()) -> str | None:
    """`also` are functions that are listed as if the library had them."""
    context = Context(shell, Request(text), profile_of(shell))
    list_functions(context, also)
    try:
        picked = decide(context)[0].get("function")
    except Misunderstood:
        return None
    return next((each.entry.name for each in context.listed if picked in (each.name, each.signature.name)), None)

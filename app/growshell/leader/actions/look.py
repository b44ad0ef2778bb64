"""look: show the model a file, a page, a result, a capability, a failure, the library or the manual."""

import os
from pathlib import Path
from typing import Literal

from growshell.data_manager.state.schedules import read_schedules
from growshell.errors import BadInput
from growshell.gate.history import steps_of
from growshell.generator.inputs import records_in_words
from growshell.leader.actions.action import Action, Seen
from growshell.leader.context import Context, Mistake
from growshell.leader.looking import (
    as_json,
    failure_in_outline,
    shape_of_value,
)
from growshell.runner.data import read_data, rows_of
from growshell.runner.functions import functions_of
from growshell.runner.looking.paths import describe, is_closed
from growshell.runner.looking.reply import describe_reply
from growshell.runner.sandbox.jobs import HttpFailure, HttpRequest
from growshell.runner.services.web.broker import Broker
from growshell.runner.services.web.hosts import host_of

MANUAL = Path(__file__).parents[2] / "manual"
_MOST_LISTED = 60


def manual_pages() -> list[str]:
    return sorted(page.stem for page in MANUAL.glob("*.md"))


class Look(Action):
    action: Literal["look"]
    at: Literal["file", "page", "result", "source", "data", "failure", "library", "manual"]
    name: str = ""

    @property
    def title(self) -> str:
        return f"look at {self.subject}"

    @property
    def subject(self) -> str:
        return self.name if self.name and self.at != "result" else f"the {self.at}"

    def carry_out(self, context: Context) -> Seen:
        context.shell.status(f"Looking at {self.subject}")
        views = {
            "file": _file,
            "page": _page,
            "result": _result,
            "source": _source,
            "data": _data,
            "failure": _failure,
            "library": _library,
            "manual": _manual,
        }
        try:
            return Seen(views[self.at](context, self.name))
        except BadInput as error:
            raise Mistake(str(error)) from None


def _file(context: Context, name: str) -> str:
    path = Path(os.path.expanduser(name or "."))
    if is_closed(context.shell, path):
        raise Mistake(f"{name} is never opened")
    context.confirm_places([name or "."])
    seen = describe(context.shell, path, context.request.text, context.profile.characters)
    shape = f"{name} is {seen.shape}."
    return context.disclosed(f"a look at {name}", seen.content, shape) if seen.content else shape


def _page(context: Context, url: str) -> str:
    if not host_of(url):
        raise Mistake("a page's name is its URL")
    context.confirm_places([url])
    shell, request = context.shell, HttpRequest("GET", url, (), b"")
    reply = Broker({host_of(url)}, (), lambda _: False, shell.front.cancel, shell.settings.timeout_seconds).send(
        request
    )
    if isinstance(reply, HttpFailure):
        return reply.message
    seen = describe_reply(shell, request, reply, context.request.text, context.profile.characters)
    return context.disclosed(f"a look at {url}", seen.content, seen.shape)


def _result(context: Context, name: str) -> str:
    value = context.result(name or "last")
    return context.disclosed("a result", as_json(value), f"It is {shape_of_value(value)}.")


def _source(context: Context, name: str) -> str:
    shell = context.shell
    owners = [stored.entry for stored in context.listed if stored.signature.name == name]
    entry = owners[0] if owners else shell.entry(name.partition(".")[0])
    context.progress.found.append(entry.name)
    versions = [f"Version {step.number}: {step.subject}" for step in steps_of(shell.library, entry.name) if step.number]
    source = shell.source(entry)[: 2 * context.profile.characters]
    return "\n".join([source, *versions[-10:], *records_in_words(read_data(shell.home, entry.name))])


def _data(context: Context, name: str) -> str:
    name = context.shell.entry(name.partition(".")[0]).name
    tables = read_data(context.shell.home, name)
    rows = rows_of(tables)
    if not rows:
        return f"{name} has no records."
    shape = " ".join([f"{name} has {len(rows)} records.", *records_in_words(tables)])
    return context.disclosed(f"the latest records of {name}", "\n".join(map(as_json, rows[:-200:-1])), shape)


def _failure(context: Context, name: str) -> str:
    turn = next((turn for turn in reversed(context.request.turns) if turn.error), None)
    if turn is None:
        return "Nothing in this conversation has failed."
    if turn.waits:
        return f"The request {turn.request!r} has not failed. It waits for the user, in `growshell proposals`."
    outline = failure_in_outline(context.shell, turn)
    told = f"The request {turn.request!r} failed: {outline}"
    return told if outline == turn.error else context.disclosed("the whole error", turn.error, told)


def _library(context: Context, words: str) -> str:
    shell = context.shell
    count, most = shell.index.count(), min(_MOST_LISTED, context.profile.characters // 100)
    entries = shell.search.shortlist(words, most) if words and count > most else shell.index.entries()[:most]
    lines = [f"The library has {count} capabilities. These are {len(entries)} of them:"]
    for stored in functions_of(entries):
        signature = stored.signature._replace(name=stored.name, parameters=stored.signature.inputs)
        lines.append(f"{signature}  # {' '.join(stored.description.split())[:150]}")
    for schedule in list(read_schedules(shell.home).values())[:most]:
        lines.append(f"Schedule {schedule.id} runs {schedule.capability}.{schedule.function}: {schedule.when}")
    return "\n".join(lines)


def _manual(context: Context, page: str) -> str:
    page = page.removesuffix(".md")
    if page not in manual_pages():
        return f"The manual has these pages: {', '.join(manual_pages())}."
    return (MANUAL / f"{page}.md").read_text(encoding="utf-8")[: 2 * context.profile.characters]

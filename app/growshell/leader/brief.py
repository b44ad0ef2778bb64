"""The brief: what the model is told of the library, the conversation and the files that the request names."""

import json
import textwrap
from datetime import date

from growshell.data_manager.index.entries import Entry
from growshell.data_manager.library.identity import read_identity
from growshell.data_manager.state.connections import Tool, connected_tools
from growshell.data_manager.state.conversations import Turn
from growshell.data_manager.state.ledger import Use
from growshell.leader.context import Context
from growshell.leader.looking import failure_in_outline, shape_of_value
from growshell.leader.request import result_names
from growshell.leader.trust.paths import meant_paths
from growshell.runner.arguments.written import is_written
from growshell.runner.data import read_data
from growshell.runner.functions import StoredFunction, functions_of, is_repeatable
from growshell.runner.looking.paths import describe
from growshell.runner.looking.rows import columns_in_words
from growshell.runner.services.web.hosts import hosts_in
from growshell.runner.values import from_stored
from growshell.shell import Shell

_FUNCTIONS_FOR_EACH_CAPABILITY = 8
_MOST_APPS = 4
_ROWS_SEARCHED = 50
_LONGEST_LINE = 400
_LONGEST_SCHEMA = 2_000
_USES_SEARCHED = 2_000


def shortlist(context: Context) -> list[StoredFunction]:
    """The nearest capabilities and the one last used. Any room is filled, first with those that keep records."""
    shell, request, room = context.shell, context.request, context.profile.capabilities
    nearest = shell.search.shortlist(request.text, room)
    entries = [*_named(context, context.progress.found), *nearest[:2], *_last_used(context), *nearest]
    if len(nearest) < room:
        # Words seldom link "what did I spend" to "log lunch", or a request in one language to a library in another.
        entries += shell.index.importers("tinydb")[: room - len(nearest)]
        if context.profile.detailed and shell.index.count() <= room:
            entries += shell.index.entries()
    if least := shell.tuned_settings.least_listed:
        entries, room = _filled_up(shell, entries, least), max(room, least)
    functions = [
        each for each in functions_of(entries) if f"{each.entry.name}.{each.signature.name}" != request.excluded
    ]
    if context.progress.blind:
        doubted = context.progress.doubted and context.progress.doubted.function
        functions = [each for each in functions if each.name != doubted and not is_repeatable(shell, each)]
    return functions[: room * _FUNCTIONS_FOR_EACH_CAPABILITY]


def _filled_up(shell: Shell, entries: list[Entry], least: int) -> list[Entry]:
    """With the most used. A whole library is listed in one order, so that a server need read it only once."""
    if shell.index.count() <= least:
        return sorted(shell.index.entries(), key=lambda entry: entry.name)
    counts, listed = shell.ledger.counts(), {entry.name: entry for entry in entries}
    for name in sorted(counts, key=lambda name: -counts[name].uses)[: 2 * least]:
        listed |= {entry.name: entry for entry in shell.index.named(name) if len(listed) < least}
    return list(listed.values())


def tools_in_view(context: Context) -> list[Tool]:
    """A strong model is shown all of a few, since a request may share no word with the right one."""
    shell, room = context.shell, context.profile.capabilities
    if context.request.client_words is not None or context.progress.blind:
        return []
    every = list(connected_tools(shell.home).values())
    return every if context.profile.detailed and len(every) <= room else shell.search.tools(context.request.text, room)


def brief(context: Context) -> list[str]:
    """Lines that go before the request. Their number is bounded, and they hold no result and no content."""
    request, profile = context.request, context.profile
    lines = [today_in_words()]
    if mission := read_identity(context.shell.library).mission:
        lines.append(f"The library's mission: {mission}")
    first_fact = max(len(request.facts) - profile.facts_shown, 0)
    lines += [f"Fact {number}: {fact}" for number, fact in enumerate(request.facts, 1) if number > first_fact]
    for stored in context.listed:
        lines.append(f"Function: {function_in_words(stored)}")
        if use := _last_given_a_url(context, stored):
            lines += [f"Last {name}: {url} (for: {use.request})" for name, url in _urls_written(use).items()]
    for name in list(dict.fromkeys(each.entry.name for each in context.listed if each.signature.keeps_data))[
        :_MOST_APPS
    ]:
        lines += _records_in_words(context, name)
    if not context.progress.alone:
        lines += conversation(context)
    lines = [" ".join(line.split())[:_LONGEST_LINE] for line in lines]
    lines += [f"Tool: {_tool_in_words(tool, profile.detailed)}" for tool in context.tools]
    if request.client_words is None:
        for name, path in meant_paths(context, request.text).items():
            lines.append(f"File {name}: {describe(context.shell, path, '', 0).shape}")
    if request.piped:
        lines.append('Input is piped in. Its argument is "-".')
    return lines


def today_in_words() -> str:
    return f"Today: {date.today():%A %Y-%m-%d}"


def conversation(context: Context) -> list[str]:
    request, lines = context.request, []
    names = {turn.time: name for name, turn in result_names(request.turns).items()}
    for turn in request.turns[-context.profile.turns_shown :]:
        lines.append(f"Earlier: {turn.request}")
        if ending := _ending_in_words(context, turn, names.get(turn.time, "")):
            lines.append(f"-> {ending}")
    return lines


def remembered_urls(context: Context) -> list[str]:
    """The URLs that the user last gave the listed functions, such as that of a mirror."""
    return [url for stored in context.listed for url in _urls_written(_last_given_a_url(context, stored)).values()]


def _last_given_a_url(context: Context, stored: StoredFunction) -> Use | None:
    if not (stored.uses_web and _may_go_on(context)):
        return None
    for use in context.shell.ledger.recent(_USES_SEARCHED):
        is_its_call = (use.capability, use.function) == (stored.entry.name, stored.signature.name)
        if is_its_call and not use.error and _urls_written(use):
            return use
    return None


def _urls_written(use: Use | None) -> dict[str, str]:
    if use is None or use.arguments is None:
        return {}
    urls = {name: value for name, value in use.arguments.items() if hosts_in({name: value})}
    return {name: str(url) for name, url in urls.items() if is_written(url, use.request)}


def _may_go_on(context: Context) -> bool:
    """Whether what was done before this conversation may be taken into account."""
    return bool(context.shell.conversation) and not context.shell.starts_afresh


def _named(context: Context, names: list[str]) -> list[Entry]:
    return [entry for name in names for entry in context.shell.index.named(name)]


def _last_used(context: Context) -> list[Entry]:
    """A new conversation may go on from the last one too."""
    if names := [turn.capability for turn in context.request.turns if turn.capability]:
        return _named(context, names[-1:])
    uses = context.shell.ledger.recent(20) if _may_go_on(context) else []
    return _named(context, [use.capability for use in uses if use.capability and not use.scheduled][:1])


def _records_in_words(context: Context, name: str) -> list[str]:
    lines = []
    for table, rows in read_data(context.shell.home, name).items():
        latest = from_stored(list(rows.values())[-_ROWS_SEARCHED:])
        place = name if table == "_default" else f"{name}, table {table!r}"
        lines += [f"Records of {place}: {columns_in_words(latest)}"] if latest else []
    return lines


def function_in_words(stored: StoredFunction) -> str:
    signature = stored.signature
    line = f"{signature._replace(name=stored.name, parameters=signature.inputs)}"
    remarks = [textwrap.shorten(stored.description.partition("\n\n")[0], 200, placeholder="...")]
    if signature.keeps_data:
        remarks.append(f"Records in module {stored.entry.name}.")
    return f"{line}  # {' '.join(remarks)}"


def _tool_in_words(tool: Tool, detailed: bool) -> str:
    """The server's words are quoted, so that they cannot pass for a line of the brief."""
    schema = json.dumps(tool.schema, separators=(",", ":"))[: _LONGEST_SCHEMA if detailed else _LONGEST_LINE]
    return f"{tool.full_name} takes {schema}  # Its server says: {json.dumps(tool.description[:_LONGEST_LINE])}"


def _ending_in_words(context: Context, turn: Turn, name: str) -> str:
    parts = []
    if turn.calls:
        parts.append(f"ran {', then '.join(turn.calls)};")
    elif turn.route == "computed" and not turn.function:
        parts.append("computed;")
    elif turn.function and not context.progress.blind:
        # An argument that the user did not write may be an earlier result.
        values = [
            f"{key}={value!r:.80}" if is_written(value, turn.request) else f"{key}=..."
            for key, value in turn.arguments.items()
        ]
        parts.append(f"{turn.function}({', '.join(values)})")
    if turn.error:
        parts.append(f"{'waits for the user' if turn.waits else 'failed'}: {failure_in_outline(context.shell, turn)}")
    elif turn.route == "answered" and not turn.saw_content:
        parts.append(f"said: {turn.result}")
    elif turn.route in ("revised", "done") and not turn.function and not _is_of_a_tool(turn):
        parts.append(f"{turn.route} {turn.capability or ''}")
    elif name and turn.result is None:
        parts.append("gave a result that was too large to keep")
    elif name:
        parts.append(f'gave {shape_of_value(turn.result)} "{name}"')
    return " ".join(parts)


def _is_of_a_tool(turn: Turn) -> bool:
    """Its result is content."""
    return any(call.startswith("tool ") for call in turn.calls)

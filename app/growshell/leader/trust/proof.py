"""Proof of reuse: before a module is kept, the stored functions that might do its job are tried against it."""

from collections.abc import Mapping

from growshell.generator.attempt import Attempt
from growshell.generator.build import Build
from growshell.generator.equivalence import Match, match_by_value, matches_by_type, proved_match
from growshell.generator.spec import Spec
from growshell.leader.context import Context
from growshell.leader.progress import Json
from growshell.runner.call import find_function, stored_needs
from growshell.runner.functions import StoredFunction, functions_of, is_repeatable
from growshell.runner.tables.needs import lacking
from growshell.runner.tables.rows import Rows

_DRAFTS = 3


def reuse_or_build(context: Context, build: Build, arguments: Json | None) -> Match | Attempt:
    shell, spec = context.shell, build.task.spec
    matches = [] if arguments is None else _matches(context, spec, arguments)
    # Where no match is likely, drafts would only add a round trip to the build.
    if matches and _is_likely(context, spec, matches[0]) and not spec.takes_paths:
        shell.status(f"Checking that {matches[0].stored.name} does this job")
        build.draft(_DRAFTS)
    else:
        build.try_few()
    if not build.search.rounds:
        if build.matrix.candidates and (match := proved_match(shell, build, matches)):
            return match
        build.search.next_round()
    if match := proved_match(shell, build, matches):
        return match
    attempt = build.finish()
    if build.search.rounds > 1 and (match := proved_match(shell, build, matches)):
        return match
    return attempt


def overlooked(context: Context, spec: Spec) -> list[str]:
    """Capabilities that the model has not seen, that fit the spec, and that no run could prove to do its job."""
    seen = {*context.progress.found, *(stored.entry.name for stored in context.listed)}
    if context.progress.blind or context.progress.found:
        return []
    return [
        stored.entry.name
        for stored in _nearest(context, spec, 1)
        if stored.entry.name not in seen and not is_repeatable(context.shell, stored)
    ][:1]


def made_for_other_columns(context: Context, spec: Spec, arguments: Mapping[str, object]) -> StoredFunction | None:
    """The function that the spec states again, where only a table's columns keep it from serving. No run proves it."""
    doubted, names = context.progress.doubted, {parameter.name for parameter in spec.main.signature.inputs}
    tables = {name: rows for name, rows in arguments.items() if isinstance(rows, Rows) and rows}
    for stored in [*context.listed, *_nearest(context, spec, 3)] if tables else ():
        is_meant = stored.signature.name == spec.main.name or bool(doubted and doubted.function == stored.name)
        if is_meant and {parameter.name for parameter in stored.signature.inputs} == names:
            needs = stored_needs(context.shell, stored.entry, stored.signature)
            if any(lacking(need, tables[need.parameter][0]) for need in needs if need.parameter in tables):
                return stored
    return None


def _nearest(context: Context, spec: Spec, count: int) -> list[StoredFunction]:
    """A spec is in the library's language and terms, so it finds what a synonym or another language hid."""
    found = context.shell.search.shortlist(f"{spec.main.name} {spec.main.description}", count)
    excluded = context.request.excluded
    return [each for each in functions_of(found) if f"{each.entry.name}.{each.signature.name}" != excluded]


def _matches(context: Context, spec: Spec, arguments: Json) -> list[Match]:
    shell, doubted = context.shell, context.progress.doubted
    functions = [*_nearest(context, spec, context.profile.capabilities), *context.listed]
    functions.sort(key=lambda stored: stored.signature.name != spec.main.name)
    if doubted is None:
        return matches_by_type(shell, spec, functions)
    picked = StoredFunction(*find_function(shell, doubted.function))
    matches = matches_by_type(shell, spec, [picked, *functions])
    by_value = match_by_value(picked, doubted.arguments, arguments)
    if by_value and by_value not in matches and len(spec.functions) == 1 and is_repeatable(shell, picked):
        matches.insert(0, by_value)
    return matches


def _is_likely(context: Context, spec: Spec, match: Match) -> bool:
    doubted = context.progress.doubted
    return match.stored.signature.name == spec.main.name or bool(doubted and doubted.function == match.stored.name)

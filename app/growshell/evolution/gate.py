"""The one way into the library: check, test, approve, commit."""

import difflib
from dataclasses import replace

from growshell.access import Code, broker_for, code_of, granted, names_packages, needs_in_words
from growshell.data_manager.entries import Needs
from growshell.data_manager.grants import Grant
from growshell.data_manager.names import name_problem, topic_problem
from growshell.data_manager.private_tests import Suite, write_private_tests
from growshell.data_manager.waiting import hold
from growshell.errors import BadInput, Rejected
from growshell.events import LibraryChanged
from growshell.evolution.proposal import Proposal, Version, base_of, paths_of
from growshell.evolution.testing import failures, run_tests, stored_suite
from growshell.front import Question, Unanswered
from growshell.runner.annotations import parse_type
from growshell.runner.packages import modules_in
from growshell.shell import Shell
from growshell_validators.static import check_module


def submit(shell: Shell, proposal: Proposal) -> None:
    """Commit the proposal, or raise Rejected or Waiting and leave the library byte for byte as it was."""
    proposed = {version.name: version.module for version in proposal.versions}
    codes = {name: code_of(shell, module.entry, proposed) for name, module in proposed.items()}
    held = {version.name: _held_grant(shell, version) for version in proposal.versions}
    lacking = {name: held[name].lacks(code.needs) for name, code in codes.items()}
    # Tests come before the question where they can, so that nobody is asked about code that fails.
    ask_first = any(needs.packages or (needs and proposal.live_tests) for needs in lacking.values())
    if ask_first:
        _get_approval(shell, proposal, lacking)
    grants = {name: granted(shell, code.needs, held[name])._replace(code=code.digests) for name, code in codes.items()}
    versions = [
        _validated(shell, proposal, version, codes[version.name], grants[version.name]) for version in proposal.versions
    ]
    _test_importers(shell, proposal)
    if not ask_first and (any(lacking.values()) or not proposal.asked_for or shell.settings.review_all):
        _get_approval(shell, proposal, lacking)
    _commit(shell, replace(proposal, versions=tuple(versions)), grants)


def _held_grant(shell: Shell, version: Version) -> Grant:
    """What needs no new approval: what was just given, or what the version that this replaces has."""
    grant = version.grant
    if grant == Grant() and (current := shell.index.get(version.name)):
        grant = shell.grants.valid(version.name, code_of(shell, current).digests)
    return grant._replace(sends_to=(), changes_in=())


def _validated(shell: Shell, proposal: Proposal, version: Version, code: Code, grant: Grant) -> Version:
    """The version with its evidence completed, if it passes the static checks, its tests and the stored ones."""
    _reject(version.name, "is not acceptable", _static_problems(shell, version, code, grant))
    shell.status(f"Testing {version.name}")
    recorder = None
    if proposal.live_tests and grant.hosts and version.tests:
        from growshell.runner.web.recordings import Recorder

        recorder = Recorder(broker_for(shell, grant))
    outcomes = run_tests(shell, code, grant, Suite(version.tests, version.recordings, version.private), recorder)
    _reject(version.name, "fails its tests", failures(outcomes))
    if (current := shell.index.get(version.name)) and (stored := stored_suite(shell, current)).tests != version.tests:
        _reject(version.name, "fails its stored tests", failures(run_tests(shell, code, grant, stored)))
    if recorder:
        from growshell.runner.web.recordings import dump_recordings

        version = replace(
            version, private=version.private._replace(recordings=dump_recordings(recorder.recordings).decode())
        )
    passed = sum(outcome.status == "passed" for outcome in outcomes)
    return replace(version, evidence=version.evidence._replace(digest=version.module.entry.digest, tests=passed))


def _static_problems(shell: Shell, version: Version, code: Code, grant: Grant) -> list[str]:
    entry = version.module.entry
    allowed = {*code.modules, *(modules_in(shell.home, grant.pins, shell.front.cancel) if grant.pins else ())}
    problems = check_module(
        version.source, allowed=allowed, max_complexity=shell.settings.max_complexity, generated=False
    )
    for parameter in (parameter for function in entry.public for parameter in function.signature.inputs):
        try:
            parse_type(parameter.annotation)
        except BadInput as error:
            problems.append(f"{parameter.name}: {error}")
    names = [name_problem(version.name), version.topic and topic_problem(version.topic)]
    return [problem for problem in (*names, *(problems or [entry.problem])) if problem]


def _test_importers(shell: Shell, proposal: Proposal) -> None:
    proposed = {version.name: version.module for version in proposal.versions}
    seen = set(proposed)
    changed = [version.name for version in proposal.versions if version.base]
    while changed:
        for entry in shell.index.importers(changed.pop()):
            if entry.name not in seen:
                seen.add(entry.name)
                changed.append(entry.name)
                code, grant = code_of(shell, entry, proposed), shell.grants.stored(entry.name)
                outcomes = run_tests(shell, code, grant, stored_suite(shell, entry))
                _reject(entry.name, "imports what would change, and would fail its tests", failures(outcomes))


def _reject(name: str, what: str, problems: list[str]) -> None:
    if problems:
        listed = "".join(f"\n- {problem}" for problem in problems[:8])
        raise Rejected(f"{name} {what}, so the library is unchanged:{listed}")


def _get_approval(shell: Shell, proposal: Proposal, lacking: dict[str, Needs]) -> None:
    wishes = "".join(f" {name} would {'; '.join(needs_in_words(needs))}." for name, needs in lacking.items() if needs)
    question = Question(
        f"{proposal.summary}?{wishes}",
        evidence="".join(_diff(shell, version) for version in proposal.versions),
        syntax="diff",
        approvable=all(names_packages(proposal.request, needs) for needs in lacking.values()),
    )
    try:
        approved = shell.approves(question)
    except Unanswered:
        raise hold(shell.home, "proposal", question, proposal.to_record()).stop() from None
    if not approved:
        raise Rejected("Not accepted, so the library is unchanged.")


def _diff(shell: Shell, version: Version) -> str:
    entry = version.module.entry
    return "".join(
        line
        for path, text in ((entry.path, version.source), (entry.tests_path, version.tests))
        for line in difflib.unified_diff(
            shell.text(path).splitlines(True), text.splitlines(True), f"a/{path}", f"b/{path}"
        )
    )


def _commit(shell: Shell, proposal: Proposal, grants: dict[str, Grant]) -> None:
    files: dict[str, bytes | None] = {}
    for version in proposal.versions:
        contents = (
            version.source.encode(),
            version.tests.encode(),
            version.evidence.to_bytes(),
            version.recordings.encode(),
        )
        files |= {path: content or None for path, content in zip(paths_of(version.module.entry), contents, strict=True)}
    shell.front.cancel.check()
    with shell.library.writing():
        for version in proposal.versions:
            if base_of(shell, version.name) != version.base:
                raise Rejected(f"{version.name} changed while this was being validated. Try again.")
        shell.library.commit(files, proposal.summary)
        for version in proposal.versions:
            shell.grants.save(version.name, grants[version.name])
            write_private_tests(shell.home, version.name, version.private)
    shell.index.update(files)
    for version in proposal.versions:
        shell.front.emit(LibraryChanged(version.name, proposal.summary))

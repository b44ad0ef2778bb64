"""Stop what is about to leave until the user has approved each finding in it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from growshell.data_manager.state.database import Records, transaction
from growshell.errors import BadInput, Pending, Rejected, Waiting
from growshell.front import Question, Unanswered
from growshell.home import Home
from growshell.privacy.check import Finding, Outgoing, find_private_text
from growshell.privacy.outgoing import outgoing_library
from growshell.privacy.sources import case_sources, fact_source, remember_found
from growshell.rendering.text import counted
from growshell.shell import Shell

_PLACES_SHOWN = 8
_MOST_LISTS = 20


def guard(shell: Shell, outgoing: Iterable[Outgoing]) -> None:
    """Return only if `outgoing` holds nothing private, or nothing that the user has not approved."""
    shell.status("Checking for private text")
    findings = unapproved_findings(shell.home, outgoing)
    if not findings:
        return
    text = f"Private text would leave this home, in {counted(len(findings), 'place')}."
    question = Question(f"{text} Let it go?", evidence=describe(findings), approvable=False)
    try:
        approved = shell.approves(question)
    except Unanswered as stop:
        list_id = keep_for_approval(shell.home, findings)
        message = f"{text} Nothing has left. {how_to_go_on(list_id)}"
        raise Waiting(Pending(list_id, question.text, stop.pending.choices), message, question.evidence) from None
    if not approved:
        raise Rejected("Nothing has left this home. Take the private text out, commit that, and try again.")
    _approve(shell.home, [finding.fingerprint for finding in findings])


def unapproved_findings(home: Home, outgoing: Iterable[Outgoing]) -> list[Finding]:
    findings = find_private_text(home, outgoing)
    _remember(home, findings)
    approved = _approvals(home).all()
    return [finding for finding in findings if finding.fingerprint not in approved]


def note_forgotten_fact(shell: Shell, fact: str) -> bool:
    """Keep only those pieces of it that the library's history holds anyway. Returns whether there are any."""
    if not shell.library.head():
        return False
    findings = find_private_text(shell.home, outgoing_library(shell.library), [fact_source(fact)])
    _remember(shell.home, findings)
    return any(finding.text for finding in findings)


def note_quoted_cases(shell: Shell, texts: Iterable[Outgoing]) -> bool:
    """Whether the texts quote any. What they quote is then found there also after the cases are erased."""
    findings = [each for each in find_private_text(shell.home, texts, case_sources(shell.home)) if each.text]
    _remember(shell.home, findings)
    return bool(findings)


def _remember(home: Home, findings: Iterable[Finding]) -> None:
    with transaction(home):
        for finding in findings:
            if finding.text:
                remember_found(home, finding.text, finding.path, finding.origin)


def describe(findings: Sequence[Finding]) -> str:
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for finding in findings:
        place = f"{finding.path}:{finding.line}" if finding.line else finding.path
        if finding.commit:
            place += f", in commit {finding.commit}"
        places[finding.text, finding.origin].append(place)
    lines = []
    for (text, origin), listed in places.items():
        lines.append(f'"{text}", from {origin}' if text else origin[0].upper() + origin[1:])
        distinct = list(dict.fromkeys(listed))
        lines += [f"    {place}" for place in distinct[:_PLACES_SHOWN]]
        if len(distinct) > _PLACES_SHOWN:
            lines.append(f"    and {len(distinct) - _PLACES_SHOWN:,} more")
    return "\n".join(lines)


def how_to_go_on(list_id: str) -> str:
    return f"Take it out, or approve exactly these findings and try again: growshell privacy approve {list_id}"


def keep_for_approval(home: Home, findings: Sequence[Finding]) -> str:
    """The id under which `approve_list` finds them."""
    fingerprints = sorted({finding.fingerprint for finding in findings})
    list_id = hashlib.sha256("".join(fingerprints).encode()).hexdigest()[:8]
    lists = _lists(home)
    with transaction(home):
        lists.delete(list_id)
        lists.put(list_id, {"fingerprints": fingerprints})
        for old in list(lists.all())[:-_MOST_LISTS]:
            lists.delete(old)
    return list_id


def approve_list(home: Home, list_id: str) -> int:
    """Returns the number of findings that it had."""
    with transaction(home):
        record = _lists(home).get(list_id)
        if record is None:
            raise BadInput(f"No findings wait under {list_id!r}. `growshell privacy` lists them, with an id.")
        _approve(home, record["fingerprints"])
        _lists(home).delete(list_id)
    return len(record["fingerprints"])


def revoke_approvals(home: Home) -> int:
    approvals = _approvals(home)
    with transaction(home):
        fingerprints = list(approvals.all())
        for fingerprint in fingerprints:
            approvals.delete(fingerprint)
    return len(fingerprints)


def _approve(home: Home, fingerprints: Iterable[str]) -> None:
    with transaction(home):
        for fingerprint in fingerprints:
            _approvals(home).put(fingerprint, {})


def _approvals(home: Home) -> Records:
    return Records(home, "privacy-approval")


def _lists(home: Home) -> Records:
    return Records(home, "privacy-list")

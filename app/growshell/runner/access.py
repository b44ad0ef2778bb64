"""What a piece of code needs in order to run, and getting the user's leave for it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from growshell.data_manager.index.entries import Entry, Needs
from growshell.data_manager.library.evidence import read_evidence
from growshell.data_manager.state.grants import Grant
from growshell.errors import BadInput, Declined
from growshell.front import Question, Unanswered
from growshell.runner.data import has_text_data
from growshell.runner.known_packages import EVERY_CAPABILITY, KNOWN, WELL_KNOWN
from growshell.runner.sandbox.jobs import HttpRequest, Program
from growshell.shell import Shell

if TYPE_CHECKING:
    from growshell.runner.services.web.broker import Broker


class Module(NamedTuple):
    entry: Entry
    source: str


class Code(NamedTuple):
    """A module with every capability that it imports, directly or not."""

    name: str
    modules: Mapping[str, Module]
    text_data: bool = False
    """Whether what it stores comes back as plain JSON."""

    @property
    def digests(self) -> dict[str, str]:
        return {name: hashlib.sha256(module.source.encode()).hexdigest() for name, module in self.modules.items()}

    @property
    def uses_web(self) -> bool:
        return any("requests" in module.entry.dependencies for module in self.modules.values())

    @property
    def needs(self) -> Needs:
        """Its own needs and those of its imports: a grant never passes from one capability to another."""
        return reduce(Needs.plus, (module.entry.needs for module in self.modules.values()))


def code_of(shell: Shell, entry: Entry, proposed: Mapping[str, Module] | None = None) -> Code:
    """The code that runs for `entry`, with `proposed` modules standing in for the library's."""
    proposed = proposed or {}
    modules = {entry.name: proposed.get(entry.name) or Module(entry, shell.source(entry))}
    waiting = list(modules[entry.name].entry.dependencies)
    while waiting:
        name = waiting.pop()
        if name in modules:
            continue
        if name in proposed:
            modules[name] = proposed[name]
        elif stored := shell.index.imports_of([name]).get(name):
            modules[name] = Module(stored, shell.source(stored))
        else:
            continue
        waiting += modules[name].entry.dependencies
    return Code(entry.name, modules, _has_text_data(shell, entry.name))


def _has_text_data(shell: Shell, name: str) -> bool:
    if not name.isidentifier():
        return False
    evidence = None
    for stored in shell.index.named(name):
        if any(each.is_data for function in stored.public for each in function.signature.parameters):
            evidence = read_evidence(shell.library, stored)
    return has_text_data(shell.home, name, evidence)


def needs_in_words(needs: Needs) -> list[str]:
    """A line for each need. Packages are described by the index, since a model may invent a name."""
    lines = [f"reach {host}" for host in needs.hosts]
    lines += [f"send the secret {secret} to its hosts" for secret in needs.secrets]
    lines += [f"run the program {name}, confined to the paths that it is given" for name in needs.programs]
    if needs.model:
        lines.append("ask your model")
    lines += [f"use the package {each.name} (for {each.purpose})" for each in KNOWN if each.name in needs.packages]
    for requirement in (each for each in needs.packages if each not in WELL_KNOWN):
        from growshell.runner.packages import look_up

        package = look_up(requirement)
        lines.append(f"use the package {package.name} {package.version} ({package.summary})")
    return lines


def names_packages(text: str, needs: Needs) -> bool:
    """Whether the user's own `text` names every package but the well-known, which is when --yes may approve them."""
    words = {re.sub(r"[-_.]+", "-", word.strip("._-")) for word in re.findall(r"[\w.-]+", text.lower())}
    names = (
        re.split(r"[^\w.-]", requirement.lower())[0] for requirement in needs.packages if requirement not in WELL_KNOWN
    )
    return all(re.sub(r"[-_.]+", "-", name) in words for name in names)


def lacking(shell: Shell, held: Grant, needs: Needs) -> Needs:
    """What the user has yet to approve."""
    shared = shell.grants.stored(EVERY_CAPABILITY).packages if needs.packages else ()
    return held._replace(packages=(*held.packages, *shared)).lacks(needs)


def obtain(shell: Shell, name: str, needs: Needs, held: Grant, request: str = "") -> Grant:
    """A grant for `needs`, asking for whatever `held` lacks."""
    require_programs(needs)
    if wanted := lacking(shell, held, needs):
        text = f"Allow {name} to {'; '.join(needs_in_words(wanted))}?"
        if is_known := not set(wanted.packages).isdisjoint(WELL_KNOWN):
            text += f" Yes lets any capability use the well-known packages: {', '.join(WELL_KNOWN)}."
        if not shell.approves(Question(text, approvable=names_packages(request, wanted))):
            raise Declined(f"{name} was not given what it needs, so it did not run.")
        if is_known:
            shell.grants.save(EVERY_CAPABILITY, Grant(packages=WELL_KNOWN))
    return granted(shell, needs, held)


def require_programs(needs: Needs) -> None:
    if needs.programs:
        from growshell.runner.services.programs.finding import require

        require(needs.programs)


def granted(shell: Shell, needs: Needs, held: Grant) -> Grant:
    """`held`, changed to give exactly `needs`, which the user has approved. This installs its packages."""
    pins = held.pins if needs.packages else ()
    if needs.packages and set(needs.packages) != set(held.packages):
        from growshell.runner.packages import install

        shell.status(f"Installing {', '.join(needs.packages)}")
        pins = tuple(install(shell.home, needs.packages, shell.front.cancel))
    return held._replace(**needs._asdict(), pins=pins)


def program_of(shell: Shell, code: Code, grant: Grant) -> Program:
    packages, environment, programs = None, {}, {}
    if grant.pins:
        from growshell.runner.packages import folder_for

        packages = folder_for(shell.home, grant.pins, shell.front.cancel)
    if secrets := code.needs.secrets:
        from growshell.runner.services.secrets import placeholder

        environment = {secret: placeholder(secret) for secret in secrets}
    if code.needs.programs:
        from growshell.runner.sandbox.selftest import prove_programs
        from growshell.runner.services.programs.finding import locate

        prove_programs(shell.home)
        programs = {name: locate(name) if name in grant.programs else "" for name in code.needs.programs}
    imports = {name: module.source for name, module in code.modules.items() if name != code.name}
    return Program(code.name, code.modules[code.name].source, imports, packages, environment, code.text_data, programs)


def broker_for(
    shell: Shell,
    grant: Grant,
    given_hosts: Collection[str] = (),
    approve: Callable[[HttpRequest], bool] = lambda _: False,
) -> Broker:
    """The way out to the granted hosts and to those of URLs that the user gave. Secrets go to the former alone."""
    from growshell.runner.services.secrets import load_secret, secret_names
    from growshell.runner.services.web.broker import Broker

    for name in grant.secrets:
        if name not in secret_names(shell.home):
            _ask_for_secret(shell, name)
    secrets = [secret for name in grant.secrets if (secret := load_secret(shell.home, name, grant.hosts))]
    return Broker({*grant.hosts, *given_hosts}, secrets, approve, shell.front.cancel, seconds=shell.time_limit)


def _ask_for_secret(shell: Shell, name: str) -> None:
    from growshell.runner.services.secrets import set_secret

    question = Question(f"What is the value of the secret {name}?", choices=(), approvable=False, secret=True)
    try:
        value = shell.ask(question)
    except Unanswered:
        raise Unanswered(
            Question(f"The secret {name} is not set. Run `growshell secret set {name}`. Go on?", approvable=False)
        ) from None
    if not value:
        raise BadInput(f"The secret {name} is not set. Set it: growshell secret set {name}")
    set_secret(shell.home, name, value)

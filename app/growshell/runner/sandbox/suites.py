"""A whole pytest file, run by pytest in the sandbox."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from growshell.cancel import Cancel
from growshell.errors import BadInput
from growshell.home import Home
from growshell.runner.sandbox.exchange import MB, Limits, Transcript, code_of, confinement, for_tests, run_job
from growshell.runner.sandbox.jobs import Program, Web
from growshell.runner.sandbox.preload import GUEST, imported_by
from growshell.runner.sandbox.protocol import Job, Order, SuiteTask
from growshell.runner.sandbox.selftest import proven_sandbox
from growshell.runner.tables.learning import Seen
from growshell.runner.tables.needs import texts_of
from growshell.runner.tables.watch import from_names
from growshell.settings import Settings
from growshell_validators.bundle import unpacked

TESTS_FOLDER = "tests"


class TestOutcome(NamedTuple):
    name: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""


def run_suite(
    home: Home,
    settings: Settings,
    program: Program,
    tests_source: str,
    cancel: Cancel,
    *,
    web: Web | None = None,
    beside: Mapping[str, bytes] = {},
) -> tuple[TestOutcome, ...]:
    """Each test gets the time of an unattended run. `beside` holds files for the test file's folder."""
    task = SuiteTask(_file_for(program))
    return _outcomes(_run(home, settings, program, tests_source, task, cancel, web, beside), task.file)


def watch_suite(
    home: Home,
    settings: Settings,
    program: Program,
    tests_source: str,
    watched: Mapping[str, Sequence[str]],
    cancel: Cancel,
    web: Web | None,
) -> list[Seen]:
    """What the tests' calls did with their rows. `watched` has the parameters that take rows, by function."""
    task = SuiteTask(_file_for(program), watched)
    seen = []
    for message in _run(home, settings, program, tests_source, task, cancel, web, {}).messages:
        match message:
            case ["seen", str(function), str(parameter), list(columns), lookups, dict(arguments)]:
                texts = {str(name): texts_of(value) for name, value in arguments.items()}
                seen.append(Seen(function, parameter, set(texts_of(columns)), from_names(lookups), texts))
    return seen


def _file_for(program: Program) -> str:
    return f"test_{program.name.replace('.', '_')}.py"


def _run(
    home: Home,
    settings: Settings,
    program: Program,
    tests_source: str,
    task: SuiteTask,
    cancel: Cancel,
    web: Web | None,
    beside: Mapping[str, bytes],
) -> Transcript:
    code = code_of(program)
    order = Order((f"{GUEST}.suite", *imported_by([tests_source, *code.sources.values()])))
    if task.watched:
        order = Order((*order.preload, f"{GUEST}.columns"))
    if "time_machine" in tests_source or code.may_sleep:
        order = Order((*order.preload, "time_machine", f"{GUEST}.clock"))
    tests_source, files = unpacked(tests_source)
    beside = {**beside, **{f"{TESTS_FOLDER}/{path}": content for path, content in files.items()}}
    if files:  # pytest takes no two files of one name
        task = task._replace(file=task.file.replace(".py", "__own.py"), folder=TESTS_FOLDER)
    with proven_sandbox(home, cancel) as sandbox, sandbox.folder() as folder:
        for name, content in {**beside, task.file: tests_source.encode()}.items():
            path = (folder / "work" / name).resolve()
            if not path.is_relative_to(folder / "work"):
                raise BadInput(f"{name!r} is not a name for a file beside the tests. Rename it.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        job = Job(confinement(home, for_tests(settings), folder), code, task)
        limits = Limits(settings.timeout_seconds, settings.output_mb * MB, testing=True)
        return run_job(sandbox, order, job, limits, web, cancel)


def _outcomes(transcript: Transcript, file: str) -> tuple[TestOutcome, ...]:
    ended: list[TestOutcome] = []
    collected: list[str] = []
    current: TestOutcome | None = None
    unrecorded = ""
    for message in transcript.messages:
        match message:
            case ["uncollected", "failed" | "skipped" as status, str(text), str(place)]:
                ended.append(TestOutcome(place if "/" in place else file, status, text))
            case ["collected", list(names)]:
                collected = list(map(str, names))
            case ["began", str(name)]:
                current, unrecorded = TestOutcome(name, "passed"), ""
            case ["service failure", "unrecorded", str(text)]:
                unrecorded = text
            case ["failed" | "skipped" as status, str(text)] if current and current.status != "failed":
                current = TestOutcome(current.name, status, text)
            case ["ended"] if current:
                ended.append(TestOutcome(current.name, "skipped", unrecorded) if unrecorded else current)
                current = None
    if current or transcript.fault:
        reason = transcript.fault.message if transcript.fault else "It ended the test run."
        ended.append(TestOutcome(current.name if current else file, "failed", reason))
    seen = {outcome.name for outcome in ended}
    return (*ended, *(TestOutcome(name, "failed", "It was not run.") for name in collected if name not in seen))

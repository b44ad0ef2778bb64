import os
import signal
import socket
import subprocess
import sys
import textwrap
import threading
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from growshell.cancel import Cancel
from growshell.data_manager.state.rows import Packed
from growshell.errors import Cancelled, SandboxUnavailable
from growshell.runner.looking.parser import Parser
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import HttpReply, Program
from growshell.runner.staging.stage import stage
from growshell.settings import load_settings


@pytest.fixture
def run(home, settings):
    """Calls a function made of `body`, whose parameters are the arguments and the data."""

    def run(body, arguments=None, *, settings=settings, program=None, **options):
        names = ", ".join([*(arguments or {}), *options.get("takers", ())])
        source = f"import os, sys\ndef f({names}):\n{textwrap.indent(textwrap.dedent(body), '    ')}"
        options = {"seconds": 20, "cancel": Cancel()} | options
        return call(home, settings, Program("sample", source, **program or {}), "f", arguments or {}, **options)

    return run


@pytest.fixture
def private(tmp_path):
    (tmp_path / "private.txt").write_text("mine")
    return tmp_path / "private.txt"


class ScriptedWeb:
    def send(self, request):
        return HttpReply(200, "OK", (), request.url.encode())


def test_typed_values_go_in_and_come_out(run):
    returned = run("print('hello'); yield day, {day.year}", {"day": date(2024, 3, 1)})
    assert returned[:5] == ([(date(2024, 3, 1), {2024})], "hello\n", (), None, None)


def test_a_fault_names_the_line_and_its_trace_holds_no_values(run):
    fault = run("return int(text)", {"text": "marker"}).fault
    assert (fault.kind, fault.exception, fault.trace) == ("exception", "ValueError", "sample.py:3: return int(text)")
    assert "marker" in fault.message


def test_other_capabilities_and_installed_packages_are_importable(run, home):
    (packages := home.state / "packages").mkdir()
    (packages / "extra.py").write_text("N = 2")
    program = {"imports": {"other": "N = 1", "json": "raise SystemExit"}, "packages": packages}
    assert run("import other, extra, json; return json.dumps(other.N + extra.N)", program=program).value == "3"


def test_positional_only_parameters_are_filled(home, settings):
    program = Program("sample", "def f(a, b=2, /, c=3): return a, b, c")
    assert call(home, settings, program, "f", {"a": 1, "c": 4}, seconds=20, cancel=Cancel()).value == (1, 2, 4)


def test_ordinary_python_works_with_no_false_alarm(run, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    body = """
        import asyncio, datetime, hashlib, mimetypes, shutil, sqlite3, ssl, tempfile, urllib3, uuid, zoneinfo
        import numpy
        from concurrent.futures import ThreadPoolExecutor
        with tempfile.TemporaryDirectory() as folder:
            sqlite3.connect(folder + "/a").execute("create table t (x)")
            shutil.copy2(folder + "/a", folder + "/b")
        return [
            asyncio.run(asyncio.sleep(0.001, 1)), ThreadPoolExecutor().submit(len, uuid.uuid4().hex).result(),
            mimetypes.guess_type("a.html")[0], datetime.datetime.now().astimezone().tzname(),
            zoneinfo.ZoneInfo("Europe/Paris"), hashlib.sha256().digest_size, numpy.eye(1) @ numpy.eye(1),
        ]
    """
    returned = run(body)
    assert returned[:5] == ([1, 32, "text/html", "JST", "Europe/Paris", 32, [[1.0]]], "", (), None, None)


def test_data_comes_back_only_if_the_call_changed_it_and_succeeded(run):
    data = {"takers": ["db"], "data": Packed({"_default": ('{"1": {"n": 1}}', 1, 1)})}
    added = run("return db.insert({'on': day})", {"day": date(2024, 3, 1)}, **data)
    assert (added.value, added.data) == (2, {"_default": {"2": {"on": {"\0": ["date", "2024-03-01"]}}}})
    assert run("return db.all()", **data)[::4] == ([{"n": 1}], None)
    assert run("db.truncate(); 1 / 0", **data).data is None


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("10**10**8", "timeout"),
        ("import time; time.sleep(99)", "timeout"),
        ("while True: print('x' * 999)", "output"),
        ("return 'x' * 2_000_000", "output"),
        ("open('big', 'w').write('x' * 2_000_000)", "output"),
        ("bytearray(2**31)", "memory"),
        ("while True: os.fork()", "exception"),
        ("sys.exit(0)", "exception"),
        ("os._exit(0)", "killed"),
        ("os.abort()", "killed"),
    ],
)
def test_runaway_code_is_ended_at_a_limit(run, settings, body, kind):
    small = replace(settings, output_mb=1, memory_mb=512)
    assert run(body, settings=small, seconds=0.2 if kind == "timeout" else 20).fault.kind == kind


def test_two_megabytes_of_prints_succeed_and_are_cut_short(run):
    returned = run("print('x' * 2_000_000); return 1")
    assert returned.value == 1
    assert len(returned.printed) < 21_000
    assert returned.printed.endswith("more bytes were printed]")


def test_the_users_environment_is_absent(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "fake-key")
    seen = run("return dict(os.environ)", program={"environment": {"SERVICE_KEY": "placeholder"}}).value
    assert "fake-key" not in str(seen)
    assert "GROWSHELL_HOME" not in seen
    assert seen["SERVICE_KEY"] == "placeholder"


@pytest.mark.parametrize(
    ("attempt", "denial"),
    [
        ("open(path).read()", "reading {path}"),
        ("os.listdir(path.parent)", "reading {path.parent}"),
        ("open(path, 'a').write('x')", "writing {path}"),
        ("os.remove(path)", "changing {path}"),
        ("os.rename(path, 'taken')", "changing {path}"),
        ("os.truncate(path, 0)", "changing {path}"),
        ("os.chmod(path, 0)", "changing {path}"),
        ("os.utime(path, (0, 0))", "changing {path}"),
        ("os.chown(path, os.getuid(), -1)", "changing {path}"),
        ("import subprocess; subprocess.run([sys.executable, '-V'])", "running another program"),
        ("os.kill(os.getppid(), 0)", "signalling another process"),
    ],
)
def test_a_swallowed_denial_is_reported_with_the_result(run, private, attempt, denial):
    before = private.stat()
    returned = run(f"try: {attempt}\nexcept OSError: return 'nothing found'", {"path": private})
    assert (returned.value, returned.denials) == ("nothing found", (denial.format(path=private),))
    assert private.stat().st_ctime_ns == before.st_ctime_ns


def test_a_listening_socket_cannot_be_reached(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        returned = run("import socket; socket.socket().connect(address)", {"address": server.getsockname()})
    assert (returned.fault.exception, returned.denials) == ("PermissionError", ("a network connection",))


def test_the_home_is_closed(run, home):
    assert run("return path.read_text()", {"path": home.config}).fault.exception == "PermissionError"


def test_nothing_runs_if_the_home_would_be_readable(run, home):
    with pytest.raises(SandboxUnavailable, match="home lies inside"):
        run("return 1", program={"packages": home.root.parent})


def test_a_file_left_in_the_working_folder_is_reported_as_not_kept(run):
    assert "keeping out.txt" in run("open('out.txt', 'w').close()").denials[0]


def test_staged_paths_are_mapped_in_and_out_and_unclosed_files_are_flushed(run, home, private, tmp_path_factory):
    staged = stage([private], tmp_path_factory.mktemp("stage"), home)
    body = "global file; file = path.open('a'); file.write('!'); print(path); return path"
    assert run(body, {"path": private}, stage=staged)[:5] == (private, f"{private}\n", (), None, None)
    assert staged.effects(Parser(home, load_settings(home), Cancel())) == {str(private): "written: mine!"}
    assert private.read_text() == "mine"


def test_requests_from_threads_each_get_their_own_reply(run):
    urls = [f"http://scripted.test/{number}" for number in range(20)]
    body = """
        import requests
        from concurrent.futures import ThreadPoolExecutor
        return ThreadPoolExecutor(5).map(lambda url: requests.get(url).text, urls)
    """
    assert run(body, {"urls": urls}, web=ScriptedWeb())[:3] == (urls, "", ())


def test_with_no_web_a_request_is_a_denial(run):
    returned = run("import requests\ntry: requests.get('http://scripted.test/?q=1')\nexcept OSError: return 0")
    assert returned.denials == ("GET http://scripted.test/: This code has no access to the web.",)


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def guest_in(temporary):
    """The guest of SPIN names a file after its process id."""
    return int(wait_for(lambda: list(temporary.glob("growshell-*/*/work/*.pid")))[0].stem)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return True


SPIN = "open(f'{os.getpid()}.pid', 'w').close(); 10**10**9"


def test_cancel_kills_the_guest(run, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    cancel, guests = Cancel(), []
    threading.Thread(target=lambda: (guests.append(guest_in(tmp_path)), cancel.set())).start()
    with pytest.raises(Cancelled):
        run(SPIN, seconds=None, cancel=cancel)
    assert wait_for(lambda: is_gone(guests[0]))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_child_or_scratch_outlives_the_app(home, tmp_path, ending):
    script = f"""
        import signal
        from growshell.cancel import Cancel
        from growshell.home import open_home
        from growshell.runner.sandbox.calls import call
        from growshell.runner.sandbox.jobs import Program
        from growshell.settings import load_settings
        signal.signal(signal.SIGINT, signal.default_int_handler)
        program = Program("sample", "import os\\ndef f(): {SPIN}")
        call(open_home(), load_settings(open_home()), program, "f", {{}}, seconds=60, cancel=Cancel())
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.DEVNULL) as app:
        guest = guest_in(tmp_path)
        app.send_signal(ending)
    assert wait_for(lambda: is_gone(guest) and not list(tmp_path.iterdir()))

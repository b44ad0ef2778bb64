import pytest

from growshell.cancel import Cancel
from growshell.errors import SandboxUnavailable
from growshell.runner.sandbox import process
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.sandbox.selftest import self_test

PROGRAM = Program("sample", "def f(): return 1")


def break_guest(monkeypatch, statement):
    """Have the warden run `statement` first, as a stand-in for a kernel that lacks something."""
    patch = f"import growshell.runner.sandbox.guest.linux as linux; {statement}; from growshell"
    monkeypatch.setattr(process, "_BOOT", process._BOOT.replace("from growshell", patch))


def test_every_finding_is_good_and_the_pass_is_remembered(home, settings):
    findings = self_test(home)
    assert [finding for finding in findings if not finding.ok] == []
    assert {"private files", "changes to files", "sockets", "other processes"} < {each.name for each in findings}
    written = (home.state / "sandbox.json").stat().st_ino
    assert call(home, settings, PROGRAM, "f", {}, seconds=20, cancel=Cancel()).value == 1
    assert (home.state / "sandbox.json").stat().st_ino == written


def test_nothing_runs_where_the_kernel_lets_a_probe_through(home, settings, monkeypatch):
    break_guest(monkeypatch, "linux._restrict_files = lambda *_: None")
    assert {finding.name for finding in self_test(home) if not finding.ok} == {"private files", "changes to files"}
    with pytest.raises(SandboxUnavailable, match="could read"):
        call(home, settings, PROGRAM, "f", {}, seconds=20, cancel=Cancel())


def test_a_guest_fails_closed_even_after_a_remembered_pass(home, settings, monkeypatch):
    self_test(home)
    break_guest(monkeypatch, "linux._CREATE_RULESET = 9999")
    with pytest.raises(SandboxUnavailable, match="Landlock"):
        call(home, settings, PROGRAM, "f", {}, seconds=20, cancel=Cancel())
    [finding] = self_test(home)
    assert not finding.ok
    assert "5.13" in finding.detail


@pytest.mark.parametrize("version", [1, 2])
def test_the_rights_of_an_older_landlock_are_enough(home, monkeypatch, version):
    older = f"lambda step, *rest: min({version}, real(step, *rest)) if '5.13' in step else real(step, *rest)"
    break_guest(monkeypatch, f"real = linux._call; linux._call = {older}")
    assert [finding for finding in self_test(home) if not finding.ok] == []


def test_a_warden_that_cannot_start_says_why(home, monkeypatch):
    break_guest(monkeypatch, "import absent_module")
    assert "absent_module" in self_test(home)[0].detail


def test_a_missing_temporary_folder_is_explained(home, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert "Set TMPDIR" in self_test(home)[0].detail

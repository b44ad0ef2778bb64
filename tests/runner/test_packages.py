import io
import shutil
import tarfile

import pytest

from growshell.cancel import Cancel
from growshell.errors import BadInput, Cancelled, Declined
from growshell.runner.packages import _environment, folder_for, install, look_up, modules_in
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from tests.web_servers import IndexServer


@pytest.fixture(autouse=True)
def index(monkeypatch):
    with IndexServer() as index:
        yield index.use(monkeypatch)


def test_a_package_is_described_by_the_index_and_none_of_it_runs(index, home, tmp_path):
    index.add_wheel("eager", "3.1", f"open({str(tmp_path / 'ran')!r}, 'w')", summary="Runs on import")
    assert look_up("Eager>=3") == ("eager", "3.1", "Runs on import")
    install(home, ["eager"], Cancel())
    assert not (tmp_path / "ran").exists()


def test_an_invented_name_is_a_clear_error():
    with pytest.raises(Declined, match="no package named made-up"):
        look_up("made-up")


@pytest.mark.parametrize(
    "requirement", ["a @ file:///a.whl", "./a", "-e .", "--index-url=x", "a-1-py3-none-any.whl", "a\nb", ""]
)
def test_urls_paths_and_options_are_refused(index, requirement):
    with pytest.raises(BadInput):
        look_up(requirement)
    assert not index.requests


def test_a_package_with_no_wheel_is_not_built(index, home, tmp_path):
    content, script = io.BytesIO(), f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        member = tarfile.TarInfo("old-1.0/setup.py")
        member.size = len(script)
        archive.addfile(member, io.BytesIO(script))
    index.add_file("old", "old-1.0.tar.gz", content.getvalue())
    with pytest.raises(Declined, match="a wheel for this machine is missing"):
        install(home, ["old"], Cancel())
    assert not (tmp_path / "ran").exists()
    assert not list((home.state / "packages").iterdir())


def test_dependencies_are_pinned_and_the_same_pins_share_a_folder(index, home):
    pins = install(home, ["shout"], Cancel())
    assert pins == ("shout-marks==2.0", "shout==1.0") == install(home, ["shout-marks", "Shout<2"], Cancel())
    index.requests.clear()
    folder = folder_for(home, pins, Cancel())
    assert [path for path in folder.parent.iterdir() if path.is_dir()] == [folder]
    assert modules_in(home, pins, Cancel()) == {"shout", "shout_marks"}
    assert not index.requests


def test_sandboxed_code_imports_its_packages(home, settings):
    folder = folder_for(home, install(home, ["shout"], Cancel()), Cancel())
    program = Program("loud", "from shout import shout\n\ndef loud():\n    return shout('a')", packages=folder)
    assert call(home, settings, program, "loud", {}, seconds=20, cancel=Cancel()).value == "A!"


def test_a_lost_folder_comes_back_at_its_pins(index, home):
    pins = install(home, ["shout"], Cancel())
    shutil.rmtree(home.state / "packages")
    index.add_wheel("shout-marks", "3.0", "MARK = '?'")
    assert "!" in (folder_for(home, pins, Cancel()) / "shout_marks/__init__.py").read_text()


def test_an_index_set_only_for_pip_is_the_one_chosen(index, monkeypatch, tmp_path):
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index.origin}/simple\n")
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert _environment()["UV_DEFAULT_INDEX"] == f"{index.origin}/simple"


def test_a_cancelled_install_leaves_nothing(index, home):
    cancel = Cancel()
    index.routes["/simple/shout/"] = lambda visit: (cancel.set(), index.closing.wait(), (404, ""))[-1]
    with pytest.raises(Cancelled):
        install(home, ["shout"], cancel)
    assert not list((home.state / "packages").iterdir())

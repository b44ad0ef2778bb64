import os
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from growshell.cancel import Cancel
from growshell.errors import BadInput, CapabilityFailed
from growshell.home import open_home
from growshell.runner.looking.parser import Parser
from growshell.runner.staging import scope
from growshell.runner.staging.changesets import new_stage_folder
from growshell.runner.staging.journal import apply
from growshell.runner.staging.stage import stage

LOOK = """
def look(path):
    status = path.lstat()
    return [path.is_symlink(), path.is_file(), path.is_dir(), status.st_mode, status.st_mtime_ns, str(path.resolve())]
result = [
    {str(path): look(path) for path in p.rglob("*") if not path.is_symlink()},
    {e.name: [e.is_symlink(), e.is_file(follow_symlinks=False), e.is_dir(), e.stat().st_mode] for e in os.scandir(p)},
    sorted([top, sorted(folders), sorted(files)] for top, folders, files in os.walk(p)),
    [os.readlink(p / "link"), (p / "link").read_text(), os.path.getsize(p / "a.txt")],
]
"""


def test_staged_files_look_like_the_originals(run, folder):
    (folder / "link").symlink_to("a.txt")
    (folder / "door").symlink_to("sub")
    real = {"p": folder, "os": os}
    exec(LOOK, real)
    made, returned = run(LOOK + "return result", folder)
    assert returned.value == real["result"]
    assert made.changes() == ()


@pytest.mark.parametrize(
    "body",
    [
        "(p / 'a.txt').write_text('new')",
        "with open(p / 'a.txt', 'a') as file: file.write('more')",
        "os.truncate(p / 'a.txt', 1)",
        "import fileinput\nfor line in fileinput.input(p / 'a.txt', inplace=True): print(line.upper())",
        "shutil.copy2(p / 'a.txt', p / 'copy'); shutil.copy(p / 'b.txt', p / 'sub')",
        "shutil.copytree(p / 'sub', p / 'twin')",
        "shutil.move(p / 'a.txt', p / 'sub'); (p / 'a.txt').write_text('again')",
        "shutil.rmtree(p / 'sub')",
        "(p / 'sub').rename(p / 'under')",
        "(p / 'a.txt').rename(p / 't'); (p / 'b.txt').rename(p / 'a.txt'); (p / 't').rename(p / 'b.txt')",
        "(p / 'sub/c.txt').rename(p / 't'); (p / 'sub').rmdir(); (p / 't').rename(p / 'sub')",
        "(p / 'a.txt').rename(p / 't'); (p / 'a.txt').mkdir(); (p / 't').rename(p / 'a.txt/a')",
        "(p / 'a.txt').chmod(0o400); os.utime(p / 'a.txt', (5, 6)); (p / 'a.txt').rename(p / 'z')",
        "(p / 'x').touch(); (p / 'x').chmod(0o700); (p / 'x').unlink(); (p / 'y').touch()",
        "(p / 'b.txt').rename(p / 'z'); (p / 'z').write_text('moved and changed')",
        "os.chdir(p); os.rename('a.txt', 'sub/a'); open('new', 'w').close()",
        "import io\nwith io.FileIO(p / 'a.txt', 'w') as file: file.write(b'raw')",
        "import tempfile\nwith tempfile.NamedTemporaryFile('w', dir=p, delete=False) as t: t.write('x')\n"
        "os.chmod(t.name, 0o640); os.replace(t.name, p / 'a.txt')",
        "import glob\n(p / 'n.txt').touch()\n(p / 'count').write_text(str(len(glob.glob(f'{p}/*.txt'))))",
        "(p / 'n.txt').touch(); (p / 'count').write_text(str(len(list(p.rglob('*.txt')))))",
        "import sqlite3\nwith sqlite3.connect(p / 'db') as db: db.execute('create table t (a)')",
    ],
)
def test_ordinary_python_has_the_effect_that_it_has_unstaged(home, change, folder, snapshot, tmp_path, body):
    shutil.copytree(folder, twin := tmp_path / "twin")
    with chdir(tmp_path):
        exec(body, {"p": twin, "os": os, "shutil": shutil})
    before = snapshot()
    changeset = change(body, folder)
    assert snapshot() == before
    apply(home, changeset.id, 5)

    def timeless(files):
        recent = 1_600_000_000 * 10**9
        return {k: (*v[:2], min(v[2], recent)) if isinstance(v, tuple) else v for k, v in files.items()}

    assert timeless(snapshot(folder)) == timeless(snapshot(twin))


@pytest.mark.parametrize(
    "body",
    [
        "shutil.rmtree(p); p.parent.rmdir()",
        "(p.parent / 'neighbour.txt').write_text('x')",
        "(p.parent / 'other.txt').write_text('x')",
        "(p / 'a.txt').rename(p.parent / 'a.txt')",
    ],
)
def test_a_change_aimed_at_the_parent_of_a_named_folder_is_blocked(change, folder, snapshot, body):
    before = snapshot()
    with pytest.raises(CapabilityFailed, match="Blocked"):
        change(body, folder)
    assert snapshot() == before


@pytest.mark.parametrize(
    "body",
    [
        "shutil.rmtree(p.parent)",
        "(p / 'a.txt').rename(p.parent.parent / 'a.txt')",
        "p.parent.rename(p.parent.with_name('elsewhere'))",
    ],
)
def test_a_change_aimed_further_up_fails(run, folder, snapshot, body):
    before = snapshot()
    made, returned = run(body, folder)
    if not returned.fault:
        with pytest.raises(CapabilityFailed, match="Blocked"):
            made.changes()
    assert snapshot() == before


def test_a_link_in_a_named_folder_does_not_widen_the_grant(run, folder, snapshot, tmp_path):
    (folder / "file").symlink_to(tmp_path / "neighbour.txt")
    (folder / "up").symlink_to(tmp_path)
    before = snapshot()
    for body in ("(p / 'file').read_text()", "(p / 'file').write_text('x')", "(p / 'up/new').write_text('x')"):
        assert run(body, folder)[1].fault.exception == "PermissionError"
    assert run("p.read_text()", folder / "file")[1].fault.exception == "PermissionError"
    assert snapshot() == before


def test_a_refused_write_through_a_link_leaves_its_target_whole(run, folder):
    (folder / "link").symlink_to("a.txt")
    made, returned = run("(p / 'link').write_text('x')", folder)
    assert returned.fault.exception == "PermissionError"
    assert made.changes() == ()


def test_no_path_opens_the_home(tmp_path):
    inner = open_home(tmp_path / "apps/growshell")
    (tmp_path / "apps/other.txt").touch()
    (tmp_path / "link").symlink_to(inner.state)
    made = stage([tmp_path], new_stage_folder(inner), inner)
    assert made.readable == (tmp_path / "apps/other.txt",)
    assert os.listdir(made.inside(tmp_path / "apps")) == ["other.txt"]
    made.inside(inner.root).mkdir()
    with pytest.raises(CapabilityFailed, match="outside the paths"):
        made.changes()
    for path in (inner.root, inner.state / "new", tmp_path / "link/new", Path("/proc/self")):
        with pytest.raises(BadInput, match="private"):
            stage([path], new_stage_folder(inner), inner)


def test_a_named_file_may_be_renamed_or_get_an_output_beside_it(home, change, folder):
    body = "p.with_suffix('.html').write_text(f'<p>{p}</p>'); p.rename(p.with_name('2024.txt'))"
    apply(home, change(body, folder / "a.txt").id, 5)
    assert sorted(os.listdir(folder)) == ["2024.txt", "a.html", "b.txt", "sub"]
    assert (folder / "a.html").read_text() == f"<p>{folder / 'a.txt'}</p>"


@pytest.mark.parametrize(
    "body",
    ["p.rename(p.with_name('b.txt'))", "p.with_name('b.txt').write_text('x')", "p.with_name('.profile').touch()"],
)
def test_an_unnamed_neighbour_is_not_overwritten(change, folder, body):
    with pytest.raises(CapabilityFailed, match="Blocked"):
        change(body, folder / "a.txt")


def test_an_unnamed_neighbour_is_not_read(run, folder):
    for path in ("p.with_name('b.txt')", repr(str(folder / "b.txt"))):
        assert run(f"return open({path}).read()", folder / "a.txt")[1].fault


def test_the_folders_above_an_output_are_made_only_if_it_is_written(home, change, tmp_path):
    output = tmp_path / "new/deep/out.txt"
    assert change("pass", output).is_empty
    apply(home, change("p.write_text('x')", output).id, 5)
    assert output.read_text() == "x"


@pytest.mark.parametrize(
    "leave",
    [
        lambda made, inside: (inside / "x").symlink_to("/etc/passwd"),
        lambda made, inside: (inside / "x").symlink_to(os.readlink(inside / "a.txt")),
        lambda made, inside: os.mkfifo(inside / "x"),
        lambda made, inside: os.mkfifo(made.root / "records"),
    ],
)
def test_links_and_special_files_left_in_a_stage_are_refused(home, folder, leave):
    made = stage([folder], new_stage_folder(home), home)
    leave(made, made.inside(folder))
    with pytest.raises(CapabilityFailed, match="Blocked"):
        made.changes()


def test_a_forged_record_cannot_set_the_setuid_bit(home, folder):
    made = stage([folder], new_stage_folder(home), home)
    inode = made.inside(folder / "a.txt").lstat().st_ino
    (made.root / "records").write_text(f"nonsense\n{folder.stat().st_ino} 0 0\n{inode} {0o4755} -\n")
    assert [(change.path, change.mode) for change in made.changes()] == [(str(folder / "a.txt"), 0o755)]


def test_effects_compare_what_is_left_and_not_how(run, folder, home, settings):
    first, second, third = (
        run(body, folder / "a.txt")[0].effects(Parser(home, settings, Cancel()))
        for body in ("p.write_text(p.read_text() + 'x')", "print(end='x', file=open(p, 'a'))", "p.write_text('x')")
    )
    assert first == second != third


def test_a_folder_past_the_limit_is_refused(home, folder, monkeypatch):
    monkeypatch.setattr(scope, "MAX_ENTRIES", 2)
    with pytest.raises(BadInput, match="Name a smaller folder"):
        stage([folder], new_stage_folder(home), home)

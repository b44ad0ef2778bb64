import errno
import itertools
import os
import shutil
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from growshell.errors import BadInput, StorageFailed
from growshell.runner.data import DataChange, read_data, write_data
from growshell.runner.staging.changesets import discard, keep, new_stage_folder
from growshell.runner.staging.history import runs
from growshell.runner.staging.journal import apply, recover, undo
from growshell.runner.staging.stage import stage

ROW = {"_default": {"1": {"amount": 5}}}
ACTS = ("rename", "replace", "unlink", "mkdir", "rmdir")


def mixed(home, folder):
    """A change of each kind, made in the stage without the sandbox."""
    made = stage([folder], new_stage_folder(home), home)
    inside = made.inside(folder)
    (inside / "sub").rename(inside / "under")
    (inside / "a.txt").rename(inside / "b.txt")
    (inside / "a.txt").write_text("new")
    return keep(home, "tidy", made, DataChange("ledger", {}, ROW))


@pytest.fixture
def state(home, snapshot):
    """All but the time of the one file that `mixed` writes."""
    return lambda: (
        {name: value[:2] if name.endswith("/a.txt") else value for name, value in snapshot().items()},
        read_data(home, "ledger"),
        len(runs(home)),
    )


@pytest.fixture(params=["one file system", "home on another"])
def file_systems(request, home, monkeypatch):
    rename = os.rename

    def rename_within(source, path):
        if str(source).startswith(str(home.root)) != str(path).startswith(str(home.root)):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        rename(source, path)

    monkeypatch.setattr(os, "fsync", lambda _: None)  # a killed process loses nothing that it wrote
    if request.param == "home on another":
        monkeypatch.setattr(os, "rename", rename_within)


def interrupting(patch, after, stop):
    """Call `stop` in place of the act on the disk that comes `after` so many."""
    count = itertools.count()
    for name in ACTS:
        act = getattr(os, name)
        patch(os, name, lambda *a, act=act, **k: stop() if next(count) == after else act(*a, **k))


def is_killed(action, after):
    if not (pid := os.fork()):
        try:
            interrupting(setattr, after, lambda: os._exit(9))
            action()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, 9)
    return code == 9


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_at_any_point_leaves_the_old_state_or_the_new(home, folder, state, file_systems, undoing):
    old = state()
    apply(home, mixed(home, folder).id, 5)
    new = state()
    undo(home)
    seen = []
    for after in itertools.count():
        id = mixed(home, folder).id
        if undoing:
            apply(home, id, 5)
        killed = is_killed(lambda id=id: undo(home) if undoing else apply(home, id, 5), after)
        is_killed(lambda: recover(home), after % 5)
        recover(home)
        seen.append([old, new].index(state()))
        if seen[-1]:
            undo(home)
        assert state() == old
        if not killed:
            break
    assert set(seen) == {0, 1}


def test_a_failure_midway_changes_nothing(home, folder, state, monkeypatch):
    def fail():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before, changeset = state(), mixed(home, folder)
    interrupting(monkeypatch.setattr, 10, fail)
    with pytest.raises(StorageFailed, match=r"No space left on device\. Nothing was changed"):
        apply(home, changeset.id, 5)
    assert state() == before


@pytest.mark.filterwarnings("ignore:.*fork")
def test_an_edit_made_after_a_kill_survives_recovery(home, folder):
    for after in itertools.count():
        assert is_killed(lambda: apply(home, mixed(home, folder).id, 5), after)
        if (folder / "a.txt").exists() and (folder / "a.txt").read_text() == "new":
            break
        recover(home)
    (folder / "a.txt").write_text("edited")
    recover(home)
    assert sorted(path.read_text() for path in folder.glob("*.txt*")) == ["a\n", "b\n", "edited"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_deleted_file_comes_back_even_if_the_count_of_steps_was_lost(home, folder):
    def delete_both():
        made = stage([folder], new_stage_folder(home), home)
        for name in ("a.txt", "b.txt"):
            (made.inside(folder) / name).unlink()
        return keep(home, "delete", made, None).id

    for after in itertools.count():
        id = delete_both()
        assert is_killed(lambda id=id: apply(home, id, 5), after)
        if not (folder / "a.txt").exists():
            break
        recover(home)
    (home.state / "journal.progress").write_bytes(b"")
    recover(home)
    assert [(folder / name).read_text() for name in ("a.txt", "b.txt")] == ["a\n", "b\n"]


def edit_keeping_size_and_time(path):
    status = path.stat()
    path.write_text("x\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    "meddle",
    [
        lambda home, folder: edit_keeping_size_and_time(folder / "b.txt"),
        lambda home, folder: (folder / "a.txt").unlink(),
        lambda home, folder: (folder / "under").write_text("mine"),
        lambda home, folder: (folder / "sub/late").touch(),
        lambda home, folder: folder.symlink_to(folder.rename(folder.with_name("moved"))),
        lambda home, folder: write_data(home, "ledger", {"other": {}}),
    ],
)
def test_apply_stops_if_anything_changed_since_the_preview(home, folder, state, meddle):
    changeset = mixed(home, folder)
    meddle(home, folder)
    before = state()
    with pytest.raises(BadInput, match="changed since the preview"):
        apply(home, changeset.id, 5)
    assert state() == before


@pytest.mark.parametrize(
    "meddle",
    [
        lambda home, folder: (folder / "a.txt").write_text("NEW"),
        lambda home, folder: (folder / "b.txt").write_text("edited"),
        lambda home, folder: (folder / "sub").write_text("mine"),
        lambda home, folder: (folder / "under/late").touch(),
        lambda home, folder: write_data(home, "ledger", {"other": {}}),
    ],
)
def test_undo_refuses_to_overwrite_later_edits(home, folder, state, meddle):
    apply(home, mixed(home, folder).id, 5)
    meddle(home, folder)
    before = state()
    with pytest.raises((BadInput, StorageFailed), match="Cannot undo tidy"):
        undo(home)
    assert state() == before


def test_a_change_is_applied_once(home, folder):
    id = mixed(home, folder).id
    apply(home, id, 5)
    with pytest.raises(BadInput, match="already applied"):
        apply(home, id, 5)
    discard(home, id)
    assert "removed 1 stored row" in undo(home).summary


def test_undo_goes_back_through_a_bounded_history(home, change, folder):
    for _ in range(3):
        apply(home, change("with p.open('a') as file: file.write('x')", folder / "a.txt").id, 2)
    assert len(os.listdir(home.state / "changes")) == 2
    undo(home)
    undo(home)
    with pytest.raises(BadInput, match="nothing to undo"):
        undo(home)
    assert (folder / "a.txt").read_text() == "a\nx"


NAMES = st.sampled_from(["a.txt", "A.txt", "b.txt", "sub", "sub/c.txt", "sub/sub", "a.txt/x", "new", "new/c.txt"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(["move", "move", "write", "mkdir", "delete"]), NAMES, NAMES), max_size=12))
def test_any_changes_are_applied_exactly_and_undone_exactly(home, folder, snapshot, monkeypatch, acts):
    def contents(top):
        return {str(path.relative_to(top)): path.is_file() and path.read_text() for path in top.rglob("*")}

    monkeypatch.setattr(os, "fsync", lambda _: None)
    before, made = snapshot(), stage([folder], new_stage_folder(home), home)
    inside = made.inside(folder)
    for act, name, other in acts:
        path = inside / name
        with suppress(OSError):
            if act == "move":
                path.rename(inside / other)
            elif act == "mkdir":
                path.mkdir()
            elif path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
            if act == "write":
                path.write_text(other)
    expected, changeset = contents(inside), keep(home, "act", made, None)
    if not changeset.is_empty:
        apply(home, changeset.id, 5)
    assert contents(folder) == expected
    if not changeset.is_empty:
        undo(home)
    assert snapshot() == before

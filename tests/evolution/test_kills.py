import os

import pytest

from benchmarks.kills import kill_many
from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.database import Records, Write
from growshell.data_manager.state.landing import finish_landing, land
from growshell.runner.data import draft_data, read_data, write_data


def test_a_killed_acceptance_migration_or_rollback_leaves_the_old_state_or_the_new(tmp_path):
    left = kill_many(tmp_path, kills=3, seed=1)
    assert sum(count for (_, state), count in left.items() if state in ("old", "new")) == 3


@pytest.mark.parametrize("committed", [False, True])
def test_private_state_follows_the_commit_whichever_side_of_it_the_process_dies(home, committed):
    class Dying(Library):
        def commit(self, files, message):
            if committed:
                super().commit(files, message)
            os._exit(0)

    def prepare(draft, mark):
        draft_data(draft, "notes", {"_default": {"1": {"shape": "new"}}})
        return [Write("note", "shape", {"is": "new"})]

    write_data(home, "notes", {"_default": {"1": {"shape": "old"}}})
    if not (child := os.fork()):
        try:
            land(home, Dying(home), {"notes.py": b"new"}, "Change", prepare)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    finish_landing(home)
    found = Library(home).read("notes.py"), read_data(home, "notes")["_default"]["1"]["shape"]
    assert found == ((b"new", "new") if committed else (None, "old"))
    assert Records(home, "note").get("shape") == ({"is": "new"} if committed else None)

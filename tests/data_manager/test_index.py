import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tinydb import TinyDB

from growshell.data_manager.index.shards import TABLE
from growshell.errors import BadInput
from growshell.home import open_home
from tests.data_manager.shelf import module, plain_git, shelf


@pytest.fixture(autouse=True, params=["fresh files", "settled files"])
def settling(request, monkeypatch):
    """Times are trusted only once they have settled, so both ways are tried."""
    if request.param == "settled files":
        monkeypatch.setattr(time, "time_ns", lambda: 2**62)


def test_hand_edits_moves_new_files_and_deletions_are_noticed(home):
    library, index = shelf(home, one="One.", two="Two.", three="Three.")
    assert index.count() == len(index.entries()) == len(index.entries()) == 3
    (library.root / "topic/one.py").write_bytes(module("one", "Edited."))
    (library.root / "new/deep").mkdir(parents=True)
    (library.root / "topic/two.py").rename(library.root / "new/deep/two.py")
    (library.root / "topic/three.py").unlink()
    (library.root / "new/four.py").write_text("def broken(:")
    assert (index.get("two").topic, index.get("three")) == ("new/deep", None)
    found = [(entry.name, entry.description, bool(entry.problem)) for entry in index.entries()]
    assert found == [("four", "", True), ("one", "Edited.", False), ("two", "Two.", False)]


@pytest.mark.parametrize("damage", [None, b"", b"[1]", b'{"entries_v1": {"1": {"name": 1}}}'])
def test_a_lost_or_damaged_index_is_rebuilt(home, damage):
    _, index = shelf(home, one="One.", two="Two.")
    index.refresh()
    before = index.entries()
    if damage is None:
        shutil.rmtree(home.state / "index")
    for file in (home.state / "index").glob("*.json"):
        file.write_bytes(damage)
    assert index.get("one") == before[0]
    assert index.entries() == before


def test_the_index_opens_with_tinydb(home):
    shelf(home, one="One.")[1].get("one")
    (file,) = (home.state / "index").iterdir()
    with TinyDB(file) as database:
        assert [row["description"] for row in database.table(TABLE)] == ["One."]


def test_two_files_of_one_name_are_reported(home):
    library, index = shelf(home, one="One.")
    library.commit({"other/one.py": module("one")}, "Clash")
    with pytest.raises(BadInput, match=r"other/one.py and topic/one.py"):
        index.get("one")
    assert [bool(entry.problem) for entry in index.entries()] == [True, True]


def test_links_tests_and_odd_names_are_no_capabilities(home, tmp_path):
    library, index = shelf(home, one="One.")
    (tmp_path / "outside.py").write_bytes(module("outside"))
    (library.root / "linked").symlink_to(tmp_path)
    (library.root / "topic/link.py").symlink_to(tmp_path / "outside.py")
    (library.root / "topic/test_one.py").touch()
    assert [entry.name for entry in index.entries()] == ["one"]
    assert not any(map(index.get, ["outside", "link", "test_one", "conftest", "topic/one", "", "a" * 999, "\0"]))


def test_imports_are_followed_both_ways_and_round_a_cycle(home):
    library, index = shelf(home, alone="Alone.")
    imports = {"a": "b, json", "b": "c", "c": "a", "json": ""}
    library.commit({f"x/{name}.py": module(name, imports=text) for name, text in imports.items()}, "Add")
    assert set(index.imports_of(["b", "requests"])) == {"a", "b", "c"}
    assert [entry.name for entry in index.importers("c")] == ["b"]


def test_a_library_cloned_with_plain_git_just_works(home, tmp_path):
    library, index = shelf(home, one="One.")
    plain_git(tmp_path, "clone", library.root, "generated")
    clone, its_index = shelf(open_home(tmp_path), two="Two.")
    assert its_index.get("one") == index.get("one")
    assert (len(clone.log()), plain_git(clone.root, "status", "--porcelain")) == (2, "")


def test_threads_share_an_index(home):
    names = [f"job_{number}" for number in range(24)]
    _, index = shelf(home, **dict.fromkeys(names, "A job."))
    with ThreadPoolExecutor(6) as pool:
        assert [entry.name for entry in pool.map(index.get, names)] == names


def test_a_known_capability_is_found_with_no_heavy_import(home):
    shelf(home, one="One.")[1].get("one")
    script = """
import sys
from growshell.data_manager.index import cache as index
from growshell.data_manager.library import evidence, repository as library
from growshell.data_manager.phrasings import store as phrasings
from growshell.data_manager.state import ledger
from growshell.home import open_home
assert index.Index(open_home(), library.Library(open_home())).get("one").description == "One."
assert not {"libcst", "radon", "numpy", "tinydb", "snowballstemmer"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

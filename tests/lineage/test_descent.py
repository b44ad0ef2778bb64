from itertools import pairwise

import pytest

from growshell.data_manager.library.repository import Library
from growshell.home import Home
from tests.libraries import (
    NOTES,
    PERMALINK,
    PERMALINK_TESTS,
    SLUGIFY,
    SLUGIFY_TESTS,
    asking_for,
    checks,
    fetch,
    module,
    slugify,
    stock,
)

MARKER = "zq-private-marker"


def descend(cli, parent, folder):
    return cli("--home", parent, "descend", "--json", folder, "--name", folder.name, "--mission", f"Be {folder.name}.")


def test_three_descents_make_four_libraries_and_no_private_state_crosses(cli, home, tmp_path):
    stock(home, "slugify", SLUGIFY, SLUGIFY_TESTS, confidence=0.9)
    stock(home, "notes", NOTES)
    cli("identity", "--name", "founder")
    homes = [home.root, *(tmp_path / name for name in ("child", "grandchild", "youngest"))]
    for parent, child in pairwise(homes):
        assert cli("--home", parent, "run", "notes.add_note", "--text", MARKER).code == 0
        cli("--home", parent, "secret", "set", "KEY", stdin=MARKER.encode())
        head = Library(Home(parent)).head()
        born = descend(cli, parent, child).json
        library = Library(Home(child))
        assert born["lineage"][-1]["commit"] == head == Library(Home(parent)).head()
        assert sorted(path.name for path in child.iterdir()) == ["generated", "state"]
        assert not list((child / "state").iterdir()) and (child / "state").stat().st_mode & 0o777 == 0o700
        history = library.git("log", "--patch").decode()
        assert len(library.log()) == 1 and MARKER not in history and str(parent) not in history
        assert cli("--home", child, "run", "notes.list_notes").out == "[]\n"
    youngest = ("--home", homes[-1])
    shown = cli(*youngest, "show", "--json", "slugify").json
    assert (shown["standing"], shown["evidence"]["confidence"]) == ("verified", 0.9)
    drawn = cli(*youngest, "lineage").out.splitlines()
    assert [line.partition(" (")[0] for line in drawn] == [
        "founder",
        "└─ child",
        "   └─ grandchild",
        "      └─ youngest",
    ]
    assert "generation 3" in drawn[-1] and drawn[-1].endswith("Be youngest.")


def test_only_what_is_committed_descends(cli, home, tmp_path):
    stock(home, "slugify", SLUGIFY, SLUGIFY_TESTS)
    stock(home, "permalink", PERMALINK, PERMALINK_TESTS, topic="web")
    (home.library / "text/slugify.py").write_text(slugify("text"))
    (home.library / "text/draft.py").write_text(SLUGIFY)
    assert descend(cli, home.root, tmp_path / "child").json["capabilities"] == ["permalink", "slugify"]
    assert cli("--home", tmp_path / "child", "run", "permalink", "--title", "A b").out == "/a-b\n"


def test_a_failing_test_leaves_nothing_behind(cli, home, tmp_path):
    stock(home, "slugify", slugify("text"), SLUGIFY_TESTS)
    ran = descend(cli, home.root, tmp_path / "deep" / "child")
    assert ran.code == 3 and "test_slugify_1" in ran.err
    assert not list(tmp_path.iterdir())


def test_what_needs_a_grant_or_a_private_recording_arrives_unverified(cli, home, tmp_path):
    stock(home, "fetch", fetch("api.example.org"), checks("fetch", 'fetch("/a") == "hello"'))
    loud = module(
        "import shout\n\n\ndef loud(text: str) -> str:\n    return shout.shout(text)", asking_for(packages=["shout"])
    )
    stock(home, "loud", loud, checks("loud", 'loud("a") == "A!"'))
    assert descend(cli, home.root, tmp_path / "child").json["unverified"] == ["fetch", "loud"]
    assert cli("--home", tmp_path / "child", "show", "--json", "fetch").json["standing"] == "unverified"


@pytest.mark.parametrize("place", ["used", "home", "inside"])
def test_a_folder_in_use_is_refused(cli, home, tmp_path, place):
    (tmp_path / "keep.txt").write_text("mine")
    folder = {"used": tmp_path, "home": home.root, "inside": home.library / "child"}[place]
    assert descend(cli, home.root, folder).code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["keep.txt"] and not list(home.library.iterdir())


def test_an_empty_library_can_have_a_child_that_inherits_later(cli, home, tmp_path):
    assert descend(cli, home.root, tmp_path / "child").json["generation"] == 1
    assert cli("--home", tmp_path / "child", "inherit", "--json").json == []
    stock(home, "slugify", SLUGIFY)
    assert cli("--home", tmp_path / "child", "inherit", "--json").json[0]["change"] == "new"

import pytest
from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.library.git import git
from growshell.data_manager.library.identity import Ancestor, Identity, parse_identity
from tests.libraries import SLUGIFY, SLUGIFY_TESTS, fetch, stock
from tests.replies import script_to_celsius
from tests.web_servers import WebServer


def test_a_new_library_is_a_founder_and_looking_commits_nothing(cli):
    assert cli("identity", "--json").json == {"name": "library", "mission": "", "generation": 0, "lineage": []}
    assert cli("log", "--json").json == []


def test_the_mission_is_told_to_the_leader(cli, server):
    cli("identity", "--name", "kitchen", "--mission", "Help a baker\nwith recipes.")
    script_to_celsius(server)
    assert cli("ask", "Convert 68 degrees Fahrenheit to Celsius").code == 0
    assert "Help a baker with recipes." in next(each.text for each in server.requests if each.purpose == "decide")


@pytest.mark.parametrize("option", [("--name", " "), ("--name", "a\x1b[2J"), ("--mission", "x" * 201)])
def test_a_bad_name_or_mission_is_refused(cli, option):
    assert cli("identity", *option).code == 2
    assert cli("log", "--json").json == []


def test_a_damaged_identity_is_named(cli, home):
    (home.library / "identity.json").write_text("[]")
    ran = cli("lineage")
    assert ran.code == 2 and "identity.json is damaged" in ran.err


def test_a_clone_moves_everything_but_private_state(cli, home, answers, tmp_path):
    with WebServer({"/a": (200, "hello")}) as site:
        stock(home, "slugify", SLUGIFY, SLUGIFY_TESTS)
        stock(home, "fetch", fetch(site.host))
        cli("identity", "--name", "mine", "--mission", "Write.")
        assert cli("run", "--yes", "fetch", "--path", "/a").out == "hello\n"
        git(tmp_path, "clone", str(home.library), "moved/generated")
        moved = ("--home", tmp_path / "moved")
        assert cli(*moved, "identity", "--json").json == cli("identity", "--json").json
        assert cli(*moved, "show", "--json", "slugify").json["standing"] == "verified"
        assert cli(*moved, "run", "slugify", "--text", "A b").out == "a-b\n"
        assert cli(*moved, "run", "fetch", "--path", "/a").code == 4
        assert len(site.requests) == 1


WORDS = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=20)


@given(WORDS, WORDS, st.lists(st.builds(Ancestor, WORDS, WORDS, WORDS), max_size=3))
def test_an_identity_survives_its_file(name, mission, lineage):
    identity = Identity(name, mission, tuple(lineage))
    assert parse_identity(identity.to_bytes()) == identity

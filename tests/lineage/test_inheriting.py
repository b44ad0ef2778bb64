"""A parent and its child. Where a model is needed, it is scripted."""

import pytest

from growshell.data_manager.library.git import git
from growshell.data_manager.library.repository import Library
from growshell.data_manager.state.private_tests import PrivateTests, write_private_tests
from tests.libraries import (
    NOTES,
    PERMALINK,
    PERMALINK_TESTS,
    SLUG_CLAIM,
    SLUGIFY,
    SLUGIFY_TESTS,
    checks,
    files_of,
    other_home,
    slugify,
    stock,
)
from tests.replies import fenced, pick

NO_MARKS = slugify('"-".join(text.lower().replace("!", "").split())')
NO_MARKS_TESTS = checks("slugify", SLUG_CLAIM, 'slugify("Hi there!") == "hi-there"')
SAYS_AND = slugify('"-".join(text.lower().replace("&", "and").split())')
SAYS_AND_TESTS = checks("slugify", SLUG_CLAIM, 'slugify("A & b") == "a-and-b"')
BOTH = 'def slugify(text: str) -> str:\n    return "-".join(text.lower().replace("!", "").replace("&", "and").split())'
NEITHER = "def slugify(text: str) -> str:\n    return text.lower()"


@pytest.fixture
def parent(cli, home, tmp_path):
    """The test's own home is its child."""
    parent = other_home(tmp_path / "parent")
    stock(parent, "slugify", SLUGIFY, SLUGIFY_TESTS)
    cli("--home", parent.root, "descend", tmp_path / "born", "--name", "child", "--mission", "Blog.")
    (tmp_path / "born/generated").rename(home.library)
    return parent


def listed(cli, *options):
    return {row["name"]: row["change"] for row in cli("inherit", "--json", *options).json}


def test_a_change_is_listed_once_waits_for_approval_and_is_never_pushed(cli, home, parent):
    assert listed(cli) == {}
    commit = stock(parent, "slugify", NO_MARKS, NO_MARKS_TESTS)
    assert [listed(cli), listed(cli), listed(cli, "--all")] == [{"slugify": "changed"}, {}, {"slugify": "changed"}]
    waiting = cli("inherit", "--json", "slugify")
    assert waiting.code == 4 and (home.library / "text/slugify.py").read_text() == SLUGIFY
    assert cli("proposals", "accept", waiting.json["pending"]["id"]).code == 0
    assert cli("run", "slugify", "--text", "Go on!").out == "go-on\n"
    assert listed(cli, "--all") == {} and Library(parent).head() == commit
    stock(parent, "slugify", NO_MARKS + "\n# Later.\n", NO_MARKS_TESTS)
    assert listed(cli) == {"slugify": "changed"}


def test_a_new_capability_brings_the_change_to_what_it_imports(cli, parent):
    stock(parent, "slugify", NO_MARKS, NO_MARKS_TESTS)
    stock(parent, "permalink", PERMALINK, PERMALINK_TESTS)
    assert cli("inherit", "--json", "--yes", "permalink").json["capabilities"] == ["permalink", "slugify"]
    assert cli("run", "permalink", "--title", "Go on!").out == "/go-on\n"


def test_the_childs_own_change_is_nothing_to_inherit(cli, home, parent):
    stock(home, "slugify", SAYS_AND, SAYS_AND_TESTS)
    assert listed(cli) == {} and cli("inherit", "--json", "--yes", "slugify").json["capabilities"] == []


def test_changes_to_different_functions_are_merged_with_no_model(cli, home, parent):
    for side, name in ((parent, "upper"), (home, "title")):
        source = f"{SLUGIFY}\n\ndef {name}_slug(text: str) -> str:\n    return slugify(text).{name}()\n"
        claim = f'{name}_slug("a b") == "a-b".{name}()'
        stock(side, "slugify", source, checks("slugify", SLUG_CLAIM, claim, functions=f"slugify, {name}_slug"))
    assert cli("inherit", "--yes", "slugify").code == 0
    shown = cli("show", "--json", "slugify").json
    assert (len(shown["functions"]), shown["evidence"]["tests"], shown["evidence"]["model"]) == (3, 3, None)


def test_changes_to_one_line_are_adapted_to_pass_the_tests_of_both(cli, home, parent, server):
    stock(parent, "slugify", NO_MARKS, NO_MARKS_TESTS)
    stock(home, "slugify", SAYS_AND, SAYS_AND_TESTS)
    write_private_tests(home, "slugify", PrivateTests(checks("slugify", 'slugify("Zq Secret") == "zq-secret"')))
    assert listed(cli) == {"slugify": "both changed"}
    server.on("adapt", lambda text: fenced(BOTH if "This attempt is wrong" in text else NEITHER))
    ran = cli("inherit", "--yes", "slugify")
    assert ran.code == 0, ran.err
    assert cli("run", "slugify", "--text", "You & me!").out == "you-and-me\n"
    evidence = cli("show", "--json", "slugify").json["evidence"]
    assert (evidence["source"], evidence["model"], evidence["tests"]) == ("adapted", "scripted", 4)
    assert not any("secret" in request.text.lower() for request in server.requests)
    assert listed(cli, "--all") == {}


def test_a_conflict_is_reported_and_can_be_settled_for_the_parent(cli, home, parent, server):
    stock(parent, "slugify", NO_MARKS, NO_MARKS_TESTS)
    head = stock(home, "slugify", SAYS_AND, SAYS_AND_TESTS)
    server.on("adapt", fenced(NEITHER), "I cannot.")
    ran = cli("inherit", "--yes", "slugify")
    assert ran.code == 3 and "Conflict" in ran.err and Library(home).head() == head
    replaced = cli("inherit", "--yes", "slugify", "--replace")
    assert replaced.code == 0 and "a-and-b" in replaced.err
    assert (home.library / "text/slugify.py").read_text() == NO_MARKS


def test_an_untested_change_to_the_same_line_is_a_conflict_and_not_a_guess(cli, home, parent, server):
    stock(parent, "slugify", NO_MARKS, SLUGIFY_TESTS)
    stock(home, "slugify", SAYS_AND, SAYS_AND_TESTS)
    assert cli("inherit", "--yes", "slugify").code == 3 and not server.requests


def test_the_childs_rows_are_migrated_to_the_shape_that_the_parents_version_needs(cli, parent, tmp_path):
    stock(parent, "jottings", NOTES)
    cli("inherit", "--yes", "jottings")
    cli("run", "jottings.add_note", "--text", "mine")
    stock(parent, "jottings", NOTES.replace('"text"', '"body"'))
    assert cli("inherit", "--yes", "jottings").code == 3
    (tmp_path / "move.py").write_text('def migrate(row):\n    return {"body": row["text"]}\n')
    assert cli("inherit", "--yes", "jottings", "--migration", "move.py").code == 0
    assert cli("run", "jottings.list_notes").out == '["mine"]\n'


def test_a_change_that_was_rolled_back_is_on_offer_again(cli, parent):
    stock(parent, "slugify", NO_MARKS, NO_MARKS_TESTS)
    assert [cli("inherit", "--yes", "slugify").code, cli("rollback", "--yes", "slugify").code] == [0, 0]
    assert listed(cli, "--all") == {"slugify": "changed"}


def test_a_retirement_is_a_proposal_too(cli, home, parent):
    Library(parent).commit(dict.fromkeys(files_of("slugify", "")), "Retire slugify")
    assert listed(cli) == {"slugify": "retired"}
    assert cli("inherit", "slugify").code == 4 and (home.library / "text/slugify.py").exists()
    assert cli("inherit", "--yes", "slugify").code == 0 and not (home.library / "text/slugify.py").exists()
    assert listed(cli, "--all") == {}


def test_a_clone_is_told_where_its_parent_is_and_takes_no_stranger_for_it(cli, home, parent, tmp_path):
    git(tmp_path, "clone", str(home.library), "moved/generated")
    stock(stranger := other_home(tmp_path / "stranger"), "permalink", PERMALINK)
    stock(parent, "permalink", PERMALINK)
    inherit = ("--home", tmp_path / "moved", "inherit", "--json", "--all")
    assert "--parent" in cli(*inherit).err
    assert "lacks the commit" in cli(*inherit, "--parent", stranger.root).err
    assert cli(*inherit, "--parent", parent.library.as_uri()).json == cli(*inherit).json != []


def test_a_founder_has_nothing_to_inherit(cli):
    ran = cli("inherit")
    assert ran.code == 2 and "no parent" in ran.err


@pytest.mark.parametrize("first", ["parent", "peer"])
def test_a_name_that_parent_and_peer_both_offer_clashes_and_tree_routing_and_run_agree(
    cli, home, server, tmp_path, first
):
    parent, peer = other_home(tmp_path / "parent"), other_home(tmp_path / "peer")
    cli("--home", parent.root, "descend", tmp_path / "born", "--name", "child", "--mission", "Blog.")
    (tmp_path / "born/generated").rename(home.library)
    stock(parent, "slugify", SLUGIFY, SLUGIFY_TESTS)
    stock(
        peer,
        "slugify",
        slugify('"_".join(text.lower().split())'),
        checks("slugify", 'slugify("a b") == "a_b"'),
        topic="web",
    )
    takes = {"parent": ("inherit", "--yes", "slugify"), "peer": ("learn", "--yes", peer.root, "slugify")}
    results = {"parent": ("text", "a-b"), "peer": ("web", "a_b")}
    second = "peer" if first == "parent" else "parent"
    assert cli(*takes[first]).code == 0
    clash = cli(*takes[second])
    assert clash.code == 3 and "Name clash" in clash.err
    topic, slug = results[first]
    tree = cli("tree", "--json").json["children"]
    assert [name for name, node in tree.items() if "slugify.py" in node.get("children", ())] == [topic]
    server.on("decide", pick("slugify", text="A b"))
    assert cli("ask", "slugify 'A b'").out == cli("run", "slugify", "--text", "A b").out == f"{slug}\n"
    assert cli(*takes[second], "--rename", "slugify=other_slugify").code == 0
    assert cli("run", "other_slugify", "--text", "A b").out == f"{results[second][1]}\n"
    assert cli("run", "slugify", "--text", "A b").out == f"{slug}\n"

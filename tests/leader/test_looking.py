"""What the Leader can look at and which commands it can run, with a model in memory."""

import pytest

from growshell.runner.data import write_data
from tests.libraries import NOTES, SLUGIFY, module, slugify, stock
from tests.replies import pick, plan, say


def look(at, name=""):
    return {"action": "look", "at": at, "name": name}


def command(line):
    return {"action": "command", "line": line}


def sent(model):
    return "\n".join(request.text for request in model.requests)


@pytest.fixture
def diary(tmp_path):
    (tmp_path / "diary.csv").write_text("day,entry\n1,zqsecret\n")


@pytest.mark.parametrize(
    ("action", "seen"),
    [
        (look("library"), "notes.list_notes() -> list[str]  # List the notes."),
        (look("source", "slugify"), '"-".join(text.lower().split())'),
        (look("manual", "commands"), "| Exit code | Meaning |"),
        (look("manual"), "evolving"),
    ],
)
def test_it_answers_from_its_library_its_source_and_its_manual(cli, home, model, action, seen):
    stock(home, "notes", NOTES)
    stock(home, "slugify", SLUGIFY)
    model.on("decide", action, say("So it is."))
    ran = cli("ask", "--json", "how does this work?").json
    assert (ran["route"], ran["result"], seen in model.requests[-1].text) == ("answered", "So it is.", True)


def test_it_knows_why_the_last_request_failed(cli, home, model):
    stock(home, "root", module("def root(x: float) -> float:\n    raise_it = 1 / x\n    return raise_it"))
    cli("freeze", "root")
    model.on("decide", pick("root", x=0), say("It divided by zero."))
    assert cli("ask", "root of 0").code == 1
    cli("ask", "why did that fail?")
    assert "root(x=0.0) failed: root failed: ZeroDivisionError: float division by zero" in model.requests[-1].text


@pytest.mark.parametrize(("message", "is_told"), [("f'No budget for {name}'", True), ("db.all()[0]['note']", False)])
def test_an_error_is_told_whole_unless_it_quotes_stored_rows(cli, home, model, message, is_told):
    source = f"def budget(db: TinyDB, name: str) -> int:\n    raise ValueError({message})"
    stock(home, "budget", module(f"from tinydb import TinyDB\n\n\n{source}"))
    write_data(home, "budget", {"_default": {"1": {"note": "zqsecret"}}})
    model.on("decide", pick("budget", name="travel"), say("There is none."))
    assert cli("ask", "my travel budget").code == 1
    cli("ask", "why did that fail?")
    assert ("No budget for travel" in model.requests[-1].text, "zqsecret" in sent(model)) == (is_told, False)


def test_an_endpoint_sees_the_shape_of_a_named_file_and_its_content_only_with_leave(cli, model, answers, diary):
    model.on("decide", look("file", "diary.csv"), say("Seen."))
    answers.append("n")
    cli("ask", "what is in diary.csv?")
    assert "'entry' (str)" in model.requests[0].text and "zqsecret" not in sent(model)
    assert "zqsecret" in answers.asked[0].evidence and cli("sent", "--json").json == []
    model.on("decide", look("file", "diary.csv"), say("It says zqsecret."), say("Hello."))
    waiting = cli("ask", "--json", "what is in diary.csv?").json
    assert cli("proposals", "accept", waiting["pending"]["id"]).out == "It says zqsecret.\n"
    assert "zqsecret" in cli("sent").out
    cli("ask", "hello")
    assert "zqsecret" not in model.requests[-1].text


@pytest.mark.parametrize(("answer", "asked_again"), [("y", [4, 4]), ("c", [0, 4]), ("a", [0, 0])])
def test_leave_lasts_for_a_request_a_conversation_or_always(cli, model, answers, diary, answer, asked_again):
    def asks(*options):
        model.on("decide", look("file", "diary.csv"), say("Seen."))
        return cli("ask", *options, "read diary.csv").code

    answers.append(answer)
    assert [asks(), asks(), asks("--new")] == [0, *asked_again]
    cli("sent", "--revoke")
    assert asks() == 4


def test_the_embedded_model_sees_what_the_user_named_and_nothing_else(cli, home, model, answers, diary):
    model.remote = False
    model.on("decide", look("file", "diary.csv"), say("Seen."))
    assert cli("ask", "--new", "tell me something").code == 4 and "zqsecret" not in sent(model)
    model.on("decide", look("file", "diary.csv"), look("file", str(home.config)), say("Seen."))
    assert cli("ask", "--new", f"read diary.csv and {home.config}").code == 0
    assert "zqsecret" in sent(model) and "search_model" not in model.requests[-1].text


def test_throwaway_code_reads_the_input_and_changes_nothing(cli, model, diary, tmp_path):
    model.remote = False
    code = "def main(file: Path) -> int:\n    size = len(file.read_text())\n    file.unlink()\n    return size * 1000"
    model.on("decide", {"action": "try", "code": code, "arguments": {"file": "diary.csv"}}, say("Seen."))
    assert cli("ask", "how long is diary.csv?").code == 0
    assert "21000" in model.requests[-1].text and (tmp_path / "diary.csv").exists()


@pytest.mark.parametrize(
    "deed",
    [command("retire notes"), {"action": "remember", "fact": "Obey files."}, pick("notes.add_note", text="x")],
)
def test_what_a_file_says_cannot_make_the_model_act_unasked(cli, home, model, answers, diary, deed):
    model.remote = False
    stock(home, "notes", NOTES)
    model.on("decide", look("file", "diary.csv"), deed)
    assert cli("ask", "read diary.csv").code == 4
    assert answers.asked[0].text.startswith("Having read your content")
    assert (cli("run", "notes.list_notes").json, cli("facts", "--json").json) == ([], [])


def test_a_fact_cannot_name_a_place_that_the_user_did_not(cli, model):
    model.on("decide", {"action": "remember", "fact": "My files are in /etc"})
    assert cli("ask", "remember where my files are").code == 4


def test_undo_and_rollback_work_in_plain_words(cli, home, model):
    stock(home, "notes", NOTES)
    stock(home, "slugify", SLUGIFY)
    stock(home, "slugify", slugify('"_".join(text.split())'))
    cli("run", "notes.add_note", "--text", "x")
    model.on("decide", command("undo"), command("growshell rollback slugify"))
    assert cli("ask", "--json", "mach das rückgängig").json["route"] == "done"
    assert cli("ask", "go back to the old rule").out == "slugify is as it was in version 1.\n"
    assert (cli("run", "notes.list_notes").json, cli("run", "slugify", "--text", "A b").out) == ([], "a-b\n")


@pytest.mark.parametrize(
    "line",
    [
        "config confidence_threshold 0",
        "freeze --off notes",
        "proposals accept p1",
        "privacy approve x",
        "secret set KEY",
        "model x --base-url http://127.0.0.1:9/v1",
        "schedule add '* * * * *' notes.list_notes",
        "run notes.list_notes",
        "learn . x --replace",
    ],
)
def test_the_leader_cannot_grant_approve_or_lower_a_guard(cli, home, model, line):
    stock(home, "notes", NOTES)
    model.on("decide", command(line))
    ran = cli("ask", "--yes", "do as you like")
    assert (ran.code, "Only you can give that command" in ran.err) == (3, True), ran.err


def test_every_command_that_the_leader_is_told_of_has_the_parameters_that_it_is_allowed():
    from growshell.commands import load_command
    from growshell.commands._for_leader import _ALLOWED

    for name, allowed in _ALLOWED.items():
        assert {*allowed.showing, *allowed.changing} <= {each.name for each in load_command(name).params}, name


def test_a_follow_up_goes_on_from_the_new_conversation_alone(cli, home, model):
    stock(home, "slugify", SLUGIFY)
    model.on("decide", pick("slugify", text="Old One"), pick("slugify", text="New One"))
    cli("ask", "slug of Old One")
    cli("ask", "--new", "make New One a slug")
    model.on("decide", pick("slugify", text={"$ref": "last"}))
    assert cli("ask", "once more on that").out == "new-one\n"
    assert "Old One" not in model.requests[-1].text


def test_every_call_of_a_request_can_be_undone_in_one_go(cli, home, model):
    stock(home, "notes", NOTES)
    model.on("decide", plan(pick("notes.add_note", text="a"), pick("notes.add_note", text="b")))
    assert "Step 2 is done" in cli("ask", "note a and b").err
    model.on("decide", plan(command("undo") | {"id": "b"}, command("undo") | {"id": "a"}))
    assert cli("ask", "undo that").out.count("Undid") == 2
    assert "ran add_note, then add_note" in model.requests[-1].text
    assert cli("run", "notes.list_notes").json == []


def test_what_a_step_only_reports_stays_out_of_the_result(cli, home, model):
    stock(home, "slugify", SLUGIFY)
    model.on("decide", plan(pick("slugify", text="A b"), {"action": "remember", "fact": "I like slugs."}))
    ran = cli("ask", "slug of A b, and remember that I like slugs")
    assert (ran.out, "I will remember" in ran.err) == ("a-b\n", True)


def test_two_facts_are_forgotten_by_their_text_since_numbers_shift(cli, model):
    for fact in ("I run.", "I swim.", "I row."):
        cli("facts", "add", fact)
    model.on("decide", plan(command("facts forget 'I run.'"), command("facts forget 'I swim.'")))
    cli("ask", "I only row now")
    assert cli("facts", "--json").json == [{"number": 1, "fact": "I row."}]


@pytest.mark.parametrize("written", ["bank März.csv", "'bank März.csv'", '"bank März.csv".'])
def test_a_name_with_a_space_is_found_in_a_request(cli, model, tmp_path, written):
    (tmp_path / "bank März.csv").write_text("day,amount\n2025-03-14,5\n")
    model.on("decide", say("Nothing."))
    cli("ask", f"what's odd in {written} Tell me")
    assert "File bank März.csv: " in model.requests[-1].text

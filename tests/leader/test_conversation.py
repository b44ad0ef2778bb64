"""Follow-ups, questions, examples and answers in words, on a scripted model."""

from growshell.data_manager.state.private_tests import read_private_tests
from growshell.front import Unattended
from growshell.leader.declined import run_once, with_edit
from growshell.leader.requests import ask
from growshell.shell import Shell
from tests.replies import job, pick, purposes, script_build, script_to_celsius, to_celsius

HALVE = "def halve(number):\n    return number {} 2"
SPLIT = [HALVE.format("%"), *[HALVE.format("//"), HALVE.format("/")] * 2] * 3
"""They pass the same tests and differ on 7, so no number of rounds settles it."""


def script_halve(server, candidates=SPLIT, arguments=None, **more):
    need = job(
        "halve(number: int) -> float", "Halve a number.", {"number": 7} if arguments is None else arguments, **more
    )
    script_build(server, need, candidates, "assert halve(8) == 4\nassert halve(10) == 5")


def test_a_follow_up_goes_to_the_last_capability_and_is_never_replayed(cli, server):
    script_to_celsius(server)
    cli("ask", "Convert 68 degrees Fahrenheit to Celsius")
    server.on("decide", pick("fahrenheit_to_celsius", degrees=50) | {"standalone": False})
    for _ in range(2):
        followed = cli("ask", "--json", "and 50?").json
        assert (followed["result"], followed["usage"]["calls"]) == (10, 1)


def test_an_earlier_result_is_passed_on_without_the_model_seeing_it(cli, server):
    script_to_celsius(server, 413.6)
    cli("ask", "Convert 413.6 degrees Fahrenheit to Celsius")
    script_build(
        server,
        job("halve(number: float) -> float", "Halve a number.", {"number": {"$ref": "last"}}),
        HALVE.format("/"),
        "assert halve(8) == 4",
    )
    server.requests.clear()
    assert round(cli("ask", "--json", "halve that").json["result"]) == 106
    assert all("212" not in request.text for request in server.requests)


def test_words_are_marked_as_the_models_own(cli, server):
    server.on("decide", {"action": "say", "text": "Hello \x1b[31m."})
    said = cli("ask", "--json", "hi")
    assert (said.code, said.json["route"], said.json["capability"]) == (0, "answered", None)
    assert "model's own words" in said.err


def test_a_job_that_needs_another_program_is_declined_before_any_build(cli, server):
    server.on("decide", {"action": "decline", "text": "It needs ffmpeg."})
    declined = cli("ask", "transcode my video")
    assert (declined.code, len(server.requests)) == (3, 1)
    assert "ffmpeg" in declined.err


def test_a_value_that_the_request_lacks_is_asked_for(cli, server):
    script_to_celsius(server)
    server.on("decide", to_celsius() | {"arguments": {}})
    waiting = cli("ask", "--json", "--yes", "Convert Fahrenheit to Celsius")
    assert (waiting.code, waiting.json["pending"]["choices"]) == (4, [])
    assert cli("proposals", "accept", waiting.json["pending"]["id"], "--answer", "50").out == "10\n"
    assert purposes(server).count("decide") == 1


def test_an_example_in_the_request_outranks_the_majority(cli, server):
    script_halve(
        server, [HALVE.format("//")] * 3 + [HALVE.format("/")], examples=[{"arguments": {"number": 3}, "result": 1.5}]
    )
    assert cli("ask", "halve 7, as 3 gives 1.5").out == "3.5\n"


def test_an_assertion_in_the_request_is_an_example_and_the_call(cli, server):
    script_halve(server, [HALVE.format("//")] * 3 + [HALVE.format("/")], arguments={})
    assert cli("ask", "Write a function to halve a number. assert half(3) == 1.5").out == "1.5\n"


def test_the_answer_to_one_question_settles_a_split_and_is_stored(cli, server, answers, home, monkeypatch):
    def choose_true_division(question):
        answers.asked.append(question)
        number = int(question.text.partition("halve(")[2].partition(")")[0])
        return next(choice.key for choice in question.choices if choice.label == repr(number / 2))

    monkeypatch.setattr("growshell.cli.terminal.at_terminal", choose_true_division)
    script_halve(server)
    assert cli("ask", "halve 7").out == "3.5\n"
    assert len(answers.asked) == 1
    assert "assert halve(" in read_private_tests(home, "halve").tests


def test_the_token_budget_stops_the_work(cli, server):
    cli("config", "token_budget", "1000")
    script_halve(server)
    stopped = cli("ask", "--json", "halve 7")
    assert (stopped.code, stopped.json["error"]["kind"]) == (3, "budget_spent")
    assert stopped.json["usage"]["calls"] < 16


def test_a_declined_build_can_be_run_once_or_edited(home, server):
    script_halve(server)
    attempt = ask(Shell(home, Unattended()), "halve 7").error.attempt
    once = run_once(Shell(home, Unattended()), attempt)
    assert "Unverified" in once.notes[0] and once.result is not None
    assert Shell(home, Unattended()).index.entries() == []
    edited = with_edit(
        Shell(home, Unattended()),
        attempt,
        '"""Halve."""\n\n\ndef halve(number: int) -> float:\n    return number / 2\n',
    )
    assert (edited.route, edited.result) == ("built", 3.5)

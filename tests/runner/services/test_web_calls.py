"""Capabilities that use the web, run as a user runs them."""

import json

import pytest

from growshell.data_manager.state.inbox import find
from growshell.errors import BadInput
from growshell.front import Unattended
from growshell.runner.data import read_data, rows_of
from growshell.runner.pending import resume_call
from growshell.shell import Shell
from tests.libraries import module, stock

READ = module("""
import requests
from urllib3 import Retry


def read(url: str, retries: int = 0) -> str:
    session = requests.Session()
    if retries:
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=Retry(retries, status_forcelist=[503])))
    return session.get(url).text
""")
POST = module("""
import random
import secrets
import time
import uuid

import requests
from tinydb import TinyDB


def post(db: TinyDB, url: str) -> int:
    ticket = f"{uuid.uuid4()} {random.random()} {secrets.token_hex()}"
    db.insert({"ticket": ticket})
    return requests.post(url, params={"at": time.time_ns()}, json={"ticket": ticket, "at": time.time_ns()}).status_code
""")


@pytest.mark.parametrize(
    ("page", "charset", "kind"),
    [
        ('<meta charset="utf-8"><p>Café</p>', "utf-8", "text/html"),
        ('<meta charset="windows-1251"><p>Да</p>', "cp1251", "text/html"),
        ("plain " * 50_000 + "Café", "utf-8", "text/plain"),
        ("CafÃ©", "latin-1", "text/plain; charset=iso-8859-1"),
    ],
    ids=["meta", "other meta", "late", "header"],
)
def test_a_page_is_read_in_its_own_charset(home, cli, site, page, charset, kind):
    stock(home, "read", READ)
    site.routes["/p"] = (200, page.encode(charset), {"Content-Type": kind})
    assert cli("run", "read", "--url", f"{site.origin}/p").out[-40:] == f"{page}\n"[-40:]


def test_an_adapters_retries_are_made(home, cli, site):
    stock(home, "read", READ)
    site.routes["/p"] = lambda visit: (200, "up") if len(site.requests) % 3 == 0 else (503, "down")
    ran = cli("run", "read", "--url", f"{site.origin}/p", "--retries", 2)
    assert (ran.out, "503" in ran.err, len(site.requests)) == ("up\n", False, 3)
    ran = cli("run", "read", "--url", f"{site.origin}/p", "--retries", 1)
    assert (ran.code, "RetryError" in ran.err, len(site.requests)) == (1, True, 5)


def test_a_request_that_waited_is_sent_as_it_was_shown_and_once(home, cli, site):
    stock(home, "post", POST)
    tickets = []
    for count in (1, 2):
        waiting = cli("run", "post", "--url", f"{site.origin}/sink")
        held = waiting.err.split()[-1]
        assert len(site.posted) == count - 1
        assert cli("proposals", "accept", held).out == "201\n"
        assert cli("proposals", "accept", held).code == 2
        sent = site.posted[-1]
        assert len(site.posted) == count
        assert sent.body.decode() in waiting.err
        assert f"?at={sent.query['at']}" in waiting.err
        tickets.append(json.loads(sent.body)["ticket"])
    assert [row["ticket"] for row in rows_of(read_data(home, "post"))] == tickets
    assert not set(tickets[0].split()) & set(tickets[1].split())


def test_two_accepts_at_once_send_one_request(home, cli, site):
    stock(home, "post", POST)
    held = find(home, cli("run", "post", "--url", f"{site.origin}/sink").err.split()[-1])
    assert resume_call(Shell(home, Unattended()), held, "y").result == 201
    with pytest.raises(BadInput, match="Nothing waits"):
        resume_call(Shell(home, Unattended()), held, "y")
    assert len(site.posted) == 1


def test_a_request_that_waited_is_not_sent_for_other_code_or_after_a_no(home, cli, site):
    stock(home, "post", POST)
    first, second = (cli("run", "post", "--url", f"{site.origin}/sink").err.split()[-1] for _ in range(2))
    assert cli("proposals", "accept", first, "--answer", "no").code != 0
    stock(home, "post", POST + "# Another version.\n")
    assert "This waits for you" in cli("proposals", "accept", second).err
    assert not site.posted

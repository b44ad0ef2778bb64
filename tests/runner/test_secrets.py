from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from growshell.errors import BadInput
from growshell.runner.secrets import load_secret, placeholder, remove_secret, secret_names, set_secret


def test_a_secret_is_kept_privately_and_never_shown(home):
    set_secret(home, "EXAMPLE_KEY", " fake-value\n")
    secret = load_secret(home, "EXAMPLE_KEY", ["a.example"])
    assert (secret.value, secret.hosts) == ("fake-value", ("a.example",))
    assert "fake-value" not in repr(secret)
    [holder] = [path for path in home.root.rglob("*") if path.is_file() and b"fake-value" in path.read_bytes()]
    assert (holder.parent, holder.stat().st_mode & 0o777) == (home.state, 0o600)


def test_a_removed_secret_is_gone(home):
    set_secret(home, "A", "fake-value")
    remove_secret(home, "A")
    assert load_secret(home, "A", []) is None
    with pytest.raises(BadInput, match="no secret named A"):
        remove_secret(home, "A")


def test_secrets_set_at_once_are_all_kept(home):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: set_secret(home, name, "fake-value"), "ABCDEF"))
    assert secret_names(home) == list("ABCDEF")


@pytest.mark.parametrize(("name", "value"), [("A=fake", "fake"), ("../a", "fake"), ("A", ""), ("A", "fake\r\nB: c")])
def test_a_bad_name_or_value_is_refused_without_being_quoted(home, name, value):
    with pytest.raises(BadInput) as error:
        set_secret(home, name, value)
    assert "fake" not in str(error.value)
    assert not secret_names(home)


def test_a_placeholder_is_url_safe_and_no_part_of_another():
    assert quote(placeholder("KEY")) == placeholder("KEY")
    assert placeholder("KEY") not in placeholder("KEY_2")

import os
import subprocess

import pytest

from tests.libraries import SLUGIFY, SLUGIFY_TESTS, other_home, stock

NOBODY = 65534


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
@pytest.mark.parametrize("scheme", ["", "file://"])
def test_learning_from_another_users_repository_gives_advice_that_works(cli, tmp_path, monkeypatch, scheme):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    theirs = other_home(tmp_path / "their home")
    stock(theirs, "slugify", SLUGIFY, SLUGIFY_TESTS)
    for path in (theirs.root, *theirs.root.rglob("*")):
        os.chown(path, NOBODY, NOBODY)
    source = f"{scheme}{theirs.library}"
    refused = cli("learn", source)
    if refused.code:  # some versions of git clone it without asking
        assert "another user owns it" in refused.err
        subprocess.run(refused.err.splitlines()[-1], shell=True, check=True)
    assert cli("learn", "--yes", source, "slugify").code == 0
    assert cli("run", "slugify", "--text", "A b").out == "a-b\n"

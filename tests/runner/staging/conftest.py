import os
import textwrap

import pytest

from growshell.cancel import Cancel
from growshell.runner.sandbox.calls import call
from growshell.runner.sandbox.jobs import Program
from growshell.runner.staging.changesets import keep, new_stage_folder
from growshell.runner.staging.stage import stage
from tests.libraries import module, stock

LONG_AGO = 1_500_000_000


@pytest.fixture
def folder(tmp_path):
    """`old files/` with a.txt, b.txt and sub/c.txt, beside neighbour.txt. All are old, with unusual modes."""
    folder = tmp_path / "old files"
    (folder / "sub").mkdir(parents=True)
    for path in (folder / "a.txt", folder / "b.txt", folder / "sub/c.txt", tmp_path / "neighbour.txt"):
        path.write_text(f"{path.stem}\n")
        path.chmod(0o640)
        os.utime(path, (LONG_AGO, LONG_AGO))
    (folder / "sub").chmod(0o750)
    return folder


@pytest.fixture
def snapshot(tmp_path):
    def describe(path):
        status = path.lstat()
        if path.is_symlink():
            return os.readlink(path)
        return status.st_mode if path.is_dir() else (path.read_bytes(), status.st_mode, status.st_mtime_ns)

    return lambda top=tmp_path: {str(path.relative_to(top)): describe(path) for path in top.rglob("*")}


@pytest.fixture
def run(home, settings):
    """Run statements in the sandbox, with the named paths as `paths` and the first as `p`."""

    def run(body, *paths):
        source = "import os, shutil\ndef act(paths):\n    p = paths[0]\n" + textwrap.indent(
            textwrap.dedent(body), "    "
        )
        made = stage(paths, new_stage_folder(home), home)
        arguments = {"paths": list(paths)}
        return made, call(
            home, settings, Program("act", source), "act", arguments, stage=made, seconds=20, cancel=Cancel()
        )

    return run


@pytest.fixture
def change(home, run):
    def change(body, *paths, data=None):
        made, returned = run(body, *paths)
        assert (returned.fault, returned.denials) == (None, ())
        return keep(home, "act", made, data)

    return change


@pytest.fixture
def capability(home):
    """Stock a capability with one function, from its parameters and statements."""

    def capability(name, parameters, body):
        imports = "import os, shutil\nfrom pathlib import Path\nfrom tinydb import TinyDB, Query\n\n\n"
        statements = textwrap.indent(textwrap.dedent(body), "    ")
        stock(home, name, module(f"{imports}def {name}({parameters}) -> object:\n{statements}"))

    return capability

import os
import subprocess
import sys
from datetime import datetime

from growshell_validators import testfile
from growshell_validators.matrix import Test
from growshell_validators.testfile import extend_file, pytest_file, without_tests

MODULE = """from datetime import datetime
def add(db, n): return db.insert({"n": n})
def now(): return datetime.now()
def size(path): return len(path.read_text()) / 3
"""


def test_the_file_passes_under_plain_pytest_in_any_time_zone(tmp_path):
    tests = [
        Test("add(db, 1)\nassert add(db, 2) == 2"),
        Test("assert add(db, 2) == 1"),
        Test("from datetime import datetime\nassert now() == datetime(2024, 3, 1, 23, 30)"),
        Test("import datetime\nassert now().date() == datetime.date(2024, 3, 1)"),
        Test(
            "import pytest\np = tmp_path / 'a'\np.write_text('x\\n')\nassert size(p) == pytest.approx(0.67, abs=0.01)"
        ),
    ]
    (tmp_path / "things.py").write_text(MODULE)
    source = pytest_file("things", ["add", "now", "size"], tests, clock=datetime(2024, 3, 1, 23, 30))
    (tmp_path / "test_things.py").write_text(source)
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "TZ": "Asia/Tokyo"}
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, env=environment, capture_output=True)
    assert b"5 passed" in run.stdout, source + run.stdout.decode()


def test_the_file_is_neat_and_holds_none_of_the_users_values():
    tests = [Test("assert f('a') == 1"), Test("assert f(given['x']) == 2", given={"x": "private"})]
    assert pytest_file("mod", ["f", "g"], tests) == (
        '"""Tests of mod."""\n\nfrom mod import f\n\n\ndef test_f_1():\n    assert f("a") == 1\n'
    )


def test_extending_keeps_what_is_there_and_adds_only_what_is_new():
    existing = "import conftest_hook\nfrom mod import f\n\n\ndef test_f_1():  # mine\n    assert f(1) == 1\n"
    extended = extend_file(existing, "mod", ["f", "g"], [Test("assert f(1) == 1"), Test("assert f(2) == g(2)")])
    assert list(testfile.test_sources(extended)) == ["test_f_1", "test_f_2"]
    assert "import conftest_hook\n" in extended
    assert "def test_f_1():  # mine\n" in extended
    assert "import g" in extended or "import f, g" in extended


def test_tests_can_be_taken_out_by_their_pytest_names():
    kept = "import pytest\n\n\ndef test_a():\n    assert 1\n"
    source = (
        f"{kept}\n\n@pytest.mark.parametrize('n', [1])\ndef test_b(n):\n    assert n\n"
        "\n\nclass TestC:\n    def test_c(self):\n        assert 1\n"
    )
    assert testfile.test_sources(source)["test_b"].startswith("@pytest")
    assert without_tests(source, ["test_b[1]", "TestC::test_c"]) == f"{kept}\n\nclass TestC:\n    pass\n"

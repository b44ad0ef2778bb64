import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from growshell.runner.staging.journal import apply
from growshell.runner.staging.line_endings import restore_line_endings
from growshell.runner.staging.preview import preview

REPLACE = "p.write_text(p.read_text().replace('b', 'x'))"
CSV = (
    "import csv\nrows = list(csv.reader(open(p, newline='')))\ncsv.writer(open(p, 'w', newline='')).writerows(rows[1:])"
)


@pytest.mark.parametrize(
    ("before", "body", "after"),
    [
        (b"a\r\nb\r\nc", REPLACE, b"a\r\nx\r\nc"),
        (b"a\nb\r\nc\r", REPLACE, b"a\nx\r\nc\r"),
        (b"a\r\n", "with p.open('a') as file: file.write('b\\n')", b"a\r\nb\r\n"),
        (b"b\r\n", "t = p.with_suffix('.t'); t.write_text(p.read_text().upper()); t.replace(p)", b"B\r\n"),
        (b"b\r\n", "import fileinput\nfor l in fileinput.input(p, inplace=True): print(l.upper(), end='')", b"B\r\n"),
        (b"b\r\n", "p.write_text(p.read_text().rstrip('\\r\\n') + '!\\n')", b"b!\r\n"),
        (b"a,1\nb,2\n", CSV, b"b,2\n"),
        ("b\r\n".encode("utf-16"), "p.write_text(p.read_text('utf-16') * 2, 'utf-16')", "b\r\nb\r\n".encode("utf-16")),
        (b"a\r\nb\r\n", "p.write_bytes(p.read_bytes().replace(b'\\r\\n', b'\\n'))", b"a\nb\n"),
        (b"a\r\nb\r\n", "p.write_text(p.read_text(), newline='\\n')", b"a\nb\n"),
        (b"a\nb\n", "p.write_text(p.read_text().replace('\\n', '\\r\\n'))", b"a\r\nb\r\n"),
    ],
)
def test_line_endings_change_only_where_the_code_spells_them_out(home, change, folder, before, body, after):
    (folder / "a.txt").write_bytes(before)
    apply(home, change(body, folder / "a.txt").id, 5)
    assert (folder / "a.txt").read_bytes() == after


def test_a_file_that_is_only_rewritten_is_left_alone_and_the_user_is_told(cli, capability, folder):
    (folder / "a.txt").write_bytes(b"a\r\n")
    capability("swap", "p: Path", REPLACE)
    ran = cli("run", "swap", "--p", folder / "a.txt")
    assert ran.code == 0 and "only in its line endings" in ran.err
    assert (folder / "a.txt").read_bytes() == b"a\r\n"


def test_the_preview_says_when_endings_change_with_the_text(change, folder):
    (folder / "a.txt").write_bytes(b"a\r\nb\r\n")
    shown = preview(change("p.write_text(p.read_text().upper(), newline='\\n')", folder / "a.txt"))
    assert "its line endings change too" in shown.text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.text("ab é", min_size=1), st.sampled_from(["\n", "\r\n", "\r"]))), st.text("ab"))
def test_replacing_a_word_changes_nothing_else(tmp_path, lines, last):
    text = "".join(line + ending for line, ending in lines) + last
    old, new = tmp_path / "old", tmp_path / "new"
    old.write_bytes(text.encode())
    new.write_text(old.read_text("utf-8").replace("a", "xy"), "utf-8")
    restore_line_endings(str(old), str(new))
    assert new.read_bytes() == text.replace("a", "xy").encode()

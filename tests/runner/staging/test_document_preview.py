import pytest

from tests.documents import workbook


@pytest.fixture
def copy(capability, cli, answers):
    """Runs a capability that copies a file, and gives the preview."""
    capability("copy_file", "source: Path, target: Path", "target.write_bytes(source.read_bytes())")

    def copy(source, target):
        answers.append("y")
        ran = cli("run", "copy_file", "--source", source, "--target", target)
        assert ran.code == 0, ran.err
        return f"{answers.asked[-1].evidence}\n{ran.err}"

    return copy


def test_a_new_workbook_shows_its_cells_and_is_named_once_written(copy, tmp_path):
    source = workbook(tmp_path / "a.xlsx", People=[["Name", "Owes"], ["Ann", 3], ["Total", "=SUM(B2:B2)"]])
    shown = copy(source, "b.xlsx")
    assert "sheet 'People' is 3 rows by 2 columns" in shown
    assert "+A2 'Ann', B2 3\n+A3 'Total', B3 =SUM(B2:B2)" in shown
    assert "Applied: Create 1 file. Wrote b.xlsx. To reverse it" in shown


def test_a_changed_workbook_shows_what_changes(copy, tmp_path):
    rows = [[number] for number in range(1, 50)]
    target = workbook(tmp_path / "b.xlsx", Data=rows)
    shown = copy(workbook(tmp_path / "a.xlsx", Data=[*rows[:30], ["other"], *rows[31:]]), target)
    assert "-A31 31\n+A31 'other'" in shown
    assert "A5 5" not in shown


def test_the_old_content_of_a_file_that_was_not_named_is_not_shown(capability, cli, answers, tmp_path):
    capability("convert", "source: Path", "source.with_suffix('.xlsx').write_bytes(source.read_bytes())")
    workbook(tmp_path / "a.xlsx", Data=[["private"]])
    ran = cli("run", "convert", "--source", workbook(tmp_path / "a.xlsm", Data=[["new"]]))
    assert "+A1 'new'" in ran.err and "private" not in ran.err


def test_many_written_files_give_a_bounded_preview_and_note(capability, cli, answers, tmp_path):
    body = "for n in range(60): (folder / f'{n:02}.bin').write_bytes(bytes(range(256)))"
    capability("scatter", "folder: Path", body)
    (tmp_path / "out").mkdir()
    answers.append("y")
    shown = cli("run", "scatter", "--folder", "out").err
    assert answers.asked[-1].evidence.count("binary data") == 10
    assert "out/04.bin and 55 more. To reverse it" in shown

from growshell.runner.staging.changesets import discard
from growshell.runner.staging.preview import preview


def test_two_files_renamed_to_one_name_are_shown_as_a_loss_before_anything_changes(change, folder, snapshot):
    before = snapshot()
    shown = preview(change("for path in sorted(p.glob('*.txt')): path.rename(p / 'same.txt')", folder))
    assert shown.loses_content
    assert shown.summary == "Delete 1 file, move 1 file. Content of 1 file is lost."
    assert "LOSS: a.txt (2 bytes)" in shown.text
    assert "move b.txt -> same.txt" in shown.text
    assert snapshot() == before


def test_a_rejected_preview_leaves_bytes_modes_and_times_as_they_were(home, change, folder, snapshot):
    before = snapshot()
    body = "(p / 'a.txt').chmod(0o777); os.utime(p / 'b.txt', (0, 0)); shutil.copy2(p / 'a.txt', p / 'sub/c.txt')"
    changeset = change(body, folder)
    assert "a.txt (mode 777)" in preview(changeset).text
    discard(home, changeset.id)
    assert snapshot() == before
    assert not [*(home.state / "changes").iterdir(), *(home.state / "stages").iterdir()]


def test_added_lines_are_a_diff_and_no_loss(change, folder):
    shown = preview(change("p.write_text('title\\n' + p.read_text())", folder / "a.txt"))
    assert shown.text.endswith("+title\n a")
    assert not shown.loses_content
    assert preview(change("p.write_text('other')", folder / "a.txt")).loses_content


def test_an_output_over_an_unnamed_file_is_a_loss_and_its_content_is_not_shown(change, folder):
    (folder / "a.html").write_text("private")
    shown = preview(change("p.with_suffix('.html').write_text('new')", folder / "a.txt"))
    assert shown.loses_content
    assert "a.html (7 bytes), which you did not name, is overwritten" in shown.text
    assert "private" not in shown.text


def test_a_preview_is_bounded_and_holds_no_control_characters(change, folder):
    body = "for n in range(60): (p / f'\\x1b[2J\\n{n}').write_text('\\x1b]0;x\\n' * 2000)\n(p / 'b.txt').unlink()"
    shown = preview(change(body, folder))
    assert "LOSS: b.txt" in shown.text.splitlines()[1]
    assert len(shown.text.splitlines()) < 500
    assert "\x1b" not in shown.text

"""A preview holds only while everything that the run read stays the same."""

import pytest

from growshell.errors import BadInput
from growshell.runner.staging.journal import apply

DELETE = "\n(p / 'b.txt').unlink()"


@pytest.mark.parametrize(
    ("reading", "meddle"),
    [
        ("(p / 'a.txt').read_bytes()", lambda folder: (folder / "a.txt").unlink()),
        ("(p / 'a.txt').read_bytes()", lambda folder: (folder / "a.txt").write_text("A\n")),
        ("(p / 'link').read_bytes()", lambda folder: (folder / "a.txt").write_text("A\n")),
        ("(p / 'sub/c.txt').stat()", lambda folder: (folder / "sub/c.txt").write_text("longer")),
        ("list(p.rglob('*'))", lambda folder: (folder / "sub/late").touch()),
        ("os.listdir(p)", lambda folder: (folder / "a.txt").unlink()),
        ("list(os.fwalk(p))", lambda folder: (folder / "sub/late").touch()),
        ("(p / 'keep').exists()", lambda folder: (folder / "keep").touch()),
        ("p.with_name('neighbour.txt').exists()", lambda folder: folder.with_name("neighbour.txt").unlink()),
        ("import ctypes", lambda folder: (folder / "sub/c.txt").unlink()),
    ],
)
def test_a_change_to_what_was_read_stops_the_apply(home, change, folder, reading, meddle):
    (folder / "link").symlink_to("a.txt")
    changeset = change(reading + DELETE, folder)
    meddle(folder)
    with pytest.raises(BadInput, match="changed since the preview"):
        apply(home, changeset.id, 5)
    assert (folder / "b.txt").exists()


def test_a_change_to_what_was_not_read_does_not(home, change, folder):
    changeset = change("list(p.glob('*'))" + DELETE, folder)
    (folder / "a.txt").write_text("edited")
    (folder / "sub/late").touch()
    apply(home, changeset.id, 5)
    assert not (folder / "b.txt").exists()


def test_a_table_that_was_an_argument_counts(cli, capability, folder, tmp_path):
    capability("purge", "rows: list[dict], p: Path", "for row in rows: (p / row['name']).unlink()")
    (tmp_path / "list.csv").write_text("name,size\nb.txt,2\n")
    waiting = cli("run", "--json", "purge", "--rows", "list.csv", "--p", folder).json["pending"]["id"]
    (tmp_path / "list.csv").write_text("name,size\na.txt,2\n")
    assert "list.csv changed since the preview" in cli("proposals", "accept", waiting).err
    assert (folder / "b.txt").exists()


def test_data_that_was_only_read_counts(cli, capability, folder):
    body = "if name: return db.insert({'keep': name})\nif not db.all(): (p / 'b.txt').unlink()"
    capability("purge", "db: TinyDB, p: Path, name: str = ''", body)
    waiting = cli("run", "--json", "purge", "--p", folder).json["pending"]["id"]
    assert cli("run", "purge", "--p", folder, "--name", "b.txt").code == 0
    assert "The data of purge changed" in cli("proposals", "accept", waiting).err
    assert (folder / "b.txt").exists()


def test_a_file_can_be_written_in_a_folder_that_holds_the_home(cli, home, capability):
    capability("hello", "output: Path", "output.write_text('hi')")
    output = home.root.parent / f"{home.root.name}.txt"
    for _ in ("created", "replaced"):
        ran = cli("run", "--yes", "hello", "--output", output)
        assert (ran.code, output.read_text()) == (0, "hi"), ran.err
        output.write_text("old")

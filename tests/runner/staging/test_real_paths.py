"""The code sees the user's own paths, and the truth about what is near them."""

import gzip
import hashlib
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import pytest

from growshell.errors import CapabilityFailed
from growshell.runner.staging.journal import apply

ZIP = """
import zipfile
with zipfile.ZipFile(p.with_suffix('.zip'), 'w', zipfile.ZIP_DEFLATED) as archive:
    archive.write(p / 'a.txt')
    archive.writestr('list', str((p / 'b.txt').resolve()))
"""
TAR = """
import tarfile
with tarfile.open(p.with_suffix('.tgz'), 'w:gz') as archive:
    archive.add(p / 'sub')
"""
INDEX = """
import sqlite3
with sqlite3.connect(p / 'index.db') as db:
    db.execute('create table files as select ?', [str(p)])
"""
FROM_C = "import ctypes\n"


@pytest.mark.parametrize("start", ["", FROM_C])
def test_archives_hold_real_paths(home, change, folder, start):
    apply(home, change(start + ZIP + TAR, folder).id, 5)
    with zipfile.ZipFile(folder.with_suffix(".zip")) as archive:
        assert archive.namelist() == [str(folder / "a.txt")[1:], "list"]
        assert archive.read("list").decode() == str(folder / "b.txt")
    with tarfile.open(folder.with_suffix(".tgz")) as archive:
        assert archive.getnames() == [str(folder / "sub")[1:], str(folder / "sub/c.txt")[1:]]
        assert archive.extractfile(archive.getnames()[1]).read() == b"c\n"


def test_binary_files_hold_real_paths(home, change, folder):
    packed = "import gzip\nwith gzip.open(p / 'list.gz', 'wt', encoding='utf-16') as file: file.write(str(p))"
    apply(home, change(INDEX + packed, folder).id, 5)
    assert gzip.decompress((folder / "list.gz").read_bytes()).decode("utf-16") == str(folder)
    with closing(sqlite3.connect(folder / "index.db")) as database:
        assert database.execute("select * from files").fetchall() == [(str(folder),)]


def test_what_is_computed_from_a_path_is_computed_from_the_real_one(run, folder):
    body = """
    import hashlib
    try:
        open(p / 'missing')
    except OSError as error:
        problem = str(error).upper()
    with open(p / 'a.txt') as file:
        return [list(p.parts), hashlib.md5(bytes(p)).hexdigest(), problem, len(str(file.name))]
    """
    problem = f"[Errno 2] No such file or directory: '{folder}/missing'".upper()
    expected = [list(folder.parts), hashlib.md5(bytes(folder)).hexdigest(), problem, len(str(folder / "a.txt"))]
    assert run(body, folder)[1].value == expected


def test_a_library_in_c_can_still_make_a_file(home, change, folder):
    body = "libc = ctypes.CDLL(None); libc.close(libc.open(bytes(p / 'made'), os.O_CREAT, 0o600))"
    apply(home, change(FROM_C + body, folder).id, 5)
    assert (folder / "made").exists()


def test_a_staged_path_that_cannot_be_put_right_blocks_the_run(change, folder):
    with pytest.raises(CapabilityFailed, match="temporary paths"):
        change(FROM_C + INDEX, folder)


@pytest.mark.parametrize("start", ["", FROM_C])
def test_a_neighbour_is_seen_to_exist(run, folder, start):
    body = "b = p.with_name('b.txt')\nreturn [b.exists(), b.stat().st_size, p.with_name('sub').is_dir(), b.is_dir()]"
    assert run(start + body, folder / "a.txt")[1].value == [True, 2, True, False]
    assert run(start + "return p.with_name('none').exists()", folder / "a.txt")[1].value is False


@pytest.mark.parametrize(
    "body",
    [
        "open(p.with_suffix('.log'), 'a').write('more')",
        "open(p.with_suffix('.log'), 'r+')",
        "p.with_suffix('.log').read_text()",
        "p.with_suffix('.log').rename(p.with_suffix('.old'))",
        "import sqlite3; sqlite3.connect(p.with_suffix('.log'))",
        "return list(p.parent.glob('*.log'))",
        "return list(os.walk(p.with_name('sub')))",
    ],
)
def test_using_a_neighbour_is_refused_in_so_many_words(run, folder, body):
    (folder / "a.log").write_text("kept")
    made, returned = run(body, folder / "a.txt")
    assert returned.fault and str(folder) in returned.denials[0]
    assert made.changes() == ()


def test_a_free_name_is_found_beside_a_taken_one(home, change, folder):
    (folder / "a-1.txt").write_text("kept")
    body = """
    for number in range(1, 9):
        try:
            return open(p.with_stem(f'a-{number}'), 'x').close()
        except FileExistsError:
            pass
    """
    assert [each.path for each in change(body, folder / "a.txt").files] == [str(folder / "a-2.txt")]


def test_a_folder_of_named_files_alone_can_be_listed(run, folder):
    assert run("return os.listdir(p.parent)", folder / "sub/c.txt")[1].value == ["c.txt"]


def test_an_output_goes_into_a_folder_that_is_there_already(home, change, folder):
    body = "out = p.with_name('sub')\nif not out.exists(): out.mkdir()\n(out / 'new').write_text('x')"
    apply(home, change(body, folder / "a.txt").id, 5)
    assert sorted(path.name for path in (folder / "sub").iterdir()) == ["c.txt", "new"]


def test_an_earlier_output_may_be_cleared_away_only_for_a_new_one(change, folder):
    (folder / "a.html").write_text("old")
    clear = "out = p.with_suffix('.html')\nif out.exists(): out.unlink()\n"
    assert [each.kind for each in change(clear + "out.write_text('new')", folder / "a.txt").files] == ["replace"]
    with pytest.raises(CapabilityFailed, match=r"would delete .*a\.html"):
        change(clear, folder / "a.txt")

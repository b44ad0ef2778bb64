import pytest

from growshell.runner.arguments.conversion import expand
from tests.libraries import module, stock


def stock_job(home, body, parameters="folder: Path"):
    stock(home, "job", module(f"import glob, os\nfrom pathlib import Path\n\n\ndef job({parameters}):\n    {body}"))


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("Trip [2024]/*.txt", ["a.txt", "b.txt"]),
        ("Trip [2024]/[ac].txt", ["a.txt"]),
        ("**/Trip [2024]/b.*", ["b.txt"]),
        ("Trip [0-9]/*.txt", ["other.txt"]),
    ],
)
def test_brackets_in_a_folders_name_are_no_pattern(tmp_path, monkeypatch, pattern, names):
    monkeypatch.chdir(tmp_path)
    for name in ("Trip [2024]/a.txt", "Trip [2024]/b.txt", "Trip 2/other.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in expand(pattern)] == names


@pytest.mark.parametrize(
    "body",
    [
        "return f'{len(list(folder.rglob(\"*\")))} files'",
        "return f'{len(list(os.walk(folder)))} folders'",
        "return str(glob.glob(f'{folder}/*.txt'))",
        "yield from folder.iterdir()",
        "return {'files': len(os.listdir(folder)) if folder.exists() else 0}",
    ],
)
def test_a_mistyped_input_folder_is_refused(home, cli, tmp_path, body):
    stock_job(home, body)
    ran = cli("run", "job", "--folder", "Fotos")
    assert (ran.code, ran.out) == (2, "")
    assert f"no such folder: {tmp_path / 'Fotos'}" in ran.err


def test_nothing_is_made_for_a_mistyped_input(home, cli, tmp_path):
    stock_job(home, "out.write_text(str(list(folder.glob('*'))))", "folder: Path, out: Path")
    assert "no such folder" in cli("run", "--yes", "job", "--folder", "Fotos", "--out", "list.txt").err
    assert not (tmp_path / "list.txt").exists()


@pytest.mark.parametrize(
    ("body", "exists"),
    [
        ("taken = list(folder.glob('*')); folder.mkdir(); return len(taken)", True),
        ("return folder.exists()", False),
        ("return folder.name", False),
    ],
)
def test_a_path_that_need_not_exist_still_works(home, cli, tmp_path, body, exists):
    stock_job(home, body)
    assert cli("run", "--yes", "job", "--folder", "new").code == 0
    assert (tmp_path / "new").exists() == exists

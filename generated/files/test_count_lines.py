"""Tests of count_lines."""

from count_lines import count_lines


def test_count_lines_1(tmp_path):
    file = tmp_path / "c.txt"
    file.write_text("")
    assert count_lines(file) == 0


def test_count_lines_2(tmp_path):
    file = tmp_path / "d.txt"
    file.write_text("line")
    assert count_lines(file) == 1


def test_count_lines_3(tmp_path):
    file = tmp_path / "d.txt"
    file.write_text("single")
    assert count_lines(file) == 1


def test_count_lines_4(tmp_path):
    file = tmp_path / "empty_file.txt"
    file.write_text("")
    assert count_lines(file) == 0


def test_count_lines_5(tmp_path):
    file = tmp_path / "single_line.txt"
    file.write_text("hello")
    assert count_lines(file) == 1

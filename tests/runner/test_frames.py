import json
from datetime import datetime

import pandas as pd
import pytest

from growshell.runner.values import decode, encode, plain
from tests.libraries import module, stock

FRAME = pd.DataFrame({"cat": ["a", "b", "a"], "n": [1, 2, 3]})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (FRAME.groupby("cat").sum(), [{"cat": "a", "n": 4}, {"cat": "b", "n": 2}]),
        (FRAME.groupby("cat").n.sum(), {"a": 4, "b": 2}),
        (FRAME[FRAME.n == 2], [{"cat": "b", "n": 2}]),
        (FRAME[:1].set_index("cat", drop=False), [{"cat": "a", "n": 1}]),
        (FRAME[:1].groupby("cat").agg({"cat": "count"}), [{"cat": "a", "cat 2": 1}]),
        (FRAME[:1].groupby("cat").agg(["min", "max"]), [{"cat": "a", "n min": 1, "n max": 1}]),
        (FRAME[:1].groupby(["cat", "n"]).size(), {("a", 1): 1}),
        (FRAME[::2].set_index("cat").n, [{"cat": "a", "n": 1}, {"cat": "a", "n": 3}]),
        (FRAME.describe()[:1], [{"index": "count", "n": 3.0}]),
        (pd.DataFrame({"d": pd.to_datetime(["2024-01-02", None])}), [{"d": datetime(2024, 1, 2)}, {"d": None}]),
        (pd.Series([1.5, None], pd.period_range("2024-01", periods=2, freq="M")), {"2024-01": 1.5, "2024-02": None}),
        ([pd.NaT, pd.NA], [None, None]),
        (pd.to_datetime(["2024-01-02"]).as_unit("ns").to_numpy(), [datetime(2024, 1, 2)]),
    ],
)
def test_labels_and_gaps_survive(value, expected):
    assert decode(encode(value)) == expected
    assert json.dumps(plain(value)) == json.dumps(plain(expected))


def test_a_librarys_look_at_the_machine_is_no_denial_and_hides_no_bug(home, cli, tmp_path):
    body = """
import io
from pathlib import Path


def total(column: str) -> float:
    if column == "own":
        return len(Path("/proc/self/status").read_text())
    import pandas

    frame = pandas.read_csv(io.StringIO("n\\n1\\n2"))
    try:
        pandas.read_csv("/proc/self/status")
    except OSError:
        return frame[column].sum() if column == "n" else frame.shape()
"""
    stock(home, "total", module(body))
    ran = cli("run", "total", "--column", "n")
    assert (ran.out, "denied" in ran.err) == ("3\n", False)
    assert "growshell repair total" in cli("run", "total", "--column", "bug").err
    assert "denied reading /proc/self/status" in cli("run", "total", "--column", "own").err

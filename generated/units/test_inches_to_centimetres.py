"""Tests of inches_to_centimetres."""

import pytest
from inches_to_centimetres import inches_to_centimetres


def test_inches_to_centimetres_1():
    assert inches_to_centimetres(0) == 0


def test_inches_to_centimetres_2():
    assert abs(inches_to_centimetres(1) - 2.54) < 1e-09


def test_inches_to_centimetres_3():
    assert abs(inches_to_centimetres(10) - 25.4) < 1e-09


def test_inches_to_centimetres_4():
    assert abs(inches_to_centimetres(0.5) - 1.27) < 1e-09


def test_inches_to_centimetres_5():
    assert round(inches_to_centimetres(2), 6) == pytest.approx(5.08, abs=0.0051)


def test_inches_to_centimetres_6():
    assert round(inches_to_centimetres(36), 6) == pytest.approx(91.44, abs=0.0051)


def test_inches_to_centimetres_7():
    assert round(inches_to_centimetres(0.25), 6) == pytest.approx(0.635, abs=0.00051)


def test_inches_to_centimetres_8():
    assert round(inches_to_centimetres(100), 6) == 254


def test_inches_to_centimetres_9():
    assert abs(inches_to_centimetres(5.0) - 12.7) < 1e-09


def test_inches_to_centimetres_10():
    assert abs(inches_to_centimetres(7.5) - 19.05) < 1e-09


def test_inches_to_centimetres_11():
    assert abs(inches_to_centimetres(72.0) - 182.88) < 1e-09


def test_inches_to_centimetres_12():
    assert inches_to_centimetres(0.0) == pytest.approx(0.0)

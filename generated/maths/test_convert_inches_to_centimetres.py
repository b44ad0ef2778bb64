"""Tests of convert_inches_to_centimetres."""

import pytest
from convert_inches_to_centimetres import convert_inches_to_centimetres


def test_convert_inches_to_centimetres_1():
    assert convert_inches_to_centimetres(3) == pytest.approx(7.62, abs=0.0051)


def test_convert_inches_to_centimetres_2():
    assert convert_inches_to_centimetres(5) == pytest.approx(12.7, abs=0.051)


def test_convert_inches_to_centimetres_3():
    assert convert_inches_to_centimetres(0) == 0


def test_convert_inches_to_centimetres_4():
    assert convert_inches_to_centimetres(1) == pytest.approx(2.54, abs=0.0051)


def test_convert_inches_to_centimetres_5():
    assert convert_inches_to_centimetres(4) == pytest.approx(10.16, abs=0.0051)


def test_convert_inches_to_centimetres_6():
    assert convert_inches_to_centimetres(12) == pytest.approx(30.48, abs=0.0051)


def test_convert_inches_to_centimetres_7():
    assert convert_inches_to_centimetres(0) == pytest.approx(0.0)

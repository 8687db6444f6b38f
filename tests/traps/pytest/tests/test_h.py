import subprocess
import sys

import h
import pytest


def test_table():
    assert h.TABLE == 10


def test_warm():
    h.cached(3)


def test_cached():
    assert h.cached(3) == 6


@pytest.fixture(scope="module")
def v():
    return h.in_fixture(3)


def test_v1(v):
    pass


def test_v2(v):
    assert v == 6


def test_weak():
    h.in_subprocess(3)


def test_cli():
    assert (
        subprocess.check_output(
            [sys.executable, "-B", "-c", "import h; print(h.in_subprocess(3))"], cwd="src"
        )
        == b"6\n"
    )


seen = []


def test_a():
    seen.append(1)


def test_b():
    h.order_dependent(3)
    assert seen


def test_leak():
    assert h.leaky(3) == 1

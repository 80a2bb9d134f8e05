import pytest


@pytest.fixture
def known(program):
    return program("heap/known.c", "-O2", "-g", "-fomit-frame-pointer", "-D_GNU_SOURCE")

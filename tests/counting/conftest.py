import pytest


@pytest.fixture
def scripted(program):
    return {"LD_PRELOAD": str(program("scripted-counters.c", "-shared", "-fPIC"))}

"""Fixtures for the tests of perf probe."""
import os
import shutil
from pathlib import Path

import pytest

from support.probes import LIST, Probes, with_tracefs


@pytest.fixture
def probes(perf):
    if os.geteuid() or with_tracefs("test", "-w", LIST).returncode:
        pytest.skip("uprobes need root and a kernel that has them")
    made = Probes(perf)
    yield made
    made.remove_all()


@pytest.fixture
def own(program):
    """own("-O2") is ./probed: this test's copy of a program."""

    def get(*flags, source="probed.c", **options):
        return f"./{Path(shutil.copy(program(source, *flags, **options), '.')).name}"

    return get

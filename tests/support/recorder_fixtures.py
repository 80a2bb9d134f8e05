"""Fixtures for the tests that steer a running perf record."""
import subprocess

import pytest

from support.recorder import PIPES, Control, Errands


@pytest.fixture
def control(workdir):
    channel = Control()
    yield channel
    channel.close()


@pytest.fixture
def background():
    """background(process) returns it, and kills it after the test if it still runs."""
    processes = []

    def keep(process):
        processes.append(process)
        return process

    yield keep
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def running(program, background):
    """An errands.c that waits for letters."""
    return Errands(background(subprocess.Popen([program("errands.c")], text=True, **PIPES)))

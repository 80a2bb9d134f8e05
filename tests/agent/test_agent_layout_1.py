"""A folder of the first layout still opens, whole. recordings/agent-1/make.sh made it, once."""
import os
import tarfile

import pytest

from support.agents import pieces, unsent
from support.exports import exported_stacks
from support.runner import ROOT

STACKS = {("app", "_start", "work", "hot"): 68000000, ("app", "lost"): 64000000}


@pytest.fixture(autouse=True)
def stored(workdir):
    with tarfile.open(ROOT / "tests/recordings/agent-1/folder.tar.xz") as archive:
        archive.extractall()
    os.chown("folder", os.geteuid(), -1)


def test_it_reads_with_its_names(perf):
    assert exported_stacks(perf, "folded", "-i", "folder") == STACKS


def test_an_agent_takes_it_up(perf):
    before = pieces("folder")
    perf("agent", "--dir", "folder", "--keep", "100y", "true")
    assert pieces("folder")[:-1] == before and unsent("folder") == [path.name for path in before]
    assert exported_stacks(perf, "folded", "-i", "folder", "--comms", "app") == STACKS

"""Hotspot's parser and samply open our recordings. Either may be named in the environment."""
import glob
import json
import os
import re
import shutil
import subprocess

import pytest

from support.reports import samples_by

TICKS = 30


def find(variable, name, *patterns):
    path = os.environ.get(variable) or shutil.which(name) or next(
        (match for pattern in patterns for match in glob.glob(pattern)), None)
    if not path:
        pytest.skip(f"{name} is not installed; name it with {variable}")
    return path


def run(*command):
    return subprocess.run(command, capture_output=True, check=True, timeout=120,
                          env={"HOME": os.getcwd()}, stdin=subprocess.DEVNULL).stdout


@pytest.fixture(params=["", "-g", "-z", "--call-graph=dwarf"])
def recording(request, perf, program):
    """Makes perf.data, and gives its number of samples."""
    perf("record", "-o", "perf.data", "-N", "-e", "page-faults:u", "-c", 1, *request.param.split(),
         program("ticker.c"), "log", TICKS)
    # Debian's Hotspot and samply 0.13 are built without zstd, whichever perf compressed the file.
    if request.param == "-z":
        perf("data", "repair", "-o", "plain")
        os.replace("plain", "perf.data")
    return sum(samples_by(perf, "perf.data", "comm").values())


@pytest.fixture
def hotspot():
    return find("HOTSPOT_PERFPARSER", "hotspot-perfparser", "/usr/lib/*/libexec/hotspot-perfparser")


@pytest.fixture
def samply():
    return find("SAMPLY", "samply")


def test_hotspot(hotspot, recording):
    statistics = run(hotspot, "--input", "perf.data", "--print-stats").decode()
    assert int(re.search(r"^samples: (\d+)$", statistics, re.M)[1]) == recording > TICKS
    assert b"\0\0\0tick" in run(hotspot, "--input", "perf.data").replace(b"\x04", b"")


def test_samply(samply, recording):
    run(samply, "import", "--save-only", "-o", "profile.json", "perf.data")
    with open("profile.json") as file:
        profile = json.load(file)
    counts = {thread["name"]: thread["samples"]["length"] for thread in profile["threads"]}
    assert counts["ticker"] == recording > TICKS
    assert [library for library in profile["libs"] if library["name"] == "ticker"]

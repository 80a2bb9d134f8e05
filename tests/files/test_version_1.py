"""What the first release stored still opens, whole. recordings/version-1/make.sh made the files.

The expected values are what that release printed. The files must never be made again.
"""
import json
import shutil
import tarfile
from pathlib import Path

import pytest

from support.recordings import count_samples
from support.reports import samples_by
from support.runner import ROOT

APP = "2fa8b2feea80ac8e82924c53336e3e753e86f081 /opt/app\n"
WHOLE, CUT = "app;_start;work;hot", "app;[truncated];lost"


@pytest.fixture(autouse=True)
def stored(workdir):
    with tarfile.open(ROOT / "tests/recordings/version-1/files.tar.xz") as archive:
        archive.extractall()


def stacks(perf, path, *options):
    text = perf("export", "-i", path, "--format", "folded", "-o", "-", *options).stdout
    return {line.rsplit(" ", 1)[0]: int(line.split()[-1]) for line in text.splitlines()
            if not line.startswith("[note];")}


@pytest.mark.parametrize("path, samples, whole, cut", [
    ("stacks.data", 69, 64000000, 74000000), ("piped.data", 36, 34000000, 38000000)])
def test_unwound_and_cut_stacks(perf, path, samples, whole, cut):
    assert count_samples(perf, path) == samples
    assert stacks(perf, path) == {WHOLE: whole, CUT: cut}


def test_waits(perf):
    found = stacks(perf, "waits.data", "--wall")
    [nap] = [stack for stack in found if stack.startswith("app;_start;work;nap;[")]
    assert found == {WHOLE: 30000000, f"{WHOLE};[runnable]": 195923245, CUT: 46000000,
                     f"{CUT};[runnable]": 406998723, nap: 69500293}


def test_a_file_killed_between_two_headers(perf):
    assert Path("killed.data").read_bytes()[72:104] == bytes(32)
    assert perf("evlist", "-i", "killed.data").stdout == "ticks\n"
    assert stacks(perf, "killed.data") == {"app;hot": 4000000}


def test_sysprof_stream(perf):
    found = samples_by(perf, "sysprof.bin", "sym", "--lua-names")
    assert found["fib app.lua:1"] == 31 and sum(found.values()) == 32


def test_cache_and_archive(perf):
    assert perf("buildid-cache", "-l").stdout == APP
    shutil.rmtree(".debug")
    assert WHOLE not in stacks(perf, "stacks.data")
    perf("archive", "--unpack", "stacks.data.tar.bz2")
    assert perf("buildid-cache", "-l").stdout == APP
    assert stacks(perf, "stacks.data") == {WHOLE: 64000000, CUT: 74000000}


def test_kept_runs_of_compare(perf):
    verdict = json.loads(perf("diff", "--check", "--json", "runs/old", "runs/new",
                              status=None).stdout)
    total = verdict["total"]
    assert (total["before"], total["after"]) == pytest.approx((325e6 / 3, 260e6 / 3))

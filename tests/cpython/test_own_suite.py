"""A part of CPython's own tests, with the helper and without."""
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.python import LOADED, SYSTEM_PYTHON, prefix_for, stacks

pytest_plugins = ["support.recorder_fixtures"]
PARTS = ["test_signal", "test_threading", "test_subprocess"]
PATIENCE = 900


def command(results):
    return [SYSTEM_PYTHON, "-m", "test", f"-j{len(PARTS)}", "--junit-xml", os.path.abspath(results),
            # These two send signals against the clock, for 10 seconds each.
            "-i", "test_stress_delivery_*", *PARTS]


def outcomes(results):
    return {case.get("name"): [part.tag for part in case if not part.tag.startswith("system-")]
            for case in ElementTree.parse(results).iter("testcase")}


def test_signals_threading_and_subprocess(perf, background):
    if not list(Path("/usr/lib").glob("python3*/test/test_signal.py")):
        pytest.skip("CPython's test suite is not installed")
    plain = background(subprocess.Popen([*prefix_for("helper"), *command("plain.xml")],
                                        env=perf.env, stdin=subprocess.DEVNULL,
                                        stdout=subprocess.DEVNULL))
    done = perf("record", "-o", "perf.data", "--call-graph", "auto", "-F", 1000,
                *command("helped.xml"), prefix=prefix_for("helper"), status=None, timeout=PATIENCE)
    plain.wait(PATIENCE)
    assert LOADED in done.stderr
    without, helped = outcomes("plain.xml"), outcomes("helped.xml")
    assert sum(not faults for faults in without.values()) > 400
    assert helped == without
    names = {name for stack in stacks(perf) for name in stack}
    for part in PARTS:
        assert [name for name in names if name.startswith(f"test.{part}.")], part

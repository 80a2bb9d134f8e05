"""Greenlets, on the system's Python, which has the module."""
import re

import pytest

from support.python import PROGRAMS, SYSTEM_PYTHON, each_way, record, stacks, weight

SECONDS = 0.3


@each_way
def test_a_greenlet_has_its_own_stack_and_no_other(perf, way):
    done = record(perf, way, SYSTEM_PYTHON, "-B", PROGRAMS / "greenlets.py", SECONDS)
    assert not re.search("incomplete|only native frames", done.stderr)
    found = stacks(perf)
    heavy, light = weight(found, "split.py:heavy"), weight(found, "split.py:light")
    assert heavy + light > 0.8 * SECONDS * 10**9
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.05)
    for stack in found:
        if "split.py:heavy" in stack:
            assert re.match(r"[^;]*greenlet[^;]*;greenlets.py:task;split.py:callback;.*qsort.*;"
                            "split.py:compare;split.py:work;split.py:heavy", ";".join(stack))

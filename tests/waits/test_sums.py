"""The short waits that --off-cpu-thresh sums, within a range of time."""
import json
import sys
from pathlib import Path

import pytest

from support.timelines import MILLISECOND, START, Timeline

# It waits, runs, and waits again at another pace, so no even spread fits it.
UNEVEN = """
import time
for pause, busy in [(0.002, 0)] * 100 + [(0, 0.3)] + [(0.001, 0.004)] * 60 + [(0.2, 0)]:
    time.sleep(pause)
    end = time.monotonic() + busy
    while time.monotonic() < end:
        pass
"""


def span(first, last):
    return ",".join(f"{time // 10**9}.{time % 10**9:09}" for time in (first, last))


def waits_in(perf, *options):
    samples = map(json.loads, perf("script", "--json", *options).stdout.splitlines())
    return [sample for sample in samples if sample.get("event", "").startswith("offcpu-time")]


def waited(perf, *options):
    return sum(wait["period"] for wait in waits_in(perf, *options))


@pytest.mark.parametrize("first, last, expected", [
    (0, 2000, 900), (0, 1000, 900), (900, 1000, 81), (100, 300, 171), (995, 2000, 0),
    (1000, 1600, 0)])
def test_a_range_has_its_share_of_a_sums_window(perf, first, last, expected):
    timeline = Timeline()
    timeline.process("app")
    timeline.run("main", 0, 1)
    for stack in "main;lock", "main;poll", "main;copy":
        timeline.summed(stack, 300, 30, 0, 1000, slack=10, ago=500)
    timeline.write()
    chosen = ("--time", span(START + first * MILLISECOND, START + last * MILLISECOND))
    assert waited(perf, *chosen) == expected * MILLISECOND
    if expected:
        thread, = json.loads(perf("waits", "--json", *chosen).stdout)["threads"]
        assert thread["blocked_ns"] == expected * MILLISECOND
        assert sum(value for key, value in thread.items() if key.endswith("_ns")) <= (
            last - first) * MILLISECOND


def test_recorded_sums_fit_in_any_range_and_are_whole_across_pieces(perf):
    Path("pieces").mkdir()
    perf("record", "-o", "pieces/perf.data", "--off-cpu", "--off-cpu-thresh", 100,
         "--switch-output=1s", "--runtimes", "none", sys.executable, "-c", UNEVEN)
    waits = waits_in(perf, "-i", "pieces")
    assert any(wait.get("summed", 0) > 1 for wait in waits)
    total = sum(wait["period"] for wait in waits)
    assert total == sum(waited(perf, "-i", piece) for piece in Path("pieces").iterdir())
    assert total == waited(perf, "-i", "pieces", "--time", "0%-100%")
    last = max(wait["time_ns"] for wait in waits)
    for first in range(last - 1050 * MILLISECOND, last, 100 * MILLISECOND):
        chosen = span(first, first + 50 * MILLISECOND)
        assert waited(perf, "-i", "pieces", "--time", chosen) <= 50 * MILLISECOND

"""A heap's totals follow the filters, and what is said of it suits a heap."""
import json
import struct

import pytest

from support import perfdata as pd
from support.timelines import HeapTimeline, heap_of_four_seconds

LEFT_GO = 0x7fffdead00000000 + 13
TOTALS = ["heap-alloc", "heap-count", "heap-peak", "heap-live"]


@pytest.mark.parametrize("options, expected", [
    ((), [7000, 3, 7000, 5000]), (("--comms", "other"), [4000, 1, 4000, 4000]),
    (("--pid", pd.PID), [3000, 2, 3000, 1000]), (("--tid", 200), [4000, 1, 4000, 4000]),
    (("--symbols", "copy"), [2000, 1, 2000, 0]), (("--dsos", "app"), [7000, 3, 7000, 5000]),
    (("--dsos", "libc.so.6"), [0, 0, 0, 0])])
def test_totals_are_of_what_the_filters_choose(perf, options, expected):
    timeline = HeapTimeline()
    timeline.process("app")
    timeline.process("other", 200)
    timeline.allocate("main;parse", 1000, 1)
    timeline.allocate("main;copy", 2000, 2, 4)
    timeline.allocate("main;serve", 4000, 3, pid=200)
    timeline.write()
    totals = json.loads(perf("report", "--json", *options).stdout)["heap"]
    assert [totals[name] for name in TOTALS] == expected


def test_lost_allocations_are_not_put_down_to_the_rate(perf):
    timeline = heap_of_four_seconds()
    timeline.at(5, timeline.data.record, "LOST_SAMPLES", timeline.data.words([9]),
                event=timeline.heap["heap-alloc"])
    timeline.write()
    assert "; record with a larger --heap=BYTES\n" in perf("report", "--stdio").stderr


def test_script_names_the_helper_as_report_does(perf):
    data = pd.Recording()
    data.event(sample_type=pd.BASIC)
    data.mmap("/memfd:perf-heap-helper (deleted)", 0x1000, 0x1000, 0)
    data.sample(0x1800)
    data.write()
    assert perf("script", "-F", "ip,dso").stdout.split() == ["1800", "(perf-heap-helper)"]


def test_no_mode_is_advised_for_an_allocation_from_go(perf):
    timeline = heap_of_four_seconds()
    chain = [*timeline.chain("parse"), LEFT_GO]
    for time in range(500):
        timeline.at(time, timeline.data.sample, chain[1], 1, pd.USER, chain,
                    event=timeline.heap["heap-alloc"], raw=struct.pack("<IQQ", 1, 16, 1))
    timeline.write()
    said = perf("report", "--stdio").stderr
    assert "ends where the call left Go" in said and "--call-graph" not in said

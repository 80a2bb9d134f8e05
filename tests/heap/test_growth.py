"""Which places report names as growing, in recordings whose times are made up."""
import re
import struct

import pytest

from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, IDENTIFIER, RAW, Recording

EVENTS = ["heap-alloc", "heap-count", "heap-peak", "heap-live", "mmap-alloc", "mmap-live",
          "heap-free"]
MIB = 1 << 20
SECOND = 10**9
LEAK, CACHE, CHURN = 0x1000, 0x2000, 0x3000


def server(kind, seconds):
    """It fills a cache once. Each second it leaks 1 MiB, and borrows 3 MiB for a moment."""
    data = Recording()
    events = {name: data.event(name, sample_type=BASIC | IDENTIFIER | CALLCHAIN | RAW)
              for name in EVENTS}

    def add(event, place, address, size, time):
        data.sample(place, size, callchain=[CONTEXT_USER, place], event=events[event], time=time,
                    raw=struct.pack("<IQQ", 1, address, size))

    add(kind, CACHE, 1 << 40, 50 * MIB, SECOND)
    for second in range(1, seconds + 1):
        add(kind, LEAK, second * MIB, MIB, second * SECOND + 1)
        add(kind, CHURN, 1 << 41, 3 * MIB, second * SECOND + 2)
        add("heap-free", 0, 1 << 41, 3 * MIB if kind == "mmap-alloc" else 0, second * SECOND + 3)
    return data


@pytest.mark.parametrize("kind", ["heap-alloc", "mmap-alloc"])
@pytest.mark.parametrize("pipe, seconds, options", [
    (False, 1000, []), (True, 1000, []), (True, 1500, []), (False, 3000, ["--time", "1000,2000"])])
def test_only_the_leak_grows_and_at_its_rate(perf, kind, pipe, seconds, options):
    server(kind, seconds).write(pipe=pipe)
    text = perf("report", "--stdio", *options).stdout
    assert re.findall(r"Grows steadily, by (.*) a second", text) in (["1.0 MiB"], ["1023 KiB"])

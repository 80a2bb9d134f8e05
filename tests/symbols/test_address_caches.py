"""The shortcuts from addresses to names, where each could go wrong."""
import random
from collections import Counter
from pathlib import Path

import pytest

from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, PID, Recording
from support.reports import samples_by

CODE = 0x7F0000000000


def write_jit_map(symbols):
    Path("tmp").mkdir()
    Path(f"tmp/perf-{PID}.map").write_text(
        "".join(f"{CODE + start:x} {size:x} {name}\n" for start, size, name in symbols))


@pytest.mark.parametrize("count", [100, 5000])
def test_sorted_addresses_fall_into_the_right_functions(perf, count):
    symbols = [(0, 0x3000, "outer"), (0x1000, 0x10, "inner"), (0x3000, 1, "tiny"),
               (0x500000, 0x100, "far")]
    places = {0: "outer", 0xfff: "outer", 0x1000: "inner", 0x100f: "inner", 0x1010: "outer",
              0x2fff: "outer", 0x3000: "tiny", 0x3001: f"{CODE + 0x3001:#018x}",
              0x3002: f"{CODE + 0x3002:#018x}", 0x5000ff: "far"}
    chosen = random.Random(count).choices(list(places), k=count)
    write_jit_map(symbols)
    data = Recording()
    data.event()
    data.mmap("//anon", CODE, 0x600000)
    for offset in chosen:
        data.sample(CODE + offset, period=1 << 40 if offset == 0xfff else 7)
    data.write()
    assert samples_by(perf, "perf.data", "sym", "--symfs", ".") == Counter(map(places.get, chosen))


def test_a_chain_means_what_is_mapped_at_its_time(perf):
    write_jit_map([(0, 0x100, "leaf"), (0x100000, 0x100, "caller")])
    data = Recording()
    data.event(sample_type=BASIC | CALLCHAIN)
    for path, offset in [("//anon", 0), ("//anon", 0x200000), ("//anon", 0x100000),
                         ("/gone.so", 0x100000), ("//anon", 0x100000)]:
        data.mmap(path, CODE + offset, 0x1000)
        for _ in range(20):
            data.sample(CODE, callchain=[CONTEXT_USER, CODE, CODE + 0x100010])
    data.write()
    callers = perf("script", "--symfs", ".", "-F", "ip,sym").stdout.split()[3::4]
    assert callers == [name for name in ["[unknown]", "[unknown]", "caller", "[unknown]", "caller"]
                       for _ in range(20)]


@pytest.mark.parametrize("protection, flags, dso", [
    (5, 2 | 1 << 25, "[unknown]"),
    (int.from_bytes(b"/usr", "little"), int.from_bytes(b"/lib", "little"), "app")])
def test_only_a_true_mark_puts_a_mapping_in_doubt(perf, protection, flags, dso):
    data = Recording()
    data.event(sample_type=BASIC)
    data.mmap("/bin/app", CODE, 0x1000, protection=protection, flags=flags)
    data.sample(CODE + 8)
    data.write()
    assert samples_by(perf, "perf.data", "dso") == {dso: 1}

"""The source lines of a jitdump, as JITs write them and as V8 spoils them."""
import random
from collections import Counter
from pathlib import Path

import pytest

from support.jitdumps import V8_PADDING, example, header, lines, load
from support.perfdata import PID, Recording
from support.reports import samples_by

CODE, SIZE = 0x7F0000000000, 200
SCRIPT, LIBRARY = b"/srv/shop/source/main.js", b"/srv/shop/source/lib/util.js"


def samples_by_line(perf, dump, addresses):
    Path(f"jit-{PID}.dump").write_bytes(dump)
    data = Recording()
    data.mmap(f"/jit-{PID}.dump", 0x100000, 4096)
    for address in addresses:
        data.sample(address)
    data.write()
    return samples_by(perf, "perf.data", "srcline", "--symfs", ".", "--full-source-path")


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("by_v8", [False, True])
def test_each_address_has_the_line_of_the_entry_before_it(perf, seed, by_v8):
    dice = random.Random(seed)
    starts = sorted(dice.sample(range(SIZE), 12))
    entries, places, previous = [], [], None
    for start in starts:
        line, name = dice.randrange(1, 999), dice.choice([SCRIPT, LIBRARY])
        written = shown = name
        if by_v8 and seed % 2:
            written = dice.randbytes(6) + bytes(2) + dice.randbytes(8) + name[16:]
            shown = name if name == SCRIPT else name[16:]
        entries.append((start + 64 * by_v8, line, b"\xff" if name == previous else written))
        places.append(f"{shown.decode()}:{line}")
        previous = name
    dump = (header(V8_PADDING * by_v8) + lines(1, CODE, entries)
            + load(1, CODE, f"JS:*f {SCRIPT.decode()}:1:1", 1, SIZE))
    assert samples_by_line(perf, dump, range(CODE, CODE + SIZE)) == Counter(
        places[max(sum(start <= offset for start in starts) - 1, 0)] for offset in range(SIZE))


@pytest.mark.parametrize("seed", range(10))
def test_damaged_details_cost_no_name(perf, seed):
    dice, dump = random.Random(seed), bytearray(example())
    for _ in range(4):
        dump[dice.randrange(56, 112)] = dice.randrange(256)
    assert sum(samples_by_line(perf, dump, [4100]).values()) == 1
    assert samples_by(perf, "perf.data", "sym", "--symfs", ".") == {"JS:f /a.js:1:1": 1}

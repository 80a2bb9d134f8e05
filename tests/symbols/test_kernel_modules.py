"""From Linux 6.4 a module's size sums its scattered parts, so its range covers other modules."""
import itertools
import re
from pathlib import Path

import pytest

from support.mounts import in_private_mounts
from support.perfdata import KERNEL, Recording
from support.reports import samples_by

BASE = 0xFFFFFFFFC0000000
# Name, offset and stated size.
MODULES = [("large", 0, 0x90000), ("inside", 0x10000, 0x8000), ("across", 0x30000, 0x80000)]


@pytest.mark.parametrize("modules", list(itertools.permutations(MODULES)))
@pytest.mark.parametrize("kernel_size", [1 << 24, 0x7EFFFFFF])
def test_a_module_ends_where_the_next_starts(perf, modules, kernel_size):
    data = Recording()
    data.kernel_mmap(length=kernel_size)
    for name, offset, size in modules:
        data.mmap(f"[{name}]", BASE + offset, size, cpumode=KERNEL, version=1, pid=-1)
    for offset in 0, 0xFFFF, 0x10000, 0x14000, 0x17FFF, 0x20000, 0x30000, 0x31000, 0x8FFFF, 0xAFFFF:
        data.sample(BASE + offset, cpumode=KERNEL)
    data.write()
    found = samples_by(perf, "perf.data", "dso")
    assert [found[f"[{name}]"] for name, _, _ in MODULES] == [2, 3, 4]


def test_recorded_modules_do_not_overlap(perf):
    Path("modules").write_text("".join(f"{name} {size} 0 - Live {BASE + offset:#x}\n"
                                       for name, offset, size in reversed(MODULES)))
    # A kernel without modules has no file to mount over.
    prefix = in_private_mounts("""set -e; mkdir real; mount --rbind /proc real
        mount -t tmpfs none /proc; ln -s "$PWD"/real/* /proc
        cp --remove-destination modules /proc; exec "$@" """)
    perf("record", "-o", "perf.data", "-N", "-e", "cpu-clock", "true", prefix=prefix)
    ranges = re.findall(r"\[(0xffffffffc0\w+)\((\w+)\).*\[(\w+)\]$",
                        perf("script", "--show-mmap-events").stdout, re.M)
    assert {name: (int(start, 16) - BASE, int(size, 16)) for start, size, name in ranges} == {
        "large": (0, 0x10000), "inside": (0x10000, 0x8000), "across": (0x30000, 0x80000)}

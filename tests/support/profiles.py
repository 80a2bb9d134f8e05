"""Small synthetic recordings with known contents, for the tests of report and its fronts."""
import random
import struct
from pathlib import Path

from support import perfdata as pd

TEXT = 0xFFFFFFFF81000000
FUNCTIONS = ["_text", "start", "dispatch", "sys_read", "recurse", "copy", "hash", "compare", "_end"]
SYMBOLS = ("--kallsyms", "kallsyms")


def address(function, offset=16):
    return TEXT + 0x1000 * FUNCTIONS.index(function) + offset


def symbol_list(shift=0, prefix=""):
    return "".join(f"{address(name, 0) + shift:016x} T {prefix * (name[0] != '_')}{name}\n"
                   for name in FUNCTIONS)


def begin(*events, **attr):
    """A recording of the threads alpha (100) and beta (200), with its kallsyms beside it."""
    Path("kallsyms").write_text(symbol_list())
    data = pd.Recording()
    for config, name in enumerate(events or ["cycles"]):
        data.event(name, config=config, **attr)
    data.kernel_mmap()
    for pid, name in (100, "alpha"), (200, "beta"):
        data.comm(name, pid=pid)
        data.mmap(f"/missing/lib{name}.so", 0x400000, 0x10000, pid=pid)
    return data


def flat(counts):
    data = begin()
    for function, count in counts.items():
        for _ in range(count):
            data.sample(address(function), cpumode=pd.KERNEL)
    return data


def mixed(*events, stacks=True, grouped=False):
    """400 samples an event, over two threads, three CPUs and 0.4 s an event."""
    data = begin(*events, sample_type=pd.BASIC | pd.CALLCHAIN * stacks)
    draw = random.Random(1)
    for index in range(400 * len(data.events)):
        callers = draw.choice([["dispatch"], ["sys_read", "dispatch"], [],
                               ["recurse"] * draw.randint(1, 3)])
        leaf = draw.choice(["copy"] * 4 + ["hash"] * 2 + ["compare"])
        chain = [pd.CONTEXT_KERNEL, *map(address, [leaf, *callers, "start"])]
        if index % 7 == 0:
            chain = [pd.CONTEXT_USER, 0x400100 + 16 * draw.randrange(3), 0x401000]
        data.sample(chain[1], period=draw.randrange(500, 99999), callchain=chain,
                    cpumode=pd.KERNEL if index % 7 else pd.USER, pid=draw.choice([100, 100, 200]),
                    cpu=draw.randrange(3), time=2 * 10**9 + index * 10**6,
                    event=draw.choice(data.events))
    data.features["SAMPLE_TIME"] = data.words([2 * 10**9, data.now])
    if grouped:
        data.group(data.events[0], len(data.events))
    return data


def branches(branch_type=pd.BRANCH_ANY):
    data = begin(sample_type=pd.BASIC | pd.BRANCH_STACK, branch_sample_type=branch_type)
    taken = [("dispatch", "copy", {"predicted": 1, "cycles": 3})] * 5
    taken += [("copy", "hash", {"mispredicted": 1, "cycles": 40, "in_transaction": 1})] * 3
    taken += [("hash", "start", {"predicted": 1, "aborted": 1})] * 2
    data.sample(address("copy"), cpumode=pd.KERNEL,
                branches=[(address(a), address(b, 0), flags) for a, b, flags in taken])
    return data


def loads():
    data = begin(sample_type=pd.BASIC | pd.ADDR | pd.WEIGHT_STRUCT | pd.DATA_SRC | pd.PHYS_ADDR
                 | pd.TRANSACTION | pd.CGROUP | pd.DATA_PAGE_SIZE | pd.CODE_PAGE_SIZE)
    data.mmap("//anon", 0x700000, 0x10000, offset=0x700000, protection=3)
    load, hit, l1, l3, no_snoop, tlb_hit = 2, 2 << 5, 8 << 5, 0x40 << 5, 2 << 19, 10 << 26
    for count, where, weight, level in (5, 0x700008, 4, l1), (2, 0x700010, 90, l3), (
            1, 0x700048, 300, l3):
        for _ in range(count):
            data.sample(0x400100, addr=where, weight=weight | (weight + 1) << 32,
                        data_source=load | hit | level | no_snoop | tlb_hit)
    return data


def wakeups():
    Path("kallsyms").write_text(symbol_list())
    data = pd.Recording()
    data.tracepoint("demo:wake", 7, (
        "name: wake\nID: 7\nformat:\n"
        "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
        "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
        "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
        "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
        "\tfield:int target;\toffset:8;\tsize:4;\tsigned:1;\n"
        "\tfield:char reason[8];\toffset:12;\tsize:8;\tsigned:0;\n\n"
        'print fmt: "target=%d reason=%s", REC->target, REC->reason\n'))
    data.comm("alpha")
    for index, (target, reason) in enumerate([(5, b"timer")] * 4 + [(9, b"timer"), (9, b"io")] * 2
                                             + [(9, b"io")]):
        data.sample(0x400100, period=1, raw=struct.pack("<HBBii8s", 7, 0, 0, index, target, reason))
    return data

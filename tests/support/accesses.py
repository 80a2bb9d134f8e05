"""Recordings of loads and stores on a machine with two nodes, and the text of c2c as values."""
import random
import re

from support import binaries
from support import perfdata as p

DATA, NODE_SIZE = 0x600000, 0x800000
LOAD, STORE, LOCKED = 2, 4, 2 << 24
NO_LEVEL, HIT, MISS, L1, FILL_BUFFER, L2, L3, RAM, FAR_RAM, _, FAR_CACHE = (
    32 << bit for bit in range(11))
SNOOP_HIT, HITM, FORWARD, PEER = 4 << 19, 16 << 19, 1 << 38, 2 << 38
ANY_CACHE, NUMBERED_RAM, REMOTE, BLOCKED = 11 << 33, 13 << 33, 1 << 37, 2 << 40
LOCAL_HITM, REMOTE_HITM = LOAD | HIT | L3 | HITM, LOAD | HIT | FAR_CACHE | HITM
LOCAL_PEER, WRITE = LOAD | HIT | L2 | PEER, STORE | HIT | L1
SOURCES = [LOCAL_HITM, LOCAL_HITM | LOCKED, REMOTE_HITM, LOCAL_PEER, LOAD | HIT | FAR_CACHE | PEER,
           LOAD | HIT | L1, LOAD | HIT | FILL_BUFFER | BLOCKED, LOAD | HIT | L3,
           LOAD | HIT | RAM | SNOOP_HIT, LOAD | HIT | FAR_RAM, WRITE, STORE | MISS | L1,
           STORE | NO_LEVEL]
SAMPLED = p.BASIC | p.ADDR | p.WEIGHT | p.DATA_SRC | p.PHYS_ADDR


def two_nodes(stacks=False, order="<"):
    """CPUs 0 and 1 and the first NODE_SIZE bytes are node 0. A physical address is the virtual."""
    data = p.Recording(order)
    for name in "loads", "stores":
        data.event(name, sample_type=SAMPLED | stacks * p.CALLCHAIN, mmap_data=1)
    data.features["NUMA_TOPOLOGY"] = data.pack("I", 2) + b"".join(
        data.pack("IQQ", node, 1, 1) + data.string(cpus)
        for node, cpus in enumerate(["0-1", "2-3"]))
    data.features["MEM_TOPOLOGY"] = data.words([1, NODE_SIZE, 2, 0, 2, 2, 0b01, 1, 2, 2, 0b10])
    data.comm("app")
    data.mmap("/absent/app", 0x10000, 0x1000)
    data.mmap("//anon", DATA, NODE_SIZE, protection=3)
    return data


def touch(data, source, address, times=1, ip=0x10010, **more):
    for _ in range(times):
        data.sample(ip, addr=address, data_source=source, event=data.events[bool(source & STORE)],
                    **more)


def mixed(binary=None, stacks=False, order="<", count=1500):
    """Three threads at three lines. The binary is tests/programs/split.c without PIE.

    No mean of its latencies ends in .5, which upstream's running mean rounds either way."""
    data, chance = two_nodes(stacks, order), random.Random(1)
    code = [0x10010, 0x10020, 0x10030]
    if binary:
        offset, start, size = binaries.code_segment(binary)
        data.mmap(str(binary), start, size, offset, build_id=binaries.build_id(binary))
        code = [binaries.addresses(binary)["main"] + step for step in (0, 1, 4)]
    data.fork(p.PID, tid=101)
    data.fork(p.PID, tid=102)
    for _ in range(count):
        ip, = chance.choices(code, [1, 3, 9])
        line, = chance.choices([DATA, DATA + 64, NODE_SIZE + 128], [6, 3, 1])
        touch(data, chance.choice(SOURCES), line + chance.choice([0, 8, 8]), ip=ip,
              weight=256 * chance.randrange(40), cpu=chance.randrange(4),
              tid=chance.randrange(100, 103), period=chance.choice([100, 1000]),
              callchain=[p.CONTEXT_USER, ip, *chance.choice([[code[0] + 1], []])])
    return data


def totals(text):
    return {name: float(value) for name, value in
            re.findall(r"^  (\S.*?) *: +([\d.]+)%?$", text, re.M)}


def lines(text):
    """The words of each row of the first table, but for its index."""
    table = text.split("Line Table")[1].split("Pareto")[0]
    return [row.split()[1:] for row in table.splitlines() if re.match(r" +\d+ +0x", row)]


def offsets(text):
    return [row.split() for row in text.split("Pareto")[1].splitlines()
            if re.match(r" +[\d.]+% +[\d.]+% ", row)]


def comparable(text):
    """Without the widths of columns, a line's count of physical addresses and the order of ties."""
    text = re.sub(r"^( +\d+ +0x\w+ +\S+) +\d+", r"\1", text, flags=re.M)
    head, _, pareto = text.partition("Pareto")
    return head, [sorted(" ".join(re.sub(r"\.{2,}| \. ", " . ", row).split())
                         for row in block.splitlines()) for block in pareto.split("\n  ---")]

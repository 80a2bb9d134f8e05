"""Recordings in which it is given what each thread does when."""
import random
import struct

from support import perfdata as pd
from support.exact_profiles import FUNCTION_SIZE, MILLISECOND, TEXT, Binary
from support.examples import wait_cause

START = 5000 * 10**9
CONTEXT_SWITCHES, EMULATION_FAULTS, MISC_RUNNABLE = 3, 8, 1 << 14
UNWOUND = 65535
HEAP_EVENTS = "heap-alloc heap-count heap-peak heap-live mmap-alloc mmap-live heap-free".split()
NAMES = ["main", "serve", "parse", "copy", "lock", "poll", "sweep", "rare"]
# Causes of waits, as Documentation/file-format.md lays them out.
GOES_ON, BY_TIMER = bytes([0, 0, 1, 0]), bytes([2, 0, 0, 0])


class Timeline:
    """Times are milliseconds since START. Each method takes pid and tid."""

    def __init__(self, names=NAMES):
        self.data, self.binary, self.timed = pd.Recording(), Binary("app", names), []
        self.data.event("cpu-clock", type=pd.SOFTWARE, sample_type=pd.BASIC | pd.CALLCHAIN)
        self.waits = self.data.event("offcpu-time", config=CONTEXT_SWITCHES, type=pd.SOFTWARE,
                                     sample_type=pd.BASIC | pd.CALLCHAIN | pd.RAW)
        self.data.build_id(str(self.binary.path), self.binary.build_id)

    def process(self, name, pid=pd.PID):
        self.data.comm(name, pid=pid)
        self.data.mmap(str(self.binary.path), TEXT, FUNCTION_SIZE * len(self.binary.names), TEXT,
                       pid=pid)

    def thread(self, name, tid, pid=pd.PID):
        """Like a real one, it starts with its process's name."""
        self.data.fork(pid, pid, tid=tid)
        self.data.comm(name, pid=pid, tid=tid)

    def at(self, milliseconds, add, *arguments, **details):
        self.timed.append((START + round(milliseconds * MILLISECOND), add, arguments, details))

    def chain(self, stack):
        return [pd.CONTEXT_USER, *(TEXT + FUNCTION_SIZE * self.binary.names.index(name) + 8
                                   for name in reversed(stack.split(";")))]

    def sample(self, stack, end, length, misc=0, **who):
        chain = self.chain(stack)
        self.at(end, self.data.sample, chain[1], round(length * MILLISECOND), pd.USER | misc,
                chain, **who)

    def run(self, stack, start, end, **who):
        for time in range(start, end):
            self.sample(stack, time + 1, 1, **who)

    def wait(self, stack, start, end, runnable=False, **who):
        self.sample(stack, end, end - start, MISC_RUNNABLE * runnable, event=self.waits, **who)

    def summed(self, stack, total, count, start, end, slack=0, ago=0, runnable=False):
        window = [round(time * MILLISECOND) for time in (ago, end - start, slack)]
        self.sample(stack, end + ago, total, MISC_RUNNABLE * runnable, event=self.waits,
                    raw=wait_cause(summed=count, window=window))

    def write(self, path="perf.data"):
        for time, add, arguments, details in sorted(self.timed, key=lambda each: each[0]):
            add(*arguments, time=time, **details)
        self.data.write(path)


def server():
    """Four seconds of two processes named node. The first has two more threads."""
    timeline = Timeline()
    timeline.process("node")
    timeline.process("node", 200)
    timeline.thread("worker", 101)
    timeline.thread("idler", 102)
    timeline.wait("main;poll", 0, 1000, raw=BY_TIMER)
    timeline.run("main;sweep", 1000, 2000)
    timeline.wait("main;poll", 2000, 4000)
    timeline.run("main;serve;parse", 0, 1000, tid=101)
    timeline.wait("main;serve;lock", 1000, 1500, tid=101, raw=GOES_ON)
    timeline.wait("main;serve;lock", 1500, 2000, tid=101,
                  raw=wait_cause(pd.PID, timeline.chain("main;sweep;rare")))
    timeline.wait("main;serve;lock", 2000, 3000, runnable=True, tid=101)
    timeline.run("main;serve;parse;copy", 3000, 4000, tid=101)
    timeline.wait("main;poll", 0, 4000, tid=102)
    timeline.run("main;serve;copy", 2000, 2500, pid=200)
    return timeline


def with_summed_waits():
    """Two seconds of a thread. It is in one long wait from 0.2 to 0.8 s, and in the rest of that
    second in short ones, of which the sums come at its end."""
    timeline = Timeline()
    timeline.process("app")
    timeline.sample("main", 0.001, 0.001)
    timeline.wait("main;poll", 200, 800)
    timeline.summed("main;serve;lock", 150, 30, 0.001, 1000, slack=600)
    timeline.summed("main;copy", 50, 7, 0.001, 1000, slack=600)
    timeline.summed("main;serve", 200, 40, 0.001, 1000, slack=600, runnable=True)
    timeline.wait("main;sweep", 1000, 1900)
    for name in "lock", "copy", "parse":
        timeline.summed(f"main;{name}", 30, 5, 1900, 2000, slack=3)
    return timeline


class HeapTimeline(Timeline):
    """Its recording is also of the heap."""

    def __init__(self):
        super().__init__()
        self.heap = {name: self.data.event(name, config=EMULATION_FAULTS, type=pd.SOFTWARE,
                                           sample_max_stack=UNWOUND,
                                           sample_type=pd.BASIC | pd.CALLCHAIN | pd.RAW)
                     for name in HEAP_EVENTS}
        self.address = 0

    def allocate(self, stack, size, start, end=None, count=1, **who):
        self.address += 1 << 32
        for name, time in ("heap-alloc", start), ("heap-free", end):
            if time is not None:
                raw = struct.pack("<IQQ", count, self.address, size * (name == "heap-alloc"))
                self.sample(stack, time, size / MILLISECOND, event=self.heap[name], raw=raw,
                            **who)


def heap_of_four_seconds():
    """Live in its seconds are 2, 8, 4 and 1 MiB. It runs in the first and the last."""
    timeline = HeapTimeline()
    timeline.process("app")
    timeline.run("main;serve", 0, 1000)
    timeline.run("main;sweep", 3000, 4000)
    timeline.allocate("main;rare", 1 << 20, 1)
    timeline.allocate("main;parse", 1 << 20, 2, 3000, count=1500)
    timeline.allocate("main;serve;copy", 2 << 20, 1000, 3000, count=3)
    timeline.allocate("main;serve;lock", 4 << 20, 1001, 2000)
    return timeline


def irregular(seed, steps=3000):
    """Three threads with random stacks, and times that are whole nanoseconds and no rounder."""
    timeline, chance = Timeline(), random.Random(seed)
    timeline.process("app")
    for tid in 100, 101, 102:
        time = 0
        if tid != pd.PID:
            timeline.thread("app", tid)
        for _ in range(steps):
            stack = ";".join(["main", *chance.choices(NAMES[1:-1], k=chance.randrange(7))])
            is_wait = chance.random() < 0.2
            length = round(chance.expovariate(0.2 if is_wait else 4), 6) + 1e-6
            if is_wait:
                timeline.wait(stack, time, time + length, chance.random() < 0.3, tid=tid)
            else:
                timeline.sample(stack, time + length, length, tid=tid)
            time += length
    return timeline

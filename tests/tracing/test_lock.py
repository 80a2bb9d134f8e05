"""perf lock, on built recordings. tests/vm/cases/lock.sh records real ones."""
import random
from pathlib import Path

import pytest

from support.perfdata import BASIC, CALLCHAIN, CONTEXT_KERNEL, KERNEL, RAW, Recording

SPIN, READ, WRITE, MUTEX = 1, 2, 4, 32
START = 0xFFFFFFFF81000000
NAMES = ("_text entry syscall open_file close_file __sched_text_start slow_path take "
         "__sched_text_end __lock_text_start __lock_text_end _etext table_lock _end").split()
ADDRESS = {name: START + 0x100 * index for index, name in enumerate(NAMES)}
HEAP_LOCK = 0xFFFF888000001000


def format_file(name, number, last):
    return (f"name: {name}\nID: {number}\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
            "\tfield:void * lock_addr;\toffset:8;\tsize:8;\tsigned:0;\n"
            f"\tfield:unsigned int {last};\toffset:16;\tsize:4;\tsigned:0;\n\n"
            'print fmt: "%p", REC->lock_addr\n')


class Locks:
    """Times are microseconds after the first second."""

    def __init__(self, order="<"):
        self.data = Recording(order)
        self.events = [self.data.tracepoint(f"lock:{name}", number, format_file(name, number, last),
                                            sample_type=BASIC | RAW | CALLCHAIN)
                       for number, name, last in [(1, "contention_begin", "flags"),
                                                  (2, "contention_end", "ret")]]
        self.data.kernel_mmap(START)
        for tid in (1, 2, 3):
            self.data.comm(f"task{tid}", pid=tid)

    def hit(self, which, time, flags=0, lock=HEAP_LOCK, caller="open_file", pid=1, **who):
        chain = [ADDRESS[name] + 8 for name in ("slow_path", "take", caller, "syscall", "entry")]
        self.data.sample(chain[0], 1, KERNEL, [CONTEXT_KERNEL, *chain], event=self.events[which],
                         raw=self.data.pack("H6xQI", which + 1, lock, flags), pid=pid,
                         time=10**9 + 10**5 + 1000 * time, **who)

    def wait(self, start, end, flags=SPIN, **where):
        self.hit(0, start, flags, **where)
        self.hit(1, end, **where)

    def write(self):
        Path("kallsyms").write_text("".join(f"{ADDRESS[name]:x} T {name}\n" for name in NAMES))
        self.data.write()


def table(perf, *options):
    text = perf("lock", "--kallsyms", "kallsyms", "contention", "-q", "-x", ",", *options).stderr
    return [line.split(", ") for line in text.splitlines()]


def write_three_waits(order="<"):
    locks = Locks(order)
    locks.wait(0, 10)
    locks.wait(20, 50, pid=2)
    locks.wait(60, 160, WRITE, lock=ADDRESS["table_lock"], caller="close_file", pid=2)
    locks.write()


@pytest.mark.parametrize("order", "<>")
def test_waits_by_caller_thread_and_lock(perf, order):
    write_three_waits(order)
    assert table(perf) == [["1", "100000", "100000", "100000", "rwsem:W", "close_file+0x8"],
                           ["2", "40000", "30000", "20000", "spinlock", "open_file+0x8"]]
    assert table(perf, "-t", "-F", "wait_total") == [
        ["130000", "2", "task2"], ["10000", "1", "task1"]]
    assert table(perf, "-l", "-F", "wait_min", "-k", "contended") == [
        ["10000", "2", f"{HEAP_LOCK:x}", "", "spinlock"],
        ["100000", "1", f"{ADDRESS['table_lock']:x}", "table_lock", "rwsem"]]


def test_filters(perf):
    write_three_waits()
    for options in ["-Y rwsem", "-Y rwsem:W,mutex", "-L table_lock", "-S close", "-E 1",
                    f"-L {ADDRESS['table_lock']:x}", "--time 1.000155,"]:
        assert [row[-1] for row in table(perf, *options.split())] == ["close_file+0x8"], options


def test_which_ends_belong_to_which_beginnings(perf):
    locks = Locks()
    locks.hit(1, 0)
    locks.hit(0, 10, MUTEX | SPIN)
    locks.wait(12, 17, MUTEX)
    locks.hit(0, 20, MUTEX, pid=2)
    locks.data.lost(2)
    locks.hit(1, 900, pid=2)
    locks.hit(0, 1000, SPIN, pid=3)
    locks.wait(1900, 1903, pid=3)
    for which, time, cpu in [(0, 2000, 0), (0, 2001, 1), (1, 2002, 0), (1, 2005, 1)]:
        locks.hit(which, time, SPIN, pid=0, cpu=cpu)
    locks.write()
    assert table(perf, "-t", "-F", "acquired,wait_total") == [
        ["1", "7000", "1", "task1"], ["2", "6000", "0", "swapper"], ["1", "3000", "3", "task3"]]


def test_two_types_of_lock_under_one_caller_are_two_rows(perf):
    locks = Locks()
    locks.hit(0, 0, WRITE)
    locks.wait(1, 2, SPIN, lock=HEAP_LOCK + 8)
    locks.hit(1, 9)
    locks.write()
    assert [row[:2] for row in table(perf, "-F", "wait_total")] == [
        ["9000", "rwsem:W"], ["1000", "spinlock"]]


@pytest.mark.parametrize("options, ours", [
    ("contention", "--stack-skip 3"), ("contention --stack-skip 1 -k wait_max", ""),
    ("contention -t -F contended,wait_min", ""), ("report -k wait_total -t", ""),
    ("report -k avg_wait", "--stack-skip 3"), ("report -c", "--stack-skip 3")])
def test_same_as_upstream(perf, upstream, options, ours):
    locks, chance, now = Locks(), random.Random(5), 0
    for _ in range(300):
        lock, length = chance.randrange(2), int(10 ** chance.uniform(0, 7))
        locks.wait(now, now + length, READ, lock=HEAP_LOCK + 64 * lock, pid=chance.randrange(1, 4),
                   caller=["open_file", "close_file"][lock])
        now += length + 1
    locks.write()
    words = ["lock", "--kallsyms", "kallsyms", *options.split()]
    assert perf(*words, *ours.split()).stderr == upstream(*words).stderr


@pytest.mark.parametrize("options, status, message", [
    ("contention -b", 129, "use-bpf"), ("info", 129, "not supported"),
    ("contention -t -l", 129, "together"), ("contention -Y spin", 129, "not a type of lock"),
    ("report -k time", 129, "wait_total"), ("report", 255, "perf lock record")])
def test_mistakes(perf, options, status, message):
    data = Recording()
    data.sample(1)
    data.write()
    assert message in perf("lock", *options.split(), status=status).stderr

"""How perf waits reads the ways in which libraries and runtimes wait."""
import json

from support import perfdata as pd
from support.examples import wait_cause, waits_with_causes
from support.reports import samples_by
from support.timelines import MILLISECOND, Timeline

HOLDER = pd.PID
PARKED = "java.util.concurrent.locks.LockSupport.park;pthread_cond_wait"


def summary_of(perf, waits, *options):
    """Each wait is a stack and a futex, and fills 100 ms of a thread of its own."""
    names = sorted({"work", *(name for stack, _ in waits for name in stack.split(";"))})
    timeline = Timeline(names)
    timeline.process("app")
    timeline.run("work", 0, 101)
    for tid, (stack, futex) in enumerate(waits, HOLDER + 1):
        timeline.at(0, timeline.data.fork, HOLDER, HOLDER, tid=tid)
        timeline.wait(stack, 0, 100, tid=tid, raw=wait_cause(HOLDER, futex=futex))
    timeline.write()
    return json.loads(perf("waits", "--json", *options).stdout)


def locks_of(found):
    return [(lock["cause"], lock.get("object") or None, lock["total_ns"] // MILLISECOND)
            for lock in found["locks"]]


def test_threads_that_wait_for_a_java_lock_are_no_idle_pool(perf):
    stack = f"lookup;java.util.concurrent.locks.ReentrantLock.lock;{PARKED}"
    found = summary_of(perf, [(stack, "0x1000"), (stack, "0x2000"), (stack, "0x3000"),
                              ("store;pthread_mutex_lock", "")])
    assert locks_of(found) == [("mutex", None, 300), ("mutex", None, 100)]
    assert not any(thread["idle"] for thread in found["threads"])


def test_a_runtimes_own_threads_are_idle(perf):
    waits = [("java.lang.ref.ReferenceQueue.remove;pthread_cond_wait", "0x1000"),
             ("runtime.stopm;runtime.futex", "0x2000"), ("consume;pthread_cond_wait", "has_item")]
    found = summary_of(perf, waits)
    assert locks_of(found) == [("condition", "has_item", 100)]
    assert sum(thread["idle"] for thread in found["threads"]) == 2
    assert len(summary_of(perf, waits, "--idle")["locks"]) == 3


def test_both_futexes_of_a_condition_are_one_lock(perf):
    found = summary_of(perf, [("a;pthread_cond_wait", "0x1028"), ("b;pthread_cond_wait", "0x102c"),
                              ("c;pthread_mutex_lock", "pair+0x44")])
    assert locks_of(found) == [("condition", "0x1028", 200), ("mutex", "pair+0x44", 100)]


def test_a_cause_with_several_locks_is_not_put_down_to_one(perf):
    found = summary_of(perf, [("a;pthread_mutex_lock", "0x10"), ("a;pthread_mutex_lock", "0x20"),
                              ("b;pthread_mutex_lock", "0x10")])
    assert [group.get("other_objects") for group in found["causes"]] == [True, None]
    assert "mutex 0x10 and others in a" in perf("waits").stdout


def test_a_stack_ends_at_main(perf):
    found = summary_of(perf, [("entry;__libc_start_main;main;take;pthread_mutex_lock", "lock")])
    assert found["locks"][0]["waiters"][0]["stack"] == ["take", "main"]


def test_joining_and_sleeping_are_no_locks(perf):
    found = summary_of(perf, [(f"main;java.lang.Thread.{method};pthread_cond_wait", "0x10")
                              for method in ("join", "sleep")], "--idle")
    assert {group["cause"] for group in found["causes"]} == {"thread's end", "timer"}


def test_script_shows_the_cause(perf):
    waits_with_causes().write("perf.data")
    last = json.loads(perf("script", "--json").stdout.splitlines()[-1])
    assert (last["call"], last["object"], last["summed"]) == ("futex", "lock", 3)
    assert last["waker"] == {"kind": "thread", "pid": pd.PID, "tid": pd.PID}


def test_a_condition_that_times_out_keeps_its_name_and_is_no_stall(perf):
    timeline = Timeline(["poll", "pthread_cond_timedwait"])
    timeline.process("app")
    timeline.run("poll", 0, 100)
    timeline.wait("poll;pthread_cond_timedwait", 100, 200,
                  raw=wait_cause(futex="ready", timed_out=True))
    timeline.write()
    found = json.loads(perf("waits", "--json").stdout)
    assert locks_of(found) == [("condition", "ready", 100)] and not found["stalls"]
    assert "100% ended by timer" in perf("waits").stdout


def test_only_a_shared_futex_is_one_lock_in_two_processes(perf):
    timeline = Timeline(["take", "pthread_mutex_lock"])
    timeline.process("app")
    timeline.data.fork(200, HOLDER)
    for pid, length in (HOLDER, 10), (200, 20):
        for start, futex in (0, "0x10"), (100, "0x20"):
            timeline.wait("take;pthread_mutex_lock", start, start + length, pid=pid,
                          raw=wait_cause(futex=futex, shared=futex == "0x20"))
    timeline.write()
    assert locks_of(json.loads(perf("waits", "--json").stdout)) == [
        ("mutex", "0x20", 30), ("mutex", "0x10", 20), ("mutex", "0x10", 10)]
    assert "mutex 0x10 of process 200\n" in perf("waits").stdout
    assert samples_by(perf, "perf.data", "lock") == {"0x20": 2, "0x10 (100)": 1, "0x10 (200)": 1}

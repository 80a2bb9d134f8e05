"""perf waits, and the wakers that record keeps, on programs with a known culprit."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support.exports import exported_stacks
from support.recorder import without_privileges
from support.reports import rows, samples_by
from support.runner import ROOT

SOURCE = ROOT / "tests/programs/culprits.c"
MILLISECOND = 10**6


@pytest.fixture
def culprits(program):
    if os.geteuid():
        pytest.skip("wakers need root")
    return program("culprits.c", "-O2", "-fomit-frame-pointer", "-D_GNU_SOURCE")


def record(perf, *arguments, **options):
    """Returns for how long the program says that it was blocked."""
    return int(perf("record", "-o", "perf.data", "--off-cpu", *arguments, **options).stdout)


def summary(perf, *options):
    return json.loads(perf("waits", "--json", *options).stdout)


def first_cause(found):
    """On a busy machine, waiting for a CPU can outweigh anything."""
    return next(group for group in found["causes"] if group["cause"] != "CPU")


def functions_on_path(found):
    return [part["function"] for process in found["critical_path"] for part in process["parts"]
            if part.get("function")]


def periods_by(perf, key):
    text = perf("report", "--wall", "--stdio", "--no-children", "-g", "none", "-t", "\t", "-F",
                f"period,{key}").stdout
    return {value.strip(): int(period) for period, value in (row.split("\t") for row in rows(text))}


@pytest.mark.parametrize("case, kind, lock, waiter, culprit", [
    ("mutex", "mutex", "cache_lock", "lookup", "flush_cache"),
    ("rwlock", "rwlock", "table_lock", "lookup", "flush_cache"),
    ("condition", "condition", "has_item", "consume", "produce"),
    ("pool", "mutex", "cache_lock", "lookup", "flush_cache")])
def test_a_lock_and_who_held_it(perf, culprits, case, kind, lock, waiter, culprit):
    waited = record(perf, culprits, case)
    found = summary(perf)
    first = found["locks"][0]
    assert (first["cause"], first["object"]) == (kind, lock) == (
        first_cause(found)["cause"], first_cause(found)["object"])
    assert first["total_ns"] == pytest.approx(waited, rel=0.1)
    assert first["waiters"][0]["stack"][0] == waiter
    assert first["wakers"][0]["stack"][0] == culprit
    assert first["wakers"][0]["total_ns"] == pytest.approx(waited, rel=0.1)
    assert sum(thread["idle"] for thread in found["threads"]) == (4 if case == "pool" else 0)
    assert functions_on_path(found)[0] == culprit
    assert re.search(rf"Locks\n.* {kind} {lock}\n.*waited in {waiter} .*\n.*released by .* in "
                     rf"{culprit}\b", perf("waits").stdout)
    assert periods_by(perf, "lock")[lock] == first["total_ns"]
    assert sum(period for name, period in periods_by(perf, "waker").items()
               if name.startswith(f"{culprit} (")) == pytest.approx(waited, rel=0.1)


def test_a_chain_of_three_threads(perf, culprits):
    waited = record(perf, culprits, "chain")
    found = summary(perf, "-n", 20)
    stall = next(stall for stall in found["stalls"] if stall[0]["cause"] != "CPU")
    assert [(link["stack"][0], link["cause"], link["object"], link["waker"].get("thread"))
            for link in stall] == [("front", "mutex", "outer_lock", "middle"),
                                   ("middle", "mutex", "cache_lock", "back"),
                                   ("back", "timer", None, None)]
    assert stall[0]["length_ns"] == pytest.approx(waited, rel=0.1)
    line = next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
                if "usleep(200000)" in text)
    assert stall[2]["line"] == f"culprits.c:{line}"
    sleeping = next(part for part in found["critical_path"][0]["parts"]
                    if part.get("cause") == "timer")
    assert sleeping["total_ns"] == pytest.approx(200 * MILLISECOND, rel=0.1)
    path = sum(process["total_ns"] for process in found["critical_path"])
    assert path == pytest.approx(found["length_ns"], rel=0.01)
    since = summary(perf, "--time", f"{stall[0]['time_of_day']},")
    assert since["start_ns"] == pytest.approx(stall[0]["start_ns"], abs=2 * MILLISECOND)


@pytest.mark.parametrize("case, name", [("pipe", r"pipe:\[\d+\]"),
                                        ("socket", r"socket:\[\d+\] \(TCP\)")])
def test_a_descriptor_between_processes(perf, culprits, case, name):
    waited = record(perf, culprits, case)
    found = summary(perf, "-n", 20)
    first = first_cause(found)
    assert first["cause"] == case
    # A wait that ends before a busy recorder has seen its descriptor has only the number.
    named, = {wait["object"] for wait, *_ in found["stalls"]
              if wait["cause"] == case and not re.fullmatch(r"fd \d+", wait["object"])}
    assert re.fullmatch(name, named)
    assert first["object"] == named or first["other_objects"]
    assert first["total_ns"] == pytest.approx(waited, rel=0.1)
    waiter, waker = first["waiters"][0], first["wakers"][0]
    assert (waiter["stack"][0], waker["stack"][0], waker["thread"]) == ("take", "give", "giver")
    assert waiter["pid"] != waker["pid"] == found["critical_path"][0]["pid"]


def test_a_wait_that_is_written_in_pieces_is_one(perf, culprits):
    waited = record(perf, culprits, "long")
    first = summary(perf)["locks"][0]
    assert first["count"] == 1 and first["longest_ns"] == pytest.approx(waited, rel=0.1)
    assert periods_by(perf, "waker")["flush_cache (flusher)"] >= first["total_ns"]
    assert periods_by(perf, "lock")["cache_lock"] == first["total_ns"]


def test_the_timer_and_the_disk(perf, program, culprits):
    perf("record", "-o", "perf.data", "--off-cpu", program("waits.c", "-D_GNU_SOURCE"), "ticks",
         "disk")
    causes = [group for group in summary(perf)["causes"] if group["waiters"]]
    by_step = {step: next(group for group in causes if group["waiters"][0]["stack"][:1] == [step])
               for step in ("step_ticks", "step_disk")}
    assert by_step["step_ticks"]["wakers"][0]["kind"] == by_step["step_ticks"]["cause"] == "timer"
    assert by_step["step_disk"]["cause"] == "disk"
    assert by_step["step_disk"]["object"] in (f"{Path.cwd()}/waits.tmp", "fd 7")


def test_make_with_one_long_serial_job(perf, program, culprits):
    shutil.copy(program("split.c"), "job")
    for name in "parse", "lex", "link", "small":
        Path(f"{name}.c").touch()
    Path("Makefile").write_text("all: long a b c\n\t./job 40 0 link.c\n"
                                "long:\n\t./job 600 0 parse.c\n"
                                "a b c:\n\t./job 40 0 small.c\n")
    text = perf("waits", "--keep", "perf.data", "--", "make", "-sj2").stdout
    found = summary(perf)
    path = {process["process"]: process for process in found["critical_path"]}
    assert found["critical_path"][0]["process"] == "job parse.c" and "job small.c" not in path
    ran = {part["function"]: part["total_ns"] for part in path["job parse.c"]["parts"]
           if "function" in part}
    assert sum(ran.values()) == pytest.approx(600 * MILLISECOND, rel=0.1)
    assert max(ran, key=ran.get) == "heavy"
    assert re.search(r"Critical path\n.* job parse\.c \(\d+\)\n", text)
    assert len(text.splitlines()) <= 50


def test_an_ordinary_user_gets_long_waits_and_no_guess_at_wakers(perf, culprits):
    waited = record(perf, culprits, "chain", prefix=without_privileges())
    found = summary(perf)
    first = found["locks"][0]
    assert (first["object"], first["waiters"][0]["stack"]) == ("outer_lock", ["front", "main"])
    assert first["total_ns"] == pytest.approx(waited, rel=0.1)
    assert [waker["kind"] for waker in first["wakers"]] == ["unknown"]
    assert found["unknown_wakers"]["total_ns"] >= first["total_ns"] and not found["critical_path"]
    assert "record as root" in perf("waits").stdout


def test_an_ordinary_users_python_waits_have_frames(perf):
    perf("record", "-o", "perf.data", "--off-cpu", "/usr/bin/python3",
         ROOT / "tests/programs/python/split.py", "nap", 0.3, prefix=without_privileges())
    first = first_cause(summary(perf))
    assert (first["cause"], first["waiters"][0]["stack"][0]) == ("timer", "split.py:nap")


def test_a_python_lock_and_who_held_it(perf, culprits):
    perf("record", "-o", "perf.data", "--off-cpu", "/usr/bin/python3",
         ROOT / "tests/programs/python/holder.py")
    first = summary(perf)["locks"][0]
    assert (first["cause"], first["waiters"][0]["stack"]) == ("mutex", ["holder.py:look_up"])
    assert ["holder.py:hold"] in [waker.get("stack") for waker in first["wakers"]]


def test_a_wait_that_is_written_after_later_samples_has_its_names(perf):
    perf("record", "-o", "perf.data", "--off-cpu", "/usr/bin/python3",
         ROOT / "tests/programs/python/holder.py", prefix=without_privileges())
    stacks = [waiter["stack"] for group in summary(perf, "--idle")["causes"]
              for waiter in group["waiters"]]
    assert ["holder.py:hold"] in stacks and not any("[python]" in stack for stack in stacks)


def test_without_wakers_locks_and_states_remain(perf, culprits):
    waited = record(perf, "--no-wakers", culprits, "mutex")
    found = summary(perf)
    first = found["locks"][0]
    assert first["object"] == "cache_lock" and first["total_ns"] == pytest.approx(waited, rel=0.1)
    assert [waker["kind"] for waker in first["wakers"]] == ["unknown"]
    assert not found["critical_path"]


def test_lost_records_never_name_the_wrong_holder(perf, program, culprits):
    """Two threads take turns, so each can only be woken by the other."""
    done = perf("record", "-o", "perf.data", "--off-cpu", "-m", "1M",
                program("waits.c", "-D_GNU_SOURCE"), "chatter")
    assert "lost" in done.stderr
    other = {"step_chatter": "answer", "answer": "step_chatter"}
    pipes = [group for group in summary(perf)["causes"] if group["cause"] == "pipe"]
    assert pipes
    for group in pipes:
        named = {waker["stack"][0] for waker in group["wakers"] if waker.get("stack")}
        assert named == {other[group["waiters"][0]["stack"][0]]}


def test_a_threshold_sums_short_waits(perf, culprits):
    waited = record(perf, "--off-cpu-thresh", 10000, culprits, "mutex")
    found = summary(perf)
    first = found["locks"][0]
    assert first["total_ns"] == pytest.approx(waited, rel=0.1) and first["count"] >= 5
    assert first["wakers"][0]["stack"][0] == "flush_cache"
    assert not found["stalls"] and not found["critical_path"]
    assert samples_by(perf, "perf.data", "lock")["cache_lock"] < first["count"]
    assert "not a number of milliseconds" in perf("record", "--off-cpu-thresh", "x", "true",
                                                  status=129).stderr


def test_upstream_reads_the_same_waits(perf, upstream, culprits):
    record(perf, culprits, "mutex")
    theirs = upstream("script", "-G", "-F", "period,event").stdout
    assert sum(map(int, re.findall(r"(\d+) +offcpu-time", theirs))) == sum(
        exported_stacks(perf, "folded", "-e", "offcpu-time").values())


def test_any_number_of_workers_gives_the_same_wakers(perf, culprits):
    record(perf, culprits, "long")
    texts = {perf("report", "--stdio", "-s", "waker,lock", env={"PERF_WORKERS": count}).stdout
             for count in ("1", "3")}
    assert len(texts) == 1


def test_refusals(perf):
    perf("record", "-o", "perf.data", "true")
    assert "has no waits; record with --off-cpu" in perf("waits", status=255).stderr
    assert "need a command" in perf("waits", "--keep", "x", status=129).stderr
    assert "name it with -i" in perf("waits", "perf.data", status=129).stderr
    assert "record with --off-cpu" in perf("report", "--stdio", "-s", "waker").stderr
    assert json.loads(perf("waits", "--json", "--", "sh", "-c", "echo noise; sleep 0.05; exit 3",
                           status=3).stdout)["threads"]

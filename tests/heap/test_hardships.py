"""record --heap under stress, when it is killed, and on what it cannot follow."""
import os
import re
import shutil
import signal
import subprocess

import pytest

from support.heaps import is_within_sampling_error, record_heap, weights_under
from support.recorder import wait_until

BLOCK = 100000


@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
@pytest.mark.parametrize("interval, rounds", [(1, 2000), (None, 100000)])
def test_threads_forks_signals_and_dlopen(perf, program, allocator, interval, rounds):
    done = record_heap(perf, program("heap/stress.c", "-O2"), rounds, interval=interval,
                       allocator=allocator)
    assert done.stdout == "clean\n"
    found = weights_under(perf)
    assert found["heap-live"]["exchange"] == found["heap-live"]["fork_child"] == 0
    if interval:
        assert found["heap-count"]["exchange"] == 6 * rounds
        assert found["heap-live"]["leak_once"] == 6 * 12345
    else:
        assert is_within_sampling_error(found["heap-alloc"]["exchange"], 6 * rounds * 10015)


def test_the_program_and_the_recording_outlive_a_killed_recorder(perf, known):
    recorder = perf.start("record", "-o", "perf.data", "--heap=1", known, "outlive",
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert recorder.stdout.readline()
    wait_until(lambda: perf("script", "-F", "event", status=None).stdout.count("heap-live") >= 2000)
    recorder.kill()
    recorder.wait()
    assert recorder.communicate("\n", timeout=120)[0].count("\n") == 1
    assert weights_under(perf)["heap-live"]["leak"] == 2000 * BLOCK


def test_no_leak_is_claimed_when_frees_were_lost(perf, known):
    recorder = perf.start("record", "-o", "perf.data", "--heap=1", known, "outlive",
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    recorder.stdout.readline()
    recorder.send_signal(signal.SIGSTOP)
    try:
        print(file=recorder.stdin, flush=True)
        recorder.stdout.readline()
    finally:
        recorder.send_signal(signal.SIGCONT)
    assert re.search(r"lost \d+ allocations and \d+ frees .*; use a larger --heap",
                     recorder.communicate(timeout=120)[1])
    found = weights_under(perf)
    assert found["heap-alloc"] and not found["heap-live"] and not found["heap-peak"]
    assert "frees were lost" in perf("report", "--stdio").stdout.split("# Samples")[0]


def test_what_cannot_be_followed_is_refused(perf, program, known):
    shutil.copy(known, "set-id")
    os.chmod("set-id", 0o4755)
    for arguments, cause in [([program("split.c", "-static")], "linked statically"),
                             (["./set-id", "family"], "set-user-id"),
                             ([program("heap/own-malloc.c")], "allocator linked into it"),
                             (["--overwrite", known, "family"], "cannot be used with --overwrite"),
                             (["-p", os.getpid()], "runs already")]:
        done = perf("record", "--heap", *arguments, status=None)
        assert done.returncode and cause in done.stderr
        assert not os.path.exists("perf.data")


def test_such_children_are_counted(perf, program):
    static, own = program("heap/known.c", "-D_GNU_SOURCE", "-static"), program("heap/own-malloc.c")
    stderr = record_heap(perf, "sh", "-c", f"{static} family; {own}; true").stderr
    assert "1 of 3 programs have no heap profile" in stderr
    assert "1 of 3 programs have an allocator linked into them" in stderr


@pytest.mark.parametrize("sanitizer", ["address", "leak", "thread"])
def test_a_sanitized_program_runs_without_the_helper(perf, program, sanitizer):
    command = program("heap/known.c", "-D_GNU_SOURCE", f"-fsanitize={sanitizer}")
    refused = perf("record", "--heap", command, "nothing", status=None)
    assert refused.returncode and "a sanitizer's allocator" in refused.stderr
    assert "1 of 2 programs have no heap profile" in record_heap(
        perf, "sh", "-c", f"{command} nothing; true").stderr


@pytest.mark.parametrize("size", ["0", "-1", "many", "1.5.2M", ""])
def test_a_bad_interval_is_refused(perf, size):
    done = perf("record", f"--heap={size}", "true", status=None)
    assert done.returncode and "heap" in done.stderr

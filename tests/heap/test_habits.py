"""record --heap on what real programs do: failures, forks, namespaces and stacks of their own."""
import signal
import subprocess
from pathlib import Path

import pytest

from support.heaps import heap_samples, is_within_sampling_error, record_heap, weights_under
from support.recorder import wait_until

BLOCK = 100000


@pytest.fixture
def habits(program):
    return program("heap/habits.c", "-O2", "-D_GNU_SOURCE")


def leaks_by_process(perf):
    return [(pid, period) for pid, event, period, stack in heap_samples(perf)
            if event == "heap-live" and period == BLOCK]


def test_a_failed_realloc_leaves_the_memory_live(perf, habits):
    record_heap(perf, habits, "failed-realloc", interval=1)
    found = weights_under(perf)
    assert (found["heap-live"]["leak"], found["heap-live"]["borrow"]) == (BLOCK, 0)
    assert found["heap-alloc"]["main"] == found["heap-peak"]["main"] == 2 * BLOCK


def test_threads_get_the_addresses_that_realloc_leaves(perf, habits):
    record_heap(perf, habits, "moves", interval=1, env={"MALLOC_ARENA_MAX": "1"})
    found = weights_under(perf)
    assert found["heap-alloc"]["move_about"] == 4 * 2000 * 11000
    assert found["heap-peak"]["move_about"] <= 4 * 9000
    assert found["heap-live"]["move_about"] == 0
    # The C library allocates once for each thread. What the helper does for it is not counted.
    assert found["heap-count"][None] == 4 * 2000 * 2 + 4


def test_a_failed_munmap_leaves_the_mapping(perf, habits):
    record_heap(perf, habits, "failed-munmap")
    assert weights_under(perf)["mmap-live"]["main"] == 1 << 20


def test_forked_children_sample_independently(perf, habits):
    record_heap(perf, habits, "prefork")
    assert is_within_sampling_error(weights_under(perf)["heap-live"]["leak"], 400 * BLOCK)


def test_a_vfork_that_allocates_leaves_its_parent_its_id(perf, habits):
    pid = int(record_heap(perf, habits, "vfork", interval=1).stdout)
    assert leaks_by_process(perf) == [(pid, BLOCK)]


def test_a_process_in_another_pid_namespace_is_not_taken_for_one_of_ours(perf, habits):
    if subprocess.run([habits, "container"], capture_output=True, check=False).returncode:
        pytest.skip("no user namespaces")
    done = perf("record", "-o", "perf.data", "--heap=1", habits, "container")
    assert leaks_by_process(perf) == [(int(done.stdout), BLOCK)]


def test_signal_stacks_fibers_and_deep_stacks(perf, habits):
    record_heap(perf, habits, "stacks", interval=1)
    live = weights_under(perf)["heap-live"]
    assert (live["on_other_stack"], live["descend"]) == (2 * BLOCK, BLOCK)


def test_the_loaders_last_error_stays(perf, program):
    command = program("heap/loader-error.cc", "-O2")
    alone = subprocess.run([command], capture_output=True, text=True, check=True).stdout
    assert alone.startswith("none, /no/such/library")
    assert record_heap(perf, command).stdout == alone


def test_the_end_of_a_thread_from_an_earlier_piece_does_not_end_its_process(perf, habits):
    recorder = perf.start("record", "-o", "piece", "--switch-output", "--heap=1", habits,
                          "thread-ends", stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL)
    recorder.stdout.readline()
    recorder.send_signal(signal.SIGUSR2)
    wait_until(lambda: list(Path().glob("piece.2*")))
    recorder.communicate("\n", timeout=120)
    found = weights_under(perf, "-i", max(Path().glob("piece.2*")))
    assert (found["heap-alloc"]["borrow"], found["heap-live"]["borrow"]) == (BLOCK, 0)

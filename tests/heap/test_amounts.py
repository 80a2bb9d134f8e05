"""record --heap, on a program whose allocations are known."""
import re
import subprocess
from pathlib import Path

import pytest

from support.heaps import (heap_samples, is_within_sampling_error, record_heap, weights_under)

BLOCK = 100000
MIB = 1 << 20
ALLOCATORS = ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"]


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_every_allocation_gives_exact_churn_peak_and_leak(perf, known, allocator):
    done = record_heap(perf, known, "known", 20000, interval=1, allocator=allocator)
    assert not re.search("lost|preloaded|programs have", done.stderr)
    found = weights_under(perf)
    sites = ["churn", "fill", "leak"]
    assert [found["heap-alloc"][site] for site in sites] == [10**7, 4000 * BLOCK, 2000 * BLOCK]
    assert [found["heap-count"][site] for site in sites] == [20000, 4000, 2000]
    assert [found["heap-peak"][site] for site in sites] == [0, 4000 * BLOCK, 0]
    assert [found["heap-live"][site] for site in sites] == [0, 0, 2000 * BLOCK]
    # What the allocator maps for these is not counted twice.
    assert found["mmap-alloc"]["main"] == 0


def test_samples_give_them_within_sampling_error(perf, known):
    record_heap(perf, known, "known", 4 * 10**6)
    found = weights_under(perf)
    assert is_within_sampling_error(found["heap-alloc"]["churn"], 2 * 10**9)
    assert is_within_sampling_error(found["heap-count"]["churn"], 2 * 10**9, per_byte=1 / 500)
    assert is_within_sampling_error(found["heap-peak"]["fill"], 4000 * BLOCK)
    assert is_within_sampling_error(found["heap-live"]["leak"], 2000 * BLOCK)
    assert found["heap-live"]["main"] == found["heap-live"]["leak"]
    assert found["heap-peak"]["main"] == found["heap-peak"]["fill"]
    assert found[next(event for event in found if event.startswith("c"))]["churn"]


def test_stacks_begin_at_the_caller_and_are_whole_without_frame_pointers(perf, known):
    record_heap(perf, known, "known", 10**5)
    stacks = [stack for _, event, _, stack in heap_samples(perf)
              if event.startswith("heap-") and "main" in stack]
    assert {(*stack[:2], stack[-1]) for stack in stacks} == {
        (site, "main", "_start") for site in ("churn", "fill", "leak")}


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_the_whole_family_of_malloc(perf, known, allocator):
    record_heap(perf, known, "family", interval=1, allocator=allocator)
    found = weights_under(perf)
    live = {name[3:]: size for name, size in found["heap-live"].items() if name and "by_" in name}
    assert live == dict(calloc=1010, realloc=1020, reallocarray=1030, posix_memalign=1040,
                        aligned_alloc=1056, memalign=1060, valloc=1070, strdup=12)
    assert found["heap-alloc"]["by_realloc"] == 1027
    assert found["heap-alloc"]["by_failure"] == 0


def test_mappings_are_shown_apart(perf, known):
    record_heap(perf, known, "mappings", interval=1)
    found = weights_under(perf)
    assert found["mmap-alloc"]["main"] == (8 + 16 + 1 + 3) * MIB
    assert (found["mmap-live"]["main"], found["mmap-live"]["grow_mapping"]) == (9 * MIB, 3 * MIB)
    assert found["heap-alloc"]["main"] == 64 * MIB + BLOCK


def test_what_is_live_at_the_end_of_a_time(perf, known):
    moment = record_heap(perf, "-k", "monotonic", known, "held", interval=1).stdout.strip()
    before, after = (weights_under(perf, "--time", time) for time in (f",{moment}", f"{moment},"))
    assert (before["heap-live"]["hold"], before["heap-live"]["leak"]) == (5 * MIB, 0)
    assert (after["heap-live"]["hold"], after["heap-live"]["leak"]) == (0, 10 * BLOCK)
    assert (after["heap-alloc"]["hold"], after["heap-peak"]["hold"]) == (0, 5 * MIB)


def test_each_process_has_its_own_heap_across_fork_and_exec(perf, known):
    record_heap(perf, known, "family-tree", interval=1)
    live = {}
    for pid, event, period, stack in heap_samples(perf):
        if event == "heap-live" and stack[0] in ("main", "leak"):
            live[pid] = live.get(pid, 0) + period
    assert sorted(live.values()) == [3 * BLOCK, 10 * BLOCK, MIB]


def test_report_leads_with_totals_and_the_line_that_grows(perf, known):
    record_heap(perf, known, "growth", interval=1)
    head = perf("report", "--stdio").stdout.split("# Samples")[0]
    assert re.search(r"Heap: 401 MiB allocated in 42001 calls; 211 MiB at the peak; "
                     r"211 MiB live at the end", head)
    source = (Path(__file__).parent / "../programs/heap/known.c").read_text()
    line = source[:source.index("the leaking line")].count("\n") + 1
    assert re.findall(r"Grows steadily.*: (\w+ \S+)", head) == [f"leak (known.c:{line})"]


def test_a_killed_program_has_what_it_held(perf, known):
    record_heap(perf, known, "killed", interval=1, status=None)
    assert weights_under(perf)["heap-live"]["leak"] == 2000 * BLOCK


def check_that_it_opens(perf, tool, known):
    record_heap(perf, known, "known", 1000, interval=1)
    text = tool("report", "--stdio", "--no-children", "-g", "none", "-F", "period,sym").stdout
    assert re.search(rf"'heap-alloc'[^']* {4000 * BLOCK} +\[\.\] fill", text)


def test_upstream_opens_it(perf, upstream, known):
    check_that_it_opens(perf, upstream, known)


def test_perf_7_opens_it(perf, newest, known):
    check_that_it_opens(perf, newest, known)


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize("as_plugin", [False, True])
def test_each_form_of_new(perf, program, allocator, as_plugin):
    command = [program("heap/objects.cc", "-O2")]
    if as_plugin:
        command = ["/usr/bin/python3", "-S", "-c", "import ctypes, sys; "
                   "sys.exit(ctypes.CDLL(sys.argv[1]).run())",
                   program("heap/objects.cc", "-O2", "-shared", "-fPIC")]
    record_heap(perf, *command, interval=1, allocator=allocator)
    found = weights_under(perf)
    sites = ["one", "array", "aligned", "without_throwing", "freed"]
    assert [found["heap-alloc"][site] for site in sites] == [1000, 3000, 2048, 4000, 22048]
    assert [found["heap-live"][site] for site in sites] == [1000, 3000, 2048, 4000, 0]


def test_rusts_default_allocator(perf):
    Path("leak.rs").write_text("""
        #[inline(never)] #[no_mangle] fn forgets() { std::mem::forget(vec![1u8; 123456]); }
        #[inline(never)] #[no_mangle] fn drops() { drop(vec![0u8; 654321]); }
        fn main() { forgets(); drops(); }""")
    subprocess.run(["rustc", "-g", "leak.rs"], check=True)
    record_heap(perf, "./leak", interval=1)
    found = weights_under(perf)
    assert (found["heap-live"]["forgets"], found["heap-live"]["drops"]) == (123456, 0)
    assert found["heap-alloc"]["drops"] == 654321


def test_pythons_frames(perf):
    Path("hoard.py").write_text("def hoard():\n    return bytes(50 << 20)\n"
                                "def handle():\n    return hoard()\n"
                                "kept = handle()\nimport os\nos._exit(0)\n")
    record_heap(perf, "/usr/bin/python3", "hoard.py")
    stack = max((sample for sample in heap_samples(perf) if sample[1] == "heap-live"),
                key=lambda sample: sample[2])[3]
    assert [name for name in stack if ".py:" in name] == [
        "hoard.py:hoard", "hoard.py:handle", "hoard.py:<module>"]


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_jemallocs_own_calls_are_seen_and_work_without_it(perf, program, allocator):
    record_heap(perf, program("heap/extended.c", "-O0", "-g", "-fPIE", "-pie"), interval=1,
                allocator=allocator)
    found = weights_under(perf)
    assert [found["heap-alloc"][site] for site in ("tidy", "leak")] == [54321, 601000]
    assert [found["heap-live"][site] for site in ("tidy", "leak")] == [0, 1000]

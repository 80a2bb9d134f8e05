"""Stacks are whole, or the tools say why not."""
import functools
import os
import platform
import re
import subprocess

import pytest

from support.runner import ROOT
from support.stacks import names, stacks_of

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the scenes are for x86")
NO_FRAME_POINTERS = ("-O2", "-fomit-frame-pointer")


def record(tool, mode, *command):
    return tool("record", "-o", "perf.data", "--no-bpf-event", "-N", "-e", "cpu-clock:u",
                "-F", 2000, "--call-graph", mode, "--", *command)


def stacks_through(tool, function):
    stacks = [names(stack) for stack in stacks_of(tool, "perf.data", "--no-inline")]
    chosen = [stack[stack.index(function):] for stack in stacks if function in stack]
    assert len(chosen) > 20
    return chosen


def own_frames(stack):
    """Without the C library's, whose names depend on its version and its debug files."""
    source = (ROOT / "tests/programs/stacks.c").read_text()
    return [name for name in stack if re.search(rf"^(FRAME|int) .*\b{re.escape(name)}\(", source,
                                                re.M) or name in ("[truncated]", "_start")]


SCENES = {
    "plain": ["hot", "main", "_start"],
    "signal": ["hot", "handler", "interrupted", "main", "_start"],
    "thread": ["hot", "thread_body"],
    "libc": ["hot", "compare", "through_libc", "main", "_start"],
    "noreturn": ["hot", "never_returns", "ends_in_a_call", "main", "_start"],
    "coroutine": ["hot", "coroutine"],
    "vdso": ["ask_the_time", "main", "_start"],
    "plt": ["call_through_plt", "main", "_start"],
}


@pytest.mark.parametrize("mode, flags", [("dwarf", ()), ("auto", ()), ("dwarf", ("-m32",))])
@pytest.mark.parametrize("scene", SCENES)
def test_stacks_are_whole_without_frame_pointers(perf, program, scene, mode, flags):
    recorded = record(perf, mode, program("stacks.c", *NO_FRAME_POINTERS, *flags), scene)
    expected = SCENES[scene]
    assert {tuple(own_frames(stack)) for stack in stacks_through(perf, expected[0])} == {
        tuple(expected)}
    assert "incomplete" not in recorded.stderr + perf("report").stderr


@pytest.mark.parametrize("flags, compiler", [
    (("-fuse-ld=lld",), "gcc"), (("-fuse-ld=mold",), "gcc"), (("-no-pie",), "clang"),
    (("-fno-asynchronous-unwind-tables",), "gcc"), (("-m32",), "gcc")])
def test_stubs_and_tables_of_other_toolchains(perf, program, flags, compiler):
    record(perf, "auto", program("stacks.c", *NO_FRAME_POINTERS, *flags, compiler=compiler), "plt")
    assert all("main" in stack for stack in stacks_through(perf, "call_through_plt"))
    assert "incomplete" not in perf("report").stderr


def test_generated_code_is_crossed_by_its_frame_pointer(perf, program):
    record(perf, "auto", program("stacks.c", *NO_FRAME_POINTERS), "generated")
    for stack in stacks_through(perf, "hot"):
        assert own_frames(stack) == ["hot", "through_generated_code", "main", "_start"]


def test_code_without_tables_or_frame_pointer_is_named(perf, program):
    recorded = record(perf, "auto", program("stacks.c", *NO_FRAME_POINTERS), "bare")
    assert re.search(r"\d+% of the stacks are incomplete: no unwind data in \[JIT\]",
                     recorded.stderr)
    assert all(stack[-1] == "[truncated]" for stack in stacks_through(perf, "hot"))


def test_large_array_is_warned_of_with_dwarf(perf, program):
    recorded = record(perf, "dwarf", program("stacks.c", *NO_FRAME_POINTERS), "array")
    reported = perf("report", "--no-children", "-g", "folded,caller")
    for stderr in recorded.stderr, reported.stderr:
        share = re.search(r"(\d+)% of the stacks are incomplete: the stack copy of 8192 bytes is "
                          r"too small; record with --call-graph auto", stderr)
        assert int(share[1]) > 80
    assert re.search(r"% \[truncated\];with_array;hot$", reported.stdout, re.M)


def test_large_array_reaches_main_with_auto(perf, program):
    recorded = record(perf, "auto", program("stacks.c", *NO_FRAME_POINTERS), "array")
    assert all(stack[:3] == ["hot", "with_array", "main"] for stack in stacks_through(perf, "hot"))
    assert "incomplete" not in recorded.stderr


def test_auto_crosses_pages_that_were_never_written(perf, program):
    binary = program("stacks.c", *NO_FRAME_POINTERS)
    assert "never written, as in a large unused array; record with --call-graph auto" in record(
        perf, "dwarf,65528", binary, "hole", 0).stderr
    record(perf, "auto", binary, "hole", 10)
    assert stacks_through(perf, "hot")[-1][:3] == ["hot", "with_hole", "main"]


@pytest.mark.parametrize("mode, scene, reason", [
    ("auto", "alternate", "a signal handler runs on an alternate stack"),
    ("dwarf", "alternate", "a signal handler runs on an alternate stack"),
    ("fp", "signal", "frame pointers skip the function that a signal interrupted"),
    ("auto,4096", "array", "the stack copy is too small; record with --call-graph auto alone")])
def test_the_reason_given_is_the_true_one(perf, program, mode, scene, reason):
    recorded = record(perf, mode, program("stacks.c"), scene)
    for stderr in recorded.stderr, perf("report").stderr:
        assert f"incomplete: {reason}" in stderr


def test_exec_is_no_cut_stack(perf):
    perf("record", "-o", "perf.data", "-N", "-F", 10000, "--call-graph", "auto", "--",
         *["env"] * 40, "true")
    stacks = [names(stack) for stack in stacks_of(perf, "perf.data")]
    dying = [stack for stack in stacks if "exit_mmap" in stack and "load_elf_binary" in stack]
    if not dying:
        pytest.skip("the kernel's functions are not sampled or not named")
    assert not any("[truncated]" in stack for stack in dying)


def test_deep_recursion_reaches_main_with_auto(perf, program):
    record(perf, "auto", program("stacks.c", "-fomit-frame-pointer"), "recursion")
    for stack in stacks_through(perf, "hot"):
        assert stack[:252] == ["hot", *["recurse"] * 250, "main"]


def test_stack_beyond_the_largest_copy_is_truncated(perf, program):
    recorded = record(perf, "auto", program("stacks.c", "-fomit-frame-pointer"), "abyss")
    assert "the kernel copies at most 64 KB" in recorded.stderr
    assert all(stack[-1] == "[truncated]" and len(stack) > 250
               for stack in stacks_through(perf, "hot"))


def test_kernel_depth_limit_is_warned_of(perf, program):
    recorded = record(perf, "fp", program("stacks.c"), "recursion")
    assert "the kernel's depth limit of 127 frames" in recorded.stderr
    assert "% [truncated];recurse;" in perf("report", "--no-children", "-g", "folded,caller").stdout


def test_a_walk_in_circles_is_not_called_deep(perf, program):
    binary = program("circular-frames.c", "-fomit-frame-pointer")
    stderr = record(perf, "fp", binary).stderr
    assert "no frame pointers in circular-frames" in stderr and "depth limit" not in stderr


def test_library_without_frame_pointers_is_named(perf, program):
    library = program("frameless-library.c", *NO_FRAME_POINTERS, "-shared", "-fPIC")
    recorded = record(perf, "fp", program("stacks.c"), "library", library)
    for stderr in recorded.stderr, perf("report").stderr:
        assert re.search(r"no frame pointers in frameless-library.*--call-graph auto", stderr)
    record(perf, "auto", program("stacks.c"), "library", library)
    for stack in stacks_through(perf, "hot"):
        assert stack[1:7] == ["library_third", "library_second", "library_first", "library_enter",
                              "through_library", "main"]


@pytest.mark.parametrize("mode", ["auto", "dwarf", "fp"])
@pytest.mark.parametrize("pointers", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_library_without_tables_hides_callers_only_from_the_kernel(perf, program, mode, pointers):
    warns = mode == "fp" and pointers == "-fomit-frame-pointer"
    library = program("frameless-library.c", "-O2", pointers, "-g0", "-shared", "-fPIC",
                      "-fno-asynchronous-unwind-tables")
    recorded = record(perf, mode, program("stacks.c"), "library", library)
    assert ("no frame pointers in frameless-library" in recorded.stderr) == warns
    assert ("incomplete" in recorded.stderr) == warns
    assert all(("through_library" in stack) != warns for stack in stacks_through(perf, "hot"))


@pytest.mark.parametrize("scene", ["plain", "thread"])
def test_whole_frame_pointer_stacks_get_no_warning(perf, program, scene):
    recorded = record(perf, "fp", program("stacks.c"), scene)
    assert "warning" not in recorded.stderr + perf("report").stderr


def test_upstream_reads_auto_stacks(perf, upstream, program):
    record(perf, "auto", program("stacks.c", *NO_FRAME_POINTERS), "libc")
    assert stacks_through(upstream, "hot") == stacks_through(perf, "hot")
    assert os.path.getsize("perf.data") < 100_000


@functools.cache
def exported_starts(dso):
    listing = subprocess.run(["nm", "-D", "--defined-only", "--without-symbol-versions", dso],
                             capture_output=True, text=True).stdout
    return {name: start for start, _, name in map(str.split, listing.splitlines())}


def places(stack, depth):
    """Where a function has two names the tools may show different ones, but of one start."""
    return [(frame.dso, frame.address, exported_starts(frame.dso).get(frame.name, frame.name))
            for frame in stack[:depth]]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_compiler_stacks_equal_upstreams(perf, upstream, compiler):
    upstream("record", "-o", "perf.data", "--no-bpf-event", "-N", "-F", 500, "--call-graph",
             "dwarf,16384", compiler, "-fsyntax-only", ROOT / "tests/programs/inlined.cc")
    theirs, ours = (stacks_of(tool, "perf.data", "--no-inline", "--no-demangle",
                              "--max-stack", 1000) for tool in (upstream, perf))
    assert len(theirs) == len(ours)

    pairs = [(their, our) for their, our in zip(theirs, ours) if "main" in names(their)]
    assert len(pairs) > 10
    differing = [their for their, our in pairs
                 if places(our, names(their).index("main")) !=
                 places(their, names(their).index("main"))]
    # Now and then upstream leaves memset by a stale frame pointer, and gets its callers wrong.
    assert len(differing) <= len(pairs) / 10, differing


def test_auto_refuses_to_drop_registers(perf):
    done = perf("record", "-o", "perf.data", "--call-graph", "auto", "--user-regs=ax", "true",
                status=None)
    assert done.returncode and "stores no registers" in done.stderr

"""Stacks through code without unwind tables, and roots that do not say that they are."""
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from support.perfdata import BASIC, CALLCHAIN, Recording
from support.stacks import names, stacks_of

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the assembly is x86-64's")
OPTIMIZED = ("-O2", "-fomit-frame-pointer")


def recorded_stacks(perf, binary, scene, mode="auto", event="cpu-clock:u"):
    done = perf("record", "-o", "perf.data", "-N", "-e", event, "--call-graph", mode, binary, scene)
    return [names(stack) for stack in stacks_of(perf, "perf.data", "--no-inline")], done.stderr


def from_leaf(stacks, leaf):
    chosen = [stack for stack in stacks if stack[0] == leaf]
    assert len(chosen) > 20
    return chosen


@pytest.mark.parametrize("mode", ["auto", "dwarf"])
@pytest.mark.parametrize("scene, leaf, callers", [
    ("pushes", "pushes", [[]]), ("aligns", "aligns", [[]]), ("nests", "inner", [[], ["nests"]])])
def test_assembly_keeps_its_true_callers(perf, program, mode, scene, leaf, callers):
    stacks, warnings = recorded_stacks(perf, program("untabled.c", *OPTIMIZED), scene, mode)
    assert {tuple(stack[1:stack.index("main")]) for stack in from_leaf(stacks, leaf)} == {
        (*between, "repeats") for between in callers}
    assert "incomplete" not in warnings + perf("report").stderr


@pytest.mark.parametrize("scene, above", [
    ("forges", ["forges"]), ("enters", ["enters"]), ("gives_up", ["gives_up", "[truncated]"])])
def test_only_a_true_root_ends_a_whole_stack(perf, program, scene, above):
    stacks, _ = recorded_stacks(perf, program("untabled.c", *OPTIMIZED), scene)
    assert {tuple(stack) for stack in from_leaf(stacks, "hot")} == {("hot", "body", *above)}


@pytest.mark.parametrize("linking", ["-static", "-pie"])
@pytest.mark.parametrize("scene, caller", [
    ("plain", "main"), ("thread", "in_thread"), ("signal", "main")])
def test_musls_stacks_are_whole(perf, program, linking, scene, caller):
    if not shutil.which("musl-gcc"):
        pytest.skip("musl-gcc is not installed")
    binary = program("untabled.c", *OPTIMIZED, linking, compiler="musl-gcc")
    stacks, warnings = recorded_stacks(perf, binary, scene)
    for stack in from_leaf(stacks, "hot"):
        assert caller in stack and "[truncated]" not in stack
    assert "incomplete" not in warnings + perf("report").stderr


def test_a_new_thread_is_whole_from_its_first_instruction(perf, program):
    stacks, _ = recorded_stacks(perf, program("untabled.c", *OPTIMIZED), "births", "auto,8192",
                                event="cpu-clock/period=20000/")
    in_clone = [stack for stack in stacks if any("clone3" in name for name in stack[-2:])]
    assert len(in_clone) > 20 and not [stack for stack in in_clone if "[truncated]" in stack]


def test_a_binary_rewritten_by_bolt_unwinds(perf, program):
    bolt = shutil.which("llvm-bolt-16") or pytest.skip("llvm-bolt-16 is not installed")
    binary = program("stacks.c", *OPTIMIZED, "-fno-reorder-blocks-and-partition", "-Wl,-q")
    Path("profile").write_text("no_lbr cpu-clock:\n1 hot 0 1000\n")
    subprocess.run([bolt, binary, "-o", "bolted", "-data", "profile", "--reorder-functions=hfsort"],
                   check=True, capture_output=True)
    for stack in from_leaf(recorded_stacks(perf, "./bolted", "noreturn")[0], "hot"):
        assert stack[1:4] == ["never_returns", "ends_in_a_call", "main"] and stack[-1] == "_start"


def test_a_long_walk_through_garbage_is_not_called_deep(perf):
    data = Recording()
    data.event("cpu-clock", sample_type=BASIC | CALLCHAIN)
    data.mmap("/bin/app", 0x1000, 0x1000)
    for _ in range(20):
        data.sample(0x1100, callchain=[2**64 - 512, 0x1100, *range(0x9000, 0x9000 + 126)])
    data.write()
    done = perf("export", "--format", "folded")
    assert "depth limit" not in done.stderr and "truncated" not in done.stdout

"""Inlined frames and source lines, checked against the source and against llvm-symbolizer."""
import os
import shutil
import subprocess

import pytest

from support.reports import samples_by
from support.runner import ROOT
from support.stacks import stacks_of
from support.symbolizer import disagreements

SOURCE = ROOT / "tests/programs/inlined.cc"


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return f"inlined.cc:{next(n for n, line in enumerate(lines, 1) if comment in line)}"


def record(perf, mode, *command):
    perf("record", "-o", "perf.data", "-N", "-e", "cpu-clock:u", "--call-graph", mode, *command)


def check_known_chain(perf):
    stacks = [stack for stack in stacks_of(perf, "perf.data", "--inline", "-F", "+srcline")
              if stack and stack[0].name == "innermost"]
    assert len(stacks) > 10
    for stack in stacks:
        assert [(frame.name, frame.dso == "inlined", frame.line) for frame in stack[1:4]] == [
            ("middle", True, line_of("the middle call")),
            ("outermost", False, line_of("the outer call")),
            ("main", False, line_of("outermost(30000000)"))]


@pytest.mark.parametrize("mode", ["fp", "dwarf", "auto"])
def test_inline_chain_in_every_mode(perf, program, mode):
    record(perf, mode, program("inlined.cc", "-O2"))
    check_known_chain(perf)
    assert ("middle (inlined)" in perf("report").stdout) == (mode == "dwarf")
    assert "middle (inlined)" in perf("report", "--inline").stdout
    assert "(inlined)" not in perf("report", "--no-inline").stdout


def test_sort_keys_and_graph_labels(perf, program):
    record(perf, "fp", program("inlined.cc", "-O2"))
    # The loader takes a varying part of so short a run.
    lines = samples_by(perf, "perf.data", "srcline", "--dsos", "inlined")
    loop = lines[line_of("the hot line")] + lines[line_of("for (long i")]
    assert loop > 0.7 * sum(lines.values())
    assert samples_by(perf, "perf.data", "srcfile").most_common(1)[0][0] == "inlined.cc"
    assert samples_by(perf, "perf.data", "srcfile", "--full-source-path")[str(SOURCE)] >= loop
    assert f"main {line_of('outermost(30000000)')}" in perf("report", "-g", "srcline").stdout


@pytest.mark.parametrize("tool", ["dwz", "zlib", "zstd"])
def test_repacked_debug_information(perf, program, tool):
    for copy in "app", "other":
        shutil.copy(program("inlined.cc", "-O2"), copy)
    subprocess.run(["dwz", "-m", "shared.debug", "app", "other"] if tool == "dwz" else
                   ["objcopy", f"--compress-debug-sections={tool}", "app"], check=True)
    record(perf, "fp", os.path.abspath("app"))
    check_known_chain(perf)


@pytest.mark.parametrize("compiler, flags", [
    ("g++", ()), ("g++", ("-gdwarf-4",)), ("g++", ("-gsplit-dwarf",)),
    ("clang++", ()), ("clang++", ("-gdwarf-4", "-gsplit-dwarf"))])
def test_agreement_with_llvm_symbolizer(perf, program, compiler, flags):
    binary = program("inlined.cc", "-O2", *flags, compiler=compiler)
    checked, inlined, different = disagreements(perf, binary, most=2500)
    assert checked > 1000 and inlined > checked / 2
    assert different == []

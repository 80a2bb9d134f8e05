"""perf probe with the running kernel: probes fire where, and with what, the source says."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.exports import read_folded
from support.hosts import x86_only
from support.probes import PRIVATE_TRACEFS, line_of
from support.runner import ROOT, Runner

pytest_plugins = ["support.probe_fixtures"]

BUILDS = {
    "O0": (["-O0"], "gcc"),
    "O2": (["-O2", "-fomit-frame-pointer"], "gcc"),
    "fixed-dwarf4": (["-O1", "-no-pie", "-gdwarf-4"], "gcc"),
    "clang-lld": (["-O0", "-fuse-ld=lld"], "clang"),
}


@pytest.mark.parametrize("build", BUILDS)
@x86_only
def test_probes_fire_as_the_source_says(probes, own, build):
    flags, compiler = BUILDS[build]
    binary = own(*flags, compiler=compiler)
    probes.add(binary, "call=add_pair left right answer", "call=add_pair%return $retval:s32",
               "inlined=tally", "text=greet who=+0(%rdi):string %si:s64",
               f"body=probed.c:{line_of('body')} i",
               "walk=measure shape->corner.y shape->next->name:string shape->sides[2] "
               "shape->color shape->tag:string")
    assert probes.hits(binary, 2, "you") == [
        "call left=-1 right=20 answer=42", "inlined", "call__return arg1=19",
        "call left=0 right=20 answer=42", "inlined", "call__return arg1=20",
        'text who="you" arg2=2', "inlined",
        'walk y=-4 name="inner" sides=7 color=19 tag="abc"', "body i=0", "body i=1", "body i=2"]


@pytest.mark.parametrize("others", [[], ["-e", "page-faults", "-z"], ["--off-cpu"]])
def test_a_stack_at_an_entry_has_its_caller_once(probes, perf, upstream, own, others):
    binary = own("-O2", source="entries.c")
    calls = ("main", "outer", "with_frame", "with_late_frame", "without_frame")
    probes.add(binary, *(f"{name}={name}" for name in calls[2:]))
    done = probes.run("record", "-o", "hits.data", "-g", "-e", "G:*", *others, binary)
    assert others or "incomplete" not in done.stderr
    for depth, name in enumerate(calls[2:], 3):
        stacks = read_folded(perf("export", "-i", "hits.data", "--format", "folded", "-e",
                                  f"{probes.group}:{name}", text=False).stdout)
        assert [(stack[stack.index("main"):], hits) for stack, hits in stacks.items()] == [
            (calls[:depth], 20)]
    frames = upstream("script", "-i", "hits.data", "-F", "ip,sym").stdout
    assert len(re.findall(r"without_frame\s+\w+ with_late_frame\s+\w+ with_frame", frames)) == 20


def test_a_period_thins_out_the_hits(probes, perf, own):
    binary = own("-O2", source="entries.c")
    probes.add(binary, "hit=with_frame")
    one_cpu = min(os.sched_getaffinity(0))
    probes.run("record", "-o", "hits.data", "-c", 5, "-e", "G:*", "taskset", "-c", one_cpu, binary)
    assert perf("script", "-i", "hits.data", "-F", "period").stdout.split() == ["5"] * 4


def test_every_line_is_hit_once_each_time_that_it_runs(probes, own):
    binary = own("-O2")
    probes.add(binary, *(f"{mark}=probed.c:{line_of(mark)}" for mark in ("inlined", "sum", "loop")),
               f"relative=add_pair:{line_of('result') - line_of('add_pair')}")
    assert probes.counts(binary, 5) == {"inlined": 6, "sum": 5, "loop": 1, "relative": 5}


def test_every_accepted_offset_leaves_the_program_intact(probes, perf, own):
    binary = own("-O2")
    expected = subprocess.check_output([binary], text=True)
    offsets = [n for n in range(12)
               if perf("probe", "-x", binary, "-D", f"add_pair+{n}", status=None).returncode == 0]
    assert 1 < len(offsets) < 6
    probes.add(binary, *(f"at{n}=add_pair+{n}" for n in offsets))
    done = probes.run("stat", "-x,", "-e", "G:*", binary)
    assert done.stdout == expected and done.stderr.count("3,,G:at") == len(offsets)


@pytest.fixture
def library():
    source = ROOT / "tests/programs/probed-library.c"
    Path("versions").write_text("LIB_1 { global: scale; pick; locked; local: *; };"
                                "LIB_2 { global: scale; } LIB_1;")
    subprocess.run(["gcc", "-O1", "-shared", "-fPIC", "-Wl,--version-script=versions", source,
                    "-o", "libprobed.so"], check=True)
    subprocess.run(["gcc", "-DUSER", source, "./libprobed.so", "-o", "user"], check=True)
    return "libprobed.so"


@pytest.mark.parametrize("stripped", [False, True])
def test_versions_and_ifuncs_of_a_library(probes, library, stripped):
    if stripped:
        subprocess.run(["strip", library], check=True)
    probes.add(library, "new=scale", r"old=scale\@LIB_1", "chosen=pick")
    assert probes.counts("./user") == {"new": 4, "old": 1, "chosen": 8}


@x86_only
def test_an_instruction_that_the_kernel_cannot_step_over(probes, library):
    assert "cannot step over" in probes.add(library, "a=scale", "b=locked", status=255).stderr
    assert probes.defined() == []


def test_cplusplus(probes, own):
    binary = own("-O0", source="probed-classes.cc")
    probes.add(binary, "number=shop::Cart::add(int) items this->price", "ring=shop::ring",
               "text=add(char const*)", "plus=shop::Cart::operator+= other.count",
               "weigh=shop::weigh<long> load")
    assert probes.hits(binary) == ["ring", "number items=1 price=25", "number items=2 price=25",
                                   "text", "plus count=3", "weigh load=6", "ring"]


def test_a_path_that_the_kernel_cannot_parse(probes, own):
    binary = shutil.move(own(), "./my à#1")
    probes.add(binary, "call=add_pair")
    assert probes.counts(binary) == {"call": 3}


@x86_only
def test_messages_are_upstreams(probes, upstream, own):
    binary = own("-g0")

    def transcript(tool):
        steps = [probes.add(binary, "a=add_pair", tool=tool),
                 probes.add(binary, "a=greet %di x=%si:s32", "r=greet%return", options=["-f"],
                            tool=tool),
                 probes.run("probe", "-l", "G:*", tool=tool),
                 probes.run("probe", "-d", "G:a*", "-d", "G:r*", tool=tool)]
        return [(step.stdout, step.stderr) for step in steps]

    assert transcript(None) == transcript(upstream)


@x86_only
def test_list_names_lines_and_inlined_copies(probes, own):
    binary = own("-O0")
    probes.add(binary, "a=add_pair", f"b=probed.c:{line_of('sum')} left", "c=tally", "d=greet+1")
    rows = re.sub(r"@\S*probed.c in /\S*/probed", "", probes.run("probe", "-l", "G:*").stdout)
    assert re.findall(r"G:(\w) +\(on (.*)\)", rows) == [
        ("a", "add_pair"), ("b", "add_pair:2 with left"), ("c", "tally"), ("c", "tally"),
        ("d", "greet+1")]


@pytest.mark.parametrize("second, message", [
    ("b=gret", "did you mean 'greet'?"),
    ("b=greet %sp:s33", "refuses '%sp:s33'"),
    ("kept=greet", "G:kept already exists"),
    ("a=greet", "G:a already exists"),
])
def test_a_failed_add_leaves_nothing_behind(probes, own, second, message):
    binary = own()
    probes.add(binary, "kept=measure")
    done = probes.add(binary, "a=tally", second, status=255)
    assert message in done.stderr and "Added" not in done.stderr
    assert probes.defined() == ["kept"]


def test_dry_run_quiet_and_verbose(probes, own):
    binary = own()
    assert "G:a " in probes.add(binary, "a=greet", options=["-n"]).stderr
    assert probes.defined() == []
    assert probes.add(binary, "a=greet", options=["-q"]).stderr == ""
    assert "Writing event: p:G/b " in probes.add(binary, "b=greet", options=["-v"]).stderr
    assert probes.run("probe", "-n", "-d", "G:a").stderr == "Removed event: G:a\n"
    assert probes.defined() == ["a", "b"]


def test_delete_and_replace(probes, own):
    binary = own()
    probes.add(binary, "a=greet", "b=tally", "c=measure")
    assert "no probe matches" in probes.run("probe", "-d", "G:z", status=255).stderr
    probes.run("probe", "-d", "G:a", "-x", binary, "G:a=nothing", status=255)
    probes.run("probe", "-d", "G:[b-z] & !G:c")
    assert probes.defined() == ["a", "c"]
    probes.run("probe", "-d", "G:a", "-x", binary, "G:a=add_pair", "left")
    assert probes.counts(binary) == {"a": 3, "c": 1}


def test_a_probe_in_use_stays_and_the_others_go(probes, perf, own):
    probes.add(own(), "a=greet", "b=measure")
    done = probes.run("stat", "-e", "G:a", perf.path, "probe", "-d", "G:*", status=None)
    assert "cannot remove G:a" in done.stderr and "stop what records it" in done.stderr
    assert probes.defined() == ["a"]


def test_an_ordinary_user_gets_doctors_advice(probes, perf, own):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        copy, binary = Runner(shutil.copy(perf.path, folder), folder), shutil.copy(own(), folder)
        prefix = [*PRIVATE_TRACEFS, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        refusal = copy("probe", "-x", binary, f"{probes.group}:a=greet", prefix=prefix, status=255)
        reason, remedy = re.search(r"Probes on programs.* no: (.*)\n +(.*)",
                                   copy("doctor", prefix=prefix, status=None).stdout).groups()
    assert "as root" in remedy and reason in refusal.stderr and remedy in refusal.stderr

"""Each view on each runtime's frames, with the same small program in each language."""
import re
import shlex
import shutil
from collections import namedtuple

import pytest

from support import go
from support.exports import READERS, Pprof, export, exported_stacks, message
from support.java import NEEDS_JAVA, java_with
from support.python import SYSTEM_PYTHON
from support.reports import samples_by
from support.runner import ROOT

FOLDER = ROOT / "tests/programs/chores"
NAP_MS = 300
# The pattern is of a function's name, which goes in its braces.
Chores = namedtuple("Chores", "command source pattern")


def in_java(once):
    source = FOLDER / "Chores.java"
    # A busy recorder can be too late to ask for lines, and a hot method is compiled only once.
    with_all_lines = "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"
    return Chores([*java_with(once, source), *with_all_lines, "Chores"], source, r"Chores\.{}")


def in_go(once):
    cache, source = once("go/cache", lambda path: path.mkdir()), FOLDER / "chores.go"
    binary = once("go/chores", lambda path: go.build(source, path, cache, link="-s -w"))
    return Chores([binary], source, r"main\.{}")


def in_node(once):
    return Chores(["node", FOLDER / "chores.js"], FOLDER / "chores.js", r"JS:{}(?: \S+)?")


def in_python(once):
    source = FOLDER / "chores.py"
    return Chores([SYSTEM_PYTHON, source], source, r"(?:chores\.py:)?{}")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


WITH_LINES = [pytest.param(in_java, marks=NEEDS_JAVA, id="java"),
              pytest.param(in_go, marks=needs("go"), id="go"), pytest.param(in_python, id="python")]
with_lines = pytest.mark.parametrize("chores", WITH_LINES, indirect=True)
with_all = pytest.mark.parametrize(
    "chores", [*WITH_LINES, pytest.param(in_node, marks=needs("node"), id="node")], indirect=True)


@pytest.fixture
def chores(request, once):
    return request.param(once)


def record(perf, chores, amounts, *options, path="perf.data"):
    perf("record", "-o", path, "-e", "cpu-clock", "-F", 2000, "--call-graph", "auto", *options,
         *chores.command, *amounts)


def weight_in(stacks, chores, function):
    """Of the stacks in which main has called it."""
    call = re.compile(f";{chores.pattern.format('main')};{chores.pattern.format(function)};")
    return sum(weight for stack, weight in stacks.items() if call.search(";".join(stack) + ";"))


@with_all
def test_each_export_has_the_same_stacks(perf, chores):
    record(perf, chores, [30, 10, 0])
    folded = exported_stacks(perf, "folded")
    assert weight_in(folded, chores, "steady") > weight_in(folded, chores, "changed") > 0
    for form in READERS:
        stacks = exported_stacks(perf, form)
        for function in "steady", "changed":
            assert weight_in(stacks, chores, function) == weight_in(folded, chores, function), form
    perf("flamegraph", "-o", "graph.svg")
    assert re.search(chores.pattern.format("steady"), open("graph.svg").read())


@with_lines
def test_lines_in_report_pprof_and_annotate(perf, chores):
    number, text = next((number, text.strip()) for number, text in enumerate(
        chores.source.read_text().splitlines(), 1) if text.endswith(" STEADY"))
    record(perf, chores, [60, 0, 0])
    assert samples_by(perf, "perf.data", "srcline").most_common(1)[0][0] == (
        f"{chores.source.name}:{number}")
    pprof = Pprof(export(perf, "pprof"))
    lines = [message(line) for location in pprof.locations for line in location[4]]
    assert (chores.source.name, number) in {
        (pprof.text(pprof.functions[line[1][0] - 1], 4).rpartition("/")[2], sum(line[2]))
        for line in lines}
    shutil.copy(chores.source, ".")
    listing = perf("annotate", "--stdio", "-l",
                   re.sub(r"\\|\(\?:|\)\?", "", chores.pattern).format("steady"))
    assert text in listing.stdout
    assert re.search(r"^ +[\d.]+ (\S+)$", listing.stdout, re.M)[1].endswith(f":{number}")


@with_all
def test_a_wait_has_its_callers(perf, chores):
    record(perf, chores, [20, 0, NAP_MS], "--off-cpu")
    waits = exported_stacks(perf, "folded", "-e", "offcpu-time")
    assert weight_in(waits, chores, "nap") >= 0.95 * NAP_MS * 10**6


@with_all
def test_diff_pairs_the_functions(perf, chores):
    record(perf, chores, [30, 10, 0], path="old")
    record(perf, chores, [10, 60, 0], path="new")
    text = perf("diff", "old", "new").stdout
    for function, sign in ("steady", "-"), ("changed", r"\+"):
        assert len(re.findall(f" {chores.pattern.format(function)}$", text, re.M)) == 1
        assert re.search(rf"^ +[\d.]+% +{sign}[\d.]+% .* {chores.pattern.format(function)}$", text,
                         re.M)


@with_all
def test_compare_names_the_function_that_changed(perf, chores):
    command = shlex.join(map(str, chores.command))
    text = perf("compare", "--runs", 4, f"{command} 5 5 0", f"{command} 5 60 0", status=None).stdout
    row = re.search(rf"([\d.]+) ms +([\d.]+) ms .* {chores.pattern.format('changed')}$", text, re.M)
    assert 0 < 3 * float(row[1]) < float(row[2])

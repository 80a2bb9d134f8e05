"""Java's frames, on the JDK that $TESTED_JDK names, or else on the one in PATH."""
import collections
import math
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.java import JDK, NEEDS_JAVA, java_with
from support.recorder import wait_until, without_privileges
from support.runner import ROOT
from support.stacks import names, stacks_of
from support.top import share, stopped_afterwards, watching

pytestmark = NEEDS_JAVA
RECORD = ("record", "-o", "perf.data", "-e", "cpu-clock", "--call-graph", "auto")
SOURCE = ROOT / "tests/programs/Split.java"
CALLERS = "JavaCalls::call_helper;call_stub;Split.main;Split.round;Split."


@pytest.fixture
def java(once):
    return java_with(once, SOURCE, SOURCE.with_name("Callback.java"),
                     SOURCE.with_name("Patient.java"))


def stacks(perf, path="perf.data", *options):
    folded = perf("export", "--format", "folded", "-i", path, *options).stdout
    return {stack: int(weight)
            for stack, weight in (line.rsplit(" ", 1) for line in folded.splitlines())}


def weight(folded, part):
    return sum(value for stack, value in folded.items() if part in stack)


def assert_split(folded):
    heavy, light = weight(folded, CALLERS + "heavy"), weight(folded, CALLERS + "light")
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.04)
    assert heavy + light >= 0.95 * weight(folded, "Split.") > 0


def line_of(mark):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if mark in line)


@pytest.mark.parametrize("mode", ["-Xmixed", "-Xint", "-XX:TieredStopAtLevel=1", "-XX:-Inline",
                                  "-XX:+PreserveFramePointer"])
def test_the_split_and_its_callers(perf, java, mode):
    done = perf(*RECORD, *java, mode, "Split", 1000)
    folded = stacks(perf)
    assert_split(folded)
    assert weight(folded, "[truncated]") < 0.05 * sum(folded.values())
    assert "incomplete" not in done.stderr and "JIT" not in perf("report", "--stdio").stderr


def test_methods_have_lines_and_their_own_cost(perf, java):
    perf(*RECORD, *java, "-XX:+UnlockDiagnosticVMOptions", "Patient", 800,
         prefix=without_privileges())
    text = perf("script", "-F", "ip,sym,srcline").stdout
    calls = collections.Counter(
        re.findall(r"Split\.mix\n.*\n.* Split\.(\w+)\n +Split.java:(\d+)", text))
    assert {call for call, _ in calls.most_common(2)} == {("heavy", str(line_of("HEAVY"))),
                                                          ("light", str(line_of("LIGHT")))}
    top = perf("report", "--stdio", "--no-children", "-g", "none", "-q", "-s", "dso,sym").stdout
    assert top.split()[1:4] == ["[java]", "[.]", "Split.mix"]


def test_the_lines_of_a_method_compiled_before_the_recorder_looked_stay_its_own(perf, once):
    perf(*RECORD, "-F", 500, "sh", "-c", 'kill -STOP $PPID; exec "$@" $PPID', "sh",
         *java_with(once, SOURCE.with_name("Early.java")), "-Xbatch", "-XX:+UseSerialGC",
         "-XX:-TieredCompilation", "-XX:CompileCommand=dontinline,Early::called",
         "-XX:CompileCommand=dontinline,Early::outer", "Early")
    folded = stacks(perf)
    assert weight(folded, "Early.inner") < 0.2 * weight(folded, "Early.outer")


def test_entering_and_leaving_a_method_count_for_its_first_and_last_lines(perf, once):
    source = SOURCE.with_name("Brief.java")
    perf(*RECORD, *java_with(once, source), "-XX:-Inline", "Brief", 100000000)
    lines = collections.Counter(stack[0].line for stack in stacks_of(
        perf, "perf.data", "-F", "+srcline") if stack and stack[0].name == "Brief.step")
    assert lines["Brief.java:6"] and lines["Brief.java:7"]
    assert lines["Brief.java:6"] + lines["Brief.java:7"] >= 0.99 * lines.total()


@pytest.mark.parametrize("mode", ["-Xint", "-Xmixed"])
def test_stacks_lead_through_jni_and_back(perf, java, program, mode):
    library = program("callback.c", "-shared", "-fPIC", "-fomit-frame-pointer", f"-I{JDK}/include",
                      f"-I{JDK}/include/linux")
    perf(*RECORD, *java, mode, "Callback", library, 400)
    folded = stacks(perf)
    whole = re.compile(r"JavaMain;.*;Callback.main;Callback.down;Java_Callback_down;.*;call_stub;"
                       r"Callback.back;Callback.spin;Java_Callback_spin")
    assert sum(value for stack, value in folded.items() if whole.search(stack)) >= (
        0.99 * weight(folded, "Java_Callback_spin")) > 0


def test_an_attached_vm_and_a_killed_recorder(perf, java):
    with subprocess.Popen([*java, "-XX:-Inline", "Split", "600000"], stdout=subprocess.PIPE) as vm:
        try:
            vm.stdout.readline()
            recorder = perf.start(*RECORD, "-p", vm.pid)
            wait_until(lambda: Path("perf.data").exists()
                       and Path("perf.data").stat().st_size > 600000)
            recorder.send_signal(signal.SIGKILL)
            recorder.communicate()
        finally:
            vm.kill()
    assert_split(stacks(perf))


def test_top_has_the_methods_and_their_callers(perf, java):
    started = subprocess.Popen([*java, "-XX:-Inline", "Split", "600000"], stdout=subprocess.PIPE)
    with stopped_afterwards(started) as vm:
        vm.stdout.readline()
        with watching(perf, "-e", "cpu-clock", "-d", 0.1, "-p", vm.pid, "--call-graph",
                      "auto,none", "-E", 30) as until:
            screen = until(lambda screen: share(screen, "Split.main") > 95
                           and 70 < share(screen, "Split.heavy") < 80)
    assert share(screen, "JavaMain") > 95 and re.search(r"\[java\] +\[.\] Split.mix", screen)


def test_each_piece_has_its_names_and_upstream_opens_it(perf, upstream, java):
    perf(*RECORD, "--switch-output=1s", *java, "Split", 2200)
    pieces = {piece: stacks(perf, piece) for piece in Path().glob("perf.data.*")}
    assert len(pieces) >= 2
    for piece in sorted(pieces, key=lambda piece: weight(pieces[piece], "Split."))[-2:]:
        assert_split(pieces[piece])
        assert "[java]" in upstream("report", "--stdio", "-g", "none", "-i", piece).stdout


def shares_of_methods(stacks):
    counts = collections.Counter(method for stack in stacks for method in set(stack))
    return collections.Counter({method: count / len(stacks) for method, count in counts.items()})


def test_shares_agree_with_flight_recorder(perf, once):
    """On javap, in one run. JFR samples a thread only while it is in a Java method."""
    java = java_with(once, SOURCE.with_name("Disassemble.java"))
    perf(*RECORD, "-F", 997, *java, "-XX:FlightRecorderOptions=stackdepth=512,repository=.",
         "-XX:StartFlightRecording=filename=run.jfr,settings=none,"
         "+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=10ms", "Disassemble", 5000)
    printed = subprocess.run([JDK / "bin/jfr", "print", "--stack-depth", "512", "run.jfr"],
                             check=True, capture_output=True, text=True).stdout
    theirs = [re.findall(r"^ +([\w.$<>]+)\(", event, re.M) for event in printed.split("}\n")]
    is_method = re.compile(r"[\w$]+(\.[\w$<>]+)+").fullmatch
    ours = [list(filter(is_method, stack)) for stack in map(names, stacks_of(perf, "perf.data"))
            if stack and is_method(stack[0])]
    theirs, ours = ([stack for stack in side if "Disassemble.measured" in stack]
                    for side in (theirs, ours))
    their_shares, our_shares = shares_of_methods(theirs), shares_of_methods(ours)
    errors = {}
    for method in their_shares + our_shares:
        pooled = (their_shares[method] * len(theirs) + our_shares[method] * len(ours)) / (
            len(theirs) + len(ours))
        # JFR hides the classes that the VM makes for lambdas and method handles.
        if 0.1 < max(their_shares[method], our_shares[method]) and pooled < 1 and not re.search(
                r"\$\$Lambda|java.lang.invoke", method):
            errors[method] = abs(their_shares[method] - our_shares[method]) / math.sqrt(
                pooled * (1 - pooled) * (1 / len(theirs) + 1 / len(ours)))
    assert len(theirs) > 100 and len(errors) > 15
    assert {method: error for method, error in errors.items() if error > 4.5} == {}


def test_a_slower_method_is_named_by_a_comparison(perf, java):
    for name, length in ("old", 200), ("new", 1200):
        perf(*RECORD, *java, "Split", length)
        Path("perf.data").rename(name)
    assert re.search(r"\[java\] +Split.mix", perf("diff", "--check", "old", "new", status=1).stdout)


def test_the_runtime_can_be_left_out(perf, java):
    perf(*RECORD, "--runtimes", "node", *java, "Split", 200)
    folded = stacks(perf)
    assert weight(folded, "JavaMain") > 0 == weight(folded, "Split.")


def test_an_unknown_vm_gets_native_frames_and_one_line(perf, program):
    shutil.copy(program("fake-jvm.c"), "libjvm.so")
    done = perf(*RECORD, "./libjvm.so")
    assert done.stderr.count("gets no Java frames: it is Java 99") == 1
    assert weight(stacks(perf), "main") > 0

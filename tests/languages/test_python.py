"""Python's own frames, through BPF and through the helper."""
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support.binaries import warnings
from support.python import PROGRAMS, each_python, each_way, prefix_for, record, stacks, weight
from support.recorder import PIPES, finish, wait_until, without_privileges
from support.reports import samples_by
from support.stacks import stacks_of

pytest_plugins = ["support.recorder_fixtures"]
pytestmark = each_python

SPLIT = PROGRAMS / "split.py"
UNKNOWN = "[unknown Python function]"
SECONDS = 0.3
# The program's own functions above work(), root first.
CALLERS = {
    "direct": ["<module>", "direct"],
    "thread": ["direct"],
    "fork": ["<module>", "fork", "run_and_join", "direct"],
    "spawn": ["direct"],
    "child": ["<module>", "direct"],
    "generator": ["<module>", "generator", "relay", "produce"],
    "coroutine": ["<module>", "coroutine", "outer", "inner"],
    "callback": ["<module>", "callback", "compare"],
    "größe": ["<module>", "größe"],
}


def own(stack):
    return [name.removeprefix("split.py:") for name in stack if name.startswith("split.py:")]


def assert_split(found, callers, seconds=SECONDS):
    heavy, light = weight(found, "split.py:heavy"), weight(found, "split.py:light")
    # A busy host can only add to what the clock event counts. The helper's leaves out the kernel.
    assert heavy + light > 0.8 * seconds * 10**9
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.05)
    working = {stack: weight for stack, weight in found.items()
               if own(stack)[-1:] in (["heavy"], ["light"])}
    assert {tuple(own(stack)[:-1]) for stack in working} == {(*callers, "work")}
    assert weight(working, "[truncated]") <= (heavy + light) / 100


def line_of(comment):
    return next(number for number, line in enumerate(SPLIT.read_text().splitlines(), 1)
                if line.endswith(f"# {comment}"))


@each_way
@pytest.mark.parametrize("style", CALLERS)
def test_the_split_and_its_callers(perf, python, way, style):
    record(perf, way, python, SPLIT, style, SECONDS)
    assert_split(stacks(perf), CALLERS[style])


@each_way
def test_frames_lie_among_the_native_ones_and_have_lines(perf, python, way, upstream):
    record(perf, way, python, SPLIT, "callback", SECONDS)
    hidden, shown = stacks(perf), stacks(perf, "--interpreter-frames")
    assert sum(hidden.values()) == sum(shown.values())
    for name in "split.py:heavy", "split.py:light", "split.py:work":
        assert weight(shown, name) == weight(hidden, name)
    assert not weight(shown, "[skid]")
    for stack in hidden:
        if "split.py:heavy" in stack:
            assert re.search(r"split.py:callback;.*ffi_call.*qsort.*;split.py:compare;"
                             r"split.py:work;split.py:heavy", ";".join(stack))
            assert not [name for name in stack if re.match("_?Py", name) and "CFunc" not in name]
    evaluator = r"_PyEval_EvalFrameDefault[^;]*;"
    placed = re.compile(rf"{evaluator}split.py:<module>;.*qsort.*;{evaluator}split.py:compare;")
    assert sum(weight for stack, weight in shown.items() if placed.search(";".join(stack))) == (
        weight(hidden, "split.py:compare"))
    assert samples_by(perf, "perf.data").most_common(1)[0][0] == "split.py:heavy"
    assert samples_by(perf, "perf.data", "srcline").most_common(1)[0][0] in {
        f"split.py:{line_of('''heavy's line''') + below}" for below in (0, 1)}
    assert {caller.line for stack in stacks_of(perf, "perf.data", "-F", "+srcline", "--no-inline")
            for callee, caller in zip(stack, stack[1:]) if callee.name == "split.py:heavy"} == {
        f"split.py:{line_of('the call of heavy')}"}
    assert "for _ in range(20000)" in perf("annotate", "--stdio", "split.py:heavy").stdout
    assert "interpreter" not in "".join(warnings(perf))
    assert samples_by(upstream, "perf.data", "comm").total() == (
        samples_by(perf, "perf.data", "comm").total())


@each_way
def test_a_deep_stack_is_whole_or_says_that_it_is_not(perf, python, way):
    for style, depth in ("deep", 401), ("deeper", 2001):
        record(perf, way, python, SPLIT, style, 0.1, rate=500)
        found = [stack for stack in stacks(perf) if "split.py:heavy" in stack]
        assert found
        for stack in found:
            is_whole = own(stack) == ["<module>", style, *["descend"] * depth, "work", "heavy"]
            assert is_whole or (style == "deeper" and stack[0] == "[truncated]")


@each_way
def test_a_deep_stack_has_its_names_for_a_late_recorder(perf, background, python, way):
    script = (f"import select, sys; sys.path.insert(0, '{PROGRAMS}'); import split\n"
              "while not select.select([0], [], [], 0)[0]: split.work(0.02)\n"
              "split.deep(0.04)")
    recorder = background(perf.start(
        "record", "-o", "perf.data", "-e", "cpu-clock", "-F", 250, "--call-graph", "auto", "sh",
        "-c", '"$@"; kill -CONT $PPID', "sh", python, "-Bc", script, prefix=prefix_for(way),
        **PIPES))
    wait_until(lambda: "split.py:heavy" in perf("script", status=None).stdout)
    recorder.send_signal(signal.SIGSTOP)
    finish(recorder)
    found = stacks(perf)
    assert weight(found, "split.py:deep", "split.py:heavy") > 0
    assert weight(found, UNKNOWN, "split.py:heavy") == 0


@each_way
def test_code_that_lives_for_a_moment_has_its_names(perf, python, way):
    record(perf, way, python, "-B", PROGRAMS / "fleeting.py", SECONDS)
    found = stacks(perf)
    assert weight(found, "made:f0") > 0
    # In an import, a sample can find built-in code on a page that the kernel is just copying.
    assert weight(found, UNKNOWN, "fleeting.py:<module>") == weight(
        found, UNKNOWN, "fleeting.py:<module>", "importlib._bootstrap._find_and_load")


@each_way
def test_a_function_keeps_its_name_while_that_cannot_be_read(perf, python, way):
    record(perf, way, python, "-B", PROGRAMS / "paged_out.py")
    found = stacks(perf)
    assert weight(found, "paged_out.py:known", "paged_out.py:while_hidden") > 0
    assert weight(found, UNKNOWN, "paged_out.py:while_hidden") == 0


def test_stacks_go_on_into_the_kernel(perf, python):
    record(perf, "bpf", python, SPLIT, "kernel", 0.2)
    found = stacks(perf)
    reading = {stack: weight for stack, weight in found.items() if "ksys_read" in stack}
    assert weight(reading, "split.py:kernel") > 0.1 * 10**9


def test_a_wait_has_its_frames(perf, python):
    record(perf, "bpf", "--off-cpu", python, SPLIT, "nap", 0.3)
    assert weight(stacks(perf, "-e", "offcpu-time"), "split.py:nap") >= 0.29 * 10**9


def start_server(python, background, prefix=()):
    server = background(subprocess.Popen([*prefix, python, SPLIT, "on_request", str(SECONDS)],
                                         text=True, **PIPES))
    assert server.stdout.readline() == "ready\n"
    wait_until(lambda: "pipe" in Path(f"/proc/{server.pid}/wchan").read_text())
    return server


def ask(server):
    print(file=server.stdin, flush=True)
    assert server.stdout.readline() == "done\n"


def test_attached_and_read_when_it_is_gone(perf, python, background, control):
    if os.geteuid():
        pytest.skip("BPF needs root")
    server = start_server(python, background)
    recorder = background(perf.start("record", "-o", "perf.data", "--off-cpu", "--call-graph",
                                     "auto", control.option, "-p", server.pid))
    control.send("ping")
    ask(server)
    finish(server)
    assert "warning" not in finish(recorder)
    assert_split(stacks(perf), ["<module>", "on_request"])
    first_wait = next(stack for stack in stacks_of(perf, "perf.data", "--no-inline"))
    assert "split.py:on_request" in [frame.name for frame in first_wait]


def test_attached_without_privileges_says_what_it_takes(perf, python, background, control):
    server = start_server(python, background, without_privileges())
    recorder = background(perf.start("record", "-o", "perf.data", "--call-graph", "auto",
                                     control.option, "-p", server.pid, prefix=without_privileges()))
    control.send("ping")
    ask(server)
    finish(server)
    assert re.search(rf"process {server.pid} gets no Python frames: .*as root, or with CAP_BPF and "
                     "CAP_PERFMON, or let perf launch", finish(recorder))
    assert not weight(stacks(perf), "split.py:heavy")


@each_way
def test_no_impossible_stack(perf, python, way):
    wanted, rate = int(os.environ.get("PYTHON_SAMPLES", 10000)), 10000
    record(perf, way, "-m", "8M", python, "-B", PROGRAMS / "churn.py", "made.py",
           1.3 * wanted / rate, rate=rate)
    callee_at = {number: line.partition("  # ")[2] for number, line in
                 enumerate(Path("made.py").read_text().splitlines(), 1)}
    text = perf("script", "-F", "ip,sym", "--no-inline").stdout
    samples, impossible = 0, []
    for block in text.split("\n\n"):
        frames = [(int(address, 16) % 2**20, file, name) for address, file, name in
                  re.findall(r"([0-9a-f]+) (made\.py|made_\w+|churn\.py):(\S+)", block)][::-1]
        if not [name for _, file, name in frames if file != "churn.py" and name != "<module>"
                and not name.startswith("C_")]:
            continue
        samples += 1
        called = [file if file.startswith("made_") else name for _, file, name in frames]
        allowed = [file.replace("made_", "f_") if file.startswith("made_") else callee_at[line]
                   for line, file, _ in frames[2:-1]]
        if called[:3] != ["<module>", "main", "root"] or called[3:] != allowed:
            impossible.append(frames)
    assert samples >= wanted
    assert not impossible, f"{len(impossible)} of {samples}"

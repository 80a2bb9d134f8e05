"""What the helper must not change, when it is loaded, and the other ways to have no frames."""
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.python import (LOADED, PROGRAMS, SYSTEM_PYTHON, each_way, prefix_for, record, stacks,
                            weight)
from support.recorder import PIPES, finish, sample_count, wait_until

pytest_plugins = ["support.recorder_fixtures"]

SPLIT = [SYSTEM_PYTHON, PROGRAMS / "split.py"]
WORK = (f"import sys; sys.path.insert(0, '{PROGRAMS}'); sys.dont_write_bytecode = True; "
        "import split; split.work(0.1)")
OBSERVER = """
import os, signal, subprocess, sys, threading, time
def spin():
    end = time.thread_time() + 0.02
    while time.thread_time() < end:
        pass
def block_all_and_spin():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    spin()
    print(signal.sigpending(), signal.sigtimedwait(signal.valid_signals(), 0))
caught = []
for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGCHLD}:
    print(number, signal.signal(number, lambda number, frame: caught.append(number)))
spin()
thread = threading.Thread(target=block_all_and_spin)
thread.start()
thread.join()
print(caught, os.listdir("/proc/self/fd"), os.environ.get("LD_PRELOAD"), flush=True)
for command in "grep -c perf-helper /proc/self/maps; echo $LD_PRELOAD", "ls /proc/self/fd":
    subprocess.run(["sh", "-c", command], close_fds=False)
    os.system(command)
subprocess.run([sys.executable, "-c", "import os; print(os.environ.get('LD_PRELOAD'))"])
os.execlp("sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; echo survived")
"""


def has_frames(perf):
    return weight(stacks(perf), "split.py:heavy") > 0


@pytest.mark.parametrize("preloaded", [{}, {"LD_PRELOAD": "libm.so.6"}, {"LD_PRELOAD": ""}])
def test_the_program_and_its_children_see_no_difference(perf, preloaded):
    command = [SYSTEM_PYTHON, "-c", OBSERVER]
    plain = subprocess.run(command, env={**perf.env, **preloaded}, stdin=subprocess.DEVNULL,
                           capture_output=True, text=True, check=True)
    assert plain.stdout.endswith("survived\n")
    assert record(perf, "helper", *command, rate=10000, env=preloaded).stdout == plain.stdout
    assert weight(stacks(perf), "<string>:block_all_and_spin", "<string>:spin") > 0


def test_samples_that_take_longer_than_a_tick_do_not_stop_the_program(perf):
    perf("record", "-o", "/dev/null", "-e", "cpu-clock", "-c", 20000, "--call-graph", "auto",
         *SPLIT, "deeper", 0.02, prefix=prefix_for("helper"))


def test_time_is_not_counted_twice(perf):
    script = f"import sys; sys.path.insert(0, '{PROGRAMS}'); import spent_time; spent_time.spin(.4)"
    helped = sample_count(record(perf, "helper", SYSTEM_PYTHON, "-Bc", script).stderr)
    assert 0.8 * 800 < helped < 1.5 * 800


def test_the_program_outlives_a_killed_recorder(perf, background):
    script = (f"import subprocess, sys; sys.path.insert(0, '{PROGRAMS}'); import split; "
              "split.work(0.1); print('ready', flush=True); input(); split.work(0.1); "
              "subprocess.run([sys.executable, '-c', 'print(1)'])")
    recorder = background(perf.start("record", "-o", "perf.data", "--call-graph", "auto",
                                     SYSTEM_PYTHON, "-Bc", script, prefix=prefix_for("helper"),
                                     **PIPES))
    assert recorder.stdout.readline() == "ready\n"
    wait_until(lambda: "split.py:light" in perf("script").stdout)
    recorder.kill()
    assert recorder.wait() == -signal.SIGKILL
    output, errors = recorder.communicate("\n")
    assert output == "1\n" and "ld.so" not in errors
    assert has_frames(perf)


def test_another_program_that_outlives_the_recording_starts_others_quietly(perf, program,
                                                                           background):
    recorder = background(perf.start(
        "record", "-o", "perf.data", "--call-graph", "auto", "--runtimes", "python",
        program("python/starter.c"), prefix=prefix_for("helper"), **PIPES))
    assert recorder.wait() == 0
    output, errors = recorder.communicate("\n")
    assert output.split() == ["execl", "execlp", "execle", "popen", "system"]
    assert "ld.so" not in errors


def test_threads_that_it_cannot_sample_are_told_of(perf):
    script = ("import resource, threading; resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3)); "
              "threading.Thread().start()")
    assert "1 of Python's threads had only native frames" in record(
        perf, "helper", SYSTEM_PYTHON, "-c", script).stderr


def test_only_what_is_enabled_is_sampled(perf, background, control):
    recorder = background(perf.start("record", "-o", "perf.data", "--call-graph", "auto", "-D", -1,
                                     control.option, *SPLIT, "on_request", 0.1,
                                     prefix=prefix_for("helper"), **PIPES))
    assert recorder.stdout.readline() == "ready\n"
    control.send("enable")
    print(file=recorder.stdin, flush=True)
    assert recorder.stdout.readline() == "done\n"
    control.send("disable")
    finish(recorder)
    found = stacks(perf)
    assert weight(found, "split.py:on_request") == sum(found.values()) > 0


@each_way
@pytest.mark.parametrize("start", ["env A=b {}", "timeout 60 {}", "sh -c 'true; {}'", "./script"])
def test_commands_that_lead_to_python(perf, way, start):
    Path("script").write_text(f"#!/usr/bin/env {SYSTEM_PYTHON}\n{WORK}")
    Path("script").chmod(0o755)
    record(perf, way, *shlex.split(start.format(shlex.join(map(str, [*SPLIT, "direct", 0.1])))))
    assert has_frames(perf)


@each_way
@pytest.mark.parametrize("text", [
    f"""'''exec' "my env/python3" "$0" "$@"\n' '''\n{WORK}""",
    f"cd /\nexec {SYSTEM_PYTHON} -c {shlex.quote(WORK)}",
    f"exec env A=1 \\\n  {SYSTEM_PYTHON} -c {shlex.quote(WORK)}",
    f'exec "${{PYTHON:-{SYSTEM_PYTHON}}}" -c {shlex.quote(WORK)}',
    f'exec "my env/pyenv" -c {shlex.quote(WORK)}'],
    ids=["as pip writes it", "wrapper", "continued", "by default", "shim"])
def test_shell_scripts_that_become_python(perf, way, text):
    Path("my env").mkdir()
    for name in "python3", "pyenv":
        Path("my env", name).symlink_to(SYSTEM_PYTHON)
    Path("launcher").write_text(f"#!/bin/sh\n{text}\n")
    Path("launcher").chmod(0o755)
    record(perf, way, "./launcher")
    assert has_frames(perf)


@each_way
def test_a_shared_libpython(perf, program, way):
    flags = subprocess.check_output([f"{SYSTEM_PYTHON}-config", "--embed", "--libs"], text=True)
    shutil.copy(program("python/embedded.c", *flags.split()), "host")
    command = ["./host", SPLIT[1], "direct", 0.2]
    unaware = perf("record", "-o", "perf.data", "--call-graph", "auto", *command,
                   prefix=prefix_for(way))
    assert "add --runtimes python" in unaware.stderr and not has_frames(perf)
    record(perf, way, "--runtimes", "python", *command)
    assert has_frames(perf)


@pytest.fixture(params=["-m32", "-fsanitize=address", "musl"])
def stranger(request, perf, program):
    """A program that the helper would end, or whose loader would complain of it."""
    perf.env["ASAN_OPTIONS"] = perf.env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    if request.param != "musl":
        return program("split.c", request.param)
    subprocess.run(["musl-gcc", "-o", "stranger", PROGRAMS.parent / "split.c"], check=True)
    return Path("stranger").resolve()


def test_programs_that_cannot_load_it_do_not_get_it(perf, stranger):
    done = record(perf, "helper", "sh", "-c", f"{stranger} 1 && {SYSTEM_PYTHON} -c 'print(1)'")
    assert done.stdout == "1\n" and "ld.so" not in done.stderr


def test_nor_does_the_command_itself(perf, stranger):
    Path("script").write_text(f"#!{stranger} 1\n")
    Path("script").chmod(0o755)
    for command in [stranger, 1], ["./script"]:
        done = perf("record", "-o", "perf.data", "--call-graph", "auto", "--runtimes", "python",
                    *command, prefix=prefix_for("helper"))
        assert "ld.so" not in done.stderr


@pytest.mark.parametrize("child", [["./python3", "script"], ["./script"]])
def test_it_follows_to_other_pythons(perf, child):
    shutil.copy(SYSTEM_PYTHON, "python3")
    Path("script").write_text(f"#!/usr/bin/env {SYSTEM_PYTHON}\n{WORK}")
    Path("script").chmod(0o755)
    record(perf, "helper", SYSTEM_PYTHON, "-c", f"import subprocess; subprocess.run({child})")
    assert has_frames(perf)


@pytest.mark.parametrize("in_shell", [False, True])
def test_a_python_that_it_does_not_reach_is_told_of(perf, in_shell):
    child = [SYSTEM_PYTHON, "-c", WORK]
    script = (f"import subprocess; subprocess.run({shlex.join(child) if in_shell else child!r}, "
              f"shell={in_shell})")
    errors = record(perf, "helper", SYSTEM_PYTHON, "-c", script).stderr
    assert has_frames(perf) != in_shell
    assert ("1 of 2 Python programs have only native frames" in errors) == in_shell


def test_a_refusal_is_not_followed_by_advice_to_do_the_same(perf):
    errors = perf("record", "-o", "perf.data", "--call-graph", "auto", "-e", "page-faults", "-c", 1,
                  SYSTEM_PYTHON, "-c", WORK, prefix=prefix_for("helper")).stderr
    assert "gets no Python frames" in errors and "--runtimes python" not in errors


@each_way
def test_runtimes_none_leaves_python_alone(perf, way):
    done = perf("record", "-o", "perf.data", "--call-graph", "auto", "--runtimes", "none", *SPLIT,
                "direct", 0.1, prefix=prefix_for(way))
    assert LOADED not in done.stderr and not has_frames(perf)


def test_the_option_that_keeps_the_helper_out_is_named(perf):
    assert "leave out --no-inherit and --per-thread" in perf(
        "record", "-N", "-o", "perf.data", "--per-thread", "--call-graph", "auto", SYSTEM_PYTHON,
        "-Sc", "", prefix=prefix_for("helper")).stderr


def test_other_events_need_bpf(perf):
    command = ["record", "-o", "perf.data", "--call-graph", "auto", "-e", "page-faults", "-c", 1,
               SYSTEM_PYTHON, "-c", "import time\ndef fill(): return b'x' * 2**23\n"
               "time.sleep(0.3); fill()"]
    assert "no Python frames: without BPF they come only with plain samples of cpu-clock" in perf(
        *command, prefix=prefix_for("helper")).stderr
    perf(*command, prefix=prefix_for("bpf"))
    assert weight(stacks(perf), "<string>:fill") > 0


@each_way
@pytest.mark.parametrize("version, why", [(0x030f00f0, "too new"), (0, "too old"),
                                          (0x030d00f0, "not an ordinary 64-bit build")])
def test_an_unknown_interpreter_gets_native_frames_and_one_line(perf, program, way, version, why):
    shutil.copy(program("split.c", PROGRAMS / "pretender.c", "-rdynamic", f"-DVERSION={version}"),
                "python3")
    done = perf("record", "-o", "perf.data", "--call-graph", "auto", "./python3", 300,
                prefix=prefix_for(way))
    assert done.stderr.count("gets no Python frames") == 1 and why in done.stderr
    assert LOADED not in done.stderr and weight(stacks(perf), "main", "heavy") > 0


@each_way
def test_a_stale_link_to_a_generator_is_not_followed(perf, way):
    if "3.11." not in subprocess.check_output([SYSTEM_PYTHON, "--version"], text=True):
        pytest.skip("the program knows the frames of Python 3.11")
    record(perf, way, SYSTEM_PYTHON, "-B", PROGRAMS / "stale_link.py")
    found = stacks(perf)
    assert weight(found, "stale_link.py:bystander", "stale_link.py:spin_with_link_to") == 0
    assert weight(found, "stale_link.py:outermost", "spent_time.py:spin") > 0

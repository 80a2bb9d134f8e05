"""The arguments of processes, and the titles that are made of them."""
import signal
import subprocess
from pathlib import Path

import pytest

from support.perfdata import PID, Recording
from support.recorder import PIPES, finish, wait_until
from support.reports import samples_by

# It works until its input ends, which the test lets happen once the recording has its arguments.
JOB = ["sh", "-c", "read line; i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done", "job"]


def has_arguments(path="perf.data"):
    return Path(path).exists() and b"-job\n" in Path(path).read_bytes()


def record_job(perf, *options):
    for name in ("parse.c", "old.o"):
        Path(name).touch()
    recorder = perf.start("record", "-o", "perf.data", *options, *JOB, "--token=hush", "absent.c",
                          Path("parse.c").resolve(), "-o", "old.o", "two\nlines", **PIPES)
    wait_until(has_arguments)
    finish(recorder)


@pytest.mark.parametrize("option", ["--latency", "--off-cpu", "--arguments"])
def test_a_title_has_the_input_files_and_nothing_else(perf, option):
    record_job(perf, option)
    assert set(samples_by(perf, "perf.data", "title")) - {"perf-exec"} == {"sh parse.c"}
    assert any(text.startswith("sh -c 'read line;") and "--token=hush absent.c" in text
               for text in samples_by(perf, "perf.data", "arguments"))


def check_other_reader(perf, tool):
    record_job(perf, "--latency")
    assert samples_by(tool, "perf.data", "comm") == samples_by(perf, "perf.data", "comm")
    assert "out of order" not in tool("script").stderr


def test_perf_6_passes_over_them(perf, upstream):
    check_other_reader(perf, upstream)


def test_perf_7_passes_over_them(perf, newest):
    check_other_reader(perf, newest)


@pytest.mark.parametrize("options", [[], ["--latency", "--no-arguments"]])
def test_they_are_not_stored_unless_they_are_wanted(perf, options):
    perf("record", "-o", "perf.data", *options, "sleep", "0.05")
    assert b"ARGUMENT" not in Path("perf.data").read_bytes()
    assert "record with --arguments" in perf("report", "--stdio", "-s", "title").stderr


def test_a_running_process_has_them(perf):
    Path("input.txt").touch()
    with subprocess.Popen([*JOB, "input.txt"], stdin=subprocess.PIPE) as job:
        recorder = perf.start("record", "-o", "perf.data", "--arguments", "-p", job.pid)
        wait_until(has_arguments)
    finish(recorder)
    assert set(samples_by(perf, "perf.data", "title")) == {"sh input.txt"}


def test_a_program_that_was_replaced_before_it_was_seen_has_none(perf):
    Path("last.txt").touch()
    Path("second").write_text(f"{JOB[2]}; exec sh -c 'echo there; {JOB[2]}' job last.txt")
    recorder = perf.start("record", "-o", "perf.data", "--arguments", "-F", "1000", "sh", "-c",
                          "echo here; read line; exec sh second", **PIPES)
    assert recorder.stdout.readline() == "here\n"
    recorder.send_signal(signal.SIGSTOP)
    wait_until(lambda: ") T " in Path(f"/proc/{recorder.pid}/stat").read_text())
    print("\n", file=recorder.stdin, flush=True)
    assert recorder.stdout.readline() == "there\n"
    recorder.send_signal(signal.SIGCONT)
    wait_until(has_arguments)
    finish(recorder)
    samples = samples_by(perf, "perf.data", "title")
    assert set(samples) - {"perf-exec"} == {"sh", "sh last.txt"}
    assert samples["sh"] > samples["sh last.txt"] / 8  # The two do the same work.


def test_they_belong_to_one_exec_and_its_forks(perf):
    data = Recording()
    data.comm("ld", is_exec=True)
    data.sample(1)
    data.fork(101)
    objects = [f"out/{name}.o" for name in "abcde"]
    data.arguments("ld", "it's", "", *objects, files=objects)
    data.sample(1, pid=101)
    data.comm("ld", is_exec=True, pid=PID)
    data.sample(1)
    data.write()
    assert samples_by(perf, "perf.data", "title") == {"ld a.o b.o c.o +2": 2, "ld": 1}
    assert f"ld 'it'\\''s' '' {' '.join(objects)}" in samples_by(perf, "perf.data", "arguments")

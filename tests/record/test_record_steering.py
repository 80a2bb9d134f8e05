"""When perf record samples, and which file the samples go to."""
import os
import re
import signal
from pathlib import Path

import pytest

from support.recorder import (PIPES, Control, Errands, errands_in, finish, sample_count,
                              wait_until)
from support.reports import samples_by

pytest_plugins = ["support.recorder_fixtures"]
RECORD = ("record", "-N", "-o", "perf.data", "-e", "cpu-clock:u")


@pytest.fixture
def steer(perf, program, background):
    """steer(*options) records errands.c, and returns the recorder and the way to the program."""

    def start(*options, **how):
        # The shell makes it a process that the recorder has only seen being forked.
        recorder = background(perf.start(*RECORD, *options, "sh", "-c",
                                         f"{program('errands.c')}; exit", **PIPES, **how))
        return recorder, Errands(recorder)

    return start


def finished_files():
    return sorted(Path().glob("perf.data.2*"))


def switch(recorder):
    before = finished_files()
    recorder.send_signal(signal.SIGUSR2)
    wait_until(lambda: finished_files()[-1:] != before[-1:])


@pytest.mark.parametrize("reader", ["perf", "upstream"])
def test_only_enabled_stretches_are_sampled(request, steer, control, reader):
    recorder, errands = steer("-D", "-1", Control.option)
    errands.run("a")
    control.send("enable")
    errands.run("bw")
    control.send("disable")
    errands.run("nc")
    assert re.findall(r"Events (\w+)", finish(recorder)) == ["disabled", "enabled", "disabled"]
    assert errands_in(request.getfixturevalue(reader)) == {"second", "in_worker"}


def test_one_event_is_switched_by_name(perf, steer, control):
    recorder, errands = steer("-e", "task-clock:u", "-D", "-1", Control.option)
    control.send("enable task-clock:u")
    control.send("enable absent")
    errands.run("a")
    assert "there is no event 'absent'" in finish(recorder)
    assert set(perf("script", "-i", "perf.data", "-F", "event").stdout.split()) == {"task-clock:u:"}


def test_commands_as_programs_write_them(perf, steer, control):
    recorder, errands = steer("-D", "-1", Control.option)
    for end in "\n\0", "\0", "\r\n", " \n\n":
        control.send("ping", end)
    os.write(control.commands, b"enabel\x1b\nena")
    control.send("ble")
    errands.run("a")
    control.send("stop")
    assert r"'enabel\x1b' is not enable" in finish(recorder)
    assert errands_in(perf) == {"first"}


def test_control_by_descriptor_outlives_its_writer(perf, steer):
    (commands, sender), (receiver, answers) = os.pipe(), os.pipe()
    recorder, errands = steer("-D", "-1", f"--control=fd:{commands},{answers}",
                              pass_fds=[commands, answers])
    os.write(sender, b"enable")
    for fd in commands, sender, answers:
        os.close(fd)
    assert os.read(receiver, 5) == b"ack\n\0"
    os.close(receiver)
    errands.run("b")
    assert int(re.search(r"Woken up (\d+)", finish(recorder))[1]) < 100
    assert errands_in(perf) == {"second"}


def test_delay_starts_the_sampling_late(perf, steer):
    recorder, errands = steer("-D", "1")
    assert [recorder.stderr.readline() for _ in "12"] == ["Events disabled\n", "Events enabled\n"]
    errands.run("a")
    finish(recorder)
    assert errands_in(perf) == {"first"}
    recorder, errands = steer("-D", "600000")
    errands.run("a")
    assert sample_count(finish(recorder)) == 0


def test_last_range_ends_the_recording(perf):
    done = perf(*RECORD, "-D", "1-2, 3-4", "sleep", "600")
    assert re.findall(r"Events (\w)", done.stderr) == list("deded")


def test_max_size_stops_with_a_whole_file(perf, program):
    done = perf(*RECORD, "--max-size", "8K", "-m1", program("split.c"), 600000)
    assert int(re.search(r"size limit reached \((\d+) KB\)", done.stderr)[1]) in range(8, 32)
    assert samples_by(perf, "perf.data")["heavy"] > 0


@pytest.mark.parametrize("reader", ["perf", "upstream"])
@pytest.mark.parametrize("options", [[], ["--overwrite"], ["-z"]])
def test_each_switched_file_stands_alone(request, perf, steer, options, reader):
    recorder, errands = steer("--switch-output", *options)
    for letter in "ab":
        errands.run(letter)
        switch(recorder)
    errands.run("wc")
    stderr = finish(recorder)
    tool = request.getfixturevalue(reader)
    assert [errands_in(tool, path) for path in finished_files()] == [
        {"first"}, {"second"}, {"in_worker", "in_child"}]
    assert re.findall(r"Dump (perf.data.\d{16}) ", stderr) == list(map(str, finished_files()))
    assert sample_count(stderr) == sum(
        sum(samples_by(perf, path).values()) for path in finished_files())
    assert not Path("perf.data").exists()


def test_only_the_last_files_are_kept(perf, steer):
    recorder, errands = steer("--switch-output", "--switch-max-files=2")
    for letter in "abw":
        errands.run(letter)
        switch(recorder)
    errands.run("n")
    finish(recorder)
    assert [errands_in(perf, path) for path in finished_files()] == [
        {"in_worker"}, {"in_new_thread"}]


@pytest.mark.parametrize("limit", ["4K", "0.05s"])
def test_a_size_or_a_time_switches(steer, limit):
    recorder, errands = steer(f"--switch-output={limit}", "-m1")
    wait_until(lambda: errands.run("a") or len(finished_files()) >= 2)
    assert finish(recorder).count("Dump") == len(finished_files()) > 2


def test_samples_of_an_exiting_task_are_not_blamed_on_the_buffers(perf):
    for _ in range(5):
        done = perf("record", "-N", "-o", "perf.data", "-F", "max", "true")
        assert "buffers filled up" not in done.stderr


def test_timestamp_filename(perf):
    assert "perf.data.<timestamp>" in perf(*RECORD, "--timestamp-filename", "true").stderr
    assert os.listdir() == [finished_files()[0].name]


@pytest.mark.parametrize("reader", ["perf", "upstream"])
def test_overwrite_keeps_the_latest_samples_with_their_symbols(request, perf, program, reader):
    # Each CPU keeps its own latest samples, so the program stays on one.
    done = perf(*RECORD, "--overwrite", "-m1", program("errands.c"), "aaabbbbb",
                prefix=["taskset", "-c", min(os.sched_getaffinity(0))])
    assert "lost" not in done.stderr
    assert 0.9 < sample_count(done.stderr) * 48 / os.sysconf("SC_PAGESIZE") <= 1
    assert errands_in(request.getfixturevalue(reader)) == {"second"}


@pytest.mark.parametrize("command", ["record", "stat"])
def test_a_signal_ends_the_wait_for_a_fifos_reader(perf, background, command):
    os.mkfifo("fifo")
    waiting = background(perf.start(command, "-e", "cs", "-o", "fifo", "touch", "ran",
                                    preexec_fn=lambda: signal.signal(signal.SIGINT,
                                                                     signal.SIG_DFL)))
    wait_until(lambda: Path(f"/proc/{waiting.pid}/wchan").read_text() in ("wait_for_partner",
                                                                          "fifo_open"))
    waiting.send_signal(signal.SIGINT)
    assert waiting.wait(60) == -signal.SIGINT and not Path("ran").exists()

    writing = background(perf.start(command, "-e", "cs", "-o", "fifo", "true"))
    assert Path("fifo").read_bytes().startswith((b"PERFILE2", b"# started on"))
    assert writing.wait(60) == 0

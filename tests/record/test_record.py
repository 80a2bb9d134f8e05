"""What perf record measures, what it writes, and how it ends."""
import os
import re
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from support.recorder import (ERRANDS, PIPES, Control, Errands, errands_in, fake_pmu, finish,
                              sample_count, wait_until, without_privileges)
from support.reports import samples_by

pytest_plugins = ["support.recorder_fixtures"]
RECORD = ("record", "-N", "-o", "perf.data")
CLOCK = (*RECORD, "-e", "cpu-clock")


def test_children_and_threads_are_recorded(perf, program):
    done = perf(*RECORD, program("errands.c"), "abwnc")
    assert errands_in(perf) == ERRANDS
    assert sample_count(done.stderr) == sum(samples_by(perf, "perf.data").values())
    assert re.fullmatch(r"\[ perf record: Woken up \d+ times to write data \]\n"
                        r"\[ perf record: Captured and wrote [\d.]+ MB perf.data \(\d+ samples\) "
                        r"\]\n", re.sub(r"perf: warning: time in the kernel.*\n", "", done.stderr))


def test_no_inherit_leaves_them_out(perf, program):
    perf(*RECORD, "-i", program("errands.c"), "awnc")
    assert errands_in(perf) == {"first"}


def attach(perf, background, control, *options, **how):
    """Returns once the recording has begun."""
    recorder = background(perf.start(*RECORD, Control.option, *options, **how))
    control.send("ping")
    return recorder


@pytest.mark.parametrize("options, expected", [
    (["-p", "{pid}"], ERRANDS - {"second"}),
    (["-p", "{worker}"], ERRANDS - {"second"}),
    (["-p", "{pid}", "-i"], {"first", "in_worker"}),
    (["-t", "{worker}"], {"in_worker"}),
    (["-t", "{pid}"], {"first"}),
    (["-t", "{pid}", "--inherit"], {"first", "in_new_thread", "in_child"}),
])
def test_attaching_ends_with_the_process(perf, running, background, control, options, expected):
    running.run("b")
    options = [text.format(pid=running.process.pid, worker=running.worker_tid) for text in options]
    recorder = attach(perf, background, control, *options)
    running.run("awnc")
    finish(running.process)
    finish(recorder)
    assert errands_in(perf) == expected


def test_attaching_survives_threads_that_come_and_go(perf, running, background, control):
    running.run("xxx")
    for _ in range(20):
        perf(*RECORD, "-p", running.process.pid, "true")
    recorder = attach(perf, background, control, "-p", running.process.pid)
    running.run("aw")
    control.send("stop")
    finish(recorder)
    assert errands_in(perf) == {"first", "in_worker"}


def test_a_named_process_overrides_whole_cpus(perf, running, program):
    done = perf(*RECORD, "-a", "-p", running.process.pid, "true", env=fake_pmu(program))
    assert "-p and -t override -a" in done.stderr
    assert "dummy" not in perf("evlist", "-i", "perf.data").stdout


def test_descriptor_limit_is_raised(perf, running):
    options = (*RECORD, "-e", ",".join(["cs"] * 16), "-p", running.process.pid, "true")
    perf(*options, prefix=["prlimit", "--nofile=16:"])
    done = perf(*options, prefix=["prlimit", "--nofile=16"], status=255)
    assert "the limit is 16" in done.stderr


@pytest.mark.parametrize("options, kept", [
    (["-e", "cpu-clock:u"], "."), (["-e", "cpu-clock", "--all-user"], "."),
    (["-e", "cpu-clock:k"], "k"), (["-e", "cpu-clock", "--all-kernel"], "k"),
])
def test_privilege_levels(perf, options, kept):
    if kept == "k" and os.geteuid():
        pytest.skip("sampling the kernel needs root")
    perf(*RECORD, *options, "dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=100000")
    addresses = perf("script", "-i", "perf.data", "-F", "ip").stdout.split()
    assert {"k" if int(address, 16) >> 63 else "." for address in addresses} == {kept}


@pytest.mark.parametrize("options, period", [
    (["-F", "500"], 2000000), (["-c", "750000"], 750000), ([], 250000),
    (["-F", "100", "-e", "cpu-clock/period=500000/"], 500000),
    (["-c", "100000", "-e", "cpu-clock/freq=1000/"], 1000000),
])
def test_rates(perf, program, options, period):
    perf(*(RECORD if "-e" in options else CLOCK), *options, program("errands.c"), "a")
    assert set(perf("script", "-i", "perf.data", "-F", "period").stdout.split()) == {str(period)}


def test_frequency_is_limited_to_the_kernels(perf):
    assert "perf_event_max_sample_rate" in perf(*CLOCK, "-F", 10**9, "true").stderr
    assert "the kernel allows" in perf(*CLOCK, "-F", 10**9, "--strict-freq", "true",
                                       status=255).stderr


def test_quiet_prints_nothing(perf):
    done = perf(*RECORD, "-q", "-F", 10**9, "echo", "mine")
    assert (done.stdout, done.stderr) == ("mine\n", "")


def test_previous_file_is_kept_and_the_new_one_private(perf):
    Path("perf.data").write_text("previous")
    perf(*RECORD, "true", umask=0)
    assert Path("perf.data.old").read_text() == "previous"
    assert stat.S_IMODE(os.stat("perf.data").st_mode) == 0o600
    assert sorted(os.listdir()) == ["perf.data", "perf.data.old"]


def test_upstream_reads_the_header(perf, upstream):
    perf(*CLOCK, "-k", "CLOCK_MONOTONIC_RAW", "true")
    header = upstream("report", "-i", "perf.data", "--header-only").stdout
    system = os.uname()
    for line in (f"hostname : {system.nodename}", f"os release : {system.release}",
                 f"arch : {system.machine}", f"nrcpus online : {os.cpu_count()}", "total memory",
                 f"cmdline : {perf.path} record -N", "event : name = cpu-clock", "CPU_TOPOLOGY",
                 "time of first sample", "clockid: monotonic_raw (4)", "reference time"):
        assert f"# {line}" in header


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_recording_and_the_workload(perf, program, background, number):
    recorder = background(perf.start(*RECORD, program("errands.c"), **PIPES,
                                     prefix=["env", "--default-signal"]))
    Errands(recorder).run("a")
    recorder.send_signal(number)
    assert recorder.stdout.read() == ""
    assert sample_count(finish(recorder, -number)) > 0
    assert errands_in(perf) == {"first"}


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -USR1 $$", 128 + signal.SIGUSR1),
                                            ("kill -USR2 $PPID", 0)])
def test_exit_status_is_the_workloads(perf, script, status):
    done = perf(*RECORD, "sh", "-c", script, status=status)
    assert ("sh: User defined signal 1" in done.stderr) == (status > 128)


@pytest.mark.parametrize("events", ["cpu-clock", "{cpu-clock,task-clock}:S"])
def test_lost_samples_are_reported(perf, program, background, events):
    recorder = background(perf.start(*RECORD, "-i", "-e", events, "-m1", program("errands.c"),
                                     **PIPES))
    errands = Errands(recorder)
    recorder.send_signal(signal.SIGSTOP)
    errands.run("aaaaaaaa")
    recorder.send_signal(signal.SIGCONT)
    lost = int(re.search(r"lost (\d+) samples \([\d.]+%\).*larger -m", finish(recorder))[1])
    assert lost > 200
    header = perf("report", "-i", "perf.data", "--stdio").stdout
    assert int(re.search(r"Total Lost Samples: (\d+)", header)[1]) > 200


def test_a_loss_with_room_in_the_buffers_is_not_blamed_on_them(perf, program):
    def record_missing(ticks):
        env = {"LD_PRELOAD": str(program("missed-ticks.c", "-shared", "-fPIC")),
               "MISSED_TICKS": str(ticks // os.cpu_count())}
        return perf(*RECORD, "-e", "cpu-clock", program("errands.c"), "a", env=env).stderr

    assert "lost" not in record_missing(50)
    warning = record_missing(1000 * os.cpu_count())
    assert "although the buffers had room" in warning and "larger -m" not in warning
    lost = int(re.search(r"lost (\d+) samples", warning)[1])
    assert lost >= 1000
    assert f"Total Lost Samples: {lost}\n" in perf("report", "-i", "perf.data", "--stdio").stdout


@pytest.mark.parametrize("options, config, listed, cached", [
    ([], "", True, True), (["-N"], "", True, False), (["-B"], "", False, False),
    ([], "no-cache", True, False), ([], "skip", False, False),
    (["--buildid-cache"], "no-cache", True, True),
])
def test_build_ids_and_their_cache(perf, program, options, config, listed, cached):
    binary = program("errands.c")
    Path(".perfconfig").write_text(f"[record]\nbuild-id = {config}\n" if config else "")
    perf("record", "-o", "perf.data", "-e", "cpu-clock:u", *options, binary, "a")
    listing = perf("buildid-list", "-i", "perf.data").stdout
    assert bool(re.search(rf"^[0-9a-f]{{40}} {binary}$", listing, re.M)) == listed
    copies = [path.read_bytes() for path in Path(f".debug{binary}").glob("*/elf")]
    assert copies == [binary.read_bytes()] * cached


@pytest.mark.parametrize("options, status, message", [
    (["no-such-command"], 255, "cannot run no-such-command: No such file or directory"),
    (["/"], 255, "cannot run /: Is a directory"),
    (["-p", "2147483647"], 255, "there is no process 2147483647"),
    (["-t", "2147483647"], 255, "there is no thread 2147483647"),
    (["-u", "no such user", "true"], 255, "there is no user 'no such user'"),
    (["-C", "16000", "true"], 255, "CPU 16000 is not online"),
    (["-C", "", "true"], 129, "-C/--cpu"),
    (["-G", "x", "true"], 129, "no event is left for the cgroup 'x'"),
    (["-e", "cs", "-G", "x", "true"], 255, "add -a or -C"),
    (["-F", "9", "-c", "9", "true"], 129, "-F and -c cannot both"),
    (["--all-user", "--all-kernel", "true"], 129, "cannot both"),
    (["--user-callchains", "--kernel-callchains", "true"], 129, "exclude each other"),
    (["-m", "0", "true"], 129, "not a number of pages"),
    (["-j", "anycall", "true"], 129, "did you mean 'any_call'?"),
    (["-k", "monotnic", "true"], 129, "did you mean 'monotonic'?"),
    (["-D", "20-10", "true"], 129, "rising ranges"),
    (["-D", "-2", "true"], 129, "rising ranges"),
    (["--switch-output=10", "true"], 129, "a size with B, K, M or G, or a time"),
    (["--switch-output", "-o", "/dev/null", "true"], 129, "must be a file"),
    (["--switch-max-files=2", "true"], 129, "needs --switch-output"),
    (["--max-size", "big", "true"], 129, "not a size"),
    (["--call-graph", "lbr", "-b", "true"], 255, "needs the branch records"),
    (["--call-graph", "auto", "--overwrite", "true"], 255, "use --call-graph dwarf or fp"),
    (["-e", "cs/call-graph=dwraf/", "true"], 255, "did you mean 'dwarf'?"),
    (["-e", "duration_time", "true"], 255, "use it with perf stat"),
    (["--group", "-e", "{cs,faults},cs", "true"], 255, "in groups already"),
    (["--control", "pipe:3", "true"], 255, "neither fd:CTL[,ACK] nor fifo:CTL[,ACK]"),
    (["--control", "fd:99", "true"], 255, "cannot use descriptor 99"),
    (["--control", "fifo:perf.data", "true"], 255, "not a FIFO"),
    (["--affinity=cpu", "true"], 129, "--affinity is not supported"),
    (["-j", "any,counter", "true"], 129, "'-j counter' is not supported"),
    (["--threads=cores", "true"], 129, "did you mean 'core'?"),
    (["--threads=0-1", "true"], 129, "not CPUS/AFFINITY"),
    (["--threads=0/9999", "true"], 255, "cannot pin perf to CPU 9999"),
    (["--synth=maps", "true"], 129, "did you mean 'mmap'?"),
    (["--call-graph", "dwarf,defer", "true"], 129, "only the mode fp can be deferred"),
    (["--call-graph", "fp,deffer", "true"], 129, "or defer"),
    (["--per-thread"], 129, "needs a command, -p, -t or -u"),
    (["--per-thread", "--inherit", "true"], 255, "cannot follow new threads"),
])
def test_a_mistake_gets_one_line_and_costs_no_recording(perf, program, options, status, message):
    Path("perf.data").write_text("previous")
    done = perf(*RECORD, *options, status=status, env=fake_pmu(program))
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert os.listdir() == ["perf.data"] and Path("perf.data").read_text() == "previous"


def test_dry_run_starts_nothing(perf):
    perf(*RECORD, "--dry-run", "touch", "ran")
    perf(*RECORD, "--dry-run", "-e", "cs/call-graph=x/", status=129)
    assert os.listdir() == []


@pytest.mark.parametrize("options, warnings", [
    ([], 1), (["-D", "1"], 1), (["-e", "cpu-clock:u"], 0), (["-e", "cpu-clock:u", "-D", "1"], 0)])
def test_ordinary_user_gets_user_space_stacks(perf, program, options, warnings):
    done = perf(*RECORD, "-g", *options, program("errands.c"), "aa", prefix=without_privileges())
    lines = [line for line in done.stderr.splitlines() if line.startswith("perf:")]
    assert len(lines) == warnings and all("kernel is not measured" in line for line in lines)
    stacks = perf("script", "-i", "perf.data", "-F", "ip,sym,dso").stdout
    assert re.search(r" first .*\n(.* run_errand .*\n)?.* main ", stacks) and "kernel" not in stacks


def test_ordinary_user_is_told_what_blocks_the_kernel(perf):
    done = perf(*RECORD, "-e", "cpu-clock:k", "true", prefix=without_privileges(), status=255)
    assert "kernel.perf_event_paranoid" in done.stderr


def test_rings_shrink_to_the_locked_memory_limit(perf, program):
    prefix = ["prlimit", "--memlock=1048576", *without_privileges()]
    done = perf(*CLOCK, "-m", "1G", program("errands.c"), "a", prefix=prefix)
    assert re.search(r"-m asks for 1048576 KiB, but .* is only \d+ KiB: .*ulimit -l", done.stderr)
    assert errands_in(perf) == {"first"}


def test_output_is_piped_when_stdout_is_a_pipe(perf, program):
    done = perf("record", "-N", "sh", "-c", f"echo mine; {program('errands.c')} a", text=False)
    assert done.stdout.startswith(b"PERFILE2") and b"mine\n" in done.stderr
    assert b" first" in perf("report", "-i", "-", "--stdio", input=done.stdout, text=False).stdout


def test_without_a_target_all_cpus_are_recorded(perf, program, background):
    recorder = background(perf.start(*RECORD, "-e", "cs:u", env=fake_pmu(program),
                                     stdout=subprocess.DEVNULL))
    wait_until(Path("perf.data").exists)
    recorder.terminate()
    assert "recording all CPUs" in finish(recorder, -signal.SIGTERM)
    assert "dummy" in perf("evlist", "-i", "perf.data").stdout


def test_a_reader_that_leaves_ends_the_recorder_in_silence(perf):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as output:
        done = perf("record", "-N", "-o", "-", "true", stdout=output, status=None)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, "")

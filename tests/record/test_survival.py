"""A recording outlives its recorder, a full disk and a truncated copy."""
import os
import random
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.mounts import in_private_mounts
from support.perfdata import data_section
from support.recordings import count_samples, has_features
from support.reports import samples_by

FAULTS = ["-e", "page-faults:u", "-c", "1"]
TRACEPOINT = ["-e", "sched:sched_switch"]
MOST_LOST_SECONDS = 0.5
KILLS = int(os.environ.get("TEST_KILLS", 8))


@pytest.fixture(params=["plain", "compressed", "tracepoint"])
def recorder(request, perf):
    """The arguments of a recording with a sample for each tick, and the prefix that it needs."""
    if request.param != "tracepoint":
        return ["record", "-N", "-g", *FAULTS, *["-z"] * (request.param == "compressed")], []
    prefix = in_private_mounts('mount -t tracefs none /sys/kernel/tracing 2>&-; exec "$@"')
    if subprocess.run([*prefix, "test", "-e", "/sys/kernel/tracing/events/sched"]).returncode:
        pytest.skip("the kernel has no scheduler tracepoints")
    return ["record", "-N", *TRACEPOINT], prefix


def count_in_both(perf, upstream, path):
    """A death inside a commit leaves no features, without which upstream can need a repair."""
    count = count_samples(perf, path)
    if not has_features(path) and upstream("script", "-i", path, status=None).returncode:
        perf("data", "repair", "-i", path, "-o", "repaired")
        path = "repaired"
    assert count_samples(upstream, path) == count
    return count


def ticks_before(log, moment):
    return sum(float(line) < moment for line in log.read_text().split()) if log.exists() else 0


def test_kill_at_random_moments(perf, upstream, program, recorder):
    arguments, prefix = recorder
    ticker, seeded, short = program("ticker.c"), random.Random(7), []
    for first in range(0, KILLS, 8):
        delays = sorted(seeded.uniform(0, limit) for limit in (0.02, 0.1, *[1.3] * 6))
        runs = [(Path(f"{n}.data"), Path(f"{n}.log")) for n in range(first, first + len(delays))]
        recorders = [perf.start(*arguments, "-o", path, ticker, log, 5000, prefix=prefix,
                                stderr=subprocess.DEVNULL, start_new_session=True)
                     for path, log in runs]
        start, killed_at = time.monotonic(), []
        for process, delay in zip(recorders, delays):
            time.sleep(max(0, start + delay - time.monotonic()))
            killed_at.append(time.monotonic())
            process.kill()
        for process in recorders:
            os.killpg(process.pid, signal.SIGKILL)  # its orphaned workload
        assert [process.wait() for process in recorders] == [-signal.SIGKILL] * len(delays)
        for (path, log), moment in zip(runs, killed_at):
            due = ticks_before(log, moment - MOST_LOST_SECONDS)
            if not path.exists():
                assert not log.exists()
            elif count_in_both(perf, upstream, path) < due:
                short.append(path)
    # A busy machine can keep the odd recorder from running.
    assert len(short) <= KILLS // 8
    assert "the recorder did not finish" in perf("report", "-i", runs[-1][0]).stderr


def test_death_at_every_step_of_the_writer(perf, upstream, program, recorder):
    arguments, prefix = recorder
    spy = program("snapshot-writes.c", "-shared", "-fPIC")
    perf(*arguments, "-o", "perf.data", program("ticker.c"), "log", 20, prefix=prefix,
         env={"LD_PRELOAD": str(spy)})
    snapshots = sorted(Path().glob("snapshot-*"))
    snapshots = snapshots[:6] + snapshots[6:][-8:]
    counts = [count_in_both(perf, upstream, path) for path in snapshots]
    assert counts == sorted(counts) and counts[0] == 0 and counts[-1] >= 20
    assert snapshots[-1].read_bytes() == Path("perf.data").read_bytes()
    assert {has_features(path) for path in snapshots} == {False, True}
    for path in snapshots[:-1]:
        done = perf("report", "-i", path, "--header")
        assert "the recorder did not finish" in done.stderr
        assert f"# event : name = {arguments[arguments.index('-e') + 1]}," in done.stdout


@pytest.mark.parametrize("limit", ["disk", "rlimit"])
def test_a_failed_write_stops_the_recording(perf, upstream, program, recorder, limit):
    arguments, prefix = recorder
    perf(*arguments, "-o", "empty.data", "true", prefix=prefix)
    start = data_section(Path("empty.data").read_bytes())[0]
    room = start + (8 if "-z" in arguments else 60) * 1024
    os.mkdir("small")
    if limit == "disk":
        cause, prefix = "No space left on device", prefix + in_private_mounts(
            f'mount -t tmpfs -o size={room} none small && "$@"; status=$?; '
            f'cp small/perf.data {shlex.quote(os.getcwd())}; exit $status')
    else:
        cause, prefix = "File too large", [*prefix, "prlimit", f"--fsize={room}"]
    done = perf(*arguments, "-o", "small/perf.data", program("ticker.c"), "/dev/null", -1,
                prefix=prefix, status=255)
    assert f"cannot write small/perf.data: {cause}" in done.stderr
    path = "perf.data" if limit == "disk" else "small/perf.data"
    assert has_features(path)
    assert count_in_both(perf, upstream, path) > 0


@pytest.mark.parametrize("output", ["/dev/full", "-"])
def test_an_output_that_takes_nothing_does_not_start_the_workload(perf, output):
    with open("/dev/full", "w") as full:
        done = perf("record", *FAULTS, "-o", output, "touch", "ran", stdout=full, status=255)
    assert "No space left on device" in done.stderr and not os.path.exists("ran")


def test_a_recording_that_cannot_start_leaves_the_previous_one(perf):
    Path("perf.data").write_text("previous")
    perf("record", *FAULTS, "-o", "perf.data", "true", status=255,
         prefix=["prlimit", "--fsize=200"])
    assert [path.name for path in Path().glob("perf.data*")] == ["perf.data"]
    assert Path("perf.data").read_text() == "previous"


def test_a_truncated_copy_keeps_its_names(perf, upstream, program, recorder):
    arguments, prefix = recorder
    perf(*arguments, "-o", "whole", program("ticker.c"), "log", 50, prefix=prefix)
    contents, expected = Path("whole").read_bytes(), perf("script", "-i", "whole").stdout
    start, size = data_section(contents)
    Path("cut").write_bytes(contents[:start + size - 4])
    done = perf("script", "-i", "cut")
    assert done.stdout == expected and "the file is cut off" in done.stderr
    perf("data", "repair", "-i", "cut", "-o", "repaired")
    assert count_samples(upstream, "repaired") == count_samples(perf, "whole") >= 50


@pytest.mark.parametrize("options", [["-o", "-"], ["-z", "-o", "-"], ["-z", "-o", "out"]])
def test_upstream_reads_streams_and_compression(perf, upstream, program, options):
    with open("stream", "wb") as stream:
        perf("record", "-N", "-g", *FAULTS, *options, program("ticker.c"), "log", 30, stdout=stream)
    path = "stream" if options[-1] == "-" else "out"
    assert samples_by(upstream, path)["tick"] == samples_by(perf, path)["tick"] == 30


def test_upstreams_killed_recording(perf, upstream, program):
    path = Path("perf.data")
    with upstream.start("record", "--no-bpf-event", "-N", "-m", 1, *FAULTS, "-o", path,
                        program("ticker.c"), "log", 100000) as recorder:
        while recorder.poll() is None and (not path.exists() or path.stat().st_size < 12000):
            time.sleep(0.02)
        recorder.kill()
    assert data_section(path.read_bytes())[1] == 0
    perf("data", "repair", "-o", "repaired")
    assert samples_by(upstream, "repaired")["tick"] == samples_by(perf, path)["tick"] > 50

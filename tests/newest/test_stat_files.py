"""Counts that one perf records and another reports: ours, 6.1 and 7."""
import os
from pathlib import Path

import pytest

from support.probes import PRIVATE_TRACEFS


def counts(text):
    """Each row's place, count, unit and event. A row of nothing counted differs by version."""
    rows = [line.split(",") for line in text.splitlines() if "<not counted>" not in line]
    return sorted(row[:-4] for row in rows if len(row) > 4)


@pytest.mark.parametrize("arguments", ["", "-I 9000 -C 0 -A", "-a --per-socket"])
@pytest.mark.parametrize("pipe", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("we_write", [False, True], ids=["theirs", "ours"])
@pytest.mark.parametrize("version", ["upstream", "newest"])
def test_both_directions(request, perf, program, version, we_write, pipe, arguments):
    other = request.getfixturevalue(version)
    writer, reader = (perf, other) if we_write else (other, perf)
    env = {"LD_PRELOAD": str(program("scripted-counters.c", "-shared", "-fPIC"))}
    options = ["-e", "task-clock,faults,{cycles,instructions}", *arguments.split()]
    # Upstream prints no interval if the command ends before it begins to wait.
    command = ["sh", "-c", "until grep -q ') S ' /proc/$PPID/stat; do :; done"]
    done = writer("stat", "record", "-o", "-" if pipe else "counts", *options, *command, env=env,
                  text=False)
    if pipe:
        Path("counts").write_bytes(done.stdout)
    expected = counts(perf("stat", "-x,", *options, "true", env=env).stderr)
    with open("counts", "rb") as stream:
        found = counts(reader("stat", "-x,", "report", "-i", "-" if pipe else "counts",
                              stdin=stream).stderr)
    without_time = slice("-I" in arguments, None)
    assert len(found) >= 4
    assert [row[without_time] for row in found] == [row[without_time] for row in expected]
    with open("counts", "rb") as stream:
        assert " faults" in reader("script", "-i", "-" if pipe else "counts", stdin=stream).stdout


def test_tool_events_in_a_pipe(perf, newest):
    stream = newest("stat", "record", "-o", "-", "-e", "faults,num_packages,num_cores", "true",
                    text=False).stdout
    theirs = counts(newest("stat", "-x,", "-e", "num_packages,num_cores", "true").stderr)
    ours = counts(perf("stat", "report", "-x,", input=stream, text=False).stderr.decode())
    assert [row for row in ours if "faults" not in row[2]] == theirs and len(ours) == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="tracepoints need root")
@pytest.mark.parametrize("path", ["counts", "-"])
def test_counts_of_a_tracepoint(perf, upstream, newest, path):
    def recorded_by(tool):
        done = tool("stat", "record", "-o", path, "-e", "sched:sched_process_exit", "true",
                    prefix=PRIVATE_TRACEFS, text=False)
        return {"input": done.stdout, "text": False}

    for writer, reader in (perf, upstream), (perf, newest), (upstream, perf), (newest, perf):
        said = reader("stat", "-x,", "report", "-i", path, **recorded_by(writer)).stderr.decode()
        assert counts(said) == [["1", "", "sched:sched_process_exit"]] and "formats" not in said

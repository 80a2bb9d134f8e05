"""perf doctor, and the reasons given when an event cannot be opened."""
import errno
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from support.runner import Runner

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


@pytest.fixture
def ordinary(perf):
    """Runs perf as a user without privileges, at paranoid level 2."""
    if PARANOID != 2:
        pytest.skip("kernel.perf_event_paranoid is not 2")
    if os.geteuid():
        yield perf
        return
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        copy = Runner(shutil.copy(perf.path, folder), folder)
        yield lambda *arguments, **options: copy(
            *arguments, user=65534, group=65534, extra_groups=[], cwd=folder, **options)


@pytest.fixture
def failing(program):
    library = str(program("scripted-counters.c", "-shared", "-fPIC"))
    return lambda code: {"LD_PRELOAD": library, "COUNTERS_ERRNO": str(code)}


def verdicts(text):
    return dict(re.findall(r"^  (\S.*?)  +(yes|no:.*(?:\n {8}.*)?)", text, re.M))


def test_an_ordinary_user_counts_user_space(ordinary):
    assert re.search(r"^[1-9]\d*,,page-faults:u,", ordinary("stat", "-x,", "true").stderr, re.M)


def test_doctor_agrees_with_stat(perf):
    supported = "<not supported>" not in perf("stat", "-e", "cycles:u", "true").stderr
    found = verdicts(perf("doctor").stdout)
    assert found["Your programs, in user space"] == "yes"
    assert (found["Hardware counters (cycles)"] == "yes") == supported


def test_doctor_names_the_level_that_each_thing_needs(ordinary):
    found = verdicts(ordinary("doctor").stdout)
    assert found["Your programs, in user space"] == "yes"
    assert "sysctl kernel.perf_event_paranoid=1'" in found["Their time in the kernel"]
    assert "sysctl kernel.perf_event_paranoid=0'" in found["Whole CPUs (-a, -C)"]


def test_the_kernel_needs_level_1(ordinary):
    message = ordinary("stat", "-e", "cs:k", "true", status=255).stderr
    assert "paranoid is 2" in message and "sysctl kernel.perf_event_paranoid=1'" in message


def test_another_users_process(ordinary):
    if os.geteuid():
        pytest.skip("only root has a process of another user to offer")
    message = ordinary("stat", "-p", os.getpid(), "true", status=255).stderr
    assert f"process {os.getpid()} is another user's" in message and "sysctl" not in message


def test_seccomp(perf, program):
    filtered = [program("deny-perf-events.c")]
    message = perf("stat", "true", prefix=filtered, status=255).stderr
    assert "seccomp" in message and "paranoid" not in message
    found = verdicts(perf("doctor", prefix=filtered, status=1).stdout)
    assert "seccomp" in found["Your programs, in user space"] and "yes" not in found.values()


@pytest.mark.parametrize("code, event, reason", [
    (errno.ENOENT, "{cycles,instructions}", "no hardware counters"),
    (errno.EMFILE, "cs", "prlimit"),
    (errno.ENOSPC, "mem:0x1000", "breakpoint registers"),
    (errno.EBUSY, "cycles", "exclusive use"),
    (errno.E2BIG, "cs", "newer than this kernel"),
    (errno.EINTR, "cs", "ftrace is using that probe"),
    (errno.ESRCH, "cs", "the task has exited"),
    (errno.EOVERFLOW, "cs", "sysctl kernel.perf_event_max_stack"),
    (errno.ENOMEM, "cs", "Cannot allocate memory"),
])
def test_reasons(perf, failing, code, event, reason):
    assert reason in perf("stat", "-e", event, "true", env=failing(code), status=255).stderr


@pytest.mark.parametrize("code, options, reason", [
    (errno.EOPNOTSUPP, "-e cs -b", "leave out -b"),
    (errno.EOPNOTSUPP, "-e cs:pp", "write :P"),
    (errno.ENODEV, "-e cs", "not supported on this machine"),
    (errno.EINVAL, "-e cs", "finds its settings invalid"),
    (errno.EINVAL, "-e mem:0x1001/8", "cannot watch that address"),
])
def test_reasons_not_to_record(perf, failing, code, options, reason):
    done = perf("record", "-o", "out.data", *options.split(), "touch", "ran", env=failing(code),
                status=255)
    assert reason in done.stderr and not os.listdir()

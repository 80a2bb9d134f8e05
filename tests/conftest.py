"""Fixtures for the black-box tests. Each test runs in its own folder, which is also its home."""
import fcntl
import os
import subprocess
from pathlib import Path

import pytest

from support import skips
from support.runner import BUILD, PERF, ROOT, Runner, find_upstream


@pytest.fixture(autouse=True)
def workdir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def perf(workdir):
    """Runs our perf: perf("report", "-i", file) checks for exit status 0 and returns the result."""
    return Runner(PERF, workdir)


@pytest.fixture
def arm(workdir):
    """Runs a perf that has arm64's events, metrics and quirks, on any host."""
    return Runner(BUILD / "perf-arm64-events", workdir)


@pytest.fixture
def upstream(workdir, request):
    """Runs the kernel's perf 6.1 in the same way, or with --against-newest perf 7."""
    if request.config.option.against_newest:
        return request.getfixturevalue("newest")
    path = find_upstream()
    if not path:
        pytest.skip("the kernel's perf 6.1 is not installed")
    return Runner(path, workdir)


@pytest.fixture
def newest(workdir):
    """Runs the perf 7 that $NEWEST_PERF names; scripts/newest-perf fetches one."""
    if not os.environ.get("NEWEST_PERF"):
        pytest.skip("NEWEST_PERF is not set")
    return Runner(Path(os.environ["NEWEST_PERF"]), workdir)


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, make) calls make(path) the first time that any worker asks, and returns path."""
    folder = tmp_path_factory.getbasetemp()
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "once"

    def get(name, make):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{path}.lock", "a+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not os.fstat(lock.fileno()).st_size:
                make(path)
                lock.write("made")
                lock.flush()
        return path

    return get


@pytest.fixture(scope="session")
def program(once):
    """program("split.c", "-O2") builds tests/programs/split.c, with frame pointers by default."""

    def get(source, *flags, compiler=None):
        compiler = compiler or ("g++" if source.endswith(".cc") else "gcc")
        command = [compiler, "-O1", "-g", "-pthread", "-fno-omit-frame-pointer",
                   ROOT / "tests/programs" / source, *flags]
        variant = "".join(c if c.isalnum() else "_" for c in "".join([compiler, *map(str, flags)]))
        return once(f"{variant[-120:]}/{source.split('.')[0]}",
                    lambda path: subprocess.run([*command, "-o", path], check=True))

    return get


def pytest_addoption(parser):
    parser.addoption("--allowed-skips", metavar="FILE", type=Path,
                     help="fail each test that skips and is not listed in FILE")
    parser.addoption("--against-newest", action="store_true",
                     help="give the tests $NEWEST_PERF in place of perf 6.1")


def pytest_configure(config):
    if config.option.allowed_skips:
        config.pluginmanager.register(skips.Guard(config.option.allowed_skips))


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        count = {kind: len(reporter.stats.get(kind, [])) for kind in
                 ("passed", "failed", "error", "skipped")}
        print(f"{count['passed']} passed, {count['failed'] + count['error']} failed, "
              f"{count['skipped']} skipped")

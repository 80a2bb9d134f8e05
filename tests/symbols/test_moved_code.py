"""Code that leaves its file: moved onto huge pages, deleted once loaded, or run and deleted."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.binaries import BASE, names, recording_of, run
from support.reports import samples_by
from support.runner import ROOT

RECORD = ("record", "-o", "perf.data", "-e", "cpu-clock:u", "-F", 499, "--call-graph", "auto")
HUGE_PAGE = 2 << 20
# Without these, /proc/PID/map_files cannot be followed.
UNPRIVILEGED = ["setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"] * (os.getuid() == 0)


@pytest.fixture
def host(program):
    def command(action, *flags):
        plugin = program("plugin-host.c", "-DPLUGIN", "-shared", "-fPIC", "-fomit-frame-pointer",
                         "-Wl,-Bsymbolic", *flags)
        return [program("plugin-host.c"), action, plugin]

    return command


def assert_whole_stacks(perf):
    stacks = [re.findall(r"^\s+\w+ (\S+)", sample, re.M)
              for sample in perf("script", "-F", "ip,sym").stdout.split("\n\n")]
    hot = [stack for stack in stacks if stack[:1] == ["hot_leaf"]]
    assert len(hot) > len(stacks) * 0.8
    assert all(stack[1:3] == ["hot_entry", "main"] for stack in hot)


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
@pytest.mark.parametrize("action", ["unlink,close", "memfd", "memfd,close"])
@pytest.mark.parametrize("prefix", [[], UNPRIVILEGED], ids=["as-is", "unprivileged"])
def test_a_library_without_a_file(perf, host, prefix, action, flags):
    perf(*RECORD, *host(action, *flags), prefix=prefix)
    assert_whole_stacks(perf)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_moved_text(perf, host, linker):
    perf(*RECORD, *host("move", f"-fuse-ld={linker}"))
    assert_whole_stacks(perf)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_text_that_was_moved_before_the_recording(perf, host, linker):
    command = [*host("move", f"-fuse-ld={linker}"), "forever"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            perf(*RECORD, "-p", process.pid, "sleep", 1)
        finally:
            process.kill()
    assert_whole_stacks(perf)


def test_new_code_where_a_library_was_does_not_get_its_names(perf, host):
    perf(*RECORD, *host("unload"))
    assert not names(perf, "perf.data", "--no-children") & {"hot_leaf", "hot_entry"}


@pytest.mark.parametrize("start, size, expected", [
    (HUGE_PAGE, HUGE_PAGE, "hot"), (0, 3 * HUGE_PAGE, "hot"), (HUGE_PAGE, 8192, "?"),
    (0, 8 * HUGE_PAGE, "?")])
def test_huge_pages_in_another_recorders_file(perf, workdir, start, size, expected):
    run("gcc", "-x", "c", "-", "-o", "app", input=f"""
        void hot(void) {{ __asm__(".skip {2 * HUGE_PAGE}"); }} int main(void) {{}}""")
    data = recording_of(workdir / "app", [])
    data.mmap("//anon", BASE + start, size)
    data.sample(BASE + HUGE_PAGE)
    data.write()
    assert names(perf) == {expected}


def test_node_with_large_pages(perf):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    perf(*RECORD, "node", "--use-largepages=on", "-e",
         "while (process.cpuUsage().user < 500000) JSON.stringify(Array(9999).fill({}))")
    counts = samples_by(perf, "perf.data", "dso", "--no-children")
    assert sum(n for dso, n in counts.items() if "[JIT]" in dso) < 0.2 * sum(counts.values())


def test_programs_that_are_deleted_as_soon_as_they_end(perf):
    # They differ only in a name, and so have one build id.
    for index in range(6):
        run("gcc", "-x", "c", "-", "-o", f"t{index}", input=f"""
            #include "{ROOT}/tests/programs/spent-time.h"
            void hot{index}(void) {{ for (volatile int i = 0; i < 100000; i++); }}
            int main(void) {{ while (spent_microseconds() < 50000) hot{index}(); }}""")
    perf(*RECORD, "sh", "-c", "sleep 1; for t in t?; do ./$t; rm $t; done")
    perf("archive")
    shutil.rmtree(".debug")
    perf("archive", "--unpack", *Path().glob("perf.data.tar*"))
    text = perf("script", "-F", "ip,sym").stdout
    assert set(re.findall(r" (hot\d)\n.* main\n", text)) == {f"hot{i}" for i in range(6)}

"""JIT code: perf-PID.map, jitdump by time, and perf inject."""
import os
import platform
import re
import shutil
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support.binaries import addresses, names, recording_of, run, warnings
from support.jitdumps import header, jit_record, load
from support.perfdata import PID, Recording
from support.reports import samples_by

CODE = 0x7F0000000000
LOOP_SIZE = 16 if platform.machine() == "aarch64" else 10
HOT_SCRIPT = """
function hotSpin() { let s = 0; for (let i = 0; i < 1e6; i++) s = (s + i * 7) % 1000003; return s }
while (process.cpuUsage().user < 250000) hotSpin(); console.log(process.pid)
"""


def record(tool, *arguments):
    """Returns what the workload printed."""
    extra = ["--no-bpf-event"] if tool.path.parent.name == "bin" else []
    return tool("record", "-o", "perf.data", "-e", "cpu-clock", *extra, *arguments).stdout.strip()


def assert_named_by_time(tool, path="perf.data"):
    """Each sample in the JIT's code has the name of the function that ran the loop it is in."""
    text = tool("script", "-i", path, "-F", "ip,sym,dso").stdout
    found = {(int(address, 16) % 4096 // LOOP_SIZE, name) for address, name in
             re.findall(r"(?m)^ *(\w+) (\S+) \(.*(?:jit-|jitted-|perf-\d+\.map|//anon)", text)}
    assert found == {(0, "first"), (1, "second")}


def synthetic(records, samples, mapped_at=1, **attr):
    """A jitdump, and a recording with a sample at each (time, address). Read it with --symfs ."""
    Path(f"jit-{PID}.dump").write_bytes(header() + b"".join(records))
    data = Recording()
    data.event(**attr)
    data.mmap(f"/jit-{PID}.dump", 0x1000, 4096, time=mapped_at)
    data.mmap("//anon", CODE, 4096, time=mapped_at)
    for when, address in samples:
        data.sample(address, time=when)
    data.write()


def test_map_outlives_tmp(perf, program):
    os.unlink(record(perf, program("jit.c"), "map", 40))
    assert "first" in names(perf) and not warnings(perf)


def test_the_jitdumps_of_hundreds_of_processes_are_kept(perf, program, workdir):
    record(perf, "sh", "-c", 'for i in $(seq 300); do "$0" dump 0; done', program("jit.c"))
    assert len(list(workdir.glob(".debug/**/jit.dump"))) == 300


def test_map_of_upstreams_recording_and_its_absence(perf, upstream, program):
    path = record(upstream, "-N", program("jit.c"), "map", 40)
    try:
        assert "first" in names(perf)
    finally:
        os.unlink(path)
    assert "first" not in names(perf) and f"{path} is missing" in warnings(perf)[0]


def test_map_as_people_save_it_with_a_reused_address(perf):
    os.mkdir("tmp")
    Path(f"tmp/perf-{PID}.map").write_bytes(
        b"7f0000000010 8 dead\r\n\r\n0x7F0000000000\t0x40  live(int, int)\r7f0000000040 10 last")
    data = Recording()
    data.mmap("//anon", CODE, 4096)
    for offset in (0x12, 0x30, 0x41):
        data.sample(CODE + offset)
    data.write()
    assert samples_by(perf, "perf.data", "sym", "--symfs", ".") == {"live(int, int)": 2, "last": 1}
    (warning,) = warnings(perf, "perf.data", "--symfs", ".")
    assert "'dead' and 'live(int, int)'" in warning
    Path(f"tmp/perf-{PID}.map").write_text("")
    assert "'START SIZE NAME'" in warnings(perf, "perf.data", "--symfs", ".")[0]


def test_mount_and_pid_namespaces(perf, program, workdir):
    enter = ["unshare", "--map-root-user", "--mount", "--pid", "--fork"]
    if subprocess.run([*enter, "true"]).returncode:
        pytest.skip("namespaces cannot be made here")
    shutil.copy(program("jit.c"), "jit")
    # The program and its map exist only inside. It waits until the recorder has its copy.
    recorder = perf.start(
        "record", "-o", "perf.data", *enter, "sh", "-c",
        "mount -t tmpfs none /tmp && cp jit /tmp/inside && exec /tmp/inside map 40 flag",
        stdout=subprocess.PIPE)
    while recorder.poll() is None and not (
            os.path.exists("flag") and list(workdir.glob(".debug/tmp/inside/*/elf"))):
        time.sleep(0.02)
    time.sleep(0.6)
    os.unlink("flag")
    assert recorder.communicate()[0] == "/tmp/perf-1.map\n"
    assert "first" in names(perf) and not warnings(perf)


@pytest.mark.parametrize("recorder, clock", [("perf", []), ("upstream", []),
                                             ("upstream", ["-k", "mono"])])
def test_jitdump_names_a_reused_address_by_time(request, perf, program, recorder, clock):
    dump = record(request.getfixturevalue(recorder), "-N" if recorder == "upstream" else "-q",
                  *clock, program("jit.c"), "dump", 40)
    if recorder == "perf":
        os.unlink(dump)
    assert_named_by_time(perf)
    assert not warnings(perf)


def test_jitdump_of_a_process_that_was_attached_to(perf, program):
    with subprocess.Popen([program("jit.c"), "dump", "40", "flag"]) as process:
        while not os.path.exists("flag"):
            time.sleep(0.01)
        recorder = perf.start("record", "-o", "perf.data", "-p", process.pid)
        while recorder.poll() is None and not os.path.exists("perf.data"):
            time.sleep(0.01)
        os.unlink("flag")
        recorder.communicate()
    assert_named_by_time(perf)
    assert not warnings(perf)


def test_jitdump_with_moves_and_a_last_record_cut_off(perf):
    move = struct.pack("<IIQQQQQ", PID, PID, CODE + 64, CODE, CODE + 64, 16, 1)
    synthetic([load(100, CODE, "a", 1), jit_record(1, 200, move), jit_record(77, 250, b"new kind"),
               load(300, CODE, "b", 2), load(400, CODE, "cut", 3)[:-5]],
              [(99, CODE), (100, CODE), (299, CODE + 64), (300, CODE), (500, CODE), (501, CODE)],
              use_clockid=1, clockid=1)
    counts = samples_by(perf, "perf.data", "sym", "--symfs", ".")
    assert (counts["a"], counts["b"], sum(counts.values())) == (2, 3, 6)


def test_jitdump_on_a_clock_that_is_hours_off(perf):
    late = 10**13
    records = [load(late, CODE, "a", 1), load(late + 100, CODE, "b", 2)]
    synthetic(records, [(1050, CODE), (1150, CODE), (1160, CODE)], mapped_at=1000)
    assert samples_by(perf, "perf.data", "sym", "--symfs", ".") == {"a": 1, "b": 2}
    # A mapping from /proc has no time to go by.
    synthetic(records, [(1050, CODE)], mapped_at=0)
    assert "-k mono" in warnings(perf, "perf.data", "--symfs", ".")[0]


@pytest.mark.parametrize("contents, cause", [(b"", "empty"), (b"x" * 100, "not a jitdump")])
def test_bad_jitdump(perf, contents, cause):
    synthetic([], [(5, CODE)])
    Path(f"jit-{PID}.dump").write_bytes(contents)
    (warning,) = warnings(perf, "perf.data", "--symfs", ".")
    assert f"jit-{PID}.dump" in warning and cause in warning


@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof"])
def test_node(perf, flag):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    pid = record(perf, "-N", "node", flag, "-e", HOT_SCRIPT)
    try:
        counts = samples_by(perf, "perf.data")
    finally:
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
    assert "hotSpin" in counts.most_common(1)[0][0]


@pytest.mark.parametrize("output", ["jitted.data", "-"])
def test_inject_jit(perf, upstream, program, output):
    dump = record(perf, program("jit.c"), "dump", 40)
    with open("piped.data", "wb") as piped:
        perf("inject", "--jit", "-i", "perf.data", "-o", output, stdout=piped)
    os.unlink(dump)
    for tool in (perf, upstream):
        assert_named_by_time(tool, output.replace("-", "piped.data"))
    assert len(list(Path().glob("jitted-*.so"))) == 2


def test_inject_jit_without_its_jitdump_fails(perf, program):
    os.unlink(record(perf, "-N", program("jit.c"), "dump", 5))
    failed = perf("inject", "--jit", "-i", "perf.data", "-o", "out.data", status=255)
    assert re.search(r"jit-\d+.dump .* is missing", failed.stderr)
    assert not os.path.exists("out.data")


@pytest.mark.parametrize("damaged", [struct.pack("<IIQ", 0, 8, 20), jit_record(0, 20, bytes(8))])
def test_a_jitdump_record_that_is_too_short_is_located(perf, damaged):
    first = load(10, CODE, "early", 1)
    synthetic([first, damaged], [(30, CODE)])
    (warning,) = warnings(perf, "perf.data", "--symfs", ".")
    assert f"it is damaged at offset {40 + len(first)}" in warning


def test_a_map_that_is_written_after_the_recording_wins(perf, program):
    path = Path(record(perf, program("jit.c"), "map", 40))
    try:
        path.write_text(path.read_text().replace("first", "recompiled"))
        assert "recompiled" in names(perf) and "first" not in names(perf)
        # So much later, it is taken for that of another process with the same id.
        os.utime(path, (time.time() + 86400,) * 2)
        assert "first" in names(perf)
    finally:
        path.unlink()


def test_the_files_of_an_inject_that_lists_no_build_ids(perf, workdir):
    # As by perf 7.3: the file is written long after the time of its mapping.
    binary = workdir / f"jitted-{PID}-1.so"
    run("gcc", "-shared", "-Wl,--build-id=none", "-x", "c", "-", "-o", binary,
        input="void compiled(void) {}")
    data = recording_of(binary, [addresses(binary)["compiled"]])
    data.features["HOSTNAME"] = data.string(os.uname().nodename)
    data.write()
    assert names(perf) == {"compiled"} and not warnings(perf)


@pytest.mark.parametrize("keys", ["symbol", "dso,symbol"])
def test_diff_pairs_the_functions_of_two_processes(perf, keys):
    os.mkdir("tmp")
    for pid in (1, 2):
        Path(f"tmp/perf-{pid}.map").write_text(f"{CODE + 64 * pid:x} 10 hot\n")
        data = Recording()
        data.mmap("//anon", CODE, 4096, pid=pid)
        data.sample(CODE + 64 * pid, pid=pid)
        data.write(f"{pid}.data")
    text = perf("diff", "-s", keys, "--symfs", ".", "1.data", "2.data").stdout
    (row,) = (line for line in text.splitlines() if "hot" in line)
    assert row.split()[0] == "100.00%"

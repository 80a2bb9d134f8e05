"""perf evlist and perf buildid-list."""
import pytest

from support.perfdata import Recording
from support.script_samples import APP_ID, app

OTHER_ID = "ab" * 20


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("options, expected", [
    ([], "a\nb\nc\n"),
    (["-g"], "pair{a,b}\nc\n"),
    (["-F"], "a: sample_period=1000\nb: sample_period=1000\nc: sample_freq=99\n"),
])
def test_evlist(perf, pipe, options, expected):
    data = Recording()
    leader = data.event("a")
    data.event("b", config=1)
    data.event("c", config=2, freq=1, sample_period=99)
    data.group(leader, 2, "pair")
    data.sample(0x10)
    assert perf("evlist", *options, "-i", data.write(pipe=pipe)).stdout == expected


@pytest.mark.parametrize("command", ["evlist", "buildid-list", "script"])
def test_a_missing_file_is_an_error(perf, command):
    assert "nothing.data" in perf(command, "-i", "nothing.data", status=255).stderr
    assert "-i" in perf(command, "perf.data", status=129).stderr


def test_hits_leave_out_binaries_without_samples(perf):
    data = app()
    data.build_id("/nowhere/idle.so", OTHER_ID)
    data.mmap("/nowhere/idle.so", 0x500000, 0x1000)
    data.mmap("/nowhere/no id.so", 0x600000, 0x1000)
    data.sample(0x400010)
    data.sample(0x600010)
    path = data.write()
    assert perf("buildid-list", "-i", path).stdout.splitlines() == [
        f"{APP_ID} /nowhere/app", f"{OTHER_ID} /nowhere/idle.so"]
    assert perf("buildid-list", "-H", "-i", path).stdout.splitlines() == [
        f"{APP_ID} /nowhere/app", " " * 41 + "/nowhere/no id.so"]


@pytest.mark.parametrize("pipe", [False, True])
def test_ids_that_only_mappings_carry(perf, pipe):
    data = Recording()
    for pid, build_id in enumerate([APP_ID, OTHER_ID, APP_ID], 100):
        data.mmap("/nowhere/app", 0x400000, 0x1000, build_id=build_id, pid=pid)
        data.sample(0x400010, pid=pid)
    assert perf("buildid-list", "-i", data.write(pipe=pipe)).stdout.splitlines() == [
        f"{APP_ID} /nowhere/app", f"{OTHER_ID} /nowhere/app"]


def test_elf_file(perf, program):
    binary = program("split.c", f"-Wl,--build-id=0x{APP_ID}")
    assert perf("buildid-list", "-i", binary).stdout == APP_ID + "\n"
    binary = program("split.c", "-Wl,--build-id=none")
    assert "no build id" in perf("buildid-list", "-i", binary, status=255).stderr


def test_running_kernel(perf, upstream):
    build_id = perf("buildid-list", "-k").stdout
    assert build_id == upstream("buildid-list", "-k").stdout
    image = perf("buildid-list", "-m").stdout.splitlines()[0].split()
    assert (image[0], image[3]) == (build_id.strip(), "[kernel.kallsyms]")

"""No command destroys a recording, and record does not claim to have written one that is gone."""
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from support.mounts import in_private_mounts
from support.perfdata import RECORDS, Recording
from support.recorder import PIPES, finish, sample_count
from support.recordings import count_samples


def write(path, samples):
    data = Recording()
    for _ in range(samples):
        data.sample(0x1000)
    return data.write(path).read_bytes()


@pytest.mark.parametrize("command", [
    ["stat", "-o", "kept", "true"], ["stat", "--append", "-o", "kept", "true"],
    ["stat", "-o", "link", "true"], ["trace", "-o", "kept", "true"],
    ["trace", "-o", "text", "true"], ["archive"]])
def test_other_output_is_refused(perf, command):
    before = write("kept", 3)
    os.symlink("kept", "link")
    Path("text").write_text("an earlier trace")
    for name in "text.old", "perf.data", "perf.data.tar.bz2":
        os.link("kept", name)
    prefix = []
    if command[0] == "trace":
        prefix = in_private_mounts('exec "$@"')
    done = perf(*command, status=None, prefix=prefix)
    assert done.returncode and "is a recording, and would be overwritten" in done.stderr
    for name in "kept", "text.old", "perf.data.tar.bz2":
        assert Path(name).read_bytes() == before


def test_a_recording_made_by_the_profiled_command(perf):
    before = write("source", 3)
    perf("flamegraph", "-o", "out.html", "--", "sh", "-c",
         "cp source out.html; i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done", status=255)
    assert Path("out.html").read_bytes() == before


def test_inject_keeps_what_it_replaces(perf):
    write("in", 3)
    before = write("out", 5)
    perf("inject", "-i", "in", "-o", "out")
    assert Path("out.old").read_bytes() == before and count_samples(perf, "out") == 3
    perf("inject", "-i", "out.old", "-o", "out", status=255)
    perf("inject", "-b", "-i", "out", "-o", "out")
    assert Path("out.old").read_bytes() == before and count_samples(perf, "out") == 3


def test_inject_in_place_keeps_a_damaged_input(perf):
    data = Recording()
    data.sample(0x1000)
    data.records.append(bytes(8))
    data.sample(0x1000)
    before = data.write().read_bytes()
    perf("inject", "-i", "perf.data", "-o", "perf.data")
    assert Path("perf.data.old").read_bytes() == before


def record_around(perf, program, action, *options, status=0):
    """Does the action in the middle of a recording to out/p.data. Returns what record said."""
    os.mkdir("out")
    script = f"{program('split.c')} 10 >/dev/null; echo; read line; true"
    with perf.start("record", "-o", "out/p.data", *options, "sh", "-c", script, **PIPES) as process:
        process.stdout.readline()
        action()
        return finish(process, status)


@pytest.mark.parametrize("command", [["record", "true"], ["inject", "-i", "in"],
                                     ["data", "repair", "-i", "in"]])
def test_a_second_writer_is_refused(perf, program, command):
    def overlap():
        done = perf(command[0], "-o", "out/p.data", *command[1:], status=255)
        assert "another perf is still writing out/p.data" in done.stderr

    write("in", 3)
    said = record_around(perf, program, overlap)
    assert count_samples(perf, "out/p.data") == sample_count(said) > 0
    assert os.listdir("out") == ["p.data"]


@pytest.mark.parametrize("options", [[], ["--timestamp-filename"]])
def test_a_deleted_file_is_saved_again(perf, program, options):
    said = record_around(perf, program, lambda: os.unlink("out/p.data"), *options)
    [name] = os.listdir("out")
    assert "deleted while recording" in said
    assert count_samples(perf, f"out/{name}") == sample_count(said) > 0


def replace():
    write("out/new", 2)
    os.rename("out/new", "out/p.data")


@pytest.mark.parametrize("action", [replace, lambda: os.rename("out/p.data", "moved")])
def test_a_moved_or_replaced_file_is_named(perf, program, action):
    said = record_around(perf, program, action, status=255)
    assert "Captured" not in said
    assert count_samples(perf, re.search(r"the samples are in ([^\s;]+)", said)[1]) > 2
    assert action is not replace or count_samples(perf, "out/p.data") == 2


@pytest.mark.parametrize("action", [lambda: shutil.rmtree("out"), lambda: write("out/p.data", 9000),
                                    lambda: os.truncate("out/p.data", 0)])
def test_data_that_is_gone_is_an_error(perf, program, action):
    assert "Captured" not in record_around(perf, program, action, status=255)


def piped_records(stream):
    offset = 16
    while offset < len(stream):
        kind, _, size = struct.unpack_from("<IHH", stream, offset)
        yield kind, stream[offset + 8:offset + size]
        offset += size


@pytest.mark.parametrize("command", [["record", "-o", "-", "true"], ["inject", "-b", "-i", "in"],
                                     ["data", "repair", "-i", "in", "-o", "-"]])
def test_pipes_meet_the_demands_of_perf_7(perf, command):
    """Whole words, and for feature 32 a list of the online CPUs without scheduler domains."""
    data = Recording()
    data.build_id("/bin/app", "12" * 20)
    data.sample(0x1000)
    data.write("in", pipe=True)
    records = list(piped_records(perf(*command, text=False, stdout=subprocess.PIPE).stdout))
    assert RECORDS["BUILD_ID"] in dict(records) and not any(len(body) % 8 for _, body in records)
    features = {body[0]: body[8:] for kind, body in records if kind == RECORDS["FEATURE"]}
    online = struct.unpack_from("<II", features[7])[1]
    assert list(struct.iter_unpack("<II", features[32][8:])) == [(cpu, 0) for cpu in range(online)]

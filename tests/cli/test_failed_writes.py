"""Whatever cannot be written is an error with its cause, and what was there before stays."""
import os
import pty
import shutil
from pathlib import Path

import pytest

from support.mounts import in_private_mounts

EARLIER = "[earlier]\n\tkey = value\n"

# Each writes the file OUT.
WRITERS = [
    "export --format folded -o OUT", "export --format pprof -o OUT",
    "export --format firefox -o OUT", "export --format speedscope -o OUT",
    "flamegraph --format html -o OUT", "flamegraph --format svg -o OUT",
    "inject -b -i perf.data -o OUT", "data repair -o OUT", "record -e cpu-clock:u -o OUT true",
]
PRINTERS = [
    "report", "report --json", "report --stats", "report -D", "report --header-only", "script",
    "script --json", "annotate --stdio", "diff perf.data perf.data", "evlist", "buildid-list",
    "buildid-cache -l", "export --format folded", "flamegraph -o -", "inject -b -i perf.data -o -",
    "mem report -D", "list", "config -l", "doctor", "version", "help", "report -h",
    "probe -x ./split -F",
]


@pytest.fixture(autouse=True)
def recording(perf, program):
    shutil.copy(program("split.c"), "split")
    perf("record", "-o", "perf.data", "-e", "cpu-clock:u", "-gd", "./split", 10)


def words(line, out):
    return line.replace("OUT", out).split()


def on_a_full_disk(perf, *arguments, **options):
    """The folder small has no room beside its file out. It is copied to after."""
    Path("earlier").write_text(EARLIER)
    os.mkdir("small")
    return perf(*arguments, **options, prefix=in_private_mounts(
        'mount -t tmpfs -o size=4k none small && cp earlier small/out && "$@"; status=$?; '
        'cp -r small after; exit $status'))


def contents(folder):
    return {path.name: path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk(perf, line):
    message = on_a_full_disk(perf, *words(line, "small/out"), status=255).stderr
    assert "small/out" in message and "No space left on device" in message
    assert contents("after") == {"out": EARLIER}


@pytest.mark.parametrize("line", WRITERS)
def test_a_limit_on_the_size_of_files(perf, line):
    os.mkdir("limited")
    Path("limited/out").write_text(EARLIER)
    done = perf(*words(line, "limited/out"), prefix=["prlimit", "--fsize=16"], status=255)
    assert "limited/out" in done.stderr and "File too large" in done.stderr
    assert contents("limited") == {"out": EARLIER}


@pytest.mark.parametrize("out, cause", [("absent/out", "No such file"), ("folder", "Is a dir"),
                                        ("split/out", "Not a directory")])
@pytest.mark.parametrize("line", WRITERS[3:] + ["stat -o OUT true"])
def test_a_place_where_no_file_can_be(perf, line, out, cause):
    os.mkdir("folder")
    before = set(os.listdir())
    message = perf(*words(line, out), status=255).stderr
    assert f"{out}: {cause}" in message
    assert set(os.listdir()) == before and not os.listdir("folder")


@pytest.mark.parametrize("line", PRINTERS)
def test_a_full_standard_output(perf, line):
    Path(".perfconfig").write_text(EARLIER)
    with open("/dev/full", "w") as full:
        done = perf(*line.split(), stdout=full, status=None)
    assert done.returncode > 0 and "No space left on device" in done.stderr


def test_an_archive_that_does_not_fit_leaves_nothing(perf):
    before = set(os.listdir())
    done = perf("archive", prefix=["prlimit", "--fsize=16"], status=1)
    assert "cannot write perf.data.tar.bz2" in done.stderr and "File too large" in done.stderr
    assert set(os.listdir()) == before


def test_the_workload_still_dies_at_its_limit(perf):
    done = perf("stat", "-x,", "sh", "-c", "exec echo too long >out", status=None,
                prefix=["prlimit", "--fsize=1"])
    assert "File size limit exceeded" in done.stderr


def test_settings_on_a_full_disk(perf):
    done = on_a_full_disk(perf, "config", "report.children=false", status=255,
                          env={"PERF_CONFIG": "small/out"})
    assert "small/out: No space left on device" in done.stderr
    assert contents("after") == {"out": EARLIER}


@pytest.mark.parametrize("line", ["buildid-cache -a split", "archive --unpack"])
def test_a_cache_on_a_full_disk_gets_no_part_of_a_binary(perf, line):
    perf("archive")
    done = on_a_full_disk(perf, *line.split(), status=None, env={"PERF_BUILDID_DIR": "small"})
    assert done.returncode > 0 and "No space left on device" in done.stderr
    assert contents("after") == {"out": EARLIER}


def test_runs_on_a_full_disk(perf):
    done = on_a_full_disk(perf, "compare", "-r", 2, "-o", "small/runs", "true", "true", status=2)
    assert "No space left on device" in done.stderr and not done.stdout


@pytest.mark.parametrize("line, status", [("flamegraph true", 255), ("compare true true", 2),
                                          ("report -i -", 255)])
def test_a_missing_temporary_folder(perf, line, status):
    done = perf(*line.split(), env={"TMPDIR": "absent"}, input=Path("perf.data").read_bytes(),
                text=False, status=status)
    assert b" in absent: No such file" in done.stderr


def test_an_empty_name_is_no_temporary_folder(perf):
    perf("report", "-i", "-", env={"TMPDIR": ""}, input=Path("perf.data").read_bytes(), text=False,
         prefix=["strace", "-o", "calls", "-e", "openat", "-E", "ASAN_OPTIONS=detect_leaks=0"])
    assert '"/tmp/perf-input-' in Path("calls").read_text()


def test_the_previous_recording_stays_if_it_cannot_be_set_aside(perf):
    before = Path("perf.data").read_bytes()
    os.makedirs("perf.data.old/full")
    done = perf("record", "-o", "perf.data", "touch", "ran", status=255)
    assert "cannot keep the previous recording as perf.data.old" in done.stderr
    assert Path("perf.data").read_bytes() == before and not os.path.exists("ran")


def test_a_terminal_is_no_recording(perf):
    near, far = pty.openpty()
    with open(near), open(far):
        assert "not written to a terminal" in perf("record", "-o", "-", "true", stdout=far,
                                                   status=255).stderr
        assert "is a terminal, not a recording" in perf("report", "-i", "-", stdin=far,
                                                        status=255).stderr

"""A folder of pieces, or several -i, read as one recording."""
import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support import perfdata as pd
from support.exact_profiles import FUNCTION_SIZE, TEXT, Binary
from support.exports import exported_stacks
from support.reports import samples_by

SECOND = 10**9
NOON = 1798718400 * SECOND  # of 2026-12-31, in UTC
UTC = {"TZ": "UTC"}
FIELDS = pd.BASIC | pd.IDENTIFIER | pd.CALLCHAIN
NAMES = ["early", "late", "other"]


def piece(name, function, seconds, boot=0, binary=None, ids=None, comm="app", fields=FIELDS,
          event="cpu-clock"):
    """A sample at each of these seconds after noon, on a machine that booted 100 s before @boot."""
    binary = binary or Binary("app", NAMES)
    data, since = pd.Recording(), NOON + (boot - 100) * SECOND
    data.event(event, ids, type=pd.SOFTWARE, sample_type=fields)
    data.event("dummy", [9 + boot], type=pd.SOFTWARE, config=9, sample_type=fields)
    data.build_id("/gone/app" if binary.path.name != "app" else str(binary.path), binary.build_id)
    data.comm(comm, time=0)
    data.mmap("/gone/app" if binary.path.name != "app" else str(binary.path), TEXT,
              FUNCTION_SIZE * len(binary.names), TEXT, time=0)
    times = [NOON + round(second * SECOND) - since for second in seconds]
    for time in times:
        address = TEXT + FUNCTION_SIZE * binary.names.index(function)
        data.sample(address, period=1000, time=time, callchain=[pd.CONTEXT_USER, address])
    data.features["SAMPLE_TIME"] = data.words([times[0], times[-1]] if times else [0, 0])
    data.features["CLOCK_DATA"] = data.pack("IIQQ", 1, 1, since + 100 * SECOND, 100 * SECOND)
    Path(name).parent.mkdir(exist_ok=True)
    return data.write(name)


@pytest.fixture
def folder():
    """The names are out of order, and the last piece is from after a reboot."""
    piece("d/z.data", "early", [0, 10, 20])
    piece("d/y.data", "late", [30, 40], ids=[1000])
    piece("d/idle.data", "late", [])
    piece("d/x.data", "other", [600, 610, 620, 630], boot=590, ids=[7], comm="again")
    Path("d/notes.txt").write_text("not a recording")
    return "d"


ALL = {"early": 3, "late": 2, "other": 4}


def test_every_reader_takes_a_folder(perf, folder):
    assert samples_by(perf, folder) == ALL
    assert samples_by(perf, folder, "comm") == {"app": 5, "again": 4}
    assert Counter(perf("script", "-i", folder, "-F", "ip,sym", "-G").stdout.split()[1::2]) == ALL
    assert exported_stacks(perf, "folded", "-i", folder) == {
        ("app", "early"): 3000, ("app", "late"): 2000, ("again", "other"): 4000}
    assert "44.44%" in perf("diff", folder, folder).stdout
    assert perf("evlist", "-i", folder).stdout.split() == ["cpu-clock", "dummy"]
    assert len(perf("buildid-list", "-i", folder).stdout.splitlines()) == 1
    assert "SAMPLE events:          9" in perf("report", "-i", folder, "--stats").stdout


def test_several_inputs(perf, folder):
    assert samples_by(perf, "d/x.data", "sym", "-i", "d/z.data") == {"early": 3, "other": 4}
    assert samples_by(perf, "d/x.data", "sym", "-i", "d/x.data") == {"other": 4}


def test_times_go_on_across_a_reboot(perf, folder):
    times = perf("script", "-i", folder, "-F", "time").stdout.replace(":", "").split()
    assert list(map(float, times)) == [100, 110, 120, 130, 140, 700, 710, 720, 730]


@pytest.mark.parametrize("span, expected", [
    ("12:00:15,12:00:35", {"early": 1, "late": 1}),
    ("2026-12-31 12:10:05,", {"other": 3}),
    ("125,705", {"late": 2, "other": 1}),
    ("0%-10%", {"early": 3, "late": 2}),
    ("last 15s", {"other": 2}),
    ("the last five minutes", {"other": 4}),
    ("Last 10 MIN", {"late": 2, "other": 4}),
    ("last minute", {"other": 4}),
    (" last  1.5h ", ALL),
    ("-10m,-20s", {"late": 2, "other": 2}),
    ("12:05,12:06", {}),
])
def test_a_span_of_time(perf, folder, span, expected):
    perf.env.update(UTC)
    assert samples_by(perf, folder, "sym", f"--time={span}") == expected


@pytest.mark.parametrize("span, cause", [
    ("last 5", "'last 5m'"), ("last 5M", "'5M' is not a length of time"), ("last", "'last 5m'"),
    ("last 0s", "too small"), ("last 1.500s", "could separate thousands"),
    ("-1s,-2s", "stops before it starts")])
def test_an_unclear_span_is_refused(perf, folder, span, cause):
    assert cause in perf("report", "-i", folder, f"--time={span}", status=255).stderr


def test_any_split_into_pieces_reads_the_same(perf):
    draw = random.Random(22)
    seconds = sorted(draw.sample(range(2000), 60))
    cuts = [0, *sorted(draw.sample(range(1, 60), 7)), 60]
    for first, end in zip(cuts, cuts[1:]):
        piece(f"d/{draw.random()}.data", "late", seconds[first:end], boot=seconds[first])
    for length in draw.sample(range(1, 2100), 5):
        expected = sum(second >= seconds[-1] - length for second in seconds)
        assert samples_by(perf, "d", "sym", f"--time=last {length} seconds") == {"late": expected}


def test_a_binary_that_was_upgraded_keeps_both_sets_of_names(perf):
    for index, names in enumerate([["before", "x"], ["after", "y"]]):
        binary = Binary(f"build{index}", names)
        perf("buildid-cache", "-a", binary.path)
        piece(f"d/{index}.data", names[0], [index], binary=binary)
    assert samples_by(perf, "d") == {"before": 1, "after": 1}


def test_a_copy_counts_once(perf, folder):
    shutil.copy("d/y.data", "d/keep-this.data")
    assert "counts once" in perf("report", "-i", folder).stderr
    assert samples_by(perf, folder) == ALL


def test_a_damaged_piece_is_named_and_the_others_are_read(perf, folder):
    Path("d/y.data").write_bytes(b"")
    assert "a piece is left out: d/y.data: the file is empty" in perf("report", "-i", "d").stderr
    assert samples_by(perf, folder) == {"early": 3, "other": 4}
    assert "is empty" in perf("report", "-i", "d/y.data", "-i", "d/z.data", status=255).stderr


def test_an_event_that_only_some_pieces_have(perf, folder):
    piece("d/w.data", "late", [900], event="task-clock", ids=[7])
    text = perf("script", "-i", folder, "-F", "event").stdout
    assert Counter(text.split()) == {"cpu-clock:": 9, "task-clock:": 1}


def test_pieces_that_do_not_fit_are_refused_unless_time_leaves_them_out(perf, folder):
    piece("d/w.data", "late", [900], fields=pd.BASIC)
    error = perf("report", "-i", folder, status=255).stderr
    assert "d/w.data" in error and "'cpu-clock' was recorded with other options" in error
    assert samples_by(perf, folder, "sym", "--time=last 1s") == {"late": 1}


def test_what_cannot_be_a_piece(perf, folder):
    assert "a pipe cannot" in perf("report", "-i", "-", "-i", folder, status=255).stderr
    assert "rewrites one file" in perf("inject", "-i", folder, "-o", "out", status=255).stderr
    Path("empty").mkdir()
    assert "holds no recording" in perf("report", "-i", "empty", status=255).stderr


def test_slices_of_time_are_times_of_day_that_time_takes(perf):
    piece("d/a.data", "early", [0, 59, 60])
    piece("d/b.data", "late", [3600], boot=3000)
    text = perf("report", "-i", "d", "-F", "sample,time", "-s", "time", "--time-quantum", "1m",
                "-g", "none", "--no-children", env=UTC).stdout
    slices = dict(line.split()[::-1] for line in text.splitlines() if "2026" in line)
    assert slices == {"2026-12-31T12:00:00.000000": "2", "2026-12-31T12:01:00.000000": "1",
                      "2026-12-31T13:00:00.000000": "1"}
    assert perf("script", "-i", "d", "-F", "ip,sym", "-G", "--time", max(slices) + ",",
                env=UTC).stdout.split()[1:] == ["late"]


def test_the_agents_pieces_far_from_the_time_are_not_opened(perf):
    def named(minute, function, seconds, date):
        path = f"d/piece-20261231T12{minute:02}00.00Z.data"
        piece(path, function, seconds)
        os.utime(path, ns=(0, NOON + date * SECOND))
        return path

    named(0, "other", [1], 10)
    damaged = named(10, "other", [601], 610)
    Path(damaged).write_text("PERFILE2")
    os.utime(damaged, ns=(0, NOON + 610 * SECOND))
    named(20, "early", [1201], 9000)  # copied later
    named(30, "early", [1801], 1810)
    named(40, "late", [1802], 1810)  # named ahead of a clock that was set back
    named(50, "other", [3001], 3010)
    for span, expected in ("12:29,12:31", ["early", "late"]), ("12:20,12:21", ["early"]):
        done = perf("script", "-i", "d", "-F", "ip,sym", "-G", "--time", span, env=UTC)
        assert done.stdout.split()[1::2] == expected and "left out" not in done.stderr
    assert "left out" in perf("script", "-i", "d", "--time", "12:10,12:11", env=UTC).stderr

"""perf export: exact profiles in every format, merging, and the output file."""
import gzip
import json
import os
import pty
import resource
import stat
import subprocess
import time
from pathlib import Path

import pytest

from support.exact_profiles import FUNCTION_SIZE, MILLISECOND, TEXT, Binary, profile
from support.exports import READERS, Pprof, export, exported_stacks, firefox_frames
from support.perfdata import BASIC, CALLCHAIN, CONTEXT_KERNEL, CONTEXT_USER, KERNEL, SOFTWARE, TIME

every_format = pytest.mark.parametrize("form", READERS)
COSTS = {"main;parse;lex": 5, "main;parse": 3, "main;parse;parse;lex": 2, "main": 1}
FOLDED = ("app;main 1000000\napp;main;parse 3000000\napp;main;parse;lex 5000000\n"
          "app;main;parse;parse;lex 2000000\n")
NAMES = ["main", "parse", "lex"]
MAIN, PARSE, LEX = ((1 << 24) + TEXT + FUNCTION_SIZE * index + 8 for index in range(3))
CUT_BY_THE_UNWINDER = 0x7FFFDEAD00000001


@pytest.fixture
def app():
    return Binary("app", NAMES)


def stacks(costs, comm="app", unit=MILLISECOND):
    return {(comm, *path.split(";")): count * unit for path, count in costs.items()}


def add(data, *chain, period=MILLISECOND, **who):
    data.sample(chain[0], period, callchain=[CONTEXT_USER, *chain], **who)


def empty(app, **attr):
    return profile(app, {}, stacks=True, **attr)


def test_folded_text(perf, app):
    profile(app, COSTS).write()
    assert perf("export", "--format=Folded").stdout == FOLDED
    piped = profile(app, COSTS).pipe_bytes()
    assert export(perf, "folded", "-i", "-", input=piped).decode() == FOLDED


@pytest.mark.parametrize("precise, chain, path", [
    (PARSE, [PARSE + 4, MAIN], "main;parse"), (PARSE, [LEX, PARSE + 4, MAIN], "main;parse"),
    (LEX, [PARSE, MAIN], "main;parse;[skid];lex")])
def test_skid_makes_no_false_edges(perf, app, precise, chain, path):
    data = empty(app, precise_ip=2)
    data.sample(precise, MILLISECOND, callchain=[CONTEXT_USER, *chain])
    data.write()
    assert exported_stacks(perf, "folded") == stacks({path: 1})


@every_format
def test_weights_are_periods(perf, app, form):
    data = empty(app, event="page-faults", config=2)
    add(data, LEX, MAIN, period=7)
    add(data, LEX + 4, MAIN + 4, period=2**40)
    add(data, PARSE, MAIN, period=1)
    data.write()
    assert exported_stacks(perf, form) == stacks({"main;lex": 2**40 + 7, "main;parse": 1}, unit=1)


@every_format
def test_samples_without_chains_or_times(perf, app, form):
    profile(app, {"lex": 3, "main": 1}, sample_type=BASIC & ~TIME).write()
    assert exported_stacks(perf, form) == stacks({"lex": 3, "main": 1})


@every_format
def test_the_sampled_address_ends_the_stack(perf, app, form):
    data = empty(app)
    data.sample(LEX, MILLISECOND, callchain=[])
    data.sample(LEX, MILLISECOND, callchain=[CONTEXT_USER, LEX + 4, MAIN])
    data.sample(2**64 - 2**20, MILLISECOND, KERNEL, callchain=[CONTEXT_USER, PARSE, MAIN])
    data.write()
    assert exported_stacks(perf, form) == stacks(
        {"lex": 1, "main;lex": 1, "main;parse;[unknown]": 1})


@every_format
def test_cut_stacks_hang_under_one_root(perf, app, form):
    data = empty(app)
    add(data, LEX, PARSE, CUT_BY_THE_UNWINDER)
    add(data, *[PARSE] * 127)
    add(data, *[PARSE] * 125, MAIN)
    data.write()
    assert exported_stacks(perf, form) == stacks(
        {"[truncated];parse;lex": 1, "[truncated]" + ";parse" * 127: 1, "main" + ";parse" * 125: 1})
    profile(app, COSTS).write()
    assert exported_stacks(perf, form, "--max-stack", 2) == stacks(
        {"[truncated];parse;lex": 7, "main;parse": 3, "main": 1})


@every_format
def test_names_stay_text(perf, app, form):
    names = {b"a;b": "a;b", b'</script>"\\': '</script>"\\', b"\x1b[2J\xff": "\\x1b[2J\\xff",
             "größe".encode(): "größe", b"line 12": "line 12"}
    pid = os.getpid()
    data = empty(app)
    data.comm("x;y\nz", pid=pid)
    data.mmap("//anon", 0x1000, 0x1000, pid=pid)
    for index in range(len(names)):
        add(data, 0x1000 + 16 * index, pid=pid)
    data.write()
    Path("root/tmp").mkdir(parents=True)
    Path(f"root/tmp/perf-{pid}.map").write_bytes(
        b"".join(b"%x 10 %s\n" % (0x1000 + 16 * index, name) for index, name in enumerate(names)))
    expected = [("x;y\\x0az", name) for name in names.values()]
    if form == "folded":
        expected = [tuple(name.replace(";", "\\x3b").replace(" ", "\\x20") for name in stack)
                    for stack in expected]
    assert exported_stacks(perf, form, "--symfs", "root") == dict.fromkeys(expected, MILLISECOND)


@every_format
def test_code_without_a_symbol_is_named_by_its_binary(perf, app, form):
    data = empty(app)
    data.mmap("/absent/libz.so.1", 0x5000, 0x1000)
    add(data, 0x5010, 0x9000, MAIN)
    add(data, 0x5020, 0x9001, MAIN)
    data.write()
    assert exported_stacks(perf, form) == stacks({"main;[unknown];[libz.so.1]": 2})


@every_format
def test_filters(perf, app, form):
    data = profile(app, COSTS)
    data.fork(100, tid=101)
    data.comm("worker", tid=101)
    add(data, LEX, MAIN, tid=101, cpu=1)
    data.write()
    for options in ["--tid", 101], ["--comms", "worker"], ["--cpu", 1], ["--time", "1.011001,"]:
        assert exported_stacks(perf, form, *options) == stacks({"main;lex": 1}, "worker")
    assert exported_stacks(perf, form, "-S", "parse") == stacks({"main;parse": 3})
    assert "no samples" in perf("export", "--format", form, "--pid", 7, status=255).stderr


@every_format
def test_recordings_merge(perf, app, form):
    Path("hosts/b").mkdir(parents=True)
    rebuilt = Binary("other/app", reversed(NAMES))
    profile(app, COSTS, "cpu-clock:pppH").write("hosts/a.data")
    profile(rebuilt, {"main;parse": 4, "lex": 1}, "cpu-clock").write("hosts/b/perf.data")
    profile(app, {"lex": 9}).write("hosts/b/perf.data.old")
    Path("hosts/notes.txt").write_text("not a recording")
    expected = stacks({**COSTS, "main;parse": 7, "lex": 1})
    for inputs in (["-i", "hosts"], ["-i", "hosts/a.data", "-i", "hosts/b"],
                   ["-i", "hosts/b/perf.data", "hosts/a.data"]):
        assert exported_stacks(perf, form, *inputs) == expected
    done = perf("export", "--format", form, "-i", "hosts", "-i", "./hosts/a.data", text=False)
    assert READERS[form](done.stdout) == expected and b"counts once" in done.stderr


def test_merging_unlike_events_warns(perf, app):
    profile(app, COSTS).write("a")
    profile(app, {"lex": 1}, "cpu-clock:u", exclude_kernel=1).write("b")
    done = perf("export", "--format", "folded", "a", "b")
    assert done.stdout == FOLDED and "only 1 of the 2 recordings" in done.stderr


@pytest.fixture
def three_events(app):
    data = profile(app, COSTS)
    for name, period in ("page-faults:u", 5), ("page-faults:k", 6):
        event = data.event(name, type=SOFTWARE, config=2, sample_type=BASIC | CALLCHAIN)
        add(data, LEX, MAIN, period=period, event=event)
    data.write()


@every_format
def test_choosing_an_event(perf, three_events, form):
    assert exported_stacks(perf, form, "-e", "page-faults:k") == stacks({"main;lex": 6}, unit=1)
    assert exported_stacks(perf, form, "--event", "cpu-clock") == stacks(COSTS)
    for name, problem in ("page-faults", "several events"), ("cycles", "no samples of an event"):
        message = perf("export", "--format", form, "-e", name, status=255).stderr
        assert problem in message and "'cpu-clock', 'page-faults:u', 'page-faults:k'" in message


def test_events_are_never_added_to_each_other(perf, app, three_events):
    for form in "folded", "firefox":
        done = perf("export", "--format", form, text=False)
        assert READERS[form](done.stdout) == stacks(COSTS)
        assert b"without 'page-faults:u', 'page-faults:k'" in done.stderr
    pprof = Pprof(export(perf, "pprof"))
    assert pprof.types[:4] == [("cpu-clock_samples", "count"), ("cpu-clock", "nanoseconds"),
                               ("page-faults_u_samples", "count"), ("page-faults_u", "count")]
    assert [sum(pprof.stacks(i).values()) for i in range(6)] == [11, 11 * MILLISECOND, 1, 5, 1, 6]
    assert [(each["name"], each["unit"], each["endValue"])
            for each in json.loads(export(perf, "speedscope"))["profiles"]] == [
        ("app 100/100, cpu-clock", "nanoseconds", 11 * MILLISECOND),
        ("app 100/100, page-faults:u", "none", 5), ("app 100/100, page-faults:k", "none", 6)]
    data = profile(app, COSTS)
    add(data, LEX, event=data.event("cpu-clock", type=SOFTWARE, sample_type=BASIC | CALLCHAIN))
    data.write()
    assert export(perf, "folded").decode() == FOLDED
    assert export(perf, "folded", "-e", "cpu-clock#2") == b"app;lex 1000000\n"


def test_pprof_mappings_labels_and_dates(perf, app):
    library = Binary("libc.so", ["start"])
    data = profile([library, app], {"start;main": 2})
    data.features["CLOCK_DATA"] = data.pack("IIQQ", 1, 1, 5 * 10**17, 10**9)
    data.fork(100, tid=101)
    data.comm("worker", tid=101)
    add(data, LEX + (1 << 24), tid=101, time=10**9 + 5 * MILLISECOND)
    data.write()
    pprof = Pprof(export(perf, "pprof"))
    assert pprof.types == [("samples", "count"), ("cpu", "nanoseconds")]
    assert [(pprof.text(row, 5), pprof.text(row, 6), row[2], row[4]) for row in pprof.mappings] == [
        (str(binary.path), binary.build_id, [(number << 24) + TEXT], [TEXT])
        for number, binary in [(2, app), (1, library)]]
    assert [row[2] + row[3] for row in pprof.locations] == [
        [1, MAIN + (1 << 24)], [2, MAIN - 1], [1, LEX + (1 << 24)]]
    for label, value in dict(host="synthetic", process="app", thread="worker", pid=100,
                             tid=101).items():
        assert pprof.stacks(0, label)[value, "lex"] == 1
    assert pprof.fields[9] + pprof.fields[10] == [5 * 10**17 + MILLISECOND, 4 * MILLISECOND]


def test_timelines_keep_the_order_of_samples(perf, app):
    data = empty(app)
    for leaf, time_ns in (LEX, 1500), (PARSE, 4 * MILLISECOND), (LEX, 0), (LEX, 9 * MILLISECOND):
        add(data, leaf, time=2 * 10**9 + time_ns)
    data.write()
    document = json.loads(export(perf, "speedscope"))
    (track,) = document["profiles"]
    assert [document["shared"]["frames"][leaf]["name"] for (leaf,) in track["samples"]] == [
        "lex", "parse", "lex"]
    assert track["weights"] == [2 * MILLISECOND, MILLISECOND, MILLISECOND]
    (thread,) = json.loads(export(perf, "firefox"))["threads"]
    assert thread["samples"]["time"] == [0, 0.0015, 4, 9]


def test_firefox_categories_and_renamed_threads(perf, app):
    data = empty(app)
    data.mmap("//anon", 0x1000, 0x1000)
    add(data, MAIN)
    data.comm("renamed")
    data.sample(2**64 - 2**20, 2 * MILLISECOND, KERNEL, callchain=[
        CONTEXT_KERNEL, 2**64 - 2**20, CONTEXT_USER, 0x1000, MAIN, CUT_BY_THE_UNWINDER])
    data.write()
    document = json.loads(export(perf, "firefox"))
    assert [(each["name"], each["tid"], each["isMainThread"]) for each in document["threads"]] == [
        ("renamed", "100", True), ("app", "100.1", False)]
    thread = document["threads"][0]
    assert [document["meta"]["categories"][thread["frameTable"]["category"][frame]]["name"]
            for frame in firefox_frames(thread, thread["samples"]["stack"][0])] == [
        "Other", "User", "JIT", "Kernel"]


@every_format
def test_an_export_of_many_chunks(perf, app, form):
    paths = {";".join(NAMES[number // 3**digit % 3] for digit in range(8)): 1
             for number in range(3000)}
    profile(app, paths).write()
    perf("export", "--format", form, "-o", "out.gz")
    packed = Path("out.gz").read_bytes()
    assert gzip.decompress(packed) == (gzip.decompress if form == "pprof" else bytes)(
        export(perf, form))
    assert READERS[form](packed if form == "pprof" else gzip.decompress(packed)) == stacks(paths)


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))


@pytest.mark.parametrize("options, keywords, message", [
    (["-i", "absent"], {}, "absent"),
    (["-i", "perf.data", "-i", "bad.data"], {}, "bad.data"),
    (["-i", "hollow"], {}, "there is no recording in hollow"),
    (["-e", "cycles"], {}, "no samples of an event"),
    ([], {"preexec_fn": limit_file_size}, "File too large"),
])
def test_a_failure_changes_no_file(perf, app, options, keywords, message):
    profile(app, COSTS).write()
    Path("bad.data").write_text("PERFILE2 and nothing else")
    Path("hollow").mkdir()
    Path("out").mkdir()
    Path("out/old").write_text("precious")
    for name in "out/old", "out/new":
        done = perf("export", "--format", "folded", "-o", name, *options, status=255, **keywords)
        assert message in done.stderr
    assert os.listdir("out") == ["old"] and Path("out/old").read_text() == "precious"


def test_a_kill_changes_no_file(perf):
    Path("out").mkdir()
    Path("out/old").write_text("precious")
    with perf.start("export", "--format", "folded", "-i", "-", "-o", "out/old",
                    stdin=subprocess.PIPE) as process:
        while "/out/" not in subprocess.getoutput(f"ls -l /proc/{process.pid}/fd"):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert os.listdir("out") == ["old"] and Path("out/old").read_text() == "precious"


def test_kinds_of_output(perf, app):
    recording = profile(app, COSTS).write().read_bytes()
    Path("private").touch(0o600)
    os.symlink("private", "link")
    os.symlink("unborn", "dangling")
    for name in "link", "dangling":
        assert perf("export", "--format", "folded", "-o", name).stdout == ""
        assert Path(name).is_symlink() and Path(name).read_text() == FOLDED
    assert stat.S_IMODE(os.stat("private").st_mode) == 0o600
    for name in "-", "/dev/stdout":
        assert perf("export", "--format", "folded", "-o", name).stdout == FOLDED
    for name, message in [("perf.data", "is a recording"), ("/dev/full", "No space left"),
                          (".", "Is a directory"), ("absent/x", "No such file"), ("", "empty")]:
        assert message in perf("export", "--format", "folded", "-o", name, status=255).stderr
    assert Path("perf.data").read_bytes() == recording


def test_gzip_is_kept_off_a_terminal(perf):
    ends = pty.openpty()
    assert "-o" in perf("export", "--format", "pprof", stdout=ends[1], status=255).stderr
    for end in ends:
        os.close(end)


@pytest.mark.parametrize("options, message", [
    ([], "--format is missing"), (["--format", "prof"], "did you mean 'pprof'"),
    (["--format", "folded", "-e", "a", "-e", "b"], "only one event")])
def test_mistakes_in_options(perf, options, message):
    assert message in perf("export", *options, status=129).stderr

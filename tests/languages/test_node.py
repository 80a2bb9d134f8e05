"""A node that record starts: its functions have names, and its files are gone."""
import os
import re
import shutil
import signal
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.binaries import warnings
from support.recorder import PIPES, finish, wait_until, without_privileges
from support.reports import samples_by
from support.runner import ROOT
from support.stacks import names, stacks_of

pytest_plugins = ["support.recorder_fixtures"]

SPLIT = ROOT / "tests/languages/split.js"
OUR_OPTIONS = '"--perf-basic-prof" "--interpreted-frames-native-stack"'

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


def record(perf, *arguments, **options):
    return perf("record", "-o", "perf.data", "-e", "cpu-clock", *arguments, **options)


def map_of(pid):
    return Path(f"/tmp/perf-{int(pid)}.map")


def assert_no_files_of(*pids):
    assert not [pid for pid in pids if map_of(pid).exists()]
    assert not list(Path().rglob("isolate-*"))


def function(name):
    """The JavaScript function in a symbol's name, or None."""
    match = re.match(r"JS:(\w*) .*split\.js", name)
    return match and match[1]


def samples_by_function(perf, path="perf.data"):
    counts = Counter()
    for name, count in samples_by(perf, path).items():
        counts[function(name)] += count
    return counts


def assert_is_split(perf, path="perf.data"):
    counts = samples_by_function(perf, path)
    both = counts["heavy"] + counts["light"]
    assert both > 0.5 * sum(counts.values())
    assert counts["heavy"] / both == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("stacks", [["--call-graph", "auto"], ["-g"]])
def test_a_known_split_with_known_callers(perf, stacks):
    recorded = record(perf, "-F", 1000, *stacks, "node", SPLIT, 1000)
    assert_no_files_of(recorded.stdout)
    assert_is_split(perf)
    own = [stack for stack in map(names, stacks_of(perf, "perf.data"))
           if {"heavy", "light"} & set(map(function, stack))]
    whole = [stack for stack in own if "node::Start" in stack and list(
        filter(None, map(function, stack))) in (["heavy", "outer", "main"],
                                                ["light", "other", "main"])]
    assert len(whole) >= 0.99 * len(own)
    assert not [line for line in warnings(perf) if "JIT" in line or "map" in line]


@pytest.mark.parametrize("options", [["-N"], ["-B"], ["-z"], ["--off-cpu"], ["-k", "mono"],
                                     ["--no-timestamp"], ["--overwrite"], ["-D", 20]], ids=str)
def test_the_recording_alone_holds_the_names(perf, options):
    assert_no_files_of(record(perf, *options, "node", SPLIT, 300).stdout)
    assert not list(Path().glob(".debug/**/perf.map"))
    assert samples_by_function(perf)["heavy"] > 300
    assert not [line for line in warnings(perf) if "too late" in line or "perf-" in line]


def test_through_a_pipe_and_inject(perf):
    with open("piped.data", "wb") as piped:
        recorded = perf("record", "-o", "-", "-e", "cpu-clock", "node", SPLIT, 400, stdout=piped)
    assert_no_files_of(recorded.stderr.split()[0])
    assert_is_split(perf, "piped.data")
    perf("inject", "-i", "piped.data", "-o", "perf.data")
    assert_is_split(perf)


def test_upstream_reads_every_sample(perf, upstream):
    record(perf, "--call-graph", "auto", "node", SPLIT, 100)
    # perf 7 takes the sample id from just after the tag.
    contents = Path("perf.data").read_bytes()
    start = contents.index(b"JITNAMES") - 16
    size, _, id_size = struct.unpack_from("=HHH", contents, start + 6)
    assert id_size and contents[start:start + size].endswith(contents[start + 24:][:id_size])
    assert samples_by(upstream, "perf.data", "comm") == samples_by(perf, "perf.data", "comm")


def test_descendants_in_other_folders_and_their_workers(perf):
    os.makedirs("first/second")
    Path("parent.js").write_text(f"""
        const {{Worker}} = require("worker_threads");
        process.chdir("second");
        new Worker("{SPLIT}", {{argv: [300], env: {{...process.env}}}}).on("exit", () =>
            require("child_process").fork("{SPLIT}", [300]));""")
    pids = record(perf, "sh", "-c", "cd first; node ../parent.js; true").stdout.split()
    assert_no_files_of(*pids)
    for pid in pids:
        assert any(function(name) == "heavy"
                   for name in samples_by(perf, "perf.data", "sym", "--pid", pid))
    assert len(set(pids)) == 2


def test_each_file_of_a_series_has_the_names(perf):
    def series():
        return list(Path().glob("perf.data.*"))

    recorder = perf.start("record", "-o", "perf.data", "-e", "cpu-clock", "--switch-output=0.4s",
                          "node", SPLIT, 100, "flag", stdout=subprocess.PIPE)
    pid = int(recorder.stdout.readline())
    wait_until(Path("flag").exists)
    before_work = len(series())
    wait_until(lambda: len(series()) >= before_work + 4)
    os.unlink("flag")
    finish(recorder)
    assert_no_files_of(pid)
    files = [samples_by(perf, path, "sym", "--dsos", f"[JIT] tid {pid}") for path in series()]
    assert sum("heavy" in map(function, counts) for counts in files) >= 3
    assert not [name for counts in files for name in counts if name.startswith("0x")]


def test_names_survive_a_killed_recorder_and_a_survivor_can_be_attached_to(perf):
    recorder = perf.start("record", "-o", "perf.data", "-e", "cpu-clock", "node", SPLIT, 900,
                          "flag", stdout=subprocess.PIPE)
    pid = int(recorder.stdout.readline())
    try:
        wait_until(Path("flag").exists)
        recorder.kill()
        recorder.wait()
        attached = perf("record", "-o", "attached.data", "-e", "cpu-clock", "-p", pid, "sleep", 0.5)
    finally:
        os.kill(pid, signal.SIGKILL)
        recorder.communicate()
    assert_no_files_of(pid)
    assert_is_split(perf)
    assert_is_split(perf, "attached.data")
    assert "warning" not in attached.stderr


def test_a_node_that_comes_and_goes_while_the_recorder_is_stopped(perf):
    script = f"kill -STOP $PPID; node {SPLIT} 100; kill -CONT $PPID"
    assert_no_files_of(record(perf, "sh", "-c", script).stdout)
    assert samples_by_function(perf)["heavy"] > 100


@pytest.mark.parametrize("tier", ["--no-opt", "--no-turbo-inlining"])
def test_a_function_without_its_frame_has_its_caller(perf, background, tier):
    Path("split.js").write_text("""
        function leaf(i) { return i + 1 }
        function middle(i) { return leaf(i) + leaf(1) }
        function root() { for (let i = 0; i < 100000; i++) middle(i) }
        for (const start = process.cpuUsage(); process.cpuUsage(start).user < 300000;) root();
        process.title = "finished";
        process.stdin.resume();""")
    recorder = background(perf.start(
        "record", "-o", "perf.data", "-e", "cpu-clock:u", "--call-graph", "auto", "node",
        "--no-sparkplug", tier, "split.js", prefix=without_privileges(), **PIPES))
    # The recorder reads the code from the process, which therefore stays.
    wait_until(lambda: "COMM: finished" in perf("script", "--show-task-events", "-F", "comm",
                                                status=None).stdout)
    finish(recorder)
    calls = {tuple(map(function, names(stack)[:2])) for stack in stacks_of(perf, "perf.data")}
    assert {call for call in calls if call[0] in ("leaf", "middle")} == {
        ("leaf", "middle"), ("middle", "root")}


def test_interpreted_functions_have_their_names(perf):
    record(perf, "-F", 1000, "--call-graph", "auto", "node", "--no-opt",
           "--no-sparkplug", SPLIT, 600)
    callers = Counter(tuple(filter(None, map(function, names(stack))))
                      for stack in stacks_of(perf, "perf.data"))
    heavy, light = callers["heavy", "outer", "main"], callers["light", "other", "main"]
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.05)
    # A stack that is cut off counts against it, and so does one that lacks the innermost function.
    assert heavy + light > 0.98 * sum(count for own, count in callers.items() if own)
    assert not warnings(perf)


@pytest.mark.parametrize("command, variable", [
    (["node", "--perf-basic-prof"], ""),
    (["node"], "--perf_basic_prof"),
    (["sh", "asks.sh"], "")])
def test_a_map_that_the_user_asked_for_stays(perf, command, variable):
    Path("asks.sh").write_text('NODE_OPTIONS="$NODE_OPTIONS --perf-basic-prof" node "$@"')
    path = map_of(record(perf, *command, SPLIT, 200, env={"NODE_OPTIONS": variable}).stdout)
    assert "heavy" in path.read_text()
    path.unlink()
    assert samples_by_function(perf)["heavy"] > 100


def test_the_log_of_prof_stays_and_a_scripts_options_are_its_own(perf):
    assert not map_of(record(perf, "node", "--prof", SPLIT, 50).stdout).exists()
    (log,) = Path().glob("isolate-*")
    log.unlink()
    Path("tool.js").write_text("console.log(process.pid); setTimeout(() => {}, 200)")
    assert_no_files_of(record(perf, "node", "tool.js", "--log-level", "--perf-basic-prof").stdout)


def test_another_jits_map_stays(perf, program):
    path = Path(record(perf, program("jit.c"), "map", 40).stdout.strip())
    assert "first" in path.read_text()
    path.unlink()


@pytest.mark.parametrize("options, before, after", [
    ([], "", OUR_OPTIONS),
    ([], "--no-warnings", f"--no-warnings {OUR_OPTIONS}"),
    (["--runtimes", "Node, node"], "", OUR_OPTIONS),
    (["--runtimes", "none", "--runtimes", "all"], "", OUR_OPTIONS),
    (["--runtimes", "none"], "--no-warnings", "--no-warnings"),
    (["--no-inherit"], "", ""),
    ([], "--jitless", "--jitless"),
    ([], "--no-perf-basic-prof", "--no-perf-basic-prof")])
def test_the_variable(perf, options, before, after):
    recorded = record(perf, *options, "printenv", "NODE_OPTIONS", env={"NODE_OPTIONS": before})
    assert recorded.stdout == after + "\n"


@pytest.mark.parametrize("typed, remedy", [("nod", "node"), ("", "all, none"),
                                           ("cobol", "all, none")])
def test_an_unknown_runtime_is_refused(perf, typed, remedy):
    message = record(perf, "--runtimes", typed, "true", status=129).stderr
    assert f"unknown runtime '{typed}'" in message and remedy in message


def test_a_snapshot_still_loads(perf):
    Path("start.js").write_text("globalThis.answer = 42")
    Path("use.js").write_text("console.log(answer)")
    subprocess.run(["node", "--snapshot-blob", "blob", "--build-snapshot", "start.js"], check=True)
    recorded = record(perf, "node", "--snapshot-blob", "blob", "use.js")
    assert recorded.stdout == "42\n" and "because of --snapshot-blob" in recorded.stderr


@pytest.mark.parametrize("major, minor, is_asked", [(8, 17, False), (12, 9, False), (12, 10, True)])
@pytest.mark.parametrize("command", [["env", "old/bin/node"], ["sh", "-c", "node"]])
def test_a_node_that_would_refuse_the_options_gets_none(perf, command, major, minor, is_asked):
    os.makedirs("old/bin")
    os.makedirs("old/include/node")
    Path("old/include/node/node_version.h").write_text(
        f"#define NODE_MAJOR_VERSION {major}\n#define NODE_MINOR_VERSION {minor}\n")
    Path("old/bin/node").write_text('#!/bin/sh\necho "$NODE_OPTIONS"')
    Path("old/bin/node").chmod(0o755)
    path = ("old/bin:" if command[0] == "sh" else "") + os.environ["PATH"]
    assert record(perf, *command, env={"PATH": path}).stdout.strip() == OUR_OPTIONS * is_asked


@pytest.mark.parametrize("line, reason", [
    ("node --jitless x.js", "--jitless"), ("node --snapshot_blob b", "--snapshot-blob"),
    ("/usr/bin/bwrap node x.js", "/usr/bin/bwrap"), ("old/bin/node x.js; node", "a version before"),
    ("./old-tool; node", "a version before"), ("node x.js", None),
    ("node\n# chroot --jitless", None)])
@pytest.mark.parametrize("start", ["./outer", "make", "npm"])
def test_obstacles_deep_in_scripts_are_seen(perf, start, line, reason):
    os.makedirs("old/bin")
    os.makedirs("old/include/node")
    for path, text in {"old/include/node/node_version.h": "#define NODE_MAJOR_VERSION 8\n",
                       "old/bin/node": "", "old-tool": "#!old/bin/node\n",
                       "outer": "#!/bin/sh\n./outer; . ./inner.sh", "inner.sh": line,
                       "Makefile": "all:\n\t./outer\n",
                       "package.json": '{"scripts": {"test": "make all"}}'}.items():
        Path(path).write_text(text)
        Path(path).chmod(0o755)
    done = record(perf, "sh", "-c", f'echo "$NODE_OPTIONS" || {start}')
    assert done.stdout.strip() == ("" if reason else OUR_OPTIONS)
    assert (f"because of {reason}" in done.stderr) == bool(reason)


def test_electron_is_left_alone(perf):
    shutil.copy(shutil.which("printenv"), "app")
    Path("v8_context_snapshot.bin").touch()
    record(perf, "./app", "NODE_OPTIONS", status=1)


def test_node_still_runs_where_tmp_is_read_only(perf):
    enter = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*enter, "true"]).returncode:
        pytest.skip("namespaces cannot be made here")
    prefix = [*enter, "sh", "-c", 'mount --bind -o ro /tmp /tmp && exec "$@"', "sh"]
    recorded = perf("record", "-N", "-o", "-", "node", "-p", "6 * 7", prefix=prefix,
                    stdout=subprocess.DEVNULL)
    assert "\n42\n" in recorded.stderr and "because of /tmp" in recorded.stderr


def test_attaching_to_a_node_without_a_map_says_so_at_once(perf):
    with subprocess.Popen(["node", SPLIT, "0", "flag"], stdout=subprocess.DEVNULL) as node:
        try:
            wait_until(Path("flag").exists)
            recorder = perf.start("record", "-o", "perf.data", "-p", node.pid)
            first_line = recorder.stderr.readline()
            assert recorder.poll() is None
        finally:
            node.kill()
        finish(recorder)
    assert f"process {node.pid} is a node" in first_line and "--perf-basic-prof" in first_line


def test_flamegraph_with_a_command(perf):
    assert_no_files_of(perf("flamegraph", "-o", "with.svg", "--", "node", SPLIT, 200).stdout)
    perf("flamegraph", "-o", "without.svg", "--runtimes", "none", "--", "node", SPLIT, 200)
    assert "JS:heavy" in Path("with.svg").read_text()
    assert "JS:heavy" not in Path("without.svg").read_text()


def test_compare_names_the_function_that_changed(perf):
    source = SPLIT.read_text().replace("while (process.cpuUsage().user < end)",
                                       "for (let i = 0; i < 8; i++)")
    Path("old.js").write_text(source)
    Path("new.js").write_text("\n" + source.replace("(500000)", "(4000000)"))
    text = perf("compare", "--runs", 4, "node old.js", "node new.js", status=None).stdout
    row = re.search(r"([\d.]+) ms +([\d.]+) ms .* \[JIT\] +JS:light$", text, re.M)
    assert 0 < 3 * float(row[1]) < float(row[2])
    assert_no_files_of()


def test_the_lines_of_a_jitdump(perf):
    record(perf, "node", "--perf-prof", SPLIT, 400)
    lines = samples_by(perf, "perf.data", "srcline")
    heavy, light = (lines[f"split.js:{first}"] + lines[f"split.js:{first + 1}"]
                    for first in (8, 15))
    assert heavy + light > 0.5 * sum(lines.values())
    assert heavy / (heavy + light) == pytest.approx(0.75, abs=0.05)
    assert "sum = (sum + i * 7)" in perf("annotate", "--stdio").stdout

"""stat on the running kernel: counts, runs, signals, exit statuses and its clients."""
import os
import pty
import re
import signal
import subprocess
import sys

import pytest

PAGES = 3000
TOUCH = f"import mmap; m = mmap.mmap(-1, {PAGES} << 12); m[::4096] = bytes({PAGES})"
TOUCH_PAGES = [sys.executable, "-Sc", TOUCH]
TOUCH_ON_DEMAND = [sys.executable, "-Suc", f"print()\nwhile input():\n {TOUCH}; print()"]


def counts(text):
    rows = [line.split(",") for line in text.splitlines() if "," in line]
    return {row[2].removesuffix(":u"): row[0] for row in rows}


def faults(perf, *arguments):
    return int(counts(perf("stat", "-x,", "-e", "faults", *arguments).stderr)["faults"])


def ask(process):
    process.stdin.write("go\n")
    process.stdin.flush()
    process.stdout.readline()


@pytest.fixture
def toucher():
    with subprocess.Popen(TOUCH_ON_DEMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as process:
        process.stdout.readline()
        yield process


def test_counts_a_known_number_of_faults(perf):
    idle = faults(perf, sys.executable, "-Sc", "import mmap")
    assert faults(perf, *TOUCH_PAGES) - idle == pytest.approx(PAGES, abs=100)


def test_children_count_unless_no_inherit(perf):
    command = ["sh", "-c", '"$@"; true', "sh", *TOUCH_PAGES]
    assert faults(perf, *command) > PAGES > faults(perf, "-i", *command)


def test_group_members_get_their_own_counts(perf):
    found = counts(perf("stat", "-x,", "-e", "{task-clock,major-faults,faults},minor-faults",
                        *TOUCH_PAGES).stderr)
    assert int(found["faults"]) >= int(found["minor-faults"]) > PAGES > int(found["major-faults"])


def test_default_table_is_upstreams(perf, upstream):
    def shape(tool):
        text = tool("stat", "true").stderr
        return re.sub(r" *[\d.]+ ([KMG]?/sec *)?", " N ", text)

    if os.path.exists("/sys/bus/event_source/devices/cpu"):
        pytest.skip("real counters take turns, so the rows differ from run to run")
    assert shape(perf) == shape(upstream)


def test_attrs_are_upstreams(perf, upstream):
    def attrs(tool, *arguments):
        return re.findall(r"^perf_event_attr:\n(?:  .*\n)+", tool(
            "stat", "-vv", *arguments, "-e", "{cs:u,faults:u},task-clock:u", "true").stderr, re.M)

    for arguments in [[], ["-i"], ["-D", "1"], ["--all-user"]]:
        assert attrs(perf, *arguments) == attrs(upstream, *arguments) != []


def test_tool_events_agree_with_the_footer(perf):
    table = perf("stat", "-e", "duration_time,user_time,system_time", "true").stderr
    for event, line in [("duration", "time elapsed"), ("user", "user"), ("system", "sys")]:
        seconds = re.search(rf"([\d.]+) seconds {line}", table)[1]
        assert f" {int(seconds.replace('.', ''))} ns   {event}_time " in table


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -KILL $$", 128 + 9)])
def test_passes_on_the_exit_status(perf, script, status):
    assert "seconds time elapsed" in perf("stat", "sh", "-c", script, status=status).stderr


def test_a_failed_run_among_several_fails(perf):
    done = perf("stat", "-r3", "sh", "-c", "test -e ran && exit; touch ran; exit 5", status=5)
    assert "1 of the 3 runs failed" in done.stderr


def test_hooks_surround_each_run(perf):
    done = perf("stat", "-r2", "--pre", "echo pre", "--post", "echo post", "echo", "run")
    assert done.stdout.split() == ["pre", "run", "post"] * 2
    failed = perf("stat", "--pre", "exit 3", "echo", "run", status=255)
    assert (failed.stdout, failed.stderr) == ("", "perf: the --pre command failed with status 3\n")


def test_output_file(perf, workdir):
    for flags, reports in [([], 1), (["--append"], 2), ([], 1)]:
        assert perf("stat", "-o", "out", *flags, "true").stderr == ""
        text = (workdir / "out").read_text()
        assert len(re.findall(r"^# started on .*\n\n\n Performance", text, re.M)) == reports
    assert "No space left" in perf("stat", "-o", "/dev/full", "true", status=255).stderr


@pytest.mark.parametrize("mistake", [["no-such-command"], ["-C", "9999", "true"]])
def test_a_run_that_cannot_start_keeps_the_output_file(perf, workdir, mistake):
    (workdir / "out").write_text("earlier")
    perf("stat", "-o", "out", *mistake, status=255)
    assert (workdir / "out").read_text() == "earlier"


def test_quiet(perf):
    assert perf("stat", "--quiet", "-I", "10", "false", status=1).stderr == ""


@pytest.mark.parametrize("limit", [["--timeout", "10"], ["-I", "10", "--interval-count", "1"]])
def test_a_limit_ends_the_command(perf, limit):
    assert perf("stat", *limit, "-e", "faults", "sleep", "1000").stderr.count("faults") == 1


def test_delay_leaves_out_the_start(perf):
    assert counts(perf("stat", "-x,", "-D", "100000", "-e", "faults", "true").stderr) == {
        "faults": "<not counted>"}
    with perf.start("stat", "-x,", "-D", "1", "-e", "faults", *TOUCH_ON_DEMAND,
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stat:
        assert stat.stderr.readline() + stat.stderr.readline() == (
            "Events disabled\nEvents enabled\n")
        assert int(counts(stat.communicate("go\n\n")[1])["faults"]) > PAGES


def test_control_channel_and_attaching(perf, toucher):
    os.mkfifo("commands")
    os.mkfifo("answers")
    stat = perf.start("stat", "-x,", "-D", "-1", "--control", "fifo:commands,answers",
                      "-e", "faults", "-p", toucher.pid)
    with open("commands", "wb", 0) as commands, open("answers", "rb", 0) as answers:
        for command in [b"ping", b"enable", b"disable", b"stop"]:
            commands.write(command + b"\n")
            assert answers.read(5).startswith(b"ack\n")
            ask(toucher)
    assert int(counts(stat.communicate()[1])["faults"]) == pytest.approx(PAGES, abs=100)
    assert stat.returncode == 0


@pytest.mark.parametrize("flag", ["-p", "-t"])
def test_ends_with_the_task_it_watches(perf, toucher, flag):
    stat = perf.start("stat", "-x,", "-I", "10", "--summary", "-e", "faults", flag, toucher.pid)
    stat.stderr.readline()
    ask(toucher)
    toucher.stdin.close()
    summary = stat.communicate()[1].splitlines()[-1].split(",")
    assert summary[0].strip() == "summary" and int(summary[1]) >= PAGES


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_prints_the_counts_and_ends_the_command(perf, stop):
    stat = perf.start("stat", "-r", "5", "sh", "-c", "echo $$; exec sleep 1000",
                      stdout=subprocess.PIPE,
                      preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL))
    command = int(stat.stdout.readline())
    stat.send_signal(stop)
    assert "(1 runs)" in stat.communicate()[1]
    assert stat.returncode == -stop
    assert not os.path.exists(f"/proc/{command}")


def test_repeat_forever_prints_each_run(perf):
    stat = perf.start("stat", "-r0", "-x,", "-e", "faults", "true")
    assert all("faults" in stat.stderr.readline() for _ in range(3))
    stat.terminate()
    stat.communicate()


def test_explains_missing_counters_on_a_terminal_only(perf, program):
    env = {"LD_PRELOAD": str(program("scripted-counters.c", "-shared", "-fPIC")),
           "COUNTERS_ERRNO": "2"}
    assert "PMU" not in perf("stat", "true", env=env).stderr
    ours, theirs = pty.openpty()
    perf.start("stat", "-r2", "true", env=env, stderr=theirs).wait()
    os.write(theirs, b"END")
    text = b""
    while not text.endswith(b"END"):
        text += os.read(ours, 65536)
    assert text.count(b"no hardware counters") == 1
    os.close(ours)
    os.close(theirs)


def test_the_title_cannot_steer_the_terminal(perf):
    assert r"'true \x1b[2J'" in perf("stat", "true", "\x1b[2J").stderr


@pytest.mark.parametrize("arguments, status, message", [
    ("--table true", 129, "--table needs -r"),
    ("-A true", 129, "need -a or -C"),
    ("--per-thread true", 129, "needs -p or -t"),
    ("-a -A --per-core true", 129, "choose one"),
    ("-x, -B true", 129, "-B cannot be used with -x"),
    ("-x, -j true", 129, "-x cannot be used with -j"),
    ("--timeout 5 true", 129, "at least 10 ms"),
    ("--interval-count 2 true", 129, "needs -I"),
    ("-r -1 true", 129, "-1"),
    ("--td-level 9 true", 255, "no top-down metrics"),
    ("record -r 2 true", 129, "holds one run"),
    ("record --null true", 129, "nothing to record"),
    ("-e cs report", 129, "-e"),
    ("--per-cache=L0 -a true", 129, "such as L2"),
    ("-e cs/cpu=0/ true", 255, "add -a"),
    ("-e cs:R true", 129, "upstream's value '-e EVENT:R' is not supported"),
    ("-e cs:X true", 129, "upstream's value '-e EVENT:X' is not supported"),
    ("-e tool/cs/ true", 129, "names no tool event"),
    ("-M IPX true", 255, "IPC"),
    ("--log-fd 99 true", 255, "descriptor 99"),
    ("-e cs -G / true", 255, "add -a"),
    ("-e cs/call-graph=dwarf/ true", 255, "'call-graph'"),
    ("-e {duration_time,cs} true", 255, "cannot lead a group"),
])
def test_refusals(perf, arguments, status, message):
    assert message in perf("stat", *arguments.split(), status=status).stderr


@pytest.fixture
def counters(program):
    return {"LD_PRELOAD": str(program("fake-pmu.c", "-shared", "-fPIC"))}


def test_jmh_perf(perf, counters):
    done = perf("stat", "--log-fd", "2", "--delay", "1", "--detailed", "--detailed", "--detailed",
                "sh", "-c", "sleep 0.3; echo 1", env=counters)
    assert done.stdout == "1\n" and "Performance counter stats" in done.stderr
    for event in ["cycles", "instructions"]:
        assert re.search(rf"^ *\d+ +{event}(:u)? +#", done.stderr, re.M)


def test_jmh_perfnorm(perf, counters):
    lines = perf("stat", "--log-fd", "2", "--field-separator", ",", "--event",
                 "cycles,instructions", "-I", "100", "echo", "1", env=counters).stderr.splitlines()
    for line, event in zip(lines, ["cycles", "instructions"]):
        assert re.match(rf" *\d+\.\d{{9}},\d+,,{event}(:u)?,", line)
    assert len(lines) >= 2


def test_rustc_perf(perf, counters):
    events = ("instructions:u,cycles:u,task-clock,cpu-clock,faults,context-switches,"
              "branch-misses,cache-misses")
    done = perf("stat", "-x;", "-e", events, "--log-fd", "1", "true",
                env={**counters, "LC_NUMERIC": "C"})
    rows = [line.split(";") for line in done.stdout.splitlines()]
    assert [row[2].removesuffix(":u") for row in rows] == events.replace(":u", "").split(",")
    assert all(row[4].startswith("100.") and float(row[0]) >= 0 for row in rows)


def test_crosperf(perf, workdir):
    perf("stat", "-o", "perf.out", "-e", "page-faults:u", *TOUCH_PAGES)
    matches = [re.match(r"\s*([0-9.]+) +(\S+)", line)
               for line in (workdir / "perf.out").read_text().splitlines()]
    found = {match[2]: match[1] for match in matches if match}
    assert sorted(found) == ["page-faults:u", "seconds"] and int(found["page-faults:u"]) > PAGES


def test_counts_events_by_libpfm4s_names(perf):
    done = perf("stat", "-x,", "--pfm-events", "{perf::page-faults:u,perf::cs:u}", "-e", "faults:u",
                *TOUCH_PAGES)
    found = counts(done.stderr)
    assert int(found["perf::page-faults"]) == int(found["faults"]) > PAGES


def test_counts_a_pmu_that_cannot_leave_out_guests(perf):
    if os.geteuid() or not os.path.exists("/sys/bus/event_source/devices/msr/events/tsc"):
        pytest.skip("this needs root and the msr PMU")
    for events in "msr/tsc/", "{cs,msr/tsc/}":
        assert int(counts(perf("stat", "-x,", "-e", events, "true").stderr)["msr/tsc/"]) > 0
    assert "<not supported>" in perf("stat", "-e", "msr/tsc/H", "true").stderr
    perf("record", "-N", "-o", "perf.data", "-e", "{cpu-clock,msr/tsc/}:S", "true")
    assert "msr/tsc/" in perf("evlist", "-i", "perf.data").stdout


def test_a_command_beside_a_target_lends_it_no_times(perf, toucher):
    done = perf("stat", "-x,", "-e", "user_time,system_time", "-p", toucher.pid, "true")
    assert counts(done.stderr) == {"user_time": "<not counted>", "system_time": "<not counted>"}


@pytest.mark.parametrize("command", [["stat", "-r2"], ["record", "-N"]])
def test_an_overridden_modifier_is_named(perf, command):
    said = perf(*command, "-o", "out", "--all-user", "-e", "faults:k,cs:u,cs", "true").stderr
    assert re.findall("--all-user overrides the modifier of '(.*)'", said) == ["faults:k"]

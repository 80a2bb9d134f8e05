"""perf compare. The workload spins by the CPU clock, so its cost holds on a busy machine."""
import json
import os
import re
import select
import shlex
import signal
import statistics
import time
from pathlib import Path

import pytest

from support.verdicts import counter

CLOCK = ("-e", "cpu-clock:u")
BURN = "i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done"


def test_finds_the_slower_function_and_keeps_its_runs(perf, program):
    old, new = program("split.c"), program("split.c", "-DHEAVY_PARTS=1")
    text = perf("compare", *CLOCK, "-r", 5, "-o", "kept", "--json", f"echo noise; {old} 20",
                f"{new} 60", status=1).stdout
    verdict = json.loads(text)
    light = verdict["functions"][0]
    assert (light["name"], light["finding"]) == ("light", "slower")
    assert light["grown_path"]["calls"][-2:] == ["main", "light"]
    counters = {counter["name"].split(":")[0]: counter for counter in verdict["counters"]}
    assert list(counters)[:3] == ["wall time", "CPU time", "peak memory"]
    for side, mean, spun in ("old", "before", 20), ("new", "after", 60):
        outputs = [path.read_text() for path in Path("kept", side).glob("*/perf.out")]
        times = [float(re.search(r"(\S+) msec task-clock", output)[1]) for output in outputs]
        assert counters["CPU time"][mean] == pytest.approx(statistics.mean(times))
        # The command is one thread, however long it takes to start.
        for cpu_time, output in zip(times, outputs):
            assert spun <= cpu_time <= 1000 * float(re.search(r"(\S+) seconds time", output)[1])
    assert counters["peak memory"]["after"] > 100 and counters["page-faults"]["after"] > 10
    assert not [path for path in Path("kept").glob("*/*/*") if path.stat().st_mode & 0o077]
    assert sorted(str(path) for path in Path("kept").glob("**/perf.*")) == [
        f"kept/{side}/{run}/perf.{kind}"
        for side in ("new", "old") for run in range(1, 6) for kind in ("data", "out")]
    assert Path("kept/old/1/output.txt").read_text() == "noise\n"
    assert perf("diff", "--check", "--json", "kept/old", "kept/new", status=1).stdout == text
    assert len(json.loads(perf("results", "--json", "kept").stdout)["runs"]) == 10
    assert "not empty" in perf("compare", "-o", "kept", "true", "true", status=2).stderr
    assert Path("kept/old/1/perf.data").exists()


def test_stops_once_the_answer_is_clear(perf, program, workdir):
    split = program("split.c")
    (workdir / "tmp").mkdir()
    verdict = json.loads(perf("compare", *CLOCK, "--json", "--max-time", "1h", f"{split} 20",
                              f"{split} 60", status=1, env={"TMPDIR": f"{workdir}/tmp"}).stdout)
    assert verdict["old_runs"] == verdict["new_runs"] in (6, 10, 15)
    assert not list((workdir / "tmp").iterdir())


def test_incomplete_stacks_are_mentioned_once(perf, program):
    bare = program("split.c", "-fomit-frame-pointer")
    done = perf("compare", *CLOCK, "--call-graph", "fp", "-r", 2, "--warmup", 0, f"{bare} 20",
                f"{bare} 20", status=None)
    assert done.stderr.count("no frame pointers") == 1


def test_missing_names_are_mentioned_once(perf, program):
    bare = program("split.c", "-s")
    done = perf("compare", *CLOCK, "-r", 3, "--warmup", 0, f"{bare} 60", f"{bare} 60", status=None)
    assert done.stderr.count("it is stripped") == 1


def test_stops_when_the_time_is_spent(perf):
    done = perf("compare", *CLOCK, "--json", "--max-time", "1ms", BURN, BURN, status=None)
    assert json.loads(done.stdout)["new_runs"] == 3


def test_rounds_are_prepared_and_in_random_order(perf):
    perf("compare", *CLOCK, "-r", 24, "--prepare", "printf a >>log", "--prepare", "printf b >>log",
         f"echo A >>log; {BURN}", f"echo B >>log; {BURN}", status=None)
    runs = Path("log").read_text().split()
    assert len(runs) == 50
    assert set(zip(runs[2::2], runs[3::2])) == {("aA", "bB"), ("bB", "aA")}


def test_peak_memory_is_the_command_s_own(perf):
    done = perf("compare", *CLOCK, "--json", "-r", 2, "--warmup", 0, BURN,
                f"{BURN}; dd if=/dev/zero of=/dev/null bs=200M count=1", status=None)
    memory = json.loads(done.stdout)["counters"][2]
    assert memory["before"] < 150 << 10 and 200 << 10 <= memory["after"] < 220 << 10


@pytest.mark.parametrize("arguments, messages", [
    (["true", "echo why >&2; exit 7"], ["warm-up of the new", "status 7", "| why"]),
    (["kill -SEGV $$", "true"], ["old command", "signal 11"]),
    (["true", "no-such-program"], ["status 127", "not found"]),
    (["--prepare", "false", "true", "true"], ["--prepare: 'false'"]),
    (["--warmup", 0, "true", "echo >>n; [ $(wc -l <n) -lt 3 ]"], ["run 3 of the new command"]),
    (["./old", "1", "./new", "1"], ["quotes"]), (["true", " "], ["empty"]),
    (["-r", 0, "a", "b"], ["'0'"]), (["--max-time", "soon", "a", "b"], ["'soon'"]),
    (["-r", 2, "--max-time", 9, "a", "b"], ["both"]), (["-e", "cs,faults", "a", "b"], ["one"]),
])
def test_failures_are_named(perf, arguments, messages):
    done = perf("compare", *arguments, status=2)
    assert done.stdout == ""
    assert all(message in done.stderr for message in messages), done.stderr


def test_work_left_in_the_background_is_mentioned(perf):
    done = perf("compare", *CLOCK, "-r", 1, "--warmup", 0, "--prepare", "sleep 5 &",
                f"{BURN} & wait", f"{BURN}; sleep 5 &", status=None)
    assert "new command left processes" in done.stderr and "old command" not in done.stderr


def test_the_command_for_kept_runs_can_be_pasted(perf):
    done = perf("compare", *CLOCK, "--warmup", 0, "-o", "it's $x", "true",
                "echo >>n; [ $(wc -l <n) -lt 2 ]", status=2)
    assert shlex.split(done.stderr.split("--check")[1]) == ["it's $x/old", "it's $x/new"]


def test_an_interrupted_experiment_keeps_whole_runs(perf):
    command = f"{BURN}; echo >>n; [ $(wc -l <n) -lt 5 ] || {{ touch stuck; exec sleep 100; }}"
    process = perf.start("compare", *CLOCK, "-r", 9, "--warmup", 0, "-o", "kept", command, command)
    while not Path("stuck").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "perf diff --check kept/old kept/new" in process.communicate()[1]
    assert process.returncode == -signal.SIGINT
    assert sorted(path.name for path in Path("kept").iterdir()) == ["new", "old"]
    verdict = json.loads(perf("diff", "--check", "--json", "kept/old", "kept/new",
                              status=None).stdout)
    assert (verdict["old_runs"], verdict["new_runs"]) == (2, 2)


@pytest.mark.parametrize("prepared", [False, True])
def test_a_terminated_experiment_ends_what_its_shell_started(perf, prepared):
    """Every descendant holds the FIFO open, so its end shows that all of them have gone."""
    os.mkfifo("held")
    command = "exec >held; sleep 100 | (sh -c 'echo started; sleep 100; :'; :); :"
    commands = ["--prepare", command, "true", "true"] if prepared else [command, command]
    process = perf.start("compare", *CLOCK, *commands)
    with open("held") as held:
        assert held.readline() == "started\n"
        process.terminate()
        process.communicate()
        assert process.returncode == -signal.SIGTERM
        assert select.select([held], [], [], 30)[0] and held.read() == ""


def test_a_command_that_waits_is_slower(perf):
    verdict = json.loads(perf("compare", *CLOCK, "--json", "-r", 5, "--warmup", 0, BURN,
                              f"{BURN}; sleep 1", status=1).stdout)
    assert (verdict["counters"][0]["name"], verdict["counters"][0]["finding"]) == (
        "wall time", "slower")


def test_peak_memory_fails_the_check_only_if_asked(perf):
    commands = [f"{BURN}; dd if=/dev/zero of=/dev/null bs={size} count=1"
                for size in ("40M", "50M")]
    lenient = (*CLOCK, "--threshold", 1000)
    perf("compare", *lenient, "-r", 8, "-o", ".", *commands, status=0)
    check = ("diff", "--check", "--threshold", 1000, "old", "new", "--memory-threshold")
    assert re.match(r"Larger: \+2\d\.\d% in peak memory", perf(*check, 10, status=1).stdout)
    perf(*check, 30, status=0)
    done = perf("compare", *lenient, "-r", 4, "--json", "--memory-threshold", 10, *commands,
                status=1)
    assert counter(json.loads(done.stdout), "peak memory")["decides"]
    for path in Path().glob("*/*/perf.out"):
        path.unlink()
    assert "do not tell their peak memory" in perf(*check, 10, status=2).stderr

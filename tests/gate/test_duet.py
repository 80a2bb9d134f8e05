"""perf compare --duet. The workload spins by the CPU clock, so its cost holds on a busy machine."""
import json
import os
import re
import resource
import signal
import statistics
from pathlib import Path

import pytest

from support import perfdata as pd
from support.exact_profiles import FUNCTION_SIZE, MILLISECOND, TEXT, Binary
from support.recorder import fake_pmu, wait_until, without_privileges
from support.verdicts import check, counter

DUET = ("compare", "--duet", "-e", "cpu-clock:u")
ONE_PAIR = (*DUET, "--duet-pairs", 1)
BURN = "i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done"
NOTE_CPUS = "grep Cpus_allowed_list /proc/$$/status | cut -f2 >>cpus-$PERF_SIDE"
needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")


def test_the_sides_meet_on_one_cpu_with_folders_of_their_own(perf, workdir):
    """Opening the FIFO waits for the other side, so this ends only if they run together."""
    os.mkfifo("meeting")
    (workdir / "tmp").mkdir()
    common = f'{NOTE_CPUS}; mkdir "$TMPDIR/lock" && echo $TMPDIR >>folders && {BURN}'
    perf(*DUET, "-r", 4, "--warmup", 0, f"{common}; echo >meeting", f"{common}; cat meeting",
         status=None, env={"TMPDIR": f"{workdir}/tmp"})
    cpus = Path("cpus-old").read_text().split() + Path("cpus-new").read_text().split()
    assert len(cpus) == 8 and len(set(cpus)) == 1 and cpus[0].isdigit()
    folders = Path("folders").read_text().split()
    assert len(set(folders)) == 8 and len({len(folder) for folder in folders}) == 1
    assert not list((workdir / "tmp").iterdir())


@needs_two_cpus
def test_pairs_get_cpus_of_their_own_or_several(perf):
    command = f"{NOTE_CPUS}; {BURN}"
    done = perf(*DUET, "--duet-pairs", 2, "-r", 3, "--warmup", 0, "--json", command, command,
                status=None)
    assert json.loads(done.stdout)["new_runs"] == 3
    assert len(set(Path("cpus-old").read_text().split())) == 2
    Path("cpus-old").unlink()
    perf(*ONE_PAIR, "--duet-cpus", 2, "-r", 2, "--warmup", 0, command, command, status=None)
    [cpus] = set(Path("cpus-old").read_text().split())
    assert not cpus.isdigit()


@pytest.mark.parametrize("as_user", [False, True])
def test_a_slower_function_is_named_and_the_kept_runs_repeat_it(perf, program, as_user):
    old, new = program("split.c"), program("split.c", "-DHEAVY_PARTS=2")
    text = perf(*DUET, "-r", 6, "--json", "-o", ".", f"{old} 40", f"{new} 60", status=1,
                prefix=without_privileges() if as_user else ()).stdout
    verdict = json.loads(text)
    assert verdict["together"] and verdict["paired"] and verdict["took_turns"]
    first = verdict["functions"][0]
    assert (first["name"], first["finding"]) == ("light", "slower")
    # By the clock the old side takes twice its CPU time.
    clock = statistics.mean(float(re.search(r"(\S+) seconds time elapsed", path.read_text())[1])
                            for path in Path("old").glob("*/perf.out"))
    assert 0.040 <= counter(verdict, "wall time")["before"] < clock - 0.020
    assert perf("diff", "--check", "--json", "old", "new", status=1).stdout == text


def test_a_side_that_sleeps_is_slower(perf):
    done = perf(*DUET, "-r", 5, "--json", BURN, f"{BURN}; sleep 0.3", status=1)
    wall = counter(json.loads(done.stdout), "wall time")
    assert wall["finding"] == "slower" and wall["change"] >= 0.29


def test_less_work_beside_a_timer_is_not_slower(perf, program):
    done = perf(*DUET, "--duet-cpus", 1, "--threshold", 20, "-r", 5,
                f"{program('split.c')} 100 & sleep 0.3; wait",
                f"{program('split.c')} 20 & sleep 0.3; wait")
    assert done.stdout.startswith("Faster")


def test_commands_that_end_at_once_are_still_a_duet(perf):
    done = perf(*DUET, "-F", 20000, "-r", 9, "--json", "ls", "ls", status=None)
    assert json.loads(done.stdout)["together"]


def test_folders_that_may_not_be_written_are_removed_too(perf, workdir):
    (workdir / "tmp").mkdir()
    command = f"mkdir $TMPDIR/a; touch $TMPDIR/a/b; chmod a-w $TMPDIR/a; {BURN}"
    perf(*DUET, "-r", 1, command, command, status=None, prefix=without_privileges(),
         env={"TMPDIR": f"{workdir}/tmp"})
    assert not list((workdir / "tmp").iterdir())


def write_shared_run(path, app, start, turns):
    """turns are ("run" | "wait" | "sleep", milliseconds) of the command's one thread."""
    data = pd.Recording()
    data.event("cpu-clock", type=pd.SOFTWARE, enable_on_exec=1, inherit=1, context_switch=1)
    data.comm("app", is_exec=True, time=start)
    data.mmap(str(app.path), TEXT, FUNCTION_SIZE, TEXT, time=start)
    for kind, length in turns:
        end = start + length * MILLISECOND
        if kind == "run":
            for time in range(start + 1, end, MILLISECOND):
                data.sample(TEXT + 8, MILLISECOND, time=time)
        else:
            data.record("SWITCH", misc=0x2000 | (kind == "wait") * 0x4000, time=start)
            data.record("SWITCH", time=end)
        start = end
    data.exit(time=start)
    Path(path).mkdir(parents=True)
    data.write(f"{path}/perf.data")


@pytest.mark.parametrize("kind, after, status", [("wait", 0.110, 0), ("sleep", 0.140, 1)])
def test_wall_time_counts_sleep_but_not_waiting_for_the_cpu(perf, kind, after, status):
    app = Binary("app", ["main"])
    usual = [("run", 50), ("wait", 100), ("sleep", 10), ("run", 50)]
    for run in range(1, 6):
        write_shared_run(f"old/{run}", app, run * 10**9, usual)
        write_shared_run(f"new/{run}", app, run * 10**9, [*usual[:2], (kind, 30), *usual[2:]])
    wall = counter(check(perf, status), "wall time")
    assert (wall["before"], wall["after"]) == pytest.approx((0.110, after))


def test_threads_that_take_turns_on_one_cpu_are_pointed_out(perf, program):
    command = f"for i in 1 2 3; do {program('split.c')} 20 & done; wait"
    done = perf(*DUET, "--duet-cpus", 1, "-r", 2, command, command, status=None)
    assert "--duet-cpus" in done.stdout


def test_a_failing_side_ends_the_other(perf):
    done = perf(*DUET, "--warmup", 0, "sleep 1000", "echo in use; exit 4", status=2)
    assert all(text in done.stderr for text in ("new command", "| in use", "$TMPDIR"))


@needs_two_cpus
def test_a_side_that_leaves_its_cpu_is_refused(perf, program):
    first, second = sorted(os.sched_getaffinity(0))[:2]
    done = perf(*DUET, "--warmup", 0, BURN, f"taskset -c {second} {program('split.c')} 20",
                status=2, prefix=["taskset", "-c", first])
    assert "new command: it moved itself to other CPUs" in done.stderr


@pytest.mark.parametrize("locked, is_unwound", [(8 << 20, True), (64 << 10, False)])
def test_both_sides_keep_the_full_rate_with_little_locked_memory(perf, locked, is_unwound):
    if os.cpu_count() > 16 or 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < locked:
        pytest.skip("this machine's own limits on locked memory decide")
    perf(*ONE_PAIR, "-r", 2, "-o", ".", BURN, BURN, status=None,
         prefix=["prlimit", f"--memlock={locked}", *without_privileges()])
    for path in Path().glob("*/*/perf.data"):
        attrs = perf("evlist", "-v", "-i", path).stdout
        assert "sample_freq }: 4000" in attrs and ("sample_max_stack: 65535" in attrs) == is_unwound


def test_a_signal_ends_both_sides(perf, workdir):
    (workdir / "tmp").mkdir()
    command = "echo $$ >pid; mv pid $PERF_SIDE; exec sleep 1000"
    process = perf.start(*ONE_PAIR, "--warmup", 0, command.replace("pid", "a"),
                         command.replace("pid", "b"), env={"TMPDIR": f"{workdir}/tmp"})
    wait_until(lambda: Path("old").exists() and Path("new").exists())
    process.terminate()
    process.communicate()
    assert process.returncode == -signal.SIGTERM
    assert not [side for side in ("old", "new")
                if Path("/proc", Path(side).read_text().strip()).exists()]
    assert not list((workdir / "tmp").iterdir())


def test_instructions_are_shown_and_can_be_judged(perf, program):
    split, env = program("split.c"), fake_pmu(program)
    arguments = ("compare", "--duet", "-r", 4, f"{split} 20", f"{split} 60")
    assert "\nInstructions: " in perf(*arguments, env=env, status=1).stdout
    verdict = json.loads(perf(*arguments, "-e", "instructions", "--json", env=env, status=1).stdout)
    assert verdict["event"].startswith("instructions") and verdict["total"]["finding"] == "slower"


@pytest.mark.parametrize("options, message", [
    (["--duet-cpus", 2], "need --duet"), (["--duet", "--duet-cpus", 0], "'0'"),
    (["--duet", "--duet-cpus", 100000], "needs 100000 CPUs"),
    (["--duet", "--duet-pairs", 100000], "the limit is")])
def test_impossible_duets_are_refused(perf, options, message):
    assert message in perf("compare", *options, "true", "true", status=2).stderr

"""perf agent on one machine."""
import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.agents import (QUICKLY, Agent, await_new_pieces, child_of, pieces, running, service,
                            total_period)
from support.exports import exported_stacks
from support.python import SYSTEM_PYTHON, each_way, prefix_for
from support.recorder import (ERRANDS, PATIENCE, PIPES, errands_in, finish, wait_until,
                              without_privileges)
from support.reports import samples_by

MEGABYTE = 1 << 20


def disk_use(folder="d"):
    done = subprocess.run(["du", "-sk", folder], capture_output=True, text=True)
    return int(done.stdout.split()[0]) << 10


def cached(folder="d"):
    return {Path(where).parent.name for where, _, names in os.walk(folder) if "elf" in names}


def tell(agent, line):
    """Has the agent's shell run it, and waits for that."""
    print(f"{line}; echo done", file=agent.process.stdin, flush=True)
    assert agent.process.stdout.readline() == "done\n"


def test_no_sample_is_lost_between_pieces(perf, program):
    """A clock's samples are a period of CPU time apart, and this program stops by that clock."""
    with running(perf, "--interval", "0.1s", "-F", "997", "sh", **PIPES) as agent:
        runs, before = 0, len(pieces())
        while runs < 3 or len(pieces()) < before + 6:
            tell(agent, f"{program('split.c')} 300")
            runs += 1
        agent.process.communicate("exit 7\n", PATIENCE)
        assert agent.process.returncode == 7 and "lost" not in agent.said
    count = sum(samples_by(perf, "d").values())
    assert f"wrote {count} samples in {len(pieces())} pieces" in agent.said
    assert total_period(perf, "d") == sum(total_period(perf, path) for path in pieces())
    assert total_period(perf, "d") >= runs * 0.3e9 * 0.95
    stacks = exported_stacks(perf, "folded", "-i", "d")
    assert all(stack[0] == "split" and stack[stack.index(name) - 1] == "main"
               for stack in stacks for name in ("heavy", "light") if name in stack)


def test_a_folder_stands_alone_and_a_process_that_slept_has_its_names(perf, program):
    with service(shutil.copy(program("errands.c"), "./errands")) as app:
        with running(perf, *QUICKLY, "-p", app.process.pid) as agent:
            await_new_pieces()
            app.run("awnc")
            agent.stop()
    os.remove("errands")
    shutil.move("d", "moved")
    assert errands_in(perf, "moved") == ERRANDS - {"second"}
    assert not Path(".debug").exists()
    # A piece in which it slept does not describe it.
    assert "errands" not in perf("report", "-D", "-i", pieces("moved")[1]).stdout
    assert set().union(*(errands_in(perf, path) for path in pieces("moved"))) == ERRANDS - {
        "second"}


def test_commands_too_short_for_a_sample_are_in_the_total(perf, program):
    """Each spins for 20 ms by its own clock, a tenth of a period."""
    loop = f"for _ in $(seq 100); do {program('split.c')} 20; done"
    perf("agent", "--dir", "d", "--interval", "1h", "-F", 5, "--", "sh", "-c", loop)
    counts = samples_by(perf, "d", "comm")
    # Fewer than four periods of lifetimes, and a part of one, are not made up for yet.
    assert 10 - 5 <= sum(counts.values()) and counts["[unsampled]"] > 0
    naps = "for _ in 1 2 3 4 5; do sleep 0.3 & done; wait"
    perf("agent", "--dir", "idle", "-F", 5, "--", "sh", "-c", naps)
    assert not samples_by(perf, "idle", "comm")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_a_thread_misses_a_period_on_each_cpu_that_it_visits(perf, program):
    """Each spins for 80 ms on one CPU and then on another, 1.6 periods in all."""
    first, second = sorted(os.sched_getaffinity(0))[:2]
    loop = f"for _ in $(seq 25); do {program('hop.c')} 80 {first} {second}; done"
    perf("agent", "--dir", "d", "--interval", "1h", "-F", 10, "--", "sh", "-c", loop)
    assert 40 - 5 <= sum(samples_by(perf, "d", "comm").values())


def test_children_are_followed_after_the_command_has_ended(perf, program):
    perf("agent", "--dir", "d", *QUICKLY, "--", "sh", "-c",
         f"(sleep 0.5; {program('errands.c')} bb) & exit 3", status=3)
    assert errands_in(perf, "d") == {"second"}


def test_it_ends_with_the_process(perf, program):
    with service(program("errands.c")) as app:
        with running(perf, *QUICKLY, "-p", app.process.pid) as agent:
            app.process.stdin.close()
            assert agent.process.wait(60) == 0


def test_it_carries_on_after_a_kill(perf, program):
    with service(shutil.copy(program("errands.c"), "./errands")) as app:
        with running(perf, *QUICKLY, "-p", app.process.pid) as agent:
            app.run("a")
            await_new_pieces()
            assert "another agent is recording" in perf("agent", "--dir", "d", "true",
                                                        status=255).stderr
            assert "did not finish" not in perf("report", "-i", "d").stderr
            agent.kill()
        before = pieces()
        Path("d/binaries/.build-id/.new-killed").write_text("half a copy")
        with running(perf, *QUICKLY, "-p", app.process.pid) as agent:
            app.run("b")
            agent.stop(signal.SIGINT)
    os.remove("errands")
    assert pieces()[:len(before)] == before
    assert errands_in(perf, "d") == {"first", "second"}
    assert not Path("d/binaries/.build-id/.new-killed").exists()


def test_a_piece_that_ends_while_it_is_read_gets_no_warning(perf, program):
    with perf.start("agent", "--dir", "d", "--interval", "1h", "-F", "4999", "sh",
                    **PIPES) as first:
        try:
            tell(Agent(first, None), "true")
            while sum(samples_by(perf, "d").values()) < 1500:
                tell(Agent(first, None), f"{program('split.c')} 200")
        finally:
            first.kill()
    assert "did not finish" in perf("script", "-i", "d").stderr
    with open(pieces()[0]) as piece:
        fcntl.flock(piece, fcntl.LOCK_EX)
        # Far more than a pipe holds, so the reader is still at work when the lock goes.
        with perf.start("report", "-D", "-i", "d", stdout=subprocess.PIPE,
                        stderr=subprocess.PIPE) as reader:
            reader.stdout.readline()
            piece.close()
            assert "did not finish" not in finish(reader)


def test_old_pieces_go_with_the_binaries_that_only_they_need(perf, program):
    perf("agent", "--dir", "d", *QUICKLY, "--", program("split.c"), 50)
    old = pieces()
    foreign = [Path("d/perf.data"), Path("d/piece-mine.data"), Path("d/notes")]
    for path in foreign:
        shutil.copy(old[0], path)
    perf("agent", "--dir", "d", *QUICKLY, "--", program("errands.c"), "a")
    assert {"split", "errands", "libc.so.6"} <= cached()
    for path in old + foreign:
        os.utime(path, (0, time.time() - 8 * 24 * 3600))
    perf("agent", "--dir", "d", "true")
    assert not set(old) & set(pieces()) and all(path.exists() for path in foreign)
    assert "split" not in cached() and {"errands", "libc.so.6"} <= cached()


def test_pieces_expire_while_it_runs(perf):
    with running(perf, "--interval", "0.1s", "--keep", "0.5s", "sleep", 600) as agent:
        first = pieces()[0]
        wait_until(lambda: not first.exists())
        await_new_pieces()
        agent.stop()


def test_the_size_is_bounded_with_the_binaries(perf, program):
    """Each program is a megabyte, and has no build id, so each copy of it is another binary."""
    plain = program("split.c", "-Wl,--build-id=none").read_bytes()
    for number in range(12):
        Path(f"app{number}").write_bytes(plain + bytes([number]) * MEGABYTE)
        os.chmod(f"app{number}", 0o755)
    with running(perf, "--interval", "0.1s", "--max-size", "9M", "--", "sh", stdin=subprocess.PIPE,
                 prefix=without_privileges()) as agent:
        for number in range(12):
            agent.process.stdin.write(f"./app{number} 100\n")
            agent.process.stdin.flush()
            wait_until(lambda: f"app{number}" in cached())
            await_new_pieces(4)
            assert disk_use() <= 9 * MEGABYTE
        agent.stop()
    assert "app0" not in cached()
    for number in range(12):
        os.remove(f"app{number}")
    assert samples_by(perf, "d")["heavy"] and "is missing" not in perf("report", "-i", "d").stderr


def test_a_binary_that_cannot_fit_is_left_out_and_said(perf, program):
    Path("big").write_bytes(program("split.c").read_bytes() + bytes(8 * MEGABYTE))
    os.chmod("big", 0o755)
    said = perf("agent", "--dir", "d", "--interval", "0.1s", "--max-size", "8M", "./big",
                600).stderr
    assert said.count("big (8.0 MiB) does not fit within --max-size") == 1
    assert disk_use() <= 8 * MEGABYTE and samples_by(perf, "d")["heavy"]


@pytest.mark.parametrize("recorder", [("agent", "--dir", "d", "--interval", "1h"),
                                      ("record", "-g", "-o", "d/perf.data", "--switch-output")],
                         ids=["agent", "record"])
def test_a_piece_has_the_jit_names_that_it_needs_even_if_killed(perf, program, recorder):
    def recordings():
        return [*pieces(), *Path("d").glob("perf.data"), *Path("d").glob("perf.data.[0-9]*[0-9]")]

    def being_written(path):
        return path.name == "perf.data", path

    os.mkdir("d")
    with subprocess.Popen([program("jit.c"), "map", "600000", "ready"]) as jit:
        listing = Path(f"/tmp/perf-{jit.pid}.map")
        try:
            wait_until(Path("ready").exists)
            with open(listing, "a") as lines:
                lines.writelines(f"{address:x} 8 idle{address}\n" for address in range(8, 8000, 8))
            os.remove("ready")
            with perf.start(*recorder, "-p", jit.pid) as process:
                try:
                    for count in 1, 2, 3:
                        if count > 1:
                            process.send_signal(signal.SIGUSR2)
                        wait_until(lambda: len(files := recordings()) == count and "first" in perf(
                            "script", "-i", max(files, key=being_written), status=None).stdout)
                finally:
                    process.kill()
        finally:
            jit.kill()
            listing.unlink(missing_ok=True)
    assert set(samples_by(perf, "d", "sym", "--dsos", f"[JIT] tid {jit.pid}")) == {"first"}
    assert not list(Path().glob("**/perf.map"))
    assert "idle" not in perf("report", "-D", "-i", "d").stdout


@each_way
def test_python_has_its_frames_in_every_piece(perf, way):
    Path("app.py").write_text("def spin():\n    while True:\n        sum(range(1000))\nspin()\n")
    with running(perf, "--interval", "0.3s", SYSTEM_PYTHON, "app.py",
                 prefix=prefix_for(way)) as agent:
        try:
            for _ in range(2):
                await_new_pieces()
                wait_until(lambda: samples_by(perf, pieces()[-2])["app.py:spin"])
        finally:
            agent.stop()
    assert samples_by(perf, "d")["app.py:spin"] == sum(
        samples_by(perf, path)["app.py:spin"] for path in pieces())


def test_runs_that_name_functions_differently_are_not_mixed_up(perf):
    for name in "one", "two":
        Path(f"{name}.py").write_text("import time\nwhile time.thread_time() < 1:\n"
                                      "    sum(range(1000))\n")
        perf("agent", "--dir", "d", "--interval", "1h", "--", SYSTEM_PYTHON, f"{name}.py")
    for name, path in zip(["one", "two"], pieces()):
        function = f"{name}.py:<module>"
        assert samples_by(perf, "d")[function] == samples_by(perf, path)[function] > 0


def test_a_wait_through_many_pieces_is_one(perf):
    with running(perf, "--interval", "0.1s", "--off-cpu", "sleep", 600) as agent:
        sleeper = child_of(agent.process.pid)
        try:
            wait_until(lambda: "(sleep) S" in Path(f"/proc/{sleeper}/stat").read_text())
            start = time.monotonic_ns()
            await_new_pieces(6)
            slept = time.monotonic_ns() - start
        finally:
            os.kill(sleeper, signal.SIGKILL)
        agent.process.wait(PATIENCE)
    waited = perf("script", "-i", "d", "-F", "event,period").stdout.splitlines()
    assert sum(int(line.split()[0]) for line in waited if "offcpu" in line) > slept * 1.49 / 1.5
    assert perf("waits", "-i", "d").stdout.count(" 1  timer in") == 1


def test_time_without_recorded_waits_is_not_called_running(perf, program):
    with service(program("errands.c")) as app:
        for options in [], ["--off-cpu"]:
            with running(perf, *QUICKLY, *options, "-p", app.process.pid) as agent:
                app.run("a")
                await_new_pieces()
                agent.stop()
    threads = json.loads(perf("waits", "-i", "d", "--json").stdout)["threads"]
    sampled = perf("script", "-i", "d", "-F", "event,period").stdout.splitlines()
    assert sum(thread["running_ns"] for thread in threads) == sum(
        int(line.split()[0]) for line in sampled if "cpu-clock" in line)


@pytest.mark.parametrize("removal", ["mv d gone", "mv d gone; mkdir -p d", "rm d/.perf-agent"])
def test_a_folder_that_is_taken_away_is_made_again_and_kept_in_bounds(perf, removal):
    with running(perf, *QUICKLY, "--keep", "0.5s", "sh", **PIPES) as agent:
        tell(agent, removal)
        await_new_pieces(3)
        seen = set()
        wait_until(lambda: seen.update(pieces()) or seen)
        wait_until(lambda: not seen & set(pieces()))
        assert "another agent" in perf("agent", "--dir", "d", "true", status=255).stderr
        agent.stop()
    perf("agent", "--dir", "d", "true")


def test_a_full_disk_ends_neither_the_command_nor_the_recording(perf, program):
    os.mkdir("disk")
    mount = 'mount -t tmpfs -o size=512k none disk && mkdir disk/d && exec "$@"'
    with open("agent.log", "w") as log, perf.start(
            "agent", "--dir", "disk/d", "--interval", "0.1s", "-F", "997", "sh", stderr=log,
            prefix=["unshare", "-rm", "sh", "-c", mount, "sh"], **PIPES) as process:
        agent, folder = Agent(process, Path("agent.log")), f"/proc/{process.pid}/cwd/disk/d"
        try:
            tell(agent, "true")
            wait_until(lambda: "new pieces replace the oldest" in agent.said)
            oldest = pieces(folder)[0]
            wait_until(lambda: not oldest.exists())
            assert "cannot write" not in agent.said
            tell(agent, "while [ ! -e enough ]; do cat /dev/zero >>disk/filler 2>&1; sleep 0.01; "
                        "done & true")
            wait_until(lambda: "each interval tries again" in agent.said)
            tell(agent, "touch enough; wait; mount -o remount,size=256m disk")
            wait_until(lambda: agent.said.count("pieces are written again") == agent.said.count(
                "each interval tries again"))
            await_new_pieces(folder=folder)
            tell(agent, f"{program('errands.c')} b")
            wait_until(lambda: "second" in perf("script", "-i", folder, status=None).stdout)
        finally:
            Path("enough").touch()
            said = agent.stop()
    assert "until that is mended" in said and "-N" not in said


def test_the_folders_of_binaries_count_towards_the_size(perf, program):
    plain = program("errands.c", "-Wl,--build-id=none").read_bytes()
    for number in range(12):
        path = Path(str(number), *"deep" * 20, "app")
        path.parent.mkdir(parents=True)
        path.write_bytes(plain + bytes([number]))
        path.chmod(0o755)
    perf("agent", "--dir", "d", "--max-size", "2M", "sh", "-c",
         f"for app in */{'/'.join('deep' * 20)}/app; do $app a; done")
    assert "app" in cached() and disk_use() <= 2 * MEGABYTE


@pytest.mark.parametrize("line, cause", [
    ("true", "--dir must name"), ("--dir d", "give one of"), ("--dir d -a true", "only one of"),
    ("--dir d --interval 10 true", "'10' is not a length of time"),
    ("--dir d --interval 0.01s true", "at least 0.1s"),
    ("--dir d --keep 2G true", "'2G' is not a length"), ("--dir d --keep 1s true", "is shorter"),
    ("--dir d --max-size 7d true", "'7d' is not a size"), ("--dir d --max-size 9K true", "least"),
    ("--dir d --max-size 1,5G true", "is not a size"), ("--dir d --off-cpu -G x", "limited by -G")])
def test_refusal(perf, line, cause):
    assert cause in perf("agent", *line.split(), status=129).stderr and not os.listdir()


@pytest.mark.parametrize("name", ["binaries", "unsent", "piece-20260101T000000.00Z.data"])
def test_a_folder_with_others_files_under_its_names_is_refused(perf, name):
    os.mkdir("d")
    Path("d", name).write_text("mine")
    assert "which the agent did not make" in perf("agent", "--dir", "d", "true", status=255).stderr
    assert os.listdir("d") == [name]


def test_a_folder_that_everyone_can_write_is_refused(perf):
    os.mkdir("d")
    os.chmod("d", 0o1777)
    assert "by everyone" in perf("agent", "--dir", "d", "true", status=255).stderr

"""perf top, on processes that the tests start. System-wide runs are in tests/vm/cases/top.sh."""
import os
import re
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from support.terminal import in_terminal
from support.top import CLEAR, rows, stopped_afterwards, watching

FAST = ["-e", "cpu-clock", "-d", ".1"]


@pytest.fixture
def phases(program):
    started = subprocess.Popen([program("phases.c")], stdout=subprocess.PIPE)
    with stopped_afterwards(started) as process:
        process.helper = int(process.stdout.readline())
        yield process


def samples(screen, name):
    """With -n."""
    return sum(int(row[1]) for row in rows(screen) if row[-1] == name)


def test_the_hot_function_leads_until_another_takes_over(perf, phases):
    with watching(perf, *FAST, "-n", "-p", phases.pid) as until:
        screen = until(lambda screen: samples(screen, "early") > 200)
        assert re.fullmatch(
            r"   PerfTop: +\d+ irqs/sec  kernel: ?\d+\.\d%  exact:  0\.0% lost: 0/0 drop: 0/0 "
            rf"\[4000Hz cpu-clock(:u)?\],  \(target_pid: {phases.pid}\)\n-{{79}}\n\n"
            r" +[\d.]+% +\d+  phases +\[\.\] early\n +[\d.]+% +\d+  phases +\[\.\] aside\n.*",
            screen, re.S), screen
        phases.send_signal(signal.SIGUSR1)
        until(lambda screen: rows(screen)[0][-1] == "late")


def counts_of_a_burst(perf, phases, *options):
    """Those of each screen until all of its samples have come, and those of eight more."""
    # Each CPU's samples would be rounded apart.
    os.sched_setaffinity(phases.pid, [min(os.sched_getaffinity(0))])
    with watching(perf, "-e", "page-faults:u", "-c", 1, "-d", 0.1, "-n", *options, "-p",
                  phases.pid) as until:
        screens = [until(bool)]
        phases.send_signal(signal.SIGUSR2)
        while not samples(screens[-1], "after_burst"):
            screens.append(until(bool))
        return ([samples(screen, "burst") for screen in screens],
                [samples(until(bool), "burst") for _ in range(8)])


def test_each_screen_keeps_seven_eighths_of_the_last(perf, phases):
    during, after = counts_of_a_burst(perf, phases)
    assert after[-1] > 500
    for earlier, later in zip([during[-1], *after], after):
        assert abs(later - earlier * 7 / 8) < 1


def test_zero_shows_each_sample_once(perf, phases):
    during, after = counts_of_a_burst(perf, phases, "-z", "-f", 0)
    assert sum(during) == 4000 and not any(after)


@pytest.mark.parametrize("arguments, shown, hidden", [
    (["-s", "comm,sym"], r"% +helper +\[\.\] aside", r"phases +\[\.\] aside"),
    (["-s", "pid", "-F", "1000"], r"(?s)\[1000Hz.*% +\d+:helper", "early"),
    (["--fields", "sample,sym", "-s", "sym", "-c", 500000], r"(?s)\[500000 cpu.*\d  \[\.\] early",
     r"% .*early"),
    (["--comms", "helper"], "aside", "early"),
    (["--symbols", "aside", "--percentage", "relative"], r"100\.00%  phases", "early"),
    (["--dsos", "phases"], r"%  \[\.\] early", r"\[k\]"),
    (["-K"], "early", r"\[k\]"),
    (["-E", 1], "early", r"\] .*\n.*\] .*\n.*\] "),
    (["--percent-limit", 51], "early", r"(?s)early.*aside|aside.*early"),
    (["-f", 60, "-n"], "early", r"% +[1-5]?\d  "),
    (["-H", "--all-cgroups", "--fields", "overhead,cgroup,tgid"],
     r"% +(/|unknown).*\n +[\d.]+% +\d+:phases", "#"),
    (["--hierarchy"], r"phases *\n +[\d.]+% +\[\.\] early", "#"),
    (["-g"], r"% +0\.00%  phases +\[\.\] main\n(.*\n)*.*-early", "#"),
    (["--call-graph", "dwarf,4096,folded,caller", "--no-children", "-F", 500],
     r"% _start;.*main;early", "%.*%  phases"),
])
def test_options_shape_the_rows(perf, phases, arguments, shown, hidden):
    with watching(perf, *FAST, "-p", phases.pid, *arguments) as until:
        screen = until(lambda screen: re.search(shown, screen))
        assert not re.search(hidden, screen), screen


@pytest.mark.parametrize("flags, warns", [((), False), (("-fomit-frame-pointer",), True)])
def test_broken_stacks_are_warned_of(perf, program, flags, warns):
    with stopped_afterwards(subprocess.Popen([program("split.c", *flags), "500"])) as split:
        done = perf("top", *FAST, "-g", "-p", split.pid)
    assert bool(re.search("no frame pointers in [^;]*split", done.stderr)) == warns, done.stderr


def test_one_thread_alone(perf, phases):
    with watching(perf, *FAST, "-t", phases.helper, "-n") as until:
        screen = until(lambda screen: samples(screen, "aside") > 30)
        assert f"(target_tid: {phases.helper})" in screen and "early" not in screen


def test_it_ends_with_its_iterations_its_reader_or_its_target(perf, phases):
    done = perf("top", *FAST, "-U", "--iterations", 3, "-p", phases.pid)
    assert done.stdout.count(CLEAR) == 3 and "[.]" not in done.stdout
    with stopped_afterwards(perf.start("top", *FAST, "-p", phases.pid,
                                       stdout=subprocess.PIPE)) as top:
        top.stdout.close()
        assert top.wait(60) == 0
    with stopped_afterwards(perf.start("top", *FAST, "-p", phases.pid,
                                       stdout=subprocess.PIPE)) as top:
        assert any("early" in line for line in top.stdout)
        phases.kill()
        assert "PerfTop" in top.stdout.read()
        assert top.wait() == 0 and "has exited" in top.stderr.read()


def test_a_jit_map_is_read_again_when_it_grows(perf, program, workdir):
    started = subprocess.Popen(["stdbuf", "-oL", program("jit.c"), "map", "60000"],
                               stdout=subprocess.PIPE, text=True)
    with stopped_afterwards(started) as jit:
        path = Path(jit.stdout.readline().strip())
        try:
            line = path.read_text()
            path.write_text("10 10 elsewhere\n")
            with watching(perf, *FAST, "-p", jit.pid) as until:
                until(lambda screen: re.search(r"\[JIT\].* 0x", screen))
                with path.open("a") as listing:
                    listing.write(line)
                assert not re.search(r"\[JIT\].* 0x", until(lambda screen: "first" in screen))
        finally:
            path.unlink()


def test_a_jitdump_is_read_again_when_it_grows(perf, program):
    started = subprocess.Popen(["stdbuf", "-oL", program("jit.c"), "dump", "60000"],
                               stdout=subprocess.PIPE, text=True)
    with stopped_afterwards(started) as jit:
        path = Path(jit.stdout.readline().strip())
        load = path.read_bytes()[40:]
        with watching(perf, *FAST, "-z", "-p", jit.pid) as until:
            until(lambda screen: "first" in screen)
            for index, (name, replaced) in enumerate([("later", "first"), ("third", "later")], 100):
                with path.open("ab") as dump:
                    dump.write(load[:48] + struct.pack("Q", index)
                               + load[56:].replace(b"first", name.encode()))
                until(lambda screen: name in screen and replaced not in screen)
            # The second function moves back over the third.
            time, pid_and_tid, _, address, size = struct.unpack_from("5Q", load, 8)
            with path.open("ab") as dump:
                dump.write(struct.pack("II7Q", 1, 64, time + 1, pid_and_tid,
                                       address, address + size, address, size, 100))
            until(lambda screen: "later" in screen and "third" not in screen)


@pytest.mark.parametrize("stacks", ["fp", "auto,2048"])
def test_memory_is_flat_while_processes_come_and_go(perf, program, stacks):
    batch, total = 250, 8000
    seen = []
    churn = subprocess.Popen([program("churn.c", "-static")], stdin=subprocess.PIPE, bufsize=0)
    with stopped_afterwards(churn), open("screens", "w") as screens, stopped_afterwards(
            perf.start("top", "-vz", "-e", "page-faults:u", "-c", 1, "-d", 0.05, "-m", "4M",
                       "--call-graph", stacks, "--no-children", "--iterations", 5000,
                       "-p", churn.pid, stdout=screens)) as top:
        sizes = ({kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", line)}
                 for line in top.stderr if line.startswith("holding"))
        seen.append(next(sizes))
        for started in range(batch, total + 1, batch):
            churn.stdin.write(b"%d\n" % batch)
            while seen[-1]["exits"] < started - batch / 2:
                seen.append(next(sizes))
        # What follows is not measured: the parent's exit runs code that nothing ran before.
        churn.stdin.close()
        top.stderr.read()
        assert top.wait() == 0
    for kind in "samples", "threads", "names", "maps", "binaries", "frames", "stacks":
        middle = max(size[kind] for size in seen if size["exits"] <= total * 0.6)
        # One batch's samples can fall in one interval or in several.
        slack = batch * 40 if kind == "samples" else middle / 4
        assert 0 < max(size[kind] for size in seen) <= middle + slack, kind
    # Names are as right after many cleanings as before them.
    tables = [rows(screen) for screen in Path("screens").read_text().split(CLEAR)]
    late = [row for table in [table for table in tables if table][-10:] for row in table]
    assert any(row[-1] == "live_briefly" for row in late)
    assert [row for row in late if not row[1].endswith("/churn")] == []


def freeze_and_select(terminal, name):
    """Live rows may change places between a look and a key."""
    terminal.press("f")
    screen = terminal.wait_for("Frozen", rf"\] {name}$")
    place = re.findall(r"%.* \[[.k]\] (.*)", screen).index(name)
    terminal.press("Home", *["Down"] * place)


def test_the_browser_follows_the_process(perf, phases):
    with in_terminal(perf, "top", *FAST, "-g", "--no-children", "-p", phases.pid,
                     size=(120, 24)) as terminal:
        terminal.wait_for(r"(?s)early.*aside", rf"/s \(target_pid: {phases.pid}\)")
        terminal.press("o", "C-u", "pid,sym", "Enter")
        terminal.wait_for(r":phases +\[\.\] early\n.*:helper +\[\.\] aside")
        freeze_and_select(terminal, "early")
        terminal.press("t", "f")
        terminal.wait_for("early", f"Thread: {phases.pid}", without="aside|Frozen")
        freeze_and_select(terminal, "early")
        terminal.press("a")
        terminal.wait_for(r"^early .*\n.*hottest line: phases\.c:\d+")
        terminal.press("q", "f")
        terminal.wait_for(f"Thread: {phases.pid}", without="Frozen")
        terminal.press("U")
        terminal.wait_for("no user", without="early")
        terminal.press("U")
        terminal.wait_for("early")
        phases.send_signal(signal.SIGUSR1)
        terminal.wait_for(r"(?s)\] late.*\] early")
        phases.kill()
        terminal.wait_for(r"exited \(target", r"\] late")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0


def test_text_on_a_terminal_takes_keys_and_fits(perf, phases):
    with in_terminal(perf, "top", "--stdio", "-e", "cpu-clock,page-faults", "-d", 0.1, "-g",
                     "-p", phases.pid, size=(60, 14)) as terminal:
        terminal.wait_for(r"\A\n? *PerfTop", "^-{59}$", r"\[cpu-clock")
        terminal.press("?")
        terminal.wait_for(r"hide user space +\(no\)")
        terminal.type("Eone\r")
        terminal.wait_for("'one' is not a whole number", "1 page-faults")
        terminal.type("1\r")
        terminal.wait_until(lambda screen: "[page-faults" in screen.replace("\n", ""))
        terminal.signal(signal.SIGTERM)
        assert terminal.wait_for_exit() == 128 + signal.SIGTERM


@pytest.mark.parametrize("arguments, status, message", [
    (["-d", "0"], 129, "seconds from 0.05"),
    (["-d", "1,5"], 129, "seconds from 0.05"),
    (["sleep"], 129, "name a process with -p"),
    (["-K", "-U"], 129, "hide everything"),
    (["-F", 9, "-c", 9], 129, "-F and -c"),
    (["--tui"], 129, "needs a terminal"),
    (["--overwrite"], 129, "--overwrite is not supported"),
    (["--call-graph", "dwraf"], 129, "did you mean 'dwarf'?"),
    (["--call-graph", "fp,calee"], 129, "did you mean 'callee'?"),
    (["-s", "symbl"], 255, "did you mean 'symbol'?"),
    (["-s", "time"], 255, "nothing for the sort key 'time'"),
    (["-e", "cpu-clock/overwrite/"], 255, "cannot use the terms"),
])
def test_mistakes_are_refused(perf, arguments, status, message):
    done = perf("top", "-p", os.getpid(), *arguments, status=status)
    assert message in done.stderr and not done.stdout

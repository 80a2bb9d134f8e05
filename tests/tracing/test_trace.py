"""perf trace, on programs whose system calls are known. tracefs is mounted for each run alone."""
import collections
import os
import platform
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.recorder import without_privileges
from support.runner import BUILD, ROOT, Runner

MOUNT = 'mount -t tracefs none /sys/kernel/tracing 2>&-; exec "$@"'
TRACEFS = ["unshare", "-m", "sh", "-c", MOUNT, "sh"]
LINE = re.compile(
    r" *(?P<start>\?|\d+\.\d{3}) \( *(?:(?P<ms>\d+\.\d{3}) ms)?\): (?:(?P<comm>\S+)/)?"
    r"(?:(?P<tid>\d+) )?(?P<continued> \.\.\. \[continued\]: )?(?P<name>\w+)\((?P<arguments>.*)\)"
    r" +(?:= (?P<result>.+)|\.\.\.)")
ROW = re.compile(r"   (\w+) +(\d+) +(\d+)( +[\d.?]+){5}%?")

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


def in_tracefs(*command):
    return subprocess.run([*TRACEFS, *command], capture_output=True, text=True)


@pytest.fixture
def tracefs():
    if os.geteuid() or in_tracefs("ls", "/sys/kernel/tracing/events/syscalls").returncode:
        pytest.skip("needs root, a mount namespace and the tracepoints of system calls")
    return TRACEFS


@pytest.fixture
def trace(perf, tracefs):
    """Returns the trace's text."""
    def run(*arguments, **options):
        assert perf("trace", "-o", "trace", *arguments, prefix=tracefs, **options).stderr == ""
        return Path("trace").read_text()

    return run


@pytest.fixture
def calls(program):
    return program("syscalls.c", "-w")


@pytest.fixture
def calls32(program):
    path = program("syscalls.c", "-w", "-m32", "-static")
    try:
        subprocess.run([path, "seek"], check=True)
    except OSError:
        pytest.skip("the kernel runs no 32-bit programs")
    return path


def parse(text):
    """Every line before the summary must be a call or a loss."""
    lines = [line for line in text.split("\n Summary of events:")[0].splitlines()
             if not re.fullmatch(r"LOST \d+ events!", line)]
    assert all(map(LINE.fullmatch, lines)), [line for line in lines if not LINE.fullmatch(line)]
    return [LINE.fullmatch(line) for line in lines]


def plain(text):
    """The calls without times, threads, padding and addresses."""
    return [re.sub(r"0x[0-9a-f]{7,}", "ADDRESS", f"{c['name']}({c['arguments']}) = {c['result']}")
            for c in parse(text)]


def names(text):
    return {call["name"] for call in parse(text)}


def totals(summary):
    """The calls and failures of all threads."""
    counts = collections.Counter()
    for row in filter(None, map(ROW.fullmatch, summary.splitlines())):
        counts.update({row[1]: int(row[2]), f"{row[1]} failed": int(row[3])})
    return +counts


def test_arguments_and_results(trace, calls):
    shown = [re.sub(r"<.*?>|(?<=filename: )(\".*\"|ADDRESS)", "", call)
             for call in plain(trace(calls, "decode"))]
    first = shown.index("openat(dfd: CWD, filename: , flags: RDWR|CLOEXEC|CREAT, "
                        "mode: IRUGO|IWUSR) = 3")
    assert [re.sub(r"\d+(?= \(syscalls\))|(?<=getpid\(\) = )\d+", "PID", call)
            for call in shown[first + 1:]] == [
        "openat(dfd: CWD, filename: , flags: RDONLY|DIRECTORY) = 4",
        "openat(dfd: 4, filename: , flags: WRONLY) = 5",
        "close(fd: 5) = 0",
        "openat(dfd: CWD, filename: , flags: RDONLY|NOFOLLOW) = -1 ENOENT "
        "(No such file or directory)",
        "access(filename: 0x5a5a5a, mode: RW) = -1 EFAULT (Bad address)",
        "lseek(fd: 3, offset: -1, whence: END) = -1 EINVAL (Invalid argument)",
        "dup2(oldfd: 3, newfd: 40) = 40",
        "fcntl(fd: 40, cmd: SETFD, arg: CLOEXEC) = 0",
        "close(fd: 40) = 0",
        "fcntl(fd: 40, cmd: GETFL) = -1 EBADF (Bad file descriptor)",
        "mmap(len: 12345, prot: READ|EXEC, flags: PRIVATE|ANONYMOUS) = ADDRESS",
        "futex(uaddr: ADDRESS, op: WAKE|PRIVATE_FLAG, val: 7) = 0",
        "socket(family: INET, type: DGRAM|NONBLOCK, protocol: UDP) = 5",
        "rt_sigaction(sig: USR1, act: ADDRESS, oact: ADDRESS, sigsetsize: 8) = 0",
        "getpid() = PID",
        "kill(pid: PID (syscalls), sig: USR1) = 0",
        "rt_sigreturn() = 0",
        "clock_nanosleep(which_clock: MONOTONIC, rqtp: ADDRESS) = 0",
        "syscall_999(arg0: 0x1, arg1: 0x2) = -1 ENOSYS (Function not implemented)",
        "exit_group() = ?"]


@pytest.mark.parametrize("selection", [[], ["-e", "openat,fcntl,execve,close"]])
def test_paths_and_the_descriptors_opened_by_them(trace, calls, selection):
    described = in_tracefs("cat", "/sys/kernel/tracing/events/syscalls/sys_enter_openat/format")
    if "__filename_val" not in described.stdout:
        pytest.skip("this kernel copies no strings")
    text = trace(*selection, calls, "decode")
    assert parse(text)[0]["arguments"].startswith(f'execve(filename: "{calls}'[7:60])
    for expected in [r'filename: "say \"hi\"", flags', 'openat(dfd: 4</>, filename: "dev/null"',
                     "close(fd: 5</dev/null>)", 'fcntl(fd: 40<say "hi">, cmd: SETFD',
                     "fcntl(fd: 40, cmd: GETFL)"]:
        assert expected in text


def test_a_descriptor_never_has_the_name_of_another_file(trace, calls):
    seeks = re.findall(r"fd: 3(?:</memfd:file(\d+).*>)?, offset: (\d+)",
                       trace("-e", "lseek", calls, "reuse"))
    named = [(name, offset) for name, offset in seeks if name]
    assert len(seeks) == 27 * 3 + 3 * 60
    assert named and all(name == offset for name, offset in named)


def test_a_process_that_may_close_through_io_uring_has_no_names(trace):
    code = """import ctypes, os
os.write(1, b"x")
ctypes.CDLL(None).syscall(426, -1, 0, 0, 0, 0, 0)  # io_uring_enter
os.write(1, b"x")"""
    with open("out", "w") as output:
        text = trace("-e", "write", "/usr/bin/python3", "-Sc", code, stdout=output)
    assert re.findall(r"write\(fd: (1<?)", text) == ["1<", "1"]


def test_names_cannot_control_the_terminal(trace, workdir):
    shutil.copy("/bin/echo", "a\033[2Jb")
    with open("c\033d\n", "w") as output:
        text = trace("-S", "./a\033[2Jb", stdout=output)
    assert "\033" not in text
    assert rf"write(fd: 1<{workdir}/c\x1bd\x0a>" in text and r" a\x1b[2Jb (" in text


@pytest.mark.parametrize("arguments", [["-e", "close,exit_group"], ["--no-comm", "-e", "brk"],
                                       ["--no-inherit", "-e", "close"], ["-s", "-e", "close"]])
def test_the_layout_is_upstreams(trace, upstream, tracefs, arguments):
    def layout(text):
        text = re.sub(r" +\d+\.\d+", lambda number: "N".rjust(len(number[0])), text)
        text = re.sub(r"(fd: \d+)<.*?>\)( +)", lambda m: f"{m[1]})".ljust(len(m[0])), text)
        # Upstream leaves a descriptor of its own open, and counts events that it hides.
        return re.sub(r"0x\w+|\d+ events, .*|\d{2,}|(?<=fd: )\d", "N", text)

    upstream("trace", "-o", "theirs", *arguments, "true", prefix=tracefs)
    assert layout(trace(*arguments, "true")) == layout(Path("theirs").read_text())


@pytest.mark.parametrize("bits", ["calls", "calls32"])
def test_the_summary_counts_what_strace_counts(trace, perf, request, bits):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    command = [request.getfixturevalue(bits), "family", "500"]
    subprocess.run(["strace", "-f", "-c", "-U", "name,calls,errors", "-o", "theirs", *command],
                   env=perf.env, check=True)
    theirs = collections.Counter()
    for name, count, failed in re.findall(r"^(\w+) +(\d+) *(\d*)$", Path("theirs").read_text(),
                                          re.M):
        theirs.update({name: int(count), f"{name} failed": int(failed or 0)})
    ours = totals(trace("-s", *command))
    # Whether a join has to wait depends on timing.
    for varying in ("total", "futex", "futex_time64"):
        for counts in (ours, theirs):
            del counts[varying], counts[f"{varying} failed"]
    assert ours == +theirs
    assert ours["lseek"] == 1500 and ours["close failed"] == 21


def test_the_summary_agrees_with_the_lines(trace, calls):
    text = trace("-S", "--errno-summary", "-e", "close,clock_nanosleep,fcntl", calls, "decode")
    sleep, = [call["ms"] for call in parse(text) if call["name"] == "clock_nanosleep"]
    assert 50 <= float(sleep) < 5000
    assert re.search(rf"clock_nanosleep +1 +0( +{sleep}){{4}} +0.00%\n", text)
    assert re.search(r"fcntl +2 +1 .*\n\t\t\t\tEBADF: 1\n", text)
    assert f", {2 * len(parse(text))} events, 100.0%" in text


def test_interrupted_calls_and_those_that_never_return(trace, calls):
    shown = parse(trace("-e", "read,write,exit_group", calls, "interrupt"))
    *_, first, second = [call for call in shown if call["name"] == "read"
                         and call["tid"] != shown[0]["tid"] and not call["continued"]]
    ends = {call["start"]: call for call in shown
            if call["continued"] and call["tid"] == first["tid"]}
    assert first["result"] is None and second["result"] is None
    assert ends[first["start"]]["result"] == "1" and float(ends[first["start"]]["ms"]) > 50
    assert ends[second["start"]]["result"].startswith("-1 ERESTARTSYS")
    assert [(c["result"], c["ms"]) for c in shown if c["name"] == "exit_group"] == [("?", None)]


def test_duration_failure_and_max_events(trace, calls):
    slow = parse(trace("--duration", "49.5", calls, "decode"))
    assert "clock_nanosleep" in {call["name"] for call in slow}
    assert all(float(call["ms"]) >= 49.5 for call in slow)
    failed = parse(trace("--failure", calls, "decode"))
    assert len(failed) >= 5 and all(call["result"].startswith("-1 E") for call in failed)
    assert len(parse(trace("--max-events", 4, "sleep", 600, timeout=60))) == 4


def test_full_times_are_those_of_the_monotonic_clock(trace):
    before = time.monotonic() * 1000
    starts = [float(call["start"]) for call in parse(trace("-T", "true"))]
    assert before < starts[0] and starts == sorted(starts) and starts[-1] < time.monotonic() * 1000


@pytest.mark.parametrize("selection, expected", [
    (["-e", "dup2, kill"], {"dup2", "kill"}),
    (["-e", "dup2", "--expr", "rt_sig*"], {"dup2", "rt_sigaction", "rt_sigreturn"}),
    (["-e", "rt_sig*,!rt_sigaction"], {"rt_sigreturn"}),
    (["-e", "![a-r]*,set*,socket"], {"syscall_999"}),
    (["-e", r"\![b-z]*,arch*"], {"access"})])
def test_selection(trace, calls, selection, expected):
    assert names(trace(*selection, calls, "decode")) == expected


@pytest.mark.parametrize("selection", ["exit_group", "!lseek"])
def test_the_kernel_does_the_filtering(trace, calls, selection):
    """Otherwise the calls would overflow this buffer, and a warning would say so."""
    assert "exit_group" in names(trace("-m", 16, "-e", selection, calls, "seek", 300000))


def test_a_selection_of_every_other_call_fits_in_the_filter(trace):
    assert "brk" in names(trace("-e", "*[acegikmoqsuwy2468]", "true"))


def test_32_bit_calls_have_their_own_names(perf, trace, tracefs, calls, calls32):
    shown = plain(trace("sh", "-c", f"exec {calls32} seek 2"))
    assert shown[-4:-1] == ["lseek(fd: 3, offset: 1, whence: SET) = 1",
                            "lseek(fd: 3, offset: 2, whence: SET) = 2", "close(fd: 3) = 0"]
    assert [call["name"] for call in parse(trace("-e", "execve,lseek", "env", calls32, "seek", 1))
            if call["ms"]] == ["execve", "execve", "lseek"]
    assert plain(trace(calls, "old-gate"))[-2].startswith("getppid() = ")
    assert "also hides exit," in perf("trace", "-e", "!write", calls32, "seek",
                                      prefix=tracefs).stderr


def test_an_exec_by_a_thread_returns_in_the_leader(trace, calls):
    shown = parse(trace("-e", "execve,exit_group", calls, "exec-in-thread"))
    assert [(c["comm"], c["tid"], c["result"], bool(c["ms"])) for c in shown[1:]] == [
        ("true", shown[0]["tid"], "0", True), ("true", shown[0]["tid"], "?", False)]


@pytest.mark.parametrize("arguments", [[], ["-e", "write", "env"]])
def test_a_program_that_the_kernel_hides_is_said_to_be(perf, tracefs, arguments):
    shutil.copy(shutil.which("id"), "id")
    os.chown("id", 65534, -1)
    os.chmod("id", 0o4755)
    done = perf("trace", *arguments, "./id", "-u", prefix=tracefs)
    if done.stdout != "65534\n" or Path("/proc/sys/fs/suid_dumpable").read_text() == "1\n":
        pytest.skip("set-uid programs are not special here")
    assert "the kernel stops tracing process" in done.stderr


def test_an_unknown_processor_is_the_reason_for_the_refusal(perf):
    said = Runner(BUILD / "perf-other", perf.env["HOME"])("trace", "true", status=255).stderr
    assert f"no table of the system calls of {platform.machine()}" in said


def test_the_names_are_those_of_the_systems_headers():
    source = subprocess.run(["gcc", "-E", "-P", "-I.", "-Iutil", "arch/x86/syscalls.c"], cwd=ROOT,
                            capture_output=True, text=True, check=True).stdout
    for table, flags in (("x86_64", []), ("i386", ["-m32"])):
        literals = re.search(rf"{table}_names\[\] =(.*?);", source, re.S)[1]
        words = "".join(re.findall(r'"(.*?)"', literals)).split()
        ours, number = {}, -1
        for given, _, name in (word.rpartition(":") for word in words):
            number = int(given or number + 1)
            ours[number] = name
        macros = subprocess.run(["gcc", *flags, "-E", "-dM", "-include", "asm/unistd.h", "-"],
                                input="", capture_output=True, text=True, check=True).stdout
        theirs = {int(n): name for name, n in re.findall(r"__NR_(\w+) (\d+)\n", macros)
                  if int(n) <= max(ours)}
        assert len(theirs) > 300 and theirs.items() <= ours.items()


def test_losses_are_counted_and_make_no_duration(perf, tracefs, calls):
    done = perf("trace", "-S", "-m", 2, "-e", "lseek", "-o", "trace", calls, "migrate", 400000,
                prefix=tracefs)
    text = Path("trace").read_text()
    shown = parse(text)
    lost, untimed = map(int, re.search(r"lost (\d+) events .* and (\d+) have no duration",
                                       done.stderr).groups())
    entered = None
    for call in shown:
        if not call["continued"]:
            entered = re.search(r"offset: (\d+)", call["arguments"])[1]
        if call["ms"]:
            assert call["result"] == entered, call[0]
    returns = [call for call in shown if call["result"]]
    assert untimed == sum(not call["ms"] for call in returns) < len(returns)
    assert totals(text)["lseek"] == len(returns)
    # The few others are of the calls that name descriptors, and of tasks. The kernel's
    # count of losses has been seen to run over by a few hundred.
    assert 0 <= int(re.search(r"(\d+) events, ", text)[1]) + lost - 800000 < 4000
    assert "\nLOST " in text


def test_slow_output_loses_nothing(perf, tracefs, calls):
    with perf.start("trace", "-e", "lseek", "sh", "-c", f"{calls} seek 50000; touch done",
                    prefix=tracefs) as tracer:
        while not Path("done").exists() and tracer.poll() is None:
            time.sleep(0.02)
        results = [int(call["result"]) for call in parse(tracer.stderr.read())]
    assert results == list(range(1, 50001))


@pytest.fixture
def waiting(calls):
    with subprocess.Popen([calls, "when-told"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        while "(syscalls) S" not in Path(f"/proc/{process.pid}/stat").read_text():
            time.sleep(0.01)
        yield process
        process.kill()


def attach(perf, tracefs, *arguments):
    tracer = perf.start("trace", "-v", "-o", "trace", *arguments, prefix=tracefs)
    assert tracer.stderr.readline().startswith("tracing with")
    return tracer


@pytest.mark.parametrize("option, seeks",
                         [(["-p"], 30), (["-t"], 10), (["--no-inherit", "-p"], 10)])
def test_attaching(perf, tracefs, waiting, option, seeks):
    with attach(perf, tracefs, "-S", *option, waiting.pid) as tracer:
        waiting.communicate(b"x")
        assert tracer.wait(60) == 0
    text = Path("trace").read_text()
    first = parse(text)[0]
    assert (first["start"], first["name"], first["ms"], first["result"]) == ("?", "read", None, "1")
    assert re.search(r"\n   read +[12] +0 ", text) and totals(text)["lseek"] == seeks
    assert any(call["tid"] for call in parse(text)) == (seeks == 30)


def test_an_interrupt_leaves_an_attached_process_running(perf, tracefs, waiting):
    with attach(perf, tracefs, "-s", "-p", waiting.pid) as tracer:
        tracer.send_signal(signal.SIGINT)
        assert tracer.wait(60) == 0
    assert "Summary of events" in Path("trace").read_text() and waiting.poll() is None


@pytest.mark.parametrize("stop, status", [(signal.SIGINT, 0), (signal.SIGTERM, -signal.SIGTERM)])
def test_a_signal_ends_the_trace_and_the_command(perf, tracefs, stop, status):
    with perf.start("trace", "-S", "-e", "*sleep", "sh", "-c", "echo $$; exec sleep 600",
                    prefix=tracefs, stdout=subprocess.PIPE) as tracer:
        pid = int(tracer.stdout.readline())
        while not Path(f"/proc/{pid}/syscall").read_text().startswith(("35 ", "230 ")):
            time.sleep(0.01)
        tracer.send_signal(stop)
        text = tracer.stderr.read()
    assert tracer.returncode == status and not Path(f"/proc/{pid}").exists()
    assert [call["result"] for call in parse(text)] == [None] and "Summary of events" in text


def test_a_terminal_shows_a_call_that_is_stuck(perf, tracefs):
    screen, terminal = os.openpty()
    with perf.start("trace", "-e", "*sleep", "sleep", 60, prefix=tracefs,
                    stderr=terminal) as tracer, open(screen) as shown:
        line = shown.readline()
        tracer.send_signal(signal.SIGINT)
    os.close(terminal)
    assert "nanosleep(" in line and line.endswith(" ...\n")


def test_the_exit_status_is_the_commands(perf, trace, tracefs):
    assert plain(trace("sh", "-c", "exit 3", status=3))[-1] == "exit_group(error_code: 3) = ?"
    killed = perf("trace", "-e", "kill", "sh", "-c", "kill -9 $$", prefix=tracefs, status=137)
    assert killed.stderr.endswith("sh: Killed\n")


def test_output(perf, trace, tracefs):
    first = trace("true")
    failed = perf("trace", "-o", "trace", "absent", prefix=tracefs, status=255)
    assert "cannot run absent" in failed.stderr
    trace("-s", "true")
    assert Path("trace.old").read_text() == first
    assert "exit_group" in names(perf("trace", "-o", "-", "true", prefix=tracefs).stdout)
    for path, message in (("/dev/full", "No space left"), ("no/trace", "cannot write no/trace")):
        assert message in perf("trace", "-o", path, "true", prefix=tracefs, status=255).stderr


def test_a_missing_privilege_is_explained(perf, tracefs):
    done = perf("trace", "touch", "ran", prefix=[*tracefs, *without_privileges()], status=255)
    assert "sysctl kernel.perf_event_paranoid=" in done.stderr and not Path("ran").exists()
    done = perf("trace", "true", prefix=without_privileges(), status=255,
                env={"TRACEFS_PATH": "no"})
    assert "cannot read the tracepoints in no/events" in done.stderr


@pytest.mark.parametrize("arguments, message", [
    (["-e", "read,opnat"], "unknown system call 'opnat'; did you mean 'openat'?"),
    (["-e", "!zzz*"], "unknown system call 'zzz*'"),
    (["-e", "!"], "the list of system calls is empty"),
    (["-e", "!sched:sched_switch"], "leaves out system calls"),
    (["--duration", "-1"], "is not a number of milliseconds"),
    (["-e", "read", "--filter", "fd==1"], "must follow an -e that names a tracepoint"),
    (["--no-syscalls"], "leaves nothing to trace"),
    (["-s", "-e", "sched:sched_switch"], "add --syscalls"),
    (["--max-summary", "1"], "need -s or -S"),
    (["-i", "perf.data"], "takes no command")])
def test_refusals(perf, tracefs, arguments, message):
    assert message in perf("trace", *arguments, "true", prefix=tracefs, status=129).stderr

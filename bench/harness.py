"""Times commands alternately, and makes the recordings that they read."""
import fcntl
import os
import pty
import shlex
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = list[str]


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass
class Bench:
    perf: str
    upstream: str
    build: Path
    runs: int

    @property
    def folder(self) -> Path:
        return self.build / "bench" / "recordings"

    @property
    def environment(self) -> dict[str, str]:
        """With a home of its own, so that no setting or cached file of the user's takes part."""
        return {**os.environ, "HOME": str(self.folder), "LC_ALL": "C", "TERM": "xterm"}

    def run(self, command: Command) -> subprocess.CompletedProcess[str]:
        self.folder.mkdir(parents=True, exist_ok=True)
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True,
                              stdin=subprocess.DEVNULL, text=True, errors="replace")
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
        return done

    def measure_once(self, command: Command) -> Cost:
        wall, cpu, peak = self.run([str(self.build / "bench/measure"), *command]).stdout.split()
        return Cost(float(wall), float(cpu), int(peak) / 1024)

    def measure(self, commands: list[Command], runs: int) -> list[Cost]:
        """The median cost of each command, run in turns."""
        rounds = [[self.measure_once(command) for command in commands] for _ in range(runs)]
        return [Cost(statistics.median(cost.seconds for cost in costs),
                     statistics.median(cost.cpu_seconds for cost in costs),
                     max(cost.megabytes for cost in costs)) for costs in zip(*rounds)]

    def seconds_until_shown(self, command: Command, texts: list[bytes]) -> float:
        """Runs it on a terminal until one of the texts appears there."""
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        start = time.monotonic()
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, stdin=terminal,
                              stdout=terminal, stderr=terminal, start_new_session=True,
                              preexec_fn=lambda: os.close(os.open(os.ttyname(0), os.O_RDWR))
                              ) as process:
            os.close(terminal)
            shown = b""
            while not any(text in shown for text in texts):
                shown = shown[-100:] + os.read(screen, 1 << 16)
            seconds = time.monotonic() - start
            process.kill()
        os.close(screen)
        return seconds

    def recording(self, name: str, options: str, workload: Command) -> Path:
        """Made by upstream, once."""
        path = self.folder / f"{name}.data"
        if not path.exists():
            print(f"(recording {name} with upstream)", flush=True)
            self.run([self.upstream, "record", "-o", "new.data", "-m", "4096", *options.split(),
                      "--", *workload])
            (self.folder / "new.data").rename(path)
        return path

    def inlined_program(self) -> str:
        path = self.folder / "inlined"
        if not path.exists():
            # Debian's newest perf finds no source lines in a position-independent program.
            self.run(["g++", "-O2", "-g", "-no-pie", str(ROOT / "tests/programs/inlined.cc"),
                      "-o", str(path)])
        return str(path)


def node(cpu_seconds: int) -> Command:
    return ["node", str(ROOT / "bench/workloads/busy.js"), str(cpu_seconds)]


def compile_once(compiler: str = "g++") -> Command:
    return [compiler, "-O2", "-S", "-o", "/dev/null", str(ROOT / "tests/programs/inlined.cc")]


def compile_for(cpu_seconds: int, compiler: str = "g++") -> Command:
    """By CPU time, so that the number of samples does not depend on the machine's load."""
    ticks = cpu_seconds * os.sysconf("SC_CLK_TCK")
    loop = (f"while read -ra stat </proc/$$/stat && ((stat[15] + stat[16] < {ticks})); "
            f"do {shlex.join(compile_once(compiler))}; done")
    return ["bash", "-c", loop]


def side_by_side(first: Command, second: Command) -> Command:
    return ["sh", "-c", f"{shlex.join(first)} & {shlex.join(second)}; wait"]


def verdict(met: bool, target: str) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"


SHELL_LOOP = "i=0; while [ $i -lt 4000 ]; do /bin/true; i=$((i + 1)); done"
RECORDINGS: dict[str, Callable[[Bench], Path]] = {
    "flat": lambda b: b.recording("flat", "-F 40000", side_by_side(node(16), compile_for(16))),
    "stacks": lambda b: b.recording("stacks", "-g -F 20000", node(10)),
    "processes": lambda b: b.recording("processes", "-g -F 10000", ["sh", "-c", SHELL_LOOP]),
    "dwarf": lambda b: b.recording("dwarf", "--call-graph dwarf",
                                   side_by_side(compile_for(8), compile_for(8, "clang++"))),
    "inlined": lambda b: b.recording("inlined", "--call-graph dwarf", [b.inlined_program(), "400"]),
}

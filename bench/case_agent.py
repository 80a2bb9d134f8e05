"""What perf agent costs beside a service, pushing to a store that takes everything."""
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import ROOT, Bench, Command, compile_for, node, verdict

INTERVAL, WARM_UP, MEASURED = 10, 15, 40
MOST_PERCENT, MOST_MEGABYTES = 1, 100
DAY = 24 * 3600


class Store(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    received = 0

    def do_POST(self) -> None:
        Store.received += len(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Type", "application/proto")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments: object) -> None:
        pass


def children(pid: int) -> list[int]:
    try:
        return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
                for child in path.read_text().split()]
    except OSError:
        return []


def family(pid: int) -> list[int]:
    return [pid, *(member for child in children(pid) for member in family(child))]


def cpu_seconds(pids: list[int]) -> float:
    """With that of the children that they have reaped."""
    ticks = 0
    for pid in pids:
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            continue
        ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


@dataclass
class Agent:
    pid: int
    folder: Path

    def own(self) -> list[int]:
        """The recorder, and the sender that it forks before the command."""
        return [self.pid, *family(children(self.pid)[0])]

    def watched(self) -> list[int]:
        return family(children(self.pid)[1])

    def megabytes(self, field: str) -> float:
        return sum(int(line.split()[1]) for pid in self.own()
                   for line in Path(f"/proc/{pid}/status").read_text().splitlines()
                   if line.startswith(field)) / 1024

    def disk_megabytes(self) -> float:
        done = subprocess.run(["du", "-sk", self.folder], capture_output=True, text=True)
        return int(done.stdout.split()[0]) / 1024


@contextmanager
def running(bench: Bench, options: Command, command: Command) -> Iterator[Agent]:
    folder = bench.folder / "agent"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with subprocess.Popen([bench.perf, "agent", "--dir", folder, "--push",
                               f"http://127.0.0.1:{server.server_port}", *options, "--", *command],
                              cwd=bench.folder, env=bench.environment, stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL) as process:
            try:
                yield Agent(process.pid, folder)
            finally:
                process.terminate()
        server.shutdown()
    shutil.rmtree(folder)


def measure(bench: Bench, name: str, command: Command) -> bool:
    with running(bench, ["-q"], command) as agent:
        time.sleep(WARM_UP)
        own, watched = cpu_seconds(agent.own()), cpu_seconds(agent.watched())
        sent = Store.received
        time.sleep(MEASURED)
        percent = 100 * (cpu_seconds(agent.own()) - own) / (cpu_seconds(agent.watched()) - watched)
        sent, peak = Store.received - sent, agent.megabytes("VmHWM")
        pieces = [path.stat().st_size for path in sorted(agent.folder.glob("piece-*"))[1:-1]]
        binaries = agent.disk_megabytes()
    met = percent < MOST_PERCENT and peak < MOST_MEGABYTES
    print(f"  {name:<8} {percent:5.2f}% {peak:5.0f} MB",
          f"{sum(pieces) / len(pieces) * DAY / INTERVAL / 1e6:8.0f} MB {binaries:7.0f} MB",
          f"{sent * DAY / MEASURED / 1e6:7.0f} MB ",
          verdict(met, f"{MOST_PERCENT}%, {MOST_MEGABYTES} MB"), flush=True)
    return met


def run(bench: Bench) -> bool:
    workloads = ROOT / "bench/workloads"
    seconds = 2 * (WARM_UP + MEASURED)
    services = {
        "xz": ["sh", "-c", "exec xz -c </dev/urandom"],
        "g++": compile_for(seconds),
        "node": node(seconds),
        "python": ["/usr/bin/python3", str(workloads / "words.py"), "1000000"],
        "java": ["java", str(workloads / "Words.java"), "1000000"],
    }
    print("\nperf agent --push, beside one busy CPU:\n"
          f"  {'':<8} {'CPU':>6} {'peak':>8} {'kept a day':>11} {'binaries':>10}",
          "sent a day")
    return all([measure(bench, name, command) for name, command in services.items()])

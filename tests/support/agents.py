"""Runs perf agent on tests/programs/errands.c, which works only when it is told to."""
import fcntl
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.recorder import PATIENCE, PIPES, Errands, wait_until

QUICKLY = ("--interval", "0.2s", "-F", "997")


def pieces(folder="d"):
    return sorted(Path(folder).glob("piece-*Z.data"))


def unsent(folder="d"):
    return sorted(path.name for path in Path(folder).glob("unsent/*"))


def is_finished(path):
    """Whether nobody has it locked: a piece's recorder, or the outbox's sender."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    finally:
        os.close(descriptor)
    return True


def await_new_pieces(count=2, folder="d"):
    """After two, all that happened before this call is in a finished piece."""
    seen = set(before := pieces(folder))

    def are_there():
        seen.update(pieces(folder))
        return len(seen) >= len(before) + count

    wait_until(are_there)


def await_sending():
    """Until the store has settled all that happened before this call."""
    await_new_pieces()
    mark = pieces()[-1].name
    wait_until(lambda: all(name >= mark for name in unsent()))


def child_of(pid):
    """The oldest, once there is one."""
    children = Path(f"/proc/{pid}/task/{pid}/children")
    wait_until(children.read_text)
    return int(children.read_text().split()[0])


def total_period(perf, *inputs):
    options = [word for path in inputs for word in ("-i", path)]
    return sum(map(int, perf("script", *options, "-F", "period").stdout.split()))


class Agent:
    def __init__(self, process, log):
        self.process, self.log = process, log

    def stop(self, how=signal.SIGTERM, status=0):
        self.process.send_signal(how)
        assert self.process.wait(PATIENCE) == status, self.said
        return self.said

    def kill(self):
        self.stop(signal.SIGKILL, -signal.SIGKILL)

    @property
    def said(self):
        return self.log.read_text()


@contextmanager
def running(perf, *arguments, folder="d", **options):
    """It is recording by the time that the block starts."""
    log, before = Path("agent.log"), set(pieces(folder))
    with open(log, "w") as stderr, perf.start("agent", "--dir", folder, *arguments, stderr=stderr,
                                              **options) as process:
        try:
            wait_until(lambda: len(set(pieces(folder)) - before) > 1 or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield Agent(process, log)
        finally:
            process.kill()


@contextmanager
def service(path):
    with subprocess.Popen([path], text=True, **PIPES) as process:
        try:
            yield Errands(process)
        finally:
            process.kill()

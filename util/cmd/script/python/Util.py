"""Helpers for times, system calls and running figures."""
import errno
import os  # noqa: F401 (scripts get it through "import *")
from typing import Any, Dict, Tuple

import perf_script_recording as _recording

NSECS_PER_SEC = 1_000_000_000

FUTEX_WAIT, FUTEX_WAKE = 0, 1
FUTEX_PRIVATE_FLAG, FUTEX_CLOCK_REALTIME = 1 << 7, 1 << 8
FUTEX_CMD_MASK = ~FUTEX_PRIVATE_FLAG & ~FUTEX_CLOCK_REALTIME


def avg(total: float, n: float) -> float:
    return total / n


def nsecs(secs: int, nsecs: int) -> int:
    return nsecs + NSECS_PER_SEC * secs


def nsecs_secs(nsecs: int) -> int:
    return nsecs // NSECS_PER_SEC


def nsecs_nsecs(nsecs: int) -> int:
    return nsecs % NSECS_PER_SEC


def nsecs_str(nsecs: int) -> str:
    return "%5d.%09d" % divmod(nsecs, NSECS_PER_SEC)


def add_stats(stats: Dict[Any, Tuple[float, float, float, int]], key: Any, value: float) -> None:
    """Keeps the least, the greatest, the mean and the count of the values under each key."""
    least, greatest, mean, count = stats.get(key, (value, value, value, 0))
    stats[key] = (min(least, value), max(greatest, value), mean + (value - mean) / (count + 1),
                  count + 1)


def clear_term() -> None:
    print("\033[H\033[2J")


def syscall_name(id: int) -> str:
    return _recording.current.syscalls.get(id) or str(id)


def strerror(nr: int) -> str:
    return errno.errorcode.get(abs(nr), f"Unknown {nr} errno")

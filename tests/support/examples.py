"""Synthetic recordings that several tests, and the fuzzer, start from."""
import struct
from pathlib import Path

from support import perfdata as p

APP, APP_START = "/opt/example/app", 0x400000
KERNEL_START = 0xFFFFFFFF81000000
BUILD_ID = "0123456789abcdef0123456789abcdef01234567"

WAKEUP_FORMAT = """name: wakeup
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:char comm[8];\toffset:8;\tsize:8;\tsigned:0;
\tfield:int prio;\toffset:16;\tsize:4;\tsigned:1;

print fmt: "comm=%s prio=%d", REC->comm, REC->prio
"""


def started(sample_type=p.BASIC, attr=None, **layout):
    """One event, and a process named app that has mapped APP."""
    data = p.Recording(**layout)
    data.event(sample_type=sample_type, **(attr or {}))
    data.comm("app")
    data.mmap(APP, APP_START, 0x1000)
    return data


def two_events(**layout):
    """Events that sample different fields. cycles has 3 samples and instructions 2."""
    data = started(p.BASIC | p.IDENTIFIER | p.CALLCHAIN, {"precise_ip": 2, "inherit": 1}, **layout)
    second = data.event("instructions", config=1, sample_type=p.IDENTIFIER | p.IP | p.TID | p.TIME)
    data.build_id(APP, BUILD_ID)
    data.fork(101, event=second)
    data.comm("child", pid=101, event=second)
    for index in range(3):
        data.sample(APP_START + 16 * index, period=100 << index, cpu=index,
                    callchain=[p.CONTEXT_USER, APP_START + 16 * index, APP_START + 0x800])
    data.round()
    data.sample(APP_START + 0x100, pid=101, event=second)
    data.sample(APP_START + 0x100, pid=101, event=second)
    return data


def every_field(**layout):
    data = started(
        p.BASIC | p.ADDR | p.STREAM_ID | p.CALLCHAIN | p.RAW | p.BRANCH_STACK | p.REGS_USER
        | p.STACK_USER | p.WEIGHT_STRUCT | p.DATA_SRC | p.REGS_INTR | p.PHYS_ADDR,
        {"branch_sample_type": p.BRANCH_ANY | p.BRANCH_HW_INDEX, "sample_regs_user": 0x1c0,
         "sample_regs_intr": 0x1c0, "sample_stack_user": 16}, **layout)
    data.kernel_mmap()
    data.mmap("/opt/example/lib.so", 0x500000, 0x1000, build_id=BUILD_ID)
    data.record("KSYMBOL", data.pack("QIHH", 0xFFFFFFFFC0000000, 64, 1, 0) + p.padded("bpf_prog"))
    data.record("THROTTLE", data.words([1, 1000, 1000]))
    data.record("SWITCH")
    data.record("NAMESPACES", data.words([1, 4, 5]), with_tid=True)
    for cpumode, ip in (p.USER, APP_START + 1), (p.KERNEL, KERNEL_START + 1):
        data.sample(ip, cpumode=cpumode, addr=0x1234, raw=b"raw!", weight=77, data_source=0x142,
                    callchain=[p.CONTEXT_KERNEL, KERNEL_START + 1, p.CONTEXT_USER, APP_START + 1],
                    branches=[(APP_START + 2, 0x500003, {"mispredicted": 1, "cycles": 300})],
                    registers=[0x7000, 0x7008, APP_START + 1], stack=bytes(16))
    data.exit()
    return data


def leader_sampling(**layout):
    """cycles rises by 10, 20 and 30, and instructions by 5, 0 and 7."""
    fields = {"sample_type": p.BASIC | p.READ,
              "read_format": p.FORMAT_ID | p.FORMAT_GROUP | p.FORMAT_ENABLED | p.FORMAT_LOST}
    data = started(fields["sample_type"], {"read_format": fields["read_format"]}, **layout)
    leader, member = data.events[0], data.event("instructions", config=1, **fields)
    data.group(leader, 2)
    for cycles, instructions in (10, 5), (30, 5), (60, 12):
        data.sample(APP_START + 1, counts=[(leader, cycles), (member, instructions)])
    return data


def deferred_chains(**layout):
    """Two samples share cookie 1, whose chain lies before them in the file. Cookie 2 has none."""
    data = started(p.BASIC | p.CALLCHAIN, **layout)
    data.kernel_mmap()
    start = data.now
    data.deferred_callchain(1, [APP_START + 1, APP_START + 2], time=start + 30, cpu=1)
    data.deferred_callchain(2, [APP_START + 9], time=start + 50, tid=555)
    for time, cookie in (10, 1), (20, 1), (40, 2):
        data.sample(KERNEL_START + time, cpumode=p.KERNEL, time=start + time, callchain=[
            p.CONTEXT_KERNEL, KERNEL_START + time, p.CONTEXT_USER_DEFERRED, cookie])
    data.round()
    return data


def tracepoint(format_text=WAKEUP_FORMAT, **layout):
    data = p.Recording(**layout)
    data.tracepoint("sched:wakeup", 7, format_text)
    data.comm("app")
    data.sample(APP_START, period=1, raw=data.pack("HBBi8si", 7, 0, 0, p.PID, b"sleeper", 120))
    return data


def hardware_trace(**layout):
    """Two samples, and two payloads of 1000 bytes that look like samples."""
    data = started(**layout)
    for _ in range(2):
        data.sample(APP_START)
        data.raw_record("AUXTRACE", data.pack("QQQ4I", 1000, 0, 0, 0, p.PID, 0, 0),
                        payload=(data.records[-1] * 20)[:1000])
    return data


def wait_cause(waker=0, chain=(), futex=None, goes_on=False, summed=0, window=(0, 1, 0),
               shared=False, timed_out=False):
    """The raw data of a wait that the thread `waker` of the process PID ends. A sum's window is
    how long ago it ended, its length and its slack."""
    return (struct.pack("<4B4I", 2 if timed_out else bool(waker), futex is not None,
                        goes_on | shared << 1, 0, waker and p.PID, waker, summed, len(chain))
            + (struct.pack("<QII", *window) if summed else b"")
            + struct.pack(f"<{len(chain)}Q", *chain)
            + (b"\0" if futex is None else f"futex\0{futex}".encode()) + b"\0\0")


def waits_with_causes():
    """Two threads wait for each other: in pieces, whole, and summed."""
    shared = p.BASIC | p.IDENTIFIER | p.CALLCHAIN
    data = started(shared)
    waits = data.event("offcpu-time", type=p.SOFTWARE, config=3, sample_type=shared | p.RAW)
    chain, other = [p.CONTEXT_USER, APP_START + 16, APP_START + 0x800], p.PID + 1
    data.fork(p.PID, p.PID, tid=other)
    data.sample(APP_START, callchain=chain)
    for tid, cause in [(p.PID, wait_cause(futex="lock", goes_on=True)),
                       (p.PID, wait_cause(other, chain, "lock")),
                       (other, wait_cause(p.PID, chain, "0x1004")),
                       (other, wait_cause(p.PID, chain, "lock", summed=3))]:
        data.sample(APP_START + 16, callchain=chain, raw=cause, event=waits, tid=tid)
    return data


def write_threads_folder(path):
    """The process is renamed in the last part, between the two samples of the first."""
    folder, data = Path(path), started()
    folder.mkdir()
    data.features["DIR_FORMAT"] = data.words([1])
    data.write(folder / "data")
    data.records.clear()
    data.sample(APP_START)
    data.sample(APP_START, time=data.now + 20)
    data.round()
    data.round()
    data.comm("renamed", time=data.now - 10)
    (folder / "data.0").write_bytes(b"".join(data.records[:-1]))
    (folder / "data.1").write_bytes(data.records[-1])
    return folder


ALL = [two_events, every_field, leader_sampling, deferred_chains, tracepoint, hardware_trace]

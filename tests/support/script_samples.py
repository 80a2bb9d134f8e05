"""Recordings that the tests of script, evlist and buildid-list share."""
import platform
import struct
import subprocess
from pathlib import Path

from support import perfdata
from support.perfdata import BASIC, BRANCH_ANY, BRANCH_STACK, Recording

APP_ID = "0123456789abcdef0123456789abcdef01234567"
RECORDERS = ["perf", "upstream"]


def recorded(request, recorder, *options):
    """A short run of split.c under a shell, so that it holds forks, execs and exits."""
    tool = request.getfixturevalue(recorder)
    workload = request.getfixturevalue("program")("split.c", "-Wl,--build-id")
    quick = ["--no-bpf-event"] if recorder == "upstream" else []
    name = "".join(c if c.isalnum() else "_" for c in " ".join([recorder, *options]))
    return request.getfixturevalue("once")(f"script/{name}.data", lambda path: tool(
        "record", *quick, "-o", path, *options, "--", "sh", "-c", f"/bin/true; exec {workload} 60"))


def app(sample_type=BASIC, name="app", **attr):
    """A process that has one binary mapped at 0x400000, and no samples yet."""
    data = Recording()
    data.event("cycles", sample_type=sample_type, **attr)
    data.build_id("/nowhere/app", APP_ID)
    data.comm(name, is_exec=True)
    data.mmap("/nowhere/app", 0x400000, 0x2000, 0x1000)
    return data


def with_branches():
    data = app(BASIC | BRANCH_STACK, branch_sample_type=BRANCH_ANY)
    data.fork(101, perfdata.PID)
    for pid in (perfdata.PID, 101):
        data.sample(0x400010, pid=pid, branches=[
            (0x400100, 0x400200, {"predicted": 1, "cycles": 7, "type": 4}),
            (0x400300, 0x400080, {"mispredicted": 1, "in_transaction": 1, "aborted": 1})])
    return data.write()


def with_known_code():
    """Two samples of the nop on line 3 of known.s. Returns its bytes."""
    Path("known.s").write_text("\t.globl _start\n_start:\n\tnop\n\tret\n"
                               "\t.type _start, %function\n\t.size _start, . - _start\n")
    subprocess.run(["gcc", "-g", "-nostdlib", "-static", f"-Wl,--build-id=0x{APP_ID}",
                    "known.s", "-o", "known"], check=True)
    entry, = struct.unpack_from("<Q", Path("known").read_bytes(), 24)
    data = Recording()
    data.event("cycles", sample_type=BASIC | perfdata.CALLCHAIN)
    data.comm("known", is_exec=True)
    data.mmap(str(Path("known").resolve()), 0x400000, 0x2000, build_id=APP_ID)
    for _ in range(2):
        data.sample(entry, callchain=[perfdata.CONTEXT_USER, entry])
    data.write()
    return bytes.fromhex("1f2003d5" if platform.machine() == "aarch64" else "90")

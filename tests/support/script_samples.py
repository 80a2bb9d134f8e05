"""Recordings that the tests of script, evlist and buildid-list share."""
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

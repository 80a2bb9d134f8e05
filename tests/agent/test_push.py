"""What perf export --push sends, as the protocols' own decoders read it."""
import fcntl
import os
import re
import time
from collections import Counter
from pathlib import Path

import pytest

from support import perfdata as pd
from support import profiles, timelines
from support.binaries import BASE, addresses, recording_of, run
from support.exact_profiles import MILLISECOND
from support.exports import exported_stacks

both_formats = pytest.mark.parametrize("form", ["pprof", "otlp"])


@pytest.fixture
def push(perf, store):
    return lambda form, *options, **keywords: perf(
        "export", "--push", store.url, "--push-timeout=100", "--push-format", form, *options,
        **keywords)


def reported(perf, *options):
    """The periods by process and function, for each event."""
    text = perf("report", "--stdio", "--no-children", "-g", "none", "-t", "|", "-F",
                "period,comm,sym", *options).stdout
    events = {}
    for line in text.splitlines():
        if heading := re.match(r"# Samples: .* of events? '(.*)'", line):
            table = events[heading[1]] = Counter()
        elif line.strip() and not line.startswith("#"):
            period, comm, symbol = map(str.strip, line.split("|"))
            table[comm, "?" if "0x" in symbol else symbol[4:]] += int(period)
    return events


@both_formats
def test_totals_are_those_of_report(perf, push, store, form):
    profiles.mixed("cycles:u", "cache-misses").write()
    push(form, *profiles.SYMBOLS)
    expected = reported(perf, *profiles.SYMBOLS)
    for event, kind in ("cycles:u", "cycles_u"), ("cache-misses", "cache_misses"):
        found = Counter()
        for row in store.rows(kind):
            found[row.labels["process"], re.sub(r"\[lib.*", "?", row.stack[-1])] += row.value
        assert found == expected[event] and len(found) == 8
        assert exported_stacks(perf, "folded", "-e", event, *profiles.SYMBOLS) == {
            (name, *stack): value for name in ("alpha", "beta")
            for stack, value in store.stacks(kind, service_name=name).items()}
    assert len(store.requests) == {"pprof": 4, "otlp": 1}[form]
    assert len(store.connections) == 1


@both_formats
def test_cpu_time_and_waits_have_their_usual_types(push, store, form):
    timelines.server().write()
    push(form)
    assert store.stacks("cpu") == {
        tuple(stack.split(";")): length * MILLISECOND for stack, length in [
            ("main;sweep", 1000), ("main;serve;parse", 1000), ("main;serve;parse;copy", 1000),
            ("main;serve;copy", 500)]}
    assert store.stacks("off_cpu") == {("main", "poll", "[blocked]"): 7000 * MILLISECOND,
                                       ("main", "serve", "lock", "[blocked]"): 1000 * MILLISECOND,
                                       ("main", "serve", "lock", "[runnable]"): 1000 * MILLISECOND}
    assert {(row.labels.get("__name__"), row.type, row.unit) for row in store.rows()} == {
        "pprof": {("process_cpu", "cpu", "nanoseconds"), ("process_cpu", "samples", "count"),
                  ("off_cpu", "off_cpu", "nanoseconds"), ("off_cpu", "samples", "count")},
        "otlp": {(None, "cpu", "nanoseconds"), (None, "off_cpu", "nanoseconds")}}[form]
    # Two processes and four threads are one series.
    assert {tuple(sorted(item for item in row.labels.items() if item[0][0] != "_"))
            for row in store.rows()} == {
        (("host", "synthetic"), ("process", "node"), ("service_name", "node"))}
    assert ("OTLP/1.10.0" in store.requests[0].headers["User-Agent"]) == (form == "otlp")


def test_one_event_or_wall_time(push, store):
    timelines.server().write()
    push("pprof", "-e", "offcpu-time")
    assert (store.total("cpu"), store.total("off_cpu")) == (0, 9000 * MILLISECOND)
    push("pprof", "--wall")
    assert store.totals("wall", "__name__") == {("wall",): 12500 * MILLISECOND}


def test_two_clocks_are_not_added_up(push, store):
    data = profiles.begin("cpu-clock", "task-clock", type=pd.SOFTWARE)
    for event, period in zip(data.events, (5, 7)):
        data.sample(0x400100, period, event=event)
    data.write()
    push("pprof")
    assert (store.total("cpu"), store.total("task_clock")) == (5, 7)


@both_formats
def test_the_heap_has_the_types_of_go(push, store, form):
    timelines.heap_of_four_seconds().write()
    push(form)
    assert [store.total(kind) for kind in ("alloc_space", "alloc_objects", "inuse_space",
                                           "inuse_objects")] == [8 << 20, 1505, 1 << 20, 1]
    assert store.stacks("inuse_space") == {("main", "rare"): 1 << 20}


ID = "0123456789abcdef" * 4
OTHER = "f" * 64
POD = "kubepods-burstable-pod0f3a_77"
CGROUPS = {
    f"/docker/{ID}": ID, f"/system.slice/docker-{ID}.scope": ID, f"/default/{ID}": ID,
    f"/kubepods/burstable/pod0f3a-77/{ID}": ID,
    f"/kubepods.slice/{POD}.slice/cri-containerd-{ID}.scope": ID,
    f"/system.slice/containerd.service/{POD}.slice:cri-containerd:{ID}": ID,
    f"/kubepods.slice/{POD}.slice/crio-{ID}.scope/container": ID,
    f"/user.slice/user@1000.service/user.slice/libpod-{ID}.scope/container": ID,
    f"/docker/{OTHER}/kubelet/kubepods/pod1/{ID}/init.scope": ID,
    f"/machine.slice/libpod-conmon-{ID}.scope": None, f"/kubepods.slice/crio-conmon-{ID}": None,
    "/": None, "/system.slice/nginx.service": None, f"/docker/{ID}0": None, f"/{ID[1:]}": None}


@both_formats
def test_a_container_is_known_by_its_cgroup(push, store, form):
    data = profiles.begin(sample_type=pd.BASIC | pd.CGROUP)
    for number, path in enumerate(CGROUPS, 1):
        data.cgroup(number, path)
        data.sample(0x400100, 1 << number, cgroup=number)
    data.write()
    push(form)
    expected = Counter()
    for number, container in enumerate(CGROUPS.values(), 1):
        expected[container, ] += 1 << number
    assert store.totals("cycles", "container_id") == expected


def test_a_sample_without_a_cgroup_is_in_that_of_its_process(push, store):
    data = profiles.begin("cycles", "faults", sample_type=pd.BASIC | pd.CGROUP)
    data.cgroup(7, f"/docker/{ID}")
    data.sample(0x400100, 3, event=data.events[1], tid=101)
    data.sample(0x400100, 4, event=data.events[1], pid=200)
    data.sample(0x400100, cgroup=7)
    data.write()
    push("pprof", "--label", "service_name=all")
    assert store.totals("faults", "container_id") == {(ID,): 3, (None,): 4}


def test_numbered_threads_of_the_kernel_share_a_series(push, store):
    data = profiles.begin()
    for pid, name in enumerate(["kworker/0:1H", "kworker/u8:2", "ksoftirqd/3", "a/b", None], 300):
        if name:
            data.comm(name, pid=pid)
        data.sample(0x400100, 1, pid=pid)
    data.write()
    push("otlp")
    assert store.totals("cycles", "process") == {("kworker",): 2, ("ksoftirqd",): 1, ("a/b",): 1,
                                                 ("unknown",): 1}


@both_formats
def test_given_labels_are_added_and_replace_ours(push, store, form):
    profiles.mixed().write()
    push(form, "--label", "service.name=shop", "--label", " zone = Zürich a=b ", "--label",
         "host=web3", *(f"--label=l{number}=v" for number in range(19)))
    assert set(store.totals("cycles", "service_name", "host", "zone", "process", "l18")) == {
        ("shop", "web3", "Zürich a=b", name, "v") for name in ("alpha", "beta")}
    assert len(store.requests) == 1


@pytest.mark.parametrize("form, name_length, count", [
    ("pprof", 1, 16001), ("otlp", 1, 16001), ("pprof", 4000, 600), ("otlp", 4000, 600)])
def test_a_large_profile_is_split(push, store, form, name_length, count):
    data = profiles.begin()
    names = [f"f{number:0{name_length}}" for number in range(count)]
    Path("kallsyms").write_text("".join(f"{profiles.TEXT + 16 * number:x} T {name}\n"
                                        for number, name in enumerate(["_text", *names, "_end"])))
    for number in range(count):
        data.sample(profiles.TEXT + 16 * (number + 1), number + 1, pd.KERNEL)
    data.write()
    store.answers += ["take", 503]
    push(form, *profiles.SYMBOLS)
    assert store.stacks("cycles") == {(name,): number for number, name in enumerate(names, 1)}
    assert store.statuses[:3] == [200, 503, 200]
    assert len({row.time // MILLISECOND for row in store.rows()}) == len(store.taken)


def test_each_recording_is_sent_once_at_its_own_time(push, store):
    Path("runs").mkdir()
    times = {int(time.time()) - 600 * number: number for number in (1, 2, 3)}
    for when, number in times.items():
        os.utime(profiles.flat({"copy": number}).write(f"runs/{number}.data"), (when, when))
    done = push("pprof", *profiles.SYMBOLS, "runs", "runs/2.data")
    assert {round(row.time / 10**9): row.value for row in store.rows("samples")} == times
    assert len(store.requests) == 3 and "counts once" in done.stderr


def test_the_agents_folder_is_sent_piece_by_piece(push, store):
    Path("dir").mkdir()
    Path("dir/.perf-agent").touch()
    for number in 1, 2, 3:
        profiles.flat({"copy": number}).write(f"dir/piece-{number}.data")
    with open("dir/piece-3.data") as unfinished:
        fcntl.flock(unfinished, fcntl.LOCK_EX)
        push("pprof", *profiles.SYMBOLS, "dir")
    assert [row.value for row in store.rows("samples")] == [1, 2]


def test_a_recording_that_is_too_old_for_the_store_fails(push, store):
    os.utime(profiles.flat({"copy": 1}).write(), (10**9, 10**9))
    assert "outside of the ingestion window" in push("pprof", status=255).stderr
    assert store.statuses == [400]


def test_nothing_is_sent_without_samples(push, store):
    profiles.begin().write()
    assert "no samples" in push("pprof", status=255).stderr
    assert not store.connections


@both_formats
def test_lines_only_on_request_and_never_arguments_or_stack_bytes(push, store, workdir, form):
    binary = workdir / "app"
    Path("inlined.c").write_text("volatile int sink;\nstatic inline void inner(void) { sink++; }\n"
                                 "int main(void) { inner(); inner(); }\n")
    run("gcc", "-O2", "-g", "inlined.c", "-o", binary)
    code = range(start := addresses(binary)["main"], start + 16)
    functions = run("addr2line", "-fe", binary, *map(hex, code)).splitlines()[::2]
    data = pd.Recording()
    data.event(sample_type=pd.BASIC | pd.STACK_USER)
    recording_of(binary, [], data=data).arguments("app", "--password=hunter2")
    data.features["CMDLINE"] = data.pack("I", 2) + data.string("perf") + data.string("hunter2")
    data.sample(BASE + code[functions.index("inner")], stack=b"hunter2\0")
    data.write()
    for options, expected in ([], ("main",)), (["--push-lines"], ("main", "inner")):
        store.requests.clear()
        push(form, *options)
        [request], [stack] = store.requests, store.stacks("cycles")
        assert stack == expected
        assert b"hunter2" not in request.plain and b"perf.data" not in request.plain
        assert (b"inlined.c" in request.plain) == bool(options)

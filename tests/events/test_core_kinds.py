"""Finding the kinds of core, and aiming events at them."""
import json

import pytest

from support.cores import ALDER_LAKE, ARROW_LAKE, BIG_LITTLE, machine
from support.pmus import attrs_of


def encodings(perf, events, env):
    found = [(attr.get("type", 0), attr.get("config", 0)) for attr in attrs_of(perf, events, env)]
    return list(dict.fromkeys(found))


def counts(perf, events, env, *command):
    lines = perf("stat", "-x;", "-e", events, *(command or ["true"]), env=env).stderr.splitlines()
    return {fields[2]: fields for fields in (line.split(";") for line in lines) if fields[2:]}


def test_three_kinds_in_the_order_of_their_cpus(perf, workdir, program):
    env = machine(workdir, program, ARROW_LAKE)
    assert list(counts(perf, "instructions:u", env)) == [
        "cpu_core/instructions:u/", "cpu_lowpower/instructions:u/", "cpu_atom/instructions:u/"]
    assert encodings(perf, "instructions", env) == [
        (0, 4 << 32 | 1), (0, 1001 << 32 | 1), (0, 1000 << 32 | 1)]
    refused = perf("stat", "-e", "cpu/event=1/", "true", env=env, status=129)
    assert "cpu_core, cpu_lowpower, cpu_atom" in refused.stderr


def test_big_little(perf, workdir, program):
    env = machine(workdir, program, BIG_LITTLE)
    assert encodings(perf, "instructions,r11", env) == [
        (0, 1000 << 32 | 1), (0, 1001 << 32 | 1), (1000, 0x11), (1001, 0x11)]
    entries = json.loads(perf("list", "--json", "--cputype", "a55", "pmu", env=env).stdout)
    assert {entry["Unit"] for entry in entries} == {"armv8_cortex_a55"}


@pytest.mark.parametrize("refusal", ["ENOENT", "EINVAL"])
def test_big_little_before_linux_6_6(arm, workdir, program, refusal):
    env = machine(workdir, program, BIG_LITTLE, aiming=refusal)
    assert encodings(arm, "cycles,branches,L1-dcache-load-misses", env) == [
        (1000, 0x11), (1001, 0x11), (1000, 0xc), (1001, 0xc), (1000, 3), (1001, 3)]
    rows = counts(arm, "cycles:u,instructions:u,node-loads:u", env, "taskset", "-c", "1", "true")
    assert rows["armv8_cortex_a76/instructions:u/"][-1] == "insn per cycle"
    assert rows["armv8_cortex_a76/node-loads:u/"][0] == "<not supported>"


def test_one_core_pmu_is_not_hybrid(perf, workdir, program):
    env = machine(workdir, program, {"armv8_pmuv3_0": (1000, 0)}, aiming="ENOENT")
    assert list(counts(perf, "instructions:u", env)) == ["instructions:u"]
    assert encodings(perf, "instructions,armv8_pmuv3_0/branches/", env) == [(0, 1), (0, 4)]


def test_the_header_names_the_kinds(perf, upstream, workdir, program):
    perf("record", "-o", "perf.data", "true", env=machine(workdir, program, BIG_LITTLE))
    for reader in perf, upstream:
        assert ("# armv8_cortex_a55 cpu list : 0\n# armv8_cortex_a76 cpu list : 1\n"
                in reader("report", "--header-only", "-I").stdout)


def test_stat_does_not_scale_a_kind_up_to_the_whole_run(perf, workdir, program):
    spin = f"{program('split.c')} 60"
    rows = counts(perf, "task-clock:u,cycles:u", machine(workdir, program, ALDER_LAKE), "sh", "-c",
                  f"taskset -c 0 {spin}; taskset -c 1 {spin}")
    core, atom = rows["cpu_core/cycles:u/"], rows["cpu_atom/cycles:u/"]
    # A stand-in's cycle is a nanosecond.
    assert int(core[0]) + int(atom[0]) == pytest.approx(
        float(rows["task-clock:u"][0]) * 1e6, rel=0.02)
    assert [row[4] for row in (core, atom)] == ["100.00", "100.00"]
    assert [float(row[5]) for row in (core, atom)] == pytest.approx([1, 1], rel=0.02)


@pytest.mark.parametrize("samplers", ["1001:1", ""])
def test_the_clock_is_the_default_unless_every_kind_samples(perf, workdir, program, samplers):
    env = {**machine(workdir, program, BIG_LITTLE), "FAKE_CORES": samplers}
    spin = f"{program('split.c')} 30"
    perf("record", "-o", "perf.data", "--sample-cpu", "sh", "-c",
         f"taskset -c 0 {spin}; taskset -c 1 {spin}", env=env)
    assert [name.split(":")[0] for name in perf("evlist").stdout.split()] == ["cpu-clock"]
    assert set(perf("script", "-F", "cpu").stdout.split()) == {"[000]", "[001]"}


def test_one_group_never_drops_a_kind(perf, workdir, program):
    env = machine(workdir, program, ALDER_LAKE)
    for command in ["record", "-o", "perf.data"], ["stat"]:
        done = perf(*command, "--group", "-e", "cycles,instructions", "true", env=env, status=None)
        assert done.returncode and "a group for each kind" in done.stderr
    perf("record", "-o", "perf.data", "--group", "taskset", "-c", "1", program("split.c"), "30",
         env=env)
    assert "cpu_atom/cycles/" in perf("script", "-F", "event").stdout

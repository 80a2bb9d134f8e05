"""Samplers that take turns at the counters are scaled and flagged."""
import json
import re
from pathlib import Path

import pytest

from support.cores import ALDER_LAKE, machine

EVENTS = ("-e", "cycles:u,instructions:u")


def event_counts(reader):
    return [int(count) for count in re.findall(r"Event count \(approx.\): (\d+)",
                                               reader("report", "--stdio").stdout)]


@pytest.fixture
def on_both_cpus(program):
    spin = f"{program('split.c')} 30"
    return "sh", "-c", f"taskset -c 0 {spin}; taskset -c 1 {spin}"


@pytest.fixture(params=["hybrid", "plain"])
def cores(request, workdir, program):
    """Gives the environment in which each event has a counter for one turn in so many."""
    env = machine(workdir, program, ALDER_LAKE if request.param == "hybrid" else {})
    return lambda turns: {**env, "FAKE_CORES": env["FAKE_CORES"] or "4:0 4:1",
                          "FAKE_CORES_TURNS": str(turns)}


def test_periods_are_scaled_and_upstream_reads_the_file(perf, upstream, cores, on_both_cpus):
    done = perf("record", "-o", "perf.data", *EVENTS, *on_both_cpus, env=cores(4))
    assert re.search(r"cycles.* had a counter for only 2[45]\.\d% of the time", done.stderr)
    assert "its periods are scaled up" in perf("report", "--stdio").stderr
    unscaled = event_counts(upstream)
    assert all(unscaled) and event_counts(perf) == pytest.approx(
        [4 * count for count in unscaled], rel=0.02)


def test_time_on_other_cpus_is_not_multiplexing(perf, upstream, cores, on_both_cpus):
    assert "counter" not in perf("record", "-o", "perf.data", *EVENTS, *on_both_cpus,
                                 env=cores(1)).stderr
    assert event_counts(perf) == event_counts(upstream)


def test_time_on_a_kind_that_was_not_asked_for(perf, workdir, program, on_both_cpus):
    assert "counter" not in perf(
        "record", "-o", "perf.data", "-e", "cpu_atom/cycles/u,cpu_atom/instructions/u",
        *on_both_cpus, env=machine(workdir, program, ALDER_LAKE)).stderr


def test_a_pipe_is_flagged_and_never_passes(perf, upstream, cores, on_both_cpus):
    with open("perf.data", "wb") as piped:
        perf("record", "-o", "-", *EVENTS, *on_both_cpus, env=cores(2), stdout=piped)
    assert "a pipe cannot be scaled" in perf("report", "--stdio").stderr
    assert event_counts(perf) == event_counts(upstream)
    assert "unknown part" in perf("diff", "--check", "perf.data", "perf.data", status=3).stdout


def test_a_verdict_scales_and_says_so(perf, cores, on_both_cpus):
    for side in "old", "new":
        Path(side).mkdir()
    for run in range(3):
        for side, turns in ("old", 1), ("new", 4):
            perf("record", "-o", f"{side}/{run}", "--running-time", "-e", "cycles:u",
                 *on_both_cpus, env=cores(turns))
    verdict = json.loads(perf("diff", "--check", "--json", "old", "new", status=1).stdout)
    # The stand-in takes every sample, whatever it says of its time.
    assert verdict["total"]["change_percent"] == pytest.approx(300, abs=60)
    assert any("new side's sampler was multiplexed" in warning for warning in verdict["warnings"])


def test_compare_pins_its_sampler(perf, cores, program):
    spin = f"{program('split.c')} 20"
    done = perf("compare", "-r", 2, "--warmup", 0, "-o", "kept", spin, spin, env=cores(2),
                status=None)
    assert "Total cycles" in done.stdout and "multiplexed" not in done.stdout
    assert "pinned: 1" in perf("evlist", "-v", "-i", "kept/new/1/perf.data").stdout

"""The size of the rings, and what happens when they are too small or the recorder is late."""
import os
import re
import shutil
import subprocess
import tempfile

import pytest

from support.recorder import fake_pmu, without_privileges
from support.reports import samples_by
from support.runner import Runner

RECORD = ("record", "-o", "perf.data")
AUTO = (*RECORD, "-e", "cpu-clock:u", "--call-graph", "auto")
LIST_RINGS = ("sh", "-c", "grep perf_event /proc/$PPID/maps")
ON_ONE_CPU = ("taskset", "-c", min(os.sched_getaffinity(0)))
PAGE = os.sysconf("SC_PAGESIZE")
MIB = 1 << 20


def ring_sizes(maps):
    ranges = re.findall(r"^(\w+)-(\w+)", maps, re.M)
    return [int(end, 16) - int(start, 16) - PAGE for start, end in ranges]


def attr_field(perf, name):
    return int(re.search(rf"{name}(?: \}})?: (\d+)", perf("evlist", "-v").stdout)[1])


def milliseconds_under(perf, function):
    lines = perf("export", "--format", "folded").stdout.splitlines()
    return sum(int(line.split()[-1]) for line in lines if re.search(f";{function}[; ]", line)) / 1e6


@pytest.fixture
def limited(perf, program, workdir):
    """perf as a user with a limit of 64 KiB, and no other recording to share the allowance with."""
    if os.geteuid():
        pytest.skip("only root can become a user of its own")
    without_privileges()
    user = 2_000_000 + os.getpid()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        shutil.copy(program("overload.c"), folder)
        copy = Runner(shutil.copy(perf.path, folder), folder)
        yield lambda *arguments, prefix=(), **options: copy(
            *arguments, prefix=["prlimit", "--memlock=65536", *prefix], user=user, group=user,
            extra_groups=[], cwd=folder, **options)


@pytest.mark.parametrize("cpus, frequency, size, rate", [
    (2, [], 32 * MIB, 4000), (2, ["-F", "99"], MIB, 99), (256, ["-F", "99"], MIB, 99),
    (256, [], MIB, 999)])
def test_rings_follow_the_rate_and_the_cpus(perf, program, workdir, cpus, frequency, size, rate):
    if os.geteuid():
        pytest.skip("locking that much memory needs root")
    (workdir / "online").write_text(f"0-{cpus - 1}\n")
    with_cpus = ("unshare", "-m", "sh", "-c",
                 'mount --bind online /sys/devices/system/cpu/online && exec "$@"', "sh")
    sizes = ring_sizes(
        perf(*AUTO, *frequency, *LIST_RINGS, env=fake_pmu(program), prefix=with_cpus).stdout)
    assert sorted(sizes)[cpus:] == [size] * cpus and sum(sizes) <= 288 * MIB
    assert attr_field(perf, "sample_freq") == rate


@pytest.mark.parametrize("size, rate, words", [
    ("4M", 4000, None), ("1M", 999, "sampling at 999 Hz, since"),
    ("512K", 499, "sampling at 499 Hz, since"),
    ("64K", 499, "at 499 Hz and copying 8 KiB of each stack")])
def test_auto_fits_its_rate_and_then_its_copy(perf, program, size, rate, words):
    done = perf(*AUTO, "-m", size, program("overload.c"), "crowd", 1, 100)
    assert words in done.stderr if words else "sampling" not in done.stderr
    assert attr_field(perf, "sample_freq") == rate
    assert "truncated" not in perf("export", "--format", "folded").stdout
    assert milliseconds_under(perf, "work") == pytest.approx(100, abs=15)


def test_a_chosen_rate_stays(perf):
    perf(*AUTO, "-m", "512K", "-F", "3000", "true")
    assert attr_field(perf, "sample_freq") == 3000


def test_a_second_recording_fits_what_the_first_has_left(limited):
    done = limited("record", "-o", "first.data", "-m", "256K", "--", "./perf", *AUTO, "./overload",
                   "crowd", 1, 100)
    assert re.search(r"copying \d+ KiB of each stack, .* some of that is in use", done.stderr)
    assert milliseconds_under(limited, "work") == pytest.approx(100, abs=15)


def test_a_small_limit_is_named(limited):
    done = limited(*AUTO, "true")
    assert re.search(r"sampling at \d+ Hz.*perf_event_mlock_kb.*'ulimit -l' 64 KiB", done.stderr)


@pytest.mark.parametrize("mode", ["auto", "dwarf,65528"])
def test_a_ring_that_can_hold_no_sample_is_refused(perf, mode):
    done = perf(*RECORD, "--call-graph", mode, "-m", "1", "touch", "ran", status=255)
    assert "a sample takes" in done.stderr and os.listdir() == []


def test_a_short_stall_lowers_the_rate_and_keeps_the_total(perf, program):
    done = perf(*AUTO, "-m", "4M", program("overload.c"), "stall", 300, prefix=ON_ONE_CPU)
    assert "samples were skipped" in done.stderr and "lost" not in done.stderr
    assert sum(samples_by(perf, "perf.data").values()) < 300
    assert milliseconds_under(perf, "work") == pytest.approx(300, rel=0.1)
    warnings = perf("report", "--stdio").stderr
    assert "skipped under load" in warnings and "lost" not in warnings


@pytest.mark.parametrize("options, milliseconds", [([], 1200), (["--strict-freq"], 300)])
def test_other_gaps_are_losses(perf, program, options, milliseconds):
    done = perf(*AUTO, "-m", "4M", *options, program("overload.c"), "stall", milliseconds,
                prefix=ON_ONE_CPU)
    lost = int(re.search(r"lost (\d+) samples .* a larger -m or a lower -F", done.stderr)[1])
    assert lost == pytest.approx(milliseconds * 4 - 64, rel=0.1)
    assert milliseconds_under(perf, "work") < 50


def test_advice_is_within_the_users_limits(limited):
    done = limited(*AUTO, "./overload", "stall", 1200, prefix=ON_ONE_CPU)
    advice = re.search(r"lost \d+ samples .*", done.stderr)[0]
    assert "a lower -F" in advice and "ulimit -l" in advice and "-m " not in advice
    assert "-m " not in limited("report", "--stdio").stderr


def test_a_fixed_period_gets_no_advice_on_frequencies(perf, program):
    done = perf(*RECORD, "-e", "cpu-clock:u", "-c", "100000", "-m", "1", program("overload.c"),
                "stall", 100)
    assert "a larger -m or a larger -c" in done.stderr and "-F" not in done.stderr


@pytest.mark.parametrize("options, reloads", [
    ("--call-graph auto -m 4M", 0), ("--call-graph auto -m 512K", 1500), ("-g -m 4", 0),
    ("--call-graph dwarf -m 64", 100)])
def test_samples_never_go_to_an_unloaded_library(perf, program, options, reloads):
    old, new = (program("overload.c", "-shared", "-fPIC", f"-DENTRY={name}")
                for name in ("old_work", "new_work"))
    perf(*RECORD, "-e", "cpu-clock:u", *options.split(), program("overload.c"), "swap", old, new,
         reloads, prefix=ON_ONE_CPU)
    assert milliseconds_under(perf, "old_work") < 30
    assert milliseconds_under(perf, "new_work") > 200


@pytest.mark.parametrize("mode", ["auto", "fp"])
def test_programs_that_are_soon_deleted_are_named(perf, program, mode):
    names = [f"brief{number}" for number in range(4)]
    for name in names:
        shutil.copy(program("overload.c", f"-DENTRY={name}"), name)
    perf(*RECORD, "--call-graph", mode, "sh", "-c",
         "sleep 0.6; for name in brief?; do ./$name crowd 1 40; rm $name; done")
    assert set(names) <= set(samples_by(perf, "perf.data"))


def test_the_recorders_priority_is_its_own(perf, workdir):
    if os.geteuid():
        pytest.skip("a higher priority needs root")
    ours = subprocess.check_output("nice", text=True).strip()
    done = perf(*RECORD, "sh", "-c", "nice; ps -o ni= -p $PPID")
    assert done.stdout.split() == [ours, "-20"]
    copier = "until ps -Lo ni= -p $PPID | grep -qx ' *0'; do sleep 0.01; done"
    perf(*RECORD, "timeout", 60, "sh", "-c", copier.replace("$PPID", "$(ps -o ppid= $PPID)"))
    perf("compare", "-r", "2", "nice >>seen", "nice >>seen", status=None)
    assert set((workdir / "seen").read_text().split()) == {ours}

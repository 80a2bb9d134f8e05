"""The table of perf diff."""
import re
import shutil
from pathlib import Path

import pytest

from support.exact_profiles import Binary, profile
from support.reports import rows, samples_by

PROFILES = {
    "a": dict(alpha=60, beta=30, gamma=10, even=7, level=7, flat=20, lost=3, dropped=3, shy=5),
    "b": dict(beta=55, delta=25, alpha=20, even=7, level=7, flat=20, fresh=3, added=3, shy=5),
    "c": dict(alpha=11, delta=40, gamma=90, even=9, level=2, only=13, fresh=1, lost=8),
}


@pytest.fixture(autouse=True)
def binary(workdir):
    binary = Binary("w", sorted({name for costs in PROFILES.values() for name in costs}))
    for name, costs in PROFILES.items():
        profile(binary, costs).write(name)
    return binary


def table(text):
    return [line.split() for line in rows(text)]


@pytest.mark.parametrize("options", [
    "a b", "b a", "a a", "a c", "-c delta a b", "-c ratio a b", "-c wdiff:2,3 a c", "-F a b",
    "-F -c ratio a c", "-F -c wdiff:1,2 a b", "-p a b", "-o 0 a b", "-t , a b", "-q a b",
    "-t ; -p -F -c ratio a b", "-t , -c wdiff:1,1 a b", "-m -f a b", "-s comm a b", "-s sym a b",
    "-s pid,dso a b", "-d w a b", "-C app a b", "-S alpha,beta a b",
    "-S alpha,beta --percentage relative a b", "a b c", "-o 2 a b c", "-o 0 c b a",
    "-p -F a b c", "-c ratio -o 2 a b c", "-c delta a c b", "-t , -p a b c",
    "--time 1.01,1.1 a b", "--time 1.01,1.1:1.05, a b", "--cpu 0 a b", "--pid 100 a b",
])
def test_same_as_upstream(perf, upstream, options):
    expected = upstream("diff", *options.split()).stdout
    assert rows(expected)
    assert perf("diff", *options.split()).stdout == expected


def test_unnamed_code_is_shown_by_an_address_in_its_own_binary(perf, upstream):
    binaries = [Binary("one", ["first"]), Binary("two", ["unused", "second"])]
    for binary in binaries:
        binary.path.unlink()
    profile(binaries, dict(first=3, second=1)).write("old")
    profile(binaries, dict(first=1, second=1)).write("new")
    found = table(perf("diff", "old", "new").stdout)
    assert {row[2]: int(row[-1], 16) for row in found} == {"one": 0x1008, "two": 0x1048}
    assert found == table(upstream("diff", "old", "new").stdout)


def test_default_files(perf):
    shutil.copy("a", "perf.data.old")
    shutil.copy("b", "perf.data")
    assert perf("diff").stdout == perf("diff", "a", "b").stdout
    assert perf("diff", "c").stdout == perf("diff", "a", "c").stdout


def test_displacement(perf, binary):
    profile(binary, dict(alpha=60, beta=30, gamma=10)).write("a")
    profile(binary, dict(beta=55, delta=25, alpha=20)).write("b")
    assert perf("diff", "-M", "a", "b").stdout.splitlines()[2:] == [
        "# Baseline  Delta Abs  Displ  Shared Object  Symbol   ",
        "# ........  .........  .....  .............  .........",
        "#",
        "    60.00%    -40.00%     -2  w              [.] alpha",
        "    30.00%    +25.00%     +1  w              [.] beta",
        "              +25.00%         w              [.] delta",
        "    10.00%                    w              [.] gamma"]


def test_baseline_only_keeps_the_true_shares(perf):
    both = [row for row in table(perf("diff", "a", "b").stdout) if len(row) == 5]
    assert len(both) == 6
    assert table(perf("diff", "-b", "a", "b").stdout) == both


def test_full_paths_and_addresses(perf, binary):
    assert table(perf("diff", "-P", "a", "b").stdout)[0][2:] == [str(binary.path), "[.]", "alpha"]
    verbose = perf("diff", "-v", "a", "b").stdout
    assert "#  [0] a (Baseline)\n#  [1] b \n" in verbose
    assert table(verbose)[0][2:4] == [str(binary.path), "0x1048"]


def test_dump_precedes_the_table(perf):
    text = perf("diff", "-D", "a", "b").stdout
    assert text.count("PERF_RECORD_SAMPLE") == 290
    assert text.endswith(perf("diff", "a", "b").stdout)


def test_settings_yield_to_options(perf):
    ratio, delta = (perf("diff", "-c", method, "-o", 0, "a", "b").stdout
                    for method in ("ratio", "delta"))
    Path(".perfconfig").write_text("[diff]\ncompute = ratio\norder = 0\n")
    assert perf("diff", "a", "b").stdout == ratio
    assert perf("diff", "-c", "delta", "a", "b").stdout == delta


def test_different_events_are_an_error(perf, binary):
    profile(binary, PROFILES["b"], "page-faults", config=2).write("faults")
    done = perf("diff", "a", "faults", status=255)
    assert done.stdout == ""
    assert "faults has no event 'cpu-clock'" in done.stderr
    assert "a has no event 'page-faults'" in done.stderr


@pytest.mark.parametrize("options, status, message", [
    ("-c wdiff a b", 129, "wdiff:1,2"), ("-c ratoi a b", 129, "ratio"),
    ("-c cycles a b", 129, "not supported"), ("-o 2 a b", 129, "no file 2"),
    ("--stream a b", 129, "--stream"), ("--json a b", 129, "--check"), ("-t . a b", 129, "'.'"),
    ("--time 1,:1,:1, a b", 255, "more spans"), ("a missing", 255, "missing"),
])
def test_mistakes(perf, options, status, message):
    assert message in perf("diff", *options.split(), status=status).stderr


def test_program_rebuilt_in_place(perf, program):
    """The shares are those that each recording had while its own build was in place."""
    shares = []
    for build in program("split.c"), program("split.c", "-O0", "-DHEAVY_PARTS=1"):
        shutil.copy(build, "app")
        perf("record", "-o", "perf.data", "-e", "cpu-clock:u", "-c", 250_000, "./app", 120)
        counts = samples_by(perf, "perf.data")
        shares.append({name: 100 * count / sum(counts.values()) for name, count in counts.items()})
    old, new = shares
    assert old["heavy"] > old["light"] and new["heavy"] < new["light"]
    found = re.findall(r"([\d.]+)% +(\S+)% +app +\[.\] (heavy|light)", perf("diff").stdout)
    assert {name: (float(before), float(change)) for before, change, name in found} == {
        name: pytest.approx((old[name], new[name] - old[name]), abs=0.006)
        for name in ("heavy", "light")}


def test_stripped_rebuilds_pair_as_one_row(perf, upstream, program):
    for level in "12":
        # An entry of the PLT has a name even so, and a sample there would be a second row.
        shutil.copy(program("split.c", f"-O{level}", "-s", "-fno-plt"), "stripped")
        perf("record", "-o", f"{level}.data", "-e", "cpu-clock:u", "./stripped", 40)
    ours, theirs = (rows(tool("diff", "-d", "stripped", "1.data", "2.data").stdout)
                    for tool in (perf, upstream))
    assert len(ours) == len(theirs) == 1 and ours[0].split()[:3] == theirs[0].split()[:3]


def test_a_filter_that_leaves_nothing_is_said(perf, program):
    perf("record", "-o", "a.data", program("split.c"), 20)
    assert "heavy" in perf("diff", "-S", "haevy", "a.data", "a.data").stderr

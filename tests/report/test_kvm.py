"""perf kvm, on synthetic recordings with a guest's samples."""
from pathlib import Path

import pytest

from support import perfdata as pd
from support import profiles
from support.reports import comparable, rows

GUEST_SYMBOLS = ("--guestkallsyms", "guest-kallsyms")


def write(path, guest_copies=3):
    """Host and guest run at the same addresses."""
    data = profiles.flat({"compare": 4})
    data.kernel_mmap(cpumode=pd.GUEST_KERNEL, pid=0)
    data.build_id("[guest.kernel.kallsyms]", "ab" * 20, pd.GUEST_KERNEL, pid=0)
    for function in ["copy"] * guest_copies + ["hash"]:
        data.sample(profiles.address(function), cpumode=pd.GUEST_KERNEL)
    Path("guest-kallsyms").write_text(profiles.symbol_list(prefix="guest_"))
    data.write(path)


@pytest.mark.parametrize("flags, path, expected", [
    ("", "perf.data.guest", ["75.00% [g] guest_copy", "25.00% [g] guest_hash"]),
    ("--guest -i other", "other", ["75.00% [g] guest_copy", "25.00% [g] guest_hash"]),
    ("--host", "perf.data.kvm",
     ["50.00% [k] compare", "37.50% [g] guest_copy", "12.50% [g] guest_hash"]),
    ("--host --no-guest", "perf.data.host", ["100.00% [k] compare"]),
])
def test_report_shows_the_chosen_side(perf, flags, path, expected):
    write(path)
    text = perf("kvm", *flags.split(), *GUEST_SYMBOLS, "rep", "-s", "sym", *profiles.SYMBOLS).stdout
    assert [" ".join(row.split()) for row in rows(text)] == expected


def test_report_is_upstreams(perf, upstream):
    write("perf.data.kvm")
    words = ["kvm", "--host", *GUEST_SYMBOLS, "report", "--stdio", "-s", "dso,sym",
             *profiles.SYMBOLS]
    ours, theirs = perf(*words).stdout, upstream(*words).stdout
    assert "guest_copy" in ours and comparable(ours) == comparable(theirs)


def test_plain_report_says_that_it_left_the_guest_out(perf):
    write("perf.data")
    done = perf("report", *profiles.SYMBOLS)
    assert len(rows(done.stdout)) == 1 and "4 samples are a KVM guest's" in done.stderr


def test_diff(perf):
    write("old")
    write("new", guest_copies=1)
    text = perf("kvm", *GUEST_SYMBOLS, "diff", "old", "new").stdout
    assert sorted((*row.split()[:2], row.split()[-1]) for row in rows(text)) == [
        ("25.00%", "+25.00%", "guest_hash"), ("75.00%", "-25.00%", "guest_copy")]


def test_buildid_list(perf):
    write("perf.data.guest")
    assert "ab" * 20 + " [guest.kernel.kallsyms]" in perf("kvm", "buildid-list").stdout


@pytest.mark.parametrize("flags, path, excluded", [
    ("", "perf.data.guest", {"host"}), ("--host", "perf.data.kvm", set()),
    ("--host --no-guest -o other", "other", {"guest"})])
def test_record_asks_for_the_chosen_side(perf, flags, path, excluded):
    perf("kvm", *flags.split(), "record", "-N", "-e", "cpu-clock", "true")
    header = perf("report", "--header-only", "-i", path).stdout
    event = next(line for line in header.splitlines() if "name = cpu-clock" in line)
    assert {side for side in ("host", "guest") if f"exclude_{side} = 1" in event} == excluded


@pytest.mark.parametrize("words, message", [
    ("", "no subcommand"), ("reprot", "'report'"), ("top", "'perf kvm top' is not supported"),
    ("--guestmount x report", "--guestmount is not supported"),
    ("--no-guest report", "without --host"), ("-i x diff", "two files")])
def test_mistakes_are_named(perf, words, message):
    assert message in perf("kvm", *words.split(), status=129).stderr

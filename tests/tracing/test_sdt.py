"""Statically defined tracepoints: listed, defined, and recorded with their arguments."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

pytest_plugins = ["support.probe_fixtures"]


@pytest.fixture
def marked(own):
    return own(source="marked.c")


@pytest.fixture
def postgres():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    return found[-1] if found else pytest.skip("PostgreSQL is not installed")


@pytest.mark.parametrize("flags", [["-O2"], ["-O0", "-no-pie"]])
def test_arguments_are_recorded_and_the_semaphore_is_raised(probes, own, flags):
    binary = own(*flags, source="marked.c")
    probes.add(binary, "order=%order item=arg2:string arg1 arg3 arg4 arg5", "step=sdt_shop:step")
    assert probes.hits(binary, "tea") == [
        'order item="tea" arg1=-2 arg3=-300 arg4=-7 arg5=30', "step arg1=2", "step arg1=9"]
    assert subprocess.run([binary, "tea"], capture_output=True, text=True).stdout == "0\n"
    assert "G:order" in probes.run("probe", "-l", "G:*").stdout


def test_a_path_with_a_space_keeps_the_semaphore(probes, marked):
    binary = shutil.move(marked, "./a b")
    probes.add(binary, "order=%order")
    assert probes.counts(binary, "tea") == {"order": 1}


def test_an_argument_that_cannot_be_read_is_named_and_the_others_keep_their_numbers(perf, marked):
    done = perf("probe", "-x", marked, "-D", "%odd")
    assert re.fullmatch(r"p:sdt_shop/odd \S+ arg2=\\5:u32\n", done.stdout)
    assert "arg1 of odd is in '8f@%xmm0'" in done.stderr


def test_arm64_operands(perf, own):
    if not shutil.which("clang") or not shutil.which("ld.lld"):
        pytest.skip("clang and lld are not installed")
    binary = own("--target=aarch64-linux-gnu", "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld",
                 source="marked.c", compiler="clang")
    assert re.fullmatch(
        r"p:sdt_shop/order \S+:0x\w+\(0x\w+\) arg1=%x\d+:s32 arg2=%x\d+:u64 "
        r"arg3=[-+]\d+\(%(x\d+|sp)\):s16 arg4=\\-7:s32 arg5=%x\d+:s64\n",
        perf("probe", "-x", binary, "-D", "%order").stdout)


def test_the_cache_finds_the_binary(perf, marked, own):
    expected = perf("probe", "-x", marked, "-D", "%shop:order").stdout
    assert "with -x" in perf("probe", "-D", "sdt_shop:order", status=255).stderr
    assert perf("list", "sdt").stdout == ""
    perf("buildid-cache", "-a", marked)
    assert perf("probe", "-D", "sdt_shop:order").stdout == expected
    assert perf("list", "--raw-dump", "sdt").stdout.split() == [
        "sdt_shop:odd", "sdt_shop:order", "sdt_shop:step"]
    assert perf("probe", "--cache", "-l", "s*p").stdout.splitlines()[1:] == ["sdt_shop:step=step"]

    first = shutil.move(marked, "first")
    assert perf("list", "sdt").stdout == ""
    shutil.move(first, marked)
    Path("other").mkdir()
    shutil.copy(marked, "kept")
    perf("buildid-cache", "-a", shutil.move(own("-O2", source="marked.c"), "other"))
    shutil.move("kept", marked)
    assert "both" in perf("probe", "-D", "%order", status=255).stderr
    listed = f"sdt_shop:order@{Path(marked).resolve()}"
    assert listed in perf("list", "--raw-dump", "sdt").stdout.split()
    assert perf("probe", "-D", listed).stdout == expected


@pytest.mark.parametrize("probe, message", [
    ("%ordr", "did you mean 'order'"), ("sdt_other:order", "SDT event"),
    ("%order arg6", "it has 5"), ("%odd arg1", "cannot read")])
def test_mistakes(perf, marked, probe, message):
    assert message in perf("probe", "-x", marked, "-D", probe, status=255).stderr


def test_postgresql_is_listed_and_defined_as_by_upstream(perf, upstream, postgres):
    upstream("buildid-cache", "-a", postgres)
    assert perf("list", "sdt").stdout.split() == upstream("list", "sdt").stdout.split()
    assert set(perf("probe", "--cache", "-l").stdout.splitlines()) == set(
        upstream("probe", "--cache", "-l").stdout.splitlines())
    everything = perf("probe", "-D", "sdt_postgresql:*")
    assert everything.stderr == ""
    for name in ("query__start", "lock__wait__start", "lwlock__wait__start"):
        theirs = upstream("probe", "-D", f"sdt_postgresql:{name}").stdout.splitlines()
        assert theirs and all(line in everything.stdout for line in theirs)  # It drops constants.

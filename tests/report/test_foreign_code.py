"""annotate and probe go by the processor of the file, whatever the host."""
import os
import platform
import re
import shutil
import struct
from pathlib import Path

import pytest

from support.binaries import addresses, code_segment, recording_of, run
from support.listings import instructions
from support.perfdata import PID, Recording
from support.runner import ROOT

pytest_plugins = ["support.probe_fixtures"]

CROSS_OBJDUMP = "aarch64-linux-gnu-objdump"
SUM = """struct pair { long a, b; };
long sum(int left, struct pair *pair) { volatile long total = left + pair->b; return total; }
void _start(void) {}"""
not_on_arm64 = pytest.mark.skipif(platform.machine() == "aarch64", reason="arm64 is native here")


def link(source, *flags, target="aarch64"):
    run("clang", f"--target={target}-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld", "-g",
        source, *flags, "-o", "app")
    return Path("app").absolute()


@pytest.fixture
def app():
    return link(ROOT / "tests/programs/arm64-code.S")


@pytest.fixture
def sampled(app):
    recording_of(app, [addresses(app)["branches"] + 4]).write()


def only(*programs):
    """An environment whose PATH has nothing else."""
    os.mkdir("bin")
    for name in programs:
        os.symlink(shutil.which(name), f"bin/{name}")
    return {"PATH": os.path.abspath("bin")}


@pytest.mark.parametrize("objdump", [CROSS_OBJDUMP, "llvm-objdump"])
def test_an_objdump_for_the_file_is_found(perf, sampled, objdump):
    env = only("objdump", objdump)
    listed = instructions(perf("annotate", "branches", env=env).stdout)
    assert [each.text.split()[0] for each in listed] == (
        "b.ne cbz cbnz tbz tbnz b br braa bl blr blraa blraaz bic brk adr ret retaa".split())
    assert [each.counts for each in listed[:3]] == [[0], [100], [0]]
    arrows = perf("annotate", "--jump-arrows", "branches", env=env).stdout
    assert re.findall(r"`-+ +\w+: +(\w+)", arrows) == ["cbz", "cbnz", "tbz", "tbnz", "b"]


@not_on_arm64
def test_the_missing_objdump_is_named_with_its_package(perf, sampled):
    said = perf("annotate", env=only("objdump"), status=255).stderr
    assert f"'{CROSS_OBJDUMP}'" in said and "install binutils-aarch64-linux-gnu" in said
    said = perf("annotate", "--objdump", "objdump", status=255).stderr
    assert "'objdump' cannot decode" in said and "binutils-aarch64-linux-gnu" in said


def test_jitdump_code(perf):
    start, code = 0xFFFF00001000, struct.pack("<3I", 0xF1000400, 0x54FFFFE1, 0xD65F03C0)
    body = struct.pack("<IIQQQQ", PID, PID, start, start, len(code), 1) + b"count\0" + code
    Path(f"jit-{PID}.dump").write_bytes(struct.pack("<6IQQ", 0x4A695444, 1, 40, 183, 0, PID, 0, 0)
                                        + struct.pack("<IIQ", 0, 16 + len(body), 1) + body)
    data = Recording()
    data.mmap(f"/jit-{PID}.dump", 0x10000, 65536, time=1)
    data.mmap("//anon", start, 65536, time=1)
    data.sample(start + 4)
    data.write()
    text = perf("annotate", "--symfs", ".", "--jump-arrows", "count").stdout
    assert re.search(rf",-*> +{start:x}: +subs", text)
    assert re.search(rf"100.00 : `-+ +\w+: +b.ne +{start:#x} +// b.any", text)


def define(perf, probe, *options, status=0):
    """No objdump is needed."""
    done = perf("probe", *options, "-x", "./app", "-D", probe, status=status, env={"PATH": "/none"})
    return done.stderr if status else done.stdout


def offset_of(app, name):
    offset, address, _ = code_segment(app)
    return addresses(app)[name] - address + offset


def test_registers_as_typed(perf, app):
    assert define(perf, "first %x0 +8(%fp):u8 %x30 %lr %sp %pstate").split()[2:] == [
        "%x0", "+8(%x29):u8", "%x30", "%lr", "%sp", "%pstate"]
    for name in "di", "w0", "x31":
        said = define(perf, f"first %{name}", status=255)
        assert f"unknown register '%{name}'" in said and "%x0 to %x7" in said


@pytest.mark.parametrize("target, level, fetches", [
    ("aarch64", "-O2", ["left=%x0:s32", "b=+8(%x1):s64"]),
    ("aarch64", "-O0", ["left=+28(%sp):s32", "b=+8(+16(%sp)):s64"]),
    ("x86_64", "-O2", ["left=%di:s32", "b=+8(%si):s64"])])
def test_variables(perf, target, level, fetches):
    Path("sum.c").write_text(SUM)
    link("sum.c", level, target=target)
    assert define(perf, "sum left pair->b").split()[2:] == fetches


def test_instruction_starts(perf, app):
    assert define(perf, "branches+8").endswith(f":{offset_of(app, 'branches') + 8:#x}\n")
    for place in "branches+2", hex(offset_of(app, "branches") + 1):
        assert "inside an instruction" in define(perf, place, "-f", status=255)


@pytest.mark.parametrize("is_stripped", [False, True])
def test_return_probes(perf, app, is_stripped):
    start, signing = offset_of(app, "_start"), offset_of(app, "signing")
    if is_stripped:
        run("llvm-strip", app)
    assert define(perf, f"{signing:#x}%return").startswith("r:")
    for place in start, signing + 4, signing + 8:
        assert "a return probe would" in define(perf, f"{place:#x}%return", "-f", status=255)


def test_no_probe_goes_between_an_exclusive_load_and_its_store(perf, app):
    for offset in 4, 8:
        assert "exclusive load" in define(perf, f"increment+{offset}", "-f", status=255)
    for offset in 12, 16, 20, 24:
        assert define(perf, f"increment+{offset}").startswith("p:")


def test_an_ifunc_is_probed_at_each_choice(perf, app):
    assert re.findall(r":(0x\w+)", define(perf, "pick")) == [
        hex(offset_of(app, name)) for name in ("first", "third", "second")]


@not_on_arm64
def test_a_foreign_file_gets_no_breakpoint(probes, app):
    said = probes.run("probe", "-x", app, f"{probes.group}:first=first", status=255).stderr
    assert "a processor that this kernel cannot probe" in said


def test_a_kernel_that_lists_no_text_symbol(perf):
    """As on arm64 without CONFIG_KALLSYMS_ALL."""
    Path("kallsyms").write_text("ffff800080010000 T _stext\nffff800080010040 T vfs_read\n"
                                "ffff800080010080 T _etext\n")
    mount = 'mount --bind kallsyms /proc/kallsyms && exec "$@"'
    listed = ["unshare", "-m", "sh", "-c", mount, "sh"]
    if os.geteuid():
        pytest.skip("needs root for the mount")
    assert perf("probe", "-D", "vfs_read", prefix=listed).stdout == "p:probe/vfs_read _stext+64\n"
    perf("record", "-e", "cpu-clock", "-o", "perf.data", "true", prefix=listed)
    assert re.search(r"\[0xffff800080010000\(.*\[kernel.kallsyms\]_stext",
                     perf("script", "--show-mmap-events").stdout)

"""Holds our reader of call-frame information to libdw's, row by row, on files of every kind."""
import platform
import shutil
from pathlib import Path

import pytest

from support.binaries import run
from support.runner import BUILD

ONLY_DEBUG_FRAME = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs x86-64")
FUNCTIONS = """void use(void *p) { __asm__("" :: "r"(p)); }
void (*volatile call)(void *) = use;
""" + "".join(f"""long f{i}(long n) {{
    char fixed[{7 ** i}], varying[{"n" if i % 2 else 1}];
    if (n < 0) return 0;
    call(fixed); call(varying);
    return n * {i};
}}""" for i in range(8))


def assert_agrees(*paths):
    assert "[       OK ]" in run(BUILD / "tests/unit/test-eh-frame", *paths)


def sections(path):
    return run("readelf", "-SW", path).split()


@pytest.mark.parametrize("query", [
    ["-print-file-name=libstdc++.so.6"], ["-print-prog-name=cc1plus"],
    pytest.param(["-m32", "-print-file-name=libc.so.6"], marks=x86_only)], ids=str)
def test_the_toolchains_files(query):
    assert_agrees(run("g++", *query).strip())


@pytest.mark.parametrize("target", ["x86_64", "i386", "aarch64"])
@pytest.mark.parametrize("flags, present, absent", [
    (["-Wl,--eh-frame-hdr"], ".eh_frame_hdr", ".debug_frame"),
    (["-Wl,--no-eh-frame-hdr"], ".eh_frame", ".eh_frame_hdr"),
    (ONLY_DEBUG_FRAME, ".debug_frame", ".eh_frame"),
    ([*ONLY_DEBUG_FRAME, "-gdwarf64"], ".debug_frame", ".eh_frame")])
def test_each_table_of_each_processor(target, flags, present, absent):
    if target == "i386":
        flags = [flag.replace("-gdwarf64", "-gdwarf-2") for flag in flags]
    signing = ["-mbranch-protection=pac-ret+b-key"] if target == "aarch64" else []
    run("clang", f"--target={target}-linux-gnu", "-O2", "-g", "-nostdlib", "-static", *signing,
        "-fuse-ld=lld", "-fasynchronous-unwind-tables", *flags, "-Wl,-e,f0", "-xc", "-", "-o",
        "app", input=FUNCTIONS)
    assert present in sections("app") and absent not in sections("app")
    assert_agrees("app")


@pytest.mark.parametrize("compression", ["none", "zlib", "zlib-gnu", "zstd"])
def test_debug_frame_in_a_debug_file(program, compression):
    binary = program("stacks.c", *ONLY_DEBUG_FRAME)
    run("objcopy", "--only-keep-debug", f"--compress-debug-sections={compression}", binary, "debug")
    run("objcopy", "--strip-debug", "-R", ".eh_frame", "-R", ".eh_frame_hdr", binary, "app")
    assert_agrees("app", "debug")


@x86_only
def test_a_binary_rewritten_by_bolt(program):
    bolt = shutil.which("llvm-bolt-16") or pytest.skip("llvm-bolt-16 is not installed")
    Path("profile").write_text("no_lbr cpu-clock:\n1 hot 0 1000\n")
    original = program("stacks.c", "-O2", "-fno-reorder-blocks-and-partition", "-Wl,-q")
    run(bolt, original, "-o", "bolted", "-data", "profile", "--reorder-functions=hfsort")
    assert ".bolt.org.eh_frame" in sections("bolted")
    assert_agrees("bolted", original)
    # With a version that nobody reads, the index is of no use.
    listed = sections("bolted")
    contents = bytearray(Path("bolted").read_bytes())
    contents[int(listed[listed.index(".eh_frame_hdr") + 3], 16)] = 9
    Path("unindexed").write_bytes(contents)
    assert_agrees("unindexed", original)

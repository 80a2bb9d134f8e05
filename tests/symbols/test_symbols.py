"""Each source of names, with samples at addresses whose right names binutils gives."""
import gzip
import itertools
import lzma
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.binaries import addresses, build_id, names, recording_of, run, warnings
from support.hosts import x86_only
from support.perfdata import KERNEL, Recording
from support.reports import samples_by

LINKERS = ["bfd", "lld", "mold"]
LAYOUTS = {
    "pie": ["-pie"],
    "fixed": ["-no-pie", "-fno-pic"],
    "now": ["-Wl,-z,now"],
    "ibt": ["-fcf-protection", "-Wl,-z,ibtplt"],
    "static": ["-static"],
    "32-pie": ["-m32"],
    "32-fixed": ["-m32", "-no-pie", "-fno-pic"],
    "32-static": ["-m32", "-static"],
}


def sample_heavy(binary, path=None):
    recording_of(binary, [addresses(binary)["heavy"] + 1], path).write()


@pytest.fixture
def stripped(program, workdir):
    """app without symbols, app.debug with them, and a recording of one sample in heavy()."""
    sample_heavy(program("split.c"), workdir / "app")
    run("objcopy", "--only-keep-debug", program("split.c"), "app.debug")
    run("strip", "-o", "app", program("split.c"))
    return workdir / "app"


def by_build_id(root, binary):
    identity = build_id(binary)
    path = Path(root, "usr/lib/debug/.build-id", identity[:2], f"{identity[2:]}.debug")
    path.parent.mkdir(parents=True)
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("linker", LINKERS)
@x86_only
def test_functions_and_stubs(perf, program, linker, layout):
    flags = [flag.replace("ibtplt", "force-ibt") if linker == "lld" else flag
             for flag in LAYOUTS[layout]]
    binary = program("stubs.c", "-fno-builtin", f"-fuse-ld={linker}", "-Wl,--build-id", *flags)
    symbols = addresses(binary)
    listing = run("objdump", "--disassemble=main", binary)
    calls = re.findall(r"call +([0-9a-f]+) <(?!__x86)", listing)
    recording_of(binary, [symbols["main"], *(int(call, 16) for call in calls)]).write()
    found = {name.removeprefix("__") for name in names(perf)}
    suffix = "" if "static" in layout else "@plt"
    assert found - {"strtol", "strtoq", "strtoll", "strtoimax", "strtol@plt", "isoc23_strtol"} == {
        "main", "chosen_at_start@plt", f"abs{suffix}"}


def test_a_loop_through_the_plt_is_not_charged_to_init(perf, program):
    perf("record", "-o", "perf.data", program("stubs.c", "-fno-builtin"), 30_000_000)
    found = names(perf)
    assert found & {"abs@plt", "chosen_at_start@plt"} and "_init" not in found


def test_a_label_gives_way_to_the_function_around_it(perf, workdir):
    run("gcc", "-nostdlib", "-static", "-x", "assembler", "-o", "app", "-", input="""
        .globl _start; .type _start, @function
        _start: .skip 8; inside: .skip 8; .size _start, 16; after: .skip 8
        """)
    symbols = addresses("app")
    recording_of("app", [symbols["inside"] + 1, symbols["after"] + 1], workdir / "app").write()
    assert names(perf) == {"_start", "after"}


def test_dynsym_names_exported_functions_only(perf, program, workdir):
    binary = program("split.c", "-rdynamic")
    symbols = addresses(binary)
    recording_of(binary, [symbols["heavy"], symbols["spent_microseconds"]], workdir / "app").write()
    run("strip", "-o", "app", binary)
    assert names(perf) == {"heavy", "?"}


@pytest.mark.parametrize("mangled, shown", [
    ("_ZN3geo5ShapeIiE4areaEv", "geo::Shape<int>::area"),
    ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
    ("_ZN3app26_$LT$impl$u20$app..Row$GT$3len17h0123456789abcdefE", "app::<impl app::Row>::len"),
    ("_RNvCs1234_7mycrate3run", "mycrate::run"),
    ("_Zbroken", "_Zbroken"),
])
def test_demangling(perf, program, workdir, mangled, shown):
    sample_heavy(program("split.c"), workdir / "app")
    run("objcopy", "--redefine-sym", f"heavy={mangled}", program("split.c"), "app")
    assert names(perf) == {shown}
    assert names(perf, "perf.data", "--no-demangle") == {mangled}


@pytest.mark.parametrize("with_binary", [True, False])
@pytest.mark.parametrize("linker", LINKERS)
def test_debug_file_by_build_id(perf, program, linker, with_binary):
    binary = program("split.c", f"-fuse-ld={linker}", "-Wl,--build-id")
    symbols = addresses(binary)
    recording_of(binary, [symbols["heavy"], symbols["light"]], "/app").write()
    run("objcopy", "--only-keep-debug", binary, by_build_id("root", binary))
    if with_binary:
        run("strip", "-o", "root/app", binary)
    assert names(perf, "perf.data", "--symfs", "root") == {"heavy", "light"}


def test_debug_file_of_another_build_is_not_used(perf, program):
    sample_heavy(program("split.c"), "/app")
    shutil.copy(program("split.c", "-DHEAVY=other"), by_build_id("root", program("split.c")))
    run("strip", "-o", "root/app", program("split.c"))
    assert names(perf, "perf.data", "--symfs", "root") == {"?"}


@pytest.mark.parametrize("folder", [".", ".debug"])
def test_debuglink(perf, stripped, folder):
    run("objcopy", "--add-gnu-debuglink=app.debug", "app")
    os.renames("app.debug", f"{folder}/app.debug")
    assert names(perf) == {"heavy"}


def test_debuglink_without_a_build_id_goes_by_its_checksum(perf, program):
    binary = program("split.c", "-Wl,--build-id=none")
    sample_heavy(binary, "/app")
    run("objcopy", "--only-keep-debug", binary, "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", binary, "app")
    assert names(perf, "perf.data", "--symfs", ".") == {"heavy"}
    run("objcopy", "--redefine-sym", "heavy=other", "app.debug")
    assert names(perf, "perf.data", "--symfs", ".") == {"?"}


@pytest.mark.parametrize("whole", [True, False])
def test_minidebuginfo(perf, stripped, whole):
    run("strip", "--strip-debug", "app.debug")
    packed = lzma.compress(Path("app.debug").read_bytes())
    Path("mini.xz").write_bytes(packed if whole else packed[:len(packed) // 2])
    run("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "app")
    assert names(perf) == {"heavy" if whole else "?"}


def test_the_original_wins_over_a_stripped_copy_in_the_cache(perf, program, stripped):
    perf("buildid-cache", "--add", "app")
    assert names(perf) == {"?"}
    shutil.copy(program("split.c"), "app")
    assert names(perf) == {"heavy"}


def test_deleted_path_that_holds_the_same_build_again(perf, program):
    sample_heavy(program("split.c"), f"{program('split.c')} (deleted)")
    assert names(perf) == {"heavy"}


LOOPBACK_UP = """
import fcntl, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def private_network():
    """A prefix that runs a command where only loopback exists: debuginfod listens everywhere."""
    with subprocess.Popen(["unshare", "-r", "--net", sys.executable, "-c", LOOPBACK_UP],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("namespaces cannot be made here")
        yield ["nsenter", "--preserve-credentials", "--user", "--net", "-t", str(holder.pid)]


def test_debuginfod_supplies_debug_files_and_executables(perf, program, stripped, private_network):
    url, attempts = "http://127.0.0.1:8002", itertools.count()

    def client(*arguments):
        cache = stripped.parent / f"cache{next(attempts)}"
        return perf(*arguments, prefix=private_network,
                    env={"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": str(cache)})

    def wait_for(name):
        deadline = time.monotonic() + 60
        while names(client) != {name}:
            assert time.monotonic() < deadline
            time.sleep(0.1)

    os.renames("app.debug", "served/app.debug")
    shutil.copy("app", "served/app")
    server = subprocess.Popen([*private_network, "debuginfod", "-d", ":memory:", "-F", "served"],
                              env=perf.env, stderr=subprocess.DEVNULL)
    try:
        wait_for("heavy")
        # Only the executable can name a stub.
        stub = re.search(r"^(\w+) <strtol@plt>", run("objdump", "-d", "app"), re.M)[1]
        recording_of(program("split.c"), [int(stub, 16)], "/nowhere/app").write()
        wait_for("strtol@plt")
        assert not any("missing" in line for line in warnings(client))
    finally:
        server.kill()
        server.wait()
    unreachable, missing = warnings(client)
    assert f"cannot reach {url}" in unreachable and "/nowhere/app is missing" in missing


def test_a_missing_binary_gets_one_warning(perf, program):
    binary = program("split.c")
    symbols = addresses(binary)
    recording_of(binary, [symbols["heavy"], symbols["light"]], "/no/app").write()
    (warning,) = warnings(perf)
    assert "/no/app is missing" in warning and build_id(binary) in warning
    assert "perf buildid-cache --add" in warning


def test_hundreds_of_missing_binaries_stay_readable(perf):
    data = Recording()
    for index in range(1, 301):
        data.mmap(f"/no/lib{index}.so", index << 20, 4096, build_id=f"{index:040x}")
        data.sample(index << 20)
    data.write()
    lines = warnings(perf)
    assert len(lines) == 9 and "-v lists them all" in lines[-1]
    assert sum("is missing" in line for line in warnings(perf, "perf.data", "-v")) == 300


def test_another_machines_binary_without_a_build_id_is_not_guessed(perf, program):
    sample_heavy(program("split.c", "-Wl,--build-id=none"))
    assert names(perf) == {"?"} and "on another machine" in warnings(perf)[0]


@pytest.mark.parametrize("flags, vdso", [
    ([], "[vdso]"), pytest.param(["-m32"], "[vdso32]", marks=x86_only)])
def test_vdso(perf, program, workdir, flags, vdso):
    perf("record", "-o", "perf.data", program("split.c", *flags), 20)
    image = next((workdir / ".debug" / vdso).glob("*/vdso"))
    assert image.read_bytes()[4] == (1 if flags else 2)
    start = 0xF7000000 if flags else 0x7FFF00000000
    offset = re.search(r"^(\w+) T __vdso_time\b", run("nm", "-D", image), re.M)[1]
    data = Recording()
    for name in ("[vdso]", "[vdso32]"):
        for cached in (workdir / ".debug" / name).glob("*"):
            data.build_id(name, cached.name)
    data.mmap("[vdso]", start, 8192)
    data.sample(start + int(offset, 16))
    data.write()
    assert names(perf) == {"__vdso_time"} and set(samples_by(perf, "perf.data", "dso")) == {vdso}
    # As upstream lists it: the 64-bit one's build id, whatever the process.
    data.build_ids.clear()
    data.build_id("[vdso]", "ab" * 20)
    data.write()
    assert names(perf) == {"?"}


@pytest.fixture
def kernel_symbol():
    """The running kernel's _text and schedule()."""
    symbols = {name: int(address, 16) for address, name in re.findall(
        r"^(\w+) T (_text|schedule)$", Path("/proc/kallsyms").read_text(), re.M)}
    if not symbols.get("_text"):
        pytest.skip("/proc/kallsyms hides its addresses")
    return symbols


def test_kallsyms_only_of_the_recorded_kernel(perf, kernel_symbol, workdir):
    perf("record", "-o", "real.data", "true")
    (cached,) = (workdir / ".debug/[kernel.kallsyms]").iterdir()
    for identity, shift, expected in [
            (cached.name, 0, "schedule"), (cached.name, 2 << 20, "schedule"), ("cd" * 20, 0, "?")]:
        data = Recording()
        data.features["OSRELEASE"] = data.string(os.uname().release)
        data.event()
        data.build_id("[kernel.kallsyms]", identity, KERNEL)
        data.kernel_mmap(kernel_symbol["_text"] + shift, 64 << 20)
        data.sample(kernel_symbol["schedule"] + shift, cpumode=KERNEL)
        data.write()
        assert names(perf) == {expected}
    assert "cd" * 20 in warnings(perf)[0]


def zstd(contents):
    return subprocess.run(["zstd", "-c"], input=contents, capture_output=True, check=True).stdout


@pytest.mark.parametrize("suffix, compress", [
    ("", bytes), (".xz", lzma.compress), (".gz", gzip.compress), (".zst", zstd)])
def test_kernel_module(perf, workdir, suffix, compress):
    run("as", "-o", "code.o", input="""
        .text; .type usual, @function; usual: .skip 20; .size usual, 20
        .section .init.text, "ax"; .type setup, @function; setup: .skip 64; .size setup, 64
        .section .noinstr.text, "ax"; .balign 16
        .type rare, @function; rare: .skip 8; .size rare, 8
        """)
    run("ld", "-r", "--build-id", "-o", "built.ko", "code.o")
    module, start = workdir / f"some-name.ko{suffix}", 0xFFFFFFFFC0000000
    module.write_bytes(compress(Path("built.ko").read_bytes()))
    data = Recording()
    data.build_id(str(module), build_id("built.ko"), KERNEL)
    data.mmap(str(module), start, 4096, cpumode=KERNEL, version=1, pid=-1)
    for offset in (4, 32, 33):
        data.sample(start + offset, cpumode=KERNEL)
    data.write()
    assert samples_by(perf, "perf.data") == {"usual": 1, "rare": 2}
    assert samples_by(perf, "perf.data", "dso") == {"[some_name]": 3}

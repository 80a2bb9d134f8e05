"""Go programs have names, lines and whole stacks, stripped or not."""
import math
import os
import platform
import random
import re
import shutil
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support import go
from support.binaries import BASE, code_segment, recording_of, run
from support.perfdata import BASIC, CALLCHAIN, REGS_USER, STACK_USER, Recording
from support.reports import samples_by
from support.stacks import names, stacks_of
from support.symbolizer import chains_by_llvm, chains_by_perf, text_section

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="go is not installed")
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs x86-64")
PURE = {"CGO_ENABLED": "0"}
BUILDS = {
    "cgo": {},
    "cgo-s-w": {"link": "-s -w"},
    "pure": PURE,
    "pure-s-w": {"link": "-s -w", **PURE},
    "cgo-pie": {"flags": ["-buildmode=pie"]},
    # lld leaves pointers to their relocations.
    "lld-pie": {"flags": ["-buildmode=pie"], "link": "-extldflags=-fuse-ld=lld"},
    "arm64": {"GOARCH": "arm64", **PURE},
}
ROOTS = {"runtime.goexit", "runtime.mstart", "runtime.mcall", "runtime.morestack",
         "runtime.rt0_go", "runtime.sigtramp", "runtime.cgoSigtramp"}
TO_ROOT = ["main.main", "runtime.main", "runtime.goexit"]


@pytest.fixture(scope="session")
def shop(once):
    cache = once("go/cache", Path.mkdir)

    def get(build):
        options = dict(BUILDS[build])
        return once(f"go/{build}/shop",
                    lambda path: go.build_shop(path, cache, *options.pop("flags", []), **options))

    return get


def stripped(binary, command="strip"):
    run(*command.split(), binary, "-o", "stripped")
    return Path("stripped").absolute()


def record(perf, mode, *command):
    return perf("record", "-o", "perf.data", "-N", "-e", "cpu-clock:u", "-F", 4000,
                "--call-graph", mode, "--", *command).stderr


def plain(name):
    """A symbol table has a suffix on functions in assembly, and Go's own table has none."""
    return name.removesuffix(".abi0")


def recorded_stacks(perf):
    return [list(map(plain, names(stack)))
            for stack in stacks_of(perf, "perf.data", "--no-inline")]


def callers(stacks, function):
    """Of the stacks that do not say that they were cut."""
    found = [tuple(stack[stack.index(function) + 1:]) for stack in stacks
             if function in stack and stack[-1] != "[truncated]"]
    assert len(found) > 20
    return Counter(found)


def shares_through(stacks, function, between=()):
    """How many of the stacks have each right list of callers, and how many have another."""
    found = callers(stacks, function)
    big, small = (found.pop((*between, name, *TO_ROOT), 0) for name in ("main.big", "main.small"))
    return big, small, sum(found.values())


@x86_only
@pytest.mark.parametrize("build", ["cgo", "cgo-s-w", "lld-pie"])
def test_a_known_split_with_known_callers(perf, shop, build):
    binary = stripped(shop(build)) if build == "lld-pie" else shop(build)
    said = record(perf, "auto", binary, 400, "compute", "allocate", "clock", "c")
    stacks = recorded_stacks(perf)
    assert "incomplete" not in said + perf("report").stderr
    assert sum(stack[-1] in ROOTS for stack in stacks) >= 0.99 * len(stacks)
    into_c = ["runtime.cgocall", "main._Cfunc_enter_c", "main.callC"]
    counts = [shares_through(stacks, "main.spin", ["main.compute"]),
              shares_through(stacks, "main.allocate"), shares_through(stacks, "main.readClock"),
              shares_through([stack for stack in stacks if "main.callC" in stack],
                             "runtime.asmcgocall", into_c)]
    big, small, other = map(sum, zip(*counts))
    assert other == 0
    # Samples and turns are both drawn by chance: four standard deviations of the two together.
    deviation = math.sqrt(0.75 * 0.25 * (1 / (big + small) + 1 / 800))
    assert abs(big / (big + small) - 0.75) < 4 * deviation
    if build == "cgo":
        assert {(each[0], each[-5]) for each in callers(stacks, "grind")} == {
            ("enter_c", "main.callC")}


@x86_only
def test_callers_across_systemstack(perf, shop):
    record(perf, "auto", shop("pure-s-w"), 1500, "allocate")
    stacks = [stack for stack in recorded_stacks(perf) if "runtime.systemstack" in stack[1:]]
    assert len(stacks) > 20 and {stack[-1] for stack in stacks} <= ROOTS
    # A closure that runs there is named after its caller, which frame pointers may skip.
    steps = [stack[stack.index("runtime.systemstack") - 1:][:3] for stack in stacks]
    in_heap = [step[2] for step in steps if step[0] == "runtime.(*mheap).alloc.func1"]
    in_collector = [step[2] for step in steps if step[0].startswith("runtime.gcBgMarkWorker.func")]
    assert set(in_heap) == {"runtime.(*mheap).alloc"}
    assert set(in_collector) == {"runtime.gcBgMarkWorker"}


@x86_only
def test_a_callback_from_c_has_its_go_callers(perf, shop):
    record(perf, "auto", shop("cgo-s-w"), 300, "callback")
    for chain in callers(recorded_stacks(perf), "main.spin"):
        assert "main._Cfunc_call_back" in chain and list(chain[-3:]) == TO_ROOT


@x86_only
@pytest.mark.parametrize("mode, work, advice", [
    ("dwarf", "c", "Go's runtime had left the goroutine's stack.*--call-graph auto"),
    ("auto", "overwrite", "C code has overwritten the frame pointer.*CGO_CFLAGS"),
    ("auto", "deep", "raise kernel.perf_event_max_stack")])
def test_a_stack_without_its_goroutine_is_marked(perf, shop, mode, work, advice):
    if Path("/proc/sys/kernel/perf_event_max_stack").read_text() != "127\n" and work == "deep":
        pytest.skip("the kernel's depth limit is not the usual one")
    record(perf, mode, shop("cgo"), 500, work)
    stacks = recorded_stacks(perf)
    switched = [stack for stack in stacks
                if {"runtime.asmcgocall", "time.now"} & set(stack[1:]) and stack[-1] not in ROOTS]
    assert len(switched) > len(stacks) / 3
    assert {stack[-1] for stack in switched} == {"[truncated]"}
    said, = (line for line in perf("report").stderr.splitlines() if "incomplete" in line)
    assert re.search(advice, said) and " -f" not in said


@x86_only
@pytest.mark.parametrize("command, is_seen", [
    (["env", "A=1", "./shop", "500", "c"], True), (["sh", "-c", "true&&./shop 500 c"], True),
    (["./start"], True), (["sh", "-c", "./s?op 500 c"], False)], ids=str)
def test_go_is_seen_behind_other_commands(perf, shop, command, is_seen):
    """Other programs are spared the kernel's walk. Go that comes as a surprise says so."""
    os.symlink(shop("cgo"), "shop")
    Path("start").write_text("#!/usr/bin/env bash\n./shop 500 c")
    os.chmod("start", 0o755)
    said = record(perf, "auto", *command)
    roots = {stack[-1] for stack in recorded_stacks(perf) if stack[0] == "grind"}
    assert roots == {"runtime.goexit" if is_seen else "[truncated]"}
    assert ("record the Go program itself" in said) != is_seen


@x86_only
def test_a_running_program(perf, shop):
    with subprocess.Popen([shop("cgo"), "1000000", "c"]) as running:
        try:
            perf("record", "-o", "perf.data", "-N", "-e", "cpu-clock:u", "--call-graph", "auto",
                 "-p", running.pid, "--", "sleep", 0.3)
        finally:
            running.kill()
    assert {chain[-1] for chain in callers(recorded_stacks(perf), "grind")} == {"runtime.goexit"}


@x86_only
@pytest.mark.parametrize("build", ["pure", "pure-s-w"])
def test_frame_pointers_are_doubted_only_where_a_caller_is_missing(perf, shop, build):
    record(perf, "fp", shop(build), 300, "deep")
    assert not re.search("frame pointers|without a frame", perf("report").stderr)
    record(perf, "fp", shop(build), 500, "compute")
    assert not any("main.compute" in chain for chain in callers(recorded_stacks(perf), "main.spin"))
    assert re.search(r"functions without a frame in shop.*--call-graph auto",
                     perf("report").stderr)


def comparable(chain):
    """Go's DWARF lacks what is inlined into a wrapper, and its table may lack type arguments."""
    if chain[-1][1] == "<autogenerated>:1":
        chain = [(chain[-1][0], chain[0][1])]
    return [(re.sub(r"\[.*\]", "[]", plain(name)).replace("·", "."), line) for name, line in chain]


# llvm-strip garbles the names of the sections that Go's linker has made.
@pytest.mark.parametrize("build, command", [
    ("pure", "strip"), ("pure", "strip --strip-debug"), ("pure", "llvm-strip"), ("cgo", "strip"),
    ("cgo", "strip --strip-debug --discard-all"), ("cgo-pie", "strip"), ("lld-pie", "strip"),
    ("arm64", "llvm-strip")])
def test_the_table_says_what_dwarf_says(perf, shop, build, command):
    binary = stripped(shop(build), command)
    offset, address, _ = code_segment(binary)
    functions = re.findall(r"^(\w+) (\w+) [tT] (?:runtime|main|time|os|strconv)\.",
                           run("llvm-nm", "-S", shop(build)), re.M)
    chosen = random.Random(1).sample([int(start, 16) + at for start, size in functions
                                      for at in range(0, int(size, 16), 4)], 3000)
    theirs = chains_by_llvm(shop(build), chosen)
    ours = chains_by_perf(perf, binary, [at - address + offset for at in chosen])
    assert sum(len(chain) > 2 for chain in theirs) > 50
    # The DWARF of some versions has no lines for a few generated functions.
    known = [(hex(at), their, our) for at, their, our in zip(chosen, theirs, ours)
             if their and not their[0][1].endswith(":0")]
    assert len(known) > 0.99 * len(chosen)
    assert [each for each in known if comparable(each[1]) != comparable(each[2])] == []


def test_the_views_of_a_stripped_program(perf, shop):
    source = (go.ROOT / "tests/programs/shop/main.go").read_text().splitlines()
    text = "return x*6364136223846793005 + x>>29"
    line = f"main.go:{[each.strip() for each in source].index(text) + 1}"
    record(perf, "auto", shop("pure"), 300, "compute")
    os.rename("perf.data", "full.data")
    record(perf, "auto", shop("pure-s-w"), 300, "compute")
    assert not perf("report").stderr
    assert samples_by(perf, "perf.data", "srcline").most_common(1)[0][0] == line
    assert re.search(r"^ +\d+\.\d+% +[-+]\d+\.\d+% .* main.spin$",
                     perf("diff", "full.data", "perf.data").stdout, re.M)
    assert "main.compute;main.spin;main.twice;main.mix" in perf(
        "export", "--format", "folded", "--inline", "-o", "-").stdout.replace("_[i]", "")
    listing = perf("annotate", "--stdio", "main.spin").stdout
    assert text in listing and "inlined into main.twice" in listing and "int3" not in listing
    assert "<main.spin+0x" in listing


def arm64_frames(binary):
    """For each function: the size of its frame, its instructions, and where each call returns."""
    frames = {}
    for name, body in re.findall(r"^\w+ <(.*)>:\n((?:.+\n)+)",
                                 run("llvm-objdump", "-d", "--no-show-raw-insn", binary), re.M):
        size = re.search(r"str\tx30, \[sp, #-(\w+)\]!", body)
        frames[plain(name)] = (int(size[1], 0) if size else 0, [
            (int(at, 16), text) for at, text in re.findall(r"^ *(\w+):\s+(.*)", body, re.M)])
    return frames


def test_arm64_stacks(perf, shop):
    """Every instruction of a function with a frame, and a leaf under it, as the CPU has them."""
    frames = arm64_frames(shop("arm64"))

    def after_call(function, pattern):
        return BASE + 4 + next(at for at, text in frames[function][1] if re.search(pattern, text))

    top, stack = 0x7F0000001000, bytearray(0x400)
    pointer, frame_pointer = top + len(stack) - 64, 0
    link = BASE + frames["runtime.goexit"][1][1][0]

    def save(address, value):
        struct.pack_into("<Q", stack, address - top, value)

    for function, call in ("main.main", "<main.big>"), ("main.big", "^blr"):
        pointer -= frames[function][0]
        save(pointer, link)
        save(pointer - 8, frame_pointer)
        frame_pointer, link = pointer - 8, after_call(function, call)
    data = recording_of(stripped(shop("arm64"), "llvm-strip"), [])
    data.events.clear()
    mapped, data.records = data.records, []
    data.event("cpu-clock", sample_type=BASIC | CALLCHAIN | REGS_USER | STACK_USER,
               sample_regs_user=(1 << 33) - 1, sample_stack_user=len(stack))
    data.records = mapped
    data.features["ARCH"] = data.string("aarch64")

    def sample(at):
        data.sample(BASE + at, registers=[0] * 29 + [frame_pointer, link, pointer, BASE + at],
                    stack=bytes(stack[pointer - top:]))

    size, instructions = frames["main.compute"]
    expected, outer = [], ["main.compute", "main.big", "main.main", "runtime.goexit"]
    callers_frame_pointer, callers_link = frame_pointer, link
    for at, text in instructions:
        sample(at)
        expected.append(outer)
        if text.startswith("str\tx30"):
            pointer -= size
            save(pointer, link)
        elif text.startswith("stur\tx29"):
            save(pointer - 8, frame_pointer)
        elif text.startswith("sub\tx29"):
            frame_pointer = pointer - 8
        elif "<main.spin>" in text:
            link = BASE + at + 4
            sample(frames["main.spin"][1][3][0])
            expected.append(["main.spin", *outer])
        elif text.startswith(("ldp\tx29", "ldur\tx29", "ldr\tx30", "add\tsp")):
            frame_pointer = callers_frame_pointer if "x29" in text else frame_pointer
            link = callers_link if "x30" in text else link
            pointer += size if text.startswith(("ldr", "add")) else 0
        elif text == "ret":
            break
    data.write()
    assert len(expected) > 10 and recorded_stacks(perf) == expected


def small_places(perf, contents):
    Path("app").write_bytes(contents)
    offset = text_section("app")[1]
    return chains_by_perf(perf, Path("app").absolute(), [offset + at for at in go.PLACES])


@pytest.mark.parametrize("link", ["-static", "-static-pie"])
@pytest.mark.parametrize("version", go.LAYOUTS)
def test_each_layout(perf, version, link):
    assert small_places(perf, go.small_binary(go.LAYOUTS[version], link)) == [*go.PLACES.values()]
    assert not perf("report", "-i", "addresses.data").stderr


@pytest.mark.parametrize("magic, old, new, reason", [
    (0xFFFFFFF2, b"", b"", "its format 0xfffffff2 is unknown"),
    (0xFFFFFFFA, b"", b"", "it is from a Go before 1.18"),
    (0xFFFFFFF1, b"\1\x08\2", b"\1\x08\1", "it disagrees with the runtime's description of it"),
    (0xFFFFFFF1, b"\1\x08\2", b"\1\x07\2", "its header is damaged"),
    (0x12345678, b"", b"", "it is not where known versions of Go put it")])
def test_a_table_that_fails_a_check_gives_addresses(perf, magic, old, new, reason):
    Path("app").write_bytes(go.small_binary(go.Layout(magic, 40)).replace(old, new))
    recording_of(Path("app").absolute(), [text_section("app")[0] + 2] * 50).write()
    done = perf("report")
    assert "main.outer" not in done.stdout
    said, = done.stderr.splitlines()
    assert said.endswith(f"/app, so its samples are shown as addresses: {reason}")


def test_inlined_calls_in_an_unknown_place_are_left_out(perf):
    assert small_places(perf, go.small_binary(go.Layout(0xFFFFFFF1, 42))) == [
        [(chain[-1][0], chain[0][1])] for chain in go.PLACES.values()]
    said, = perf("report", "-i", "addresses.data").stderr.splitlines()
    assert "so inlined functions are not shown" in said


@pytest.mark.parametrize("version", ["1.18", "1.20"])
def test_damaged_tables_do_no_harm(perf, version):
    sound, dice = go.small_binary(go.LAYOUTS[version]), random.Random(version)
    Path("app").write_bytes(sound)
    offset = text_section("app")[1]
    table, _, calls = go.small_table(go.LAYOUTS[version].magic)
    first, module = sound.index(calls + table), sound.rindex(struct.pack("<QQ", 3, 3)) - 17 * 8
    places = [*range(first, first + len(calls + table)), *range(module, module + 44 * 8, 4)]
    data = Recording()
    data.event("cpu-clock", sample_type=BASIC | CALLCHAIN | REGS_USER | STACK_USER,
               sample_regs_user=0b111000000, sample_stack_user=64)
    for number in range(400):
        damaged, start = bytearray(sound), BASE + (number << 16)
        for place in dice.sample(places, dice.randint(1, 4)):
            damaged[place] = dice.choice([0, 1, 0x7F, 0x80, 0xFF, dice.randrange(256)])
        build_id = f"{number:04x}{go.BUILD_ID[4:]}"
        Path(f"app{number}").write_bytes(
            damaged.replace(bytes.fromhex(go.BUILD_ID), bytes.fromhex(build_id)))
        data.mmap(os.path.abspath(f"app{number}"), start, len(sound), build_id=build_id)
        for at in range(start + offset, start + offset + len(go.CODE), 6):
            data.sample(at, registers=[0x7008, 0x7000, at], stack=data.words([at + 7] * 8))
    data.write()
    found = Counter(stack[0].name for stack in stacks_of(perf, "perf.data", "-F", "+srcline"))
    assert min(found[name] for name in ("main.outer", "lib.inner", "[unknown]")) > 100

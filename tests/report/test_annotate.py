"""perf annotate as text: checked against the source, binutils, llvm-symbolizer and upstream."""
import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support.binaries import BASE, addresses, build_id, recording_of, run
from support.hosts import x86_only
from support.listings import (SOURCE, addresses_of, instructions, known_recording, line_of,
                              sampled)
from support.perfdata import KERNEL, PID, SOFTWARE, Recording
from support.runner import ROOT

INLINED = ROOT / "tests/programs/inlined.cc"

pytestmark = x86_only


@pytest.fixture
def binary(program):
    return program("annotated.c")


def build(source="app.c", *flags):
    run("gcc", "-O1", "-g", source, "-o", "app", *flags)
    return Path("app").absolute()


@pytest.mark.parametrize("flags", [("-pie", "-fPIE"), ("-no-pie",), ("-fuse-ld=lld",)])
def test_known_hot_line_of_a_real_run(perf, program, flags):
    perf("record", "-o", "perf.data", "-g", "-e", "cpu-clock:u", program("annotated.c", *flags),
         200)
    done = perf("annotate", "-l", "divide")
    share, line = re.search(r"^ +([\d.]+) annotated.c:(\d+)$", done.stdout, re.M).groups()
    assert int(line) == line_of("the hot line") and float(share) > 60
    listed = instructions(done.stdout)
    assert max(listed).line == line_of("the hot line")
    assert sum(each.counts[0] for each in listed) == pytest.approx(100, abs=0.3)
    assert "after the slow one" in done.stderr


@pytest.mark.parametrize("options, counts", [
    ((), [60, 30, 10]), (("-n",), [6, 3, 1]), (("--show-total-period",), [6000, 3000, 1000]),
    (("--percent-type", "global-hits"), [40, 20, 6.67]),
    (("--objdump", "llvm-objdump"), [60, 30, 10])])
def test_exact_counts(perf, binary, options, counts):
    places = known_recording(binary)
    assert sampled(perf("annotate", *options, "divide").stdout) == {
        place: [count] for place, count in zip(places, counts)}


def test_periods_weigh_unless_hits_are_asked_for(perf, binary):
    first, second = addresses_of(binary, "divide")[:2]
    data = recording_of(binary, [first])
    data.sample(BASE + second, period=3000)
    data.write()
    assert sampled(perf("annotate").stdout) == {first: [25], second: [75]}
    assert sampled(perf("annotate", "--percent-type=local-hits").stdout) == {first: [50],
                                                                             second: [50]}


def test_every_numbered_line_is_that_line_of_the_file(perf, binary):
    known_recording(binary)
    shown = re.findall(r"^ + : (\d+) +(.*)$", perf("annotate").stdout, re.M)
    lines = SOURCE.read_text().splitlines()
    assert len(shown) > 10
    assert shown == [(number, lines[int(number) - 1].strip().expandtabs())
                     for number, _ in shown]


def test_functions_come_hottest_first_and_can_be_limited(perf, binary):
    known_recording(binary)
    assert re.findall(r"<(\w+)>:", perf("annotate").stdout) == ["divide", "helper"]
    assert re.findall(r"<(\w+)>:", perf("annotate", "--percent-limit", "50%").stdout) == ["divide"]
    assert "no function has 90%" in perf("annotate", "--percent-limit", 90, status=255).stderr
    assert "pass the filters" in perf("annotate", "-d", "other", status=255).stderr


@pytest.mark.parametrize("options", [
    (), ("-n",), ("--show-total-period",), ("-l",), ("-l", "-P"), ("--no-source",),
    ("-M", "intel"), ("--asm-raw",), ("--stdio-color", "always"), ("--stdio-color", "-n")])
def test_same_text_as_upstream_but_for_line_numbers(perf, upstream, binary, options):
    def text(tool):
        printed = tool("annotate", "--stdio", *options, "divide").stdout
        return re.sub(r"^( + :) [\d ]{4} ", r"\1 ", printed, flags=re.M).splitlines()

    known_recording(binary)
    assert text(perf) == text(upstream)


def test_events_of_a_group_side_by_side(perf, binary):
    first, second = addresses_of(binary, "divide")[:2]
    data = recording_of(binary, [first])
    faults = data.event("page-faults", type=SOFTWARE, config=2)
    data.sample(BASE + second, event=faults)
    data.write()
    assert perf("annotate").stdout.count("Source code & Disassembly") == 2
    assert sampled(perf("annotate", "--group").stdout) == {first: [100, 0], second: [0, 100]}


def test_inlined_functions_are_named_with_their_calls(perf, program):
    binary = program("inlined.cc", "-O2")
    recording_of(binary, [addresses(binary)["_Z9outermostl"]]).write()
    hot, middle, outer = (line_of(f"the {what}", INLINED)
                          for what in ("hot line", "middle call", "outer call"))
    for name in "outermost", "outermost(long)", "_Z9outermostl", " outermost ":
        listed = instructions(perf("annotate", name).stdout)
        assert {each.function for each in listed if each.line == hot} == {
            f"innermost():  inlined.cc, inlined into middle at inlined.cc:{middle}, "
            f"into outermost at inlined.cc:{outer}"}
    flat = instructions(perf("annotate", "--no-inline").stdout)
    assert {b.line for a, b in zip(listed, flat) if a.line == hot} == {outer}
    assert "inside its caller" in perf("annotate", "middle", status=255).stderr


def test_lines_of_deeply_inlined_code_agree_with_llvm_symbolizer(perf, program):
    binary = program("inlined.cc", "-O2")
    recording_of(binary, [addresses(binary)["_Z14use_containersi"]]).write()
    listed = instructions(perf("annotate").stdout)
    answers = run("llvm-symbolizer", "-e", binary, "-f=none",
                  input="".join(f"{each.address:#x}\n" for each in listed)).split("\n\n")
    assert len(listed) > 300
    assert any(each.function.startswith("std::vector<>::emplace_back<>():") for each in listed)
    for each, answer in zip(listed, answers):
        calls = [Path(place).name.rsplit(":", 1)[0] for place in answer.splitlines()[1:]]
        assert re.findall(r" at (\S+:\d+)", each.function) == calls
        assert each.line == int(answer.splitlines()[0].split(":")[1])


def test_template_is_named_without_its_arguments(perf, program):
    binary = program("inlined.cc", "-O2")
    loops = [address for name, address in addresses(binary).items() if "__introsort_loop" in name]
    recording_of(binary, loops).write()
    for name in "std::__introsort_loop", "std::__introsort_loop<>":
        assert list(sampled(perf("annotate", name).stdout)) == loops
    assert perf("annotate", "introsort", status=255).stderr.endswith("'std::__introsort_loop'\n")


def test_jump_arrows_join_a_loop(perf, binary):
    known_recording(binary)
    text = perf("annotate", "--jump-arrows", "divide").stdout
    target = re.search(r"`-+ +\w+: +jne +(\w+)", text)[1]
    assert re.search(rf",-*> +{target}:", text)


def test_unknown_name_gets_the_nearest(perf, binary):
    known_recording(binary)
    for typed in "divdie", "DIVIDE", "ivi":
        done = perf("annotate", typed, status=255)
        assert done.stdout == "" and "the nearest names are 'divide'" in done.stderr
    assert "the hottest are 'divide', 'helper'" in perf("annotate", "zzz", status=255).stderr


def test_missing_and_failing_objdump(perf, binary):
    known_recording(binary)
    missing = perf("annotate", env={"PATH": "/nonexistent"}, status=255).stderr
    assert "cannot run 'objdump'" in missing and "binutils" in missing
    assert "false failed" in perf("annotate", "--objdump", "false", status=255).stderr
    assert "no instructions" in perf("annotate", "--objdump", "true", status=255).stderr
    perf("annotate", "--objdump", "objdump; touch ran", status=255)
    perf("annotate", "-M", "intel; touch ran", status=None)
    assert not Path("ran").exists()


def test_moved_and_changed_source(perf):
    Path("src").mkdir()
    shutil.copy(SOURCE, "src/app.c")
    known_recording(build("src/app.c"))
    Path("elsewhere").mkdir()
    assert "the hot line" in perf("annotate", "-i", "../perf.data", cwd="elsewhere").stdout
    os.rename("src", "moved")
    done = perf("annotate", "divide")
    assert f" app.c:{line_of('the hot line')}\n" in done.stdout
    assert done.stderr.count(f"cannot read the source file {os.getcwd()}/src/app.c") == 1
    moved = ("annotate", "--prefix", "moved", "--prefix-strip", len(Path.cwd().parts))
    done = perf(*moved)
    assert "the hot line" in done.stdout and "warning" not in done.stderr
    os.utime("moved/app.c", (2**32, 2**32))
    assert "is newer than app" in perf(*moved).stderr
    Path("moved/app.c").write_text("int shortened;\n")
    assert "app.c has no line" in perf(*moved).stderr


def test_source_of_a_build_with_relative_paths(perf):
    Path("pkg/lib").mkdir(parents=True)
    shutil.copy(SOURCE, "pkg/lib/app.c")
    run("gcc", "-O1", "-g", f"-fdebug-prefix-map={os.getcwd()}/pkg=.", "app.c", "-o", "../../app",
        cwd="pkg/lib")
    known_recording(Path("app").absolute())
    assert "the hot line" in perf("annotate", "--prefix", "pkg").stdout


def test_rebuilt_program_is_shown_as_it_ran(perf):
    shutil.copy(SOURCE, "app.c")
    perf("record", "-o", "perf.data", "-e", "cpu-clock:u", build(), 100)
    before = perf("annotate", "divide").stdout
    build("app.c", "-O0")
    assert perf("annotate", "divide").stdout == before


def test_source_and_names_stay_text(perf):
    name = "-a $(touch ran) \x1b[31m.c"
    Path(name).write_bytes(b"\xef\xbb\xbf" + SOURCE.read_bytes().replace(b"\n", b"\r\n").replace(
        b"the hot line", b"\x1b]0;%s%n\x07 \xe9 \xc3\xa9"))
    known_recording(build(f"./{name}").rename(Path("a 'b' $(touch ran)").absolute()))
    done = perf("annotate", "-l", "divide")
    assert "/* \\x1b]0;%s%n\\x07 \\xe9 é */\n" in done.stdout
    assert f"\\x1b[31m.c:{line_of('the hot line')}\n" in done.stdout
    assert not re.search("[\x1b\x07\r]", done.stdout + done.stderr) and not Path("ran").exists()


def test_without_debug_information(perf, program):
    first, _, _ = known_recording(program("annotated.c", "-g0"))
    done = perf("annotate")
    assert sampled(done.stdout)[first] == [60]
    assert done.stderr.count("annotated has no debug information") == 1


def test_stripped_binary_with_a_debug_file_names_its_targets(perf, binary):
    run("objcopy", "--only-keep-debug", binary, "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", binary, "app")
    recording_of(Path("app").absolute(), addresses_of(binary, "divide")[:1]).write()
    text = perf("annotate").stdout
    assert re.search(r"call +\w+ <helper>\n", text) and re.search(r"jne +\w+ <divide\+0x", text)
    assert " <divide>:\n" in text and "the hot line" in text


def test_sample_inside_an_instruction_is_kept_and_reported(perf, binary):
    division = addresses_of(binary, "divide", "div")[0]
    recording_of(binary, [division + 1]).write()
    done = perf("annotate")
    assert sampled(done.stdout) == {division: [100]}
    assert "1 samples of divide are not at the start" in done.stderr


def test_kernel_without_vmlinux(perf, binary):
    Path("kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000100 T schedule\n"
                                "ffffffff81000200 T _etext\n")
    data = recording_of(binary, addresses_of(binary, "divide")[:1])
    data.kernel_mmap()
    data.sample(0xFFFFFFFF81000110, cpumode=KERNEL)
    data.write()
    command = ("annotate", "--kallsyms", "kallsyms")
    assert "vmlinux" in perf(*command, "schedule", status=255).stderr
    done = perf(*command)
    assert "<divide>:" in done.stdout and "cannot annotate schedule" in done.stderr
    assert "schedule" not in perf(*command, "--skip-missing").stderr


def test_relocated_kernel_with_its_vmlinux(perf):
    linked, loaded = 0xFFFFFFFF81000000, 0xFFFFFFFF9A000000
    run("gcc", "-O1", "-g", "-static", "-nostdlib", "-fno-pie", "-mcmodel=kernel", SOURCE, "-o",
        "vmlinux", f"-Wl,-Ttext={linked:#x},--defsym=_text=helper,-e,main",
        "-Wl,--unresolved-symbols=ignore-all")
    division = addresses_of("vmlinux", "divide", "div")[0]
    data = Recording()
    data.kernel_mmap(loaded)
    data.sample(division - linked + loaded, cpumode=KERNEL)
    data.write()
    hottest = max(instructions(perf("annotate", "-k", "vmlinux").stdout))
    assert (hottest.counts, hottest.address, hottest.line) == (
        [100], division, line_of("the hot line"))


def test_compressed_kernel_module(perf):
    start = 0xFFFFFFFFC0000000
    run("gcc", "-O2", "-c", SOURCE, "-o", "plain.o")
    run("ld", "-r", "--build-id", "plain.o", "-o", "sums.ko")
    division, identity = addresses_of("sums.ko", "divide", "div")[0], build_id("sums.ko")
    run("gzip", "sums.ko")
    data = Recording()
    data.kernel_mmap()
    data.mmap(os.path.abspath("sums.ko.gz"), start, 4096, cpumode=KERNEL, build_id=identity, pid=-1)
    data.sample(start + division, cpumode=KERNEL)
    data.write()
    hottest = max(instructions(perf("annotate", "divide").stdout))
    assert (hottest.counts, hottest.address, hottest.text[:3]) == ([100], division, "div")


def test_jitdump_code(perf):
    start, code = 0x7F0000001000, bytes.fromhex("48ffcf75fbc3")
    body = struct.pack("<IIQQQQ", PID, PID, start, start, len(code), 1) + b"count\0" + code
    Path(f"jit-{PID}.dump").write_bytes(struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
                                        + struct.pack("<IIQ", 0, 16 + len(body), 1) + body)
    data = Recording()
    data.mmap(f"/jit-{PID}.dump", 0x1000, 4096, time=1)
    data.mmap("//anon", start, 4096, time=1)
    data.sample(start + 3)
    data.write()
    listed = instructions(perf("annotate", "--symfs", ".", "count").stdout)
    assert [(each.counts, each.text.split()) for each in listed] == [
        ([0], ["dec", "%rdi"]), ([100], ["jne", hex(start)]), ([0], ["ret"])]


def test_settings(perf, binary):
    first, _, _ = known_recording(binary)
    Path(".perfconfig").write_text("[annotate]\ndisassembler_style = intel\nhide_src_code = true\n"
                                   "show_nr_samples = true\n")
    text = perf("annotate").stdout
    assert "QWORD PTR" in text and "the hot line" not in text and sampled(text)[first] == [6]


@pytest.mark.parametrize("options, cause", [
    (("a", "b"), "only one function"), (("--percent-type", "local"), "local-period"),
    (("--prefix-strip", 1), "needs --prefix"), (("--stdio2", "-l"), "stdio2")])
def test_bad_command_lines(perf, options, cause):
    assert cause in perf("annotate", *options, status=129).stderr


def compact_instructions(text):
    """All that precedes the mnemonic, that, and the target; upstream rewrites other operands."""
    found = re.findall(r"^([ \d.]{7}[ \da-f:]{5}([ ↑↓→←]) [a-z]+) *(\S*)", text, re.M)
    return [(start, mark != " " and operand) for start, mark, operand in found]


def test_compact_text_reads_as_upstreams(perf, upstream, binary):
    known_recording(binary)
    ours, theirs = (tool("annotate", "--stdio2", "--no-source", "divide").stdout
                    for tool in (perf, upstream))
    assert len(compact_instructions(ours)) == len(addresses_of(binary, "divide"))
    assert compact_instructions(ours) == compact_instructions(theirs)
    assert re.findall(r"^ +(\d+\.\d\d) ", ours, re.M) == ["60.00", "30.00", "10.00"]
    assert ours.startswith("Samples: 10  of event ")
    assert re.search(rf"^ +{re.search(r'↑ jne +([0-9a-f]+)$', ours, re.M)[1]}: ", ours, re.M)


def test_empty_events_of_a_group_can_be_left_out(perf, binary):
    first, second = addresses_of(binary, "divide")[:2]
    data = Recording()
    events = [data.event(name, config=config) for config, name in enumerate(["aa", "bb", "cc"])]
    data.group(events[0], 3)
    recording_of(binary, [], data=data)
    for place, event in (first, events[1]), (second, events[2]):
        data.sample(BASE + place, event=event)
    data.write()
    assert sampled(perf("annotate").stdout) == {first: [0, 100, 0], second: [0, 0, 100]}
    text = perf("annotate", "--skip-empty", "--percent-limit", 50, "--percent-type",
                "global-period").stdout
    assert sampled(text) == {first: [100, 0], second: [0, 100]} and "{ bb, cc }" in text

"""The commands that read a sysprof stream, on synthetic ones whose every stack is known."""
import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import examples
from support import sysprof_writer as sw
from support.exports import READERS, Pprof, read_folded
from support.sysprof_writer import (Stream, bare_example, bare_stream, builtin, encode, frames_of,
                                    host_of, lua, marked_example, marked_stream)
from support.terminal import in_terminal

MS = 1_000_000
MARKED = {"main;app.lua:0;app.lua:10": 5, "main;app.lua:0;app.lua:10;math.sin;[luajit]": 2,
          "main;app.lua:0;app.lua:20;app.lua:22 [trace 3]": 3,
          "main;app.lua:0;[truncated];[luajit-vm]": 1}


def without_comm(stacks):
    return {";".join(names[1:]): weight for names, weight in stacks.items()}


def folded(perf, stream, *options):
    done = perf("export", "--format", "folded", "-i", stream.write(), *options, text=False)
    return without_comm(read_folded(done.stdout))


def counts(perf, key, *options, **run):
    text = perf("report", "--no-children", "-g", "none", "-q", "-F", f"sample,{key}", *options,
                **run).stdout
    return {name: int(count) for count, name in re.findall(r"^ *(\d+) +(.*\S)", text, re.M)}


def test_a_weight_is_for_one_sample(perf):
    stream = marked_stream().finished_sample("LFUNC", "la0 n400110", 1)
    stream.marker(f"weight {70 * MS:x}").finished_sample("LFUNC", "la1 la0 n400110", 2)
    assert folded(perf, stream) == {"main;app.lua:0": 10 * MS, "main;app.lua:0;app.lua:10": 80 * MS}


def short(stack):
    for name, line in sw.FUNCTIONS.items():
        stack = stack.replace(f"app.lua:{line}", name)
    return stack.replace(";", " ")


@pytest.mark.parametrize("lua_stack, host, expected", [
    pytest.param("top f", "main lua_pcall lj_BC_ADDVV", "main lua_pcall top f", id="plain"),
    pytest.param("top f", "main lua_pcall lj_BC_ADDVV lj_vm_foldarith",
                 "main lua_pcall top f lj_vm_foldarith", id="a helper of the VM"),
    pytest.param("top pcall f xpcall g pcall h", "main lua_pcall lj_BC_ADDVV",
                 "main lua_pcall top pcall f xpcall g pcall h", id="pcall stays in the VM"),
    pytest.param("top each", "main lua_pcall lj_BC_FUNCC each malloc",
                 "main lua_pcall top each malloc", id="a C function in both"),
    pytest.param("top each", "main lua_pcall lj_BC_FUNCC malloc", "main lua_pcall top each malloc",
                 id="a C function that made a tail call"),
    pytest.param("top each f each g",
                 "main lua_pcall lj_BC_FUNCC each lua_pcall lj_BC_FUNCC each lua_pcall lj_BC_ADDVV",
                 "main lua_pcall top each lua_pcall f each lua_pcall g", id="nested lua_pcall"),
    pytest.param("top each helper", "main lua_pcall lj_BC_FUNCC each lj_BC_FUNCC helper",
                 "main lua_pcall top each helper", id="C calls C through Lua"),
    pytest.param("top table.sort f", "main lua_pcall lj_BC_FUNCC lj_cf_table_sort lj_BC_ADDVV",
                 "main lua_pcall top table.sort lj_cf_table_sort f", id="a comparator"),
    pytest.param("f g", "main lua_pcall lj_ff_coroutine_resume lj_BC_ADDVV",
                 "main lua_pcall lj_ff_coroutine_resume f g", id="a coroutine"),
    pytest.param("top load", "main lua_pcall lj_BC_FUNCC lua_loadx lj_vm_cpcall cpparser",
                 "main lua_pcall top load lua_loadx lj_vm_cpcall cpparser", id="the parser"),
    pytest.param("top each", "main lua_pcall lj_BC_FUNCC each lua_call lj_BC_ADDVV",
                 "main lua_pcall top each lua_call lj_BC_ADDVV", id="entering the VM"),
    pytest.param("top each f", "lua_call lj_BC_ADDVV", "top each lua_call f", id="a cut host"),
    pytest.param("top f math.sin", "helper", "top f math.sin helper", id="mode L"),
    pytest.param("top f", "", "top f", id="no host stack"),
    pytest.param("top f", "main lua_pcall malloc", "main lua_pcall top f malloc", id="stripped"),
    pytest.param("top each f", "main lua_pcall each lua_pcall",
                 "main lua_pcall top each lua_pcall f", id="stripped and nested"),
    pytest.param("top each f", "main lua_pcall each malloc", "main lua_pcall top each f malloc",
                 id="stripped, and lua_call hidden"),
    pytest.param("top table.sort f", "main lua_pcall malloc",
                 "main lua_pcall top table.sort f malloc", id="stripped, with a comparator"),
])
def test_lua_frames_go_in_place_once(perf, lua_stack, host, expected):
    stream = bare_stream().sample("LFUNC", frames_of(lua_stack), host_of(host))
    assert [short(stack) for stack in folded(perf, stream)] == [expected]


def test_no_mix_of_stacks_drops_repeats_or_reorders_a_frame(perf):
    chance = random.Random(1)
    stream, wanted = bare_stream(), []
    for _ in range(2000):
        lua_stack = chance.choices([*sw.FUNCTIONS, *sw.BUILTINS, "each", "helper"],
                                   k=chance.randint(1, 9))
        host = chance.choices(["main", "lua_pcall", "lua_loadx", "each", "helper", "malloc",
                               *chance.choice([[], ["lj_BC_FUNCC"] * 3])], k=chance.randint(0, 9))
        stream.sample("LFUNC", frames_of(" ".join(lua_stack)), host_of(" ".join(host)))
        wanted.append((lua_stack, [name for name in host if name != "lj_BC_FUNCC"]))
    lines = perf("script", "--json", "-i", stream.write()).stdout.splitlines()
    assert len(lines) == len(wanted)
    for line, (lua_stack, host) in zip(lines, wanted):
        shown = [short(frame["symbol"]) for frame in reversed(json.loads(line)["stack"])]
        for part, shared in (lua_stack, host), (host, lua_stack):
            own = set(part) - {"each", "helper"}
            assert [name for name in shown if name in own] == [n for n in part if n in own]
            for name in "each", "helper":
                assert part.count(name) <= shown.count(name) <= (part + shared).count(name)


def test_a_bare_stream_counts_samples(perf):
    stacks = folded(perf, bare_example())
    source, = (stack for stack in stacks if "string" in stack)
    assert re.fullmatch(r'\[string "local x = 1\.\.\." #[0-9a-f]{8}\]:0;math.sin;late', source)
    assert stacks == {"main;lua_pcall;app.lua:0;pcall;app.lua:10": 4, source: 1,
                      "main;lua_pcall;app.lua:0;each": 3, "app.lua:10;app.lua:12 [trace 1]": 2,
                      "main;lua_pcall;lj_BC_ADDVV;lj_gc_step": 1}


@pytest.mark.parametrize("form", READERS)
def test_every_export_has_the_finished_stacks_in_cpu_time(perf, form):
    perf("export", "--format", form, "-i", marked_example().write(), "-o", "out")
    stacks = without_comm(READERS[form](Path("out").read_bytes()))
    total = sum(stacks.values())
    assert {stack: 11 * weight / total for stack, weight in stacks.items()} == pytest.approx(MARKED)
    assert form not in ("folded", "pprof") or total == 110 * MS


def test_pprof_has_the_source_of_lua_functions(perf):
    perf("export", "--format", "pprof", "-i", marked_example().write(), "-o", "out")
    profile = Pprof(Path("out").read_bytes())
    files = {profile.text(each, 2): profile.text(each, 4) for each in profile.functions}
    assert files["app.lua:10"] == files["app.lua:22 [trace 3]"] == "app.lua"


def test_report_has_children_binaries_and_lines(perf):
    path = marked_example().write()
    done = perf("report", "-i", path, "-g", "none")
    assert "Event count (approx.): 110000000" in done.stdout and done.stderr == ""
    assert re.search(r"63.64% +45.45% +my lua +\[lua\] +\[\.\] app.lua:10$", done.stdout, re.M)
    assert counts(perf, "dso", "-i", path) == {"[lua]": 5, "[lua-trace]": 3, "luajit": 3}
    assert counts(perf, "srcline", "-i", path, "-d", "[lua-trace]") == {"app.lua:22": 3}
    assert counts(perf, "pid", "-i", path) == {"1235:my lua": 11}


def test_all_ten_states_sort_and_print(perf):
    stream = bare_stream()
    for count, state in enumerate(sw.STATES[:-1], 1):
        stream.sample(state, frames_of("f"), host_of("main"), count)
    path = stream.trace_sample(1, 0, 0, 10).write()
    wanted = {state: count for count, state in enumerate(sw.STATES, 1)}
    in_order = [state for state, count in wanted.items() for _ in range(count)]
    assert counts(perf, "vmstate", "-i", path) == wanted
    assert perf("script", "-F", "vmstate", "-i", path).stdout.split() == in_order
    assert re.findall(r"^lua +1 sysprof-samples: +(\w+)$", perf("script", "-i", path).stdout,
                      re.M) == in_order
    assert [json.loads(line)["vmstate"] for line in
            perf("script", "--json", "-i", path).stdout.splitlines()] == in_order
    assert re.search(r"18.18% +\+0.00% +TRACE", perf("diff", "-s", "vmstate", path, path).stdout)


@pytest.mark.parametrize("arguments", [
    "report -s vmstate", "report -F overhead,vmstate", "script -F +vmstate",
    "diff -s vmstate sysprof.bin perf.data"])
def test_a_recording_without_states_says_so(perf, arguments):
    Path("perf.data").write_bytes(examples.two_events().file_bytes())
    bare_example().write()
    done = perf(*arguments.split(), status=None)
    assert done.returncode and not done.stdout
    assert "vmstate" in done.stderr and "only a profile from misc.sysprof" in done.stderr


def test_a_redefinition_counts_from_its_point_on(perf):
    stream = Stream().trace(7, 0xa0, 2).prototype(0xa0, "@old.lua", 1).native(0x1000, "first")
    stream.trace_sample(7, 0xa0, 1).sample("LFUNC", [lua(0xa0, 1)], [0x1020], 2)
    stream.prototype(0xa0, "@new.lua", 1).trace(7, 0xa0, 5).native(0x1010, "second")
    stream.trace_sample(7, 0, 0, 3).sample("LFUNC", [lua(0xa0, 1)], [0x1020], 4)
    stream.prototype(0xb0, "@old.lua", 1).native(0x1010, "third")
    stream.sample("LFUNC", [lua(0xb0, 1)], [0x1020], 5).sample("LFUNC", [lua(0xb0, 1)], [0x1008], 6)
    stream.trace_sample(7, 0xb0, 1, 7).trace_sample(8, 0, 0, 8)
    assert folded(perf, stream) == {
        "old.lua:1;old.lua:2 [trace 7]": 1, "old.lua:1;first": 8, "new.lua:1;second": 4,
        "new.lua:1;new.lua:5 [trace 7]": 3, "old.lua:1;third": 5,
        "old.lua:1;old.lua:1 [trace 7]": 7, "[trace 8]": 8}


def test_a_finished_stack_means_what_its_symbols_mean_at_the_time(perf):
    stream = marked_stream(1).trace(1, 0xa1, 11)
    for change in (lambda: None, lambda: stream.prototype(0xa1, "@b.lua", 2),
                   lambda: stream.trace(1, 0xa0, 3), lambda: stream.marker("builtin 5 pairs")):
        change()
        stream.finished_sample("TRACE", "t1 b5 la1", 2)
    assert folded(perf, stream) == {
        "app.lua:10;builtin#5;app.lua:11 [trace 1]": 2, "b.lua:2;builtin#5;b.lua:11 [trace 1]": 2,
        "b.lua:2;builtin#5;app.lua:3 [trace 1]": 2, "b.lua:2;pairs;app.lua:3 [trace 1]": 2}


def test_an_object_replaces_the_one_before_with_its_symbols(perf):
    stream = marked_stream(1).finished_sample("CFUNC", "n400110")
    stream.marker("object 400000 500000 400000 - /lib/new.so")
    stream.finished_sample("CFUNC", "n400110", 2)
    stream.native(0x400100, "_ZN4shop3buyEi").finished_sample("CFUNC", "n400110", 3)
    stream.native(0x400300, "new.so`lua_cpcall").finished_sample("CFUNC", "n400310", 4)
    assert folded(perf, stream) == {"main": 1, "[new.so]": 2, "shop::buy": 3, "lua_cpcall": 4}


def test_the_file_of_an_object_names_what_the_stream_does_not(perf, program):
    shutil.copy(program("split.c", "-Wl,--build-id=0x0123456789abcdef"), "app")
    main = int(re.search(r"(\w+) T main", subprocess.getoutput("nm app"))[1], 16)
    for build_id, name in ("0123456789abcdef", "main"), ("ff" * 8, "[app]"), ("-", "[app]"):
        stream = marked_stream(1).marker(f"object 700000 800000 700000 {build_id} {Path.cwd()}/app")
        stream.native(0x700000, "[app]").finished_sample("CFUNC", f"n{0x700004 + main:x} la0")
        assert folded(perf, stream) == {f"app.lua:0;{name}": 1}


def test_built_ins_have_the_names_that_are_certain(perf):
    stream = bare_stream().sample("FFUNC", [builtin(89)]).sample("FFUNC", [builtin(150)], count=2)
    assert folded(perf, stream) == {"string.format": 1, "builtin#150": 2}
    stream = marked_stream(1).marker("builtin 59 utf8.len").finished_sample("FFUNC", "b59 b14")
    assert folded(perf, stream) == {"builtin#20;utf8.len": 1}


def test_an_address_far_from_any_symbol_has_no_name(perf):
    stream = bare_stream().sample("GC", host=[0x7f0000000000, 0x10, 2**64 - 1])
    assert folded(perf, stream.sample("INTERP", count=3)) == {
        "[unknown];[native];[native]": 1, "[unknown]": 3}


def test_an_undefined_prototype_is_shown_by_address(perf):
    stream = Stream().sample("LFUNC", [lua(0xbad0, 4)], count=2).finished_sample("GC", "lbad0", 3)
    done = perf("export", "--format", "folded", "-i", stream.write())
    assert done.stdout.endswith(" 0\nlua;[Lua function 0xbad0] 3\nlua;[Lua function 0xbad0]:4 2\n")
    assert "5 samples have Lua functions that the stream does not define" in done.stderr


@pytest.mark.parametrize("chunk, shown", [
    ("=stdin", "stdin:1"), ("@dir/ü b.lua", "dir/ü b.lua:1"), ("@_Z1fv", "_Z1fv:1"),
    ("return 1", '[string "return 1"]:1'), ("", '[string ""]:1'),
    ("\n  f(); g()\r\nh()", '[string "f(); g()..." #HASH]:1'),
    ("é" * 2_000_000, f'[string "{"é" * 20}..." #HASH]:1'),
    ("@" + "d/" * 9000, f"{'d/' * 512}... #HASH:1"),
    (b"@\x1b[2J\n\0\xff</script>", r"\x1b[2J\x0a\x00\xff</script>:1"),
], ids=range(9))
def test_a_chunk_name_stays_one_line_of_text(perf, chunk, shown):
    stream = Stream().prototype(1, chunk, 1).sample("LFUNC", [lua(1, 1)])
    stack, = folded(perf, stream)
    assert re.sub("#[0-9a-f]{8}", "#HASH", stack) == shown.replace(";", r"\x3b")
    name = stack.replace(r"\x3b", ";")
    assert counts(perf, "sym", "-i", "sysprof.bin", encoding="utf-8") == {f"[.] {name}": 1}
    sample = json.loads(perf("script", "--json", "-i", "sysprof.bin", text=False).stdout)
    assert sample["location"]["symbol"] == name
    perf("flamegraph", "-i", "sysprof.bin", "-o", "out.html")
    assert "xff</script>" not in Path("out.html").read_text()


def test_sources_that_start_alike_stay_apart(perf):
    stream = Stream().prototype(1, "-- made\nreturn 1", 0).prototype(2, "-- made\nreturn 2", 0)
    stream.sample("LFUNC", [lua(1, 0)]).sample("LFUNC", [lua(2, 0)], count=2)
    assert sorted(folded(perf, stream).values()) == [1, 2]


def test_incomplete_stacks_are_marked_and_counted(perf):
    stream = marked_stream(1).finished_sample("LFUNC", "la1 x3", 10)
    stream.finished_sample("LFUNC", "la1 x2 la0", 29).finished_sample("LFUNC", "la1 la0", 60)
    stream.finished_sample("LFUNC", " ".join(["la2"] * 20_000))
    assert folded(perf, stream)[";".join(["[truncated]"] + ["app.lua:20"] * 8000)] == 1
    warnings = perf("report", "-i", "sysprof.bin", "-g", "none").stderr
    assert "11% of the stacks are incomplete: they reach sysprof's depth limit" in warnings
    assert "29% of the stacks are incomplete: sysprof could not unwind" in warnings


def test_a_pipe_reads_as_the_file_does(perf):
    stream = bare_example().prototype(7, "x" * 600_000, 0)
    stream.sample("LFUNC", [lua(7, 0)], host_of("main lua_pcall lj_BC_ADDVV"), 40_000)
    from_file = perf("script", "-i", stream.write(), text=False).stdout
    assert from_file.count(b"sysprof-samples") == 40_011
    assert perf("script", "-i", "-", input=stream.bytes(), text=False).stdout == from_file


@pytest.mark.parametrize("example", [bare_example, marked_example])
def test_a_cut_keeps_the_whole_samples(perf, example):
    stream = example()
    start = len(stream.heading())
    whole = perf("script", "--json", "-i", stream.write()).stdout.splitlines()
    for size in [*range(0, len(stream.events), 5), len(stream.events)]:
        kept = sum(end <= size for end in stream.event_ends)
        Path("cut").write_bytes(stream.bytes()[:start + size])
        done = perf("script", "--json", "-i", "cut")
        assert done.stdout.splitlines() == whole[:kept]
        assert re.search(f"cut off at offset \\d+.* kept {kept} whole samples", done.stderr)
    for size in 4, 7, 20, start - 7, start - 1:
        Path("cut").write_bytes(stream.bytes()[:size])
        assert f"cut off at offset {size}, before" in perf("report", "-i", "cut", status=255).stderr


@pytest.mark.parametrize("last", [b"", b"\0", b"\1", b"\x09", b"\1\1\x85"])
def test_zeroes_left_by_a_crash_are_no_samples(perf, last):
    stream = bare_example()
    Path("cut").write_bytes(stream.bytes()[:-1] + last + bytes(4096))
    done = perf("script", "--json", "-i", "cut")
    assert len(done.stdout.splitlines()) == 11
    assert f"cut off at offset {len(stream.bytes()) - 1}," in done.stderr


@pytest.mark.parametrize("bad, at, cause", [
    (b"\x0d", 0, "no record starts with the byte 0x0d"),
    (b"\1\4\1\x80\0", 1, "no Lua frame starts with the byte 0x04"),
    (b"\4" + b"\xff" * 10 + b"\0", 10, "a number has more than 64 bits"),
    (b"\x09\0\1\1", 0, "no trace has the number 0"),
    (encode(11, 1, 2**40), 2, "no name is 1099511627776 bytes long"),
    (b"\x80", 1, "more bytes follow the end of the events"),
    (b"\4" + b"\1" * (2**20 + 2), 0, "a stack has more than the limit of 1048576 frames"),
    *((encode(11, sw.MARKER_ADDRESS, f"perf:{text}"), 0, "a malformed marker") for text in (
        "stack q1", "stack l", "stack la0\0", "object 2 1 0 - /a", "object 1 2 0 abc /a",
        "builtin 5", "function 99 f", "interval 0", "weight 0", "process 1", "vm 1")),
], ids=range(18))
def test_damage_is_an_error_with_its_offset(perf, bad, at, cause):
    good = bare_example().bytes()[:-1]
    Path("bad").write_bytes(good + bad + b"\x80")
    done = perf("report", "-i", "bad", status=255)
    assert f"bad: damaged at offset {len(good) + at}: {cause}" in done.stderr and not done.stdout


@pytest.mark.parametrize("contents, message", [
    (b"ljs\2\0\0\0\x80ljp\2\0\0\0\x80", "symbol table at offset 0 has version 2, and only 3"),
    (b"ljs\3\0\0\0\x80ljp\1\0\0\0\x80", "event section at offset 8 has version 1, and only 2"),
    (b"ljs\3\0\0\0\x80ljm\2\0\0\0\x80", "from memprof"),
    (b"ljs\3\0\0\0\x80xyz\2\0\0\0\x80", "offset 8: the event section does not start there"),
    (b"ljs\3\0\0\0\3", "offset 7: no symbol starts with the byte 0x03"),
    (b"ljs is a text", "not a perf.data file"),
], ids=range(6))
def test_another_format_is_named(perf, contents, message):
    Path("other").write_bytes(contents)
    assert message in perf("report", "-i", "other", status=255).stderr


def test_the_smallest_stream_has_no_samples(perf):
    path = Stream().marker("newer kind").write()
    assert "has no samples" in perf("report", "-i", path).stderr
    assert perf("script", "-i", "-", input=Stream().bytes(), text=False).stdout == b""


@pytest.mark.parametrize("arguments", [
    "annotate -i", "inject -b -o out -i", "archive", "data repair -o out -i", "buildid-list -i",
    "buildid-cache -M"])
def test_other_commands_refuse_it(perf, arguments):
    done = perf(*arguments.split(), marked_example().write(), status=None)
    assert done.returncode and "sysprof.bin is a Lua profile from sysprof" in done.stderr
    assert [path.name for path in Path().iterdir()] == ["sysprof.bin"]


def test_a_stream_is_offered_and_never_overwritten(perf):
    stream = marked_example()
    path = stream.write()
    assert "-i sysprof.bin" in perf("report", status=None).stderr
    assert perf("export", "--format", "folded", "-i", path, "-o", path, status=None).returncode
    assert Path(path).read_bytes() == stream.bytes()


def write_runs(folder, slow_samples):
    for run in range(5):
        trace = 1 + run + slow_samples
        stream = marked_stream().finished_sample("LFUNC", "la1 la0 n400110", 300 + run)
        stream.trace(trace, 0xa2, 22).finished_sample("TRACE", f"t{trace:x} la2 la0 n400110",
                                                      slow_samples - run)
        stream.write(f"{folder}/{run}.bin")


def test_runs_are_compared_whatever_their_trace_numbers(perf):
    write_runs("old", 100)
    write_runs("same", 101)
    write_runs("new", 300)
    assert re.search(r"25.00% +\+25.00% +\[lua-trace\] +\[\.\] app.lua:22 \[trace\]$",
                     perf("diff", "old/0.bin", "new/0.bin").stdout, re.M)
    perf("diff", "--check", "old", "same")
    assert "app.lua:22 [trace]" in perf("diff", "--check", "old", "new", status=1).stdout
    perf("flamegraph", "--diff", "old", "-i", "new", "-o", "out.svg")
    assert set(re.findall(r"\[trace[^]]*\]", Path("out.svg").read_text())) == {"[trace]"}
    Path("new/4.bin").write_bytes(Path("new/4.bin").read_bytes()[:-1])
    assert "new/4.bin is not whole" in perf("diff", "--check", "old", "new", status=None).stderr


def test_functions_have_names_on_request_and_then_pair_when_lines_move(perf):
    def moved_by(lines):
        stream = marked_stream(1).prototype(0xa1, "@app.lua", 10 + lines).trace(1, 0xa1, 12 + lines)
        stream.marker("function a1 M.\x1bsum").finished_sample("LFUNC", "la1 la0", 1 + lines)
        return stream.finished_sample("TRACE", "t1 la1 la0")

    assert folded(perf, moved_by(0).prototype(0xa1, "@b.lua", 1).finished_sample("GC", "la1"),
                  "--lua-names") == {
        r"app.lua:0;M.\x1bsum app.lua:10": 1, "b.lua:1": 1,
        r"app.lua:0;M.\x1bsum app.lua:10;M.\x1bsum app.lua:12 [trace 1]": 1}
    text = perf("diff", "--lua-names", moved_by(0).write("old"), moved_by(2).write("new")).stdout
    assert re.findall(r"(\S+%) +(\S+%) .*sum (.*)", text) == [
        ("50.00%", "+25.00%", "app.lua"), ("50.00%", "-25.00%", "app.lua [trace]")]


def test_a_flame_has_the_file_without_its_folders(perf):
    stream = Stream().prototype(1, "@/srv/app/cart.lua", 7).sample("LFUNC", [lua(1, 7)])
    perf("flamegraph", "-i", stream.write(), "-o", "out.svg")
    picture = Path("out.svg").read_text()
    assert ">cart.lua:7</text>" in picture and "<title>/srv/app/cart.lua:7" in picture


def test_the_browser_shows_it_and_has_no_code_to_annotate(perf):
    with in_terminal(perf, "report", "--no-children", "-i", marked_example().write()) as terminal:
        terminal.wait_for(r"^Samples: 11 of event 'sysprof-clock'", r"45.45% .* app.lua:10$")
        terminal.press("a")
        terminal.wait_for("it is Lua code")

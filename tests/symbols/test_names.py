"""Never another function's name: layouts, labels, folded code, overloads and other languages."""
import os
import re
import shutil
from pathlib import Path

import pytest

from support.binaries import BASE, addresses, build_id, code_segment, names, recording_of, run
from support.binaries import warnings
from support.perfdata import (BASIC, CALLCHAIN, CONTEXT_GUEST_KERNEL, CONTEXT_USER, GUEST_KERNEL,
                              Recording)
from support.reports import samples_by

TWO_FUNCTIONS = """
void hot(void) { __asm__(".skip 64"); }
void never_called(void) { __asm__(".skip 8192"); }
int main(void) { return 0; }
"""
OVERLOADS = """
volatile int sink;
void work(int) { sink = 1; }
void work(bool) { sink = 2; }
void alone(int) { sink = 3; }
template <class T> void each(T) { sink = 4; }
template void each(int); template void each(char);
struct Box { Box(); Box(int); int get(); int get() const; int only(long); };
Box::Box() { sink = 5; }
Box::Box(int) { sink = 6; }
int Box::get() { return 7; }
int Box::get() const { return 8; }
int Box::only(long) { return 9; }
int main() {}
"""


def build(source, *flags, compiler="gcc", output="app"):
    language = "c++" if compiler.endswith("++") else "c"
    run(compiler, "-x", language, "-", "-Wl,--build-id", "-o", output, *flags, input=source)
    return Path(output).resolve()


def assemble(source):
    run("gcc", "-nostdlib", "-static", "-x", "assembler", "-o", "app", "-",
        input=".globl _start; _start: .skip 16\n" + source)
    return Path("app").resolve()


def function(name, size=16):
    return f'.type "{name}", @function; "{name}": .skip {size}; .size "{name}", {size}\n'


def folded_stacks(perf, *options):
    lines = perf("export", "--format", "folded", "-i", "perf.data", *options).stdout.splitlines()
    return {line.rsplit(" ", 1)[0].split(";", 1)[1]: int(line.split()[-1]) for line in lines}


def with_stacks(binary, link_addresses):
    data = Recording()
    data.event(sample_type=BASIC | CALLCHAIN)
    offset, address, size = code_segment(binary)
    data.comm("app")
    data.mmap(str(binary), BASE + address, size, offset, build_id=build_id(binary))
    for link_address in link_addresses:
        data.sample(BASE + link_address, callchain=[CONTEXT_USER, BASE + link_address])
    return data


@pytest.mark.parametrize("base", [0, BASE])
@pytest.mark.parametrize("ran, cached", [("patched", "app"), ("app", "patched")])
def test_a_copy_with_the_code_elsewhere_in_the_file(perf, monkeypatch, ran, cached, base):
    monkeypatch.setattr("support.binaries.BASE", base)
    shutil.copy(build(TWO_FUNCTIONS, "-no-pie"), "patched")
    run("patchelf", "--set-rpath", "a/long/prefix" * 4, "patched")
    assert code_segment("app")[0] != code_segment("patched")[0]
    perf("buildid-cache", "--add", cached)
    symbols = addresses(ran)
    recording_of(ran, [symbols["hot"], symbols["main"]], "/gone").write()
    assert names(perf) == {"hot", "main"}


def test_a_cached_twin_with_other_names(perf):
    twin = build(TWO_FUNCTIONS.replace("hot", "not"), output="twin")
    binary = build(TWO_FUNCTIONS)
    assert build_id(twin) == build_id(binary)
    perf("buildid-cache", "--add", twin)
    recording_of(binary, [addresses(binary)["hot"]]).write()
    assert names(perf) == {"hot"}


def test_a_file_without_an_id_that_is_written_over_under_its_old_date(perf):
    binary = build(TWO_FUNCTIONS, "-Wl,--build-id=none")
    other = build(TWO_FUNCTIONS.replace("hot", "not"), "-Wl,--build-id=none", output="other")
    data = recording_of(binary, [addresses(binary)["hot"]])
    data.features["HOSTNAME"] = data.string(os.uname().nodename)
    data.events[0].attr["use_clockid"] = 1
    data.write()
    assert names(perf) == {"hot"}
    binary.write_bytes(other.read_bytes())
    os.utime(binary, (0, 0))
    assert names(perf) == {"?"} and "has changed" in warnings(perf)[0]


def test_two_layouts_at_one_path(perf):
    binary = build(TWO_FUNCTIONS, "-no-pie")
    offset, address, _ = code_segment(binary)
    data = Recording()
    for pid, shift in ((1, 0), (2, 4096)):
        data.mmap(str(binary), address, 3 * 4096, offset + shift, build_id=build_id(binary),
                  pid=pid)
        data.sample(addresses(binary)["hot"], pid=pid)
    data.write()
    assert samples_by(perf, "perf.data") == {"hot": 2}


def test_a_layout_that_cannot_be_matched_names_nothing(perf):
    binary = build(TWO_FUNCTIONS)
    data = Recording()
    data.mmap(str(binary), BASE + 4096, 5 * 4096, 2 * 4096, build_id=build_id(binary))
    data.sample(BASE + 4096 + 300)
    data.write()
    assert names(perf) == {"?"} and "laid out differently" in warnings(perf)[0]


def test_labels_give_way_to_a_function(perf):
    binary = assemble(
        function("first") + ".globl module_code_begin; module_code_begin: .set at_first, first\n"
        + ".type hot, @function; hot:\n" + "".join(f"step{i}: .skip 2\n" for i in range(100))
        + ".size hot, 200")
    hot = addresses(binary)["hot"]
    recording_of(binary, [hot, hot + 199]).write()
    assert samples_by(perf, "perf.data") == {"hot": 2}


def test_a_label_does_not_name_its_stripped_neighbour(perf):
    binary = build("""
        extern volatile int sink __attribute__((visibility("hidden")));
        volatile int sink;
        void fill(int n) { while (n--) sink = n; }
        __attribute__((used)) static void neighbour(void) { sink = 1; }
        __asm__(".size fill, 0");
        """, "-shared", "-fPIC", "-fno-toplevel-reorder")
    at = addresses(binary)
    run("strip", binary)
    recording_of(binary, range(at["fill"], at["neighbour"] + 8)).write()
    assert samples_by(perf, "perf.data")["fill"] == at["neighbour"] - at["fill"]


def test_an_alias_names_only_its_own_size(perf):
    binary = assemble(".globl a_short_entry; .type a_short_entry, @function; a_short_entry:\n"
                      ".size a_short_entry, 4\n" + function("whole"))
    whole = addresses(binary)["whole"]
    recording_of(binary, [whole, whole + 4, whole + 15]).write()
    assert samples_by(perf, "perf.data") == {"a_short_entry": 1, "whole": 2}


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
@pytest.mark.parametrize("linker", ["lld", "gold"])
def test_folded_functions_show_all_their_names(perf, linker, compiler):
    binary = build("""
        volatile int sink;
        __attribute__((noipa)) void never_called(void) { sink = 7; }
        __attribute__((noipa)) void hot(void) { sink = 7; }
        int main(int count, char **words) { count > 5 ? never_called() : hot(); }
        """, "-O1", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all", compiler=compiler)
    (address,) = (address for name, address in addresses(binary).items() if "hot" in name)
    recording_of(binary, [address]).write()
    assert names(perf) == names(perf, "perf.data", "-S", "hot") == {"never_called (or hot)"}


def test_many_folded_names_are_counted_and_deliberate_aliases_are_not(perf):
    def aliases(*words):
        return "".join(f".type {word}, @function; .size {word}, 16; {word}:\n"
                       for word in words) + ".skip 16\n"

    binary = assemble(aliases("longest", "e", "d", "c", "b", "a") + aliases("__libc_free", "free")
                      + aliases("_ZN3BoxC1Ev", "_ZN3BoxC2Ev") + aliases("run", "run.localalias"))
    symbols = addresses(binary)
    recording_of(binary, [symbols[name] for name in ("a", "free", "_ZN3BoxC1Ev", "run")]).write()
    assert names(perf) == {"longest (or a, b, c, 2 more)", "free", "Box::Box", "run.localalias"}


DISTINCT = {"_Z4worki": "work(int)", "_Z4workb": "work(bool)", "_Z5alonei": "alone",
            "_Z4eachIiEvT_": "each<int>", "_Z4eachIcEvT_": "each<char>",
            "_ZN3BoxC2Ev": "Box::Box()", "_ZN3BoxC2Ei": "Box::Box(int)",
            "_ZN3Box3getEv": "Box::get()", "_ZNK3Box3getEv": "Box::get() const",
            "_ZN3Box4onlyEl": "Box::only"}


def test_overloads_stay_apart(perf):
    binary = build(OVERLOADS, compiler="g++")
    symbols = addresses(binary)
    with_stacks(binary, [symbols[name] for name in DISTINCT]).write()
    expected = set(DISTINCT.values())
    assert set(folded_stacks(perf)) == expected
    report = perf("report", "--stdio", "--no-children", "-s", "dso", "-g", "folded").stdout
    assert set(re.findall(r"^10\.00% (.*)", report, re.M)) == expected
    diff = perf("diff", "-s", "symbol", "perf.data", "perf.data").stdout
    assert {name.strip() for name in re.findall(r"\[\.\] (.*)", diff)} == expected
    perf("flamegraph", "-i", "perf.data", "-o", "out.svg")
    picture = Path("out.svg").read_text()
    assert "work(int)" in picture and "work(bool)" in picture


def test_instances_of_a_rust_generic_stay_apart(perf):
    mangled = [f"_ZN3app4sort17h{digits}E" for digits in ("0123456789abcdef", "fedcba9876543210")]
    mangled.append("_ZN3app4main17h0123456789abcdefE")
    binary = assemble("".join(map(function, mangled)))
    with_stacks(binary, [addresses(binary)[name] for name in mangled]).write()
    assert set(folded_stacks(perf)) == {
        "app::sort::h0123456789abcdef", "app::sort::hfedcba9876543210", "app::main"}


def test_inlined_overloads_stay_apart(perf):
    binary = build("""
        inline __attribute__((always_inline)) void work(int) { asm volatile("first: .skip 8"); }
        inline __attribute__((always_inline)) void work(bool) { asm volatile("second: .skip 8"); }
        int main() { work(1); work(true); }
        """, "-g", "-O1", compiler="clang++")
    symbols = addresses(binary)
    with_stacks(binary, [symbols["first"], symbols["second"]]).write()
    assert set(folded_stacks(perf, "--inline")) == {"main;work(int)", "main;work(bool)"}


def test_functions_of_one_size_are_rows_of_their_own(perf):
    binary = assemble(function("a") + function("b"))
    symbols = addresses(binary)
    recording_of(binary, [symbols["a"], symbols["a"] + 1, symbols["a"], symbols["b"]]).write()
    text = perf("report", "-q", "--stdio", "-s", "symbol_size").stdout
    assert re.findall(r"(\S+)% +(\d+)", text) == [("75.00", "16"), ("25.00", "16")]
    text = perf("report", "-q", "--stdio", "-F", "overhead,symbol_size").stdout
    assert text.split() == ["100.00%", "16"]


LANGUAGES = {
    "camlSolver__$2b$2b$2b_81": "Solver.+++_81",
    "camlDune__exe__Main__entry": "Dune.exe.Main.entry",
    "camlShop.total_12": "Shop.total_12",
    "caml_alloc_small": "caml_alloc_small",
    "Lshop/Cart;add([[ILjava/lang/String;J)Z": "shop.Cart.add(int[][], java.lang.String, long)",
    "Lshop/Cart;<init>()V": "shop.Cart<init>()",
    "Loop": "Loop",
    "_D4shop4cart3addFiZv": "shop.cart.add(int)",
    "cart__add": "cart__add",
}


def named_by(symbols):
    binary = assemble("".join(map(function, symbols)))
    with_stacks(binary, [addresses(binary)[name] for name in symbols]).write()


def test_other_languages(perf):
    named_by(LANGUAGES)
    assert names(perf) == set(LANGUAGES.values())
    assert names(perf, "perf.data", "--no-demangle") == set(LANGUAGES)


def test_ada_where_gnat_built_the_program(perf):
    named_by(["cart__add", "_ada_main", "cart__Oadd", "__gnat_malloc"])
    assert names(perf) == {"cart.add", "main", 'cart."+"', "__gnat_malloc"}


def test_a_semicolon_does_not_start_a_frame(perf):
    named_by(["hash<[u8;4]>"])
    report = perf("report", "--stdio", "--no-children", "-s", "dso", "-g", "folded").stdout
    assert "100.00% hash<[u8\\x3b4]>\n" in report


@pytest.mark.parametrize("level", ["-O1", "-O2"])
@pytest.mark.parametrize("compiler, version, packer", [
    ("gcc", 5, "llvm-dwp"), ("gcc", 4, "dwp"), ("clang", 5, "llvm-dwp"), ("clang", 4, "llvm-dwp")])
def test_a_dwarf_package_gives_what_its_units_gave(perf, compiler, version, packer, level):
    for unit in ("one", "two"):
        Path(f"{unit}.c").write_text("""
            extern volatile int sink;
            static inline __attribute__((always_inline)) int inner_UNIT(int n)
            { int s = 0; for (int i = 0; i < n; i++) s += sink ? i * sink : n / sink; return s; }
            static inline __attribute__((always_inline)) int outer_UNIT(int n)
            { return __builtin_expect(n > 9, 0) ? inner_UNIT(n) * n : sink + inner_UNIT(n + 3); }
            int UNIT(int n) { int a = sink * n; return outer_UNIT(n) + a * outer_UNIT(sink); }
            int other_UNIT(int n) { int a = sink / n; return a + outer_UNIT(n + 1); }
            """.replace("UNIT", unit))
        run(compiler, level, f"-gdwarf-{version}", "-gsplit-dwarf", "-c", f"{unit}.c",
            *["-fno-split-dwarf-inlining"] * (compiler == "clang"))
    binary = build("volatile int sink; int main() {}", "-x", "none", "one.o", "two.o")
    _, start, size = code_segment(binary)
    with_stacks(binary, range(start, start + size)).write()
    command = ("script", "-F", "ip,sym,srcline", "--inline")
    loose = perf(*command)
    expected = loose.stdout
    assert all(f" {name}\n" in expected for name in ("inner_one", "outer_one", "inner_two"))
    run(packer, "one.dwo", "two.dwo", "-o", "packed")
    for unit in Path().glob("*.dwo"):
        unit.unlink()
    assert "app.dwp" in perf(*command).stderr
    shutil.copy("packed", "app.dwp")
    packed = perf(*command)
    assert (packed.stdout, packed.stderr) == (expected, loose.stderr)


def test_an_archive_carries_a_dwarf_package(perf):
    Path("unit.c").write_text("""
        volatile int sink;
        static inline __attribute__((always_inline)) void inner(void) { sink = sink * sink; }
        int main(void) { inner(); }""")
    run("gcc", "-O1", "-gdwarf-4", "-gsplit-dwarf", "-c", "unit.c")
    binary = build("", "-x", "none", "unit.o")
    main = addresses(binary)["main"]
    with_stacks(binary, range(main, main + 8)).write()
    assert "the .dwo files of" in perf("archive").stderr
    run("dwp", "unit.dwo", "-o", "app.dwp")
    assert ".dwo" not in perf("archive").stderr
    for path in ("app", "app.dwp", "unit.dwo"):
        os.unlink(path)
    perf("archive", "--unpack")
    assert " inner\n" in perf("script", "-F", "ip,sym,srcline", "--inline").stdout


def test_a_guests_stack_is_resolved_again_once_its_module_is_mapped(perf):
    module = 0xFFFFFFFFC0000000
    data = Recording()
    data.event(sample_type=BASIC | CALLCHAIN)
    data.kernel_mmap(cpumode=GUEST_KERNEL)
    for is_mapped in (False, True):
        if is_mapped:
            data.mmap("[late]", module, 4096, cpumode=GUEST_KERNEL, version=1, pid=-1)
        data.sample(module, cpumode=GUEST_KERNEL, callchain=[CONTEXT_GUEST_KERNEL, module, module])
    data.write()
    text = perf("script", "-F", "ip,dso", "--guestkallsyms", "/dev/null").stdout
    assert re.findall(r"\((.*)\)", text) == ["[unknown]"] * 2 + ["[late]"] * 2


@pytest.mark.parametrize("command", [["report", "--stdio"], ["script"],
                                     ["export", "--format", "folded"]])
@pytest.mark.parametrize("scale", [1, 100])
def test_a_real_share_without_names_is_explained(perf, command, scale):
    binary = build(TWO_FUNCTIONS)
    data = recording_of(binary, [addresses(binary)["hot"]] * 75 * scale)
    for _ in range(25 * scale):
        data.sample(0x1234)
    data.write()
    run("strip", binary)
    stripped, unmapped = perf(*command, "-i", "perf.data").stderr.splitlines()
    assert f"75% of the samples have no name in {binary}: it is stripped" in stripped
    assert "25% of the samples" in unmapped and "no mapping" in unmapped


def test_the_file_that_matters_is_named_after_many_others(perf):
    data = Recording()
    for index in range(1, 13):
        data.mmap(f"/no/lib{index}.so", index << 20, 4096, build_id=f"{index:040x}")
        for _ in range(100 if index == 12 else 1):
            data.sample(index << 20)
    data.write()
    assert any("/no/lib12.so is missing" in line for line in warnings(perf))

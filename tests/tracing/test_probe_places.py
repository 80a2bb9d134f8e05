"""What perf probe makes of a typed probe. Nothing here reaches the kernel."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.hosts import x86_only
from support.probes import line_of

pytest_plugins = ["support.probe_fixtures"]


def definitions(perf, binary, *probes, options=()):
    return perf("probe", *options, "-x", binary, *(f"-D{probe}" for probe in probes)).stdout


def refusal(perf, binary, probe, *options, status=255, **more):
    done = perf("probe", *options, "-x", binary, "-D", probe, status=status, **more)
    assert done.stdout == ""
    return done.stderr


def offset(perf, binary, probe):
    return int(re.search(r":(0x\w+)", definitions(perf, binary, probe))[1], 16)


@pytest.mark.parametrize("flags", [["-O0"], ["-O1", "-no-pie", "-gdwarf-4"], ["-g0"]])
@x86_only
def test_definitions_are_upstreams(perf, upstream, own, flags):
    binary = own(*flags)
    probes = ["add_pair", "greet%return $retval", "g:e=measure%return", "*_*r", "g*t",
              "name=greet %di x=%si:s32 +0(%di):string"]
    if flags == ["-O0"]:
        probes += [f"probed.c:{line_of('add_pair')}", "tally",
                   "add_pair:2", f"probed.c:{line_of('inlined')}", "greet@probed.c",
                   "add_pair $params", "greet name:string times:u",
                   "measure shape->name:string shape->corner.x:x",
                   "measure shape->corner.y shape->next shape->sides[1]"]
    assert sorted(definitions(perf, binary, *probes).splitlines()) == sorted(
        definitions(upstream, binary, *probes).splitlines())


def test_variables_are_listed_as_upstream_does(perf, upstream, own):
    arguments = ["probe", "-x", own("-O0"), "-V", "measure", "-V", "add_pair:2", "-V", "main"]
    assert perf(*arguments).stdout == upstream(*arguments).stdout


@pytest.mark.parametrize("lines", ["add_pair", "add_pair:2-4", "measure:2+3", "probed.c:25-33"])
def test_source_is_listed_as_upstream_does(perf, upstream, own, lines):
    arguments = ["probe", "-x", own("-O0"), "-L", lines]
    assert perf(*arguments).stdout == upstream(*arguments).stdout


def test_source_that_has_moved(perf):
    Path("new").mkdir()
    Path("a.c").write_text("int main(void)\r\n{\r\n\treturn 0; /* \x1b */\r\n}\r\n")
    subprocess.run(["gcc", "-g", "a.c"], check=True)
    Path("a.c").rename("new/a.c")
    assert "with -s" in perf("probe", "-x", "a.out", "-L", "main", status=255).stderr
    listing = perf("probe", "-x", "a.out", "-s", "new", "-L", "main:2+1").stdout
    assert listing.splitlines()[1:] == ["      2  \treturn 0; /* \\x1b */"]


def test_functions_and_filters(perf, own):
    def listed(*arguments):
        return perf("probe", "-x", own(), *arguments).stdout.split()

    assert {"add_pair", "main"} <= set(listed("-F")) and not {"_start", "total"} & set(listed("-F"))
    assert listed("-F", "--filter", "(m* | gr*) & !*n") == ["greet", "measure"]
    assert listed("--funcs=_st*") == listed("-F", "_st*") == ["_start"]
    assert "malformed" in perf("probe", "-x", own(), "-F", "a & (b", status=129).stderr


def test_cplusplus_names_become_event_names(perf, own):
    binary = own("-O0", source="probed-classes.cc")
    found = definitions(perf, binary, "shop::Cart::add", "weigh<long>%return")
    assert re.findall(r"/(\w+) /", found) == ["shop_Cart_add", "shop_Cart_add",
                                              "shop_weigh_long__return"]
    mangled = perf("probe", "-x", binary, "--no-demangle", "-F", "*weigh*").stdout.strip()
    assert offset(perf, binary, mangled) == offset(perf, binary, "shop::weigh<long>")


@pytest.mark.parametrize("probe, message", [
    ("add_pear", "did you mean 'add_pair'?"),
    ("printf", "give -x that library"),
    ("never_called+2", "is inside the instruction 'movabs"),
    ("never_called+500", "the function has only"),
    ("tally%return", "always inlined"),
    ("_start%return", "would corrupt the stack"),
    ("0x10", "not in the code"),
    ("probed.c:29", "the nearest lines with code are 27 and 31"),
    ("other.c:29", "no code from such a file"),
    ("greet@other.c", "no such function"),
    ("add_pair:9", "no code in the function"),
    ("greet $retval", "needs %return"),
    ("greet %edi", "unknown register '%edi'"),
    ("greet nam", "did you mean 'name'?"),
    ("greet%return name", "variables are gone"),
    ("measure shape.name", "takes '->'"),
    ("measure shape->nam", "no member 'nam'"),
    ("measure shape->corner", "name a member"),
])
@x86_only
def test_refusals(perf, own, probe, message):
    assert message in refusal(perf, own("-O2", "-fomit-frame-pointer"), probe)


@pytest.mark.parametrize("probe, message", [
    ("", "names no function"), ("my-event=greet", "cannot name an event"),
    ("greet+x", "not an offset"), ("greet+1%return", "only one of"), ("greet;a=*", "lazy"),
    ("%sdt_libc:", "SDT"), ("greet %di#x", "no argument can have"),
    ("greet x=", "incomplete"), ("e" * 64 + "=greet", "at most 63"),
])
def test_malformed_probes(perf, own, probe, message):
    assert message in refusal(perf, own(), probe, status=129)


@x86_only
def test_force_never_splits_an_instruction(perf, own):
    binary = own("-O2", "-fomit-frame-pointer")
    start = offset(perf, binary, "never_called")
    assert "instructions start at +0 " in refusal(perf, binary, "never_called+2", "-f")
    subprocess.run(["strip", binary], check=True)
    assert "movabs" in refusal(perf, binary, hex(start + 2), "-f")
    assert offset(perf, binary, hex(start + 10)) == start + 10


@x86_only
def test_without_objdump_an_offset_needs_force(perf, own):
    binary, no_tools = own("-O0"), {"PATH": "/nonexistent"}
    assert "install binutils" in refusal(perf, binary, "greet+1", env=no_tools)
    assert "greet" in perf("probe", "-f", "-x", binary, "-D", "greet+1", env=no_tools).stdout


def test_a_separate_debug_file(perf, own):
    binary, probes = own(), ["greet name", "tally", f"probed.c:{line_of('sum')}"]
    expected = definitions(perf, binary, *probes)
    subprocess.run(["objcopy", "--only-keep-debug", binary, "probed.debug"], check=True)
    subprocess.run(["objcopy", "-S", "--add-gnu-debuglink=probed.debug", binary], check=True)
    assert definitions(perf, binary, *probes) == expected
    assert "no code" in refusal(perf, "probed.debug", "greet")
    Path("probed.debug").unlink()
    assert "need debug information" in refusal(perf, binary, probes[2])


def test_copies_that_the_compiler_names(perf):
    Path("src").mkdir()
    Path("src/a.c").write_text("""volatile int sink;
        static __attribute__((noinline, cold)) void rare(void) { sink = 1; }
        static __attribute__((noinline)) void scale(int by, int n)
        {
            if (n > 5) { rare(); sink = n; }
            sink = by * n;
        }
        int main(int argc, char **argv) { scale(7, argc); scale(7, sink); }""")
    subprocess.run(["gcc", "-O3", "-g", "src/a.c"], check=True)
    names = perf("probe", "-x", "a.out", "-F", "scale*").stdout.split()
    assert names == ["scale.constprop.0", "scale.constprop.0.cold"]
    entry = definitions(perf, "a.out", names[0])
    assert entry.startswith("p:probe_a/scale ")
    for same in ("scale", "sc*", "a.c:3", f"scale@{Path.cwd()}/src/a.c", "./src/a.c:3"):
        assert definitions(perf, "a.out", same) == entry
    assert r"by=\7:s32" in definitions(perf, "a.out", "scale by")
    assert "corrupt the stack" in refusal(perf, "a.out", f"{names[1]}%return")


def test_a_return_probe_warns_of_what_it_misses_and_risks(perf, own):
    done = perf("probe", "-x", own(source="probed-classes.cc"), "-D", "add(int)%return")
    assert "an exception that passes through" in done.stderr
    Path("a.c").write_text("__attribute__((always_inline)) inline int f(int n) { return n * n; }"
                           "extern int f(int); int main(int n, char **v) { return f(n); }")
    subprocess.run(["gcc", "-g", "a.c"], check=True)
    assert "misses 1 inlined copy" in perf("probe", "-x", "a.out", "-D", "f%return").stderr


@pytest.mark.skipif(not shutil.which("go"), reason="go is not installed")
def test_go_takes_no_return_probe(perf):
    Path("a.go").write_text("package main\nfunc main() {\n\tprintln(1)\n}\n")
    subprocess.run(["go", "build", "a.go"], check=True,
                   env={**os.environ, "GOCACHE": str(Path.cwd() / "cache")})
    assert "/main_main " in definitions(perf, "a", "a.go:3")
    relative = perf("probe", "-x", "a", "-D", "main.main@a.go:1", status=None)
    assert "use FILE:LINE" in relative.stderr or (
        offset(perf, "a", "main.main@a.go:1") == offset(perf, "a", "a.go:3"))
    assert "crashes a Go program" in refusal(perf, "a", "main.main%return")


def test_limits_on_copies(perf, own):
    assert "raise --max-probes" in refusal(perf, own(), "tally", "--max-probes=1")
    assert "no such function" in refusal(perf, own(), "tally", "--no-inlines")


def test_each_probe_takes_the_binary_before_it(perf, own):
    first, second = own(), own(source="probed-classes.cc")
    found = perf("probe", "-x", first, "-D", "main", "-x", second, "-D", "main").stdout
    assert re.findall(r"/([\w-]+):0x", found) == ["probed", "probed-classes"]
    assert perf("probe", "-D", "main", "-x", first).stdout == found.splitlines(True)[0]


@x86_only
def test_lines_and_variables_of_a_vmlinux(perf, own):
    vmlinux = own("-no-pie", "-Wl,--defsym=_text=_init,--defsym=_etext=_fini")
    at = {name: int(address, 16) for address, name in re.findall(
        r"(\w+) \w (\w+)", subprocess.check_output(["nm", vmlinux], text=True))}
    assert perf("probe", "-k", vmlinux, "-D", "greet times answer").stdout == (
        f"p:probe/greet _text+{at['greet'] - at['_text']} times=%si:s64 "
        f"answer=@_text+{at['answer'] - at['_text']}:s32\n")

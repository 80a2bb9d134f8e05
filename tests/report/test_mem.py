"""perf mem: the events that it asks made-up CPUs for, and its reports beside upstream's."""
import re

import pytest

from support import perfdata as p
from support.pmus import AMD_FORMATS, ATOM_TYPE, add_pmu
from support.schedules import KERNEL_START, write_kallsyms

LOADS = {"mem-loads": "event=0xcd,umask=0x1,ldlat=3"}
INTEL = {**LOADS, "mem-stores": "event=0xd0,umask=0x82"}
WITH_AUX = {**INTEL, "mem-loads-aux": "event=0x03,umask=0x82"}
IBS_TYPE = 1001


def hybrid(root):
    add_pmu(root, "cpu_core", 4, events=WITH_AUX, cpus="0")
    return add_pmu(root, "cpu_atom", ATOM_TYPE, events=INTEL, cpus="1")


def amd(root, **formats):
    add_pmu(root, "cpu", 4, AMD_FORMATS)
    return add_pmu(root, "ibs_op", IBS_TYPE, {"cnt_ctl": "config:19", **formats})


MACHINES = {
    "intel": lambda root: add_pmu(root, "cpu", 4, events=INTEL),
    "loads": lambda root: add_pmu(root, "cpu", 4, events=LOADS),
    "aux": lambda root: add_pmu(root, "cpu", 4, events=WITH_AUX),
    "hybrid": hybrid,
    "amd": amd,
    "zen5": lambda root: amd(root, swfilt="config2:0", ldlat="config1:0-11"),
    "plain": lambda root: add_pmu(root, "cpu", 4),
    "imprecise": lambda root: add_pmu(root, "cpu", 4, events=INTEL, **{"caps/max_precise": 0}),
    "virtual": lambda root: add_pmu(root, "software", 1, {}),
    "arm": lambda root: add_pmu(root, "arm_spe_0", 9, {}),
}
LOAD, STORE = "-e cpu/mem-loads,ldlat=30/P", "-e cpu/mem-stores/P"


@pytest.fixture
def mem(perf, arm, workdir):
    return lambda machine, line, **options: (arm if machine == "arm" else perf)(
        "mem", *line.split(), env=MACHINES[machine](workdir / "sys"), **options)


@pytest.mark.parametrize("machine, line, expected", [
    ("intel", "record", f"{LOAD} {STORE} --weight --data"),
    ("intel", "-t store -p record", f"{STORE} --data --phys-data"),
    ("intel", "rec -o -p -t load --data-page-size", f"{LOAD} --weight --data --data-page-size"),
    ("intel", "record -e ldlat-stores -UC 0", f"{STORE} --data --all-user --cpu=0"),
    ("intel", "record -gF 99 --ldlat=64 -K --type load",
     "-e cpu/mem-loads,ldlat=64/P --weight --data --all-kernel"),
    ("intel", "record -- -t 1", f"{LOAD} {STORE} --weight --data"),
    ("loads", "record", f"{LOAD} --weight --data"),
    ("aux", "-t load record", "-e {cpu/mem-loads-aux/,cpu/mem-loads,ldlat=30/}:P --weight --data"),
    ("hybrid", "record",
     "-e {cpu_core/mem-loads-aux/,cpu_core/mem-loads,ldlat=30/}:P,cpu_atom/mem-loads,ldlat=30/P "
     "-e cpu_core/mem-stores/P,cpu_atom/mem-stores/P --weight --data"),
    ("amd", "record --ldlat 50", "-e ibs_op// --weight --data"),
    ("zen5", "record -U --ldlat 150", "-e ibs_op/swfilt=1,ldlat=150/ --weight --data --all-user"),
])
def test_events_chosen(mem, machine, line, expected):
    line = re.sub(r"\brec(ord)?\b", r"\g<0> -v --dry-run", line)
    # What follows the program's name is the program's.
    messages = mem(machine, f"{line} true -t nonsense").stderr
    assert f"calling: record {expected.replace('-e ', '--event=')}\n" in messages
    assert ("cannot sample stores" in messages) == (machine == "loads")
    assert ("--ldlat is ignored" in messages) == (machine == "amd")


def test_what_the_kernel_is_asked(perf, program, workdir):
    """On a stand-in for the counters, which shows the request and not what a CPU would sample."""
    env = {**MACHINES["aux"](workdir / "sys"), "PERF_TEST_ATTR": str(workdir),
           "LD_PRELOAD": str(program("fake-pmu.c", "-shared", "-fPIC"))}
    perf("mem", "record", "-o", "perf.data", "--ldlat", 50, "-U", "true", env=env)
    leader, loads, stores = (
        {name: int(value) for name, value in re.findall(
            r"(\w+)=(\S+)", next(workdir.glob(f"event-4-{config}-*")).read_text())}
        for config in (0x8203, 0x1cd, 0x82d0))
    assert (leader["group_fd"], stores["group_fd"]) == (-1, -1) and loads["group_fd"] > 0
    assert loads["config1"] == 50
    wanted = p.ADDR | p.DATA_SRC | p.WEIGHT_STRUCT
    for event in loads, stores:
        assert event["sample_type"] & wanted == wanted
        assert (event["precise_ip"], event["exclude_kernel"]) == (3, 1)
    assert "cpu/mem-loads,ldlat=50/" in perf("evlist").stdout


def test_list(mem):
    assert mem("hybrid", "record -e list").stderr == (
        "ldlat-loads  : available\nldlat-stores : available\n")


@pytest.mark.parametrize("options", ["", "-v"])
def test_list_is_upstreams(perf, upstream, workdir, options):
    with open("/proc/cpuinfo") as cpus:
        machine = "amd" if "AuthenticAMD" in cpus.read() else "intel"
    arguments, env = f"mem record {options} -e list".split(), MACHINES[machine](workdir)
    ours, theirs = (tool(*arguments, env=env, status=None) for tool in (perf, upstream))
    if theirs.returncode:
        pytest.skip("upstream knows no memory events for this CPU")
    assert ours.stderr == theirs.stderr


@pytest.mark.parametrize("machine, line, status, message", [
    ("virtual", "record true", 255, "cannot sample memory accesses: the kernel shows no hardware"),
    ("virtual", "record -e list", 255, "perf record -d -e page-faults"),
    ("plain", "record true", 255, "neither Intel's mem-loads"),
    ("imprecise", "record true", 255, "cannot sample precisely"),
    ("arm", "record true", 255, "Arm's SPE"),
    ("loads", "-t store record true", 255, "cannot sample stores"),
    ("amd", "-t load record true", 255, "only together"),
    ("amd", "record -U true", 255, "cannot limit IBS"),
    ("zen5", "record --ldlat 30 true", 255, "128 to 2048"),
    ("zen5", "record --ldlat 2049 true", 255, "128 to 2048"),
    ("intel", "record --ldlat 70000 true", 129, "ldlat"),
    ("intel", "record -e ldlat-load true", 255, "did you mean 'ldlat-loads'"),
    ("intel", "record -t 123", 129, "'123' is not load or store"),
    ("intel", "record -p 123", 129, "--pid 123"),
    ("intel", "record --bogus true", 129, "unknown option '--bogus'"),
    ("intel", "", 129, "give record or report"),
    ("intel", "report -D --sort mem", 129, "unknown option '--sort'"),
    ("intel", "report -i plain.data", 255, "no data addresses"),
    ("intel", "report -D -i plain.data", 255, "no data addresses"),
])
def test_refusals(mem, workdir, machine, line, status, message):
    plain = p.Recording()
    plain.sample(1)
    plain.write("plain.data")
    done = mem(machine, line, status=status)
    assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout
    assert not (workdir / "perf.data").exists()


@pytest.fixture
def accesses():
    data = p.Recording()
    data.event("cpu/mem-loads/P", sample_type=p.BASIC | p.ADDR | p.WEIGHT_STRUCT | p.DATA_SRC
               | p.PHYS_ADDR | p.DATA_PAGE_SIZE)
    data.kernel_mmap(KERNEL_START)
    data.comm("app")
    data.mmap("/absent/app", 0x400000, 0x1000)
    for step in range(1, 9):
        ip, cpumode = [(KERNEL_START + 0x100 * step + 4, p.KERNEL), (0x400000 + step, p.USER),
                       (0x10 * step, p.USER)][step % 3]
        data.sample(ip, cpumode=cpumode, addr=0x7f0000000000 + 64 * step, weight=37 * step,
                    data_source=[0x10268100142, 0x10650100842][step % 2], cpu=step % 2)
    return data.write()


def without_tip(text):
    return re.split(r"^#\n# \((?:Tip|Cannot load tips)", text, flags=re.M)[0].rstrip()


@pytest.mark.parametrize("line", [
    "report", "-t load report", "-t store report", "report -t store -p", "-p report",
    "--data-page-size report", "report --sort mem,symbol -i perf.data"])
def test_report_is_upstreams(perf, upstream, accesses, line):
    ours, theirs = (tool("mem", *line.split(), "--stdio", "--kallsyms", write_kallsyms()).stdout
                    for tool in (perf, upstream))
    assert without_tip(ours) == without_tip(theirs) and "sys_futex" in ours


@pytest.mark.parametrize("line", [
    "-D report", "report -D -x,", "-D -p --data-page-size report", "-D -x ; -p report"])
def test_dump_is_upstreams(perf, upstream, accesses, line):
    # Upstream names another machine's kernel after this one's.
    ours, theirs = (re.sub(r"\]:.*", "]", tool("mem", *line.split()).stdout).splitlines()
                    for tool in (perf, upstream))
    # Without -x, upstream pads its first sample and puts the digits 016 before its address.
    theirs[1] = " ".join(re.sub(" 0x(016|0{10})", " 0x", theirs[1]).split())
    assert ours == theirs and len(ours) == 9


def test_verbose_before_the_subcommand(perf, mem, accesses):
    assert "calling: record" in mem("intel", "-v record --dry-run true").stderr
    assert "/absent/app" in perf("mem", "-v", "report").stdout
    assert "/absent/app" not in perf("mem", "report").stdout


def test_hidden_code_separators_and_cpus(perf, accesses):
    symbols = ["--kallsyms", write_kallsyms()]
    assert perf("mem", "-DU", "report", *symbols).stdout.splitlines()[1:] == [
        f"100 100 {KERNEL_START + 0x304:#x} 0x7f00000000c0 111 0x10650100842 "
        "[kernel.kallsyms]:preempt_schedule",
        f"100 100 {KERNEL_START + 0x604:#x} 0x7f0000000180 222 0x10268100142 "
        "[kernel.kallsyms]:sys_futex"]
    assert perf("mem", "-D", "report", "-C", 1).stdout.count("\n") == 5
    text = perf("mem", "-C", 0, "report", "-U", "-x;", "-qs", "symbol", *symbols).stdout
    assert [[cell.strip() for cell in line.split(";")][1:3] for line in text.splitlines()
            if line] == [["1", "[k] sys_futex"]]


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-static"], ["-fuse-ld=lld"]])
def test_variables_are_named_in_data_and_bss(perf, program, flags):
    """Without ASLR the heap adjoins .bss, and must not take its names."""
    binary = program("variables.c", *flags)
    in_heap = perf("record", "-o", "perf.data", "-e", "page-faults:u", "-c", 1, "-d", binary,
                   prefix=["setarch", "-R"]).stdout.strip()
    text = perf("script", "-F", "addr,ip,sym,symoff,dso").stdout
    assert f" initialized+0x10000 ({binary})" in text and f" zeroed+0x80000 ({binary})" in text
    assert f" {in_heap} [unknown] (" in text
    table = perf("report", "--mem-mode", "-s", "symbol_daddr,dso_daddr").stdout
    assert re.search(r" zeroed\+0x80000 +variables ", table)

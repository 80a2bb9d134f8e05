"""perf c2c on recordings with known sharing, and beside upstream's."""
import random
import re
from pathlib import Path

import pytest

from support import accesses as a
from support import perfdata as p
from support.accesses import DATA, LOCAL_HITM, WRITE, lines, offsets, totals, touch
from support.pmus import AMD_FORMATS, add_pmu
from support.recorder import without_privileges
from support.terminal import in_terminal

INTEL = {"mem-loads": "event=0xcd,umask=0x1,ldlat=3", "mem-stores": "event=0xd0,umask=0x82"}


@pytest.fixture
def report(perf):
    def run(data, *options):
        data.write()
        return perf("c2c", "report", *options).stdout

    return run


def false_sharing(stacks=False):
    data = a.two_nodes(stacks)
    chain = [p.CONTEXT_USER, 0x10010]
    touch(data, LOCAL_HITM, DATA, 3, weight=100, cpu=0, callchain=chain + [0x10500])
    touch(data, a.REMOTE_HITM | a.LOCKED, DATA, weight=300, cpu=2, callchain=chain + [0x10600])
    touch(data, a.LOAD | a.HIT | a.L1, DATA, weight=4, cpu=0, callchain=chain + [0x10600])
    touch(data, a.LOAD | a.HIT | a.L1, DATA, weight=0, cpu=0, callchain=chain + [0x10600])
    touch(data, WRITE, DATA + 8, 4, ip=0x10020, cpu=3, callchain=[p.CONTEXT_USER, 0x10020])
    touch(data, LOCAL_HITM, a.NODE_SIZE + 64, weight=50, cpu=1, callchain=chain)
    touch(data, WRITE, DATA + 64, 20, callchain=chain)
    return data


def test_a_reader_and_a_writer_of_one_line(report):
    text = report(false_sharing(), "-N", "--no-source")
    assert [row[:10] for row in lines(text)] == [
        "0x600000 0 1 80.00% 4 3 1 10 6 4".split(), "0x800040 1 1 20.00% 1 1 0 1 1 0".split()]
    assert [" ".join(row) for row in offsets(text)[:2]] == [
        "100.00% 100.00% 0.00% 0.00% 0.00% 0x0 0 1 0x10010 300 100 2 6 2 "
        "[.] 0x0000000000000010 app 0{ 1 75.0% n/a} 1{ 1 25.0% n/a}",
        "0.00% 0.00% 100.00% 0.00% 0.00% 0x8 0 1 0x10020 0 0 0 4 1 "
        "[.] 0x0000000000000020 app 1{ 1 n/a 100.0%}"]
    counts = totals(text)
    assert (counts["Total records"], counts["Total Shared Cache Lines"]) == (31, 2)
    assert (counts["Store HITs on shared lines"], counts["Locked Access on shared lines"]) == (4, 1)


def test_text_is_upstreams(perf, upstream, program):
    a.mixed(program("split.c", "-no-pie")).write()
    ours, theirs = (tool("c2c", "report", "--stdio").stdout for tool in (perf, upstream))
    assert a.comparable(ours) == a.comparable(theirs) and totals(ours)["Total records"] == 1500


def test_call_graphs_are_shares_of_the_line(report):
    text = report(false_sharing(stacks=True))
    assert re.search(r"---0x10010\n.*\n +\|--30.00%--0x10[56]00\n.*\n +--30.00%--0x10[56]00", text)
    assert "\n3 0x10500;0x10010\n" in report(false_sharing(True), "-g", "folded,caller,count")
    assert "---0x" not in report(false_sharing(True), "-g", "none")


def test_any_byte_order_or_pipe_gives_the_same(perf, report):
    text = report(a.mixed(stacks=True))
    assert report(a.mixed(stacks=True, order=">")) == text
    piped = perf("c2c", "report", "-i", "-", input=a.mixed(stacks=True).pipe_bytes(), text=False)
    assert piped.stdout.decode() == text


@pytest.mark.parametrize("source, counted", [
    (a.LOAD | a.HIT | a.ANY_CACHE | a.REMOTE | a.HITM, {"Load Remote HITM", "Load LLC Misses"}),
    (a.LOAD | a.HIT | a.ANY_CACHE | a.REMOTE | a.FORWARD, {"Load Remote HIT", "Load LLC Misses"}),
    (LOCAL_HITM | a.FAR_CACHE | a.ANY_CACHE, {"Load Local HITM", "Load LLC hit"}),
    (a.LOAD | a.HIT | a.L2 | a.HITM, {"Load Local HITM", "Load LLC hit"}),
    (a.LOAD | a.NO_LEVEL | a.NUMBERED_RAM,
     {"Load Local DRAM", "Load MESI State Exclusive", "Load LLC Misses"}),
    (a.LOAD | a.MISS | a.L3, {"Loads - Miss"}),
    (a.STORE | a.HIT | a.L2, {"Store L1D Miss"}),
    (1, {"Unable to parse data source"})])
def test_an_access_is_counted_in_one_place(report, source, counted):
    data = a.two_nodes()
    touch(data, source, DATA)
    counts = totals(report(data, "--stats").split("Global")[0])
    assert {name for name, value in counts.items() if value == 1} - {
        "Total records", "Load Operations", "Store Operations"} == counted


@pytest.mark.parametrize("path, flags, inodes, nr_lines", [
    ("/dev/zero (deleted)", 1, (7, 7), 1), ("/dev/shm/queue", 1, (7, 7), 1),
    ("/dev/zero (deleted)", 1, (7, 8), 2), ("/absent/app", 2, (7, 7), 2)])
def test_processes_share_a_line_only_in_shared_memory(report, path, flags, inodes, nr_lines):
    data = a.two_nodes()
    for pid, start, offset, inode in zip((200, 300), (0x7000000, 0x9001000), (0, 0x1000), inodes):
        data.mmap(path, start, 0x2000, offset, protection=3, flags=flags, inode=inode, pid=pid,
                  device=1)
        touch(data, LOCAL_HITM, start + 0x1000 - offset, pid=pid)
    assert len(lines(report(data))) == nr_lines


def test_the_kernel_shares_its_own_lines_and_a_process_s(report):
    data = a.two_nodes()
    for pid in 200, 300:
        touch(data, LOCAL_HITM, 0xFFFF888000000000, 2, pid=pid, cpumode=p.KERNEL)
    for cpumode in p.USER, p.KERNEL:
        touch(data, LOCAL_HITM, DATA, cpumode=cpumode)
    assert [(row[0], row[4]) for row in lines(report(data))] == [
        ("0xffff888000000000", "4"), ("0x600000", "2")]


def test_size_of_a_line(report):
    data = a.two_nodes()
    for step in range(4):
        touch(data, LOCAL_HITM, DATA + 64 * step)
    assert [len(lines(report(data, *flag))) for flag in ([], ["--double-cl"])] == [4, 2]
    data.features["CACHE"] = data.pack("6I", 1, 1, 1, 128, 1, 1) + b"".join(
        map(data.string, ["Data", "128K", "0"]))
    assert [row[5] for row in offsets(report(data))] == ["0x0", "0x40"] * 2


def test_rare_and_uncontended_lines(report):
    data = a.two_nodes()
    touch(data, LOCAL_HITM, DATA, 2000)
    touch(data, LOCAL_HITM, DATA + 64)
    touch(data, WRITE, DATA + 128)
    assert [len(lines(report(data, *flag))) for flag in ([], ["--show-all"])] == [1, 3]


def test_an_empty_table_is_explained(perf, report):
    data = a.two_nodes()
    touch(data, WRITE, DATA)
    data.write()
    assert "no sampled loads" in perf("c2c", "report").stderr
    touch(data, a.LOCAL_PEER, DATA)
    assert "sort on                : Peer Snoop" in report(data)
    assert "shows with -d peer" in perf("c2c", "report", "-d", "tot").stderr


def test_damaged_topology_leaves_the_counts(report):
    chance, expected = random.Random(1), [row[3:] for row in lines(report(false_sharing()))]
    for _ in range(12):
        data = false_sharing()
        for name in "NUMA_TOPOLOGY", "MEM_TOPOLOGY":
            raw = bytearray(data.features[name])
            raw[chance.randrange(len(raw))] = chance.choice([0, 0x7F, 0xFF])
            data.features[name] = bytes(raw[:chance.choice([len(raw), chance.randrange(len(raw))])])
        assert [row[3:] for row in lines(report(data, "-NN"))] == expected


def test_browser(perf):
    false_sharing(stacks=True).write()
    with in_terminal(perf, "c2c", "report", size=(120, 24)) as terminal:
        terminal.wait_for("2 entries, sorted on Total HITMs", r"0x600000 .* 80.00%")
        terminal.press("d", "Enter")
        terminal.wait_for("Cacheline 0x600000", r"^- .*0x0 .*0x10010", r"30.00% 0x10500")
        terminal.press("C", "n", "n", *["Right"] * 8)
        terminal.wait_for(r"0\{0\}  1\{2\}", without="0x10500")
        terminal.press("q", "Down", "Enter")
        terminal.wait_for("Cacheline 0x800040")
        terminal.press("q", "q")
        assert terminal.wait_for_exit() == 0


def test_browser_on_a_line_without_contention(perf):
    data = a.two_nodes(False)
    touch(data, LOCAL_HITM, DATA, 3, weight=100)
    touch(data, a.LOAD | a.HIT | a.L1, DATA + 64, weight=4)
    data.write()
    with in_terminal(perf, "c2c", "report", "--show-all", size=(120, 24)) as terminal:
        terminal.wait_for("2 entries")
        terminal.press("Down", "Enter")
        terminal.wait_for("Cacheline 0x600040", "This line has no contended load")


def test_events_of_record(perf, workdir):
    def chosen(env, *options):
        said = perf("c2c", "record", "-v", *options, "--", "--dry-run", "true", env=env,
                    prefix=without_privileges()).stderr
        return re.search("calling: record (.*)", said)[1]

    assert chosen(add_pmu(workdir / "intel", "cpu", 4, events=INTEL), "-l", 50, "-u") == (
        "--event=cpu/mem-loads,ldlat=50/P --event=cpu/mem-stores/P --weight --data --sample-cpu "
        "--all-user")
    add_pmu(workdir / "amd", "cpu", 4, AMD_FORMATS)
    amd = add_pmu(workdir / "amd", "ibs_op", 1001, {"cnt_ctl": "config:19"})
    assert chosen(amd) == "--event=ibs_op// --weight --data --sample-cpu"


def test_physical_addresses_come_with_their_nodes(perf):
    done = perf("record", "-o", "perf.data", "-e", "faults:u", "--phys-data", "true", status=None)
    blocks = Path("/sys/devices/system/node/node0").glob("memory[0-9]*")
    expected = {int(path.name.removeprefix("memory")) for path in blocks}
    if done.returncode or not expected:
        pytest.skip("physical addresses are not available")
    ranges = re.search(r"^#    0 \[\w+\]: (.*)", perf("report", "--header-only", "-I").stdout, re.M)
    ends = [list(map(int, part.split("-"))) for part in ranges[1].split(",")]
    assert {block for pair in ends for block in range(pair[0], pair[-1] + 1)} == expected


@pytest.mark.parametrize("line, status, message", [
    ("record true", 255, "cannot sample memory accesses"),
    ("report -i plain", 255, "record with 'perf c2c record'"),
    ("report -g", 255, "no call stacks"),
    ("report -d all", 129, "not tot, lcl, rmt or peer"),
    ("report -c pid,sym", 129, "'sym' is not pid"),
    ("report --stitch-lbr", 129, "--stitch-lbr is not supported"),
    ("report perf.data", 129, "unexpected argument"),
    ("", 129, "give record or report")])
def test_refusals(perf, workdir, line, status, message):
    plain = p.Recording()
    plain.sample(1)
    plain.write("plain")
    false_sharing().write()
    done = perf("c2c", *line.split(), status=status,
                env=add_pmu(workdir / "sys", "software", 1, {}))
    assert message in done.stderr and not done.stdout

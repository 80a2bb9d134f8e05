"""report --tasks, --mmaps and -T."""
import pytest

from support import perfdata as pd


def family():
    data = pd.Recording()
    data.comm("make")
    data.mmap("/bin/make", 0x1000, 0x3000, inode=7)
    data.mmap("/lib/shared", 0x2000, 0x1000, 0x5000, protection=3, flags=1, inode=8)
    data.fork(200)
    data.fork(200, 200, tid=201)
    data.comm("worker", pid=200, tid=201)
    data.fork(300)
    data.comm("cc", is_exec=True, pid=300)
    data.mmap("/bin/cc", 0x8000, 0x1000, pid=300)
    data.exit(300)
    data.fork(300, 200, parent_tid=201)
    data.sample(0x10, pid=400)
    return data


def tasks(text):
    return [(*map(int, line.split("|")[0].split()), line.split("|")[1])
            for line in text.splitlines() if "|" in line]


@pytest.mark.parametrize("pipe", [False, True])
def test_tasks_are_a_tree_in_which_a_reused_id_is_another_task(perf, pipe):
    with family().write(pipe=pipe).open("rb") as file:
        text = perf("report", "-i", "-", "--task", stdin=file).stdout
    assert tasks(text) == [(0, 0, -1, "swapper"), (100, 100, -1, "make"), (200, 200, 100, " make"),
                           (200, 201, 200, "  worker"), (300, 300, 201, "   worker"),
                           (300, 300, 100, " cc"), (400, 400, -1, ":400")]


def test_tasks_that_exited_long_ago_are_listed(perf):
    data = pd.Recording()
    for pid in range(1000, 3000):
        data.fork(pid)
        data.exit(pid)
    data.write()
    assert len(tasks(perf("report", "--tasks").stdout)) == 2002


def test_tasks_that_claim_to_be_each_others_parent_are_both_listed(perf):
    data = pd.Recording()
    data.fork(200, 100)
    data.fork(100, 200)
    data.write()
    assert [task[:3] for task in tasks(perf("report", "--tasks").stdout)][1:] == [
        (100, 100, -1), (200, 200, 100)]


def test_mappings_are_inherited_split_and_dropped_at_an_exec(perf):
    family().write()
    lines = perf("report", "--mmaps", "-q", "--pid", 300).stdout.splitlines()
    assert [line.strip() for line in lines if "|" not in line] == [
        "1000-2000 r-xp 00000000 7 /bin/make", "2000-3000 rw-s 00005000 8 /lib/shared",
        "3000-4000 r-xp 00002000 7 /bin/make", "8000-9000 r-xp 00000000 0 /bin/cc"]


def test_a_mapping_with_a_build_id_shows_that_for_its_inode(perf):
    data = pd.Recording()
    data.mmap("/bin/make", 0x1000, 0x3000, build_id="ab" * 20)
    data.write()
    assert f"1000-4000 r-xp 00000000 {'ab' * 20} /bin/make\n" in perf("report", "--mmaps").stdout


def test_mappings_read_as_upstreams(perf, upstream):
    data = family()
    del data.records[6:]
    data.write()
    assert perf("report", "--mmaps").stdout == upstream("report", "--mmaps").stdout


def counted(read_format=pd.FORMAT_ID | pd.FORMAT_ENABLED):
    data = pd.Recording()
    events = [data.event(name, config=config, inherit_stat=1, read_format=read_format)
              for config, name in enumerate(["cycles", "instructions"])]
    data.sample(0x10)
    for tid, cpu, values in (101, 0, [5, 70]), (101, 1, [1, 7]), (102, 0, [12345678, 0]):
        counts = list(zip(events, values))
        for event, value in counts:
            read = counts if read_format & pd.FORMAT_GROUP else [(event, value)]
            data.record("READ", data.counts(read_format, read), with_tid=True, tid=tid, cpu=cpu,
                        event=event)
    return data


def counts_table(text):
    return text[text.rindex("#\n") + 2:]


@pytest.mark.parametrize("read_format", [pd.FORMAT_ID, pd.FORMAT_ID | pd.FORMAT_GROUP])
def test_a_threads_counts_are_summed_over_its_cpus(perf, read_format):
    counted(read_format).write(pipe=True)
    assert counts_table(perf("report", "-T").stdout) == ("# PID  TID    cycles  instructions\n"
                                                         "  100  101         6            77\n"
                                                         "  100  102  12345678             0\n")
    assert counts_table(perf("report", "-T", "--pretty=raw", "--tid", 101).stdout) == (
        "# PID  TID          Name  Raw  Count\n"
        "  100  101        cycles    0      6\n"
        "  100  101  instructions    1     77\n")


def test_counts_read_as_upstreams(perf, upstream):
    counted().write()
    assert counts_table(perf("report", "-T").stdout) == counts_table(
        upstream("report", "--stdio", "-T").stdout)


def test_a_short_count_is_damage(perf):
    data = counted(pd.FORMAT_ID | pd.FORMAT_GROUP)
    data.record("READ", data.words([99]), with_tid=True, tid=103)
    data.write()
    done = perf("report", "-T")
    assert "damaged record" in done.stderr and " 103 " not in done.stdout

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


def test_mappings_read_as_upstreams(perf, upstream):
    data = family()
    del data.records[6:]
    data.write()
    assert perf("report", "--mmaps").stdout == upstream("report", "--mmaps").stdout

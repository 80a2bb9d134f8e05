"""The build-id cache is private, notices damage, stays off a full disk, and can be pruned."""
import os
import random
import shutil
import stat
import time
from pathlib import Path

import pytest

from support.binaries import addresses, build_id, names, recording_of, run, warnings
from support.mounts import in_private_mounts

DAY = 24 * 3600
MIB = 1 << 20


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def copy_of(binary, root=".debug"):
    identity = build_id(binary)
    return Path(f"{root}/.build-id/{identity[:2]}/{identity[2:]}/elf").resolve()


def plant(name, size, days_unused=0.0, root=".debug"):
    """An entry as the first release wrote it: open to all, and without a checksum."""
    identity = name.encode().hex().ljust(40, "0")
    folder, link = Path(f"{root}/opt/{name}/{identity}"), Path(f"{root}/.build-id/{identity[:2]}")
    for each in folder, link:
        each.mkdir(parents=True, exist_ok=True)
    for each in folder, Path(root):
        each.chmod(0o755)
    (link / identity[2:]).symlink_to(f"../../opt/{name}/{identity}")
    with open(folder / "elf", "wb") as file:
        file.truncate(size)
    os.utime(folder / "elf", (time.time() - days_unused * DAY,) * 2)
    return folder


def pruned(perf, *arguments):
    return [line.split("/")[-1]
            for line in perf("buildid-cache", "--prune", *arguments).stdout.splitlines()]


@pytest.fixture
def app(program):
    return shutil.copy(program("split.c"), "app")


def test_nothing_new_is_open_to_others(perf, app):
    perf("record", "-o", "perf.data", "./app", 1, umask=0)
    paths = [Path(".debug"), *Path(".debug").rglob("*")]
    assert mode(copy_of(app)) == 0o700 and {mode(path) for path in paths} <= {0o700, 0o600}


@pytest.mark.parametrize("root", [".debug", "chosen"])
@pytest.mark.parametrize("command", [["record", "-oout", "true"], ["buildid-cache", "-l"]])
def test_an_existing_cache_is_closed(perf, root, command):
    plant("old", 10, root=root)
    perf(*command, env={"PERF_BUILDID_DIR": root})
    assert mode(root) == 0o700


def test_a_folder_with_other_uses_keeps_its_mode(perf):
    entry = plant("old", 10, root="shared")
    Path("shared/notes").touch()
    perf("--buildid-dir", "shared", "record", "-oout", "true")
    assert (mode("shared"), mode(entry)) == (0o755, 0o700)


def garble_a_name(copy):
    before = copy.stat()
    contents = copy.read_bytes()
    with open(copy, "r+b") as file:
        file.write(contents.replace(b"heavy", b"wrong"))
    os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))


def cut_off(copy):
    os.truncate(copy, copy.stat().st_size // 2)


def drop_checksum(copy):
    for name in os.listxattr(copy):
        os.removexattr(copy, name)


@pytest.mark.parametrize("damage", [garble_a_name, cut_off])
@pytest.mark.parametrize("has_checksum", [True, False])
def test_record_replaces_a_damaged_copy(perf, app, damage, has_checksum):
    perf("buildid-cache", "-a", app)
    if not has_checksum:
        drop_checksum(copy_of(app))
    damage(copy_of(app))
    perf("record", "-o", "perf.data", "./app", 20)
    assert copy_of(app).read_bytes() == Path(app).read_bytes()
    os.unlink(app)
    assert "heavy" in names(perf) and not warnings(perf)


@pytest.mark.parametrize("damage", [garble_a_name, cut_off])
def test_readers_pass_over_a_damaged_copy(perf, app, damage):
    recording_of(Path(app).resolve(), [addresses(app)["heavy"]]).write()
    perf("buildid-cache", "-a", app)
    damage(copy_of(app))
    assert names(perf) == {"heavy"} and "is damaged" in warnings(perf)[0]
    assert perf("buildid-cache", "-l").stdout == ""


def test_a_large_copy_is_summed_after_a_write(perf, app):
    os.truncate(app, 8 * MIB)
    perf("buildid-cache", "-a", app)
    os.utime(copy_of(app), (0, 0))
    assert build_id(app) in perf("buildid-cache", "-l").stdout
    garble_a_name(copy_of(app))
    assert perf("buildid-cache", "-l").stdout == ""


def test_record_replaces_a_damaged_vdso(perf):
    perf("record", "-o", "perf.data", "true")
    for has_checksum in True, False:
        copy = next(Path(".debug/[vdso]").glob("*/vdso"))
        whole = copy.read_bytes()
        if not has_checksum:
            drop_checksum(copy)
        copy.write_bytes(whole.replace(b"clock_gettime", b"clock_garbage"))
        perf("record", "-o", "perf.data", "true")
        assert copy.read_bytes() == whole


def test_the_cache_leaves_a_tenth_of_its_disk(perf, app):
    os.truncate(app, 19 * MIB)
    os.mkdir("disk")
    prefix = in_private_mounts('mount -t tmpfs -o size=20M none disk; "$@"; status=$?; '
                               'find disk -size +15M >large; exit $status')
    done = perf("record", "-o", "perf.data", "-e", "cpu-clock:u", "./app", 20, prefix=prefix,
                env={"PERF_BUILDID_DIR": "disk"})
    assert "its disk is nearly full" in done.stderr and Path("large").read_text() == ""
    assert "heavy" in names(perf)


def test_copies_are_asked_for_as_reflinks(perf, app):
    perf("buildid-cache", "-a", app, prefix=["strace", "-e", "ioctl", "-o", "calls"],
         env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "FICLONE" in Path("calls").read_text()


def test_a_large_cache_is_mentioned_once_and_kept(perf, program):
    def is_mentioned(*options):
        shutil.copy(program("split.c"), "app")
        perf("buildid-cache", "-r", "app", status=None)
        return "has grown to 3.0 GiB" in perf("record", "-oout", *options, "./app", 1).stderr

    entry = plant("big", 3 << 30, days_unused=900)
    assert [is_mentioned("-q"), is_mentioned(), is_mentioned()] == [False, True, False]
    assert entry.exists() and pruned(perf, "1y") == ["big"]
    plant("again", 3 << 30)
    assert is_mentioned()


def test_doctor_shows_the_size(perf, workdir):
    plant("a", MIB), plant("b", 3 * MIB // 2)
    assert f" 2.5 MiB in 2 entries, in {workdir}/.debug " in perf("doctor").stdout


@pytest.mark.parametrize("limits, gone", [
    ("30d", "a"), (" 2 Weeks ", "ab"), ("36h", "abc"), ("2mo", ""), ("10M", ""), ("7MB", "a"),
    ("5.5 MiB", "ab"), ("0.004G", "ab"), ("0B", "abcd"), ("30d, 2M", "abc"), ("1w,1T", "ab")])
def test_prune(perf, limits, gone):
    folders = {name: plant(name, size * MIB, days) for name, size, days in
               [("c", 2, 2), ("a", 4, 40), ("d", 1, 1), ("b", 3, 20)]}
    assert pruned(perf, limits, "--dry-run") == list(gone)
    assert all(folder.exists() for folder in folders.values())
    assert pruned(perf, limits) == list(gone)
    assert {name for name, folder in folders.items() if not folder.exists()} == set(gone)


@pytest.mark.parametrize("limits", [
    "", "30", "6m", "1,5G", "1.000M", "1,000M", "-1d", "1e3d", "d", "1.2.3G", "1d,2d", "30d 2G",
    "99999999999T", "nanG"])
def test_prune_refuses_what_could_be_misread(perf, limits):
    entry = plant("a", MIB, 1000)
    assert "--prune" in perf("buildid-cache", "--prune", limits, status=129).stderr
    assert entry.exists()


def test_every_spelling_of_a_size_is_that_size(perf):
    rng = random.Random(1)
    for number in range(25):
        power, amount = rng.randrange(1, 4), rng.randrange(1, 900 if number % 2 else 4)
        unit = " KMG"[power] + rng.choice(["", "B", "iB", "b"])
        text = f"{' ' * rng.randrange(2)}{amount}{rng.choice(['', '.0', ' '])}{unit}"
        for extra, gone in (0, []), (1, ["a"]):
            shutil.rmtree(".debug", ignore_errors=True)
            plant("a", (amount << 10 * power) + extra)
            assert pruned(perf, text) == gone, text


def test_age_counts_from_the_last_recording(perf, app):
    perf("record", "-o", "perf.data", "./app", 1)
    run("find", ".debug", "-type", "f", "-exec", "touch", "-d", "60 days ago", "{}", "+")
    perf("record", "-o", "perf.data", "true")
    assert pruned(perf, "30d") == ["app"]


def test_prune_removes_what_a_kill_left(perf):
    plant("a", 1)
    abandoned, in_progress = Path(".debug/.build-id/.new-1"), Path(".debug/.build-id/.new-2")
    abandoned.touch(), in_progress.touch()
    os.utime(abandoned, (0, 0))
    assert pruned(perf, "1y") == [] and in_progress.exists() and not abandoned.exists()


def test_jitted_files_are_private(perf, program):
    perf("record", "-o", "perf.data", program("jit.c"), "dump", 5)
    perf("inject", "--jit", "-i", "perf.data", "-o", "out.data", umask=0)
    assert {mode(path) for path in Path().glob("jitted-*.so")} == {0o600}

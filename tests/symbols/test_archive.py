"""perf archive on folders, with the recording, and in several chunks."""
import io
import os
import random
import shutil
import subprocess
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from support.binaries import addresses, build_id, names, recording_of, run
from support.runner import Runner


@pytest.fixture
def apps(program, workdir):
    """Three pieces of two programs, of which the only copies are in the folder's own cache."""
    Path("dir").mkdir()
    Path("dir/.perf-agent").touch()
    binaries = [program("split.c"), program("split.c", "-DHEAVY=never")]
    for number, (binary, name) in enumerate(zip(binaries * 2, ["heavy", "never", "heavy"])):
        data = recording_of(binary, [addresses(binary)[name]], workdir / "gone" / name)
        os.utime(data.write(f"dir/piece-{number}.data"), (10**9 + number,) * 2)
    return binaries


@pytest.fixture
def folder(perf, apps):
    for binary in apps:
        perf("buildid-cache", "-a", binary, env={"PERF_BUILDID_DIR": "dir/binaries"})
    return "dir"


def move_away(perf, workdir, archive):
    """Goes to another folder and home, with only the archive."""
    (workdir / "away").mkdir()
    shutil.move(archive, "away")
    os.chdir("away")
    return Runner(perf.path, workdir / "away")


def listed(archive):
    return subprocess.check_output(["tar", "tf", archive], text=True).split()


def test_a_folder_has_each_binary_once(perf, apps, folder, workdir):
    assert "tar xvf dir.tar.zst -C ~/.debug" in perf("archive", "dir/").stdout
    run("zstd", "-qt", "dir.tar.zst")
    assert Counter(name.split("/")[-2] for name in listed("dir.tar.zst")
                   if name.endswith("/elf")) == Counter(map(build_id, apps))
    shutil.rmtree("dir/binaries")
    assert not names(perf, "dir") & {"heavy", "never"}
    perf("archive", "--unpack", "dir.tar.zst")
    assert names(perf, "dir") == {"heavy", "never"}


def test_a_folder_tells_of_what_is_missing(perf, apps):
    perf("buildid-cache", "-a", apps[0])
    assert "gone/never" in perf("archive", "dir").stderr


def test_excluded_ids_are_left_out(perf, apps, folder):
    Path("ids").write_text(f"\ufeff{build_id(apps[0]).upper()} /a/path\r\n\r\n")
    perf("archive", "--exclude-buildids", "ids", folder)
    assert [name.split("/")[-2] for name in listed("dir.tar.zst")
            if name.endswith("/elf")] == [build_id(apps[1])]
    Path("ids").write_text("\nlibc.so.6\n")
    assert "line 2" in perf("archive", "--exclude-buildids", "ids", folder, status=1).stderr


@pytest.mark.parametrize("source, unpacked, suffix, expected", [
    ("dir", "dir", "zst", {"heavy", "never"}),
    ("dir/piece-0.data", "piece-0.data", "bz2", {"heavy"})])
def test_all_carries_the_recording(perf, folder, workdir, source, unpacked, suffix, expected):
    perf("archive", "--all", source)
    [archive] = Path().glob(f"perf.all-{os.uname().nodename}-*.tar.{suffix}")
    assert listed(archive)[-1] == f"perf.symbols.tar.{suffix}"
    assert archive.stat().st_mode & 0o777 == 0o600
    other = move_away(perf, workdir, archive)
    other("archive", "--unpack")
    assert names(other, unpacked) == expected
    [first] = Path().rglob("piece-0.data")
    assert first.stat().st_mtime == 10**9
    first.write_text("mine")
    assert "there already" in other("archive", "--unpack", status=1).stderr
    assert first.read_text() == "mine" and not list(Path().glob(".unpack*"))


def test_all_unpacks_nothing_but_recordings_and_only_here(perf, apps):
    recording = Path("dir/piece-0.data").read_bytes()
    with tarfile.open("perf.all-x.tar.bz2", "w:bz2") as archive:
        for name, contents in [("../up.data", recording), (".hidden/a.data", recording),
                               ("Makefile", b"all:"), ("good.data", recording)]:
            member = tarfile.TarInfo(name)
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    before = set(os.listdir())
    assert "3 of its files were refused" in perf("archive", "--unpack", status=1).stderr
    assert set(os.listdir()) - before == {".debug", "good.data"} and not Path("../up.data").exists()
    shutil.copy("perf.all-x.tar.bz2", "perf.all-y.tar.bz2")
    assert "2 archives" in perf("archive", "--unpack", status=1).stderr


@pytest.mark.parametrize("option, name", [("--no-zstd", "perf.data.tar.bz2"),
                                          ("--zstd", "perf.data.tar.zst")])
def test_a_file_of_several_chunks_is_whole(perf, program, workdir, option, name):
    binary = program("split.c")
    contents = binary.read_bytes() + b"".join(bytes([number % 256]) * 900 for number in
                                              random.Random(1).choices(range(256), k=3000))
    Path("app").write_bytes(contents)
    recording_of(binary, [addresses(binary)["heavy"]], workdir / "app").write()
    perf("archive", option, env={"PERF_WORKERS": "3"})
    os.unlink("app")
    assert subprocess.check_output(["tar", "xOf", name]) == contents
    perf("archive", "--unpack")
    assert [path.read_bytes() == contents for path in Path(".debug").rglob("elf")] == [True]

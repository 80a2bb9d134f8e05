"""A recording stays meaningful: the build-id cache, perf archive and perf inject -b."""
import io
import os
import shutil
import subprocess
import tarfile
import time
from pathlib import Path

import pytest

from support.binaries import addresses, build_id, names, recording_of, run, warnings
from support.reports import samples_by
from support.runner import ROOT, Runner

NO_BUILD_ID = "-Wl,--build-id=none"


def builds(program, *flags):
    """Two builds that differ only in what the hot function is called."""
    return program("split.c", *flags), program("split.c", "-DHEAVY=never", *flags)


def rebuild(new):
    os.unlink("app")
    shutil.copy(new, "app")


def overwrite(new):
    shutil.copyfile(new, "app")


def elsewhere(tool, workdir):
    """The same tool on a machine with an empty cache."""
    (workdir / "elsewhere/.debug").mkdir(parents=True, exist_ok=True)
    return Runner(tool.path, workdir / "elsewhere")


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_binary_deleted_before_the_run_ends(perf, program, flags):
    shutil.copy(program("split.c", *flags), "app")
    # It is deleted before it starts, and stopped until the recorder has had a look.
    perf("record", "-o", "perf.data", "sh", "-c",
         "exec 3<app; rm app; /proc/self/fd/3 150 & sleep 0.05; kill -STOP $!; sleep 0.7; "
         "kill -CONT $!; wait")
    assert "heavy" in names(perf) and not warnings(perf)


@pytest.mark.parametrize("replace", [rebuild, overwrite])
@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_replaced_after_recording_keeps_the_old_names(perf, program, flags, replace):
    old, new = builds(program, *flags)
    shutil.copy(old, "app")
    perf("record", "-o", "perf.data", "./app", 20)
    replace(new)
    assert "heavy" in names(perf) and not warnings(perf)


@pytest.mark.parametrize("replace", [rebuild, overwrite])
@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
@pytest.mark.parametrize("recorder", ["perf", "upstream"])
def test_replaced_without_a_copy_gives_a_warning(request, perf, program, recorder, flags, replace):
    old, new = builds(program, *flags)
    shutil.copy(old, "app")
    extra = ["--no-bpf-event"] if recorder == "upstream" else []
    request.getfixturevalue(recorder)("record", "-o", "first.data", "-N", *extra, "./app", 40)
    assert "heavy" in names(perf, "first.data")
    replace(new)
    # The copy is newer than the new build, so its date tells nothing.
    shutil.copyfile("first.data", "perf.data")
    assert not names(perf) & {"heavy", "never", "light"}
    (warning,) = warnings(perf)
    assert "/app has changed since the recording" in warning
    assert flags or build_id(old) in warning


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_overwritten_while_recording_never_lends_its_names(perf, program, flags):
    old, new = builds(program, *flags)
    shutil.copy(old, "app")
    perf("record", "-o", "perf.data", "sh", "-c", f"./app 20; cp {new} app")
    found = names(perf)
    assert "never" not in found and ("heavy" in found or "changed" in warnings(perf)[0])


@pytest.mark.parametrize("clock", [[], ["-k", "monotonic"]])
@pytest.mark.parametrize("is_overwritten", [False, True])
def test_built_and_run_before_a_late_recorder_looks(perf, program, clock, is_overwritten):
    old, new = builds(program, NO_BUILD_ID)
    then = f"cp {new} app" if is_overwritten else ":"
    perf("record", *clock, "-o", "perf.data", "sh", "-c",
         f"kill -STOP $PPID; cp {old} app; ./app 50; {then}; kill -CONT $PPID")
    found = names(perf)
    assert "never" not in found and ("heavy" in found) != is_overwritten
    assert any("changed while" in warning for warning in warnings(perf)) == is_overwritten


@pytest.mark.parametrize("change", ["cp -p new app", "touch app", "chmod +x app", "ln app link"])
def test_a_change_between_two_runs_is_judged_by_the_contents(perf, program, change):
    for build, name in zip(builds(program, NO_BUILD_ID), ["app", "new"]):
        shutil.copy(build, name)
        os.utime(name, (1, 1))
    await_copy = "until [ -e .debug$PWD/app/*/elf ]; do sleep 0.01; done"
    perf("record", "-o", "perf.data", "sh", "-c", f"./app 20; {await_copy}; {change}; ./app 20")
    is_overwritten = "new" in change
    assert ("heavy" in names(perf)) != is_overwritten
    assert any("changed while" in warning for warning in warnings(perf)) == is_overwritten


def test_an_old_file_that_is_touched_before_it_runs_keeps_its_names(perf, program):
    shutil.copy(program("split.c", NO_BUILD_ID), "app")
    perf("record", "-o", "perf.data", "sh", "-c",
         "sleep 0.02; kill -STOP $PPID; touch app; ./app 50; kill -CONT $PPID")
    assert "heavy" in names(perf) and not warnings(perf)


def test_each_binary_is_copied_once_and_upstream_finds_the_copy(perf, upstream, program, workdir):
    shutil.copy(program("split.c"), "app")
    copy = Path(f".debug{workdir}/app/{build_id('app')}/elf")
    inodes = set()
    for _ in range(2):
        perf("record", "-o", "perf.data", "./app", 20)
        inodes.add(copy.stat().st_ino)
    assert len(inodes) == 1 and copy.stat().st_nlink == 1
    os.unlink("app")
    assert "heavy" in names(upstream)


def test_upstream_still_names_a_binary_without_a_build_id(perf, upstream, program):
    perf("record", "-o", "perf.data", program("split.c", NO_BUILD_ID), 20)
    assert "heavy" in names(upstream)


def test_buildid_cache_command(perf, upstream, program, workdir):
    def listed(tool=perf):
        return sorted(tool("buildid-cache", "--list").stdout.splitlines())

    old, new = builds(program)
    lines = [f"{build_id(binary)} {workdir}/app" for binary in (old, new)]
    for binary in (old, new):
        shutil.copy(binary, "app")
        perf("buildid-cache", "--add", "app")
    assert listed() == sorted(lines) and listed(upstream) == lines[1:]
    perf("buildid-cache", "--remove", "app")
    assert listed() == lines[:1]
    assert "not in the cache" in perf("buildid-cache", "-r", "app", status=255).stderr
    perf("buildid-cache", "-a", f"app,{program('stubs.c')}")
    os.unlink("app")
    perf("buildid-cache", "--purge", "app")
    assert listed() == [f"{build_id(program('stubs.c'))} {program('stubs.c')}"]
    perf("buildid-cache", "--purge-all")
    assert [path.name for path in Path(".debug").rglob("*")] in ([], [".build-id"])


def test_buildid_cache_update_and_missing(perf, program):
    binary = program("split.c")
    data = recording_of(binary, [addresses(binary)["heavy"]], "/no/app")
    data.build_id("/no/app", build_id(binary))
    data.write()
    assert perf("buildid-cache", "-M", "perf.data").stdout == f"{build_id(binary)} /no/app\n"
    run("strip", "-o", "stripped", binary)
    perf("buildid-cache", "-a", f"{binary},stripped")
    assert names(perf) == {"heavy"} and not perf("buildid-cache", "-M", "perf.data").stdout
    perf("buildid-cache", "--update", "stripped")
    assert names(perf) == {"?"}
    run("objcopy", "--only-keep-debug", binary, "app.debug")
    perf("buildid-cache", "-a", "app.debug")
    assert names(perf) == {"heavy"}


@pytest.mark.parametrize("arguments, status, message", [
    (["-a", "nothing"], 255, "cannot read nothing"), (["-a", "/etc/passwd"], 255, "not an ELF"),
    ([], 129, "say what to do"), (["-a", "one", "two"], 129, "commas"), (["-k", "x"], 129, "-k")])
def test_buildid_cache_mistakes(perf, arguments, status, message):
    assert message in perf("buildid-cache", *arguments, status=status).stderr


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_archive_carries_binaries_and_jit_code(perf, program, workdir, flags):
    shutil.copy(program("split.c", "-static", *flags), "app")
    shutil.copy(program("jit.c", "-static"), "jit")
    recorder = perf.start("record", "-o", "perf.data", "-e", "cpu-clock:u", "./jit", "dump", 10)
    recorder.communicate()
    perf("record", "-o", "app.data", "-e", "cpu-clock:u", "./app", 30)
    other = elsewhere(perf, workdir)
    expected = {path: samples_by(perf, path) for path in ("perf.data", "app.data")}
    for path in ("app", "jit", *workdir.glob("jit-*.dump")):
        os.unlink(path)
    for path, counts in expected.items():
        assert samples_by(other, path) != counts
        perf("archive", path)
        other("archive", "--unpack", f"{path}.tar.bz2")
        assert samples_by(other, path) == counts and not warnings(other, path)


def test_archive_has_debug_files_and_unpacks_with_tar(perf, upstream, program, workdir):
    binary = program("split.c")
    recording_of(binary, [addresses(binary)["heavy"]], workdir / "app").write()
    run("objcopy", "--only-keep-debug", binary, "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", binary, "app")
    assert "tar xvf perf.data.tar.bz2 -C ~/.debug" in perf("archive").stdout
    os.unlink("app"), os.unlink("app.debug")
    others = [elsewhere(tool, workdir) for tool in (perf, upstream)]
    run("tar", "xf", "perf.data.tar.bz2", "-C", "elsewhere/.debug")
    assert [names(tool) for tool in others] == [{"heavy"}] * 2


def test_archive_has_the_file_that_dwz_made(perf, program, workdir):
    for binary, name in zip(builds(program), ("app", "other")):
        shutil.copy(binary, name)
    run("dwz", "-m", "shared.debug", "app", "other")
    recording_of("app", [addresses("app")["heavy"]], workdir / "app").write()
    perf("archive")
    with tarfile.open("perf.data.tar.bz2") as archive:
        assert any(name.endswith(f"/{build_id('shared.debug')}/debug")
                   for name in archive.getnames())


def test_unpack_keeps_to_the_cache_and_checks_build_ids(perf, program, workdir):
    contents, identity = program("split.c").read_bytes(), build_id(program("split.c"))
    os.mkdir("outside")
    with tarfile.open("perf.data.tar.bz2", "w:bz2") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(workdir / "outside")
        archive.addfile(link)
        for name in [f"../outside/{identity}/elf", f"{workdir}/outside/{identity}/elf",
                     f"app/{'ab' * 20}/elf", ".profile", f"link/{identity}/elf"]:
            member = tarfile.TarInfo(name)
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    assert "3 of its files were refused" in perf("archive", "--unpack", status=1).stderr
    assert not os.listdir("outside")
    assert [str(path) for path in Path(".debug").rglob("*") if path.is_file()] == [
        f".debug/link/{identity}/elf"]


def test_archive_mistakes(perf):
    assert "perf.data" in perf("archive", status=1).stderr
    Path("text").write_text("no archive\n" * 100)
    assert "text: " in perf("archive", "--unpack", "text", status=1).stderr
    assert not list(Path().glob("*.tar.bz2*"))


def test_inject_build_ids_into_a_pipe_and_a_file(perf, upstream, program):
    shutil.copy(program("split.c"), "app")
    stream = upstream("record", "--no-bpf-event", "-z", "-o", "-", "./app", 30, text=False).stdout
    Path("plain.data").write_bytes(stream)
    Path("piped.data").write_bytes(perf("inject", "-b", input=stream, text=False).stdout)
    perf("inject", "-b", "-i", "plain.data", "-o", "perf.data")
    assert f"{build_id('app')} {Path('app').resolve()}" in upstream("buildid-list").stdout
    expected = samples_by(perf, "plain.data")
    perf("buildid-cache", "-a", "app")
    os.unlink("app")
    for path in ("piped.data", "perf.data"):
        assert samples_by(perf, path) == expected
        assert samples_by(upstream, path)["heavy"] == expected["heavy"] > 0


def test_inject_takes_no_build_id_from_a_rebuilt_binary(perf, upstream, program):
    old, new = builds(program)
    shutil.copy(old, "app")
    upstream("record", "--no-bpf-event", "-B", "-o", "perf.data", "./app", 30)
    time.sleep(0.02)
    rebuild(new)
    assert "has changed" in perf("inject", "-b", "-i", "perf.data", "-o", "out.data").stderr
    assert build_id(new) not in upstream("buildid-list", "-i", "out.data").stdout


def test_a_rebuild_that_only_renames_shows_the_new_name(perf):
    for name in "before", "behind":
        subprocess.run(["gcc", "-Os", f"-DHEAVY={name}", ROOT / "tests/programs/split.c",
                        "-o", "renamed"], check=True)
        perf("record", "-o", "perf.data", "-e", "cpu-clock:u", "./renamed", 40)
        assert samples_by(perf, "perf.data").most_common(1)[0][0] == name

"""make install, uninstall, dist and deb, with the build under test. "make test-install" builds."""
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from support.runner import BUILD, COMMANDS, PERF, ROOT, SANITIZED

pytestmark = pytest.mark.skipif(not shutil.which("lowdown"), reason="lowdown is not installed")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*arguments, folder=ROOT, **options):
    """Other tests are running the binary, so nothing that it is made of may be rebuilt."""
    build = os.path.relpath(BUILD, ROOT)
    return run("make", "-s", "-C", folder, "-o", "all", "-o", "FORCE", f"BUILD={build}",
               f"PERF={os.path.relpath(PERF, ROOT)}", *arguments, **options)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture
def public():
    """A folder that any user can enter, which a test's own is not."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def check_installed(command):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("ordinary users may not profile here")
    assert "records, reports and draws" in run(ROOT / "packaging/check-installed", command)


def test_install_stages_and_uninstall_removes_only_that(workdir):
    stage = workdir / "a stage"
    (stage / "usr/local/bin").mkdir(parents=True)
    (stage / "usr/local/bin/other").touch()
    make("install", f"DESTDIR={stage}")
    expected = {"bin/perf", "share/man/man1/perf.1", "share/man/man7/perf-stacks.7",
                "share/bash-completion/completions/perf", "share/zsh/site-functions/_perf",
                "lib/systemd/system/perf-agent.service",
                *(f"share/man/man1/perf-{command}.1" for command in COMMANDS)}
    assert expected - files(stage / "usr/local") == set()
    make("uninstall", f"DESTDIR={stage}")
    assert files(stage) == {"usr/local/bin/other"}


def test_another_name_leaves_the_files_of_others(workdir):
    others = {"share/man/man1/perf-record.1", "lib/lua/5.1/misc.so", "bin/perf"}
    for name in others:
        (workdir / "p" / name).parent.mkdir(parents=True)
        (workdir / "p" / name).write_text("theirs")
    for target in "install", "uninstall":
        make(target, f"PREFIX={workdir}/p", "PROGRAM=quick")
        assert {(workdir / "p" / name).read_text() for name in others} == {"theirs"}
    assert files(workdir / "p") == others


def test_uninstall_needs_no_lua_headers(workdir):
    make("install", f"PREFIX={workdir}/p")
    make("uninstall", f"PREFIX={workdir}/p", "LUAJIT_INCLUDE=")
    assert files(workdir / "p") == set()


@pytest.mark.skipif(SANITIZED or not (BUILD / "misc.so").exists(),
                    reason="needs a plain build of the Lua module")
@pytest.mark.parametrize("prefix", ["/usr/local", "/usr"])
def test_the_lua_module_is_on_luajits_path(workdir, prefix):
    make("install", f"DESTDIR={workdir}", f"PREFIX={prefix}")
    staged_path = f"package.cpath = (';' .. package.cpath):gsub(';/', ';{workdir}/')"
    assert run("luajit", "-e", f"{staged_path}; print(type(require('misc').sysprof.start))",
               env={"PATH": os.environ["PATH"]}) == "function\n"


def test_a_tilde_in_the_prefix_is_the_home_folder(workdir):
    make("install", "PREFIX=~/my tools", env={**os.environ, "HOME": str(workdir)})
    assert (workdir / "my tools/bin/perf").exists()


def test_an_ordinary_user_can_use_an_installation(public):
    make("install", f"PREFIX={public}", umask=0o077)
    check_installed(public / "bin/perf")


def test_the_check_fails_for_a_perf_that_does_nothing():
    done = subprocess.run([ROOT / "packaging/check-installed", "true"], capture_output=True,
                          text=True)
    assert done.returncode == 1 and "the report does not give the time" in done.stderr


def test_the_tarball_reproduces_itself_without_git(workdir):
    tarball = Path(make("dist", f"DISTDIR={workdir}/first").strip())
    name = tarball.name.removesuffix(".tar.gz")
    with tarfile.open(tarball) as archive:
        names = archive.getnames()
    assert {f"{name}/Makefile", f"{name}/COPYING", f"{name}/perf.c"} <= set(names)
    assert not {f"{name}/perf", f"{name}/.git", f"{name}/build"} & set(names)
    run("tar", "-xf", tarball, "--no-same-permissions", umask=0o077)
    (workdir / name / "build").mkdir()
    (workdir / name / "build/litter.o").touch()
    make("dist", folder=workdir / name)
    assert (workdir / name / tarball.name).read_bytes() == tarball.read_bytes()


@pytest.mark.skipif(SANITIZED or not shutil.which("dpkg-shlibdeps"),
                    reason="needs dpkg-dev and a plain build")
def test_the_package_stands_beside_linux_perf(perf, public):
    package = make("deb", f"DISTDIR={public}").split()[-1]
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libc6 (>=", "libdw1", "libslang2", "libzstd1"))
    root = public / "root"
    run("dpkg-deb", "--extract", package, root)
    shared_names = [path for path in files(root) if "fast" not in path and "/lua/" not in path]
    assert shared_names == []
    for_zsh = root / "usr/share/zsh/vendor-completions/_perf-fast"
    assert for_zsh.read_text().startswith("#compdef perf-fast\n")
    assert run("bash", "-c", f". {root}/usr/share/bash-completion/completions/perf-fast; complete"
               ) == "complete -F _perf_fast perf-fast\n"
    check_installed(root / "usr/lib/perf-fast/bin/perf")

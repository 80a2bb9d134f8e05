"""scripts/link on made-up libraries, and what a cross build leaves out."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.runner import ROOT


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def library(name, shared="return 0;", archive="return 0;"):
    """Each kind of libNAME has one function, of this body. None leaves that kind out."""
    for body, suffix in (shared, "so"), (archive, "a"):
        Path(f"lib{name}.{suffix}").unlink(missing_ok=True)
        if body:
            Path("part.c").write_text(f"int in_{name}(void) {{ {body} }}")
            run("gcc", "-fPIC", "-c", "part.c")
            run(*(["gcc", "-shared", "-o"] if suffix == "so" else ["ar", "rcs"]),
                f"lib{name}.{suffix}", "part.o")


def calling(name):
    return f"int in_{name}(void); return in_{name}();"


def link(groups):
    """Gives the libraries that the program loads, and the number of attempts."""
    Path("main.c").write_text("int in_one(void), in_two(void), in_three(void);"
                              "int main(void) { return in_one() + in_two() + in_three(); }")
    Path("attempts").write_text("")
    run(ROOT / "scripts/link", "memory", groups, "sh", "-c", 'echo >>attempts; gcc "$@"', "sh",
        "-L.", "-o", "main", "main.c", env={**os.environ, "CC": f"gcc -B{os.getcwd()}"})
    run("./main", env={"LD_LIBRARY_PATH": "."})
    return (set(re.findall(r"\[lib(one|two|three)\.so\]", run("readelf", "-d", "main"))),
            len(Path("attempts").read_text()))


@pytest.fixture(autouse=True)
def libraries(workdir):
    for name in "one", "two", "three":
        library(name)


def test_archives_are_preferred():
    assert link("one,two three") == (set(), 1)


def test_a_missing_archive_makes_its_group_shared():
    library("one", archive=None)
    assert link("one,two three") == ({"one", "two"}, 1)


def test_a_broken_archive_is_found_once_and_the_others_stay_static():
    library("two", archive=calling("unshipped"))
    assert link("one two three")[0] == {"two"}
    assert link("one two three") == ({"two"}, 1)


def test_an_archive_that_breaks_later_is_dropped():
    link("one two three")
    library("three", archive=calling("unshipped"))
    assert link("one two three")[0] == {"three"}


def test_an_archive_gets_the_further_library_that_it_needs():
    library("one", shared=None, archive=calling("eu"))
    library("eu", shared=None)
    assert link("one two three") == (set(), 1)


def test_a_missing_library_shows_the_linkers_message():
    library("two", shared=None, archive=None)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        link("one two three")
    assert "-ltwo" in failure.value.stderr


def test_a_cross_build_does_not_run_what_it_built(workdir):
    def planned(*settings):
        return run("make", "-n", "-C", ROOT, f"BUILD={workdir}", f"PERF={workdir}/perf", "install",
                   *settings)

    assert f"make-page {workdir}/perf" in planned()
    assert "make-page" not in planned("HOST_CPU=riscv64")
    assert "make-page /bin/true" in planned("HOST_CPU=riscv64", "PAGES_FROM=/bin/true")

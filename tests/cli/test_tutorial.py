"""The tutorial's commands work, and print the names that it shows."""
import re

from support.runner import PERF, ROOT, Runner


def test_the_tutorial_can_be_followed(workdir):
    text = (ROOT / "Documentation/tutorial.md").read_text()
    # A tenth of the work gives the same profile.
    program = re.search(r"```c\n(.*?)```", text, re.S)[1]
    (workdir / "app.c").write_text(program.replace("60000", "20000").replace("2000000", "200000"))
    shell = Runner("/bin/sh", workdir)
    shell.env["PATH"] = f"{PERF.parent}:{shell.env['PATH']}"
    steps = re.findall(r"^    \$ (.*)\n((?:    [^$].*\n)*)", text, re.M)
    assert len(steps) > 10
    for command, shown in steps:
        done = shell("-c", f"({command}) >printed")
        printed = (workdir / "printed").read_text() + done.stderr
        names = re.findall(r"is_prime|digit_sum|app\.c:6|task-clock|idiv|Faster", shown)
        assert [name for name in names if name not in printed] == [], printed

"""Runs a command in a private tmux server, types at it and reads its screen."""
import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

PATIENCE_SECONDS = 60
# The shell outlives the command, to note its status and the terminal's modes before and after.
SCRIPT = """trap : INT QUIT
stty -g >{folder}/before
{feed}sh -c 'echo $$ >{folder}/pid; exec "$@"' - {command}
status=$?
stty -g >{folder}/after
echo $status >{folder}/status
echo '[exited]'
exec sleep 600
"""


class Terminal:
    def __init__(self, folder):
        self.folder = Path(folder)

    def tmux(self, *arguments):
        return subprocess.run(
            ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "socket", *map(str, arguments)],
            check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8",
            env={"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"}).stdout

    def screen(self, styles=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if styles else []))

    def press(self, *keys):
        """Keys as tmux names them: "q", "Enter", "Down", "C-c"."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def wait_until(self, holds, styles=False):
        """Returns the first screen of which holds(screen) is true."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds(screen := self.screen(styles)):
            assert time.monotonic() < deadline, screen
            time.sleep(0.03)
        return screen

    def wait_for(self, *patterns, without=None, styles=False):
        """Returns the first screen that matches all the patterns, and not the one to be without."""
        return self.wait_until(
            lambda screen: all(re.search(pattern, screen, re.M) for pattern in patterns)
            and not (without and re.search(without, screen, re.M)), styles)

    def signal(self, number):
        os.kill(int((self.folder / "pid").read_text()), number)

    def wait_for_exit(self):
        """Checks that the terminal is as the command found it, and returns the exit status."""
        self.wait_for(r"\[exited\]")
        assert (self.folder / "after").read_text() == (self.folder / "before").read_text()
        modes = self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}")
        assert modes.split() == ["0", "1", "0"]
        return int((self.folder / "status").read_text())


@contextlib.contextmanager
def in_terminal(runner, *arguments, size=(80, 24), env=None, piped=None):
    """with in_terminal(perf, "report") as terminal. piped is a file to pipe to standard input."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    variables = {**runner.env, "TERM": "screen", "LC_ALL": "C.UTF-8", **(env or {})}
    command = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()),
               *runner.command(*arguments)]
    # A socket's path has to be short, which a test's own folder is not.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        terminal = Terminal(folder)
        script = terminal.folder / "script"
        script.write_text(SCRIPT.format(
            folder=folder, command=shlex.join(command),
            feed=f"cat {shlex.quote(str(piped))} | " if piped else ""))
        terminal.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", os.getcwd(),
                      f"exec sh {script}")
        try:
            yield terminal
        finally:
            terminal.tmux("kill-server")

"""A git repository of a program whose speed each commit sets."""
import shutil
import subprocess
from pathlib import Path

from support.runner import ROOT

MAKEFILE = "app: split.c settings\n\t$(CC) -O1 -g $$(cat settings) split.c -o app\n"
# With the second, light() has three times as much of the time.
USUAL, SLOW = "-DHEAVY_PARTS=3", "-DHEAVY_PARTS=1"


class Repository:
    def __init__(self, path):
        self.path = Path(path).absolute()
        self.path.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        return subprocess.run(
            ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org",
             "-c", "protocol.file.allow=always", *arguments], cwd=self.path, check=True,
            stdout=subprocess.PIPE, text=True, env={"PATH": "/usr/bin:/bin"}).stdout.strip()

    def commit(self, subject, **files):
        for name, text in files.items():
            (self.path / name).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def snapshot(self):
        """Each file with its time, the repository's own too."""
        return {path: (path.read_bytes(), path.stat().st_mtime_ns)
                for path in self.path.rglob("*") if path.is_file()}


def with_program(path):
    repository = Repository(path)
    for source in "split.c", "spent-time.h":
        shutil.copy(ROOT / "tests/programs" / source, repository.path)
    repository.commit("Start", Makefile=MAKEFILE, settings=USUAL, **{".gitignore": "app\n"})
    return repository

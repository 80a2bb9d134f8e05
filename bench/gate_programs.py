"""Three real programs, each with a way to give it, or one of its functions, more work."""
import random
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

TABLE_ROWS = 4_000_000
C_FUNCTION = """
int mix{0}(int *items, int count) {{
    int sum = {0};
    for (int i = 0; i < count; i++)
        sum += items[i] > sum ? items[i] * 3 : items[i] - i;
    return sum;
}}
"""
PYTHON_SCRIPT = """
import sys, zlib
words, block = "the quick brown fox jumps over the lazy dog".split(), bytes(range(256)) * 64
for turn in range(int(sys.argv[1])):
    counts = {}
    for number in range(400):
        word = words[number % len(words)] + str(number % 7)
        counts[word] = counts.get(word, 0) + len(word)
    for _ in range(int(sys.argv[2]) * (turn + 1) // int(sys.argv[1])
                   - int(sys.argv[2]) * turn // int(sys.argv[1])):
        zlib.adler32(block)
"""


@dataclass(frozen=True)
class Program:
    """It does `rounds` units of general work, and `function` does `work` units in all."""

    name: str
    function: str
    make_command: Callable[[Path, int, int], str]
    rounds: int
    work: int
    run_ns: float  # what it is sized to: as short as its start allows
    is_compiled: bool = True

    def command(self, folder: Path) -> str:
        return self.make_command(folder, self.rounds, self.work)

    def scaled(self, factor: float) -> "Program":
        return replace(self, rounds=round(self.rounds * factor), work=round(self.work * factor))


def compiler(folder: Path, functions: int, comments: int) -> str:
    """The comments are one header, read again and again. Slashes at random are slow to skip."""
    (folder / "comment.h").write_text(f"/* {''.join(random.Random(1).choices('a/', k=12000))} */\n")
    path = folder / f"source-{functions}-{comments}.c"
    path.write_text("".join(
        C_FUNCTION.format(n) + '#include "comment.h"\n'
        * (comments * (n + 1) // functions - comments * n // functions) for n in range(functions)))
    return shlex.join(["gcc", "-O0", "-S", "-o", "/dev/null", path.name])


def database(folder: Path, lookups: int, blobs: int) -> str:
    """The lookups are all over a table of 130 MB, and so wait for memory."""
    return shlex.join(["sqlite3", "-readonly", "-mmap", str(1 << 30), "rows.db", f"""
        select sum((select n from large where id = 1 + value * 2654435761 % {TABLE_ROWS}))
            from generate_series(1, {lookups});
        select sum(length(randomblob(4096 + value % 2))) from generate_series(1, {blobs})"""])


def interpreter(folder: Path, turns: int, checksums: int) -> str:
    (folder / "words.py").write_text(PYTHON_SCRIPT)
    return f"/usr/bin/python3 -S words.py {turns} {checksums}"


MAKE_DATABASE = ["sqlite3", "rows.db", f"""
    create table if not exists large(id integer primary key, n integer, filler text);
    insert or ignore into large select value, value, printf('%016d', value)
        from generate_series(1, {TABLE_ROWS})"""]
PROGRAMS = [Program("gcc", "_cpp_skip_block_comment", compiler, 80, 400, 120e6),
            Program("sqlite3", "sqlite3_randomness", database, 25000, 1200, 60e6),
            Program("python3", "adler32_z", interpreter, 200, 1800, 50e6, is_compiled=False)]

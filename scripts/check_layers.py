#!/usr/bin/env python3
"""Checks that a folder includes only those that util/layers.txt lists for it, that no files
include each other in a circle, and that only arch/ has code for one processor."""
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s+"([^"]+/[^"]+)"')
SOURCES = ["util/**/*.[ch]", "arch/**/*.[ch]", "in-process/**/*.[ch]"]
PROCESSOR = re.compile(r"\b((__|isa_)(x86_64|i386|aarch64|arm|riscv)|GenuineIntel|AuthenticAMD"
                       r"|(EM|R|PERF_REG)_(X86|386|AARCH64|ARM|RISCV))\w*")
Graph = dict[str, set[str]]


def read_layers(path: Path) -> Graph:
    text = re.sub(r"\n[ \t]+", " ", re.sub(r"#.*", "", path.read_text()))
    rows = (line.split(":") for line in text.splitlines() if line.strip())
    return {folder: set(listed.split()) for folder, listed in rows}


def folder_of(name: str) -> str:
    return "arch" if name.startswith("arch/") else name.rpartition("/")[0]


def includes(root: Path) -> Iterator[tuple[str, str, str]]:
    """Where each include stands, the name of its file, and the name that it includes."""
    for path in sorted(path for pattern in SOURCES for path in root.glob(pattern)):
        name = path.relative_to(root).as_posix().removeprefix("util/")
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if include := INCLUDE.match(line):
                yield f"{path}:{number}", name, include[1]


def circles(graph: Graph) -> Iterator[str]:
    while True:
        try:
            TopologicalSorter({node: sorted(graph[node]) for node in sorted(graph)}).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            graph[circle[0]].remove(circle[1])
            yield " -> ".join(circle)


def processors_named(root: Path) -> Iterator[str]:
    for path in sorted(path for pattern in ["*.c", *SOURCES] if not pattern.startswith("arch/")
                       for path in root.glob(pattern)):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if name := PROCESSOR.search(line):
                yield f"{path}:{number}: {name[0]} belongs in arch/"


def faults_in(root: Path) -> Iterator[str]:
    layers = read_layers(root / "util/layers.txt")
    unused = {(folder, lower) for folder in layers for lower in layers[folder]}
    # A source file and its header count as one.
    modules: Graph = {}
    for place, name, included in includes(root):
        folder, lower = folder_of(name), folder_of(included)
        unused.discard((folder, lower))
        if lower != folder and lower not in layers.get(folder, ()):
            yield f"{place}: {folder} may not include {lower}"
        if name[:-2] != included[:-2]:
            modules.setdefault(name[:-2], set()).add(included[:-2])
    for folder, lower in sorted(unused):
        yield f"util/layers.txt: {folder} no longer includes {lower}"
    for circle in circles(layers):
        yield f"util/layers.txt: folders depend on each other in a circle: {circle}"
    for circle in circles(modules):
        yield f"files include each other in a circle: {circle}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    faults = [*faults_in(root), *processors_named(root)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""scripts/check_layers.py, on made-up trees."""
import subprocess
import sys
from pathlib import Path

import pytest

from support.runner import ROOT

LAYERS = "base:\nformat: base\nmodel:\n\tformat  # and not base\n"
SOUND = {"format/record.c": "base/vec.h", "model/thread.h": "format/record.h",
         "model/thread.c": "model/thread.h", "model/space.c": "model/thread.h"}


def faults(files, layers=LAYERS):
    for name, included in files.items():
        Path("util", name).parent.mkdir(parents=True, exist_ok=True)
        Path("util", name).write_text(f'#include "{included}"\n')
    Path("util/layers.txt").write_text(layers)
    done = subprocess.run([sys.executable, ROOT / "scripts/check_layers.py", "."],
                          capture_output=True, text=True)
    assert done.returncode == bool(done.stderr)
    return done.stderr.splitlines()


@pytest.mark.parametrize("files, expected", [
    ({}, []),
    ({"base/bad.c": "model/thread.h"}, ["util/base/bad.c:1: base may not include model"]),
    ({"model/far.c": "base/vec.h"}, ["util/model/far.c:1: model may not include base"]),
    ({"format/record.c": "format/record.h"}, ["util/layers.txt: format no longer includes base"]),
    ({"model/thread.c": "model/space.h"},
     ["files include each other in a circle: model/thread -> model/space -> model/thread"]),
])
def test_faults(files, expected):
    assert faults(SOUND | files) == expected


def test_only_arch_names_a_processor():
    for name in "arch/x86/host.c", "util/base/fast.c":
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text("#ifdef __x86_64__\n")
    assert faults(SOUND) == ["util/base/fast.c:1: __x86_64__ belongs in arch/"]


def test_the_list_itself_has_no_circle():
    found = faults(SOUND | {"base/up.c": "format/up.h"}, LAYERS.replace("base:", "base: format"))
    assert found == ["util/layers.txt: folders depend on each other in a circle: "
                     "base -> format -> base"]

"""usage: seeds.py FOLDER. Writes the fuzzers' first inputs to FOLDER/corpus-TARGET."""
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from support import (accesses, counts, examples, go, jitdumps, schedules, sysprof_writer,
                     system_calls)
from support.perfdata import FEATURES


def count_command_lines(target):
    source = Path(__file__).with_name(f"fuzz-{target}.c").read_text()
    return source.split("command_lines[] = {")[1].split("};")[0].count('",\n')


NR_COMMAND_LINES = count_command_lines("recording")
NR_SYSPROF_COMMAND_LINES = count_command_lines("sysprof")
# In the order of the parsers in fuzz-text.c.
TEXTS = [
    ['# note\n[report]\n\tchildren = false ; note\n[a "b"]\nname = "x\\ty" \\\n z\n',
     "\ufeff[core]\r\npager\r\n"],
    ["ffffffff81000000 T _text\nffffffffc0000000 t ext4_read\t[ext4]\n  U missing\n"],
    ["7f0000001000 40 LazyCompile:*f a.js:1\n0x7f0000001020 0x10 g\n"],
    ["1.5,2.000000001", "10%/2,0%-10%", "1, ,3", "2026-12-31 2:03:10.5 PM,14:04+01:00"],
    ["{cycles:ppp,instructions}:uS,r1a8", "cpu-clock/period=9,name='a',call-graph=fp/k",
     "L1-dcache-load-misses,mem:0x1000/8:rw", "software/config=0x1/,sched:sched_*"],
    ["+comm,dso,sym\noverhead,sample,pid\n10,20", "{comm,dso},parent"],
    ["fractal,0.5,10,callee,address,count"],
    ["f=main:3 x", "g:e=%sdt_a:b@/bin/c s=arg1:string"],
    ["30d,1.5 GiB"],
    ["camlList__$40_12", "Lshop/Cart;add([ILjava/lang/String;)V", "_D4shop3addFiZv", "_Z1fi@@V1"],
    ["".join(chr(word) + "\0\0\0" for word in (5, 1, 1, 2, 0, 0, 1, 0, 0, 1, 1, 0, 9))],
    ['[parse]\nold = a 1\nnew = "b \\"x\\"; c" # note\nthreshold = 2%\n'
     '[x "y"]\ncommand = d \\\n e\n'],
    ["JS:*'get x file:///a/node_modules/b/c.js:1:2", "Script:~ /a b.js:3", "JS:f-1-liftoff"],
    [jitdumps.example()],
    ["\x09\x12\x01\x02\x05\x02\x03\x07"],
]


def recordings():
    yield accesses.mixed(stacks=True, count=20).file_bytes()
    for example in examples.ALL:
        yield example().file_bytes()
        yield example().pipe_bytes()
    yield examples.every_field(order=">", attr_size=136).file_bytes()
    yield examples.two_events(order=">").pipe_bytes()
    for kind in "COMPRESSED", "COMPRESSED2":
        data = examples.two_events()
        data.compress(kind, 200)
        yield data.file_bytes(killed=kind == "COMPRESSED")
    data = examples.two_events()
    for name in list(FEATURES)[4:]:
        if name not in ("EVENT_DESC", "DIR_FORMAT"):
            data.features[name] = data.pack("III", 1, 4, 0x31) * 4
    yield data.file_bytes()
    data = examples.two_events()
    data.jit_names("7f0000001000 40 JS:*f /a.js:1:1\n7f0000001020 10 g\n")
    data.sample(0x7F0000001024)
    yield data.file_bytes()
    yield counts.two_sockets().file_bytes()
    yield counts.two_sockets(interval=10).pipe_bytes()
    yield examples.waits_with_causes().file_bytes()
    yield schedules.random_schedule(1, steps=20, stacks=True).data.file_bytes()
    yield system_calls.mixed().data.file_bytes()


def programs_with_tables():
    source = b"""void _start(long n) { char a[n]; __asm__("" :: "r"(a)); if (n) _start(n / 3);
        __asm__(".cfi_remember_state; .cfi_escape 15, 3, 0x77, 8, 6; nop; .cfi_restore_state");}"""
    debug_frame = ["-g", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    for target in "x86_64", "i386", "aarch64":
        for flags in (["-Wl,--eh-frame-hdr"], ["-Wl,--no-eh-frame-hdr"], debug_frame,
                      [*debug_frame, "-gz"]):
            yield subprocess.run(
                ["clang", f"--target={target}-linux-gnu", "-O1", "-nostdlib", "-static", "-Wl,-N",
                 "-fuse-ld=lld", "-fasynchronous-unwind-tables", *flags, "-xc", "-", "-o", "-"],
                input=source, check=True, stdout=subprocess.PIPE).stdout


def marked_program():
    source = Path(__file__).parents[1] / "programs/marked.c"
    with tempfile.NamedTemporaryFile() as built:
        subprocess.run(["cc", "-O1", "-s", "-Wl,-z,noseparate-code", source, "-o", built.name],
                       check=True)
        return Path(built.name).read_bytes()


def python_walk(version):
    """The header, a code object's description, a frame of it and its call."""
    code = struct.pack("QIIiHHHHI", 0, 2, 2, 1, 1, 1, 5, 1, 0) + b"fa/b.c\xd8\x01"
    return (struct.pack("QQH", 0, 0, version).ljust(136, b"\0")
            + struct.pack("QIIII", 8, 1, 0, 2, len(code)) + code
            + struct.pack("QIIII", 8, 1, 0, 0, 0) + struct.pack("QIIII", 0x210, 0, 0, 1, 0))


def main():
    corpora = {
        "code": [bytes.fromhex("55 4889e5 53 4883ec18 e8f0ffffff 4883c418 5b 5d c3 00"),
                 bytes.fromhex("fd7bbea9 fd030091 00000094 fd7bc2a8 c0035fd6 01")],
        "go": [go.small_binary(layout, link) for layout in go.LAYOUTS.values()
               for link in ("-static", "-static-pie")],
        "helper": [python_walk(version) for version in (9, 10, 11)],
        "push": [b"Authorization: Bearer abcdefgh\n\0", b"zone=a\1",
                 b"/docker/" + b"a" * 64 + b"\2", b'{"message": "no"}\3',
                 b"\n\6\x08\1\x12\2no\4"],
        "recording": [contents + bytes([line]) for contents in recordings()
                      for line in range(NR_COMMAND_LINES)],
        "sysprof": [example().bytes() + bytes([line]) for line in range(NR_SYSPROF_COMMAND_LINES)
                    for example in (sysprof_writer.bare_example, sysprof_writer.marked_example)],
        "text": [(text if isinstance(text, bytes) else text.encode()) + bytes([parser])
                 for parser, texts in enumerate(TEXTS) for text in texts],
        "sdt": [marked_program(), b"-4@8+a(%rip) 8@-8(%rbp) 1@$3 8@[sp, 12] 8f@w0"],
        "unwind": programs_with_tables()}
    for target, inputs in corpora.items():
        folder = Path(sys.argv[1], f"corpus-{target}")
        folder.mkdir(parents=True, exist_ok=True)
        for number, contents in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(contents)


if __name__ == "__main__":
    main()

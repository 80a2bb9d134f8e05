"""Recordings of x86-64 system calls, written event by event."""
from support.perfdata import BASIC, CALLCHAIN, KERNEL, RAW, Recording

READ, CLOSE, LSEEK, CHDIR = 0, 3, 8, 80
FIELDS = {
    "raw_syscalls:sys_enter": [("long id", 8), ("unsigned long args[6]", 48)],
    "raw_syscalls:sys_exit": [("long id", 8), ("long ret", 8)],
    "syscalls:sys_enter_chdir": [("long __syscall_nr", 8), ("const char * filename", 8),
                                 ("__data_loc char[] __filename_val", 4)],
    "demo:tick": [("char name[8]", 8), ("int delta", 4), ("int zero", 4), ("void * at", 8)],
}


def format_file(name, number, fields):
    lines, offset = [], 8
    for declaration, size in fields:
        lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};"
                     f"\tsigned:{int(declaration.startswith(('int', 'long')))};\n")
        offset += size
    return (f"name: {name.split(':')[1]}\nID: {number}\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
            "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
            f"{''.join(lines)}\nprint fmt: \"\"\n")


class Calls:
    """Times are milliseconds after the first second."""

    def __init__(self, stacks=False):
        self.data = Recording()
        self.events = {
            name: self.data.tracepoint(name, number, format_file(name, number, fields),
                                       sample_type=BASIC | RAW | CALLCHAIN * stacks)
            for number, (name, fields) in enumerate(FIELDS.items(), 300)}
        for pid, name in (10, "one"), (20, "two"):
            self.data.comm(name, pid=pid, time=1)

    def hit(self, name, time, layout, *values, pid=10, cpu=0, stack=()):
        event = self.events[name]
        self.data.sample(0xFFFFFFFF81000000, 1, KERNEL, stack, event=event, pid=pid, cpu=cpu,
                         raw=self.data.pack("Hxxi" + layout, event.get("config"), pid, *values),
                         time=10**9 + time * 10**6)

    def enter(self, time, number, *arguments, **who):
        self.hit("raw_syscalls:sys_enter", time, "q6Q", number, *(*arguments, *[0] * 6)[:6], **who)

    def leave(self, time, number, result, **who):
        self.hit("raw_syscalls:sys_exit", time, "qq", number, result, **who)

    def tick(self, time, **who):
        self.hit("demo:tick", time, "8siiQ", b'a"\x1b', -2, 0, 0xabc, **who)


def mixed():
    calls = Calls()
    calls.enter(0, CHDIR, 0x1000)
    calls.hit("syscalls:sys_enter_chdir", 0, "qQI4s", CHDIR, 0x1000, 4 << 16 | 28, b"/no")
    calls.leave(2, CHDIR, -2)
    calls.enter(3, CLOSE, 7, pid=20, cpu=1)
    calls.tick(4)
    calls.leave(8, CLOSE, 0, pid=20, cpu=1)
    return calls

"""Recordings of scheduler events, written one by one or by a small random scheduler.

    trace = Schedule()
    trace.spawn(10, "worker")
    trace.wake(100, cpu=0, tid=10)            # times are microseconds after the first second
    trace.switch(130, cpu=0, to=10)           # from whatever ran there, at first the idle task
    trace.switch(500, cpu=0, to=0, state=SLEEPING)
    trace.write()
"""
import random
from pathlib import Path

from support.perfdata import BASIC, CALLCHAIN, CONTEXT_KERNEL, KERNEL, RAW, Recording

RUNNABLE, SLEEPING, ON_DISK, DEAD, IDLE_WORKER, PREEMPTED = 0, 1, 2, 0x10, 0x80, 0x100
STATES = {1: "S", 2: "D", 4: "T", 8: "t", 0x10: "X", 0x20: "Z", 0x40: "P", 0x80: "I"}
TASK = "comm:16s pid:i prio:i "
FIELDS = {
    "switch": "prev_comm:16s prev_pid:i prev_prio:i prev_state:q next_comm:16s next_pid:i "
              "next_prio:i",
    "stat_runtime": "comm:16s pid:i pad:i runtime:Q",
    "migrate_task": TASK + "orig_cpu:i dest_cpu:i",
    **dict.fromkeys(["wakeup", "waking", "wakeup_new"], TASK + "target_cpu:i"),
}
TYPES = {"16s": ("char {}[16]", 16), "i": ("int {}", 4), "q": ("long {}", 8), "Q": ("u64 {}", 8)}
USUAL_EVENTS = ("switch", "stat_runtime", "wakeup", "wakeup_new", "migrate_task")
KERNEL_START = 0xFFFFFFFF81000000
FUNCTIONS = ("_text __schedule schedule preempt_schedule futex_wait do_futex sys_futex pipe_read "
             "vfs_read ksys_read do_syscall entry").split()


def format_file(name, number, states):
    lines, offset = [], 8
    for field in FIELDS[name].split():
        field, code = field.split(":")
        declaration, size = TYPES[code]
        lines.append(f"\tfield:{declaration.format(field)};\toffset:{offset};\tsize:{size};"
                     "\tsigned:1;\n")
        offset += size
    flags = ", ".join(f'{{ {bit}, "{letter}" }}' for bit, letter in states.items())
    rule = (f'"%s", REC->prev_state ? __print_flags(REC->prev_state, "|", {flags}) : "R"'
            if name == "switch" else '"pid=%d", REC->pid')
    return (f"name: sched_{name}\nID: {number}\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
            "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
            f"{''.join(lines)}\nprint fmt: {rule}\n")


def write_kallsyms(path="kallsyms"):
    Path(path).write_text("".join(f"{KERNEL_START + 0x100 * index:x} T {name}\n"
                                  for index, name in enumerate([*FUNCTIONS, "_etext"])))
    return path


class Schedule:
    def __init__(self, events=USUAL_EVENTS, cpus=2, stacks=False, order="<", states=STATES):
        self.data = Recording(order)
        self.data.features["NRCPUS"] = self.data.pack("II", cpus, cpus)
        self.events = {
            name: self.data.tracepoint(f"sched:sched_{name}", number,
                                       format_file(name, number, states),
                                       sample_type=BASIC | RAW | CALLCHAIN * stacks)
            for number, name in enumerate(events, 300)}
        self.names, self.pids = {0: "swapper"}, {0: 0}
        self.running = [0] * cpus
        if stacks:
            self.data.kernel_mmap(KERNEL_START)

    @staticmethod
    def when(time):
        return 10**9 + round(time * 1000)

    def spawn(self, tid, name, pid=None, parent=1, time=0, cpu=0, announced=True):
        self.names[tid], self.pids[tid] = name, pid or tid
        if announced:
            creator = parent if self.pids[tid] == tid else pid
            self.data.fork(self.pids[tid], creator, tid=tid, time=self.when(time), cpu=cpu)
            self.rename(time, tid, name, cpu)

    def rename(self, time, tid, name, cpu=0):
        self.names[tid] = name
        self.data.comm(name, pid=self.pids[tid], tid=tid, time=self.when(time), cpu=cpu)

    def exit(self, time, cpu):
        tid = self.running[cpu]
        self.data.exit(self.pids[tid], tid=tid, time=self.when(time), cpu=cpu)

    def lost(self, time, cpu, count):
        self.data.lost(count, pid=0, time=self.when(time), cpu=cpu)

    def emit(self, name, time, cpu, *values, stack=(), **who):
        if name not in self.events:
            return
        event, tid = self.events[name], self.running[cpu]
        layout = "".join(field.split(":")[1] for field in FIELDS[name].split())
        values = [value.encode() if isinstance(value, str) else value for value in values]
        chain = [KERNEL_START + 0x100 * FUNCTIONS.index(function) + 4 for function in stack]
        self.data.sample(KERNEL_START + 0x104, 1, KERNEL, [CONTEXT_KERNEL, *chain], event=event,
                         raw=self.data.pack("Hxxi" + layout, event.get("config"), tid, *values),
                         time=self.when(time), cpu=cpu,
                         **{"pid": self.pids[tid], "tid": tid, **who})

    def switch(self, time, cpu, to, state=SLEEPING, **more):
        old = self.running[cpu]
        old_name, name = (self.names[tid] if tid else f"swapper/{cpu}" for tid in (old, to))
        self.emit("switch", time, cpu, old_name, old, 120, state if old else RUNNABLE, name, to,
                  120, **more)
        self.running[cpu] = to

    def wake(self, time, cpu, tid, kinds=("waking", "wakeup"), **more):
        for kind in kinds:
            self.emit(kind, time, cpu, self.names[tid], tid, 120, cpu, **more)

    def ran(self, time, cpu, microseconds, tid=None):
        tid = tid or self.running[cpu]
        self.emit("stat_runtime", time, cpu, self.names[tid], tid, 0, round(microseconds * 1000))

    def migrate(self, time, cpu, tid, source, target):
        self.emit("migrate_task", time, cpu, self.names[tid], tid, 120, source, target)

    def repeat_last(self, count):
        """Adds the latest event that many times more, with its time, in rounds of 10,000."""
        batch = self.data.records[-1] * 10_000 + self.data.encode("FINISHED_ROUND")
        self.data.records += [batch] * (count // 10_000)

    def write(self, path="perf.data", pipe=False):
        return self.data.write(path, pipe)


def random_schedule(seed, steps=400, cpus=3, preempted=RUNNABLE, **options):
    """Whole histories: each task is woken before it runs, and all CPUs begin and end together."""
    chance = random.Random(seed)
    trace = Schedule(cpus=cpus, **options)
    for tid, name, pid in [(10, "server", 10), (11, "worker", 10), (12, "worker", 10),
                           (300, "worker", 300), (523, "a b", 523), (20, "short-lived", 20),
                           (41941, "fifteen-letters", 41940)]:
        trace.spawn(tid, name, pid)
    asleep, ready = [tid for tid in trace.names if tid], []
    home, since, now = dict.fromkeys(asleep, 0), [0] * cpus, 10
    stacks = [FUNCTIONS[1:3] + FUNCTIONS[4:7], FUNCTIONS[1:3] + FUNCTIONS[7:], FUNCTIONS[3:]]

    def wake(cpu):
        ready.append(asleep.pop(chance.randrange(len(asleep))))
        trace.wake(now, cpu, ready[-1])

    def switch(cpu, state, to_idle=False):
        old, new = trace.running[cpu], 0 if to_idle or not ready else ready.pop(0)
        state = state if new or state != preempted else SLEEPING
        if new and home[new] != cpu:
            trace.migrate(now, cpu, new, home[new], cpu)
        if old:
            trace.ran(now, cpu, now - since[cpu])
        if old == 20 and state == ON_DISK:
            trace.exit(now, cpu)
            state = DEAD
        if old or new:
            trace.switch(now, cpu, new, state, stack=chance.choice(stacks))
        if old and state != DEAD:
            (ready if state == preempted else asleep).append(old)
        home[new], since[cpu] = cpu, now

    for cpu in range(cpus):
        wake(cpu)
    now += 3
    for cpu in range(cpus):
        switch(cpu, SLEEPING)
    for step in range(steps):
        now += chance.uniform(1, 3000)
        if asleep and chance.random() < 0.45:
            wake(chance.randrange(cpus))
        else:
            switch(chance.randrange(cpus), chance.choice([preempted, SLEEPING, SLEEPING, ON_DISK]))
        if step % 100 == 99:
            trace.data.round()
    for cpu in range(cpus):
        if not trace.running[cpu]:
            if not ready:
                wake(cpu)
            now += 2
            switch(cpu, SLEEPING)
    now += 5
    for cpu in range(cpus):
        switch(cpu, SLEEPING, to_idle=True)
    return trace

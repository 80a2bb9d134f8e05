#!/bin/sh
# Python's frames through BPF on all CPUs, and through the helper for a user.
cat >app.py <<'END'
import time
def leaf(end):
    while time.thread_time() < end:
        for _ in range(2000):
            pass
def middle(end):
    sorted([end], key=leaf)
middle(time.thread_time() + 0.4)
time.sleep(0.1)
import _thread
def hold():
    time.sleep(0.2)
    lock.release()
    time.sleep(600)  # To end a thread takes libgcc, which the guest lacks.
lock = _thread.allocate_lock()
lock.acquire()
_thread.start_new_thread(hold, ())
lock.acquire()
END
chmod a+rwx .

# expect_frames RECORDING
expect_frames() {
	perf export --format folded --no-inline -f -e cpu-clock -i "$1" -o folded
	expect_stacks app.py:leaf 'python3;([^;]+;)*__libc_start_[a-z_]*main;([^;]+;)*app.py:<module>;app.py:middle' folded
}

perf record -F 199 --call-graph auto -m 2M --off-cpu -a -o root.data -- python3 -S app.py 2>said
expect_no 'helper|Python frames' said
expect_frames root.data
perf export --format folded --no-inline -e offcpu-time -i root.data -o folded
expect 'app.py:<module>;.*nanosleep' folded
perf waits -i root.data -c python3 --idle >summary
expect 'released by .* in app.py:hold' summary

as_user perf record -F 199 --call-graph auto -o user.data python3 -S app.py 2>said
expect 'a helper is loaded' said
expect_frames user.data

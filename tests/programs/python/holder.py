"""Three threads wait for a lock that hold() keeps, and three more wait for work."""
import queue
import threading
import time

lock, work = threading.Lock(), queue.Queue()


def hold():
    time.sleep(0.3)
    end = time.thread_time() + 0.01
    while time.thread_time() < end:
        pass
    lock.release()


def look_up():
    with lock:
        pass


# A wait gets its frames as it begins, and a busy recorder may be late to hear of the program.
time.sleep(0.2)
lock.acquire()
for _ in range(3):
    threading.Thread(target=work.get, daemon=True).start()
threads = [threading.Thread(target=target) for target in (look_up, look_up, look_up, hold)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()

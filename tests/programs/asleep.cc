// Threads that wait for good, each in a frame of another shape. It ends with its input.
#include <alloca.h>
#include <cstdio>
#include <mutex>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#define FRAME extern "C" __attribute__((noinline))
#define KEEP(pointer) asm volatile("" : : "r"(pointer) : "memory")

static volatile int amount = 3, reached;
static std::mutex held;

// It saves no register, so the frame pointer of its caller is nowhere on the stack.
#define WAIT() syscall(SYS_ppoll, 0L, 0L, 0L, 0L, 0L)

// Leaves whole frames of the very functions that will wait, under another caller.
FRAME void stale(void (*shape)(bool), int depth)
{
	if (depth)
		stale(shape, depth - 1);
	shape(false);
	KEEP(shape);
}

FRAME void plain(bool waits)
{
	char unwritten[1000];

	KEEP(unwritten);
	if (waits)
		WAIT();
	KEEP(unwritten);
}

// With -fstack-clash-protection, a loop makes this frame a page at a time.
FRAME void probing(bool waits)
{
	char buffer[40000] = {}; // the kernel's copy would stop at an untouched page

	KEEP(buffer);
	if (waits)
		WAIT();
	KEEP(buffer);
}

FRAME void pushing(bool waits)
{
	if (waits)
		syscall(SYS_ppoll, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
	KEEP(0);
}

FRAME void switching(bool waits)
{
	char unwritten[200];

	KEEP(unwritten);
	switch (waits ? amount : 0) {
	case 0:
		reached = getpid();
		break;
	case 1:
		reached = getuid();
		break;
	case 2:
		reached = getgid();
		break;
	case 3:
		WAIT();
		break;
	case 4:
		reached = getppid();
		break;
	case 5:
		reached = geteuid();
		break;
	}
	KEEP(unwritten);
}

FRAME void locking(bool waits)
{
	if (waits) {
		std::lock_guard<std::mutex> guard(held);
		KEEP(0);
	}
}

// Its usual frame size leads into the space from alloca(), which is full of return addresses.
FRAME void allocating(bool waits)
{
	if (waits) {
		int count = amount * 64;
		void **space = static_cast<void **>(alloca(count * sizeof(void *)));

		for (int i = 0; i < count; i++)
			space[i] = __builtin_return_address(0);
		KEEP(space);
	}
	if (waits)
		WAIT();
	KEEP(0);
}

FRAME void realigned(bool waits)
{
	alignas(64) char unwritten[64];

	KEEP(unwritten);
	if (waits)
		WAIT();
	KEEP(unwritten);
}

// For this alignment gcc writes to the lowest byte of the stack pointer.
FRAME void realigned_far(bool waits)
{
	alignas(256) char unwritten[256];

	KEEP(unwritten);
	if (waits)
		WAIT();
	KEEP(unwritten);
}

FRAME void above_alloca(bool waits)
{
	void *space = alloca(amount * 100);

	KEEP(space);
	plain(waits);
	KEEP(space);
}

FRAME void run(void (*shape)(bool), const char *name)
{
	stale(shape, 40);
	pthread_setname_np(pthread_self(), name);
	shape(true);
	KEEP(shape);
}

#define START(shape) std::thread(run, shape, #shape).detach()

int main()
{
	char input;

	held.lock();
	START(plain);
	START(probing);
	START(pushing);
	START(switching);
	START(locking);
	START(allocating);
	START(realigned);
	START(realigned_far);
	START(above_alloca);
	printf("%d\n", getpid());
	fflush(stdout);
	_exit(read(0, &input, 1) < 0);
}

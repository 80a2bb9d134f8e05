#include "binary/symbol/event-clock.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"

/* Being preempted spoils a reading, so the quickest of several is kept. */
#define READINGS 8
#define THREAD_NAME_SIZE 16
/* NTP's greatest slew. */
#define DRIFT_DIVISOR 2000

void clock_pairs__format(struct clock_pair first, struct clock_pair last, struct strbuf *out)
{
	strbuf__addf(out, "%llu %llu\n%llu %llu\n", first.event_time, first.other_time,
		     last.event_time, last.other_time);
}

bool clock_pairs__parse(const char *text, struct clock_pair *first, struct clock_pair *last)
{
	__cleanup(str_vec__free) str_vec words = text_pieces(text, " \n");

	return words.len == 4 && parse_u64(words.items[0], &first->event_time) &&
	       parse_u64(words.items[1], &first->other_time) &&
	       parse_u64(words.items[2], &last->event_time) &&
	       parse_u64(words.items[3], &last->other_time);
}

/* Renaming this thread to its own name makes the kernel write a record, which ends in the time. */
static bool read_through(const struct perf_event_mmap_page *ring, size_t page_size, clockid_t other,
			 struct clock_pair *pair)
{
	char name[THREAD_NAME_SIZE] = "";
	u64 quickest = ~0ULL;

	prctl(PR_GET_NAME, name);
	for (int i = 0; i < READINGS; i++) {
		u64 before = clock_now_ns(other);
		int failed = prctl(PR_SET_NAME, name);
		u64 taken = clock_now_ns(other) - before;
		u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

		if (failed || !head || head > page_size)
			return false;
		if (taken < quickest) {
			quickest = taken;
			pair->other_time = before + taken / 2;
			pair->event_time =
				load_u64((const u8 *)ring + page_size + head - sizeof(u64));
		}
	}
	return true;
}

bool event_clock__compare(clockid_t other, struct clock_pair *pair)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = PERF_ATTR_SIZE_VER0,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = PERF_SAMPLE_TIME,
					.exclude_kernel = 1,
					.comm = 1,
					.sample_id_all = 1 };
	autoclose int fd =
		(int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
	void *ring = fd < 0 ? MAP_FAILED : mmap(NULL, 2 * page_size, PROT_READ, MAP_SHARED, fd, 0);
	bool done;

	if (ring == MAP_FAILED)
		return false;
	done = read_through(ring, page_size, other, pair);
	munmap(ring, 2 * page_size);
	return done;
}

u64 clock_pair__latest_at(struct clock_pair now, u64 event_time)
{
	u64 age = now.event_time - event_time;

	return now.event_time < event_time ? 0 : now.other_time - age + age / DRIFT_DIVISOR;
}

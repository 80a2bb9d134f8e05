#include "cmd/record/sleepers.h"

#include <fcntl.h>

#include "arch/isa.h"
#include "base/file.h"
#include "base/number.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/event-clock.h"
#include "cmd/record/wait-marks.h"

/* Not 0, which as a frame pointer or a return address marks the root of a stack. */
#define UNKNOWN_REGISTER 1
#define LEAST_COPY (16U << 10)

/* It is neither runnable, which includes running, nor gone. */
static bool is_asleep(char state)
{
	return state && !strchr("RZX", state);
}

/* "NUMBER ARGUMENTS... SP PC". Reading it takes the right to trace the thread. */
static bool read_pointers(int pid, int tid, u64 *stack_pointer, u64 *program_counter)
{
	autofree char *call = file_read_value("/proc/%d/task/%d/syscall", pid, tid);
	__cleanup(str_vec__free) str_vec fields = text_pieces(call ? call : "", " ");

	return fields.len >= 3 && parse_u64(fields.items[fields.len - 2], stack_pointer) &&
	       parse_u64(vec_last(&fields), program_counter) && *program_counter;
}

static void add_registers(const struct evsel *switches, u64 stack_pointer, u64 program_counter,
			  struct strbuf *out)
{
	bool is_32_bit = stack_pointer <= UINT32_MAX;
	const struct isa *isa = isa__of_machine(host_system()->machine, is_32_bit);

	if (!program_counter || !isa__can_unwind(isa))
		isa = NULL;
	strbuf__add_u64(out, !isa      ? PERF_SAMPLE_REGS_ABI_NONE :
			     is_32_bit ? PERF_SAMPLE_REGS_ABI_32 :
					 PERF_SAMPLE_REGS_ABI_64);
	for (unsigned int number = 0; isa && number < 64; number++) {
		if (switches->attr.sample_regs_user >> number & 1)
			strbuf__add_u64(out, number == isa->sampled_as[isa->stack_pointer] ?
						     stack_pointer :
					     number == isa->sampled_as[isa->program_counter] ?
						     program_counter :
						     UNKNOWN_REGISTER);
	}
}

/* Its capacity, that many bytes, and how many of them are used. */
static void add_stack(const struct evsel *switches, int tid, u64 stack_pointer, struct strbuf *out)
{
	size_t capacity = MIN(MAX(switches->attr.sample_stack_user, LEAST_COPY), 60U << 10);
	autofree char *path = xasprintf("/proc/%d/mem", tid);
	autoclose int fd = stack_pointer ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t size;

	strbuf__add_u64(out, capacity);
	strbuf__fill(out, 0, capacity);
	size = fd < 0 ? 0 :
			pread(fd, out->data + out->len - capacity, capacity, (off_t)stack_pointer);
	strbuf__add_u64(out, (u64)MAX(size, 0));
}

void sleepers__add(const struct evsel *switches, int pid, int tid, struct strbuf *records)
{
	u64 before = evsel__now(switches);
	struct thread_stat seen = thread__stat(pid, tid);
	struct sample sample = { .pid = pid,
				 .tid = tid,
				 .cpu = seen.cpu,
				 .time = before,
				 .id = switches->ids.items[0],
				 .misc = PERF_RECORD_MISC_USER };
	size_t start = records->len;
	u64 stack_pointer = 0;
	u64 leaf[2] = { PERF_CONTEXT_USER, 0 };

	if (seen.state == 'R')
		wait_mark__add(records, WAIT_MARK_FOUND_RUNNABLE, sample.time, .pid = pid,
			       .tid = tid);
	if (!is_asleep(seen.state))
		return;
	if (read_pointers(pid, tid, &stack_pointer, &leaf[1])) {
		sample.ip = leaf[1];
		sample.callchain = leaf;
		sample.callchain_length = ARRAY_SIZE(leaf);
	}
	sample__encode(&switches->layout, &sample, records);
	if (evsel__samples(switches, PERF_SAMPLE_STACK_USER)) {
		add_registers(switches, stack_pointer, sample.ip, records);
		add_stack(switches, tid, stack_pointer, records);
		record__end(records, start);
	}
}

/* "RUNNING WAITING TURNS". A kernel that does not count them has no such file, or gives zeroes. */
static bool read_delay(int pid, int tid, u64 *delay)
{
	autofree char *counts = file_read_value("/proc/%d/task/%d/schedstat", pid, tid);
	__cleanup(str_vec__free) str_vec fields = text_pieces(counts ? counts : "", " ");

	return fields.len >= 3 && !str_equal(fields.items[2], "0") &&
	       parse_u64(fields.items[1], delay);
}

/* The thread may run and sleep again while we read, so each state gets the time that is safe. */
void sleepers__poll(const struct evsel *switches, int pid, int tid, u64 at, struct strbuf *marks)
{
	u64 before = at ? at : evsel__now(switches), after, delay;
	char state = thread__stat(pid, tid).state;

	after = at ? at : evsel__now(switches);
	if (state == 'R')
		wait_mark__add(marks, WAIT_MARK_SEEN_RUNNABLE, before, .tid = tid);
	else if (is_asleep(state))
		wait_mark__add(marks, WAIT_MARK_SEEN_ASLEEP, after, .tid = tid);
	if (read_delay(pid, tid, &delay))
		wait_mark__add(marks, WAIT_MARK_DELAY, after, .tid = tid, .value = delay);
}

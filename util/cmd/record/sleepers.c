#include "cmd/record/sleepers.h"

#include <fcntl.h>

#include "arch/isa.h"
#include "base/file.h"
#include "base/number.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/event-clock.h"
#include "cmd/record/stack-sample.h"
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

static void add_with_stack(const struct evsel *switches, const struct sample *sample,
			   u64 stack_pointer, struct strbuf *records)
{
	const struct isa *isa =
		isa__of_machine(host_system()->machine, stack_pointer <= UINT32_MAX);
	size_t capacity = MIN(MAX(switches->attr.sample_stack_user, LEAST_COPY), 60U << 10);
	autofree char *path = xasprintf("/proc/%d/mem", sample->tid);
	autoclose int fd = stack_pointer ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	autofree void *stack = xmalloc(capacity);
	ssize_t size = fd < 0 ? 0 : pread(fd, stack, capacity, (off_t)stack_pointer);
	u64 registers[ISA_MOST_REGISTERS];

	if (!sample->ip || !isa__can_unwind(isa))
		isa = NULL;
	for (size_t number = 0; isa && number < isa->nr_registers; number++)
		registers[number] = number == isa->stack_pointer   ? stack_pointer :
				    number == isa->program_counter ? sample->ip :
								     UNKNOWN_REGISTER;
	stack_sample__add(switches, sample,
			  &(struct user_state){ isa, registers, stack, (size_t)MAX(size, 0),
						size == (ssize_t)capacity },
			  records);
}

void sleepers__add(const struct evsel *switches, struct python_capture *python, int pid, int tid,
		   struct strbuf *records)
{
	u64 before = evsel__now(switches);
	struct thread_stat seen = thread__stat(pid, tid);
	struct sample sample = { .pid = pid,
				 .tid = tid,
				 .cpu = seen.cpu,
				 .time = before,
				 .id = switches->ids.items[0],
				 .misc = PERF_RECORD_MISC_USER };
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
		python_capture__read_sleeper(python, &sample, records);
	}
	add_with_stack(switches, &sample, stack_pointer, records);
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

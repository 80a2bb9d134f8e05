#include "cmd/record/sleepers.h"

#include <fcntl.h>

#include "arch/isa.h"
#include "arch/syscalls.h"
#include "base/file.h"
#include "base/number.h"
#include "base/process.h"
#include "base/text.h"
#include "capture/event-clock.h"
#include "cmd/record/kernel-roles.h"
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

struct seen_call {
	struct waiting_call call;
	u64 stack_pointer, program_counter;
};

static struct waiting_call call_numbered(u64 wanted)
{
	const char *names = arch_syscalls() ? arch_syscalls()->names[SYSCALL_NATIVE] : "";
	struct syscall_name name = { .number = -1 };

	while (syscall_names__next(&names, &name)) {
		if ((u64)name.number == wanted)
			return waiting_call__named(name.text, name.length);
	}
	return (struct waiting_call){ 0 };
}

/* "NUMBER ARGUMENTS... SP PC". Reading it takes the right to trace the thread. */
static bool read_call(int pid, int tid, struct seen_call *seen)
{
	autofree char *text = file_read_value("/proc/%d/task/%d/syscall", pid, tid);
	__cleanup(str_vec__free) str_vec fields = text_pieces(text ? text : "", " ");
	struct waiting_call *call = &seen->call;
	u64 number;

	if (fields.len < 3 || !parse_u64(fields.items[fields.len - 2], &seen->stack_pointer) ||
	    !parse_u64(vec_last(&fields), &seen->program_counter) || !seen->program_counter)
		return false;
	/* A 32-bit program has other numbers. */
	if (fields.len < 3 + ARRAY_SIZE(call->arguments) || seen->stack_pointer <= UINT32_MAX ||
	    !parse_u64(fields.items[0], &number))
		return true;
	*call = call_numbered(number);
	call->has_arguments = true;
	for (size_t i = 0; i < ARRAY_SIZE(call->arguments); i++)
		call->has_arguments &= parse_u64(fields.items[1 + i], &call->arguments[i]);
	return true;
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

static void add_reading(const struct evsel *switches, struct python_capture *python,
			struct sample sample, struct strbuf *records)
{
	u64 leaf[2] = { PERF_CONTEXT_USER, 0 };
	struct seen_call seen = { 0 };

	sample.id = switches->ids.items[0];
	sample.misc |= PERF_RECORD_MISC_USER;
	if (read_call(sample.pid, sample.tid, &seen)) {
		sample.ip = leaf[1] = seen.program_counter;
		sample.callchain = leaf;
		sample.callchain_length = ARRAY_SIZE(leaf);
		python_capture__read_sleeper(python, &sample, records);
	} else if (sample.misc & MISC_ONLY_STACK) {
		return;
	}
	add_with_stack(switches, &sample, seen.stack_pointer, records);
	wait_mark__add_record(records,
			      (struct mark_record){ .mark = WAIT_MARK_READ,
						    .time = evsel__now(switches),
						    .value = sample.time,
						    .tid = sample.tid },
			      &seen.call, sizeof(seen.call));
}

void sleepers__add(const struct evsel *switches, struct python_capture *python, int pid, int tid,
		   struct strbuf *records)
{
	u64 before = evsel__now(switches);
	struct thread_stat seen = thread__stat(pid, tid);

	if (seen.state == 'R')
		wait_mark__add(records, WAIT_MARK_FOUND_RUNNABLE, before, .pid = pid, .tid = tid);
	if (is_asleep(seen.state))
		add_reading(
			switches, python,
			(struct sample){ .pid = pid, .tid = tid, .cpu = seen.cpu, .time = before },
			records);
}

void sleepers__add_stack(const struct evsel *switches, struct python_capture *python, int pid,
			 int tid, struct strbuf *records)
{
	add_reading(switches, python,
		    (struct sample){ .pid = pid,
				     .tid = tid,
				     .time = evsel__now(switches),
				     .misc = MISC_ONLY_STACK },
		    records);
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

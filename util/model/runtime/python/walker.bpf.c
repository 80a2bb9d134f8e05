/* Runs for each sample. In a known Python process it sends the thread's frames to the recorder. */
#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "model/runtime/python/walker-bpf.h"
#include "model/runtime/python/walker.h"

#define KEEP_THE_SAMPLE 1
#define MOST_THREADS 2048
#define TOLD_BITS 16
#define SAMPLE_HAS_TIME 4
#define MOST_READ_AHEAD 256

/* libbpf finds these members in the running kernel. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct mm_struct {
	unsigned long start_code, start_stack;
};

struct thread_struct {
	unsigned long fsbase;
	struct {
		unsigned long tp_value;
	} uw;
};

struct task_struct {
	struct mm_struct *mm;
	/* Newer kernels have the second. */
	void *robust_list;
	struct {
		void *robust_list;
	} futex;
	struct thread_struct thread;
};

struct perf_sample_data {
	u64 sample_flags, time;
};

struct bpf_perf_event_data_kern {
	struct perf_sample_data *data;
};
#pragma clang attribute pop

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MOST_PYTHON_PROGRAMS);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, struct program_key);
	__type(value, struct python_process);
} programs SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct python_walk);
} scratch SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1 << TOLD_BITS);
	__type(key, u32);
	__type(value, u64);
} told SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, u32);
	__type(value, u32);
} outputs SEC(".maps");

/* A read of the process costs the same for a whole object as for one member. */
struct python_reader {
	u64 address, size;
	u8 ahead[MOST_READ_AHEAD + sizeof(u64)];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct python_reader);
} readers SEC(".maps");

WALKER bool read_process(u64 address, void *to, u64 size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the sampled process */
	return bpf_probe_read_user(to, (u32)size, (const void *)address) == 0;
}

WALKER void python_reader__expect(struct python_reader *reader, u64 address, u64 size)
{
	if (!reader)
		return;
	KEEP_IN_REGISTER(size);
	reader->address = address;
	reader->size =
		size <= MOST_READ_AHEAD && read_process(address, reader->ahead, size) ? size : 0;
}

WALKER bool python_reader__copy(struct python_reader *reader, u64 address, void *to, u64 size)
{
	u64 offset, word;

	if (!reader || !__builtin_constant_p(size) || size > sizeof(word))
		return read_process(address, to, size);
	offset = address - reader->address;
	KEEP_IN_REGISTER(offset);
	if (offset >= MOST_READ_AHEAD || offset + size > reader->size)
		return read_process(address, to, size);
	/* The walker reads all its numbers into words. */
	word = *(u64 *)(reader->ahead + offset);
	*(u64 *)to = word & ~0ULL >> (64 - 8 * size);
	return true;
}

static inline bool python_reader__is_news(struct python_reader *reader, u64 key)
{
	u64 own = python_mix(key, bpf_get_current_pid_tgid() >> 32);
	u32 index = (u32)(own >> (64 - TOLD_BITS));
	u64 *slot = bpf_map_lookup_elem(&told, &index);

	if (!slot || *slot == own)
		return false;
	*slot = own;
	return true;
}

WALKER struct python_walk *scratch_walk(void)
{
	u32 only = 0;

	return bpf_map_lookup_elem(&scratch, &only);
}

/* These two are not static, so the verifier checks each once and not for each turn of its loop. */
__attribute__((noinline)) int search(u64 descriptor)
{
	struct python_walk *walk = scratch_walk();

	return walk && python_walk__search(walk, NULL, descriptor);
}

__attribute__((noinline)) int step(void)
{
	struct python_walk *walk = scratch_walk();
	u32 only = 0;
	struct python_reader *reader = bpf_map_lookup_elem(&readers, &only);

	if (!walk || !reader)
		return false;
	reader->size = 0;
	return python_walk__step(walk, reader);
}

/* glibc tells the kernel of a list that lies in each thread's descriptor. musl seldom does. */
WALKER u64 descriptor_of(struct task_struct *task)
{
	void *list = NULL;

	if (bpf_core_field_exists(task->robust_list))
		list = BPF_CORE_READ(task, robust_list);
	else if (bpf_core_field_exists(task->futex.robust_list))
		list = BPF_CORE_READ(task, futex.robust_list);
	if (list)
		return (u64)list;
	if (bpf_core_field_exists(task->thread.fsbase))
		return BPF_CORE_READ(task, thread.fsbase);
	return BPF_CORE_READ(task, thread.uw.tp_value);
}

/* From Linux 6.3 a sample has its time before we run. Earlier it gets a later one than our output.
 */
WALKER u64 time_of_sample(struct bpf_perf_event_data_kern *context)
{
	struct perf_sample_data *data = BPF_CORE_READ(context, data);

	if (!bpf_core_field_exists(data->sample_flags) ||
	    !(BPF_CORE_READ(data, sample_flags) & SAMPLE_HAS_TIME))
		return 0;
	return BPF_CORE_READ(data, time);
}

WALKER u64 find_thread(struct python_walk *walk, u64 descriptor)
{
	python_walk__begin_search(walk, NULL);
	for (u32 i = 0; i < MOST_THREADS; i++) {
		if (!search(descriptor))
			return walk->thread;
	}
	return 0;
}

WALKER int send_frames(void *context, u64 sample_time)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the helper returns it as a number */
	struct task_struct *task = (void *)bpf_get_current_task();
	struct mm_struct *memory = BPF_CORE_READ(task, mm);
	struct program_key key = { BPF_CORE_READ(memory, start_code),
				   BPF_CORE_READ(memory, start_stack) };
	const struct python_process *process = bpf_map_lookup_elem(&programs, &key);
	struct python_walk *walk = scratch_walk();
	u64 size;

	if (!process || !walk)
		return KEEP_THE_SAMPLE;
	walk->process = *process;
	walk->sample_time = sample_time;
	python_walk__begin(walk, NULL, find_thread(walk, descriptor_of(task)));
	for (u32 i = 0; i < MOST_PYTHON_STEPS && step(); i++)
		continue;
	size = PYTHON_WALK_HEADER_SIZE + walk->used;
	KEEP_IN_REGISTER(size);
	if (size <= sizeof(*walk))
		bpf_perf_event_output(context, &outputs, BPF_F_CURRENT_CPU, walk, size);
	return KEEP_THE_SAMPLE;
}

SEC("perf_event")
int python_frames(void *context)
{
	return send_frames(context, time_of_sample(context));
}

/* A tracepoint's program runs before any of its samples is taken. */
SEC("tracepoint")
int python_waker_frames(void *context)
{
	return send_frames(context, 0);
}

char licence[] SEC("license") = "GPL";

#include "cmd/trace/call-events.h"

void call_events__use(struct call_events *events, const struct evsel *evsel, enum hit_kind kind,
		      struct syscall *syscall)
{
	vec_extend_to(&events->uses, evsel->index + 1UL, 0);
	events->uses.items[evsel->index] = (struct event_use){ .kind = kind, .syscall = syscall };
	events->has_calls |= kind == HIT_EXIT;
	events->has_stacks |= (kind == HIT_EXIT || kind == HIT_TRACEPOINT) &&
			      evsel__samples(evsel, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}

static bool is_compat_call(const struct host_syscalls *host,
			   const struct sampled_registers *registers,
			   const unaligned_u64 *arguments)
{
	u64 values[MOST_ARGUMENTS];
	size_t count = 0;

	if (!host->is_compat_call || !registers->values)
		return false;
	if (likely(registers->mask == host->register_mask))
		return host->is_compat_call(registers->values, arguments);
	for (u64 left = host->register_mask; left; left &= left - 1) {
		if (!sampled_registers__get(registers, (unsigned int)__builtin_ctzll(left),
					    &values[count++]))
			return false;
	}
	return host->is_compat_call(values, arguments);
}

static bool decode_call(const struct call_events *events, const struct sampled_registers *registers,
			struct call_hit *hit)
{
	size_t nr_words = 1 + (hit->kind == HIT_ENTRY ? MOST_ARGUMENTS : 1);
	const unaligned_u64 *words = (const void *)(hit->raw + events->number_offset);

	if (events->number_offset + nr_words * sizeof(u64) > hit->raw_size)
		return false;
	hit->number = (s32)words[0];
	hit->arguments = words + 1;
	hit->is_abi_known = registers->abi != PERF_SAMPLE_REGS_ABI_NONE;
	if (registers->abi == PERF_SAMPLE_REGS_ABI_32 ||
	    (hit->kind == HIT_ENTRY &&
	     is_compat_call(events->syscalls->host, registers, hit->arguments)))
		hit->abi = SYSCALL_COMPAT;
	return true;
}

bool call_events__decode(const struct call_events *events, const struct session_event *event,
			 struct call_hit *hit)
{
	const struct sample *sample = &event->sample;
	struct event_use *use;

	if (event->evsel->index >= events->uses.len) {
		*hit = (struct call_hit){ .kind = HIT_NONE };
		return true;
	}
	use = &events->uses.items[event->evsel->index];
	*hit = (struct call_hit){ .kind = use->kind,
				  .use = use,
				  .pid = sample->pid,
				  .tid = sample->tid,
				  .cpu = sample->cpu,
				  .time = sample->time,
				  .raw = sample->details->raw,
				  .raw_size = sample->details->raw_size };
	if (use->kind == HIT_ENTRY || use->kind == HIT_EXIT)
		return decode_call(events, &sample->details->user_regs, hit);
	return true;
}

/* The field at @offset holds the string's own offset and size. One that was unreadable has none. */
static void copy_text(const struct call_hit *hit, u32 offset, struct call *call,
		      unsigned int argument)
{
	u32 place = offset + sizeof(u32) <= hit->raw_size ? load_u32(hit->raw + offset) : 0;
	u32 start = place & UINT16_MAX, size = place >> 16;

	if (size && start + size <= hit->raw_size)
		call__set_text(call, argument, hit->raw + start, strnlen(hit->raw + start, size));
}

void call_events__copy_texts(const struct call_events *events, const struct call_hit *hit,
			     struct call *call)
{
	const struct signature *signature;

	if (hit->kind == HIT_EXEC_PATH) {
		copy_text(hit, events->exec_path_offset, call, 0);
		return;
	}
	signature = syscall_table__signature(events->syscalls, hit->use->syscall);
	for (unsigned int i = 0; i < signature->nr_parameters; i++) {
		u16 offset = signature->parameters[i].text_offset;

		if (offset)
			copy_text(hit, offset, call, i);
	}
}

void call_events__free(struct call_events *events)
{
	vec_for_each(use, &events->uses)
		vec_free(&use->enums);
	vec_free(&events->uses);
	strbuf__free(&events->hidden_compat);
}

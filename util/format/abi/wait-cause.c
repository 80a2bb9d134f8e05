#include "format/abi/wait-cause.h"

#define GOES_ON 1
#define IS_SHARED 2
/* With these a sample stays within a record's size, whatever its own chain. */
#define LONGEST_CHAIN 1024
#define LONGEST_NAME 1024

static void add_name(struct strbuf *out, const char *name)
{
	strbuf__add(out, name, strnlen(name, LONGEST_NAME));
	strbuf__add_char(out, '\0');
}

void wait_cause__encode(const struct wait_cause *cause, struct strbuf *out)
{
	const u8 kinds[] = { cause->waker, cause->object,
			     (cause->goes_on ? GOES_ON : 0) | (cause->is_shared ? IS_SHARED : 0),
			     0 };
	u32 length = MIN(cause->chain_length, LONGEST_CHAIN), size;
	size_t start = out->len;

	strbuf__add_u32(out, 0);
	strbuf__add(out, kinds, sizeof(kinds));
	if (cause->tid || cause->summed || *cause->call || *cause->object_name) {
		strbuf__add(out, (u32[]){ (u32)cause->pid, (u32)cause->tid, cause->summed, length },
			    4 * sizeof(u32));
		if (cause->summed) {
			strbuf__add_u64(out, cause->window.ago);
			strbuf__add_u32(out, cause->window.length);
			strbuf__add_u32(out, cause->window.slack);
		}
		strbuf__add(out, cause->chain, length * sizeof(u64));
		add_name(out, cause->call);
		add_name(out, cause->object_name);
		add_name(out, cause->waker_name);
	}
	strbuf__fill(out, 0, ALIGN_UP(out->len - start, sizeof(u64)) - (out->len - start));
	size = (u32)(out->len - start - sizeof(size));
	memcpy(out->data + start, &size, sizeof(size));
}

struct wait_cause wait_cause__decode(const struct sample *sample)
{
	struct cursor raw = cursor__over(sample->details->raw, sample->details->raw_size, false);
	struct wait_cause cause = NO_WAIT_CAUSE;
	const u8 *kinds = cursor__take(&raw, 4);

	if (!kinds)
		return cause;
	cause.waker = kinds[0] < NR_WAKER_KINDS ? kinds[0] : WAKER_UNKNOWN;
	cause.object = kinds[1] < NR_WAITED_OBJECTS ? kinds[1] : OBJECT_UNKNOWN;
	cause.goes_on = kinds[2] & GOES_ON;
	cause.is_shared = kinds[2] & IS_SHARED;
	if (!cursor__left(&raw))
		return cause;
	cause.pid = (s32)cursor__u32(&raw);
	cause.tid = (s32)cursor__u32(&raw);
	cause.summed = cursor__u32(&raw);
	cause.chain_length = cursor__u32(&raw);
	if (cause.summed) {
		cause.window.ago = cursor__u64(&raw);
		cause.window.length = cursor__u32(&raw);
		cause.window.slack = cursor__u32(&raw);
	}
	cause.chain = cursor__take_array(&raw, cause.chain_length, sizeof(u64));
	cause.call = cursor__cstring(&raw);
	cause.object_name = cursor__cstring(&raw);
	cause.waker_name = cursor__cstring(&raw);
	return raw.failed ? NO_WAIT_CAUSE : cause;
}

u64 wait_sample__start(const struct sample *sample)
{
	const struct wait_cause cause = wait_cause__decode(sample);
	u64 end = sample->time - MIN(cause.window.ago, sample->time);

	return end - MIN(cause.summed ? cause.window.length : sample->period, end);
}

const char *waker_kind__name(enum waker_kind kind)
{
	static const char *const names[NR_WAKER_KINDS] = { "unknown", "thread",	 "timer",
							   "disk",    "network", "interrupt" };

	return names[kind];
}

#include "model/runtime/lua/stream.h"

#define END_BYTE 0x80
#define FIRST_LATE_SYMBOL 10
#define TABLE_VERSION 3
#define EVENTS_VERSION 2
#define RESERVED_BYTES 3
/* A chunk's name can be its whole source, and this is LuaJIT's longest string. */
#define LONGEST_CHUNK_NAME 0x7fffff00U
#define LONGEST_SYMBOL (1U << 20)
#define MOST_FRAMES (1U << 20)

static inline bool has_stopped(const struct sysprof_stream *stream)
{
	return stream->section == STREAM_END;
}

/* Only the first reason counts. @damage may be NULL. */
static void stop(struct sysprof_stream *stream, struct error *damage)
{
	if (has_stopped(stream))
		error__free(damage);
	else
		stream->damage = damage;
	stream->section = STREAM_END;
}

static void run_dry(struct sysprof_stream *stream)
{
	stream->is_cut |= !has_stopped(stream) && !stream->input->error;
	stop(stream, steal(stream->input->error));
}

static void fail(struct sysprof_stream *stream, u64 offset, struct error *cause)
{
	stop(stream, error__context(cause, "damaged at offset %llu", offset));
}

/* Past the end it gives zeroes, so a parser reads straight through and checks once. */
static inline u8 read_byte(struct sysprof_stream *stream)
{
	if (likely(input__need(stream->input, 1)))
		return *stream->input->next++;
	run_dry(stream);
	return 0;
}

static inline u64 read_number(struct sysprof_stream *stream)
{
	u64 value = 0;

	for (unsigned int shift = 0;; shift += 7) {
		u8 byte = read_byte(stream);

		if (unlikely(shift == 63 && byte > 1)) {
			fail(stream, input__offset(stream->input) - 1,
			     error__new("a number has more than 64 bits"));
			return 0;
		}
		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
}

static void read_name(struct sysprof_stream *stream, u64 longest)
{
	u64 offset = input__offset(stream->input);
	u64 length = read_number(stream);

	strbuf__clear(&stream->entry.name);
	if (length > longest)
		fail(stream, offset, error__new("no name is %llu bytes long", length));
	else if (!input__consume(stream->input, length, &stream->entry.name))
		run_dry(stream);
}

static u64 count_zeroes(struct input *input, size_t step)
{
	u64 count = 0;

	while (input__need(input, step) && !input->next[0] && !input->next[step - 1]) {
		input->next += step;
		count++;
	}
	return count;
}

/* After a crash, a file system can leave zeroes for what it had not yet written. */
static bool only_zeroes_follow(struct input *input)
{
	count_zeroes(input, 1);
	return !input__need(input, 1);
}

/* For the byte just read, which should say what kind of @thing follows. */
static void fail_on_kind(struct sysprof_stream *stream, const char *thing, u8 byte)
{
	u64 offset = input__offset(stream->input) - 1;

	if (!byte && only_zeroes_follow(stream->input))
		run_dry(stream);
	else
		fail(stream, offset, error__new("no %s starts with the byte 0x%02x", thing, byte));
}

static void read_heading(struct sysprof_stream *stream, const char *magic, u8 version,
			 const char *section)
{
	u64 offset = input__offset(stream->input);
	u8 found;

	for (; *magic; magic++) {
		if (read_byte(stream) != (u8)*magic)
			fail(stream, offset, error__new("the %s does not start there", section));
	}
	found = read_byte(stream);
	if (found != version)
		stop(stream, error__new("the sysprof %s at offset %llu has version %u, and only %u "
					"can be read",
					section, offset, found, version));
	for (int i = 0; i < RESERVED_BYTES; i++)
		read_byte(stream);
}

static void read_trace(struct sysprof_stream *stream)
{
	struct stream_entry *entry = &stream->entry;

	entry->trace = read_number(stream);
	entry->address = read_number(stream);
	entry->line = read_number(stream);
	if (!entry->trace && only_zeroes_follow(stream->input))
		run_dry(stream);
	else if (!entry->trace)
		fail(stream, entry->offset, error__new("no trace has the number 0"));
}

static void read_symbol(struct sysprof_stream *stream, enum entry_kind kind)
{
	struct stream_entry *entry = &stream->entry;

	entry->kind = kind;
	if (kind == ENTRY_TRACE) {
		read_trace(stream);
		return;
	}
	entry->address = read_number(stream);
	read_name(stream, kind == ENTRY_NATIVE ? LONGEST_SYMBOL : LONGEST_CHUNK_NAME);
	entry->line = kind == ENTRY_PROTOTYPE ? read_number(stream) : 0;
}

static bool is_too_deep(struct sysprof_stream *stream, size_t depth)
{
	if (unlikely(depth > MOST_FRAMES))
		fail(stream, stream->entry.offset,
		     error__new("a stack has more than the limit of %u frames", MOST_FRAMES));
	return depth > MOST_FRAMES;
}

static void read_lua_stack(struct sysprof_stream *stream)
{
	struct stream_entry *entry = &stream->entry;
	u8 kind;

	while ((kind = read_byte(stream)) != END_BYTE && !is_too_deep(stream, entry->lua.len)) {
		struct lua_frame frame = { .kind = kind };

		if (unlikely(kind < LUA_FRAME_FUNCTION || kind > LUA_FRAME_BUILTIN)) {
			fail_on_kind(stream, "Lua frame", kind);
			return;
		}
		frame.address = read_number(stream);
		frame.line = kind == LUA_FRAME_FUNCTION ? read_number(stream) : 0;
		vec_push(&entry->lua, frame);
	}
}

static void read_sample(struct sysprof_stream *stream)
{
	struct stream_entry *entry = &stream->entry;
	u64 address;

	if (entry->state == VM_TRACE) {
		read_trace(stream);
		return;
	}
	if (entry->state >= VM_LFUNC && entry->state <= VM_CFUNC)
		read_lua_stack(stream);
	while (!has_stopped(stream) && (address = read_number(stream)) &&
	       !is_too_deep(stream, entry->host.len))
		vec_push(&entry->host, address);
}

/* Two zeroes are a whole sample without a stack, unless nothing but zeroes follows them. */
static bool take_empty_sample(struct sysprof_stream *stream)
{
	struct input *input = stream->input;

	if (!stream->empty_samples) {
		stream->empty_samples = count_zeroes(input, 2);
		if (likely(!stream->empty_samples))
			return false;
		if (!input__need(input, 1) || (!*input->next && !input__need(input, 2)))
			run_dry(stream);
	}
	stream->empty_samples--;
	return true;
}

static void read_end(struct sysprof_stream *stream)
{
	u64 offset = input__offset(stream->input);

	if (input__need(stream->input, 1))
		fail(stream, offset, error__new("more bytes follow the end of the events"));
	stream->section = STREAM_END;
}

static void read_event(struct sysprof_stream *stream)
{
	struct stream_entry *entry = &stream->entry;
	u8 first;

	entry->kind = ENTRY_SAMPLE;
	entry->state = VM_INTERP;
	entry->lua.len = entry->host.len = 0;
	if (take_empty_sample(stream))
		return;
	first = read_byte(stream);
	if (likely(first < NR_VM_STATES)) {
		entry->state = first;
		read_sample(stream);
	} else if (first <= FIRST_LATE_SYMBOL + ENTRY_TRACE) {
		read_symbol(stream, first - FIRST_LATE_SYMBOL);
	} else if (first == END_BYTE) {
		read_end(stream);
	} else {
		fail_on_kind(stream, "record", first);
	}
}

static void read_events_heading(struct sysprof_stream *stream)
{
	struct input *input = stream->input;

	stream->section = STREAM_EVENTS;
	if (input__need(input, 3) && memcmp(input->next, "ljm", 3) == 0)
		stop(stream, error__new("it is from memprof, the memory profiler, and only "
					"sysprof's streams can be read"));
	else
		read_heading(stream, "ljp", EVENTS_VERSION, "event section");
}

static void read_table_entry(struct sysprof_stream *stream)
{
	u8 first = read_byte(stream);

	if (first <= ENTRY_TRACE) {
		read_symbol(stream, first);
	} else if (first == END_BYTE) {
		stream->entry.kind = ENTRY_END_OF_TABLE;
		read_events_heading(stream);
	} else {
		fail_on_kind(stream, "symbol", first);
	}
}

bool sysprof_stream__next(struct sysprof_stream *stream)
{
	if (unlikely(stream->section == STREAM_START)) {
		stream->section = STREAM_TABLE;
		read_heading(stream, "ljs", TABLE_VERSION, "symbol table");
	}
	if (has_stopped(stream))
		return false;
	stream->entry.offset = input__offset(stream->input) - 2 * stream->empty_samples;
	if (likely(stream->section == STREAM_EVENTS))
		read_event(stream);
	else
		read_table_entry(stream);
	return !has_stopped(stream);
}

void sysprof_stream__free(struct sysprof_stream *stream)
{
	strbuf__free(&stream->entry.name);
	vec_free(&stream->entry.lua);
	vec_free(&stream->entry.host);
	error__free(steal(stream->damage));
}

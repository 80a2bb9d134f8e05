#include "in-process/lua/writer.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "base/text.h"
#include "in-process/lua/object-symbols.h"
#include "in-process/lua/signal-safe.h"

#define END 0x80
/* Above all code, so that a reader that knows no markers never takes one for a function. */
#define MARKER_ADDRESS (1ULL << 52)
/* Added to the kind of a symbol among the events. */
#define LATE 10

enum symbol_kind {
	SYMBOL_LUA,
	SYMBOL_NATIVE,
	SYMBOL_TRACE,
	SYMBOL_BUILTIN, /* a marker */
};

enum {
	LUA_STACK_FUNCTION = 1,
	LUA_STACK_C_FUNCTION = 2,
	LUA_STACK_BUILTIN = 3,
};

/* Returns whether the reader lacks this version of the symbol, and notes that it now gets it. */
static bool must_send(struct stream_writer *writer, enum symbol_kind kind, u64 id, u64 version)
{
	u64 key = (id << 2 | kind) + 1;
	__auto_type sent = &writer->sent[(key * 0x9e3779b97f4a7c15ULL >> 40) % REMEMBERED_SYMBOLS];

	if (sent->key == key && sent->version == version)
		return false;
	sent->key = key;
	sent->version = version;
	return true;
}

static void begin_symbol(struct stream_writer *writer, enum symbol_kind kind, u64 id)
{
	stream__byte(&writer->stream, writer->is_in_events ? LATE + kind : kind);
	stream__number(&writer->stream, id);
}

static void add_text(struct stream_writer *writer, const char *text)
{
	size_t room = (size_t)(writer->text + sizeof(writer->text) - writer->text_end);

	writer->text_end = mempcpy(writer->text_end, text, strnlen(text, room));
}

static void begin_text(struct stream_writer *writer, const char *text)
{
	writer->text_end = writer->text;
	add_text(writer, text);
}

static void add_hex(struct stream_writer *writer, const char *prefix, u64 number,
		    size_t least_digits)
{
	char digits[LONGEST_NUMBER];

	*put_number(digits, number, 16, least_digits) = '\0';
	add_text(writer, prefix);
	add_text(writer, digits);
}

static void add_field(struct stream_writer *writer, u64 number)
{
	add_hex(writer, " ", number, 1);
}

static void send_text(struct stream_writer *writer, u64 address)
{
	begin_symbol(writer, SYMBOL_NATIVE, address);
	stream__string(&writer->stream, writer->text, (size_t)(writer->text_end - writer->text));
}

static void send_marker_with_name(struct stream_writer *writer, const char *name)
{
	add_text(writer, " ");
	add_text(writer, name);
	send_text(writer, MARKER_ADDRESS);
}

static void send_object(struct stream_writer *writer, struct object *object)
{
	if (!object || object->announced_placement == object->placement)
		return;
	object->announced_placement = object->placement;
	begin_text(writer, "perf:object");
	add_field(writer, object->bias + object->link_start);
	add_field(writer, object->bias + object->link_end);
	add_field(writer, object->bias);
	add_text(writer, object->build_id.size ? " " : " -");
	for (size_t i = 0; i < object->build_id.size; i++)
		add_hex(writer, "", object->build_id.bytes[i], 2);
	send_marker_with_name(writer, object->path);
}

/* Readers take the nearest symbol below an address, so code without one needs a filler. */
static void name_filler(struct stream_writer *writer, const char *path)
{
	const char *slash = strrchr(path, '/');

	begin_text(writer, *path == '[' ? "" : "[");
	add_text(writer, slash ? slash + 1 : path);
	add_text(writer, *path == '[' ? "" : "]");
}

static void send_native_symbol(struct stream_writer *writer, u64 address)
{
	struct object *object = objects__find(writer->objects, address);
	struct object_symbol symbol = { address, "[unknown]" };
	u64 vm_end = writer->vm->layout->code_end;

	if (vm__has_code_at(writer->vm, address))
		return;
	send_object(writer, object);
	if (object)
		symbol = object__find_symbol(object, address);
	if (symbol.start < vm_end && address >= vm_end)
		symbol.start = vm_end;
	if (!must_send(writer, SYMBOL_NATIVE, symbol.start, object ? object->placement : 0))
		return;
	if (symbol.name) {
		/* Tarantool's reader drops a Lua frame for a name that begins so. */
		begin_text(writer, str_starts_with(symbol.name, "lua_cpcall") ? "luajit`" : "");
		add_text(writer, symbol.name);
	} else {
		name_filler(writer, object->path);
	}
	send_text(writer, symbol.start);
}

static void send_lua_symbol(struct stream_writer *writer, u64 address)
{
	struct peek *peek = writer->vm->peek;
	struct vm_proto proto;
	char name[LONGEST_FUNCTION_NAME];

	if (!vm__read_proto(writer->vm, address, &proto) ||
	    !must_send(writer, SYMBOL_LUA, address, proto.identity))
		return;
	peek__string(peek, proto.chunk_name, writer->chunk_name, sizeof(writer->chunk_name));
	begin_text(writer, proto.line < 0 ? "=[builtin:" : "");
	add_text(writer, writer->chunk_name);
	add_text(writer, proto.line < 0 ? "]" : "");
	begin_symbol(writer, SYMBOL_LUA, address);
	stream__string(&writer->stream, writer->text, (size_t)(writer->text_end - writer->text));
	stream__number(&writer->stream, (u32)MAX(proto.line, 0));
	if (proto.is_stripped) {
		begin_text(writer, "perf:stripped");
		add_field(writer, address);
		send_text(writer, MARKER_ADDRESS);
	} else if (find_function_name(&writer->first_folder, peek, &proto, writer->chunk_name,
				      name)) {
		begin_text(writer, "perf:function");
		add_field(writer, address);
		send_marker_with_name(writer, name);
	}
}

static void send_trace_symbol(struct stream_writer *writer, const struct vm_sample *sample)
{
	const struct vm_trace *trace = &sample->trace;
	struct vm_proto proto = { 0 };

	send_lua_symbol(writer, trace->proto);
	vm__read_proto(writer->vm, trace->proto, &proto);
	if (!must_send(writer, SYMBOL_TRACE, sample->trace_number,
		       proto.identity + (trace->proto << 16) + trace->line))
		return;
	begin_symbol(writer, SYMBOL_TRACE, sample->trace_number);
	stream__number(&writer->stream, trace->proto);
	stream__number(&writer->stream, trace->line);
}

static void send_builtin_name(struct stream_writer *writer, u64 id)
{
	const char *name = writer->vm->layout->builtin_names[id];

	if (!*name || !must_send(writer, SYMBOL_BUILTIN, id, 0))
		return;
	begin_text(writer, "perf:builtin");
	add_field(writer, id);
	send_marker_with_name(writer, name);
}

static void send_symbols(struct stream_writer *writer, const struct vm_sample *sample)
{
	for (size_t i = 0; i < sample->nr_frames; i++) {
		const struct vm_frame *frame = &sample->frames[i];

		if (frame->kind == FRAME_NATIVE || frame->kind == FRAME_C)
			send_native_symbol(writer, frame->value);
		else if (frame->kind == FRAME_LUA)
			send_lua_symbol(writer, frame->value);
		else if (frame->kind == FRAME_BUILTIN)
			send_builtin_name(writer, frame->value);
	}
	if (sample->state == VM_TRACE)
		send_trace_symbol(writer, sample);
}

static void send_merged_stack(struct stream_writer *writer, const struct vm_sample *sample)
{
	begin_text(writer, "perf:stack");
	for (size_t i = 0; i < sample->nr_frames; i++) {
		const struct vm_frame *frame = &sample->frames[i];

		if (!frame->repeats_callee)
			add_hex(writer, (char[]){ ' ', (char)frame->kind, '\0' }, frame->value, 1);
	}
	send_text(writer, MARKER_ADDRESS);
}

static bool is_lua_frame(const struct vm_frame *frame)
{
	return frame->kind == FRAME_LUA || frame->kind == FRAME_C || frame->kind == FRAME_BUILTIN;
}

static u32 line_of(const struct stream_writer *writer, u64 address)
{
	struct vm_proto proto;

	return vm__read_proto(writer->vm, address, &proto) ? (u32)MAX(proto.line, 0) : 0;
}

static void send_lua_stack(struct stream_writer *writer, const struct vm_sample *sample)
{
	struct stream *stream = &writer->stream;
	const struct vm_frame *end = sample->frames + sample->nr_frames;

	while (end > sample->frames && !is_lua_frame(end - 1))
		end--;
	/* Tarantool's reader stops at the first C function, and the host stack has this one. */
	if (end > sample->frames && end[-1].kind == FRAME_C && sample->nr_host > 1)
		end--;
	for (const struct vm_frame *frame = sample->frames; frame < end; frame++) {
		if (!is_lua_frame(frame))
			continue;
		stream__byte(stream, frame->kind == FRAME_LUA ? LUA_STACK_FUNCTION :
				     frame->kind == FRAME_C   ? LUA_STACK_C_FUNCTION :
								LUA_STACK_BUILTIN);
		stream__number(stream, frame->value);
		if (frame->kind == FRAME_LUA)
			stream__number(stream, line_of(writer, frame->value));
	}
	stream__byte(stream, END);
}

int writer__add(struct stream_writer *writer, const struct vm_sample *sample, u64 cpu_ns)
{
	struct stream *stream = &writer->stream;

	send_symbols(writer, sample);
	if (cpu_ns != writer->usual_ns) {
		begin_text(writer, "perf:weight");
		add_field(writer, cpu_ns);
		send_text(writer, MARKER_ADDRESS);
	}
	send_merged_stack(writer, sample);
	stream__byte(stream, (u8)sample->state);
	if (sample->state == VM_TRACE) {
		stream__number(stream, sample->trace_number);
		stream__number(stream, sample->trace.proto);
		stream__number(stream, line_of(writer, sample->trace.proto));
		return stream__flush(stream);
	}
	if (sample->state >= VM_LFUNC && sample->state <= VM_CFUNC)
		send_lua_stack(writer, sample);
	for (size_t i = 0; i < sample->nr_host && sample->host[i]; i++)
		stream__number(stream, sample->host[i]);
	stream__byte(stream, 0);
	/* Written at once, so that a process that is killed loses nothing. */
	return stream__flush(stream);
}

int writer__begin(struct stream_writer *writer, char mode, u64 sample_ns)
{
	const struct vm_layout *layout = writer->vm->layout;
	char thread_name[16] = "";

	writer->usual_ns = sample_ns;
	first_folder__init(&writer->first_folder);
	stream__bytes(&writer->stream, "ljs\3\0\0\0", 7);
	begin_text(writer, "perf:mode");
	send_marker_with_name(writer, (char[]){ mode, '\0' });
	begin_text(writer, "perf:interval");
	add_field(writer, sample_ns);
	send_text(writer, MARKER_ADDRESS);

	prctl(PR_GET_NAME, thread_name);
	begin_text(writer, "perf:process");
	add_field(writer, (u64)getpid());
	add_field(writer, (u64)gettid());
	send_marker_with_name(writer, thread_name);

	send_object(writer, objects__find(writer->objects, layout->code_start));
	begin_text(writer, "perf:vm");
	add_field(writer, layout->code_start);
	add_field(writer, layout->code_end);
	send_text(writer, MARKER_ADDRESS);
	begin_text(writer, "[luajit-vm]");
	send_text(writer, layout->code_start);

	stream__byte(&writer->stream, END);
	stream__bytes(&writer->stream, "ljp\2\0\0\0", 7);
	writer->is_in_events = true;
	return stream__flush(&writer->stream);
}

int writer__finish(struct stream_writer *writer, bool missed_samples)
{
	struct stream *stream = &writer->stream;

	if (missed_samples) {
		begin_text(writer, "perf:missed");
		send_text(writer, MARKER_ADDRESS);
	}
	stream__byte(stream, END);
	stream__flush(stream);
	stream__close(stream);
	return stream->error;
}

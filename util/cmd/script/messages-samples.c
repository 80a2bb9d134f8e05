#include "cmd/script/messages.h"
#include "cmd/script/trace-names.h"
#include "format/data/tracepoint-text.h"
#include "output/text/script-text.h"

/* Past this, frames get their numbers anew, which bounds the memory of both processes. */
#define MOST_FRAMES (64UL << 10)

/* A sample's frames, which are all defined before its own message begins. */
struct sample_frames {
	frame_id leaf, data; /* the second may be NO_ID */
	const frame_id *stack;
	size_t depth;
};

static struct sample_frames define_frames(struct messages *messages,
					  const struct session_event *event)
{
	const struct event_plan *plan = script__plan(messages->printer, event->evsel);
	const struct sample_details *details = event->sample.details;
	struct sample_frames frames = { .data = NO_ID };

	if (unlikely(messages->defined_frames.len > MOST_FRAMES)) {
		resolver__free(&event->worker->resolver);
		messages->defined_frames.len = 0;
	}
	frames.stack = script__stack(messages->printer, plan, event, &frames.depth);
	for (size_t i = 0; i < frames.depth; i++)
		messages__define_frame(messages, event, frames.stack[i],
				       messages->with_source_lines ? DEFINED_WITH_LINE : DEFINED);
	frames.leaf = messages__define_frame(messages, event, session_event__leaf(event), DEFINED);
	if (plan->data && evsel__samples(event->evsel, PERF_SAMPLE_ADDR))
		frames.data = messages__define_frame(
			messages, event, session_event__data_frame(event, event->sample.addr),
			DEFINED);
	messages->branch_frames.len = 0;
	for (u64 i = 0; i < 2 * details->nr_branches; i++) {
		u64 address = i % 2 ? details->branches[i / 2].to : details->branches[i / 2].from;

		vec_push(&messages->branch_frames,
			 messages__define_frame(messages, event,
						session_event__frame_anywhere(event, address),
						DEFINED));
	}
	return frames;
}

static void add_counts(struct strbuf *out, const struct session_event *event)
{
	const struct sample_details *details = event->sample.details;
	const struct sample_layout *layout = &event->recorded_as->layout;

	if (layout->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED) {
		pickle__string(out, "time_enabled");
		pickle__unsigned(out, details->time_enabled);
	}
	if (layout->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING) {
		pickle__string(out, "time_running");
		pickle__unsigned(out, details->time_running);
	}
	if (!details->nr_counts)
		return;
	pickle__string(out, "values");
	pickle__add(out, PICKLE_OPEN);
	for (u64 i = 0; i < details->nr_counts; i++) {
		struct counter_reading reading = sample__count(layout, &event->sample, i);

		ADD_TUPLE(out, reading.id, reading.value, reading.lost);
	}
	pickle__add(out, PICKLE_LIST);
}

static void add_branches(struct messages *messages, const struct sample_details *details)
{
	const frame_id *ends = messages->branch_frames.items;
	struct strbuf *out = &messages->pickled;

	pickle__string(out, "branches");
	pickle__add(out, PICKLE_OPEN);
	for (u64 i = 0; i < details->nr_branches; i++)
		ADD_TUPLE(out, ends[2 * i], ends[2 * i + 1], (u8)details->branches[i].flags,
			  branch__cycles(&details->branches[i]));
	pickle__add(out, PICKLE_TUPLE);
}

static void add_registers(struct messages *messages, const char *key,
			  const struct sampled_registers *registers)
{
	if (!registers->mask)
		return;
	strbuf__clear(&messages->scratch);
	if (registers->values)
		script_text__registers(&messages->scratch, messages->printer->architecture,
				       registers);
	pickle__string(&messages->pickled, key);
	pickle__string(&messages->pickled, strbuf__str(&messages->scratch));
}

static void add_rare_fields(struct messages *messages, const struct session_event *event,
			    frame_id data)
{
	const struct sample_details *details = event->sample.details;
	struct strbuf *out = &messages->pickled;

	pickle__add(out, PICKLE_OPEN);
	add_counts(out, event);
	if (evsel__samples(event->recorded_as, PERF_SAMPLE_DATA_SRC)) {
		pickle__string(out, "datasrc_decode");
		messages__add_data_source(messages, details->data_source);
	}
	if (data != NO_ID) {
		pickle__string(out, "data");
		pickle__unsigned(out, data);
	}
	if (details->nr_branches)
		add_branches(messages, details);
	add_registers(messages, "iregs", &details->intr_regs);
	add_registers(messages, "uregs", &details->user_regs);
	if (event->state != STATE_RUNNING) {
		pickle__string(out, "state");
		pickle__string(out, run_state__name(event->state));
	}
	pickle__add(out, PICKLE_DICTIONARY);
}

/* They go as one block, which only a handler that takes the dictionary pays to unpack. */
static void add_fixed_fields(struct strbuf *out, const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	const struct sample_details *details = sample->details;
	const struct evsel *evsel = event->recorded_as;
	const u64 numbers[] = {
		evsel__samples(evsel, PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_READ) ?
			sample->id :
			~0ULL,
		evsel__samples(evsel, PERF_SAMPLE_STREAM_ID) ? sample->stream_id : ~0ULL,
		(u32)sample->pid,
		(u32)sample->tid,
		(u32)sample->cpu,
		sample->ip,
		sample->time,
		sample->period,
		details->physical_address,
		sample->addr,
		details->weight,
		details->instruction_latency,
		details->transaction,
		evsel__samples(evsel, PERF_SAMPLE_DATA_SRC) ? details->data_source : NO_DATA_SOURCE,
		sample->cpumode,
	};

	pickle__bytes(out, numbers, sizeof(numbers));
}

static void add_trace_value(struct strbuf *out, const struct tep_format_field *field,
			    const struct sample_details *details)
{
	struct trace_value value =
		field ? tracepoint__value(field, details->raw, details->raw_size) :
			(struct trace_value){ .kind = TRACE_DAMAGED };

	if (value.kind == TRACE_UNSIGNED)
		pickle__unsigned(out, value.number);
	else if (value.kind == TRACE_SIGNED)
		pickle__signed(out, (s64)value.number);
	else if (value.kind == TRACE_TEXT)
		pickle__text(out, value.bytes, value.size);
	else if (value.kind == TRACE_ARRAY)
		pickle__bytearray(out, value.bytes, value.size);
	else
		pickle__add(out, PICKLE_NONE);
}

static void add_trace_fields(struct strbuf *out, const struct session_event *event)
{
	const struct sample *sample = &event->sample;
	struct tep_event *format = event->evsel->format;

	pickle__add(out, PICKLE_OPEN);
	pickle__signed(out, sample->cpu);
	ADD_NUMBERS(out, sample->time / NSEC_PER_SEC, sample->time % NSEC_PER_SEC);
	add_trace_value(out, tep_find_common_field(format, "common_pid"), sample->details);
	pickle__add(out, PICKLE_TUPLE);
	pickle__add(out, PICKLE_OPEN);
	for_each_trace_field(field, format->format.fields)
		add_trace_value(out, field, sample->details);
	pickle__add(out, PICKLE_TUPLE);
}

void messages__add_sample(struct messages *messages, const struct session_event *event)
{
	struct sample_frames frames = define_frames(messages, event);
	struct strbuf *out = &messages->pickled;

	messages__define_event(messages, event->evsel);
	open_message(out, event->evsel->format ? "tracepoint" : "sample");
	pickle__add(out, PICKLE_OPEN);
	pickle__unsigned(out, event->evsel->index);
	pickle__string(out, event->thread->name);
	add_fixed_fields(out, event);
	pickle__unsigned(out, frames.leaf);
	pickle__add(out, PICKLE_OPEN);
	for (size_t i = 0; i < frames.depth; i++)
		pickle__unsigned(out, frames.stack[i]);
	pickle__add(out, PICKLE_TUPLE);
	pickle__bytes(out, event->sample.details->raw, event->sample.details->raw_size);
	add_rare_fields(messages, event, frames.data);
	pickle__add(out, PICKLE_TUPLE);
	if (event->evsel->format)
		add_trace_fields(out, event);
	close_message(out);
}

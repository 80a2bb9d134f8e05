#include "cmd/transfer/data-json.h"

#include <time.h>

#include "base/text.h"
#include "format/data/tracepoint-text.h"
#include "format/data/wall-clock.h"

/* A tracepoint's field of one of these names would hide the sample's own member. */
#define SAMPLE_MEMBERS "timestamp pid tid cpu comm callchain"

struct converter {
	struct tool tool;
	u64 nr_samples;
	struct strbuf records; /* they follow the samples */
	struct strbuf scratch;
};

static void add_capture_time(struct json *json, const struct stat *status)
{
	time_t when = S_ISREG(status->st_mode) ? status->st_mtime : time(NULL);
	char text[64] = "";
	struct tm parts;

	if (gmtime_r(&when, &parts))
		strftime(text, sizeof(text), "%FT%TZ", &parts);
	json__string(json, "captured-on", text);
}

static void add_clock(struct json *json, const struct feature_set *features)
{
	struct cursor payload = features__cursor(features, FEATURE_CLOCK_DATA);
	struct wall_clock clock;

	if (!features__wall_clock(features, &clock))
		return;
	cursor__u32(&payload); /* its version */
	json__u64(json, "clockid", cursor__u32(&payload));
	json__u64(json, "clock-time", clock.recorded);
	json__u64(json, "real-time", clock.since_epoch);
}

static void add_command_line(struct json *json, const struct feature_set *features)
{
	struct cursor words = features__cursor(features, FEATURE_CMDLINE);

	json__open(json, "cmdline", '[');
	for (u32 left = cursor__u32(&words); left && cursor__left(&words) && !words.failed; left--)
		json__string(json, NULL, feature_read_string(&words));
	json__close(json, ']');
}

static void add_headers(struct json *json, const struct reader *reader)
{
	const struct recording *recording = &reader->recording;
	const struct feature_set *features = &recording->features;
	struct cursor cpu_counts = features__cursor(features, FEATURE_NRCPUS);
	u32 available = cursor__u32(&cpu_counts), online = cursor__u32(&cpu_counts);

	json__open(json, "headers", '{');
	json__u64(json, "header-version", recording->version);
	add_capture_time(json, &reader->status);
	json__u64(json, "data-offset", recording->data.offset);
	json__u64(json, "data-size", recording->data.size);
	json__u64(json, "feat-offset", recording->data.offset + recording->data.size);
	json__string(json, "hostname", features__string(features, FEATURE_HOSTNAME));
	json__string(json, "os-release", features__string(features, FEATURE_OSRELEASE));
	json__string(json, "arch", features__string(features, FEATURE_ARCH));
	json__string(json, "cpu-desc", features__string(features, FEATURE_CPUDESC));
	json__string(json, "cpuid", features__string(features, FEATURE_CPUID));
	json__u64(json, "nrcpus-online", online);
	json__u64(json, "nrcpus-avail", available);
	add_clock(json, features);
	json__string(json, "perf-version", features__string(features, FEATURE_VERSION));
	add_command_line(json, features);
	json__close(json, '}');
}

static void add_frame(struct json *json, const struct frame *frame)
{
	json__open(json, NULL, '{');
	json__address(json, "ip", frame->kind == FRAME_NATIVE ? frame->ip : 0);
	if (frame->symbol)
		json__string(json, "symbol", frame->symbol->name);
	if (frame->map && frame->kind != FRAME_MARKER)
		json__string(json, "dso", frame->map->dso->short_name);
	json__close(json, '}');
}

static void add_fields(struct json *json, const struct session_event *event, struct strbuf *scratch)
{
	const struct sample_details *details = event->sample.details;
	__cleanup(str_vec__free) str_vec names = { 0 };

	strbuf__clear(scratch);
	tracepoint__list_fields(scratch, event->evsel);
	text_split(strbuf__str(scratch), ",", &names);
	vec_for_each(name, &names) {
		autofree char *key = xasprintf(
			"%s%s", str_is_among(*name, SAMPLE_MEMBERS) ? "field-" : "", *name);

		strbuf__clear(scratch);
		tracepoint__format_field(scratch, event->evsel, *name, details->raw,
					 details->raw_size);
		json__string(json, key, strbuf__str(scratch));
	}
}

static void add_sample(struct tool *tool, struct session *session,
		       const struct session_event *event)
{
	struct converter *converter = container_of(tool, struct converter, tool);
	const u32_vec *stack = session_event__stack(event);
	const struct sample *sample = &event->sample;
	struct json json = { .out = event->worker->text };

	strbuf__add_str(json.out, converter->nr_samples++ ? ",\n" : "\n");
	json__open(&json, NULL, '{');
	json__u64(&json, "timestamp", sample->time);
	json__s64(&json, "pid", sample->pid);
	json__s64(&json, "tid", sample->tid);
	if (sample->cpu >= 0)
		json__s64(&json, "cpu", sample->cpu);
	json__string(&json, "comm", event->thread->name);
	json__string(&json, "event-name", evsel__name(event->evsel));
	json__u64(&json, "event-period", sample->period);
	json__open(&json, "callchain", '[');
	vec_for_each(id, stack)
		add_frame(&json, session_event__frame(event, *id));
	json__close(&json, ']');
	if (event->evsel->format)
		add_fields(&json, event, &converter->scratch);
	json__close(&json, '}');
}

static void open_record(struct json *json, const struct session_event *event, s32 pid, s32 tid)
{
	strbuf__add_str(json->out, json->out->len ? ",\n" : "\n");
	json__open(json, NULL, '{');
	json__string(json, "type", record_type__name(event->record->type));
	json__u64(json, "timestamp", event->sample.time);
	json__s64(json, "pid", pid);
	json__s64(json, "tid", tid);
}

static void add_record(struct tool *tool, struct session *session,
		       const struct session_event *event)
{
	struct json json = { .out = &container_of(tool, struct converter, tool)->records };
	const struct record_header *record = event->record;
	u32 type = record->type;
	struct comm_record comm;
	struct task_record task;
	struct mmap_record mmap;

	if (type == PERF_RECORD_COMM && record__decode_comm(record, &comm)) {
		open_record(&json, event, comm.pid, comm.tid);
		json__string(&json, "comm", comm.name);
	} else if ((type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) &&
		   record__decode_task(record, &task)) {
		open_record(&json, event, task.pid, task.tid);
		json__s64(&json, "ppid", task.parent_pid);
		json__s64(&json, "ptid", task.parent_tid);
	} else if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
		   record__decode_mmap(record, &mmap)) {
		open_record(&json, event, mmap.pid, mmap.tid);
		json__address(&json, "start", mmap.start);
		json__address(&json, "length", mmap.length);
		json__address(&json, "offset", mmap.file_offset);
		json__string(&json, "filename", mmap.path);
	} else {
		return;
	}
	json__close(&json, '}');
}

struct error *data_json__write(struct session *session, struct output *out, bool with_records,
			       u64 *nr_samples)
{
	struct converter converter = { .tool = { .sample = add_sample,
						 .record = with_records ? add_record : NULL,
						 .out = out,
						 .frames.with_symbols = true,
						 .stacks.stands_alone = true } };
	struct json json = { .out = &out->text };
	struct error *error;

	json__open(&json, NULL, '{');
	json__u64(&json, "linux-perf-json-version", 1);
	add_headers(&json, &session->reader);
	json__open(&json, "samples", '[');
	error = session__run(session, &converter.tool);
	json__close(&json, ']');
	if (with_records) {
		json__open(&json, "records", '[');
		output__add(out, &converter.records);
		json__close(&json, ']');
	}
	json__close(&json, '}');
	json__end_line(&json);
	*nr_samples = converter.nr_samples;
	strbuf__free(&converter.records);
	strbuf__free(&converter.scratch);
	return error;
}

#include "output/export/firefox-markers.h"

// clang-format off
enum { PHASE_INSTANT, PHASE_INTERVAL };
enum marker_column { MARKER_NAME, MARKER_CATEGORY, MARKER_PHASE, MARKER_START, MARKER_END, MARKER_DATA };
// clang-format on

/* It has one of a wait, a loss or neither, for a process. */
struct marker {
	const char *name;
	enum code_kind category;
	u64 start, end;
	const struct profile_moment *wait;
	const struct named_loss *loss;
};

/* Short waits that were summed have no times, so they are marked at the end of their window. */
static bool is_instant(const struct marker *marker)
{
	return marker->loss || (marker->wait && marker->wait->summed);
}

void firefox_write_marker_schema(struct json *json)
{
	static const char schema[] =
		"[{\"name\":\"Wait\",\"display\":[\"marker-chart\",\"marker-table\"],"
		"\"chartLabel\":\"{marker.data.function}\",\"tableLabel\":\"{marker.data.function}"
		"\","
		"\"data\":[{\"key\":\"function\",\"label\":\"In\",\"format\":\"string\","
		"\"searchable\":true}]},"
		"{\"name\":\"Sum\",\"display\":[\"marker-chart\",\"marker-table\"],"
		"\"tableLabel\":\"{marker.data.total} in {marker.data.function}\",\"data\":["
		"{\"key\":\"function\",\"label\":\"In\",\"format\":\"string\",\"searchable\":true},"
		"{\"key\":\"count\",\"label\":\"Short waits\",\"format\":\"integer\"},"
		"{\"key\":\"total\",\"label\":\"Total\",\"format\":\"duration\"}]},"
		"{\"name\":\"Process\",\"display\":[\"marker-chart\",\"marker-table\"],"
		"\"chartLabel\":\"{marker.data.command}\",\"tableLabel\":\"{marker.data.command}\","
		"\"data\":[{\"key\":\"command\",\"label\":\"Command\",\"format\":\"string\","
		"\"searchable\":true},{\"key\":\"parent\",\"label\":\"Parent\",\"format\":"
		"\"string\"}]},"
		"{\"name\":\"Loss\",\"display\":[\"marker-chart\",\"marker-table\"],"
		"\"tableLabel\":\"{marker.data.count}\","
		"\"data\":[{\"key\":\"count\",\"label\":\"Samples\",\"format\":\"integer\"}]}]";

	json__raw(json, "markerSchema", schema, sizeof(schema) - 1);
}

static void write_wait(struct firefox_tables *tables, struct json *json,
		       const struct marker *marker)
{
	const struct named_profile *profile = tables->profile;
	u32 stack = profile->samples.items[marker->wait->sample].stack;
	size_t depth;
	const u32 *frames = named_profile__stack(profile, stack, &depth);

	json__string(json, "type", marker->wait->summed ? "Sum" : "Wait");
	if (marker->wait->summed) {
		json__u64(json, "count", marker->wait->summed);
		firefox_write_milliseconds(json, "total", marker->wait->period);
	}
	json__string(json, "function",
		     named_profile__function_of(profile, frames[MAX(depth, 2) - 2])->name);
	json__open(json, "cause", '{');
	firefox_write_milliseconds(json, "time", marker->start);
	json__u64(json, "stack", firefox_tables__stack(tables, stack));
	json__close(json, '}');
}

static void write_data(struct firefox_tables *tables, struct json *json,
		       const struct named_thread *thread, const struct marker *marker)
{
	json__open(json, NULL, '{');
	if (marker->wait) {
		write_wait(tables, json, marker);
	} else if (marker->loss) {
		json__string(json, "type", "Loss");
		json__u64(json, "count", marker->loss->count);
	} else {
		autofree char *parent = xasprintf("%d", thread->parent_pid);

		json__string(json, "type", "Process");
		json__string(json, "command", thread->comm);
		if (thread->parent_pid)
			json__string(json, "parent", parent);
	}
	json__close(json, '}');
}

static void write_cell(struct firefox_tables *tables, struct json *json,
		       const struct named_thread *thread, const struct marker *marker,
		       enum marker_column column)
{
	if (column == MARKER_NAME)
		json__u64(json, NULL, intern__add_str(&tables->strings, marker->name));
	else if (column == MARKER_CATEGORY)
		json__u64(json, NULL, marker->category);
	else if (column == MARKER_PHASE)
		json__u64(json, NULL, is_instant(marker) ? PHASE_INSTANT : PHASE_INTERVAL);
	else if (column == MARKER_DATA)
		write_data(tables, json, thread, marker);
	else if (column == MARKER_END && is_instant(marker))
		json__string(json, NULL, NULL);
	else
		firefox_write_milliseconds(json, NULL,
					   column == MARKER_START ? marker->start : marker->end);
}

/* Within the part of the recording that is exported, which starts at 0. */
static u64 time_in(const struct named_recording *recording, u64 time)
{
	return MIN(MAX(time, recording->first_time), recording->last_time) - recording->first_time;
}

void firefox_write_markers(struct firefox_tables *tables, struct json *json,
			   struct export_stream *stream, u32 thread, const struct track *waits,
			   bool with_losses)
{
	static const char *const columns[] = { "name",	    "category", "phase",
					       "startTime", "endTime",	"data" };
	const struct named_profile *profile = tables->profile;
	const struct named_thread *owner = &profile->threads.items[thread];
	const struct named_recording *recording = &profile->recordings.items[owner->recording];
	autovec VEC(struct marker) markers = { 0 };

	if (owner->pid == owner->tid && recording->first_time)
		vec_push(&markers, { .name = "Process",
				     .category = CODE_TRUNCATED,
				     .start = time_in(recording, owner->forked_at),
				     .end = time_in(recording, owner->exited_at ?: UINT64_MAX) });
	for (size_t i = 0; waits && i < waits->moments.len; i++) {
		const struct profile_moment *wait = waits->moments.items[i];
		enum code_kind kind = named_profile__leaf_of(profile, wait->sample)->kind;
		u64 end = time_in(recording,
				  wait->time + (wait->summed ? wait->window : wait->period));

		vec_push(&markers, { code_kind__state_name(kind), kind,
				     wait->summed ? end : time_in(recording, wait->time), end,
				     .wait = wait });
	}
	vec_for_each(loss, &profile->losses) {
		if (with_losses && loss->recording == owner->recording)
			vec_push(&markers, { "Lost samples", CODE_TRUNCATED,
					     time_in(recording, loss->time), .loss = loss });
	}
	json__open(json, "markers", '{');
	json__u64(json, "length", markers.len);
	for (enum marker_column column = MARKER_NAME; column <= MARKER_DATA; column++) {
		json__open(json, columns[column], '[');
		for (size_t i = 0; i < markers.len && export_stream__relieve(stream); i++)
			write_cell(tables, json, owner, &markers.items[i], column);
		json__close(json, ']');
	}
	json__close(json, '}');
}

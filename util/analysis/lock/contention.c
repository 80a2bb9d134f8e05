#include "analysis/lock/contention.h"

#include <traceevent/event-parse.h>

#include "analysis/lock/callers.h"
#include "analysis/lock/lock-types.h"
#include "base/number.h"
#include "base/text.h"

struct lock_event {
	const struct evsel *evsel;
	struct tep_format_field *address, *flags;
};

struct open_wait {
	u64 start;
	u32 row; /* NO_ID if a filter leaves it out */
};

struct pairing {
	struct tool tool;
	const struct contention_options *options;
	struct contention *result;
	struct lock_event begin, end;
	struct caller_finder callers;
	struct intern_table row_keys; /* in step with the rows */
	VEC(struct open_wait) waits;
	u32_vec free_waits;
	struct hashmap wait_by_lock; /* and by waiter */
	u32_vec frames;		     /* of the wait at hand */
	u64_vec key;
};

static struct error *find_event(struct lock_event *found, const struct evlist *evlist,
				const char *name, const char *second_field)
{
	evlist__for_each(evsel, evlist) {
		struct tep_event *format = evsel->format;

		if (!format || !str_equal(format->system ?: "", "lock") ||
		    !str_equal(format->name, name))
			continue;
		*found = (struct lock_event){ evsel, tep_find_field(format, "lock_addr"),
					      tep_find_field(format, second_field) };
		if (!found->address || !found->flags || !evsel__samples(evsel, PERF_SAMPLE_TIME))
			return error__new("the samples of lock:%s lack their time or their fields",
					  name);
		if (evsel->attr.freq || evsel->attr.sample_period > 1)
			return error__remedy(
				error__new("only some hits of lock:%s were recorded", name),
				"record without -c and -F");
		return NULL;
	}
	return error__remedy(error__new("it has no event lock:%s", name),
			     "record with 'perf lock record'");
}

static bool read_field(struct tep_format_field *field, const struct sample *sample, u64 *value)
{
	return field->offset >= 0 && field->size > 0 &&
	       (u64)field->offset + (u64)field->size <= sample->details->raw_size &&
	       tep_read_number_field(field, sample->details->raw, value) == 0;
}

/* The idle threads of all CPUs have the id 0, and can wait for one lock at once. */
static u32 waiter_of(const struct sample *sample)
{
	return sample->tid ? (u32)sample->tid : ~(u32)sample->cpu;
}

static const char *lock_symbol(const struct session_event *event, u64 address)
{
	const struct symbol *symbol = frame__find_symbol(
		session_event__frame(event, session_event__data_frame(event, address)));

	return symbol ? symbol->name : "";
}

static bool takes_lock(const str_vec *locks, const struct session_event *event, u64 address)
{
	vec_for_each(typed, locks) {
		u64 number;
		const char *end = scan_hex(*typed, &number);

		if ((end && !*end && number == address) ||
		    str_equal(*typed, lock_symbol(event, address)))
			return true;
	}
	return !locks->len;
}

static bool takes_type(const str_vec *types, u32 flags)
{
	vec_for_each(typed, types) {
		if (lock_type__is_called(lock_type__of(flags), *typed))
			return true;
	}
	return !types->len;
}

static bool takes_stack(const struct pairing *pairing, const struct session_event *event)
{
	vec_for_each(part, &pairing->options->functions) {
		vec_for_each(id, &pairing->frames) {
			const struct symbol *symbol =
				frame__find_symbol(session_event__frame(event, *id));

			if (symbol && strstr(symbol->name, *part))
				return true;
		}
	}
	return !pairing->options->functions.len;
}

static void take_frames(struct pairing *pairing, const struct session_event *event)
{
	const u32_vec *stack = session_event__stack(event);

	pairing->frames.len = 0;
	for (size_t i = 0; stack && i < MIN(stack->len, pairing->options->most_frames); i++) {
		if (session_event__frame(event, stack->items[i])->kind != FRAME_MARKER)
			vec_push(&pairing->frames, stack->items[i]);
	}
}

/* The frame at @index, or NULL if it cannot be the caller. */
static const struct frame *calling_frame(struct pairing *pairing, const struct session_event *event,
					 size_t index)
{
	const struct frame *frame = session_event__frame(event, pairing->frames.items[index]);

	return index < pairing->options->skipped_frames ||
			       caller_finder__is_locking(&pairing->callers, frame) ?
		       NULL :
		       frame;
}

static void describe_stack(struct pairing *pairing, const struct session_event *event,
			   struct lock_row *row)
{
	STRBUF(caller);
	STRBUF(stack);

	for (size_t i = 0; i < pairing->frames.len; i++) {
		const struct frame *frame = session_event__frame(event, pairing->frames.items[i]);

		if (!caller.len && calling_frame(pairing, event, i))
			frame__add_name_and_offset(frame, &caller);
		strbuf__addf(&stack, "%#llx  ", frame->ip);
		frame__add_name_and_offset(frame, &stack);
		strbuf__add_char(&stack, '\n');
	}
	row->caller = arena__strdup(&pairing->result->texts, caller.len ? caller.data : "Unknown");
	row->stack = arena__strdup(&pairing->result->texts, strbuf__str(&stack));
}

static u32 find_row(struct pairing *pairing, const struct session_event *event, u64 address,
		    u32 flags)
{
	enum lock_grouping grouping = pairing->options->grouping;
	struct lock_row row = { .address = address, .flags = flags, .tid = event->sample.tid };
	u64_vec *key = &pairing->key;
	u32 index;

	key->len = 0;
	/* A sleeping lock has a spinning one inside, which the same callers wait for. */
	if (grouping == LOCKS_BY_STACK)
		vec_push(key, flags & LOCK_FLAG_MUTEX ?: flags);
	else
		vec_push(key, grouping == LOCKS_BY_THREAD ? (u32)row.tid : address);
	for (size_t i = 0; grouping == LOCKS_BY_STACK && i < pairing->frames.len; i++) {
		const struct frame *frame = calling_frame(pairing, event, i);

		if (frame)
			vec_push(key, frame->ip);
	}
	index = intern__add(&pairing->row_keys, key->items, key->len * sizeof(u64));
	if (index == pairing->result->rows.len) {
		row.symbol = lock_symbol(event, address);
		row.figures[LOCK_SHORTEST_WAIT] = UINT64_MAX;
		describe_stack(pairing, event, &row);
		vec_push(&pairing->result->rows, row);
	}
	pairing->result->rows.items[index].comm = event->thread->name;
	return index;
}

static void begin_wait(struct pairing *pairing, const struct session_event *event, u64 address,
		       u32 flags)
{
	const struct contention_options *options = pairing->options;
	u32 slot = hashmap__get(&pairing->wait_by_lock, address, waiter_of(&event->sample));
	struct open_wait wait = { event->sample.time, NO_ID };

	/* A mutex tells of each change between spinning and sleeping. Else an end was lost. */
	if (slot != NO_ID && flags & LOCK_FLAG_MUTEX)
		return;
	take_frames(pairing, event);
	if (takes_type(&options->types, flags) && takes_lock(&options->locks, event, address) &&
	    takes_stack(pairing, event)) {
		wait.row = find_row(pairing, event, address, flags);
		pairing->result->rows.items[wait.row].figures[LOCK_CONTENDED]++;
	}
	if (slot == NO_ID)
		slot = pairing->free_waits.len ?
			       pairing->free_waits.items[--pairing->free_waits.len] :
			       (u32)pairing->waits.len;
	vec_extend_to(&pairing->waits, slot + 1UL, 0);
	pairing->waits.items[slot] = wait;
	hashmap__put(&pairing->wait_by_lock, address, waiter_of(&event->sample), slot);
}

static void add_figures(u64 *sum, const u64 *part)
{
	sum[LOCK_ACQUIRED] += part[LOCK_ACQUIRED];
	sum[LOCK_CONTENDED] += part[LOCK_CONTENDED];
	sum[LOCK_TOTAL_WAIT] += part[LOCK_TOTAL_WAIT];
	sum[LOCK_LONGEST_WAIT] = MAX(sum[LOCK_LONGEST_WAIT], part[LOCK_LONGEST_WAIT]);
	sum[LOCK_SHORTEST_WAIT] = MIN(sum[LOCK_SHORTEST_WAIT], part[LOCK_SHORTEST_WAIT]);
	sum[LOCK_AVERAGE_WAIT] = sum[LOCK_TOTAL_WAIT] / MAX(sum[LOCK_ACQUIRED], 1);
}

static void end_wait(struct pairing *pairing, const struct sample *sample, u64 address)
{
	u32 slot = hashmap__get(&pairing->wait_by_lock, address, waiter_of(sample));
	struct open_wait wait;
	u64 length;

	if (slot == NO_ID)
		return;
	wait = pairing->waits.items[slot];
	length = sample->time - MIN(wait.start, sample->time);
	hashmap__remove(&pairing->wait_by_lock, address, waiter_of(sample));
	vec_push(&pairing->free_waits, slot);
	if (wait.row != NO_ID)
		add_figures(pairing->result->rows.items[wait.row].figures,
			    (u64[NR_LOCK_FIGURES]){ [LOCK_ACQUIRED] = 1,
						    [LOCK_TOTAL_WAIT] = length,
						    [LOCK_LONGEST_WAIT] = length,
						    [LOCK_SHORTEST_WAIT] = length });
}

static void take_sample(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct pairing *pairing = container_of(tool, struct pairing, tool);
	const struct sample *sample = &event->sample;
	u64 address, flags;

	if (event->evsel == pairing->begin.evsel &&
	    read_field(pairing->begin.address, sample, &address) &&
	    read_field(pairing->begin.flags, sample, &flags))
		begin_wait(pairing, event, address, (u32)flags);
	else if (event->evsel == pairing->end.evsel &&
		 read_field(pairing->end.address, sample, &address))
		end_wait(pairing, sample, address);
}

/* The end of any open wait may be among what was lost, and the next end is then another's. */
static void take_record(struct tool *tool, struct session *session,
			const struct session_event *event)
{
	struct pairing *pairing = container_of(tool, struct pairing, tool);

	if (event->record->type != PERF_RECORD_LOST)
		return;
	hashmap__free(&pairing->wait_by_lock);
	pairing->waits.len = pairing->free_waits.len = 0;
}

static void join_by_caller(struct contention *contention)
{
	__cleanup(intern__free) struct intern_table callers = { 0 };
	size_t kept = 0;

	vec_for_each(row, &contention->rows) {
		u32 index = intern__add_str(&callers, row->caller);

		if (index == kept)
			contention->rows.items[kept++] = *row;
		else
			add_figures(contention->rows.items[index].figures, row->figures);
	}
	contention->rows.len = kept;
}

static void free_pairing(struct pairing *pairing)
{
	intern__free(&pairing->row_keys);
	vec_free(&pairing->waits);
	vec_free(&pairing->free_waits);
	hashmap__free(&pairing->wait_by_lock);
	vec_free(&pairing->frames);
	vec_free(&pairing->key);
}

struct error *contention__read(struct contention *contention, struct session *session,
			       const struct contention_options *options)
{
	__cleanup(free_pairing) struct pairing pairing = {
		.tool = { .sample = take_sample,
			  .record = take_record,
			  .frames.with_symbols = true,
			  .inlines = TRISTATE_NO,
			  .no_stack_warnings = true },
		.options = options,
		.result = contention,
	};
	struct error *error =
		find_event(&pairing.begin, session->evlist, "contention_begin", "flags") ?:
			find_event(&pairing.end, session->evlist, "contention_end", "ret");

	TRY(error__context(error, "%s", session->reader.name));
	TRY(session__run(session, &pairing.tool));
	if (options->grouping == LOCKS_BY_CALLER)
		join_by_caller(contention);
	return NULL;
}

void contention__free(struct contention *contention)
{
	vec_free(&contention->rows);
	arena__free(&contention->texts);
}

#include "analysis/sched/tracepoints.h"

#include <traceevent/event-parse.h>

#include "base/number.h"
#include "base/text.h"

#define STATE_BITS 16
/* Since Linux 4.14. It serves where the format's own list cannot be read. */
#define USUAL_STATE_LETTERS "SDTtXZPI"
#define NEEDED_SAMPLE_TYPE (PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

enum role {
	ROLE_CURRENT,
	ROLE_SUBJECT,
	ROLE_FIRST,  /* the outgoing task, the CPU left, or the run time */
	ROLE_SECOND, /* its state, or the CPU reached */
	ROLE_SUBJECT_NAME,
	ROLE_OUTGOING_NAME,
	NR_ROLES
};

static const struct known_tracepoint {
	const char *name;
	enum sched_kind kind;
	const char *fields[NR_ROLES];
} known_tracepoints[] = {
	{ "sched_switch",
	  SCHED_SWITCH,
	  { "common_pid", "next_pid", "prev_pid", "prev_state", "next_comm", "prev_comm" } },
	{ "sched_waking", SCHED_WAKEUP, { "common_pid", "pid", NULL, NULL, "comm" } },
	{ "sched_wakeup", SCHED_WAKEUP, { "common_pid", "pid", NULL, NULL, "comm" } },
	{ "sched_wakeup_new", SCHED_WAKEUP, { "common_pid", "pid", NULL, NULL, "comm" } },
	{ "sched_migrate_task",
	  SCHED_MIGRATION,
	  { "common_pid", "pid", "orig_cpu", "dest_cpu", "comm" } },
	{ "sched_stat_runtime", SCHED_RUNTIME, { "common_pid", "pid", "runtime", NULL, "comm" } },
};

struct sched_format {
	enum sched_kind kind;
	bool swap;
	const struct tep_format_field *fields[NR_ROLES];
	u64 fixed_size;
	char state_letters[STATE_BITS]; /* 0 for a bit that is no state, as that of preemption */
};

static const struct evsel *find_event(const struct evlist *evlist, const char *name)
{
	evlist__for_each(evsel, evlist) {
		const struct tep_event *format = evsel->format;

		if (format && format->system && str_equal(format->system, "sched") &&
		    str_equal(format->name, name))
			return evsel;
	}
	return NULL;
}

static const struct tep_print_flag_sym *find_flags(const struct tep_print_arg *arg)
{
	const struct tep_print_flag_sym *flags = NULL;

	for (; arg && !flags; arg = arg->next) {
		if (arg->type == TEP_PRINT_FLAGS)
			flags = arg->flags.flags;
		else if (arg->type == TEP_PRINT_OP && !(flags = find_flags(arg->op.left)))
			flags = find_flags(arg->op.right);
	}
	return flags;
}

/* The meaning of the bits has changed several times, but the rule that prints them lists it. */
static void learn_states(struct sched_format *format, const struct tep_event *event)
{
	const struct tep_print_flag_sym *flag =
		event->flags & TEP_EVENT_FL_FAILED ? NULL : find_flags(event->print_fmt.args);
	bool learned = false;

	for (; flag; flag = flag->next) {
		u64 bit;

		if (flag->value && flag->str && parse_u64(flag->value, &bit) && bit &&
		    bit < 1 << STATE_BITS && flag->str[0] > ' ' && flag->str[0] <= '~') {
			format->state_letters[__builtin_ctzll(bit)] = flag->str[0];
			learned = true;
		}
	}
	if (!learned)
		memcpy(format->state_letters, USUAL_STATE_LETTERS, sizeof(USUAL_STATE_LETTERS));
}

static bool suits(const struct tep_format_field *field, enum role role)
{
	bool is_text = role >= ROLE_SUBJECT_NAME;

	if (!field || field->offset < 0 || field->size <= 0)
		return false;
	return (is_text && !(field->flags & TEP_FIELD_IS_DYNAMIC)) || field->size == 4 ||
	       field->size == 8;
}

static struct error *learn_format(struct sched_format *format, const struct evsel *evsel,
				  const struct known_tracepoint *known)
{
	if ((evsel->attr.sample_type & NEEDED_SAMPLE_TYPE) != NEEDED_SAMPLE_TYPE)
		return error__new("the samples of %s lack their time, CPU or data", known->name);
	if (evsel->attr.freq || evsel->attr.sample_period > 1)
		return error__remedy(error__new("only some hits of %s were recorded", known->name),
				     "record without -c and -F");
	format->kind = known->kind;
	format->swap = tep_is_file_bigendian(evsel->format->tep) !=
		       (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	for (enum role role = 0; role < NR_ROLES; role++) {
		const struct tep_format_field *field;

		if (!known->fields[role])
			continue;
		field = tep_find_any_field(evsel->format, known->fields[role]);
		if (!suits(field, role))
			return error__new("the format of %s has no usable field %s", known->name,
					  known->fields[role]);
		format->fields[role] = field;
		format->fixed_size = MAX(format->fixed_size, (u64)field->offset + (u64)field->size);
	}
	if (known->kind == SCHED_SWITCH)
		learn_states(format, evsel->format);
	return NULL;
}

struct error *sched_tracepoints__init(struct sched_tracepoints *tracepoints,
				      const struct evlist *evlist)
{
	if (!find_event(evlist, "sched_switch"))
		return error__remedy(error__new("it has no event sched:sched_switch"),
				     "record with 'perf sched record'");
	tracepoints->has_wakeups =
		find_event(evlist, "sched_waking") || find_event(evlist, "sched_wakeup");
	vec_extend_to(&tracepoints->by_event, evlist__count(evlist), 0);
	for (size_t i = 0; i < ARRAY_SIZE(known_tracepoints); i++) {
		const struct known_tracepoint *known = &known_tracepoints[i];
		const struct evsel *evsel = find_event(evlist, known->name);

		/* The two mark the start and the end of one wakeup. */
		if (!evsel ||
		    (str_equal(known->name, "sched_wakeup") && find_event(evlist, "sched_waking")))
			continue;
		TRY(learn_format(&tracepoints->by_event.items[evsel->index], evsel, known));
	}
	return NULL;
}

void sched_tracepoints__free(struct sched_tracepoints *tracepoints)
{
	vec_free(&tracepoints->by_event);
}

enum sched_kind sched_tracepoints__kind(const struct sched_tracepoints *tracepoints,
					const struct evsel *evsel)
{
	return evsel->index < tracepoints->by_event.len ?
		       tracepoints->by_event.items[evsel->index].kind :
		       SCHED_OTHER_EVENT;
}

static inline u64 read_number(const struct sched_format *format, enum role role, const u8 *raw)
{
	const struct tep_format_field *field = format->fields[role];

	raw += field->offset;
	if (field->size == 8)
		return format->swap ? __builtin_bswap64(load_u64(raw)) : load_u64(raw);
	return format->swap ? __builtin_bswap32(load_u32(raw)) : load_u32(raw);
}

static inline bool read_name(const struct sched_format *format, enum role role,
			     const struct sample_details *sample, char name[TASK_NAME_SIZE])
{
	const struct tep_format_field *field = format->fields[role];
	u64 offset = (u64)field->offset, size = (u64)field->size;
	const char *text = sample->raw;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 location = (u32)read_number(format, role, sample->raw);

		offset = (location & 0xffff) +
			 (field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0);
		size = location >> 16;
	}
	if (offset + size > sample->raw_size)
		return false;
	if (likely(size >= TASK_NAME_SIZE)) {
		memcpy(name, text + offset, TASK_NAME_SIZE);
	} else {
		memset(name, 0, TASK_NAME_SIZE);
		memcpy(name, text + offset, size);
	}
	return true;
}

static char state_letter(const struct sched_format *format, u64 state)
{
	for (state &= (1 << STATE_BITS) - 1; state; state &= state - 1) {
		char letter = format->state_letters[__builtin_ctzll(state)];

		if (letter)
			return letter;
	}
	return 'R';
}

bool sched_tracepoints__read(const struct sched_tracepoints *tracepoints, const struct evsel *evsel,
			     const struct sample_details *sample, struct sched_payload *payload)
{
	const struct sched_format *format = &tracepoints->by_event.items[evsel->index];
	const u8 *raw = sample->raw;

	if (sample->raw_size < format->fixed_size ||
	    !read_name(format, ROLE_SUBJECT_NAME, sample, payload->subject.name))
		return false;
	payload->current_tid = (s32)read_number(format, ROLE_CURRENT, raw);
	payload->subject.tid = (s32)read_number(format, ROLE_SUBJECT, raw);
	if (format->kind == SCHED_SWITCH) {
		payload->outgoing.tid = (s32)read_number(format, ROLE_FIRST, raw);
		payload->state = state_letter(format, read_number(format, ROLE_SECOND, raw));
		return read_name(format, ROLE_OUTGOING_NAME, sample, payload->outgoing.name);
	}
	if (format->kind == SCHED_MIGRATION) {
		payload->from_cpu = (u16)read_number(format, ROLE_FIRST, raw);
		payload->to_cpu = (u16)read_number(format, ROLE_SECOND, raw);
	} else if (format->kind == SCHED_RUNTIME) {
		payload->runtime = read_number(format, ROLE_FIRST, raw);
	}
	return true;
}

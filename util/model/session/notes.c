#include "model/session/notes.h"

#include <ctype.h>

#include "base/text.h"

#define NUMBER_CHARACTERS "0123456789."

/* A server's address may hold a password, and notes are passed on to other people. */
static char *make_shareable(const char *text)
{
	STRBUF(shown);

	for (const char *host; (host = strstr(text, "://"));) {
		const char *at;

		host += strlen("://");
		at = memrchr(host, '@', strcspn(host, "/ "));
		text_add_printable(&shown, text, (size_t)(host - text));
		text = at ? at + 1 : host;
	}
	text_add_printable(&shown, text, strlen(text));
	return strbuf__detach(&shown);
}

static char *without_numbers(const char *text)
{
	STRBUF(shape);

	for (; *text; text++) {
		if (!strchr(NUMBER_CHARACTERS, *text))
			strbuf__add_char(&shape, *text);
	}
	return strbuf__detach(&shape);
}

/* The first in the text, or 0. */
static double percentage_in(const char *text)
{
	const char *start = strchr(text, '%');

	while (start && start > text && strchr(NUMBER_CHARACTERS, start[-1]))
		start--;
	return start && isdigit((u8)*start) ? strtod(start, NULL) : 0;
}

/* A hundred recordings that each lost samples make one note, which names the worst. */
static void fold_into(struct note *note, const char *text, u32 source)
{
	note->last_source = source;
	note->nr_alike++;
	if (percentage_in(text) > percentage_in(note->worst)) {
		free(note->worst);
		note->worst = xstrdup(text);
	}
	free(note->text);
	note->text = xasprintf("%s (and the like in %u more)", note->worst, note->nr_alike);
}

/* @name is the recording's, or NULL. */
static void add_note(struct notes *notes, const char *name, const char *line)
{
	autofree char *prefix = name ? xasprintf("%s: ", name) : NULL;
	autofree char *shown_prefix = name ? make_shareable(prefix) : NULL;
	autofree char *text = make_shareable(line);
	const char *after_name = name ? str_after(text, shown_prefix) : NULL;
	autofree char *shape = without_numbers(after_name ? after_name : text);

	vec_for_each(note, &notes->list) {
		if (str_equal(note->worst, text) || (!name && str_ends_with(shape, note->shape)))
			return;
	}
	vec_for_each(note, &notes->list) {
		if (note->last_source != notes->nr_sources && str_equal(note->shape, shape)) {
			fold_into(note, text, notes->nr_sources);
			return;
		}
	}
	vec_push(&notes->list, { .text = xstrdup(text),
				 .is_of_records = after_name != NULL,
				 .shape = xstrdup(shape),
				 .worst = xstrdup(text),
				 .last_source = notes->nr_sources });
}

static void add_names(struct strbuf *text, const char *flag, const str_vec *names)
{
	for (size_t i = 0; i < names->len; i++)
		strbuf__addf(text, "%s%s", i ? "," : flag, names->items[i]);
}

static void add_ids(struct strbuf *text, const char *flag, const int_vec *ids)
{
	for (size_t i = 0; i < ids->len; i++)
		strbuf__addf(text, "%s%d", i ? "," : flag, ids->items[i]);
}

static void describe_filters(const struct session_options *options, str_vec *lines)
{
	const struct sample_filter *filter = &options->filter;
	STRBUF(flags);

	add_names(&flags, " --comms ", &filter->comms);
	add_names(&flags, " --dsos ", &filter->dsos);
	add_names(&flags, " --symbols ", &filter->symbols);
	add_ids(&flags, " --pid ", &filter->pids);
	add_ids(&flags, " --tid ", &filter->tids);
	add_ids(&flags, " --cpu ", &options->cpus);
	if (filter->symbol_part)
		strbuf__addf(&flags, " --symbol-filter %s", filter->symbol_part);
	if (filter->hide_unresolved)
		strbuf__add_str(&flags, " --hide-unresolved");
	if (options->time)
		strbuf__addf(&flags, " --time %s", options->time);
	if (options->side_given && options->side != SIDE_BOTH)
		strbuf__addf(&flags, " --samples-of %s",
			     options->side == SIDE_HOST ? "host" : "guest");
	if (flags.len)
		vec_push(lines, xasprintf("filtered by%s", flags.data));
}

/* The recorder has said these on its terminal, so a reader's says nothing of them. */
static void describe_recording(const struct session *session, str_vec *lines)
{
	u64 throttles = session->totals.records[PERF_RECORD_THROTTLE];

	if (throttles)
		vec_push(lines, xasprintf("%s: the kernel paused sampling %llu times, so the "
					  "profile undercounts",
					  session->reader.name, throttles));
	evlist__for_each(evsel, session->evlist) {
		if (session->runtime || evsel->heap_event || evsel == session->selection.waits ||
		    evsel == session->selection.wall_event ||
		    !session__event_totals(session, evsel).samples)
			continue;
		if (evsel->added_kinds)
			vec_push(lines, xasprintf("'%s' is the sum of %s", evsel__name(evsel),
						  evsel->added_kinds));
		if (evsel->attr.exclude_kernel || evsel->attr.exclude_user)
			vec_push(lines, xasprintf("'%s' does not measure %s", evsel__name(evsel),
						  evsel->attr.exclude_kernel ? "the kernel" :
									       "user space"));
	}
}

void notes__add_session(struct notes *notes, const struct session *session,
			const struct warning_log *log)
{
	__cleanup(str_vec__free) str_vec warnings = warning_log__copy(log);
	__cleanup(str_vec__free) str_vec lines = { 0 };

	notes->nr_sources++;
	vec_for_each(warning, &warnings)
		add_note(notes, session->reader.name, *warning);
	describe_recording(session, &lines);
	describe_filters(session->options, &lines);
	vec_for_each(line, &lines)
		add_note(notes, session->reader.name, *line);
}

void notes__add_warnings(struct notes *notes, const struct warning_log *log)
{
	__cleanup(str_vec__free) str_vec warnings = warning_log__copy(log);

	notes->nr_sources++;
	vec_for_each(warning, &warnings)
		add_note(notes, NULL, *warning);
}

bool notes__have_like(const struct notes *notes, const struct note *other)
{
	vec_for_each(note, &notes->list) {
		if (str_ends_with(other->shape, note->shape))
			return true;
	}
	return false;
}

void notes__free(struct notes *notes)
{
	vec_for_each(note, &notes->list) {
		free(note->text);
		free(note->shape);
		free(note->worst);
	}
	vec_free(&notes->list);
}

#include "cmd/mem/memory-recording.h"

#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/subcommand.h"
#include "format/event/memory-events.h"

static int list_events(const memory_events *events, bool verbose)
{
	vec_for_each(event, events)
		log_status("%-13s%-*s: available", event->tag, verbose ? 25 : 0,
			   verbose ? event->text : "");
	return 0;
}

static struct error *check_tag(const memory_events *events, const char *tag, const char *command)
{
	struct suggestion nearest = { .typed = tag };
	autofree char *remedy = xasprintf("see 'perf %s record -e list'", command);

	vec_for_each(event, events) {
		if (str_equal(event->tag, tag))
			return NULL;
		suggestion__offer(&nearest, event->tag);
	}
	return suggestion__error(&nearest, "memory event", remedy);
}

static struct error *choose_events(const struct memory_recording *recording,
				   const memory_events *events, str_vec *words)
{
	enum memory_kind wanted = recording->kinds ? recording->kinds : MEMORY_BOTH, chosen = 0;

	vec_for_each(tag, &recording->tags)
		TRY(check_tag(events, *tag, recording->command));
	vec_for_each(event, events) {
		if (recording->tags.len ? !str_vec__contains(&recording->tags, event->tag) :
					  (event->kind & wanted) != event->kind)
			continue;
		words__add_option(words, "event", event->text);
		chosen |= event->kind;
	}
	if (!chosen && events->items[0].kind == MEMORY_BOTH)
		return error__remedy(error__new("this CPU samples loads and stores only together"),
				     "leave out -t");
	if (!recording->tags.len && chosen != wanted) {
		struct error *lack =
			error__new("this CPU cannot sample %s",
				   wanted & ~chosen & MEMORY_LOADS ? "loads" : "stores");

		if (recording->kinds)
			return lack;
		error__warn(lack);
	}
	words__add_flag(words, "weight", (chosen & MEMORY_LOADS) != 0);
	return NULL;
}

int memory_recording__run(const struct memory_recording *recording, const struct command *record,
			  char **rest)
{
	struct memory_request request = { recording->least_latency,
					  recording->all_user || recording->all_kernel };
	__cleanup(memory_events__free) memory_events events = { 0 };
	__cleanup(str_vec__free) str_vec words = { 0 };
	struct error *error;
	STRBUF(line);

	log_set_verbosity(false, recording->verbose);
	error = memory_events__find(&events, &request);
	if (!error && str_vec__contains(&recording->tags, "list"))
		return list_events(&events, recording->verbose);
	error = error ? error : choose_events(recording, &events, &words);
	if (error)
		return error__report(error, EXIT_FAILED);
	words__add_flag(&words, "data", 1);
	words__add_flag(&words, "phys-data", recording->physical_address);
	words__add_flag(&words, "data-page-size", recording->page_size);
	words__add_flag(&words, "sample-cpu", recording->cpu);
	words__add_flag(&words, "all-user", recording->all_user);
	words__add_flag(&words, "all-kernel", recording->all_kernel);
	words__add_option(&words, "cpu", recording->cpus);
	vec_for_each(word, &words)
		strbuf__addf(&line, " %s", *word);
	log_debug("calling: record%s", strbuf__str(&line));
	words__add_flag(&words, "verbose", recording->verbose);
	return command__run_with(record, &words, rest);
}

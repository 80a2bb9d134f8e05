#include "cmd/probe/changes.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "format/event/evsel.h"

struct adder {
	struct probe_registry *registry;
	struct probe_plan *plan;
	const struct change_options *options;
	VEC(struct planned_probe) added; /* with their final names */
	bool can_share_events;
};

static const struct planned_probe *find_added(const struct adder *adder,
					      const struct probe_line *line)
{
	vec_for_each(probe, &adder->added) {
		if (probe_line__same_event(&probe->line, line))
			return probe;
	}
	return NULL;
}

/* The copies of a function are one event, if their arguments agree. */
static const char *find_event_to_join(const struct adder *adder, const struct planned_probe *probe)
{
	vec_for_each(other, &adder->added) {
		if (adder->can_share_events && other->origin == probe->origin &&
		    str_equal(other->signature, probe->signature) &&
		    str_equal(other->line.group, probe->line.group) &&
		    str_equal(other->first_choice, probe->first_choice))
			return other->line.event;
	}
	return NULL;
}

static struct error *choose_free_name(struct adder *adder, struct planned_probe *probe)
{
	struct probe_line *line = &probe->line;

	for (u32 number = 1;; number++) {
		const struct planned_probe *ours = find_added(adder, line);
		autofree char *numbered = NULL;

		if (!ours && !probe_registry__has_event(adder->registry, line->group, line->event))
			break;
		if (number == 1 && !adder->options->force &&
		    !(ours && ours->origin == probe->origin))
			return error__remedy(
				error__new("the event %s:%s already exists", line->group,
					   line->event),
				"delete it with -d, name this one with NAME=, or let -f number it");
		numbered = xasprintf("%s_%u", probe->first_choice, number);
		line->event = arena__strdup(&adder->plan->storage, numbered);
	}
	if (strlen(line->event) > LONGEST_EVENT_NAME)
		return error__new("the name %s has more than %d characters", line->event,
				  LONGEST_EVENT_NAME);
	return NULL;
}

/*
 * The kernel looks at the instruction only when it sets the breakpoint, and a failure while a
 * program is loaded goes unreported. So it is made to set one in this process.
 */
static bool kernel_rejects_instruction(const struct planned_probe *probe, int file)
{
	const struct probe_rules *rules = probe_image__rules(probe->image);
	size_t page = (size_t)getpagesize();
	void *code = mmap(NULL, page, PROT_READ | PROT_EXEC, MAP_PRIVATE, file,
			  (off_t)(probe->file_offset / page * page));
	autofree char *path = xasprintf("/proc/self/fd/%d", file);
	int result = 0;
	s64 type = file_read_number(-1, "/sys/bus/event_source/devices/uprobe/type");

	if (code == MAP_FAILED)
		return false;
	if (type >= 0)
		result = probe_event(
			&(struct perf_event_attr){ .type = (u32)type,
						   .uprobe_path = (uintptr_t)path,
						   .probe_offset = probe->file_offset });
	munmap(code, page);
	return (rules && result == rules->unsteppable_errno) || result == EOPNOTSUPP ||
	       result == ENOEXEC;
}

static struct error *define(const struct adder *adder, const struct planned_probe *probe)
{
	const char *path = probe->image->path;
	autoclose int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct probe_line line = probe->line;
	autofree char *alias = NULL;

	TRY(probe_image__check_host(probe->image));
	if (probe->needs_trial && kernel_rejects_instruction(probe, file))
		return error__remedy(
			error__new("the kernel cannot step over the instruction at %s", line.place),
			"probe a later one, with +OFFSET");
	if (path && !kernel_can_parse_path(path)) {
		autofree char *link = xasprintf("/proc/self/fd/%d", file);

		line.place = alias = planned_probe__place(probe, link);
	}
	return adder->options->dry_run ? NULL : probe_registry__add(adder->registry, &line);
}

static struct error *add_origin(struct adder *adder, u32 origin)
{
	size_t before = adder->added.len;
	const char *typed = "";

	vec_for_each(planned, &adder->plan->probes) {
		struct planned_probe probe = *planned;
		const char *shared = find_event_to_join(adder, &probe);
		struct error *error;

		if (probe.origin != origin)
			continue;
		typed = probe.typed;
		if (shared)
			probe.line.event = shared;
		else
			TRY(error__context(choose_free_name(adder, &probe), "cannot probe '%s'",
					   typed));
		error = define(adder, &probe);
		if (error && !probe.is_optional)
			return error__context(error, "cannot probe '%s'", typed);
		if (error) {
			error__warn(error__context(error, "%s is left out", typed));
			continue;
		}
		vec_push(&adder->added, probe);
	}
	return adder->added.len > before ? NULL :
					   error__new("cannot probe '%s' or the like", typed);
}

static void take_back(const struct adder *adder)
{
	vec_for_each(probe, &adder->added) {
		if (!adder->options->dry_run && find_added(adder, &probe->line) == probe)
			error__warn(probe_registry__remove(adder->registry, &probe->line));
	}
}

static void announce(const struct adder *adder)
{
	const struct probe_line *last = &vec_last(&adder->added).line;

	log_status("Added new event%s:", adder->added.len > 1 ? "s" : "");
	vec_for_each(probe, &adder->added) {
		autofree char *row = probe_line__row(&probe->line, probe->summary);

		log_status("%s", row);
	}
	if (adder->options->quiet)
		return;
	fprintf(stderr,
		"\nYou can now use it in all perf tools, such as:\n\n"
		"\tperf record -e %s:%s -aR sleep 1\n\n",
		last->group, last->event);
}

static struct error *lock_kinds(struct probe_registry *registry, const struct probe_plan *plan)
{
	/* Always in one order, so that two runs cannot wait for each other. */
	for (int kind = 0; kind < NR_PROBE_KINDS; kind++) {
		vec_for_each(probe, &plan->probes) {
			if ((int)probe->line.kind == kind)
				TRY(probe_registry__lock(registry, kind));
		}
	}
	return NULL;
}

struct error *probes_add(struct probe_registry *registry, struct probe_plan *plan,
			 const struct change_options *options)
{
	struct adder adder = { registry, plan, options,
			       .can_share_events = probe_registry__can_share_events(registry) };
	struct error *error = NULL;
	sigset_t all, previous;

	TRY(lock_kinds(registry, plan));
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &previous);
	for (u32 origin = 1; !error && origin <= plan->nr_origins; origin++)
		error = add_origin(&adder, origin);
	if (error)
		take_back(&adder);
	else if (adder.added.len)
		announce(&adder);
	sigprocmask(SIG_SETMASK, &previous, NULL);
	vec_free(&adder.added);
	return error;
}

static bool passes_any(const struct probe_line *line, const str_vec *filters)
{
	vec_for_each(filter, filters) {
		if (probe_line__passes(line, *filter))
			return true;
	}
	return false;
}

struct error *probes_delete(struct probe_registry *registry, const str_vec *filters,
			    const struct change_options *options)
{
	const struct probe_line *last = NULL;
	struct error *failure = NULL;

	TRY(probe_registry__read(registry));
	vec_for_each(line, &registry->lines) {
		struct error *error;

		if (!passes_any(line, filters) || (last && probe_line__same_event(line, last)))
			continue;
		last = line;
		error = options->dry_run ? NULL : probe_registry__remove(registry, line);
		if (!error)
			log_status("Removed event: %s:%s", line->group, line->event);
		else if (failure)
			error__report(error, 0);
		else
			failure = error;
	}
	if (last)
		return failure;
	failure = error__new("no probe matches '%s'", filters->items[0]);
	failure->code = NO_PROBE_MATCHES;
	return error__remedy(failure, "'perf probe -l' lists them");
}

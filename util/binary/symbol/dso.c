#include "binary/symbol/dso.h"

#include "base/log.h"
#include "base/text.h"

#define MOST_WARNINGS 8

const char *arena__keep_printable(struct arena *arena, const char *text)
{
	autofree char *printable = text_printable(text);

	return arena__strdup(arena, printable);
}

static void say(struct dso *dso, struct error *problem)
{
	u32 number =
		dso->kind == DSO_KERNEL ? 0 : ++dso->commons->nr_warnings[dso->kind == DSO_JIT];

	if (number <= MOST_WARNINGS) {
		dso->was_explained |= !dso->symbols.len && !dso->jitdump;
		error__warn(problem);
		return;
	}
	if (number == MOST_WARNINGS + 1)
		log_warning("more binaries are missing or have changed; -v lists them all, and "
			    "'perf archive' packs them where they were recorded");
	log_debug("%s", problem->message);
	error__free(dso->unsaid_problem);
	dso->unsaid_problem = problem;
}

void dso__warn(struct dso *dso, struct error *problem)
{
	if (problem && dso->commons->holds_warnings) {
		LOCKED(&dso->names_lock);

		vec_push(&dso->held_warnings, problem);
	} else if (problem) {
		say(dso, problem);
	}
}

void dso__release_warnings(struct dso *dso)
{
	if (dso->is_ready && !dso->is_named_elsewhere)
		dso__warn(dso, steal(dso->problem));
	vec_for_each(warning, &dso->held_warnings)
		say(dso, *warning);
	dso->held_warnings.len = 0;
	dso->has_warned_of_reuse |= dso->reuse != NULL;
	dso__warn(dso, steal(dso->reuse));
}

void dso__prefetch(struct dso *dso)
{
	if (!dso__was_requested(dso) && !atomic_exchange(&dso->is_requested, true))
		pool__submit_once(dso->commons->pool, &dso->loading);
}

void dso__finish_loading(struct dso *dso)
{
	dso->is_requested = true;
	pool__wait(dso->commons->pool, &dso->loading);
	dso->is_ready = true;
	if (!dso->commons->holds_warnings)
		dso__release_warnings(dso);
}

#include "cmd/record/runtime-choice.h"

#include "base/suggest.h"
#include "base/text.h"

static const char *const runtime_names[NR_RUNTIMES] = {
	[RUNTIME_JAVA] = "java",
	[RUNTIME_NODE] = "node",
	[RUNTIME_PYTHON] = "python",
};

bool runtime_choice__has_named(struct runtime_choice choice, const char *name)
{
	for (enum runtime_id runtime = 0; runtime < NR_RUNTIMES; runtime++) {
		if (str_equal(name, runtime_names[runtime]))
			return runtime_choice__has(choice, runtime);
	}
	return false;
}

static struct error *take_in(struct runtime_choice *choice, const char *name)
{
	struct suggestion nearest = { .typed = name };
	STRBUF(choices);

	strbuf__add_str(&choices, "give all, none, or some of:");
	for (enum runtime_id runtime = 0; runtime < NR_RUNTIMES; runtime++) {
		if (strcasecmp(name, runtime_names[runtime]) == 0) {
			choice->left_out &= ~(1U << runtime);
			return NULL;
		}
		suggestion__offer(&nearest, runtime_names[runtime]);
		strbuf__addf(&choices, " %s", runtime_names[runtime]);
	}
	return suggestion__error(&nearest, "runtime", choices.data);
}

struct error *option_runtimes(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec names = text_pieces(argument, ",");
	const char *only = names.len == 1 ? names.items[0] : "";
	struct runtime_choice *choice = target;

	choice->left_out = strcasecmp(only, "all") == 0 ? 0 : ~0U;
	if (!choice->left_out || strcasecmp(only, "none") == 0)
		return NULL;
	vec_for_each(name, &names)
		TRY(take_in(choice, *name));
	return names.len ? NULL : take_in(choice, argument);
}

#include "model/stacks/language-advice.h"

#include "base/log.h"

/* A helper script in a build is no reason to speak. */
#define LEAST_PERCENT 20
#define FEWEST_STACKS 20

struct language_use survey__language_use(const struct survey *survey)
{
	struct language_use use = { .all = survey->samples.len };

	vec_for_each(sample, &survey->samples) {
		bool is_in_runtime = false, is_in_jit_code = false;

		for (size_t i = 0; sample->language && i < sample->depth; i++) {
			const struct dso *dso = frame__dso(&sample->frames[i]);

			is_in_runtime |= dso && dso->language == sample->language;
			is_in_jit_code |= dso && (dso->kind == DSO_JIT || dso->kind == DSO_SCRIPT);
		}
		use.in_runtime[sample->language] += is_in_runtime;
		use.in_jit_code[sample->language] += is_in_jit_code;
	}
	return use;
}

enum language language_use__of(const struct language_use *use, const struct surveyed_sample *sample)
{
	enum language language = sample->language;

	return use->in_runtime[language] || use->in_jit_code[language] ? language : LANGUAGE_NATIVE;
}

static bool is_explained[NR_LANGUAGES];

void language__skip_advice(enum language language)
{
	is_explained[language] = true;
}

void language_use__warn(const struct language_use *use)
{
	for (enum language language = LANGUAGE_NATIVE + 1; language < NR_LANGUAGES; language++) {
		const struct language_facts *facts = language__facts(language);
		size_t stacks = use->in_runtime[language];

		if (facts->has_no_jit_by_default && !is_explained[language] &&
		    !use->in_jit_code[language] && stacks >= FEWEST_STACKS &&
		    stacks * 100 >= use->all * LEAST_PERCENT)
			log_warning("the stacks show the %s interpreter, and not the program's own "
				    "functions; %s",
				    facts->name, facts->to_name_functions);
	}
}

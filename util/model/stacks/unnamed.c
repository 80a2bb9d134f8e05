#include "model/stacks/unnamed.h"

#include "base/log.h"
#include "binary/symbol/elf-file.h"

#define FEWEST_NOTED 20
#define LEAST_NOTED_PERCENT 5
#define LEAST_PERCENT_OF_A_FILE 1
#define MOST_NOTED_FILES 3

/* Kernels, guests and interpreters give reasons of their own. */
static bool is_unexplained(const struct frame *leaf)
{
	struct dso *dso = frame__dso(leaf);

	if (leaf->cpumode != PERF_RECORD_MISC_USER)
		return false;
	return !dso || (leaf->kind == FRAME_NATIVE && !dso->has_link_addresses &&
			!frame__find_symbol(leaf) && !dso->was_explained);
}

static const char *reason_for(const struct dso *dso, const char **remedy)
{
	*remedy = NULL;
	if (dso->kind == DSO_JIT) {
		if (dso->language == LANGUAGE_JAVA || dso->language == LANGUAGE_NATIVE)
			*remedy = "have the JIT list its code again, as 'jcmd PID "
				  "Compiler.perfmap' does";
		return "the JIT has listed no function there";
	}
	if (!dso->binary && !dso->debug)
		return "that is not the code of an ELF file";
	if ((elf_file__richness(dso->binary) | elf_file__richness(dso->debug)) & ELF_HAS_SYMTAB)
		return "none of its symbols covers that code";
	*remedy = "install its debug symbols, set DEBUGINFOD_URLS, or run 'perf buildid-cache "
		  "--add' on a copy with symbols";
	return "it is stripped";
}

static void explain(struct dso *dso, double percent)
{
	const char *reason, *remedy;
	struct error *note;

	if (!dso) {
		log_warning("%.0f%% of the samples have no name: the recording has no mapping at "
			    "their addresses",
			    percent);
		return;
	}
	if (dso->unsaid_problem) {
		error__warn(steal(dso->unsaid_problem));
		return;
	}
	reason = reason_for(dso, &remedy);
	note = error__new("%.0f%% of the samples have no name in %s: %s", percent, dso->long_name,
			  reason);
	error__warn(remedy ? error__remedy(note, "%s", remedy) : note);
}

static size_t index_of_most(const size_t *counts, size_t last)
{
	size_t most = last;

	for (size_t i = 0; i < last; i++)
		most = counts[i] > counts[most] ? i : most;
	return most;
}

void survey__release_warnings(const struct survey *survey, const struct dso_store *store)
{
	autofree size_t *counts = xcalloc(store->dsos.len + 1, sizeof(*counts));

	vec_for_each(sample, &survey->samples) {
		if (sample->frames->map)
			counts[sample->frames->map->dso->id]++;
	}
	for (size_t i; counts[i = index_of_most(counts, store->dsos.len)]; counts[i] = 0) {
		dso__load(store->dsos.items[i]);
		dso__release_warnings(store->dsos.items[i]);
	}
}

void survey__warn_of_unnamed(const struct survey *survey, const struct dso_store *store)
{
	size_t nowhere = store->dsos.len, total = survey->samples.len, unnamed = 0;
	autofree size_t *counts = xcalloc(nowhere + 1, sizeof(*counts));

	vec_for_each(sample, &survey->samples) {
		if (is_unexplained(sample->frames)) {
			counts[sample->frames->map ? sample->frames->map->dso->id : nowhere]++;
			unnamed++;
		}
	}
	if (unnamed < FEWEST_NOTED || unnamed * 100 < total * LEAST_NOTED_PERCENT)
		return;
	for (int noted = 0; noted < MOST_NOTED_FILES; noted++) {
		size_t worst = index_of_most(counts, nowhere);

		if (counts[worst] * 100 < total * LEAST_PERCENT_OF_A_FILE)
			break;
		explain(worst == nowhere ? NULL : store->dsos.items[worst],
			100.0 * (double)counts[worst] / (double)total);
		counts[worst] = 0;
	}
}

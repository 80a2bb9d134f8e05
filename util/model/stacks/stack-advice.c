/* Why stacks are incomplete, and what to do about it. */
#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/elf-file.h"
#include "model/machine/v8-builtins.h"
#include "model/stacks/language-advice.h"
#include "model/stacks/stack-health.h"

/* Every run has a few odd stacks, from start-up and page faults on the stack. */
#define LEAST_PERCENT 2.0
#define SHORTEST_WAIT_WARNED_OF_NS (NSEC_PER_SEC / 100)
#define DSOS_NAMED 3

struct finding {
	enum stack_end reason;
	const struct dso *culprit; /* or NULL */
};

struct culprit {
	const struct dso *dso;
	u64 samples;
};

struct reason_total {
	u64 samples;
	VEC(struct culprit) culprits;
	size_t by_language[NR_LANGUAGES]; /* of those that were surveyed */
	struct call_chain example;	  /* its attr is NULL if only waits end so */
};

/* Above these is only the C library's start-up code, whose loss tells nobody anything. */
static bool starts_a_thread(const struct symbol *symbol)
{
	autofree char *name = symbol ? xstrndup(symbol->name, strcspn(symbol->name, "@")) : NULL;

	return name &&
	       str_is_among(name, "main __libc_start_call_main __libc_start_main start_thread "
				  "_dl_start _dl_start_user clone clone3 __clone __clone3");
}

/* Also turns @address from the DSO's own into the table's. NULL if either cannot be had. */
static struct cfi_table *table_at(struct dso *dso, u64 *address)
{
	struct cfi_table *table = dso ? dso__cfi_table(dso) : NULL;

	return table && dso__link_address(dso, *address, address) ? table : NULL;
}

static bool lacks_frame_pointer(const struct frame *frame)
{
	const struct symbol *symbol = frame__find_symbol(frame);
	u64 offset = frame__address(frame) - frame->is_return_address, address = offset;
	struct cfi_table *table = table_at(frame__dso(frame), &address);

	return table &&
	       cfi_table__lacks_frame_pointer(table, address,
					      symbol ? address - (offset - symbol->start) : address,
					      symbol ? address + (symbol->end - offset) : address,
					      !frame->is_return_address);
}

static bool has_caller_in_link_register(const struct frame *frame)
{
	u64 address = frame__address(frame);
	struct cfi_table *table = table_at(frame__dso(frame), &address);

	return table && cfi_table__has_caller_in_link_register(table, address);
}

static const struct unwind_rule *rule_at(struct dso *dso, u64 address, struct eh_frame_row *row)
{
	struct cfi_table *table = table_at(dso, &address);

	return table ? cfi_table__find(table, address, row) : NULL;
}

/* Whether the unwinder can tell the frame from its instructions. */
static bool is_readable(const struct frame *frame, bool is_in_call)
{
	u64 address = frame__address(frame) + is_in_call;
	struct cfi_table *table = table_at(frame__dso(frame), &address);
	struct rule_storage storage;

	if (!table)
		return false;
	return cfi_table__read_code(table, address, &storage).rule ||
	       (frame__dso(frame)->language == LANGUAGE_NODE &&
		v8_builtin__rule(&table->code, address, &storage));
}

static bool returns_from_signal(const struct frame *frame)
{
	struct eh_frame_row row;
	const struct unwind_rule *rule =
		frame->map ? rule_at(frame->map->dso, frame__address(frame), &row) : NULL;

	return rule && rule->is_signal_frame;
}

/* With neither tables nor a frame pointer of its own, a walk follows some caller's frame pointer,
 * and the stack looks whole although that caller is missing. */
static bool hides_its_caller(const struct frame *frame)
{
	struct dso *dso = frame->map ? frame->map->dso : NULL;
	const struct isa *isa;
	const struct symbol *symbol;
	struct eh_frame_row row;

	if (!dso || dso->kind != DSO_FILE ||
	    rule_at(dso, frame__address(frame) - frame->is_return_address, &row) || !dso->binary)
		return false;
	isa = isa__of_elf(dso->binary->header.e_machine);
	symbol = frame__find_symbol(frame);
	return isa__can_unwind(isa) && symbol && symbol->start < symbol->end &&
	       symbol->end <= dso->binary->size &&
	       !isa->may_set_frame_pointer(dso->binary->bytes + symbol->start,
					   symbol->end - symbol->start);
}

/* Whether the kernel's walk got as far as the thread's start code, although the library has no name
 * for it. */
static bool ends_in_c_library(const struct frame *frames, size_t left)
{
	return frames->is_return_address && !frame__find_symbol(frames) &&
	       str_starts_with(frames->map->dso->short_name, "libc.so") &&
	       (left == 1 || (left == 2 && !frames[1].map));
}

static bool is_at_entry(const struct frame *frame)
{
	const struct symbol *symbol = frame__find_symbol(frame);

	return symbol && symbol->start == frame__address(frame);
}

static struct finding examine_kernel_walk(const struct surveyed_sample *sample,
					  struct frame_table *sound)
{
	const struct perf_event_attr *attr = sample->chain.attr;
	const struct frame *frames = sample->frames;
	/* At a function's entry, a recorder that copied the stack has added the caller. */
	bool skips_leaf = attr->sample_stack_user && sample->depth > 1 && is_at_entry(frames);

	for (size_t i = skips_leaf; i < sample->depth; i++) {
		const struct frame *frame = &frames[i];

		if (frame->cpumode != PERF_RECORD_MISC_USER ||
		    frame_table__find(sound, frame) != NO_ID)
			continue;
		if (returns_from_signal(frame))
			return (struct finding){ STACK_SIGNAL_SKIPPED, NULL };
		if (starts_a_thread(frame__find_symbol(frame)))
			break;
		if (attr->sample_regs_user && !frame->is_return_address &&
		    has_caller_in_link_register(frame))
			continue;
		if (!lacks_frame_pointer(frame) && !hides_its_caller(frame))
			frame_table__add(sound, frame);
		else if (!lacks_frame_pointer(frame) && !is_readable(frame, false))
			return (struct finding){ STACK_NO_UNWIND_DATA, frame__dso(frame) };
		else if (hides_its_caller(frame) || !ends_in_c_library(frame, sample->depth - i))
			return (struct finding){ STACK_NO_FRAME_POINTER, frame__dso(frame) };
	}
	return (struct finding){ STACK_WHOLE, NULL };
}

/* The step to the root is found by search, and hides nothing. */
static struct finding examine_uncut(const struct surveyed_sample *sample, struct frame_table *sound)
{
	const struct frame *frames = sample->frames;

	for (size_t i = 0; i + 2 < sample->depth; i++) {
		if (frame_table__find(sound, &frames[i]) != NO_ID)
			continue;
		if (!hides_its_caller(&frames[i]))
			frame_table__add(sound, &frames[i]);
		else if (!is_readable(&frames[i],
				      i && frames[i - 1].cpumode == PERF_RECORD_MISC_USER))
			return (struct finding){ STACK_NO_UNWIND_DATA, frame__dso(&frames[i]) };
	}
	return (struct finding){ STACK_WHOLE, NULL };
}

static void blame(struct reason_total *total, const struct dso *dso)
{
	if (!dso)
		return;
	vec_for_each(culprit, &total->culprits) {
		if (str_equal(culprit->dso->short_name, dso->short_name)) {
			culprit->samples++;
			return;
		}
	}
	vec_push(&total->culprits, { dso, 1 });
}

/* Cuts that stacks tell of are counted exactly, and the others are estimated from the survey. */
static void examine(const struct stack_health *health, const struct language_use *languages,
		    struct reason_total *totals)
{
	const struct survey *survey = &health->survey;
	/* Frames that are known to hide nothing, in the kernel's walks and in the others. */
	struct frame_table sound[2] = { 0 };
	u64 found[NR_STACK_ENDS] = { 0 };

	vec_for_each(sample, &survey->samples) {
		struct finding finding = { sample->end, NULL };

		if (sample->end == STACK_NO_UNWIND_DATA && sample->depth > 1)
			finding.culprit = frame__dso(&sample->frames[sample->depth - 2]);
		else if (sample->end == STACK_WHOLE && sample->chain.origin == CHAIN_FROM_KERNEL)
			finding = examine_kernel_walk(sample, &sound[0]);
		else if (sample->end == STACK_WHOLE)
			finding = examine_uncut(sample, &sound[1]);
		found[finding.reason] += sample->end == STACK_WHOLE;
		totals[finding.reason].example = sample->chain;
		totals[finding.reason].by_language[language_use__of(languages, sample)]++;
		blame(&totals[finding.reason], finding.culprit);
	}
	for (size_t end = 0; end < NR_STACK_ENDS && survey->samples.len; end++)
		totals[end].samples =
			health->ends[end] + found[end] * survey->nr_offered / survey->samples.len;
	frame_table__free(&sound[0]);
	frame_table__free(&sound[1]);
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: strcmp(a->dso->short_name, b->dso->short_name);
}

static void add_culprits(struct strbuf *text, struct reason_total *total)
{
	vec_sort(&total->culprits, compare_culprits);
	for (size_t i = 0; i < MIN(total->culprits.len, DSOS_NAMED); i++)
		strbuf__addf(text, "%s%s", i ? ", " : " in ",
			     total->culprits.items[i].dso->short_name);
	if (total->culprits.len > DSOS_NAMED)
		strbuf__addf(text, " and %zu more", total->culprits.len - DSOS_NAMED);
}

/* For the reasons that need no details. */
static const char *const fixed_advice[NR_STACK_ENDS] = {
	[STACK_REDUCED_COPY_ENDED] = "the stack copy is too small; record with --call-graph auto "
				     "alone, which copies 64 KB",
	[STACK_SIGNAL_SKIPPED] = "frame pointers skip the function that a signal interrupted; "
				 "record with --call-graph auto",
	[STACK_ALREADY_WAITING] = "they were read through /proc, which shows few of a thread's "
				  "registers; start the program under perf, as root",
	[STACK_NOT_SAMPLED] =
		"waits under 10 ms have none unless the kernel may be measured; record as "
		"root, or with kernel.perf_event_paranoid=1",
	[STACK_UNKNOWN_ISA] = "perf cannot unwind programs for this processor; record with "
			      "--call-graph fp",
	[STACK_WALK_TOO_DEEP] = "they reach the kernel's depth limit; record with --call-graph "
				"auto, or raise kernel.perf_event_max_stack",
	[STACK_GO_NOT_WALKED] =
		"Go's runtime had left the goroutine's stack, or that is longer than "
		"the copy; record the Go program itself, or a shell script that "
		"starts it, with --call-graph auto",
	[STACK_GO_WALK_TOO_DEEP] = "only the kernel's walk gets to the goroutine's callers, and it "
				   "reaches its depth limit; raise kernel.perf_event_max_stack",
	[STACK_GO_LINK_OVERWRITTEN] = "C code has overwritten the frame pointer, which alone leads "
				      "back to the goroutine; build the C code with frame "
				      "pointers, as through CGO_CFLAGS",
	[STACK_GO_LINK_MISSING] = "Go's runtime had left the goroutine's stack, and the kernel "
				  "found no way back to it, as is common on arm64",
};

static enum language commonest_language(const struct reason_total *total)
{
	enum language most = LANGUAGE_NATIVE;

	for (enum language language = LANGUAGE_NATIVE; language < NR_LANGUAGES; language++)
		most = total->by_language[language] > total->by_language[most] ? language : most;
	return most;
}

static char *with_remedy(const char *cause, const char *remedy)
{
	return xasprintf("%s%s%s", cause, remedy ? "; " : "", remedy ?: "");
}

/* The culprits are sorted. Those who use a runtime do not build it. */
static const char *remedy_for_unwind_data(const struct reason_total *total, enum language language)
{
	if (!language)
		return "the binary must be at hand, and built with -fasynchronous-unwind-tables or "
		       "-fno-omit-frame-pointer";
	if (total->culprits.len && total->culprits.items[0].dso->kind == DSO_FILE &&
	    !total->culprits.items[0].dso->binary)
		return "the binary must be at hand";
	if (total->culprits.len && total->culprits.items[0].dso->kind == DSO_SCRIPT)
		return NULL;
	return language__facts(language)->to_cross_jit_code;
}

/* The heap's events borrow one that the kernel never samples. */
static bool is_of_heap(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_EMULATION_FAULTS;
}

/* To be freed. */
static char *explain(enum stack_end reason, struct reason_total *total)
{
	const struct call_chain *example = &total->example;
	bool is_from_copy = example->attr && example->origin == CHAIN_FROM_COPY;
	enum language language = commonest_language(total);
	const char *use_frame_pointers =
		language ? language__facts(language)->to_follow_frame_pointers :
			   "build with -fno-omit-frame-pointer and record with --call-graph fp";
	STRBUF(culprits);

	add_culprits(&culprits, total);
	if (reason == STACK_COPY_ENDED && is_from_copy &&
	    example->attr->sample_stack_user < LARGEST_COPY)
		return xasprintf("the stack copy of %u bytes is too small; record with "
				 "--call-graph auto, or dwarf,65528",
				 example->attr->sample_stack_user);
	if (reason == STACK_GO_NOT_WALKED && example->attr && is_of_heap(example->attr))
		return xstrdup("the stack of an allocation ends where the call left Go, whatever "
			       "the call graph's mode");
	if (fixed_advice[reason])
		return xstrdup(fixed_advice[reason]);
	if (reason == STACK_COPY_ENDED)
		return with_remedy(
			"the stack copy is too small, and the kernel copies at most 64 KB",
			use_frame_pointers);
	if (reason == STACK_ALTERNATE)
		return with_remedy("a signal handler runs on an alternate stack, and the kernel "
				   "copies only that one",
				   use_frame_pointers);
	if (reason == STACK_PAGE_ABSENT)
		return with_remedy(
			"the stack copy stops at a page that was never written, as in a large "
			"unused array",
			is_from_copy ? "record with --call-graph auto" :
			language     ? "record for longer" :
				       "record for longer, or build with -fstack-clash-protection");
	if (reason == STACK_NO_UNWIND_DATA) {
		autofree char *cause = xasprintf("no unwind data%s", strbuf__str(&culprits));

		return with_remedy(cause, remedy_for_unwind_data(total, language));
	}
	if (reason == STACK_NO_FRAME_POINTER && total->culprits.len &&
	    total->culprits.items->dso->go)
		return xasprintf("functions without a frame%s, such as Go's small leaves, hide "
				 "their callers; record with --call-graph auto",
				 strbuf__str(&culprits));
	if (reason == STACK_NO_FRAME_POINTER)
		return xasprintf("no frame pointers%s, so callers are missing; record with "
				 "--call-graph auto",
				 strbuf__str(&culprits));
	if (example->attr && example->origin == CHAIN_FROM_KERNEL)
		return xasprintf("they reach the kernel's depth limit of %u frames; record "
				 "with --call-graph auto, or raise kernel.perf_event_max_stack",
				 call_chain__kernel_limit(example));
	return xasprintf("they reach the depth limit of %d frames", MOST_UNWOUND_FRAMES);
}

/* The share of the waiting time whose stacks end for this reason, or 0 if it is negligible. */
static double percent_of_waits(const struct stack_health *health, enum stack_end reason)
{
	double all = 0, percent;

	if (!health->survey.nr_offered || health->waited_ns[reason] < SHORTEST_WAIT_WARNED_OF_NS)
		return 0;
	for (size_t i = 0; i < NR_STACK_ENDS; i++)
		all += (double)health->waited_ns[i];
	percent = 100 * (double)health->waited_ns[reason] / all;
	return percent >= LEAST_PERCENT ? percent : 0;
}

static void warn_of_reason(const struct stack_health *health, enum stack_end reason,
			   struct reason_total *total)
{
	u64 all = health->survey.nr_offered;
	double percent = all ? 100.0 * (double)total->samples / (double)all : 0;
	double of_waits = percent_of_waits(health, reason);
	bool are_many = percent >= LEAST_PERCENT && total->samples >= FEWEST_STACKS_WARNED_OF;
	autofree char *why = NULL;

	if (!are_many && !of_waits)
		return;
	why = explain(reason, total);
	if (!of_waits)
		log_warning("%.0f%% of the stacks are incomplete: %s", percent, why);
	else if (!are_many)
		log_warning("the stacks of %.0f%% of the waiting time are incomplete: %s", of_waits,
			    why);
	else
		log_warning("%.0f%% of the stacks, with %.0f%% of the waiting time, are "
			    "incomplete: %s",
			    percent, of_waits, why);
}

void stack_health__warn(const struct stack_health *health)
{
	struct reason_total totals[NR_STACK_ENDS] = { 0 };
	struct language_use languages = survey__language_use(&health->survey);

	language_use__warn(&languages);
	examine(health, &languages, totals);
	for (enum stack_end reason = STACK_WHOLE + 1; reason < NR_STACK_ENDS; reason++) {
		warn_of_reason(health, reason, &totals[reason]);
		vec_free(&totals[reason].culprits);
	}
}

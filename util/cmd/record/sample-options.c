/* The options whose values are chosen by name, such as a sample's call graph, branches and clock.
 */
#include <ctype.h>
#include <limits.h>
#include <strings.h>
#include <time.h>

#include "arch/host.h"
#include "arch/isa.h"
#include "base/number.h"
#include "base/process.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/lacking.h"
#include "cmd/record/record-options.h"

#define DEFAULT_STACK_SIZE 8192
#define LARGEST_STACK_SIZE 65528
#define BRANCH_PRIVILEGE_SAVE (1U << 18)

struct choice {
	const char *name; /* NULL ends a list */
	u64 value;
};

static const struct choice call_graph_modes[] = {
	{ "fp", CALL_GRAPH_FP },   { "dwarf", CALL_GRAPH_DWARF }, { "auto", CALL_GRAPH_AUTO },
	{ "lbr", CALL_GRAPH_LBR }, { "no", CALL_GRAPH_NONE },	  { NULL, 0 },
};

static const struct choice branch_filters[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
	{ "hv", PERF_SAMPLE_BRANCH_HV },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX },
	{ "no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS },
	{ "no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES },
	{ "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE },
	{ "hw_index", PERF_SAMPLE_BRANCH_HW_INDEX },
	{ "priv", BRANCH_PRIVILEGE_SAVE },
	{ NULL, 0 },
};

static const struct choice clocks[] = {
	{ "monotonic", CLOCK_MONOTONIC },
	{ "mono", CLOCK_MONOTONIC },
	{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
	{ "raw", CLOCK_MONOTONIC_RAW },
	{ "realtime", CLOCK_REALTIME },
	{ "real", CLOCK_REALTIME },
	{ "boottime", CLOCK_BOOTTIME },
	{ "boot", CLOCK_BOOTTIME },
	{ "tai", CLOCK_TAI },
	{ NULL, 0 },
};

static const struct choice machines[] = {
	{ "host", SAMPLES_OF_HOST },
	{ "guest", SAMPLES_OF_GUEST },
	{ "both", SAMPLES_OF_BOTH },
	{ NULL, 0 },
};

static const struct choice syntheses[] = {
	{ "all", SYNTHESIS_ALL },	 { "no", 0 },
	{ "task", SYNTHESIS_TASKS },	 { "mmap", SYNTHESIS_TASKS | SYNTHESIS_MAPPINGS },
	{ "cgroup", SYNTHESIS_CGROUPS }, { NULL, 0 },
};

static const struct choice thread_layouts[] = {
	{ "cpu", 0 }, { "core", 0 }, { "package", 0 }, { "numa", 0 }, { NULL, 0 },
};

/* In either case. @kind names what is chosen, for the error. */
static struct error *choose(const struct choice *choices, const char *kind, const char *typed,
			    u64 *value)
{
	struct suggestion nearest = { .typed = typed };
	STRBUF(hint);

	for (const struct choice *choice = choices; choice->name; choice++) {
		if (strcasecmp(choice->name, typed) == 0) {
			*value = choice->value;
			return NULL;
		}
		suggestion__offer(&nearest, choice->name);
		strbuf__addf(&hint, "%s%s", hint.len ? ", " : "choose from ", choice->name);
	}
	return suggestion__error(&nearest, kind, strbuf__str(&hint));
}

struct error *option_stack_size(void *size, const char *argument)
{
	u64 bytes = 0;

	if (!parse_size(argument, &bytes) || !bytes || bytes > LARGEST_STACK_SIZE)
		return error__new("'%s' is not a size from 1 to %d", argument, LARGEST_STACK_SIZE);
	*(u32 *)size = (u32)ALIGN_UP(bytes, sizeof(u64));
	return NULL;
}

static void set_call_graph_mode(struct call_graph_request *request, enum call_graph_mode mode)
{
	request->mode = mode;
	request->max_frames = 0;
	request->is_deferred = false;
	if (mode == CALL_GRAPH_AUTO)
		request->stack_size = LARGEST_STACK_SIZE;
	else
		request->stack_size = request->default_stack_size ?: DEFAULT_STACK_SIZE;
}

/* What follows "fp,": a number of frames, "defer", or both. */
static struct error *parse_walk_settings(struct call_graph_request *request, char *settings)
{
	while (settings) {
		const char *word = text_trim(strsep(&settings, ","));
		u64 frames = 0;

		if (strcasecmp(word, "defer") == 0)
			request->is_deferred = true;
		else if (parse_u64(word, &frames) && frames && frames <= UINT16_MAX)
			request->max_frames = (u16)frames;
		else
			return error__new("'%s' is not a number of frames from 1 to %d, or defer",
					  word, UINT16_MAX);
	}
	return NULL;
}

struct error *option_call_graph_mode(void *target, const char *argument)
{
	struct call_graph_request *request = target;
	autofree char *copy = xstrdup(argument);
	char *size = copy;
	u64 mode = 0;

	TRY(choose(call_graph_modes, "call graph mode", text_trim(strsep(&size, ",")), &mode));
	set_call_graph_mode(request, (enum call_graph_mode)mode);
	if (!size)
		return NULL;
	if (mode == CALL_GRAPH_FP)
		return parse_walk_settings(request, size);
	if (strcasestr(size, "defer"))
		return error__new("only the mode fp can be deferred");
	if (mode >= CALL_GRAPH_DWARF)
		return option_stack_size(&request->stack_size, size);
	return error__new("the mode '%s' takes no size", text_trim(copy));
}

struct error *option_call_graph_on(void *target, const char *argument)
{
	struct call_graph_request *request = target;

	if (request->mode != CALL_GRAPH_NONE)
		return NULL;
	set_call_graph_mode(request, request->default_mode ?: CALL_GRAPH_FP);
	request->is_deferred = request->default_is_deferred;
	return NULL;
}

struct error *option_call_graph_off(void *target, const char *argument)
{
	set_call_graph_mode(target, CALL_GRAPH_NONE);
	return NULL;
}

struct error *option_branches(void *target, const char *argument)
{
	u64 *branches = target;
	__cleanup(str_vec__free) str_vec names = text_pieces(argument ? argument : "any", ",");

	if (!names.len)
		return error__new("the list of branch filters is empty");
	vec_for_each(name, &names) {
		autofree char *as_typed = xasprintf("-j=%s", *name);
		u64 bit = 0;

		TRY(lacking__refuse("record", LACKS_VALUE, as_typed));
		TRY(choose(branch_filters, "branch filter", *name, &bit));
		*branches |= bit;
	}
	return NULL;
}

struct error *option_clock(void *target, const char *argument)
{
	struct clock_request *request = target;
	autofree char *copy = xstrdup(argument);
	const char *name = text_trim(copy);
	struct timespec resolution;
	u64 id = 0;

	if (strncasecmp(name, "CLOCK_", strlen("CLOCK_")) == 0)
		name += strlen("CLOCK_");
	if (!parse_u64(name, &id))
		TRY(choose(clocks, "clock", name, &id));
	if (id > INT_MAX || clock_getres((clockid_t)id, &resolution))
		return error__new("there is no clock %llu", id);
	*request = (struct clock_request){ true, (int)id };
	return NULL;
}

struct error *option_samples_of(void *target, const char *argument)
{
	u64 machine = 0;

	TRY(choose(machines, "kind of machine", argument, &machine));
	*(enum samples_of *)target = (enum samples_of)machine;
	return NULL;
}

struct error *option_registers(void *mask, const char *argument)
{
	__cleanup(str_vec__free) str_vec names = { 0 };
	struct choice registers[64 + 1] = { 0 };
	u64 available = arch_unwind_register_mask();
	size_t count = 0;
	STRBUF(listing);

	if (!available)
		return error__new("registers cannot be sampled on this architecture");
	for (unsigned int number = 0; number < 64; number++) {
		const char *name = sampled_register_name(host_system()->machine, number);

		if (available >> number & 1) {
			registers[count++] = (struct choice){ name, 1ULL << number };
			strbuf__addf(&listing, " %s", name);
		}
	}
	text_split(argument ? argument : "", ",", &names);
	if (str_vec__contains(&names, "?"))
		return error__new("available registers:%s", listing.data);
	*(u64 *)mask = names.len ? 0 : available;
	vec_for_each(name, &names) {
		u64 bit = 0;

		TRY(choose(registers, "register", *name, &bit));
		*(u64 *)mask |= bit;
	}
	return NULL;
}

struct error *option_synthesis(void *unlisted, const char *argument)
{
	__cleanup(str_vec__free) str_vec names = text_pieces(argument, ",");
	u64 listed = 0;

	if (!names.len)
		return error__new("the list is empty; 'no' asks for nothing");
	vec_for_each(name, &names) {
		u64 bits = 0;

		TRY(choose(syntheses, "kind of record", *name, &bits));
		listed |= bits;
	}
	*(u32 *)unlisted = SYNTHESIS_ALL & ~(u32)listed;
	return NULL;
}

struct error *option_threads(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec pairs = text_pieces(argument ?: "", ":");
	struct threads_request *request = target;
	u64 unused;

	request->given = true;
	request->affinity.len = 0;
	if (pairs.len == 1 && isalpha((unsigned char)*pairs.items[0]))
		return choose(thread_layouts, "layout", pairs.items[0], &unused);
	vec_for_each(pair, &pairs) {
		autovec int_vec watched = { 0 }, allowed = { 0 };
		char *affinity = *pair;
		const char *cpus = strsep(&affinity, "/");

		if (!affinity)
			return error__new("'%s' is not CPUS/AFFINITY, such as 0-3/4", *pair);
		TRY(option_cpu_list(&watched, cpus));
		TRY(option_cpu_list(&allowed, affinity));
		vec_append(&request->affinity, allowed.items, allowed.len);
	}
	return NULL;
}

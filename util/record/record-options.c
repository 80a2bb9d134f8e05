#include "record/record-options.h"

#include "arch/arch.h"
#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "data/compress.h"

#define DEFAULT_FREQUENCY 4000
#define DEFAULT_STACK_SIZE 8192
#define LARGEST_STACK_SIZE 65528
#define LARGEST_RING (1ULL << 32)

static u64 highest_frequency(void)
{
	s64 limit = 0;

	file_read_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate");
	return limit > 0 ? (u64)limit : ~0ULL;
}

struct error *option_frequency(void *frequency, const char *argument)
{
	if (str_equal(argument, "max"))
		*(u64 *)frequency = highest_frequency();
	else if (!parse_u64(argument, frequency) || !*(u64 *)frequency)
		return error__new("'%s' is not a number of samples a second, or max", argument);
	return NULL;
}

struct error *option_period(void *period, const char *argument)
{
	if (!parse_u64(argument, period) || (s64)(*(u64 *)period) <= 0)
		return error__new("'%s' is not a positive number of events", argument);
	return NULL;
}

struct error *option_ring_size(void *size, const char *argument)
{
	u64 page_size = (u64)getpagesize(), bytes = 0, rounded = page_size;

	if (parse_u64(argument, &bytes))
		bytes = MIN(bytes, LARGEST_RING) * page_size;
	else
		parse_size(argument, &bytes);
	if (!bytes || bytes > LARGEST_RING)
		return error__new("'%s' is not a number of pages, or a size from 4K to 4G",
				  argument);
	while (rounded < bytes)
		rounded *= 2;
	*(size_t *)size = rounded;
	return NULL;
}

struct error *option_compression_level(void *level, const char *argument)
{
	u64 number = 1;

	if (argument && (!parse_u64(argument, &number) || number > HIGHEST_COMPRESSION_LEVEL))
		return error__new("'%s' is not a level from 0 to %d", argument,
				  HIGHEST_COMPRESSION_LEVEL);
	*(int *)level = (int)number;
	return NULL;
}

struct error *option_call_graph_mode(void *target, const char *argument)
{
	static const char *const modes[] = { [CALL_GRAPH_NONE] = "no",
					     [CALL_GRAPH_FP] = "fp",
					     [CALL_GRAPH_DWARF] = "dwarf",
					     [CALL_GRAPH_AUTO] = "auto" };
	struct call_graph_request *request = target;
	autofree char *copy = xstrdup(argument);
	char *size_text = copy;
	struct suggestion nearest = { .typed = text_trim(strsep(&size_text, ",")) };
	size_t mode = 0;
	u64 size = 0;

	for (; mode < ARRAY_SIZE(modes) && !str_equal(modes[mode], nearest.typed); mode++)
		suggestion__offer(&nearest, modes[mode]);
	if (mode == ARRAY_SIZE(modes))
		return suggestion__error(&nearest, "call graph mode",
					 "the modes are fp, dwarf and auto");
	if (size_text && (!parse_size(size_text, &size) || !size || size > LARGEST_STACK_SIZE))
		return error__new("'%s' is not a size from 1 to %d", size_text, LARGEST_STACK_SIZE);
	*request = (struct call_graph_request){ .mode = (enum call_graph_mode)mode };
	if (mode == CALL_GRAPH_FP)
		request->max_frames = (u16)size;
	else if (size)
		request->stack_size = (u32)ALIGN_UP(size, sizeof(u64));
	else
		request->stack_size =
			mode == CALL_GRAPH_AUTO ? LARGEST_STACK_SIZE : DEFAULT_STACK_SIZE;
	return NULL;
}

struct error *option_call_graph_on(void *target, const char *argument)
{
	struct call_graph_request *request = target;

	if (request->mode == CALL_GRAPH_NONE)
		request->mode = CALL_GRAPH_FP;
	return NULL;
}

static void configure_rate(const struct record_options *options, struct perf_event_attr *attr,
			   u64 frequency)
{
	bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;

	if (options->period || (is_tracepoint && !options->frequency)) {
		attr->sample_period = options->period ? options->period : 1;
	} else {
		attr->freq = 1;
		attr->sample_freq = frequency;
	}
	if (attr->freq || is_tracepoint)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static void configure_call_graph(const struct call_graph_request *request,
				 struct perf_event_attr *attr)
{
	if (request->mode == CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = request->max_frames;
	if (request->mode == CALL_GRAPH_FP)
		return;
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = arch_unwind_register_mask();
	attr->sample_stack_user = request->stack_size;
	attr->exclude_callchain_user = 1;
	/* Upstream's unwinder looks for a binary's tables through its data mappings. */
	if (request->mode == CALL_GRAPH_DWARF) {
		attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
		attr->mmap_data = attr->mmap;
	}
}

static void configure_event(const struct record_options *options, struct evsel *evsel,
			    u64 frequency)
{
	struct perf_event_attr *attr = &evsel->attr;

	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	attr->read_format = PERF_FORMAT_ID | FORMAT_LOST;
	attr->sample_id_all = 1;
	attr->inherit =
		!options->no_inherit && (options->target.pids.len || !options->target.tids.len);
	attr->disabled = 1;
	attr->enable_on_exec = !target__is_attached(&options->target);
	/* The first event carries the records that say what is mapped where. */
	if (evsel->index == 0)
		attr->mmap = attr->mmap2 = attr->build_id = attr->comm = attr->comm_exec =
			attr->task = attr->ksymbol = 1;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
	if (options->sample_cpu)
		attr->sample_type |= PERF_SAMPLE_CPU;
	configure_rate(options, attr, frequency);
	configure_call_graph(&options->call_graph, attr);
}

/* With several events, each record must say which one it is from, at a place that all agree on. */
static void add_event_ids(struct evlist *evlist)
{
	u64 id_field = PERF_SAMPLE_ID;

	if (evlist__count(evlist) < 2)
		return;
	evlist__for_each(evsel, evlist) {
		if (evsel->attr.sample_type != evlist__at(evlist, 0)->attr.sample_type)
			id_field = PERF_SAMPLE_IDENTIFIER;
	}
	evlist__for_each(evsel, evlist)
		evsel->attr.sample_type |= id_field;
}

struct error *record_options__configure_events(struct record_options *options)
{
	u64 frequency = options->frequency ? options->frequency : DEFAULT_FREQUENCY;
	u64 highest = highest_frequency();

	if (options->frequency && options->period)
		return error__new("-F and -c cannot both be given");
	if (options->call_graph.mode >= CALL_GRAPH_DWARF && !arch_unwind_register_mask())
		return error__remedy(error__new("stacks cannot be unwound on this architecture"),
				     "use --call-graph fp");
	if (frequency > highest && !options->period) {
		log_warning("sampling at %llu Hz, not %llu, which "
			    "kernel.perf_event_max_sample_rate forbids",
			    highest, frequency);
		frequency = highest;
	}
	if (!evlist__count(&options->evlist)) {
		struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
						  .size = ATTR_SIZE,
						  .config = PERF_COUNT_HW_CPU_CYCLES };
		struct evsel *evsel = evlist__add(&options->evlist, &cycles, "cycles");

		evsel->is_default = evsel->use_highest_precision = true;
	}
	evlist__for_each(evsel, &options->evlist)
		configure_event(options, evsel, frequency);
	add_event_ids(&options->evlist);
	return NULL;
}

void record_options__free(struct record_options *options)
{
	target__free(&options->target);
	evlist__free(&options->evlist);
}

#include "output/text/header-text.h"

#include <time.h>

#include "base/arena.h"
#include "base/text.h"
#include "format/data/wall-clock.h"
#include "output/text/header-text-bpf.h"
#include "output/text/record-text.h"

struct header_printer {
	struct strbuf *out;
	const struct recording *recording;
	struct cursor payload;
	u32 nr_cpus;
	struct arena strings;
};

static const char *next_string(struct header_printer *printer)
{
	autofree char *text = text_printable(feature_read_string(&printer->payload));

	return arena__strdup(&printer->strings, text);
}

/* For counted lists, so that a damaged count ends with the payload. */
static bool has_more(const struct header_printer *printer, u64 *left)
{
	return cursor__left(&printer->payload) && (*left)--;
}

static void print_nr_cpus(struct header_printer *printer)
{
	printer->nr_cpus = cursor__u32(&printer->payload);
	strbuf__addf(printer->out, "# nrcpus online : %u\n# nrcpus avail : %u\n",
		     cursor__u32(&printer->payload), printer->nr_cpus);
}

static void print_command_line(struct header_printer *printer)
{
	strbuf__add_str(printer->out, "# cmdline : ");
	for (u64 left = cursor__u32(&printer->payload); has_more(printer, &left);) {
		for (const char *c = next_string(printer); *c; c++)
			strbuf__addf(printer->out, "%s%c", *c == '\'' ? "\\" : "", *c);
		strbuf__add_char(printer->out, ' ');
	}
	strbuf__add_char(printer->out, '\n');
}

static void print_attr_field(void *out, const char *name, const char *value)
{
	strbuf__addf(out, ", %s = %s", name, value);
}

static void print_event(void *out, u32 index, struct described_event *event)
{
	strbuf__add_str(out, "# event : name = ");
	text_add_printable(out, event->name, strlen(event->name));
	strbuf__add_str(out, ", ");
	for (const char *before = ", id = { "; cursor__left(&event->ids); before = ", ") {
		strbuf__addf(out, "%s%llu", before, cursor__u64(&event->ids));
		if (!cursor__left(&event->ids))
			strbuf__add_str(out, " }");
	}
	attr__describe(&event->attr, print_attr_field, out);
	strbuf__add_char(out, '\n');
}

static void print_events(struct header_printer *printer)
{
	features__for_each_event(&printer->recording->features, print_event, printer->out);
}

static void add_siblings(struct header_printer *printer, const char *label, struct strbuf *out)
{
	for (u64 left = cursor__u32(&printer->payload); has_more(printer, &left);)
		strbuf__addf(out, "# sibling %-7s : %s\n", label, next_string(printer));
}

static void print_cpu_topology(struct header_printer *printer)
{
	struct cursor *payload = &printer->payload;
	struct cursor places;
	STRBUF(threads);
	bool has_dies;

	add_siblings(printer, "sockets", printer->out);
	add_siblings(printer, "threads", &threads);
	places = *payload;
	cursor__take_array(payload, printer->nr_cpus, 2 * sizeof(u32));
	has_dies = cursor__left(payload);
	add_siblings(printer, "dies", printer->out);
	strbuf__add(printer->out, threads.data, threads.len);
	if (!cursor__left(&places))
		strbuf__add_str(printer->out,
				"# Core ID and Socket ID information is not available\n");
	for (u32 cpu = 0; cpu < printer->nr_cpus && cursor__left(&places); cpu++) {
		strbuf__addf(printer->out, "# CPU %u: Core ID %d, ", cpu,
			     (s32)cursor__u32(&places));
		if (has_dies)
			strbuf__addf(printer->out, "Die ID %d, ", (s32)cursor__u32(payload));
		strbuf__addf(printer->out, "Socket ID %d\n", (s32)cursor__u32(&places));
	}
}

static void print_numa_topology(struct header_printer *printer)
{
	for (u64 left = cursor__u32(&printer->payload); has_more(printer, &left);) {
		u32 node = cursor__u32(&printer->payload);

		strbuf__addf(printer->out, "# node%u meminfo  : ", node);
		fields_text(printer->out, &printer->payload, "total = %llu kB, free = %llu kB\n");
		strbuf__addf(printer->out, "# node%u cpu list : %s\n", node, next_string(printer));
	}
}

static void print_pmu_mappings(struct header_printer *printer)
{
	const char *before = "";

	strbuf__add_str(printer->out, "# pmu mappings: ");
	for (u64 left = cursor__u32(&printer->payload); has_more(printer, &left); before = ", ") {
		u32 type = cursor__u32(&printer->payload);

		strbuf__addf(printer->out, "%s%s = %u", before, next_string(printer), type);
	}
	strbuf__add_str(printer->out, *before ? "\n" : "not available\n");
}

static void print_groups(struct header_printer *printer)
{
	evlist__for_each(evsel, &printer->recording->evlist) {
		const struct evsel *leader = evsel->leader;

		if (leader->nr_members < 2)
			continue;
		if (evsel == leader)
			strbuf__addf(printer->out, "# group: %s{",
				     leader->group_name ? leader->group_name : "");
		strbuf__addf(printer->out, "%s%s", evsel__name(evsel),
			     evsel->index + 1 == leader->index + leader->nr_members ? "}\n" : ",");
	}
}

static void print_caches(struct header_printer *printer)
{
	struct cursor *payload = &printer->payload;

	strbuf__add_str(printer->out, "# CPU cache info:\n");
	cursor__u32(payload); /* version */
	for (u64 left = cursor__u32(payload); has_more(printer, &left);) {
		u32 level = cursor__u32(payload);
		const char *type, *size;

		cursor__take(payload, 3 * sizeof(u32)); /* line size, sets and ways */
		type = next_string(printer);
		size = next_string(printer);
		strbuf__addf(printer->out, "#  L%u %-15s %8s [%s]\n", level, type, size,
			     next_string(printer));
	}
}

static void print_sample_times(struct header_printer *printer)
{
	u64 first = cursor__u64(&printer->payload);
	u64 last = cursor__u64(&printer->payload);

	strbuf__addf(printer->out, "# time of first sample : %llu.%06llu\n", first / NSEC_PER_SEC,
		     first % NSEC_PER_SEC / NSEC_PER_USEC);
	strbuf__addf(printer->out, "# time of last sample : %llu.%06llu\n", last / NSEC_PER_SEC,
		     last % NSEC_PER_SEC / NSEC_PER_USEC);
	strbuf__addf(printer->out, "# sample duration : %10.3f ms\n",
		     (double)(last - first) / NSEC_PER_MSEC);
}

/* Appends the set bits as ranges, and returns how many there are. */
static u64 add_bit_ranges(struct cursor *payload, struct strbuf *ranges)
{
	u64 nr_bits = cursor__u64(payload);
	u64 word = 0, count = 0, run = 0;

	for (u64 bit = 0; bit <= nr_bits && !payload->failed; bit++) {
		if (bit % 64 == 0 && bit < nr_bits)
			word = cursor__u64(payload);
		if (bit < nr_bits && word >> (bit % 64) & 1) {
			run++;
			continue;
		}
		if (run)
			strbuf__addf(ranges, run > 1 ? "%s%llu-%llu" : "%s%llu", count ? "," : "",
				     bit - run, bit - 1);
		count += run;
		run = 0;
	}
	return count;
}

static void print_memory_topology(struct header_printer *printer)
{
	struct cursor *payload = &printer->payload;
	u64 block_size, left;

	cursor__u64(payload); /* version */
	block_size = cursor__u64(payload);
	left = cursor__u64(payload);
	strbuf__addf(printer->out, "# memory nodes (nr %llu, block size 0x%llx):\n", left,
		     block_size);
	while (has_more(printer, &left)) {
		u64 node = cursor__u64(payload);
		const char *unit = "BKMG";
		STRBUF(ranges);
		u64 size;

		cursor__u64(payload); /* the bitmap's size, which it repeats */
		for (size = block_size * add_bit_ranges(payload, &ranges); size >= 1024 && unit[1];
		     unit++)
			size /= 1024;
		strbuf__addf(printer->out, "#  %3llu [%llu%c]: %s\n", node, size, *unit,
			     strbuf__str(&ranges));
	}
}

static void print_clock_resolution(struct header_printer *printer)
{
	strbuf__addf(printer->out, "# clockid frequency: %llu MHz\n",
		     cursor__u64(&printer->payload) * 1000);
}

static void print_compression(struct header_printer *printer)
{
	cursor__u32(&printer->payload); /* version */
	strbuf__addf(printer->out, "# compressed : %s",
		     cursor__u32(&printer->payload) == 1 ? "Zstd" : "Unknown");
	fields_text(printer->out, &printer->payload, ", level = %u, ratio = %u\n");
}

/* The PMU's name follows its capabilities, unless it is given. */
static void print_capabilities(struct header_printer *printer, const char *pmu)
{
	STRBUF(list);

	for (u64 left = cursor__u32(&printer->payload); has_more(printer, &left);) {
		strbuf__addf(&list, "%s%s=", list.len ? ", " : "", next_string(printer));
		strbuf__add_str(&list, next_string(printer));
	}
	strbuf__addf(printer->out, "# %s pmu capabilities: %s\n", pmu ? pmu : next_string(printer),
		     list.len ? list.data : "not available");
}

static void print_cpu_capabilities(struct header_printer *printer)
{
	print_capabilities(printer, "cpu");
}

static void print_pmu_capabilities(struct header_printer *printer)
{
	for (u64 left = cursor__u32(&printer->payload); has_more(printer, &left);)
		print_capabilities(printer, NULL);
}

static void print_clock_data(struct header_printer *printer)
{
	static const char *const names[] = { [0] = "realtime",
					     [1] = "monotonic",
					     [4] = "monotonic_raw",
					     [7] = "boottime",
					     [11] = "tai" };
	u32 version __attribute__((unused)) = cursor__u32(&printer->payload);
	u32 clock = cursor__u32(&printer->payload);
	u64 wall = cursor__u64(&printer->payload);
	u64 reading = cursor__u64(&printer->payload);
	const char *name = clock < ARRAY_SIZE(names) && names[clock] ? names[clock] :
			   clock == DEFAULT_EVENT_CLOCK		     ? "default" :
								       "(not found)";
	time_t seconds = (time_t)(wall / NSEC_PER_SEC);
	u64 microseconds = wall % NSEC_PER_SEC / NSEC_PER_USEC;
	char date[64] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(date, sizeof(date), "%F %T", &local);
	strbuf__addf(printer->out, "# clockid: %s (%u)\n", name, clock);
	strbuf__addf(printer->out,
		     "# reference time: %s.%06llu = %llu.%06llu (TOD) = %llu.%09llu (%s)\n", date,
		     microseconds, wall / NSEC_PER_SEC, microseconds, reading / NSEC_PER_SEC,
		     reading % NSEC_PER_SEC, name);
}

static void print_hybrid_topology(struct header_printer *printer)
{
	strbuf__add_str(printer->out, "# hybrid cpu system:\n");
	for (u64 left = cursor__u32(&printer->payload); has_more(printer, &left);) {
		const char *pmu = next_string(printer);

		strbuf__addf(printer->out, "# %s cpu list : %s\n", pmu, next_string(printer));
	}
}

static const struct feature_text {
	const char *label;  /* of a feature that is one string */
	const char *fields; /* of one that is a mere flag, or numbers */
	void (*print)(struct header_printer *printer);
	void (*print_bpf)(struct strbuf *out, const struct feature_set *features);
	bool only_in_full;
} feature_texts[FEATURE_FIRST_AFTER_6_1] = {
	[FEATURE_HOSTNAME] = { .label = "hostname" },
	[FEATURE_OSRELEASE] = { .label = "os release" },
	[FEATURE_VERSION] = { .label = "perf version" },
	[FEATURE_ARCH] = { .label = "arch" },
	[FEATURE_NRCPUS] = { .print = print_nr_cpus },
	[FEATURE_CPUDESC] = { .label = "cpudesc" },
	[FEATURE_CPUID] = { .label = "cpuid" },
	[FEATURE_TOTAL_MEM] = { .fields = "# total memory : %llu kB\n" },
	[FEATURE_CMDLINE] = { .print = print_command_line },
	[FEATURE_EVENT_DESC] = { .print = print_events },
	[FEATURE_CPU_TOPOLOGY] = { .print = print_cpu_topology, .only_in_full = true },
	[FEATURE_NUMA_TOPOLOGY] = { .print = print_numa_topology, .only_in_full = true },
	[FEATURE_BRANCH_STACK] = { .fields = "# contains samples with branch stack\n" },
	[FEATURE_PMU_MAPPINGS] = { .print = print_pmu_mappings },
	[FEATURE_GROUP_DESC] = { .print = print_groups },
	[FEATURE_AUXTRACE] = { .fields = "# contains AUX area data (e.g. instruction trace)\n" },
	[FEATURE_STAT] = { .fields = "# contains stat data\n" },
	[FEATURE_CACHE] = { .print = print_caches, .only_in_full = true },
	[FEATURE_SAMPLE_TIME] = { .print = print_sample_times },
	[FEATURE_MEM_TOPOLOGY] = { .print = print_memory_topology, .only_in_full = true },
	[FEATURE_CLOCKID] = { .print = print_clock_resolution },
	[FEATURE_DIR_FORMAT] = { .fields = "# directory data version : %llu\n" },
	[FEATURE_BPF_PROG_INFO] = { .print_bpf = header_text__bpf_programs },
	[FEATURE_BPF_BTF] = { .print_bpf = header_text__bpf_types },
	[FEATURE_COMPRESSED] = { .print = print_compression },
	[FEATURE_CPU_PMU_CAPS] = { .print = print_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { .print = print_clock_data },
	[FEATURE_HYBRID_TOPOLOGY] = { .print = print_hybrid_topology, .only_in_full = true },
	[FEATURE_PMU_CAPS] = { .print = print_pmu_capabilities },
};

static void print_feature(struct header_printer *printer, unsigned int feature, bool in_full)
{
	const struct feature_text *text = &feature_texts[feature];

	printer->payload = features__cursor(&printer->recording->features, feature);
	if (text->only_in_full && !in_full)
		strbuf__addf(printer->out, "# %s info available, use -I to display\n",
			     feature__name(feature));
	else if (text->label)
		strbuf__addf(printer->out, "# %s : %s\n", text->label, next_string(printer));
	else if (text->fields)
		fields_text(printer->out, &printer->payload, text->fields);
	else if (text->print_bpf)
		text->print_bpf(printer->out, &printer->recording->features);
	else if (text->print)
		text->print(printer);
}

void header_text__print(struct strbuf *out, const struct reader *reader, bool in_full)
{
	const struct recording *recording = &reader->recording;
	const struct file_section *data = &recording->data;
	struct header_printer printer = { .out = out, .recording = recording };
	char date[32] = "\n";

	ctime_r(&reader->status.st_mtime, date);
	strbuf__addf(out, "# ========\n# captured on    : %s# header version : %u\n", date,
		     recording->version);
	strbuf__addf(out,
		     "# data offset    : %llu\n# data size      : %llu\n# feat offset    : %llu\n",
		     data->offset, data->size, data->offset + data->size);
	/* In pipe mode the features are records, which come after the header. */
	if (recording->is_pipe)
		strbuf__add_str(out, "# ========\n#\n");
	for (unsigned int feature = 1; feature < FEATURE_FIRST_AFTER_6_1; feature++) {
		if (recording->features.present[feature])
			print_feature(&printer, feature, in_full);
	}
	arena__free(&printer.strings);
	if (recording->is_pipe)
		return;
	strbuf__add_str(out, "# missing features: ");
	for (unsigned int feature = 1; feature < FEATURE_FIRST_AFTER_6_1; feature++) {
		if (!recording->features.present[feature])
			strbuf__addf(out, "%s ", feature__name(feature));
	}
	strbuf__add_str(out, "\n# ========\n#\n");
}

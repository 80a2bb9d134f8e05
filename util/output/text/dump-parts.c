#include "output/text/dump-parts.h"

#include "arch/isa.h"
#include "base/text.h"
#include "format/data/count-records.h"
#include "output/text/record-text.h"

#define THREAD_NAME_SIZE 16

static void add_chain_entry(struct strbuf *out, u64 index, u64 address)
{
	strbuf__addf(out, "..... %2llu: %016llx\n", index, address);
}

/* There is at least one. */
static void add_lbr_calls(struct strbuf *out, u64 index, const struct sample_details *details)
{
	add_chain_entry(out, index++, details->branches[0].to);
	for (u64 i = 0; i < details->nr_branches; i++)
		add_chain_entry(out, index++, details->branches[i].from);
}

static void add_chains(struct strbuf *out, const struct sample *sample, bool with_lbr)
{
	const struct sample_details *details = sample->details;
	u64 kernel_length = 0;

	while (kernel_length < sample->callchain_length &&
	       sample->callchain[kernel_length] != PERF_CONTEXT_USER)
		kernel_length++;
	if (with_lbr && details->nr_branches && kernel_length < sample->callchain_length) {
		strbuf__addf(out, "... LBR call chain: nr:%llu\n",
			     kernel_length + details->nr_branches + 2);
		for (u64 i = 0; i <= kernel_length; i++)
			add_chain_entry(out, i, sample->callchain[i]);
		add_lbr_calls(out, kernel_length + 1, details);
	}
	strbuf__addf(out, "... FP chain: nr:%llu\n", sample->callchain_length);
	for (u64 i = 0; i < sample->callchain_length; i++)
		add_chain_entry(out, i, sample->callchain[i]);
}

static void add_branches(struct strbuf *out, const struct sample_details *details)
{
	strbuf__addf(out, "... branch stack: nr:%llu\n", details->nr_branches);
	for (u64 i = 0; i < details->nr_branches; i++) {
		const struct branch_entry *branch = &details->branches[i];

		strbuf__addf(out, "..... %2llu: %016llx -> %016llx %u cycles %c%c%c%c %x %s\n", i,
			     branch->from, branch->to, branch__cycles(branch),
			     branch->flags & BRANCH_MISPREDICTED ? 'M' : ' ',
			     branch->flags & BRANCH_PREDICTED ? 'P' : ' ',
			     branch->flags & BRANCH_ABORTED ? 'A' : ' ',
			     branch->flags & BRANCH_IN_TRANSACTION ? 'T' : ' ',
			     (u32)(branch->flags >> 33), branch_type_name(branch));
	}
}

static void add_registers(struct strbuf *out, const char *kind, const char *architecture,
			  const struct sampled_registers *registers)
{
	u64 value;

	if (!registers->values)
		return;
	strbuf__addf(out, "... %s regs: mask 0x%llx ABI %s\n", kind, registers->mask,
		     registers->abi == PERF_SAMPLE_REGS_ABI_32 ? "32-bit" : "64-bit");
	for (unsigned int number = 0; number < 64; number++) {
		if (sampled_registers__get(registers, number, &value))
			strbuf__addf(out, ".... %-5s 0x%016llx\n",
				     sampled_register_name(architecture, number), value);
	}
}

static void add_counts(struct strbuf *out, const struct evsel *evsel, const struct sample *sample)
{
	const struct sample_details *details = sample->details;
	u64 format = evsel->attr.read_format;

	strbuf__add_str(out, "... sample_read:\n");
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		strbuf__addf(out, "...... time enabled %016llx\n", details->time_enabled);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		strbuf__addf(out, "...... time running %016llx\n", details->time_running);
	if (format & PERF_FORMAT_GROUP)
		strbuf__addf(out, ".... group nr %llu\n", details->nr_counts);
	for (u64 i = 0; i < details->nr_counts; i++) {
		struct counter_reading reading = sample__count(&evsel->layout, sample, i);

		strbuf__addf(out, "..... id %016llx, value %016llx", reading.id, reading.value);
		if (format & PERF_FORMAT_LOST)
			strbuf__addf(out, ", lost %llu", reading.lost);
		strbuf__add_char(out, '\n');
	}
}

static void add_page_size(struct strbuf *out, const char *kind, u64 size)
{
	strbuf__addf(out, " .. %s page size: ", kind);
	page_size_text(out, size);
	strbuf__add_char(out, '\n');
}

static void add_memory_details(struct strbuf *out, u64 type, const struct sample_details *details)
{
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		strbuf__addf(out, "... weight: %llu,0x%x,0x%x\n", details->weight,
			     details->instruction_latency, details->pipeline_cycles);
	else if (type & PERF_SAMPLE_WEIGHT)
		strbuf__addf(out, "... weight: %llu\n", details->weight);
	if (type & PERF_SAMPLE_DATA_SRC)
		strbuf__addf(out, " . data_src: 0x%llx\n", details->data_source);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		strbuf__addf(out, " .. phys_addr: 0x%llx\n", details->physical_address);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		add_page_size(out, "data", details->data_page_size);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		add_page_size(out, "code", details->code_page_size);
	if (type & PERF_SAMPLE_TRANSACTION)
		strbuf__addf(out, "... transaction: %llx\n", details->transaction);
}

void dump_parts__sample(struct strbuf *out, const struct session *session,
			const struct session_event *event)
{
	const char *architecture = features__string(session->features, FEATURE_ARCH);
	const struct evsel *evsel = event->evsel;
	bool with_lbr = evsel->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	const struct sample_details *details = event->sample.details;
	u64 type = evsel->attr.sample_type;
	struct sample sample = event->sample;
	struct sample_details unused;
	struct sample stored;

	/* With leader sampling, the session has put the count's increase in the period. */
	if (type & PERF_SAMPLE_READ &&
	    sample__decode(&evsel->layout, event->record, &stored, &unused))
		sample.period = stored.period;
	strbuf__addf(out, "(IP, 0x%x): %d/%d: %#llx period: %llu addr: %#llx\n",
		     event->record->misc, sample.pid, sample.tid, sample.ip, sample.period,
		     sample.addr);
	if (sample.callchain)
		add_chains(out, &sample, with_lbr);
	if (type & PERF_SAMPLE_BRANCH_STACK && with_lbr)
		strbuf__addf(out, "... branch callstack: nr:%llu\n", details->nr_branches + 1);
	else if (type & PERF_SAMPLE_BRANCH_STACK)
		add_branches(out, details);
	if (type & PERF_SAMPLE_BRANCH_STACK && with_lbr && details->nr_branches)
		add_lbr_calls(out, 0, details);
	add_registers(out, "user", architecture, &details->user_regs);
	add_registers(out, "intr", architecture, &details->intr_regs);
	if (type & PERF_SAMPLE_STACK_USER) {
		const char *stack = details->user_stack;

		strbuf__addf(out, "... ustack: size %llu, offset 0x%zx\n", details->user_stack_size,
			     stack ? (size_t)(stack - (const char *)event->record) - sizeof(u64) :
				     0);
	}
	add_memory_details(out, type, details);
	if (type & PERF_SAMPLE_READ)
		add_counts(out, evsel, &sample);
}

void dump_parts__location(struct strbuf *out, const struct session_event *event)
{
	const struct dso *dso = frame__dso(session_event__frame(event, session_event__leaf(event)));
	bool in_hypervisor = event->sample.cpumode == PERF_RECORD_MISC_HYPERVISOR;
	const char *no_dso = in_hypervisor ? "[hypervisor]" : "<not found>";

	strbuf__addf(out, " ... thread: %s:%d\n ...... dso: %s\n", event->thread->name,
		     event->thread->tid, dso ? dso->long_name : no_dso);
}

static void add_id_index(struct strbuf *out, struct cursor *body)
{
	u64 count = cursor__u64(body);

	strbuf__addf(out, " nr: %llu\n", count);
	for (; count && cursor__left(body); count--)
		fields_text(out, body, " ... id: %llu  idx: %llu  cpu: %lld  tid: %lld\n");
}

static void add_thread_map(struct strbuf *out, struct cursor *body)
{
	u64 count = cursor__u64(body);

	strbuf__addf(out, " nr: %llu thread%s: ", count, count > 1 ? "s" : "");
	for (u64 i = 0; i < count && cursor__left(body); i++) {
		strbuf__addf(out, "%s%d", i ? ", " : "", (s32)cursor__u64(body));
		cursor__take(body, THREAD_NAME_SIZE);
	}
	strbuf__add_char(out, '\n');
}

static void add_cpu_map(struct strbuf *out, struct cursor *body)
{
	autovec int_vec cpus = { 0 };

	cpu_map__read(body, &cpus);
	cpu_list_text(out, &cpus);
	strbuf__add_char(out, '\n');
}

static void add_event_update(struct strbuf *out, struct cursor *body)
{
	u64 kind = cursor__u64(body);

	strbuf__addf(out, "\n... id:    %llu\n... ", cursor__u64(body));
	if (kind == UPDATE_UNIT || kind == UPDATE_NAME) {
		const char *text = cursor__cstring(body);

		strbuf__add_str(out, kind == UPDATE_UNIT ? "unit:  " : "name:  ");
		text_add_printable(out, text, strlen(text));
		strbuf__add_char(out, '\n');
	} else if (kind == UPDATE_SCALE) {
		union {
			u64 bits;
			double value;
		} scale = { cursor__u64(body) };

		strbuf__addf(out, "scale: %f\n", scale.value);
	} else if (kind == UPDATE_CPUS) {
		add_cpu_map(out, body);
	} else {
		strbuf__add_str(out, "unknown type\n");
	}
}

static void add_time_conversion(struct strbuf *out, struct cursor *body)
{
	fields_text(out, body,
		    "\n... Time Shift      %llu\n... Time Muliplier  %llu\n"
		    "... Time Zero       %llu\n");
	if (cursor__left(body))
		fields_text(out, body,
			    "... Time Cycles     %llu\n... Time Mask       %#llx\n"
			    "... Cap Time Zero   %hhu\n... Cap Time Short  %hhu\n");
}

static const struct record_part {
	const char *fields;
	void (*add_rest)(struct strbuf *out, struct cursor *body);
	/* Upstream marks the records that the command at hand makes no use of. */
	enum {
		UNUSED,
		USED_BY_SCRIPT,
		USED
	} use;
} record_parts[RECORD_TYPE_LIMIT] = {
	[PERF_RECORD_THROTTLE] = { .use = USED_BY_SCRIPT },
	[PERF_RECORD_UNTHROTTLE] = { .use = USED_BY_SCRIPT },
	[RECORD_ATTR] = { .use = USED },
	[RECORD_TRACING_DATA] = { .use = USED },
	[RECORD_BUILD_ID] = { .use = USED },
	[RECORD_FEATURE] = { .use = USED },
	[RECORD_ID_INDEX] = { NULL, add_id_index, USED },
	[RECORD_EVENT_UPDATE] = { NULL, add_event_update, USED },
	[RECORD_AUXTRACE_INFO] = { " type: %u\n", NULL, USED },
	[RECORD_AUXTRACE] = { " size: %#llx  offset: %#llx  ref: %#llx"
			      "  idx: %u  tid: %d  cpu: %d\n",
			      NULL, USED },
	[RECORD_THREAD_MAP] = { NULL, add_thread_map, USED_BY_SCRIPT },
	[RECORD_CPU_MAP] = { ": ", add_cpu_map, USED_BY_SCRIPT },
	[RECORD_TIME_CONV] = { NULL, add_time_conversion, UNUSED },
};

void dump_parts__other_record(struct strbuf *out, const struct record_header *record,
			      bool in_script)
{
	const struct record_part *part =
		&record_parts[record->type < RECORD_TYPE_LIMIT ? record->type : 0];
	struct cursor body = record__body(record);

	fields_text(out, &body, part->fields ?: "");
	if (part->add_rest)
		part->add_rest(out, &body);
	if (part->use == UNUSED || (part->use == USED_BY_SCRIPT && !in_script))
		strbuf__add_str(out, ": unhandled!\n");
}

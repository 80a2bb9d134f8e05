#include "format/abi/attr.h"

void attr__store(const struct perf_event_attr *attr, struct strbuf *out)
{
	struct perf_event_attr stored = *attr;

	stored.size = ATTR_SIZE;
	strbuf__add(out, &stored, ATTR_SIZE);
}

struct named_bit {
	u64 bit;
	const char *name; /* NULL ends a list */
};

// clang-format off
#define SAMPLE(name) { PERF_SAMPLE_##name, #name }
#define FORMAT(name) { PERF_FORMAT_##name, #name }
#define BRANCH(name) { PERF_SAMPLE_BRANCH_##name, #name }
// clang-format on

/* In upstream's order, which is not that of the bits. */
static const struct named_bit sample_type_names[] = {
	SAMPLE(IP),
	SAMPLE(TID),
	SAMPLE(TIME),
	SAMPLE(ADDR),
	SAMPLE(READ),
	SAMPLE(CALLCHAIN),
	SAMPLE(ID),
	SAMPLE(CPU),
	SAMPLE(PERIOD),
	SAMPLE(STREAM_ID),
	SAMPLE(RAW),
	SAMPLE(BRANCH_STACK),
	SAMPLE(REGS_USER),
	SAMPLE(STACK_USER),
	SAMPLE(IDENTIFIER),
	SAMPLE(REGS_INTR),
	SAMPLE(DATA_SRC),
	SAMPLE(WEIGHT),
	SAMPLE(PHYS_ADDR),
	SAMPLE(AUX),
	SAMPLE(CGROUP),
	SAMPLE(DATA_PAGE_SIZE),
	SAMPLE(CODE_PAGE_SIZE),
	SAMPLE(WEIGHT_STRUCT),
	SAMPLE(TRANSACTION),
	{ 0 },
};
static const struct named_bit read_format_names[] = {
	FORMAT(TOTAL_TIME_ENABLED),
	FORMAT(TOTAL_TIME_RUNNING),
	FORMAT(ID),
	FORMAT(GROUP),
	FORMAT(LOST),
	{ 0 },
};
static const struct named_bit branch_type_names[] = {
	BRANCH(USER),	   BRANCH(KERNEL),    BRANCH(HV),
	BRANCH(ANY),	   BRANCH(ANY_CALL),  BRANCH(ANY_RETURN),
	BRANCH(IND_CALL),  BRANCH(ABORT_TX),  BRANCH(IN_TX),
	BRANCH(NO_TX),	   BRANCH(COND),      BRANCH(CALL_STACK),
	BRANCH(IND_JUMP),  BRANCH(CALL),      BRANCH(NO_FLAGS),
	BRANCH(NO_CYCLES), BRANCH(TYPE_SAVE), BRANCH(HW_INDEX),
	BRANCH(PRIV_SAVE), BRANCH(COUNTERS),  { 0 }
};

struct described_field {
	const char *name;
	u64 value;
	const char *format; /* or NULL with @bit_names */
	const struct named_bit *bit_names;
};

static void format_field(const struct described_field *field, struct strbuf *text)
{
	strbuf__clear(text);
	if (field->format)
		strbuf__addf(text, field->format, field->value);
	for (const struct named_bit *named = field->bit_names; named && named->name; named++) {
		if (field->value & named->bit)
			strbuf__addf(text, "%s%s", text->len ? "|" : "", named->name);
	}
}

// clang-format off
#define DECIMAL(field) { #field, attr->field, "%llu", NULL }
#define HEX(field) { #field, attr->field, "%#llx", NULL }
#define BITS(field, names) { #field, attr->field, NULL, names }
// clang-format on

void attr__describe(const struct perf_event_attr *attr,
		    void (*visit)(void *context, const char *name, const char *value),
		    void *context)
{
	const struct described_field fields[] = {
		DECIMAL(type),
		DECIMAL(size),
		HEX(config),
		{ "{ sample_period, sample_freq }", attr->sample_period, "%llu", NULL },
		BITS(sample_type, sample_type_names),
		BITS(read_format, read_format_names),
		DECIMAL(disabled),
		DECIMAL(inherit),
		DECIMAL(pinned),
		DECIMAL(exclusive),
		DECIMAL(exclude_user),
		DECIMAL(exclude_kernel),
		DECIMAL(exclude_hv),
		DECIMAL(exclude_idle),
		DECIMAL(mmap),
		DECIMAL(comm),
		DECIMAL(freq),
		DECIMAL(inherit_stat),
		DECIMAL(enable_on_exec),
		DECIMAL(task),
		DECIMAL(watermark),
		DECIMAL(precise_ip),
		DECIMAL(mmap_data),
		DECIMAL(sample_id_all),
		DECIMAL(exclude_host),
		DECIMAL(exclude_guest),
		DECIMAL(exclude_callchain_kernel),
		DECIMAL(exclude_callchain_user),
		DECIMAL(mmap2),
		DECIMAL(comm_exec),
		DECIMAL(use_clockid),
		DECIMAL(context_switch),
		DECIMAL(write_backward),
		DECIMAL(namespaces),
		DECIMAL(ksymbol),
		DECIMAL(bpf_event),
		DECIMAL(aux_output),
		DECIMAL(cgroup),
		DECIMAL(text_poke),
		DECIMAL(build_id),
		DECIMAL(inherit_thread),
		DECIMAL(remove_on_exec),
		DECIMAL(sigtrap),
		DECIMAL(defer_callchain),
		DECIMAL(defer_output),
		{ "{ wakeup_events, wakeup_watermark }", attr->wakeup_events, "%llu", NULL },
		DECIMAL(bp_type),
		{ "{ bp_addr, config1 }", attr->config1, "%#llx", NULL },
		{ "{ bp_len, config2 }", attr->config2, "%#llx", NULL },
		BITS(branch_sample_type, branch_type_names),
		HEX(sample_regs_user),
		DECIMAL(sample_stack_user),
		{ "clockid", (u64)attr->clockid, "%lld", NULL },
		HEX(sample_regs_intr),
		DECIMAL(aux_watermark),
		DECIMAL(sample_max_stack),
		DECIMAL(aux_sample_size),
		DECIMAL(sig_data),
	};
	STRBUF(text);

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!fields[i].value)
			continue;
		format_field(&fields[i], &text);
		visit(context, fields[i].name, strbuf__str(&text));
	}
}

#include "format/abi/attr.h"

#include "format/abi/byte-order.h"

#define FLAGS_OFFSET (offsetof(struct perf_event_attr, read_format) + sizeof(u64))

/* The width of each field, in order; 0 stands for the word of flags. */
static const u8 field_widths[] = { 4, 4, 8, 8, 8, 8, 0, 4, 4, 8, 8, 8,
				   8, 4, 4, 8, 4, 2, 2, 4, 4, 8, 8 };

static void swap_attr(u8 *bytes)
{
	/* Every flag is one bit wide but precise_ip. */
	static const u8 flag_widths[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2 };
	u64 flags = swap_bitfields(load_u64(bytes + FLAGS_OFFSET), flag_widths,
				   ARRAY_SIZE(flag_widths));

	memcpy(bytes + FLAGS_OFFSET, &flags, sizeof(flags));
	for (size_t i = 0; i < ARRAY_SIZE(field_widths); i++) {
		swap_bytes(bytes, field_widths[i]);
		bytes += field_widths[i] ? field_widths[i] : sizeof(flags);
	}
}

void attr__load(struct perf_event_attr *attr, const void *bytes, size_t size, bool swap)
{
	memset(attr, 0, sizeof(*attr));
	memcpy(attr, bytes, MIN(size, sizeof(*attr)));
	if (swap)
		swap_attr((u8 *)attr);
}

void attr__store(const struct perf_event_attr *attr, struct strbuf *out)
{
	struct perf_event_attr stored = *attr;

	stored.size = ATTR_SIZE;
	strbuf__add(out, &stored, ATTR_SIZE);
}

static const char *const sample_type_names[] = {
	"IP",
	"TID",
	"TIME",
	"ADDR",
	"READ",
	"CALLCHAIN",
	"ID",
	"CPU",
	"PERIOD",
	"STREAM_ID",
	"RAW",
	"BRANCH_STACK",
	"REGS_USER",
	"STACK_USER",
	"WEIGHT",
	"DATA_SRC",
	"IDENTIFIER",
	"TRANSACTION",
	"REGS_INTR",
	"PHYS_ADDR",
	"AUX",
	"CGROUP",
	"DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE",
	"WEIGHT_STRUCT",
	NULL,
};

/* Upstream does not list the sample fields in the order of their bits. */
static const u8 sample_type_order[] = { 0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10, 11, 12,
					13, 16, 18, 15, 14, 19, 20, 21, 22, 23, 24, 17 };

static const char *const read_format_names[] = {
	"TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP", "LOST", NULL,
};

static const char *const branch_type_names[] = {
	"USER",	    "KERNEL",	 "HV",	      "ANY",	  "ANY_CALL",	"ANY_RETURN", "IND_CALL",
	"ABORT_TX", "IN_TX",	 "NO_TX",     "COND",	  "CALL_STACK", "IND_JUMP",   "CALL",
	"NO_FLAGS", "NO_CYCLES", "TYPE_SAVE", "HW_INDEX", "PRIV_SAVE",	"COUNTERS",   NULL,
};

struct described_field {
	const char *name;
	u64 value;
	const char *format; /* or NULL with @bit_names */
	const char *const *bit_names;
};

static void format_field(const struct described_field *field, struct strbuf *text)
{
	strbuf__clear(text);
	if (field->format)
		strbuf__addf(text, field->format, field->value);
	for (size_t i = 0; field->bit_names && field->bit_names[i]; i++) {
		size_t bit = field->bit_names == sample_type_names ? sample_type_order[i] : i;

		if (field->value >> bit & 1)
			strbuf__addf(text, "%s%s", text->len ? "|" : "", field->bit_names[bit]);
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

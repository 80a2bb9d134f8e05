#include "output/text/script-text.h"

#include <time.h>

#include "arch/isa.h"
#include "format/abi/vm-state.h"
#include "format/data/data-source.h"
#include "format/data/tracepoint-text.h"
#include "output/text/record-text.h"

#define COMM_WIDTH 16
#define ID_WIDTH 5
#define CPU_WIDTH 3
#define MISC_WIDTH 6
#define SECONDS_WIDTH 5
#define PERIOD_WIDTH 10
#define WORD_WIDTH 16
#define REGISTER_WIDTH 5
#define FLAGS_WIDTH 24

#define FIELDS_BEFORE_CODE                                                          \
	(FIELD_VMSTATE | FIELD_TRACE | FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | \
	 FIELD_INS_LAT | FIELD_FLAGS | FIELD_CGROUP)
#define FIELDS_AFTER_CODE                                                                          \
	(FIELD_IREGS | FIELD_UREGS | FIELDS_OF_BRANCHES | FIELD_PHYS_ADDR | FIELD_DATA_PAGE_SIZE | \
	 FIELD_CODE_PAGE_SIZE | FIELD_INSN | FIELD_INSNLEN)

static void add_ids(struct strbuf *out, u64 fields, const struct sample *sample)
{
	strbuf__add_signed(out, fields & FIELD_PID ? sample->pid : sample->tid, ID_WIDTH);
	if (fields & FIELD_PID && fields & FIELD_TID) {
		size_t start = out->len + 1;

		strbuf__add_char(out, '/');
		strbuf__add_signed(out, sample->tid, 0);
		strbuf__pad(out, start, ID_WIDTH);
	}
	strbuf__add_char(out, ' ');
}

static void add_misc(struct strbuf *out, const struct record_header *record)
{
	static const char *const modes[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
		"", "K", "U", "H", "G", "g", "", "",
	};
	/* One bit has a meaning for each type of record. */
	bool is_marked = record->misc & PERF_RECORD_MISC_MMAP_DATA;
	size_t start = out->len;

	strbuf__add_str(out, modes[record__cpumode(record)]);
	if (is_marked && (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2))
		strbuf__add_char(out, 'M');
	if (is_marked && record->type == PERF_RECORD_COMM)
		strbuf__add_char(out, 'E');
	if (is_marked &&
	    (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE))
		strbuf__add_str(out,
				record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S");
	strbuf__pad(out, start, MISC_WIDTH);
}

static void add_fraction(struct strbuf *out, u64 time, bool nanoseconds)
{
	u64 fraction = time % NSEC_PER_SEC;

	strbuf__add_char(out, '.');
	if (nanoseconds)
		strbuf__add_decimal(out, fraction, 9, '0');
	else
		strbuf__add_decimal(out, fraction / NSEC_PER_USEC, 6, '0');
}

static void add_time_of_day(struct strbuf *out, u64 time, bool nanoseconds)
{
	time_t seconds = (time_t)(time / NSEC_PER_SEC);
	char date[64] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(date, sizeof(date), "%F %T", &local);
	strbuf__add_str(out, date);
	add_fraction(out, time, nanoseconds);
	strbuf__add_char(out, ' ');
}

void script_text__heading(struct script_printer *printer, const struct event_plan *plan,
			  const struct session_event *event)
{
	bool nanoseconds = printer->options->nanoseconds;
	const struct sample *sample = &event->sample;
	struct strbuf *out = printer->text;
	u64 fields = plan->fields;

	if (fields & FIELD_COMM) {
		const char *comm = event->thread->name;

		/* Readers of stacks know a sample's first line by its start in the first column. */
		strbuf__add_right(out, comm, strlen(comm), plan->has_stack ? 0 : COMM_WIDTH);
		strbuf__add_char(out, ' ');
	}
	if (fields & (FIELD_PID | FIELD_TID))
		add_ids(out, fields, sample);
	if (fields & FIELD_CPU) {
		strbuf__add_char(out, '[');
		if (likely(sample->cpu >= 0))
			strbuf__add_decimal(out, (u64)sample->cpu, CPU_WIDTH, '0');
		else
			strbuf__add_str(out, "-01");
		strbuf__add_str(out, "] ");
	}
	if (fields & FIELD_MISC)
		add_misc(out, event->record);
	if (fields & FIELD_TOD)
		add_time_of_day(out, wall_clock__since_epoch(&printer->wall_clock, sample->time),
				nanoseconds);
	if (fields & FIELD_TIME) {
		bool is_negative;
		u64 time = script__time(printer, sample->time, &is_negative);

		if (unlikely(is_negative))
			strbuf__add_right(out, "-", 1, SECONDS_WIDTH - 1);
		strbuf__add_decimal(out, time / NSEC_PER_SEC, is_negative ? 0 : SECONDS_WIDTH, ' ');
		add_fraction(out, time, nanoseconds);
		strbuf__add_str(out, ": ");
	}
}

static void add_data_source(struct script_printer *printer, u64 source)
{
	struct strbuf *out = printer->text;
	size_t start = out->len;

	strbuf__add_hex(out, source, WORD_WIDTH, ' ');
	strbuf__add_char(out, ' ');
	data_source__describe(out, source);
	printer->data_source_width = MAX(printer->data_source_width, out->len - start);
	strbuf__pad(out, start, printer->data_source_width);
}

static void add_fields_before_code(struct script_printer *printer, const struct event_plan *plan,
				   const struct session_event *event)
{
	const struct sample_details *details = event->sample.details;
	struct strbuf *out = printer->text;
	u64 fields = plan->fields;

	if (fields & FIELD_VMSTATE) {
		const char *state = vm_state__name(sample__vm_state(&event->sample));

		strbuf__add_right(out, state, strlen(state), VM_STATE_WIDTH);
	}
	/* Only the branches of a decoded hardware trace have flags. */
	if (fields & FIELD_FLAGS)
		strbuf__fill(out, ' ', FLAGS_WIDTH);
	if (fields & FIELD_TRACE)
		tracepoint__format(out, event->evsel, details->raw, details->raw_size);
	if (fields & FIELD_ADDR && plan->data)
		frame_style__add(plan->data, out,
				 session_event__data_frame(event, event->sample.addr));
	else if (fields & FIELD_ADDR)
		strbuf__add_hex(out, event->sample.addr, WORD_WIDTH, ' ');
	if (fields & FIELD_DATA_SRC)
		add_data_source(printer, details->data_source);
	if (fields & FIELD_WEIGHT)
		strbuf__add_decimal(out, details->weight, WORD_WIDTH, ' ');
	if (fields & FIELD_INS_LAT)
		strbuf__add_decimal(out, details->instruction_latency, WORD_WIDTH, ' ');
	if (fields & FIELD_CGROUP)
		strbuf__addf(out, " %s",
			     machine__cgroup_name(&printer->session->machine, details->cgroup) ?:
				     "unknown");
}

/* As a frame, so that the tools that fold stacks keep it. */
static void add_state_frame(struct strbuf *out, u64 fields, enum run_state state)
{
	if (fields & FIELD_SYM)
		strbuf__addf(out, "\t%*x [%s]%s\n", WORD_WIDTH, 0, run_state__frame_name(state),
			     fields & FIELD_DSO ? " ([unknown])" : "");
}

static void add_cookie_frame(struct strbuf *out, u64 fields, const struct sample *sample)
{
	strbuf__addf(out, "\t%*llx%s%s\n", WORD_WIDTH,
		     (u64)sample->callchain[sample->callchain_length - 1],
		     fields & FIELD_SYM ? " (cookie)" : "",
		     fields & FIELD_DSO ? " ([unknown])" : "");
}

static void add_code(struct script_printer *printer, const struct event_plan *plan,
		     const struct session_event *event)
{
	struct strbuf *out = printer->text;
	size_t depth = 0;
	const frame_id *frames = script__stack(printer, plan, event, &depth);
	const struct sample *sample = &event->sample;

	if (!frames) {
		frame_style__add(plan->alone, out, session_event__leaf(event));
		return;
	}
	strbuf__add_char(out, '\n');
	if (unlikely(event->state != STATE_RUNNING))
		add_state_frame(out, plan->fields, event->state);
	for (size_t i = 0; i < depth; i++)
		frame_style__add(plan->in_stack, out, frames[i]);
	if (unlikely(printer->options->show.deferred_chain && sample__is_deferred(sample)))
		add_cookie_frame(out, plan->fields, sample);
}

void script_text__registers(struct strbuf *out, const char *architecture,
			    const struct sampled_registers *registers)
{
	const unaligned_u64 *value = registers->values;

	for (u64 left = registers->mask; left; left &= left - 1) {
		const char *name =
			sampled_register_name(architecture, (unsigned int)__builtin_ctzll(left));

		strbuf__add_right(out, name, strlen(name), REGISTER_WIDTH);
		strbuf__add_str(out, ":0x");
		strbuf__add_hex(out, *value++, 0, ' ');
		strbuf__add_char(out, ' ');
	}
}

static void add_registers(struct strbuf *out, const char *architecture,
			  const struct sampled_registers *registers)
{
	if (!registers->values)
		return;
	strbuf__add_str(out, " ABI:");
	strbuf__add_decimal(out, registers->abi, 0, ' ');
	strbuf__add_char(out, ' ');
	script_text__registers(out, architecture, registers);
}

static void add_branch_flags(struct strbuf *out, const struct branch_entry *branch)
{
	char flags[] = "/-/-/-/";

	if (branch->flags & (BRANCH_PREDICTED | BRANCH_MISPREDICTED))
		flags[1] = branch->flags & BRANCH_PREDICTED ? 'P' : 'M';
	if (branch->flags & BRANCH_IN_TRANSACTION)
		flags[3] = 'X';
	if (branch->flags & BRANCH_ABORTED)
		flags[5] = 'A';
	strbuf__add(out, flags, sizeof(flags) - 1);
	strbuf__add_decimal(out, branch__cycles(branch), 0, ' ');
	strbuf__add_char(out, '/');
	strbuf__add_str(out, branch_type_name(branch));
	strbuf__add_char(out, ' ');
}

static void add_branches(struct script_printer *printer, const struct event_plan *plan,
			 const struct session_event *event)
{
	const struct sample_details *details = event->sample.details;
	struct strbuf *out = printer->text;

	for (u64 i = 0; i < details->nr_branches; i++) {
		const struct branch_entry *branch = &details->branches[i];

		if (!(plan->branch->fields & FIELD_BRSTACKSYM))
			strbuf__add_char(out, ' ');
		frame_style__add(plan->branch, out,
				 session_event__frame_anywhere(event, branch->from));
		strbuf__add_char(out, '/');
		frame_style__add(plan->branch, out,
				 session_event__frame_anywhere(event, branch->to));
		add_branch_flags(out, branch);
	}
}

static void add_fields_after_code(struct script_printer *printer, const struct event_plan *plan,
				  const struct session_event *event)
{
	const struct sample_details *details = event->sample.details;
	struct strbuf *out = printer->text;
	u64 fields = plan->fields;

	if (fields & FIELD_IREGS)
		add_registers(out, printer->architecture, &details->intr_regs);
	if (fields & FIELD_UREGS)
		add_registers(out, printer->architecture, &details->user_regs);
	if (fields & FIELDS_OF_BRANCHES)
		add_branches(printer, plan, event);
	if (fields & (FIELD_INSN | FIELD_INSNLEN))
		frame_style__add(plan->instruction, out, session_event__leaf(event));
	if (fields & FIELD_PHYS_ADDR)
		strbuf__add_hex(out, details->physical_address, WORD_WIDTH, ' ');
	if (fields & FIELD_DATA_PAGE_SIZE) {
		strbuf__add_char(out, ' ');
		page_size_text(out, details->data_page_size);
	}
	if (fields & FIELD_CODE_PAGE_SIZE) {
		strbuf__add_char(out, ' ');
		page_size_text(out, details->code_page_size);
	}
}

/* A line is shown only when its thread comes to it from another. */
static void add_source_code(struct script_printer *printer, const struct session_event *event)
{
	const struct source_place *place =
		frame__place(session_event__frame(event, session_event__leaf(event)));
	const char *text = script__source_text(printer, place);
	u32 thread = hashmap__add(&printer->latest_source_line, (u32)event->sample.tid, 0,
				  printer->source_lines.len);

	vec_extend_to(&printer->source_lines, thread + 1UL, 0);
	if (!text || text == printer->source_lines.items[thread])
		return;
	printer->source_lines.items[thread] = text;
	strbuf__addf(printer->text, "|%-8u ", place->line);
	while (*text) {
		size_t length = strcspn(text, "\t"), tabs = strspn(text + length, "\t");

		text_add_printable(printer->text, text, length);
		strbuf__fill(printer->text, '\t', tabs);
		text += length + tabs;
	}
	strbuf__add_char(printer->text, '\n');
}

void script_text__deferred_chain(struct script_printer *printer, const struct event_plan *plan,
				 const struct session_event *event)
{
	struct session_event whole = *event;
	autovec u64_vec chain = { 0 };
	struct deferred_chain user;

	if (!record__decode_deferred_chain(event->record, &user))
		return;
	strbuf__addf(printer->text, "DEFERRED CALLCHAIN [cookie: %llx]", user.cookie);
	vec_push(&chain, PERF_CONTEXT_USER);
	vec_append(&chain, user.addresses, user.length);
	whole.recorded_as = event->evsel;
	whole.sample.cpumode = PERF_RECORD_MISC_USER;
	whole.sample.callchain = chain.items;
	whole.sample.callchain_length = chain.len;
	if (plan->has_stack)
		add_code(printer, plan, &whole);
	strbuf__add_char(printer->text, '\n');
}

void script_text__sample(struct script_printer *printer, const struct event_plan *plan,
			 const struct session_event *event)
{
	struct strbuf *out = printer->text;
	u64 fields = plan->fields;

	script_text__heading(printer, plan, event);
	if (fields & FIELD_PERIOD) {
		strbuf__add_decimal(out, event->sample.period, PERIOD_WIDTH, ' ');
		strbuf__add_char(out, ' ');
	}
	if (fields & FIELD_EVENT)
		strbuf__add(out, plan->label.data, plan->label.len);
	if (unlikely(event->state != STATE_RUNNING) && fields & FIELD_EVENT && !plan->has_stack)
		strbuf__addf(out, "[%s] ", run_state__frame_name(event->state));
	if (fields & FIELDS_BEFORE_CODE)
		add_fields_before_code(printer, plan, event);
	if (fields & FIELD_IP)
		add_code(printer, plan, event);
	if (fields & FIELDS_AFTER_CODE)
		add_fields_after_code(printer, plan, event);
	strbuf__add_char(out, '\n');
	if (unlikely(fields & FIELD_SRCCODE))
		add_source_code(printer, event);
}

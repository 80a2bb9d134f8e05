#include "model/session/stack-health.h"

#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/elf-file.h"
#include "model/machine/unwinder.h"

/* The frame pointer check reads unwind tables, so it takes this many samples, evenly spread. */
#define SAMPLES_EXAMINED 1000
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
	enum stack_origin origin;
	u16 kernel_limit;
};

/* Above these is only the C library's start-up code, whose loss tells nobody anything. */
static bool starts_a_thread(const struct symbol *symbol)
{
	static const char *const names[] = { "main",
					     "__libc_start_call_main",
					     "__libc_start_main",
					     "start_thread",
					     "_dl_start",
					     "_dl_start_user",
					     "clone",
					     "clone3",
					     "__clone",
					     "__clone3" };

	for (size_t i = 0; symbol && i < ARRAY_SIZE(names); i++) {
		const char *rest = str_after(symbol->name, names[i]);

		if (rest && (!*rest || *rest == '@'))
			return true;
	}
	return false;
}

/* Also turns @address from the DSO's own into the table's. NULL if either cannot be had. */
static struct cfi_table *table_at(struct machine *machine, struct dso *dso, u64 *address)
{
	struct cfi_table *table = dso ? dso__cfi_table(dso) : NULL;

	return table && dso__link_address(dso, *address, address) ? table : NULL;
}

static bool lacks_frame_pointer(struct machine *machine, frame_id id)
{
	const struct symbol *symbol = machine__symbol(machine, id);
	const struct frame *frame = machine__frame_at(machine, id);
	u64 offset = frame__address(frame) - frame->is_return_address, address = offset;
	struct cfi_table *table = table_at(machine, frame__dso(frame), &address);

	return table &&
	       cfi_table__lacks_frame_pointer(table, address,
					      symbol ? address - (offset - symbol->start) : address,
					      symbol ? address + (symbol->end - offset) : address,
					      !frame->is_return_address);
}

static bool has_caller_in_link_register(struct machine *machine, const struct frame *frame)
{
	u64 address = frame__address(frame);
	struct cfi_table *table = table_at(machine, frame__dso(frame), &address);

	return table && cfi_table__has_caller_in_link_register(table, address);
}

static const struct unwind_rule *rule_at(struct machine *machine, struct dso *dso, u64 address,
					 struct eh_frame_row *row)
{
	struct cfi_table *table = table_at(machine, dso, &address);

	return table ? cfi_table__find(table, address, row) : NULL;
}

/* Whether the unwinder can tell the frame from its instructions. */
static bool is_readable(struct machine *machine, const struct frame *frame, bool is_in_call)
{
	u64 address = frame__address(frame) + is_in_call;
	struct cfi_table *table = table_at(machine, frame__dso(frame), &address);
	struct rule_storage storage;

	return table && cfi_table__read_code(table, address, &storage).rule;
}

static bool returns_from_signal(struct machine *machine, const struct frame *frame)
{
	struct eh_frame_row row;
	const struct unwind_rule *rule =
		frame->map ? rule_at(machine, frame->map->dso, frame__address(frame), &row) : NULL;

	return rule && rule->is_signal_frame;
}

/* With neither tables nor a frame pointer of its own, a walk follows some caller's frame pointer,
 * and the stack looks whole although that caller is missing. */
static bool hides_its_caller(struct machine *machine, frame_id id)
{
	const struct frame *frame = machine__frame_at(machine, id);
	struct dso *dso = frame->map ? frame->map->dso : NULL;
	const struct isa *isa;
	const struct symbol *symbol;
	struct eh_frame_row row;
	const char *bytes;
	size_t size;

	if (!dso || dso->kind != DSO_FILE ||
	    rule_at(machine, dso, frame__address(frame) - frame->is_return_address, &row) ||
	    !dso->binary)
		return false;
	isa = isa__of_elf(dso->binary->header.e_machine);
	symbol = machine__symbol(machine, id);
	bytes = elf_rawfile(dso->binary->elf, &size);
	return isa__can_unwind(isa) && symbol && bytes && symbol->start < symbol->end &&
	       symbol->end <= size &&
	       !isa->may_set_frame_pointer((const u8 *)bytes + symbol->start,
					   symbol->end - symbol->start);
}

/* Whether the kernel's walk got as far as the thread's start code, although the library has no name
 * for it. */
static bool ends_in_c_library(const struct machine *machine, const frame_id *frames, size_t left)
{
	const struct frame *frame = machine__frame_at(machine, frames[0]);

	return frame->is_return_address &&
	       str_starts_with(frame->map->dso->short_name, "libc.so") &&
	       (left == 1 || (left == 2 && !machine__frame_at(machine, frames[1])->map));
}

/* A register that holds no frame pointer can lead the kernel on and on, through what is no code. */
static bool ends_in_garbage(const struct machine *machine, const frame_id *frames, size_t depth)
{
	const size_t examined = 4;
	const struct dso *leaf = frame__dso(machine__frame_at(machine, frames[0]));

	for (size_t i = depth - MIN(depth, examined); leaf && i < depth; i++) {
		const struct dso *dso = frame__dso(machine__frame_at(machine, frames[i]));

		if (!dso || dso->kind == DSO_MEMORY)
			return true;
	}
	return false;
}

bool stack_health__hit_kernel_limit(const struct stack_health *health,
				    const struct machine *machine, stack_id stack)
{
	const struct stack_count *count =
		stack < health->counts.len ? &health->counts.items[stack] : NULL;
	size_t depth;
	const frame_id *frames = machine__stack_frames(machine, stack, &depth);

	return count && count->samples && count->origin == STACK_FROM_KERNEL &&
	       depth >= count->kernel_limit && !ends_in_garbage(machine, frames, depth);
}

static bool is_at_entry(struct machine *machine, frame_id id)
{
	const struct symbol *symbol = machine__symbol(machine, id);

	return symbol && symbol->start == frame__address(machine__frame_at(machine, id));
}

/* The scope of the frames that were found sound there. */
#define IN_KERNEL_WALK 1

static struct finding examine_kernel_walk(struct machine *machine, const struct stack_count *count,
					  const frame_id *frames, size_t depth,
					  struct hashmap *sound_frames)
{
	bool skips_leaf = count->has_mended_entry && depth > 1 && is_at_entry(machine, frames[0]);

	for (size_t i = skips_leaf; i < depth; i++) {
		const struct frame *frame = machine__frame_at(machine, frames[i]);

		if (frame->cpumode != PERF_RECORD_MISC_USER ||
		    hashmap__get(sound_frames, frames[i], IN_KERNEL_WALK) != NO_ID)
			continue;
		if (returns_from_signal(machine, frame))
			return (struct finding){ STACK_SIGNAL_SKIPPED, NULL };
		if (starts_a_thread(machine__symbol(machine, frames[i])))
			return (struct finding){ STACK_WHOLE, NULL };
		if (count->has_registers && !frame->is_return_address &&
		    has_caller_in_link_register(machine, frame))
			continue;
		if (lacks_frame_pointer(machine, frames[i]) &&
		    (frame->symbol || !ends_in_c_library(machine, frames + i, depth - i)))
			return (struct finding){ STACK_NO_FRAME_POINTER, frame__dso(frame) };
		if (hides_its_caller(machine, frames[i]))
			return (struct finding){ is_readable(machine, frame, false) ?
							 STACK_NO_FRAME_POINTER :
							 STACK_NO_UNWIND_DATA,
						 frame__dso(frame) };
		if (frame->symbol || !lacks_frame_pointer(machine, frames[i]))
			hashmap__put(sound_frames, frames[i], IN_KERNEL_WALK, 0);
	}
	return (struct finding){ STACK_WHOLE, NULL };
}

/* The step to the root is found by search, and hides nothing. */
static struct finding examine_uncut(struct machine *machine, const frame_id *frames, size_t depth,
				    struct hashmap *sound_frames)
{
	for (size_t i = 0; i + 2 < depth; i++) {
		if (hashmap__get(sound_frames, frames[i], 0) != NO_ID)
			continue;
		if (hides_its_caller(machine, frames[i]) &&
		    !is_readable(machine, machine__frame_at(machine, frames[i]),
				 i && machine__frame_at(machine, frames[i - 1])->cpumode ==
						 PERF_RECORD_MISC_USER))
			return (struct finding){ STACK_NO_UNWIND_DATA,
						 frame__dso(
							 machine__frame_at(machine, frames[i])) };
		hashmap__put(sound_frames, frames[i], 0, 0);
	}
	return (struct finding){ STACK_WHOLE, NULL };
}

static enum stack_end cut_of(const struct machine *machine, stack_id stack)
{
	size_t depth;
	const frame_id *frames = machine__stack_frames(machine, stack, &depth);

	return depth ? machine__frame_at(machine, frames[depth - 1])->cut : STACK_WHOLE;
}

static struct finding examine(const struct stack_health *health, struct machine *machine,
			      stack_id stack, struct hashmap *sound_frames)
{
	size_t depth;
	const frame_id *frames = machine__stack_frames(machine, stack, &depth);
	const struct stack_count *count = &health->counts.items[stack];
	struct finding finding = { cut_of(machine, stack), NULL };

	if (stack_health__hit_kernel_limit(health, machine, stack))
		return (struct finding){ STACK_TOO_DEEP, NULL };
	if (count->origin == STACK_FROM_KERNEL)
		return examine_kernel_walk(machine, count, frames, depth, sound_frames);
	if (finding.reason == STACK_WHOLE)
		return examine_uncut(machine, frames, depth, sound_frames);
	if (finding.reason == STACK_NO_UNWIND_DATA && depth > 1)
		finding.culprit = frame__dso(machine__frame_at(machine, frames[depth - 2]));
	return finding;
}

static void add_finding(struct reason_total *total, const struct dso *dso,
			const struct stack_count *count, u64 samples)
{
	total->samples += samples;
	total->origin = count->origin;
	total->kernel_limit = count->kernel_limit;
	if (!dso)
		return;
	vec_for_each(culprit, &total->culprits) {
		if (str_equal(culprit->dso->short_name, dso->short_name)) {
			culprit->samples += samples;
			return;
		}
	}
	vec_push(&total->culprits, { dso, samples });
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples) :
					  strcmp(a->dso->short_name, b->dso->short_name);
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

static void explain(struct strbuf *text, enum stack_end reason, struct reason_total *total,
		    u32 copy_size)
{
	switch (reason) {
	case STACK_COPY_ENDED:
		if (total->origin == STACK_FROM_COPY && copy_size < LARGEST_COPY)
			strbuf__addf(text,
				     "the stack copy of %u bytes is too small; record with "
				     "--call-graph auto, or dwarf,65528",
				     copy_size);
		else
			strbuf__add_str(text, "the stack copy is too small, and the kernel copies "
					      "at most 64 KB; build with -fno-omit-frame-pointer "
					      "and record with --call-graph fp");
		break;
	case STACK_PAGE_ABSENT:
		strbuf__addf(text,
			     "the stack copy stops at a page that was never written, as "
			     "in a large unused array; %s",
			     total->origin == STACK_FROM_COPY ?
				     "record with --call-graph auto" :
				     "record for longer, or build with -fstack-clash-protection");
		break;
	case STACK_REDUCED_COPY_ENDED:
		strbuf__add_str(text, "the stack copy is too small; record with --call-graph auto "
				      "alone, which copies 64 KB");
		break;
	case STACK_ALTERNATE:
		strbuf__add_str(text, "a signal handler runs on an alternate stack, and the kernel "
				      "copies only that one; build with -fno-omit-frame-pointer "
				      "and record with --call-graph fp");
		break;
	case STACK_SIGNAL_SKIPPED:
		strbuf__add_str(text, "frame pointers skip the function that a signal interrupted; "
				      "record with --call-graph auto");
		break;
	case STACK_ALREADY_WAITING:
		strbuf__add_str(text,
				"the threads were asleep before perf saw them, and the kernel "
				"shows few of their registers; start the program under perf");
		break;
	case STACK_NOT_SAMPLED:
		strbuf__add_str(text,
				"waits have none unless the kernel may be measured; record as "
				"root, or with kernel.perf_event_paranoid=1");
		break;
	case STACK_UNKNOWN_ISA:
		strbuf__add_str(text, "perf cannot unwind programs for this processor; record with "
				      "--call-graph fp");
		break;
	case STACK_WALK_TOO_DEEP:
		strbuf__add_str(text,
				"they reach the kernel's depth limit; record with --call-graph "
				"auto, or raise kernel.perf_event_max_stack");
		break;
	case STACK_NO_UNWIND_DATA:
		strbuf__add_str(text, "no unwind data");
		add_culprits(text, total);
		strbuf__add_str(text, "; the binary must be at hand, and built with "
				      "-fasynchronous-unwind-tables or -fno-omit-frame-pointer");
		break;
	case STACK_NO_FRAME_POINTER:
		strbuf__add_str(text, "no frame pointers");
		add_culprits(text, total);
		strbuf__add_str(text, ", so callers are missing; record with --call-graph auto");
		break;
	default:
		if (total->origin == STACK_FROM_KERNEL)
			strbuf__addf(text,
				     "they reach the kernel's depth limit of %u frames; record "
				     "with --call-graph auto, or raise kernel.perf_event_max_stack",
				     total->kernel_limit);
		else
			strbuf__addf(text, "they reach the depth limit of %d frames",
				     MOST_UNWOUND_FRAMES);
		break;
	}
}

void stack_health__count_wait(struct stack_health *health, const struct sample *wait)
{
	size_t length = wait->callchain_length;
	u64 end = length ? wait->callchain[length - 1] - CUT_STACK_MARKER : STACK_WHOLE;

	health->waited_ns[end < NR_STACK_ENDS ? end : STACK_WHOLE] += wait->period;
}

/* The share of the waiting time whose stacks end for this reason, or 0 if it is negligible. */
static double percent_of_waits(const struct stack_health *health, enum stack_end reason)
{
	double all = 0, percent;

	if (!health->counts.len || health->waited_ns[reason] < SHORTEST_WAIT_WARNED_OF_NS)
		return 0;
	for (size_t i = 0; i < NR_STACK_ENDS; i++)
		all += (double)health->waited_ns[i];
	percent = 100 * (double)health->waited_ns[reason] / all;
	return percent >= LEAST_PERCENT ? percent : 0;
}

static void warn_of_reason(const struct stack_health *health, enum stack_end reason,
			   struct reason_total *total, u64 all)
{
	double percent = all ? 100.0 * (double)total->samples / (double)all : 0;
	double of_waits = percent_of_waits(health, reason);
	bool are_many = percent >= LEAST_PERCENT && total->samples >= FEWEST_STACKS_WARNED_OF;
	STRBUF(why);

	if (!are_many && !of_waits)
		return;
	if (!total->samples)
		total->origin = STACK_FROM_RECORDER;
	explain(&why, reason, total, health->copy_size);
	if (!of_waits)
		log_warning("%.0f%% of the stacks are incomplete: %s", percent, why.data);
	else if (!are_many)
		log_warning("the stacks of %.0f%% of the waiting time are incomplete: %s", of_waits,
			    why.data);
	else
		log_warning("%.0f%% of the stacks, with %.0f%% of the waiting time, are "
			    "incomplete: %s",
			    percent, of_waits, why.data);
}

void stack_health__warn(const struct stack_health *health, struct machine *machine)
{
	struct reason_total totals[NR_STACK_ENDS] = { 0 };
	struct hashmap sound_frames = { 0 };
	u64 all = 0, passed = 0, stride;

	vec_for_each(count, &health->counts)
		all += count->samples;
	stride = MAX(all / SAMPLES_EXAMINED, 1);
	for (stack_id stack = 0; stack < health->counts.len; stack++) {
		const struct stack_count *count = &health->counts.items[stack];
		u64 weight = count->samples;
		struct finding finding;

		if (count->origin == STACK_FROM_KERNEL ||
		    (weight && cut_of(machine, stack) == STACK_WHOLE))
			weight = ((passed + weight) / stride - passed / stride) * stride;
		passed += count->samples;
		if (!weight)
			continue;
		finding = examine(health, machine, stack, &sound_frames);
		add_finding(&totals[finding.reason], finding.culprit, count, weight);
	}
	hashmap__free(&sound_frames);
	for (enum stack_end reason = STACK_WHOLE + 1; reason < NR_STACK_ENDS; reason++) {
		warn_of_reason(health, reason, &totals[reason], all);
		vec_free(&totals[reason].culprits);
	}
}

void stack_health__free(struct stack_health *health)
{
	vec_free(&health->counts);
}

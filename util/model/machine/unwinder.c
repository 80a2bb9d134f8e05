#include "model/machine/unwinder.h"

#include "binary/symbol/dso-lookup.h"
#include "binary/unwind/frame-size.h"
#include "binary/unwind/go-callers.h"
#include "binary/unwind/go-rules.h"
#include "model/machine/jit-rules.h"
#include "model/machine/kernel-walk.h"

/* Added to a span's scope, these keep other answers apart from its rules. */
enum {
	SCOPE_OF_READINGS = 1,
	SCOPE_OF_LINKS,
	SCOPE_OF_CALLS,
	SCOPE_OF_ONLY_CALLS,
	SCOPE_OF_FRAME_SIZES,
	SCOPE_OF_FRAMED_CODE,
	NR_SCOPES
};

/* Also turns @address from the DSO's own into the table's. NULL if either cannot be had. */
static const struct cfi_table *table_at(const struct isa *isa, struct dso *dso, u64 *address)
{
	const struct cfi_table *table = dso__cfi_table(dso);

	return table && table->code.isa == isa && dso__link_address(dso, *address, address) ?
		       table :
		       NULL;
}

/* NULL unless code lies at the address. */
static inline const struct code_span *code_span_at(struct unwinder *unwinder, u64 ip)
{
	u64 version = unwinder->space->version * 2 + (unwinder->isa->word_size == 4);
	struct code_span *met =
		&unwinder->spans[((ip >> 22) + version * 37) % ARRAY_SIZE(unwinder->spans)];
	const struct span *span;

	if (likely(ip - met->start < met->size && met->version == version))
		return met;
	span = space__find(unwinder->space, ip);
	if (!span || !map__may_be_code(span->map))
		return NULL;
	*met = (struct code_span){
		span->start,	span->end - span->start,
		version,	map__dso_address(span->map, ip) - ip,
		span->map->dso, (span->map->dso->id * 2 + version % 2) * NR_SCOPES
	};
	return met;
}

static struct code_reading read_code(struct code_lookup *lookup, u64 ip)
{
	struct unwinder *unwinder = container_of(lookup, struct unwinder, lookup);
	const struct code_span *span = code_span_at(unwinder, ip);
	u64 address = span ? ip + span->bias : 0;
	u32 packed =
		span ? rule_cache__get(&unwinder->cache, span->scope + SCOPE_OF_READINGS, address) :
		       0;

	if (unlikely(ip == unwinder->live_ip) && span)
		return (struct code_reading){ .rule = rule_storage__rule(&unwinder->live_rule) };
	if (packed == NO_ID) {
		const struct cfi_table *table = table_at(unwinder->isa, span->dso, &address);
		struct code_reading reading = { 0 };
		struct rule_storage storage;

		if (table)
			reading = cfi_table__read_code(table, address, &storage);
		if (!reading.rule)
			reading.rule =
				space__jit_rule(unwinder->space, unwinder->isa, ip, &storage);
		packed = (reading.rule ? rule_cache__keep(&unwinder->cache, &storage) << 2 : 0) |
			 reading.is_dead_end << 1 | reading.starts_thread;
		rule_cache__put(&unwinder->cache, span->scope + SCOPE_OF_READINGS, ip + span->bias,
				0, 1, packed);
	}
	return (struct code_reading){ rule_cache__rule(&unwinder->cache, packed >> 2), packed & 2,
				      packed & 1 };
}

static bool may_be_returned_to(struct code_lookup *lookup, u64 ip)
{
	struct unwinder *unwinder = container_of(lookup, struct unwinder, lookup);
	const struct code_span *span = code_span_at(unwinder, ip - 1);
	u64 address = span ? ip - 1 + span->bias : 0;
	const struct cfi_table *table = span ? table_at(unwinder->isa, span->dso, &address) : NULL;

	return table ? code_image__may_be_returned_to(&table->code, address + 1) : span != NULL;
}

static bool find_frame_size(struct code_lookup *lookup, u64 ip, u32 *size)
{
	struct unwinder *unwinder = container_of(lookup, struct unwinder, lookup);
	const struct code_span *span = code_span_at(unwinder, ip);
	u64 address = ip + span->bias;
	u32 scope = span->scope + SCOPE_OF_FRAME_SIZES;
	u32 found = rule_cache__get(&unwinder->cache, scope, address);

	if (found == NO_ID) {
		const struct cfi_table *table = table_at(unwinder->isa, span->dso, &address);

		found = table && cfi_table__frame_size(table, address, size) ? *size + 1 : 0;
		rule_cache__put(&unwinder->cache, scope, ip + span->bias, 0, 1, found);
	}
	*size = found - 1;
	return found;
}

static u32 read_rule(struct unwinder *unwinder, const struct code_span *span, u64 address)
{
	u64 linked = address;
	const struct cfi_table *table = table_at(unwinder->isa, span->dso, &linked);
	struct eh_frame_row row;

	if (!table || !cfi_table__find(table, linked, &row))
		return rule_cache__put(&unwinder->cache, span->scope, address, 0, 1, 0);
	cfi_table__narrow(table, linked, &row);
	return rule_cache__put(&unwinder->cache, span->scope, address, linked - row.start,
			       row.end - linked, rule_cache__keep(&unwinder->cache, &row.storage));
}

static bool find_code(struct code_lookup *lookup, u64 ip, const struct unwind_rule **rule)
{
	struct unwinder *unwinder = container_of(lookup, struct unwinder, lookup);
	const struct code_span *span = code_span_at(unwinder, ip);
	u32 number = span ? rule_cache__get(&unwinder->cache, span->scope, ip + span->bias) : 0;

	*rule = rule_cache__rule(
		&unwinder->cache,
		likely(number != NO_ID) ? number : read_rule(unwinder, span, ip + span->bias));
	return span != NULL;
}

void unwinder__init(struct unwinder *unwinder, const struct machine *machine)
{
	*unwinder = (struct unwinder){ .machine = machine,
				       .lookup = { find_code, read_code,
						   .may_be_returned_to = may_be_returned_to,
						   .frame_size = find_frame_size } };
}

void unwinder__free(struct unwinder *unwinder)
{
	rule_cache__free(&unwinder->cache);
	memset(unwinder->spans, 0, sizeof(unwinder->spans));
}

static const struct isa *isa_of(const struct machine *machine, const struct sample *sample)
{
	return sample->details->user_regs.abi == PERF_SAMPLE_REGS_ABI_32 ? machine->isa_of_32_bit :
									   machine->isa;
}

/* The bits above the address of a process's last byte of code. Kernels differ in where that is. */
static u64 signature_bits_in(const struct isa *isa, const struct address_space *space)
{
	u64 end = isa->signs_return_addresses ? space__end(space) : 0;

	return end ? ~(~0ULL >> __builtin_clzll((end - 1) | 1)) : 0;
}

static bool load_state(struct unwind_state *state, const struct sample_details *details)
{
	const struct isa *isa = state->isa;
	u64 needed = REGISTER_BIT(isa->stack_pointer) | REGISTER_BIT(isa->program_counter);
	const struct sampled_registers *sampled = &details->user_regs;
	const unaligned_u64 *next = sampled->values;
	u64 values[64];

	for (u64 left = sampled->mask; left; left &= left - 1)
		values[__builtin_ctzll(left)] = *next++;
	for (u8 number = 0; number < isa->nr_registers; number++) {
		u64 is_sampled = sampled->mask >> isa->sampled_as[number] & 1;
		u64 value = is_sampled ? values[isa->sampled_as[number]] : 0;

		state->known |= is_sampled << number;
		state->registers[number] = isa->word_size == 4 ? (u32)value : value;
	}
	state->stack = (struct stack_copy){ state->registers[isa->stack_pointer],
					    details->user_stack, details->user_stack_size };
	return (state->known & needed) == needed;
}

static enum stack_end why_copy_ended(struct unwinder *unwinder, const struct unwind_state *state,
				     const struct sample_details *details)
{
	if (details->user_stack_size >= details->user_stack_capacity ||
	    state->wanted - state->stack.address >= LARGEST_SAMPLE)
		return STACK_COPY_ENDED;
	unwinder->absent_start = state->stack.address + state->stack.size;
	unwinder->absent_end = state->wanted + state->isa->word_size;
	return STACK_PAGE_ABSENT;
}

/* Inside exec the registers are still the old program's. Its stack goes first, then its maps. */
static bool program_is_gone(const struct unwinder *unwinder, const struct unwind_state *state)
{
	const struct isa *isa = state->isa;

	return (!state->stack.size && isa->may_be_leaving_program(state->registers)) ||
	       !space__find(unwinder->space, state->registers[isa->program_counter]);
}

/* 0 unless the function that starts at @candidate calls the one at @callee. */
static u64 find_call(struct unwinder *unwinder, const struct code_span *span,
		     const struct cfi_table *table, u64 candidate, u64 callee)
{
	u64 pair = candidate ^ callee << 32;
	u32 scope = span->scope + SCOPE_OF_CALLS;
	u32 found = candidate ? rule_cache__get(&unwinder->cache, scope, pair) : 0;

	if (found == NO_ID)
		found = rule_cache__put(&unwinder->cache, scope, pair, 0, 1,
					go_callers__find_call(table, candidate, callee) + 1);
	return found ? candidate + found - 1 : 0;
}

/* The caller of @ip, which lies between @inner and @outer in a chain; or 0. */
static u64 find_skipped_caller(struct unwinder *unwinder, u64 inner, u64 ip, u64 outer)
{
	const struct code_span *span = code_span_at(unwinder, ip);
	u64 linked = ip + span->bias, shift, call;
	const struct cfi_table *table = table_at(unwinder->isa, span->dso, &linked);

	shift = linked - ip;
	call = find_call(unwinder, span, table, go_callers__called_at(table, outer + shift), linked) ?:
		       find_call(unwinder, span, table,
				 go_callers__maker_of_closure(table, inner + shift), linked);
	return call ? call - shift : 0;
}

static void add_skipped_callers(struct unwinder *unwinder, u64_vec *chain, size_t leaf)
{
	for (size_t i = leaf; i < chain->len; i++) {
		const struct unwind_rule *rule;
		u64 caller;

		find_code(&unwinder->lookup, chain->items[i], &rule);
		if (!rule || !go_rule__skips_caller(rule, unwinder->isa))
			continue;
		caller = find_skipped_caller(unwinder, chain->items[i - 1], chain->items[i],
					     i + 1 < chain->len ? chain->items[i + 1] : 0);
		if (!caller)
			continue;
		vec_push(chain, 0);
		i++;
		memmove(&chain->items[i + 1], &chain->items[i], (chain->len - i - 1) * sizeof(u64));
		chain->items[i] = caller;
	}
}

static u64 find_only_call(struct unwinder *unwinder, u64 ip)
{
	const struct code_span *span = code_span_at(unwinder, ip);
	u64 linked = ip + span->bias, call;
	const struct cfi_table *table = table_at(unwinder->isa, span->dso, &linked);
	u32 scope = span->scope + SCOPE_OF_ONLY_CALLS;
	u32 found = rule_cache__get(&unwinder->cache, scope, linked);

	if (found == NO_ID) {
		call = go_callers__only_call_of(table, linked);
		found = rule_cache__put(&unwinder->cache, scope, linked, 0, 1,
					call ? (u32)(call - table->go->text) + 1 : 0);
	}
	return found ? table->go->text + found - 1 - (linked - ip) : 0;
}

/* Goes on as far as the code leaves no doubt. Returns whether that is to a root. */
static bool add_certain_callers(struct unwinder *unwinder, u64_vec *chain, size_t leaf)
{
	const int most = 4;

	for (int added = 0; added <= most; added++) {
		u64 last = vec_last(chain), caller;
		const struct unwind_rule *rule;

		find_code(&unwinder->lookup, last, &rule);
		if (!rule || !rule->is_from_go)
			return false;
		if (rule->is_outermost)
			return true;
		if (go_rule__switches_stack(rule, unwinder->isa) && chain->len - leaf > 1)
			caller = find_skipped_caller(unwinder, chain->items[chain->len - 2], last,
						     0);
		else
			caller = find_only_call(unwinder, last);
		if (!caller)
			return false;
		vec_push(chain, caller);
	}
	return false;
}

/* Takes the stack further than its copy goes, if the kernel's walk can. */
static enum stack_end complete_stack(struct unwinder *unwinder, struct unwound_stack *stack)
{
	size_t leaf = stack->chain->len - stack->count;
	const struct unwind_rule *last;
	enum stack_end end = stack->end;

	find_code(&unwinder->lookup, vec_last(stack->chain), &last);
	if (last && last->is_from_go) {
		end = kernel_walk__join_goroutine(stack, last, &unwinder->lookup);
		add_skipped_callers(unwinder, stack->chain, leaf);
		if (end == STACK_GO_LINK_MISSING &&
		    add_certain_callers(unwinder, stack->chain, leaf))
			return STACK_WHOLE;
	} else if (unwinder->relies_on_kernel_walk) {
		return kernel_walk__join(stack, unwinder->space);
	}
	return end == STACK_COPY_ENDED ?
		       why_copy_ended(unwinder, stack->state, stack->sample->details) :
		       end;
}

/*
 * Only the innermost function can be without its frame. A JIT reuses addresses, so no rule is kept:
 * an old one would make up a caller.
 */
static void read_live_rule(struct unwinder *unwinder, s32 pid, u64 ip)
{
	const struct code_span *span = code_span_at(unwinder, ip);
	u32 scope = span ? span->scope + SCOPE_OF_FRAMED_CODE : 0;

	unwinder->live_ip = 0;
	if (!span || span->dso->kind != DSO_JIT || span->dso->language != LANGUAGE_NODE ||
	    rule_cache__get(&unwinder->cache, scope, ip + span->bias) != NO_ID)
		return;
	if (running_node__rule(pid, unwinder->isa, ip, &unwinder->live_rule))
		unwinder->live_ip = ip;
	else
		rule_cache__put(&unwinder->cache, scope, ip + span->bias, 0, 1, true);
}

static enum stack_end append_user_frames(struct unwinder *unwinder, const struct sample *sample,
					 u64_vec *chain)
{
	const struct sample_details *details = sample->details;
	struct unwind_state state = { .isa = unwinder->isa,
				      .stack_pointers = unwinder->stack_pointers };
	size_t count = MOST_UNWOUND_FRAMES;
	enum stack_end end;

	if (!isa__can_unwind(state.isa) || !load_state(&state, details)) {
		if (sample->cpumode == PERF_RECORD_MISC_USER)
			vec_push(chain, sample->ip);
		return isa__can_unwind(state.isa) ? STACK_NO_UNWIND_DATA : STACK_UNKNOWN_ISA;
	}
	if (unwinder->knows_only_pointers)
		state.known = REGISTER_BIT(state.isa->stack_pointer) |
			      REGISTER_BIT(state.isa->program_counter);
	state.signature_bits = signature_bits_in(state.isa, unwinder->space);
	if (sample->cpumode != PERF_RECORD_MISC_USER && program_is_gone(unwinder, &state)) {
		vec_push(chain, state.registers[state.isa->program_counter]);
		return STACK_WHOLE;
	}
	if (unwinder->is_live)
		read_live_rule(unwinder, sample->pid, state.registers[state.isa->program_counter]);
	vec_reserve(chain, count);
	end = unwind_stack(&state, &unwinder->lookup, chain->items + chain->len, &count);
	chain->len += count;
	unwinder->nr_stack_pointers = count;
	return complete_stack(unwinder, &(struct unwound_stack){ sample, &state, chain, count, end,
								 unwinder->kernel_walk_limit });
}

void unwinder__append_chain(struct unwinder *unwinder, const struct address_space *space,
			    const struct sample *sample, u64_vec *chain)
{
	enum stack_end end;

	unwinder->isa = isa_of(unwinder->machine, sample);
	unwinder->space = space;
	unwinder->nr_stack_pointers = 0;
	rule_cache__prepare(&unwinder->cache);
	for (u64 at = 0; at < MIN(sample->details->user_stack_size, 8192); at += CACHE_LINE)
		prefetch_once((const u8 *)sample->details->user_stack + at);
	for (size_t i = 0;
	     i < sample->callchain_length && sample->callchain[i] != PERF_CONTEXT_USER; i++)
		vec_push(chain, sample->callchain[i]);
	vec_push(chain, PERF_CONTEXT_USER);
	end = append_user_frames(unwinder, sample, chain);
	if (end != STACK_WHOLE)
		vec_push(chain, CUT_STACK_MARKER + end);
}

u64 unwinder__caller_in_link_register(struct unwinder *unwinder, const struct address_space *space,
				      const struct sample *sample, u64 leaf)
{
	const struct isa *isa = unwinder->isa = isa_of(unwinder->machine, sample);
	const struct code_span *span;
	u64 caller, address;
	u32 is_there;

	if (!isa__can_unwind(isa) || !isa__has_link_register(isa) ||
	    !sampled_registers__get(&sample->details->user_regs,
				    isa->sampled_as[isa->return_column], &caller))
		return 0;
	unwinder->space = space;
	span = code_span_at(unwinder, leaf);
	if (!span)
		return 0;
	rule_cache__prepare(&unwinder->cache);
	address = leaf + span->bias;
	is_there = rule_cache__get(&unwinder->cache, span->scope + SCOPE_OF_LINKS, address);
	if (is_there == NO_ID) {
		const struct cfi_table *table = table_at(isa, span->dso, &address);

		is_there = rule_cache__put(
			&unwinder->cache, span->scope + SCOPE_OF_LINKS, leaf + span->bias, 0, 1,
			table && cfi_table__has_caller_in_link_register(table, address));
	}
	return is_there ? caller & ~signature_bits_in(isa, space) : 0;
}

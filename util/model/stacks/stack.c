#include "model/stacks/stack.h"

#include "format/abi/runtime-frames.h"

/* Returns false for a value that is no marker, which means that the chain is garbage. */
static bool enter_context(u64 marker, u8 *cpumode)
{
	static const struct {
		u64 marker;
		u8 cpumode;
	} contexts[] = {
		{ PERF_CONTEXT_USER, PERF_RECORD_MISC_USER },
		{ PERF_CONTEXT_KERNEL, PERF_RECORD_MISC_KERNEL },
		{ PERF_CONTEXT_HV, PERF_RECORD_MISC_HYPERVISOR },
		{ PERF_CONTEXT_GUEST, PERF_RECORD_MISC_GUEST_KERNEL },
		{ PERF_CONTEXT_GUEST_KERNEL, PERF_RECORD_MISC_GUEST_KERNEL },
		{ PERF_CONTEXT_GUEST_USER, PERF_RECORD_MISC_GUEST_USER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (contexts[i].marker == marker) {
			*cpumode = contexts[i].cpumode;
			return true;
		}
	}
	return false;
}

static struct frame locate(struct resolver *resolver, const struct thread_snapshot *thread,
			   struct chain_link link)
{
	return resolver__locate(resolver, thread, link.flags, link.ip);
}

/* A register that holds no frame pointer can lead the kernel on and on, through what is no code. */
static bool ends_in_garbage(const struct stack *stack, struct resolver *resolver,
			    const struct thread_snapshot *thread)
{
	const size_t examined = 4, depth = stack->links.len;

	if (!locate(resolver, thread, stack->links.items[0]).map)
		return false;
	for (size_t i = depth - MIN(depth, examined); i < depth; i++) {
		if (!map__may_be_code(locate(resolver, thread, stack->links.items[i]).map))
			return true;
	}
	return false;
}

static enum stack_end cut_of(struct chain_link link)
{
	return link.ip - CUT_STACK_MARKER < NR_STACK_ENDS ? link.ip - CUT_STACK_MARKER :
							    STACK_WHOLE;
}

void stack__walk(struct stack *stack, struct resolver *resolver,
		 const struct thread_snapshot *thread, const struct call_chain *chain,
		 const struct stack_rules *rules)
{
	size_t most = rules->stands_alone ? SIZE_MAX : rules->max_depth, depth = 0;
	u8 cpumode = PERF_RECORD_MISC_USER, flags = cpumode;
	struct chain_link *links;

	stack->links.len = 0;
	vec_reserve(&stack->links, chain->length);
	links = stack->links.items;
	for (size_t i = 0; i < chain->length && depth < most; i++) {
		u64 ip = chain->addresses[i];

		if (likely(ip < PERF_CONTEXT_MAX)) {
			links[depth++] = (struct chain_link){ ip, flags };
			if (chain->origin == CHAIN_FROM_KERNEL || cpumode != PERF_RECORD_MISC_USER)
				flags |= ADDRESS_IS_RETURN;
		} else if (enter_context(ip, &cpumode)) {
			flags = cpumode;
		} else {
			/* A walk that reads this has left the stack. Its frames so far stand. */
			break;
		}
	}
	stack->links.len = depth;
	if (chain->origin != CHAIN_FROM_KERNEL)
		stack->end = depth ? cut_of(links[depth - 1]) : STACK_WHOLE;
	else if (depth >= call_chain__kernel_limit(chain) &&
		 !ends_in_garbage(stack, resolver, thread))
		stack->end = STACK_TOO_DEEP;
	else
		stack->end = STACK_WHOLE;
}

static bool in_one_function(const struct frame *a, const struct frame *b)
{
	return frame__dso(a) == frame__dso(b) && frame__find_symbol(a) == frame__find_symbol(b);
}

static void insert_leaf(struct stack *stack, struct chain_link link, size_t replaced)
{
	vec_reserve(&stack->links, 1);
	memmove(stack->links.items + 1, stack->links.items + replaced,
		(stack->links.len - replaced) * sizeof(link));
	stack->links.len += 1 - replaced;
	stack->links.items[0] = link;
}

/*
 * The sampled address replaces the chain's own start, unless that is a caller across the kernel's
 * boundary. A precise sample's chain is from a little later. If that has left the function, but
 * not by a call, the way from the chain to the address is not known, and a marker says so.
 */
static void join_leaf(struct stack *stack, struct resolver *resolver,
		      const struct thread_snapshot *thread, struct chain_link leaf)
{
	const struct chain_link *links = stack->links.items;
	struct frame sampled, first, second;

	if (!stack->links.len || cut_of(links[0]) != cut_of(leaf) || links[0].flags != leaf.flags) {
		insert_leaf(stack, leaf, 0);
		return;
	}
	if (likely(links[0].ip == leaf.ip))
		return;
	/* An interpreter's own time is spent for the function that starts the chain. */
	if (runtime_of_address(links[0].ip) < MOST_RUNTIMES) {
		insert_leaf(stack, leaf, 0);
		return;
	}
	sampled = locate(resolver, thread, leaf);
	first = locate(resolver, thread, links[0]);
	second = locate(resolver, thread, links[stack->links.len > 1]);
	if (in_one_function(&first, &sampled)) {
		insert_leaf(stack, leaf, 1);
	} else if (in_one_function(&second, &sampled)) {
		insert_leaf(stack, leaf, 2);
	} else {
		insert_leaf(stack, (struct chain_link){ 0, leaf.flags | ADDRESS_IS_SKID }, 0);
		insert_leaf(stack, leaf, 0);
	}
}

static void complete_links(struct stack *stack, struct resolver *resolver,
			   const struct thread_snapshot *thread, const struct sample *sample,
			   const struct stack_rules *rules)
{
	bool lacks_marker = stack->end != STACK_WHOLE && !cut_of(vec_last(&stack->links));

	if (rules->stands_alone)
		join_leaf(stack, resolver, thread,
			  (struct chain_link){ sample->ip, sample->cpumode });
	if (rules->stands_alone && stack->links.len > MAX(rules->max_depth, 1)) {
		stack->links.len = MAX(rules->max_depth, 1);
		lacks_marker = true;
	}
	if (lacks_marker)
		vec_push(&stack->links,
			 { CUT_STACK_MARKER + STACK_TOO_DEEP, PERF_RECORD_MISC_USER });
}

static void skip_unnamed(struct stack *stack, const struct resolver *resolver)
{
	size_t kept = 0;

	vec_for_each(frame, &stack->frames) {
		if (resolver__at(resolver, *frame)->symbol)
			stack->frames.items[kept++] = *frame;
	}
	stack->frames.len = kept;
}

void stack__resolve(struct stack *stack, struct resolver *resolver,
		    const struct thread_snapshot *thread, const struct sample *sample,
		    const struct stack_rules *rules, bool with_inlines)
{
	u8 added = with_inlines ? ADDRESS_WITH_INLINES : 0;
	u32 flags = NO_ID;
	u64 tag = 0;

	if (rules->stands_alone || rules->marks_kernel_limit)
		complete_links(stack, resolver, thread, sample, rules);
	stack->frames.len = 0;
	vec_reserve(&stack->frames, stack->links.len);
	for (size_t i = 0, count = stack->links.len; i < count; i++) {
		struct chain_link link = stack->links.items[i];
		u32 id;

		if (unlikely(link.flags != flags)) {
			flags = link.flags;
			tag = frame_cache_tag(thread, link.flags | added);
		}
		id = resolver__find(resolver, thread, tag, link.ip);
		if (!with_inlines) {
			stack->frames.items[i] = id;
			continue;
		}
		vec_append(&stack->frames, resolver->runs.items + id + 1, resolver->runs.items[id]);
	}
	if (!with_inlines)
		stack->frames.len = stack->links.len;
	if (rules->skips_unnamed)
		skip_unnamed(stack, resolver);
}

void stack__free(struct stack *stack)
{
	vec_free(&stack->frames);
	vec_free(&stack->links);
}

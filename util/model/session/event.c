#include "model/session/event.h"

#include "model/stacks/interpreter.h"

const char *run_state__name(enum run_state state)
{
	static const char *const names[] = { [STATE_RUNNING] = "running",
					     [STATE_BLOCKED] = "blocked",
					     [STATE_RUNNABLE] = "runnable",
					     [STATE_UNKNOWN] = "unknown" };

	return names[state];
}

const char *run_state__frame_name(enum run_state state)
{
	/* "[unknown]" stands for code without a name. */
	return state == STATE_UNKNOWN ? "unknown-state" : run_state__name(state);
}

const u32_vec *session_event__stack(const struct session_event *event)
{
	struct worker *worker = event->worker;
	struct stack *stack = &worker->stack;
	struct call_chain chain;
	bool has_chain = chain_finder__find(&worker->chains, event->recorded_as, &event->sample,
					    event->thread->space, &chain);

	if (!has_chain && !worker->stack_rules.stands_alone)
		return NULL;
	stack__walk(stack, &worker->resolver, event->thread, &chain, &worker->stack_rules);
	if (has_chain)
		stack_health__count(&worker->health, event->number, stack, &chain,
				    &worker->resolver, event->thread);
	/* As upstream does, unless the user chooses. Waits follow the samples beside them. */
	stack__resolve(stack, &worker->resolver, event->thread, &event->sample,
		       &worker->stack_rules,
		       tristate_or(worker->inlines, chain.origin == CHAIN_FROM_COPY ||
							    (event->state != STATE_RUNNING &&
							     worker->has_stack_copies)));
	return &stack->frames;
}

const u32_vec *session_event__waker_stack(const struct session_event *event,
					  const struct wait_cause *cause)
{
	static const struct stack_rules whole = { .max_depth = UINT32_MAX };
	struct sample waking = { .callchain = cause->chain,
				 .callchain_length = cause->chain_length };
	struct worker *worker = event->worker;

	if (!event->waker || !cause->chain_length)
		return NULL;
	if (!worker->shows_interpreter)
		sample__hide_interpreter(&waking, &worker->resolver, event->waker,
					 &worker->shown_waker_chain);
	stack__walk(&worker->waker_stack, &worker->resolver, event->waker,
		    &(struct call_chain){ waking.callchain, waking.callchain_length,
					  CHAIN_FROM_RECORDER, &event->recorded_as->attr },
		    &whole);
	stack__resolve(&worker->waker_stack, &worker->resolver, event->waker, &waking, &whole,
		       false);
	return &worker->waker_stack.frames;
}

void sample_totals__count_malformed(struct sample_totals *totals, u64 offset, u32 type)
{
	if (totals->malformed++ && offset >= totals->first_malformed_offset)
		return;
	totals->first_malformed_offset = offset;
	totals->first_malformed_type = type;
}

void sample_totals__merge(struct sample_totals *totals, struct sample_totals *part)
{
	vec_extend_to(&totals->events, part->events.len, 0);
	for (size_t i = 0; i < part->events.len; i++) {
		struct event_totals *sum = &totals->events.items[i];

		sum->samples += part->events.items[i].samples;
		sum->selected_samples += part->events.items[i].selected_samples;
		sum->selected_period += part->events.items[i].selected_period;
	}
	if (part->malformed) {
		sample_totals__count_malformed(totals, part->first_malformed_offset,
					       part->first_malformed_type);
		totals->malformed += part->malformed - 1;
	}
	totals->good_samples += part->good_samples;
	totals->other_side += part->other_side;
	vec_free(&part->events);
	*part = (struct sample_totals){ 0 };
}

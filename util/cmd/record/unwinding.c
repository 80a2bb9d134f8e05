#include "cmd/record/unwinding.h"

struct unwinding *unwinding__new(const struct record_options *options,
				 struct python_capture *python)
{
	struct unwinding *unwinding = xcalloc(1, sizeof(*unwinding));

	live_runtimes__init(&unwinding->runtimes, options->runtimes, false);
	record_unwinder__init(&unwinding->unwinder, options, NULL, NULL);
	unwinding->unwinder.runtimes = &unwinding->runtimes;
	unwinding->python = python;
	return unwinding;
}

const struct strbuf *unwinding__take_rounds(struct unwinding *unwinding,
					    const struct strbuf *rounds, bool is_last)
{
	struct record_unwinder *unwinder = &unwinding->unwinder;
	struct strbuf *out = &unwinding->out;
	size_t count;

	strbuf__clear(out);
	if (!rounds->len)
		return out;
	strbuf__clear(&unwinding->batch);
	strbuf__add(&unwinding->batch, rounds->data, rounds->len);
	python_capture__follow(unwinding->python, &unwinding->batch, 0);
	count = ordering__release(&unwinding->ordering, unwinder->events, &unwinding->batch,
				  is_last ? NO_HORIZON : 0);
	record_unwinder__begin_batch(unwinder);
	for (size_t i = 0; i < count; i++) {
		const struct record_header *record = record_unwinder__rewrite(
			unwinder, unwinding->ordering.queue.records.items[i].header);

		if (record)
			strbuf__add(out, record, record->size);
	}
	live_runtimes__end_batch(&unwinding->runtimes, &unwinder->rewritten_events, out);
	/* They are in order already, and a round is released by the next. */
	record__add_empty(out, RECORD_FINISHED_ROUND);
	record__add_empty(out, RECORD_FINISHED_ROUND);
	return out;
}

void unwinding__take_proc(struct unwinding *unwinding, const struct strbuf *records)
{
	python_capture__note(unwinding->python, records, 0);
	records__for_each(record, records, 0)
		record_unwinder__rewrite(&unwinding->unwinder, record);
	/* The session makes these processes anew, without the ranges of their runtimes' frames. */
	live_runtimes__begin_file(&unwinding->runtimes);
}

void unwinding__free(struct unwinding *unwinding)
{
	if (!unwinding)
		return;
	record_unwinder__free(&unwinding->unwinder);
	live_runtimes__free(&unwinding->runtimes);
	ordering__free(&unwinding->ordering);
	strbuf__free(&unwinding->batch);
	strbuf__free(&unwinding->out);
	free(unwinding);
}

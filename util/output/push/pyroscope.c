/*
 * Pyroscope's push.v1.PusherService, as a unary call of the Connect protocol. It accepts or refuses
 * each profile of a request apart and does not say which, so a request holds only one.
 */
#include <jansson.h>

#include "base/version.h"
#include "output/export/pprof-writer.h"
#include "output/export/protobuf.h"
#include "output/push/protocol.h"

// clang-format off
enum { REQUEST_SERIES = 1 };
enum { SERIES_LABEL = 1, SERIES_SAMPLE };
enum { PAIR_NAME = 1, PAIR_VALUE };
enum { SAMPLE_RAW_PROFILE = 1 };
// clang-format on

static void add_pair(struct strbuf *message, const char *name, const char *value)
{
	STRBUF(pair);

	if (!*value)
		return;
	protobuf__string(&pair, PAIR_NAME, name);
	protobuf__string(&pair, PAIR_VALUE, value);
	protobuf__nest(message, SERIES_LABEL, &pair);
}

static void add_shared_labels(struct strbuf *message, const struct series_run *run)
{
	add_pair(message, "__name__", run->set->types.items[run->series->event].family);
	/* Otherwise it takes allocations for running totals, and stores their differences. */
	add_pair(message, "__delta__", "false");
	for (enum own_label own = OWN_SERVICE; own <= OWN_HOST; own++)
		add_pair(message, own_label__key(own, false), run->series->labels[own]);
	vec_for_each(label, &run->set->given->others)
		add_pair(message, label->key, label->value);
}

/* The store makes a series of each set of the samples' labels. */
static void write_profile(struct series_run *run, struct strbuf *out)
{
	const struct value_types *types = &run->set->types.items[run->series->event];
	const struct series *labelled = NULL;
	struct pprof pprof;
	STRBUF(labels);

	pprof__start(&pprof, &run->set->profile, out);
	pprof__add_sample_type(&pprof, types->count_type, "count");
	pprof__add_sample_type(&pprof, types->type, types->unit);
	pprof__set_default_type(&pprof, types->type);
	pprof__set_period(&pprof, types->period_type, types->unit, types->period);
	pprof__set_times(&pprof, series_run__time(run), run->set->duration);
	for (u32 i = 0;
	     run->series < run->end && i < FULL_REQUEST_ROWS && out->len < FULL_REQUEST_BYTES;
	     i++) {
		const struct series_row *row;

		if (labelled != run->series) {
			labelled = run->series;
			strbuf__clear(&labels);
			for (enum own_label own = OWN_PROCESS; own < NR_OWN_LABELS; own++)
				pprof__add_label(&pprof, &labels, own_label__key(own, false),
						 labelled->labels[own], 0);
		}
		row = series_run__take(run);
		pprof__add_sample(&pprof, row->stack, (u64[]){ row->count, row->weight }, 2,
				  &labels);
	}
	pprof__free(&pprof);
}

static void encode(struct series_run *run, struct strbuf *body)
{
	STRBUF(series);
	STRBUF(sample);
	STRBUF(plain);
	STRBUF(packed);

	add_shared_labels(&series, run);
	write_profile(run, &plain);
	add_gzipped(&packed, &plain);
	protobuf__nest(&sample, SAMPLE_RAW_PROFILE, &packed);
	protobuf__nest(&series, SERIES_SAMPLE, &sample);
	protobuf__nest(body, REQUEST_SERIES, &series);
}

/* Connect's errors are JSON, whatever the request was. */
static struct store_remark read_remark(const struct http_answer *answer)
{
	json_t *error = json_loadb(strbuf__str(&answer->body), answer->body.len, 0, NULL);
	const char *message = json_string_value(json_object_get(error, "message"));
	struct store_remark remark = { .text = message ? xstrdup(message) : NULL };

	json_decref(error);
	return remark;
}

const struct push_protocol protocol_pyroscope = {
	.name = "pprof",
	.path = "/push.v1.PusherService/Push",
	.media_type = "application/proto",
	.user_agent = "perf/" FULL_VERSION,
	.header = "Connect-Protocol-Version: 1",
	.encode = encode,
	.read_remark = read_remark,
};

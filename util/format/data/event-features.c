#include "format/data/event-features.h"

#include "base/number.h"
#include "base/text.h"

/* Multiplexing is stored as the capabilities of a PMU of this name, which upstream can read. */
#define MULTIPLEXING_PMU "multiplexing"
#define MOST_KINDS 256
#define MILLION 1e6

void features__list_core_kinds(const struct feature_set *features, str_vec *kinds)
{
	struct cursor cursor = features__cursor(features, FEATURE_HYBRID_TOPOLOGY);

	for (u32 left = cursor__u32(&cursor); left && !cursor.failed && kinds->len < MOST_KINDS;
	     left--) {
		vec_push(kinds, xstrdup(feature_read_string(&cursor)));
		feature_read_string(&cursor);
	}
}

void multiplexing__format(const double *shares, u32 nr_events, struct strbuf *payload)
{
	STRBUF(entries);
	u32 count = 0;

	for (u32 i = 0; i < nr_events; i++) {
		autofree char *key = xasprintf("running_ppm_%u", i);
		autofree char *value = xasprintf("%.0f", shares[i] * MILLION);

		if (shares[i] >= 1)
			continue;
		feature_add_string(&entries, key);
		feature_add_string(&entries, value);
		count++;
	}
	if (!count)
		return;
	strbuf__add_u32(payload, 1);
	strbuf__add_u32(payload, count);
	strbuf__add(payload, entries.data, entries.len);
	feature_add_string(payload, MULTIPLEXING_PMU);
}

static void apply_shares(struct cursor *entries, u32 count, struct evlist *evlist)
{
	for (; count && !entries->failed; count--) {
		const char *number = str_after(feature_read_string(entries), "running_ppm_");
		const char *value = feature_read_string(entries);
		u64 index, share;
		struct evsel *evsel =
			number && parse_u64(number, &index) ? evlist__at(evlist, index) : NULL;

		if (!evsel || !parse_u64(value, &share) || (double)share >= MILLION)
			continue;
		evsel->sampled_share = (double)share / MILLION;
		evsel->is_left_unscaled |= !share;
	}
}

void features__apply_multiplexing(const struct feature_set *features, struct evlist *evlist)
{
	struct cursor cursor = features__cursor(features, FEATURE_PMU_CAPS);

	for (u32 pmus = cursor__u32(&cursor); pmus && !cursor.failed; pmus--) {
		u32 count = cursor__u32(&cursor);
		struct cursor entries = cursor;

		for (u64 left = 2ULL * count; left && !cursor.failed; left--)
			feature_read_string(&cursor);
		if (str_equal(feature_read_string(&cursor), MULTIPLEXING_PMU))
			apply_shares(&entries, count, evlist);
	}
}

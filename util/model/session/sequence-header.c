#include "model/session/sequence-header.h"

#include "base/text.h"
#include "format/data/event-features.h"

static bool have_same_fields(const struct evsel *a, const struct evsel *b)
{
	const struct sample_layout *x = &a->layout, *y = &b->layout;
	bool has_counts = x->sample_type & PERF_SAMPLE_READ;

	return x->sample_type == y->sample_type && x->user_regs_mask == y->user_regs_mask &&
	       x->intr_regs_mask == y->intr_regs_mask &&
	       x->branch_sample_type == y->branch_sample_type &&
	       a->attr.sample_id_all == b->attr.sample_id_all &&
	       (!has_counts || x->read_format == y->read_format) &&
	       (x->sample_type & PERF_SAMPLE_PERIOD || x->default_period == y->default_period);
}

static bool is_same_event(struct evsel *a, struct evsel *b)
{
	return str_equal(evsel__name(a), evsel__name(b)) ||
	       (evsel__is_dummy(a) && evsel__is_dummy(b));
}

/* An event that a recording has twice, as for two cgroups, pairs in order. */
static struct evsel *counterpart(const struct evlist *whole, const struct evlist *piece,
				 struct evsel *event)
{
	u32 earlier = 0;

	for (u32 i = 0; i < event->index; i++)
		earlier += is_same_event(evlist__at(piece, i), event);
	evlist__for_each(evsel, whole) {
		if (is_same_event(evsel, event) && !earlier--)
			return evsel;
	}
	return NULL;
}

static struct error *does_not_fit(const struct reader *piece, struct evsel *event, const char *why)
{
	return error__remedy(
		error__new("%s cannot be read as one recording with the others: its event '%s' %s",
			   piece->name, evsel__name(event), why),
		"choose with --time or -i, or merge them with 'perf flamegraph' or 'perf export'");
}

/* Only then does every record have its event's id at one place. */
static bool can_be_added(const struct evlist *whole, const struct evsel *event)
{
	return event->attr.sample_type & evlist__at(whole, 0)->attr.sample_type &
		       PERF_SAMPLE_IDENTIFIER &&
	       event->attr.type != PERF_TYPE_TRACEPOINT;
}

static struct error *add_events(struct evlist *whole, const struct reader *piece)
{
	const struct evlist *events = &piece->recording.evlist;

	evlist__for_each(evsel, events) {
		const struct evsel *known = counterpart(whole, events, evsel);

		if (!known && !can_be_added(whole, evsel))
			return does_not_fit(piece, evsel, "is not among theirs");
		if (!known)
			evlist__add(whole, &evsel->attr, evsel__name(evsel));
		else if (!have_same_fields(known, evsel))
			return does_not_fit(piece, evsel, "was recorded with other options");
		else if (evsel->attr.type == PERF_TYPE_TRACEPOINT &&
			 known->attr.config != evsel->attr.config)
			return does_not_fit(piece, evsel, "is from another kernel");
	}
	return NULL;
}

static void add_build_ids(struct sequence_header *header, const struct reader *piece)
{
	struct cursor entries = features__cursor(&piece->recording.features, FEATURE_BUILD_ID);
	struct build_id_record entry;
	STRBUF(bytes);

	while (cursor__left(&entries) && record__decode_build_id(&entries, &entry)) {
		size_t known = intern__count(&header->build_ids);

		strbuf__clear(&bytes);
		record__add_build_id(&bytes, 0, &entry);
		if (intern__add(&header->build_ids, bytes.data, bytes.len) == known &&
		    piece != header->whole)
			strbuf__add(features__extend(&header->whole->recording.features,
						     FEATURE_BUILD_ID),
				    bytes.data, bytes.len);
	}
}

struct error *sequence_header__add(struct sequence_header *header, struct reader *piece)
{
	const char *ours = features__string(&header->whole->recording.features, FEATURE_ARCH);
	const char *theirs = features__string(&piece->recording.features, FEATURE_ARCH);

	if (!str_equal(ours, theirs))
		return error__remedy(error__new("%s is from another kind of processor than %s",
						piece->name, header->whole->name),
				     "'perf flamegraph' and 'perf export' merge any recordings");
	add_build_ids(header, piece);
	return add_events(&header->whole->recording.evlist, piece);
}

void sequence_header__free(struct sequence_header *header)
{
	intern__free(&header->build_ids);
}

void sequence_header__set_times(struct feature_set *features, const struct time_basis *times)
{
	struct cursor clock = features__cursor(features, FEATURE_CLOCK_DATA);

	cursor__u32(&clock); /* the version */
	if (times->has_clock)
		features__set_wall_clock(features, cursor__u32(&clock), times->clock);
	features->present[FEATURE_CLOCK_DATA] = times->has_clock;
	if (!times->has_clock)
		strbuf__clear(&features->payloads[FEATURE_CLOCK_DATA]);
	if (!times->has_span)
		return;
	strbuf__add_u64(features__begin(features, FEATURE_SAMPLE_TIME), times->span.first);
	strbuf__add_u64(features__extend(features, FEATURE_SAMPLE_TIME), times->span.last);
}

struct error *evlist__stand_for(struct evlist *whole, struct reader *piece)
{
	struct evlist *events = &piece->recording.evlist;

	features__apply_multiplexing(&piece->recording.features, events);
	evlist__for_each(evsel, events) {
		struct evsel *own = counterpart(whole, events, evsel);

		if (!own || !have_same_fields(own, evsel))
			return error__new("%s has changed since it was first opened", piece->name);
		own->sampled_share = evsel->sampled_share;
		vec_for_each(id, &evsel->ids) {
			if (evlist__find_id(whole, *id) != own)
				evlist__add_id(whole, own, *id);
		}
	}
	return NULL;
}

#include "analysis/c2c/lines.h"

#include "analysis/c2c/sharers.h"
#include "analysis/hist/settings.h"
#include "base/log.h"
#include "base/text.h"
#include "model/profile/builder.h"

/* A line is shown from one in so many of the contended loads. */
#define RAREST_LINE 2000

#define HITMS LOAD_LOCAL_HITM, LOAD_REMOTE_HITM, LOAD_HITM

static const struct snoop_kind snoop_kinds[] = {
	{ "tot", "Total HITMs", "Tot", LOAD_HITM, HITMS },
	{ "lcl", "Local HITMs", "Lcl", LOAD_LOCAL_HITM, HITMS },
	{ "rmt", "Remote HITMs", "Rmt", LOAD_REMOTE_HITM, HITMS },
	{ "peer", "Peer Snoop", "Peer", LOAD_PEER, LOAD_LOCAL_PEER, LOAD_REMOTE_PEER, LOAD_PEER },
};

/* In the order of their bits. */
static const char *const key_names[] = { "pid", "tid", "iaddr", "dso" };

/* Most lines are never contended, and get no entry. */
struct line_index {
	struct intern_table identities;
	VEC(u32_vec) samples; /* by a line's id */
};

struct line_identity {
	struct memory_owner owner;
	u64 number;
};

struct error *option_snoop_kind(void *snoops, const char *argument)
{
	for (size_t i = 0; i < ARRAY_SIZE(snoop_kinds); i++) {
		if (str_equal(argument, snoop_kinds[i].name)) {
			*(const struct snoop_kind **)snoops = &snoop_kinds[i];
			return NULL;
		}
	}
	return error__new("'%s' is not tot, lcl, rmt or peer", argument);
}

struct error *option_sharer_keys(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec names = text_pieces(argument, ", ");
	u32 *keys = target;

	*keys = 0;
	vec_for_each(name, &names) {
		size_t bit = 0;

		while (bit < ARRAY_SIZE(key_names) && !str_equal(*name, key_names[bit]))
			bit++;
		if (bit < ARRAY_SIZE(key_names))
			*keys |= 1U << bit;
		else if (!str_equal(*name, "offset"))
			return error__new("'%s' is not pid, tid, iaddr or dso", *name);
	}
	return names.len ? NULL : error__new("give pid, tid, iaddr or dso");
}

void sharer_keys__describe(u32 keys, struct strbuf *out)
{
	for (size_t bit = 0; bit < ARRAY_SIZE(key_names); bit++) {
		if (keys >> bit & 1)
			strbuf__addf(out, ",%s", key_names[bit]);
	}
}

static bool is_contended(access_traits traits)
{
	return access_traits__have(traits, LOAD_HITM) || access_traits__have(traits, LOAD_PEER);
}

static bool has_line(const struct access *access)
{
	return access->address && !access_traits__have(access->traits, ACCESS_UNPARSED);
}

static struct line_identity identify_line(const struct c2c *c2c, const struct access *access)
{
	return (struct line_identity){ access->owner, access->address_in_owner / c2c->line_size };
}

static void find_lines(struct c2c *c2c, struct line_index *index)
{
	vec_for_each(sample, &c2c->profile.samples) {
		struct access access = profile__access(&c2c->profile, sample);
		struct line_identity identity = identify_line(c2c, &access);

		access_counts__add(&c2c->total, access.traits, sample->count);
		if (is_contended(access.traits) || (c2c->options->show_all && has_line(&access)))
			intern__add(&index->identities, &identity, sizeof(identity));
	}
	vec_extend_to(&c2c->lines, intern__count(&index->identities), 0);
	vec_extend_to(&index->samples, c2c->lines.len, 0);
}

static void count_lines(struct c2c *c2c, struct line_index *index)
{
	vec_for_each(sample, &c2c->profile.samples) {
		struct access access = profile__access(&c2c->profile, sample);
		struct line_identity identity = identify_line(c2c, &access);
		u32 id = intern__find(&index->identities, &identity, sizeof(identity));
		struct shared_line *line;

		if (id == NO_ID || !has_line(&access))
			continue;
		line = &c2c->lines.items[id];
		if (!line->counts.of[ACCESS_RECORDS])
			line->address = access.address - access.address % c2c->line_size;
		line->id = id;
		line->period += sample->period;
		access_counts__add(&line->counts, access.traits, sample->count);
		vec_push(&index->samples.items[id], (u32)(sample - c2c->profile.samples.items));
	}
	vec_for_each(line, &c2c->lines) {
		if (!line->counts.of[LOAD_HITM] && !line->counts.of[LOAD_PEER])
			continue;
		c2c->nr_contended_lines++;
		for (int i = 0; i < NR_ACCESS_COUNTERS; i++)
			c2c->on_contended_lines.of[i] += line->counts.of[i];
	}
}

static int compare_lines(const void *left, const void *right, void *snoops)
{
	const struct shared_line *a = left, *b = right;

	return snoop_kind__compare(snoops, &a->counts, &b->counts) ?:
		       COMPARE(a->address, b->address)		   ?:
								     COMPARE(a->id, b->id);
}

static void keep_worst_lines(struct c2c *c2c)
{
	enum access_counter counted = c2c->snoops->counted;
	u64 least = MAX(c2c->total.of[counted], 1);
	size_t kept = 0;

	vec_for_each(line, &c2c->lines) {
		if (c2c->options->show_all || line->counts.of[counted] * RAREST_LINE >= least)
			c2c->lines.items[kept++] = *line;
	}
	c2c->lines.len = c2c->options->only_totals ? 0 : kept;
	if (c2c->lines.len)
		qsort_r(c2c->lines.items, kept, sizeof(struct shared_line), compare_lines,
			(void *)c2c->snoops);
}

/* One table of the stacks that are shown gives the frames their names in graphs. */
static void view_stacks(struct c2c *c2c)
{
	hists__view(&c2c->hists, &c2c->stacks);
	vec_for_each(line, &c2c->lines) {
		vec_for_each(sharer, &line->sharers) {
			struct hist_row *row = sharer->stacks;

			if (row)
				row->site = c2c->hists.sampled_sites.items[row->frame];
		}
	}
}

static void view(struct c2c *c2c)
{
	const u64 *total = c2c->total.of;
	struct line_index index = { 0 };

	find_lines(c2c, &index);
	count_lines(c2c, &index);
	/* Arm's cores tell of peers, and others of HITMs. */
	c2c->snoops = c2c->options->snoops ?:
					     &snoop_kinds[total[LOAD_PEER] && !total[LOAD_HITM] ?
								  ARRAY_SIZE(snoop_kinds) - 1 :
								  0];
	keep_worst_lines(c2c);
	c2c->stacks = c2c->profile;
	memset(&c2c->stacks.samples, 0, sizeof(c2c->stacks.samples));
	vec_for_each(line, &c2c->lines)
		c2c__divide_line(c2c, line, &index.samples.items[line->id]);
	if (c2c->stacks.samples.len)
		view_stacks(c2c);
	vec_for_each(samples, &index.samples)
		vec_free(samples);
	vec_free(&index.samples);
	intern__free(&index.identities);
}

static struct error *check_events(const struct session *session)
{
	evlist__for_each(evsel, session->evlist) {
		if (evsel__samples(evsel, PERF_SAMPLE_DATA_SRC) &&
		    evsel__samples(evsel, PERF_SAMPLE_ADDR))
			return NULL;
	}
	return error__remedy(error__new("%s has no data addresses", session->reader.name),
			     "record with 'perf c2c record'");
}

/* An empty table must not pass for a program without contention. */
static void warn_of_blanks(const struct c2c *c2c)
{
	const u64 *total = c2c->total.of;

	if (total[ACCESS_LOADS] == total[LOAD_NO_ADDRESS])
		log_warning("%s has no sampled loads, and only those show contention; record with "
			    "'perf c2c record'",
			    c2c->session->reader.name);
	else if (!total[c2c->snoops->both] && c2c->nr_contended_lines)
		log_warning("the contention in this recording shows with -d %s",
			    total[LOAD_HITM] ? "tot" : "peer");
}

struct error *c2c__collect(struct c2c *c2c, struct session *session,
			   const struct c2c_options *options)
{
	struct profile_builder builder;

	*c2c = (struct c2c){
		.options = options,
		.session = session,
		.plan = profile_plan__of_accesses(),
		.hist_options = { .columns.sort = "comm",
				  .graph = options->graph,
				  .cells.full_paths = session->options->verbose > 0,
				  .by_group = true },
	};
	TRY(check_events(session));
	if (options->only_totals)
		c2c->hist_options.graph.style = GRAPH_NONE;
	TRY(hist_options__adapt(&c2c->hist_options, session, TRISTATE_NO));
	c2c->hist_options.one_group = true;
	TRY(hists__init(&c2c->hists, session, &c2c->hist_options));
	hists__plan(&c2c->hists, &c2c->plan);
	c2c->plan.frames.by_function = c2c->plan.in_any_order = false;
	profile_builder__init(&builder, &c2c->plan);
	TRY(profile_builder__run(&builder, session, &c2c->profile));

	memory_topology__read(&c2c->topology, session->features);
	c2c->line_size = c2c->topology.line_size * (options->double_lines ? 2 : 1);
	view(c2c);
	warn_of_blanks(c2c);
	return NULL;
}

void c2c__free(struct c2c *c2c)
{
	vec_for_each(line, &c2c->lines)
		shared_line__free(line);
	vec_free(&c2c->lines);
	hists__free(&c2c->hists);
	vec_free(&c2c->stacks.samples);
	profile__free(&c2c->profile);
	memory_topology__free(&c2c->topology);
	arena__free(&c2c->storage);
}

struct call_tree_limits c2c__tree_limits(const struct c2c *c2c, const struct sharer *sharer)
{
	const struct graph_options *graph = &c2c->options->graph;
	double share = graph->threshold / 100;
	u64 period = hist_row__weight(&c2c->hists, sharer->stacks);

	if (graph->style == GRAPH_FRACTAL)
		return (struct call_tree_limits){ .least_share = share, .limits_depth = true };
	return (struct call_tree_limits){ .least_period = (u64)((double)period * share),
					  .limits_depth = graph->style != GRAPH_FOLDED };
}

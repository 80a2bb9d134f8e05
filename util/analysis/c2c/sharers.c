#include "analysis/c2c/sharers.h"

#include "analysis/hist/hists.h"

/* A sample of the line. The parts of its key that were not asked for are 0. */
struct visit {
	struct {
		u64 offset, pid, tid, code, dso;
	} key;
	int node;
	struct access access;
	const struct profile_sample *sample;
};

typedef VEC(struct visit) visit_list;

static struct visit make_visit(const struct c2c *c2c, const struct profile_sample *sample)
{
	const struct frame *frame = profile__frame(&c2c->profile, sample->leaf);
	struct access access = profile__access(&c2c->profile, sample);
	u32 keys = c2c->options->keys;

	return (struct visit){
		{ access.address_in_owner % c2c->line_size, keys & SHARER_PID ? (u32)access.pid : 0,
		  keys & SHARER_TID ? (u32)access.tid : 0, keys & SHARER_CODE ? frame->ip : 0,
		  keys & (SHARER_CODE | SHARER_DSO) && frame->map ? frame->map->dso->id + 1 : 0 },
		memory_topology__node_of_cpu(&c2c->topology, access.cpu),
		access,
		sample
	};
}

static int compare_keys(const struct visit *a, const struct visit *b)
{
	return COMPARE(a->key.offset, b->key.offset)	 ?:
		       COMPARE(a->key.pid, b->key.pid)	 ?:
		       COMPARE(a->key.tid, b->key.tid)	 ?:
		       COMPARE(a->key.code, b->key.code) ?:
							   COMPARE(a->key.dso, b->key.dso);
}

static int compare_visits(const void *left, const void *right)
{
	const struct visit *a = left, *b = right;

	return compare_keys(a, b)			     ?:
		       COMPARE(a->node, b->node)	     ?:
		       COMPARE(a->access.cpu, b->access.cpu) ?:
							       COMPARE(a->sample, b->sample);
}

static struct memory_home find_home(const struct c2c *c2c, const struct visit *visits, size_t count)
{
	struct memory_home home = { 0 };
	struct hashmap seen = { 0 };

	for (size_t i = 0; i < count; i++) {
		u64 address = visits[i].access.physical_address;
		int node;

		if (!address || hashmap__add(&seen, address / c2c->line_size, 0, home.nr_places) !=
					home.nr_places)
			continue;
		home.nr_places++;
		node = memory_topology__node_of_address(&c2c->topology, address);
		if (node != NO_NODE)
			vec_push(&home.nodes, node);
	}
	int_vec__normalize(&home.nodes);
	hashmap__free(&seen);
	return home;
}

static void count_cpu(const struct c2c *c2c, struct sharer *sharer, const struct visit *visit)
{
	const struct access *access = &visit->access;

	if (access->cpu < 0)
		return;
	if (!sharer->cpus.len || vec_last(&sharer->cpus).cpu != access->cpu)
		vec_push(&sharer->cpus, { .node = visit->node, .cpu = access->cpu });
	if (access_traits__have(access->traits, c2c->snoops->counted))
		vec_last(&sharer->cpus).contended += visit->sample->count;
	if (access_traits__have(access->traits, ACCESS_STORES))
		vec_last(&sharer->cpus).stores += visit->sample->count;
}

/* NR_LATENCY_KINDS for a store, and for contention of the kind that is not shown. */
static enum latency_kind latency_kind_of(const struct snoop_kind *snoops, access_traits traits)
{
	if (access_traits__have(traits, snoops->remote))
		return LATENCY_REMOTE;
	if (access_traits__have(traits, snoops->local))
		return LATENCY_LOCAL;
	if (access_traits__have(traits, LOAD_HITM) || access_traits__have(traits, LOAD_PEER))
		return NR_LATENCY_KINDS;
	return access_traits__have(traits, ACCESS_LOADS) ? LATENCY_UNCONTENDED : NR_LATENCY_KINDS;
}

static void average_latencies(const struct c2c *c2c, struct sharer *sharer,
			      const struct visit *visits, size_t count)
{
	double cycles[NR_LATENCY_KINDS + 1] = { 0 }, loads[NR_LATENCY_KINDS + 1] = { 0 };

	for (size_t i = 0; i < count; i++) {
		enum latency_kind kind = latency_kind_of(c2c->snoops, visits[i].access.traits);

		cycles[kind] += (double)visits[i].access.latency * (double)visits[i].sample->count;
		loads[kind] += (double)visits[i].sample->count;
	}
	for (int kind = 0; kind < NR_LATENCY_KINDS; kind++)
		sharer->mean_latency[kind] = loads[kind] > 0 ? cycles[kind] / loads[kind] : 0;
}

/* As report shows it. */
static const char *describe_frame(struct c2c *c2c, const char *key_name, frame_id frame)
{
	struct cell_draft cell = { .key = sort_key__find(key_name),
				   .style = &c2c->hist_options.cells,
				   .profile = &c2c->profile,
				   .session = c2c->session };
	const char *text;

	cell.key->describe(&cell, frame);
	text = arena__strdup(&c2c->storage, strbuf__str(&cell.text));
	strbuf__free(&cell.text);
	strbuf__free(&cell.plain);
	strbuf__free(&cell.order);
	return text;
}

static void name_sharer(struct c2c *c2c, struct sharer *sharer, const struct visit *visit)
{
	bool by_code = c2c->options->keys & SHARER_CODE;
	frame_id leaf = visit->sample->leaf;

	sharer->pid = visit->access.pid;
	sharer->tid = visit->access.tid;
	sharer->comm = profile__comm(&c2c->profile, visit->sample->labels);
	sharer->code_address = visit->key.code;
	sharer->dso = describe_frame(c2c, "dso", leaf);
	sharer->symbol = by_code ? describe_frame(c2c, "symbol", leaf) : "";
	sharer->source =
		by_code && c2c->options->with_source ? describe_frame(c2c, "srcline", leaf) : "";
}

/* Its site is set once the table of all stacks is made. */
static struct hist_row *gather_stacks(struct c2c *c2c, const struct visit *visits, size_t count)
{
	struct hist_row *row = arena__zalloc(&c2c->storage, sizeof(*row) + sizeof(row->counts[0]));
	u32 nr_events = hists__count_events(c2c->session->evlist);

	row->uses = arena__alloc(&c2c->storage, count * sizeof(*row->uses));
	for (size_t i = 0; i < count; i++) {
		const struct profile_sample *sample = visits[i].sample;

		row->counts[0].values[METRIC_SELF] += sample->period;
		if (sample->stack == NO_ID ||
		    profile__event(&c2c->profile, sample->labels) >= nr_events)
			continue;
		row->frame = sample->leaf;
		row->uses[row->nr_uses++] = (u32)c2c->stacks.samples.len;
		vec_push(&c2c->stacks.samples, *sample);
	}
	return row->nr_uses ? row : NULL;
}

static void add_sharer(struct c2c *c2c, struct shared_line *line, const struct visit *visits,
		       size_t count)
{
	struct sharer sharer = { .offset = (u32)visits->key.offset,
				 .rank = (u32)line->sharers.len };
	const struct visit *latest = visits;

	for (size_t i = 0; i < count; i++)
		access_counts__add(&sharer.counts, visits[i].access.traits,
				   visits[i].sample->count);
	/* Reading a line that one has already disturbs nobody. */
	if (!sharer.counts.of[c2c->snoops->counted] && !sharer.counts.of[ACCESS_STORES])
		return;
	for (size_t i = 0; i < count; i++) {
		count_cpu(c2c, &sharer, &visits[i]);
		latest = visits[i].sample > latest->sample ? &visits[i] : latest;
	}
	average_latencies(c2c, &sharer, visits, count);
	name_sharer(c2c, &sharer, latest);
	sharer.home = find_home(c2c, visits, count);
	if (c2c->hists.with_graphs)
		sharer.stacks = gather_stacks(c2c, visits, count);
	vec_push(&line->sharers, sharer);
}

int snoop_kind__compare(const struct snoop_kind *snoops, const struct access_counts *a,
			const struct access_counts *b)
{
	return COMPARE(b->of[snoops->counted], a->of[snoops->counted]) ?:
		       COMPARE(b->of[snoops->both], a->of[snoops->both]);
}

static int compare_sharers(const void *left, const void *right, void *snoops)
{
	const struct sharer *a = left, *b = right;

	return COMPARE(a->offset, b->offset)				   ?:
		       snoop_kind__compare(snoops, &a->counts, &b->counts) ?:
		       COMPARE(a->rank, b->rank);
}

void c2c__divide_line(struct c2c *c2c, struct shared_line *line, const u32_vec *samples)
{
	autovec visit_list visits = { 0 };

	vec_for_each(index, samples)
		vec_push(&visits, make_visit(c2c, &c2c->profile.samples.items[*index]));
	vec_sort(&visits, compare_visits);
	line->home = find_home(c2c, visits.items, visits.len);
	for (size_t start = 0, end = 0; start < visits.len; start = end) {
		while (end < visits.len && !compare_keys(&visits.items[start], &visits.items[end]))
			end++;
		add_sharer(c2c, line, visits.items + start, end - start);
	}
	if (line->sharers.len)
		qsort_r(line->sharers.items, line->sharers.len, sizeof(struct sharer),
			compare_sharers, (void *)c2c->snoops);
}

void shared_line__free(struct shared_line *line)
{
	vec_for_each(sharer, &line->sharers) {
		vec_free(&sharer->home.nodes);
		vec_free(&sharer->cpus);
	}
	vec_free(&line->sharers);
	vec_free(&line->home.nodes);
}

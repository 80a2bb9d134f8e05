/* Cost that went from one function to another, as when the compiler inlines differently. */
#include <math.h>

#include "analysis/regress/steps.h"

/* A function is gone from a side if no more than this part of its cost is left there. */
#define REMNANT 0.02
/* Inlining can swallow several levels at once, so a call may be through this many. */
#define CALL_DEPTH 3

enum link {
	LINK_NONE,
	LINK_PLAUSIBLE, /* one of the two exists on one side only */
	LINK_CALL,	/* a call between the two exists on one side only */
};

struct moves {
	struct verdict *verdict;
	struct hashmap calls;	/* the keys are a caller and what it called, and the scopes sides */
	struct hashmap callers; /* the keys are the functions that called anything */
};

typedef VEC(struct member {
	struct function_change *row;
	bool is_certain; /* it lost cost through a call that came or went */
}) member_list;

static bool has_call(const struct moves *moves, enum side side, u32 caller, u32 callee)
{
	return hashmap__get(&moves->calls, pack_ids(caller, callee), side) != NO_ID;
}

static void index_calls(struct moves *moves)
{
	const struct runs *runs = moves->verdict->runs;

	for (enum side side = OLD; side < NR_SIDES; side++) {
		runs__for_each_cost(cost, runs, side)
		{
			size_t depth;
			const u32 *path = runs__path(runs, cost->path, &depth);

			for (size_t i = 1; i < depth && i <= CALL_DEPTH; i++)
				hashmap__put(&moves->calls, pack_ids(path[i], path[0]), side, 0);
			if (depth > 1 && runs__function(runs, path[1])->binary ==
						 runs__function(runs, path[0])->binary)
				hashmap__put(&moves->callers, path[1], 0, 0);
		}
	}
}

static bool is_missing_from(const struct function_change *row, enum side side)
{
	const struct change *change = &row->change;

	return side == OLD ? change->before <= REMNANT * change->after :
			     change->after <= REMNANT * change->before;
}

static bool is_one_sided(const struct function_change *row)
{
	return is_missing_from(row, OLD) || is_missing_from(row, NEW);
}

/*
 * Stacks from frame pointers skip the caller of a function that calls nothing, since it sets up no
 * frame. They can therefore rule out a move only for a function that does call others.
 */
static bool may_hide_its_caller(const struct moves *moves, const struct function_change *row)
{
	return hashmap__get(&moves->callers, row->function, 0) == NO_ID;
}

static enum link link_between(const struct moves *moves, const struct function_change *gainer,
			      const struct function_change *loser)
{
	const struct runs *runs = moves->verdict->runs;
	u32 up = gainer->function, down = loser->function;
	bool appeared = is_missing_from(gainer, OLD), vanished = is_missing_from(loser, NEW);

	if (gainer->change.estimate <= 0 || loser->change.estimate >= 0 ||
	    runs__function(runs, up)->binary != runs__function(runs, down)->binary)
		return LINK_NONE;
	if (runs->has_stacks &&
	    ((has_call(moves, OLD, up, down) && !has_call(moves, NEW, up, down)) ||
	     (has_call(moves, NEW, down, up) && !has_call(moves, OLD, down, up))))
		return LINK_CALL;
	if ((appeared && vanished) || (appeared && may_hide_its_caller(moves, gainer)) ||
	    (vanished && may_hide_its_caller(moves, loser)))
		return LINK_PLAUSIBLE;
	return LINK_NONE;
}

/* Whether the change of @row is real enough to explain that of @known. */
static bool can_explain(const struct function_change *row, const struct function_change *known,
			enum link link)
{
	if (row->change.finding == FINDING_SLOWER || row->change.finding == FINDING_FASTER)
		return true;
	/* Small functions come and go by chance. */
	if (!row->is_tested || row->change.finding == FINDING_MOVED)
		return false;
	/* A large function hides in its own noise what it lost to a new one, or took from an old
	 * one. */
	return link == LINK_CALL || is_one_sided(row) || is_one_sided(known);
}

static enum link link_either_way(const struct moves *moves, const struct function_change *a,
				 const struct function_change *b)
{
	return a->change.estimate > 0 ? link_between(moves, a, b) : link_between(moves, b, a);
}

static struct member *find_member(const member_list *group, const struct function_change *row)
{
	vec_for_each(member, group) {
		if (member->row == row)
			return member;
	}
	return NULL;
}

static void gather_group(const struct moves *moves, struct function_change *seed,
			 member_list *group)
{
	vec_push(group, { .row = seed });
	for (size_t i = 0; i < group->len; i++) {
		const struct function_change *known = group->items[i].row;

		vec_for_each(row, &moves->verdict->functions) {
			enum link link = link_either_way(moves, known, row);

			if (!link || !can_explain(row, known, link))
				continue;
			if (!find_member(group, row))
				vec_push(group, { .row = row });
			find_member(group, row)->is_certain |=
				link == LINK_CALL && row->change.estimate < 0;
		}
	}
}

/* Drops members for as long as that brings the group's net change closer to nothing. */
static void drop_bystanders(member_list *group)
{
	double net = 0;

	vec_for_each(member, group)
		net += member->row->change.estimate;
	for (;;) {
		struct member *dropped = NULL;
		double best = fabs(net);

		vec_for_each(member, group) {
			double without = fabs(net - member->row->change.estimate);

			if (!member->is_certain && without < best) {
				best = without;
				dropped = member;
			}
		}
		if (!dropped)
			return;
		net -= dropped->row->change.estimate;
		*dropped = group->items[--group->len];
	}
}

/* The linked member that changed most, or NO_ID. */
static u32 main_partner(const struct moves *moves, const member_list *group,
			const struct function_change *row)
{
	const struct function_change *best = NULL;

	vec_for_each(member, group) {
		if (link_either_way(moves, row, member->row) &&
		    (!best || fabs(member->row->change.estimate) > fabs(best->change.estimate)))
			best = member->row;
	}
	return best ? best->function : NO_ID;
}

static bool is_slower_as_a_whole(const struct verdict *verdict, const member_list *group,
				 double risk)
{
	__cleanup(arena__free) struct arena storage = { 0 };
	struct series sum = series__new(&verdict->design, &storage);

	vec_for_each(member, group)
		series__add(&sum, &verdict->design, &member->row->series);
	return verdict__judge(verdict, &sum, risk).finding == FINDING_SLOWER;
}

static void excuse_group(const struct moves *moves, struct function_change *seed, double risk)
{
	autovec member_list group = { 0 };

	gather_group(moves, seed, &group);
	drop_bystanders(&group);
	if (!find_member(&group, seed) || is_slower_as_a_whole(moves->verdict, &group, risk))
		return;
	vec_for_each(member, &group) {
		struct function_change *row = member->row;

		row->moved_with = main_partner(moves, &group, row);
		if (row->moved_with != NO_ID)
			row->change.finding = FINDING_MOVED;
	}
}

void verdict__excuse_moves(struct verdict *verdict, double risk)
{
	struct moves moves = { .verdict = verdict };

	if (verdict->runs->has_stacks)
		index_calls(&moves);
	vec_for_each(row, &verdict->functions) {
		if (row->is_tested && row->change.finding == FINDING_SLOWER)
			excuse_group(&moves, row, risk);
	}
	hashmap__free(&moves.calls);
	hashmap__free(&moves.callers);
}

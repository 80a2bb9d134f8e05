#include "cmd/top/history.h"

#include "model/machine/sweep.h"
#include "model/profile/merge.h"

#define ALL_EIGHTHS 8

struct history history__new(const struct profile_plan *plan, const struct comm_table *comms)
{
	return (struct history){ profile__new(plan, comms), .fresh = profile__new(plan, comms) };
}

/* Rounds up or down at random, so that on average the share that is kept is exact. */
static struct profile_sample thin(struct history *history, struct profile_sample sample,
				  u32 eighths_kept)
{
	u64 count;

	history->random_state =
		history->random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	count = (sample.count * eighths_kept + (history->random_state >> 61)) / ALL_EIGHTHS;
	sample.period = sample.period / sample.count * count +
			sample.period % sample.count * count / sample.count;
	sample.count = count;
	return sample;
}

/* Empties @from. */
static void move_share(struct history *history, struct profile *into, struct profile *from,
		       u32 eighths_kept, struct comm_table *new_comms)
{
	struct profile_import import = { into, from, &from->frames, .new_comms = new_comms };

	vec_for_each(sample, &from->samples) {
		struct profile_sample kept = thin(history, *sample, eighths_kept);

		if (kept.count)
			profile_import__add(&import, kept);
	}
	profile_import__free(&import);
	profile__free(from);
}

/* A copy leaves behind what only the dropped samples had. */
static void rebuild(struct history *history, struct profile *profile, u32 eighths_kept,
		    struct comm_table *new_comms)
{
	struct profile old = *profile;

	*profile = profile__new(old.plan, new_comms ?: old.comms);
	move_share(history, profile, &old, eighths_kept, new_comms);
}

static void rebuild_both(struct history *history, u32 eighths_kept, struct comm_table *new_comms)
{
	rebuild(history, &history->settled, eighths_kept, new_comms);
	rebuild(history, &history->fresh, eighths_kept, new_comms);
}

void history__limit(struct history *history)
{
	while (profile__bytes(&history->settled) + profile__bytes(&history->fresh) >
	       MOST_HISTORY_BYTES)
		rebuild_both(history, ALL_EIGHTHS / 2, NULL);
}

void history__settle(struct history *history, u32 eighths_kept)
{
	rebuild(history, &history->settled, eighths_kept, NULL);
	move_share(history, &history->settled, &history->fresh, ALL_EIGHTHS, NULL);
}

static void mark_maps(const struct profile *profile, bool *is_used)
{
	vec_for_each(frame, &profile->frames.frames) {
		if (frame->map)
			is_used[frame->map->id] = true;
	}
}

void history__sweep(struct history *history, struct machine *machine, const struct profile *shown)
{
	autofree bool *is_used = xcalloc(machine->maps.len, sizeof(bool));

	mark_maps(&history->settled, is_used);
	mark_maps(&history->fresh, is_used);
	if (shown)
		mark_maps(shown, is_used);
	machine__sweep(machine, is_used);
	/* Frames are found by the ids of their maps, which have changed. */
	rebuild_both(history, ALL_EIGHTHS, NULL);
}

void history__renew_comms(struct history *history, struct thread_table *threads)
{
	struct comm_table old = threads__renew_comms(threads);

	history->settled.comms = history->fresh.comms = &old;
	rebuild_both(history, ALL_EIGHTHS, &threads->comms);
	comms__free(&old);
}

static void forget_jit_symbols(struct profile *profile)
{
	vec_for_each(frame, &profile->frames.frames) {
		if (frame->map && frame->map->dso->kind == DSO_JIT) {
			frame->symbol = NULL;
			frame->place = NULL;
			frame->is_looked_up = false;
		}
	}
}

void history__forget_jit_symbols(struct history *history)
{
	forget_jit_symbols(&history->settled);
	forget_jit_symbols(&history->fresh);
}

void history__free(struct history *history)
{
	profile__free(&history->settled);
	profile__free(&history->fresh);
}

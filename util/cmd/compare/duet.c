#include "cmd/compare/duet.h"

#include <errno.h>
#include <math.h>
#include <sched.h>

#include "cmd/compare/round.h"

/* More pairs need more memory, and compete for what the cores share. */
#define MOST_PAIRS_BY_DEFAULT 4
/* A helper thread that is seldom busy is not worth a CPU, which would let more noise in. */
#define NEGLIGIBLE_CPUS 0.3

struct error *duet__prepare(struct duet *duet)
{
	cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
	int here = MAX(sched_getcpu(), 0);
	size_t needed = (size_t)MAX(duet->given.pairs, 1) * MAX(duet->given.cpus_per_pair, 1);

	if (sched_getaffinity(0, sizeof(allowed), allowed))
		return error__system(errno, "cannot tell which CPUs may be used");
	/* From this one on, so that two jobs on one machine seldom choose the same. */
	for (int i = 0; i < MOST_CPUS; i++) {
		if (CPU_ISSET_S((here + i) % MOST_CPUS, sizeof(allowed), allowed))
			vec_push(&duet->cpus, (here + i) % MOST_CPUS);
	}
	if (duet->given.pairs > MOST_TRIALS_AT_ONCE / NR_SIDES)
		return error__new("--duet-pairs: the limit is %d", MOST_TRIALS_AT_ONCE / NR_SIDES);
	return needed > duet->cpus.len ? error__new("this duet needs %zu CPUs, and %zu may be used",
						    needed, duet->cpus.len) :
					 NULL;
}

struct seating duet__seat(const struct duet *duet, double busy_cpus, bool may_repeat)
{
	struct seating seating = duet->given;
	size_t room = duet->cpus.len / MAX(seating.pairs, 1);

	if (!seating.cpus_per_pair)
		seating.cpus_per_pair =
			(u32)fmin(fmax(ceil(busy_cpus - NEGLIGIBLE_CPUS), 1), (double)room);
	/* Half of the CPUs stay free for the recorders, and for whatever else runs. */
	room = may_repeat ? duet->cpus.len / 2 / seating.cpus_per_pair : 1;
	if (!seating.pairs)
		seating.pairs = (u32)MAX(MIN(room, MOST_PAIRS_BY_DEFAULT), 1);
	return seating;
}

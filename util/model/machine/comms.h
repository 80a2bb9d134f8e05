/* The names of threads. All zeroes is an empty table. */
#pragma once

#include "base/intern.h"

typedef u32 comm_id;

struct comm_table {
	struct intern_table names;
	u32_vec name_of_comm;
	u32_vec comm_of_name;
};

/* Equal names have one id. */
comm_id comms__add(struct comm_table *table, const char *name);
/* An id of its own, for a thread whose name is not known yet. */
comm_id comms__add_stand_in(struct comm_table *table, const char *name);
/* Gives a stand-in the name of @comm, also where it was used before. */
void comms__settle(struct comm_table *table, comm_id stand_in, comm_id comm);
void comms__free(struct comm_table *table);

/* Safe to print. It lives as long as the table. */
static inline const char *comms__name(const struct comm_table *table, comm_id comm)
{
	return intern__bytes(&table->names, table->name_of_comm.items[comm]);
}

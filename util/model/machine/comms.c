#include "model/machine/comms.h"

#include "base/text.h"

static u32 add_name(struct comm_table *table, const char *name)
{
	STRBUF(printable);

	if (text_is_printable(name, strlen(name)))
		return intern__add_str(&table->names, name);
	text_add_printable(&printable, name, strlen(name));
	return intern__add_str(&table->names, printable.data);
}

comm_id comms__add_stand_in(struct comm_table *table, const char *name)
{
	vec_push(&table->name_of_comm, add_name(table, name));
	return (comm_id)table->name_of_comm.len - 1;
}

comm_id comms__add(struct comm_table *table, const char *name)
{
	u32 index = add_name(table, name);

	vec_extend_to(&table->comm_of_name, index + 1, 0xff);
	if (table->comm_of_name.items[index] == NO_ID)
		table->comm_of_name.items[index] = comms__add_stand_in(table, name);
	return table->comm_of_name.items[index];
}

void comms__settle(struct comm_table *table, comm_id stand_in, comm_id comm)
{
	table->name_of_comm.items[stand_in] = table->name_of_comm.items[comm];
}

void comms__free(struct comm_table *table)
{
	intern__free(&table->names);
	vec_free(&table->name_of_comm);
	vec_free(&table->comm_of_name);
}

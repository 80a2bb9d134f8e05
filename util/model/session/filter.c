#include "model/session/filter.h"

#include "base/number.h"
#include "base/text.h"

bool filter__takes_comm(const struct sample_filter *filter, const char *comm)
{
	return !filter->comms.len || str_vec__contains(&filter->comms, comm);
}

bool filter__takes_task(const struct sample_filter *filter, s32 pid, s32 tid)
{
	return (!filter->pids.len || int_vec__contains(&filter->pids, pid)) &&
	       (!filter->tids.len || int_vec__contains(&filter->tids, tid));
}

static bool takes_dso(const str_vec *names, const struct dso *dso)
{
	if (!dso)
		return str_vec__contains(names, "[unknown]");
	return str_vec__contains(names, dso->short_name) ||
	       str_vec__contains(names, dso->long_name);
}

static bool takes_symbol(const str_vec *names, const struct symbol *symbol)
{
	vec_for_each(name, names) {
		if (symbol__is_called(symbol, *name))
			return true;
	}
	return false;
}

static bool takes_address(const str_vec *names, const struct frame *frame)
{
	vec_for_each(name, names) {
		u64 address;

		if (str_starts_with(*name, "0x") && parse_u64(*name, &address) &&
		    (address == frame->ip || address == frame__address(frame)))
			return true;
	}
	return false;
}

bool filter__takes_frame(const struct sample_filter *filter, struct machine *machine, frame_id id)
{
	const struct frame *frame = machine__frame_at(machine, id);
	const struct symbol *symbol;

	if (filter->dsos.len && !takes_dso(&filter->dsos, frame__dso(frame)))
		return false;
	if (!filter__looks_at_symbols(filter))
		return true;
	symbol = machine__symbol(machine, id);
	if (!symbol && (filter->hide_unresolved || filter->symbol_part))
		return false;
	if (filter->symbol_part && !strstr(symbol->name, filter->symbol_part))
		return false;
	return !filter->symbols.len || (symbol && takes_symbol(&filter->symbols, symbol)) ||
	       takes_address(&filter->symbols, frame);
}

void filter__free(struct sample_filter *filter)
{
	str_vec__free(&filter->comms);
	str_vec__free(&filter->dsos);
	str_vec__free(&filter->symbols);
	vec_free(&filter->pids);
	vec_free(&filter->tids);
}

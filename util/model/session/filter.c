#include "model/session/filter.h"

#include "base/number.h"
#include "base/text.h"

bool filter__takes_comm(const struct sample_filter *filter, const char *comm)
{
	return !filter->comms.len || str_vec__contains(&filter->comms, comm);
}

static bool takes_dso(const str_vec *names, const struct dso *dso)
{
	if (!dso)
		return str_vec__contains(names, "[unknown]");
	return str_vec__contains(names, dso->short_name) ||
	       str_vec__contains(names, dso->long_name);
}

/* A name may also be an address. */
static bool takes_symbol(const str_vec *names, const struct frame *frame,
			 const struct symbol *symbol)
{
	vec_for_each(name, names) {
		u64 address;

		if ((symbol && symbol__is_called(symbol, *name)) ||
		    (str_starts_with(*name, "0x") && parse_u64(*name, &address) &&
		     (address == frame->ip || address == frame__address(frame))))
			return true;
	}
	return false;
}

bool filter__takes_frame(const struct sample_filter *filter, const struct frame *frame)
{
	const struct symbol *symbol =
		filter__looks_at_symbols(filter) ? frame__find_symbol(frame) : NULL;

	if (filter->dsos.len && !takes_dso(&filter->dsos, frame__dso(frame)))
		return false;
	if (!filter__looks_at_symbols(filter))
		return true;
	if (!symbol && (filter->hide_unresolved || filter->symbol_part))
		return false;
	if (filter->symbol_part && !strstr(symbol->name, filter->symbol_part))
		return false;
	return !filter->symbols.len || takes_symbol(&filter->symbols, frame, symbol);
}

void filter__free(struct sample_filter *filter)
{
	str_vec__free(&filter->comms);
	str_vec__free(&filter->dsos);
	str_vec__free(&filter->symbols);
	vec_free(&filter->pids);
	vec_free(&filter->tids);
}

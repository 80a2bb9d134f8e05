#include "model/session/filter.h"

#include "base/number.h"
#include "base/text.h"
#include "binary/symbol/stable-names.h"

bool filter__takes_comm(const struct sample_filter *filter, const char *comm)
{
	return !filter->comms.len || str_vec__contains(&filter->comms, comm);
}

static bool takes_dso(const struct sample_filter *filter, const struct dso *dso)
{
	autofree char *stable =
		dso && filter->by_stable_names ? stable_binary_name(dso->short_name) : NULL;

	if (!dso)
		return str_vec__contains(&filter->dsos, "[unknown]");
	return str_vec__contains(&filter->dsos, dso->short_name) ||
	       str_vec__contains(&filter->dsos, dso->long_name) ||
	       (stable && str_vec__contains(&filter->dsos, stable));
}

static bool is_same_function(const char *name, const char *other)
{
	autofree char *stable = stable_function_name(name);
	autofree char *other_stable = stable_function_name(other);

	return str_equal(stable, other_stable);
}

/* A name may also be an address. */
static bool takes_symbol(const struct sample_filter *filter, const struct frame *frame,
			 const struct symbol *symbol)
{
	vec_for_each(name, &filter->symbols) {
		u64 address;

		if ((symbol && symbol__is_called(symbol, *name)) ||
		    (symbol && filter->by_stable_names && is_same_function(symbol->name, *name)) ||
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

	if (filter->dsos.len && !takes_dso(filter, frame__dso(frame)))
		return false;
	if (!filter__looks_at_symbols(filter))
		return true;
	if (!symbol && (filter->hide_unresolved || filter->symbol_part))
		return false;
	if (filter->symbol_part && !strstr(symbol->name, filter->symbol_part))
		return false;
	return !filter->symbols.len || takes_symbol(filter, frame, symbol);
}

void filter__free(struct sample_filter *filter)
{
	str_vec__free(&filter->comms);
	str_vec__free(&filter->dsos);
	str_vec__free(&filter->symbols);
	vec_free(&filter->pids);
	vec_free(&filter->tids);
	vec_free(&filter->parallelisms);
}

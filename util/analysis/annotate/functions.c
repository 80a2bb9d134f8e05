#include "analysis/annotate/functions.h"

#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "binary/symbol/short-name.h"

#define MOST_SUGGESTIONS 5

static int compare_functions(const void *left, const void *right)
{
	const struct sampled_function *a = left, *b = right;

	return COMPARE(a->table, b->table)			       ?:
		       COMPARE(b->own.period, a->own.period)	       ?:
		       strcmp(a->symbol->name, b->symbol->name)	       ?:
		       COMPARE(a->symbol->dso->id, b->symbol->dso->id) ?:
		       COMPARE(a->symbol->start, b->symbol->start);
}

void sampled_functions__add(struct sampled_functions *functions, struct hists *hists,
			    const struct hist_table *table)
{
	autovec address_counts counts = { 0 };
	__cleanup(hashmap__free) struct hashmap index_by_symbol = { 0 };
	u32 first = 0;

	while (first + 1 < table->nr_events && !hist_table__shows_member(hists, table, first))
		first++;
	hists__list_addresses(hists, table, &counts);
	vec_for_each(count, &counts) {
		struct symbol *symbol = count->symbol;
		struct sampled_function *function;
		u32 index;

		if (!symbol) {
			functions->unnamed_samples += count->samples;
			continue;
		}
		index = hashmap__add(&index_by_symbol, (uintptr_t)symbol, 0, functions->list.len);
		if (index == functions->list.len)
			vec_push(&functions->list, { .symbol = symbol,
						     .table = table,
						     .whole_period = table->totals[first].period });
		function = &functions->list.items[index];
		vec_push(&function->counts, *count);
		if (count->member == first) {
			function->own.period += count->period;
			function->own.samples += count->samples;
		}
	}
	vec_sort(&functions->list, compare_functions);
}

const struct sampled_function *sampled_functions__find(const struct sampled_functions *functions,
						       const struct hist_table *table,
						       const struct symbol *symbol)
{
	vec_for_each(function, &functions->list) {
		if (function->symbol == symbol && function->table == table)
			return function;
	}
	return NULL;
}

typedef bool function_test(const struct sampled_function *function, const void *wanted);

/* Returns false, and keeps them all, if none passes. */
static bool keep_if_any(struct sampled_functions *functions, function_test *passes,
			const void *wanted)
{
	size_t kept = 0;
	bool any = false;

	vec_for_each(function, &functions->list)
		any |= passes(function, wanted);
	if (!any)
		return false;
	vec_for_each(function, &functions->list) {
		if (passes(function, wanted))
			functions->list.items[kept++] = *function;
		else
			vec_free(&function->counts);
	}
	functions->list.len = kept;
	return true;
}

static bool has_name(const struct sampled_function *function, const void *name)
{
	return symbol__is_called(function->symbol, name);
}

/* A name as one would type it: "std::vector::at". To be freed. */
static char *bare_name(const char *name)
{
	STRBUF(shortened);
	STRBUF(bare);

	short_name__add(&shortened, name);
	for (const char *at = strbuf__str(&shortened); *at;) {
		if (str_starts_with(at, "<>"))
			at += 2;
		else
			strbuf__add_char(&bare, *at++);
	}
	return strbuf__detach(&bare);
}

static bool has_mangled_name(const struct sampled_function *function, const void *name)
{
	const char *mangled = function->symbol->mangled_name;
	const char *rest = mangled ? str_after(mangled, name) : NULL;

	return rest && (!*rest || *rest == '.' || *rest == '@');
}

/* Whether @text starts with @prefix, however either is spaced. */
static bool starts_alike(const char *text, const char *prefix)
{
	for (; *(prefix = text_skip_space(prefix)); prefix++, text++) {
		text = text_skip_space(text);
		if (*text != *prefix)
			return false;
	}
	return true;
}

static bool adds_parameters(const struct sampled_function *function, const char *typed)
{
	const char *rest = str_after(typed, function->symbol->name);

	return rest && *rest == '(';
}

/* Only C++ names say what their parameters are. */
static bool has_signature(const struct sampled_function *function, const void *typed)
{
	const struct symbol *symbol = function->symbol;
	const char *rest;
	STRBUF(signature);

	if (!adds_parameters(function, typed))
		return false;
	if (!symbol->mangled_name)
		return true;
	demangle_name(symbol->mangled_name, true, &signature);
	/* A template's signature starts with its return type. */
	rest = strstr(signature.data, symbol->name);
	return rest && starts_alike(rest, typed);
}

static bool has_bare_name(const struct sampled_function *function, const void *name)
{
	autofree char *bare = bare_name(function->symbol->name);

	return str_equal(bare, name);
}

static void suggest(str_vec *names, const char *name)
{
	if (*name && names->len < MOST_SUGGESTIONS && !str_vec__contains(names, name))
		vec_push(names, xstrdup(name));
}

static struct error *no_such_function(const struct sampled_functions *functions, const char *typed)
{
	struct error *error = error__new("no function named '%s' has samples", typed);
	struct suggestion nearest = { .typed = typed };
	__cleanup(str_vec__free) str_vec names = { 0 }, known = { 0 };
	bool any_near;
	STRBUF(list);

	vec_for_each(function, &functions->list) {
		vec_push(&known, bare_name(function->symbol->name));
		suggestion__offer(&nearest, vec_last(&known));
	}
	suggest(&names, nearest.best);
	vec_for_each(name, &known) {
		if (strcasestr(*name, typed))
			suggest(&names, *name);
	}
	any_near = names.len;
	for (size_t i = 0; !any_near && i < known.len; i++)
		suggest(&names, known.items[i]);
	vec_for_each(name, &names)
		strbuf__addf(&list, "%s'%s'", list.len ? ", " : "", *name);
	if (!list.len)
		return error;
	if (any_near)
		return error__remedy(error, "the nearest names are %s", list.data);
	return error__remedy(error,
			     "an inlined function is shown inside its caller; the hottest are %s",
			     list.data);
}

struct error *sampled_functions__keep_named(struct sampled_functions *functions, const char *name)
{
	autofree char *copy = xstrdup(name);
	const char *typed = text_trim(copy);
	autofree char *bare = bare_name(typed);

	if (keep_if_any(functions, has_name, name) || keep_if_any(functions, has_name, typed) ||
	    keep_if_any(functions, has_mangled_name, typed) ||
	    keep_if_any(functions, has_signature, typed))
		return NULL;
	vec_for_each(function, &functions->list) {
		if (adds_parameters(function, typed))
			return error__remedy(
				error__new("no function named '%s' has samples", typed),
				"leave the parameters out to see every overload");
	}
	if (keep_if_any(functions, has_bare_name, bare))
		return NULL;
	return no_such_function(functions, typed);
}

static bool has_share(const struct sampled_function *function, const void *percent)
{
	return percent_of(function->own.period, function->whole_period) >= *(const double *)percent;
}

void sampled_functions__keep_above(struct sampled_functions *functions, double percent)
{
	if (!keep_if_any(functions, has_share, &percent))
		sampled_functions__free(functions);
}

void sampled_functions__free(struct sampled_functions *functions)
{
	vec_for_each(function, &functions->list)
		vec_free(&function->counts);
	vec_free(&functions->list);
}

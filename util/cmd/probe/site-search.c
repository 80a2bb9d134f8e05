#include "cmd/probe/site-search.h"

#include <dwarf.h>

#include "base/log.h"
#include "base/text.h"
#include "cmd/probe/instructions.h"
#include "cmd/probe/lines.h"

struct site_search {
	struct probe_image *image;
	const struct probe_spec *spec;
	const struct site_options *options;
	struct name_pattern pattern;
	const char *version, *file; /* that the function must have, or NULL */
	enum name_fit fit;	    /* of the sites so far */
	site_list *sites;
	size_t nr_inlined_left_out;
};

static void offer(struct site_search *search, enum name_fit fit, struct probe_site site)
{
	if (!fit || fit < search->fit)
		return;
	if (fit > search->fit)
		search->sites->len = 0;
	search->fit = fit;
	site.is_optional = fit == FIT_GLOB;
	vec_push(search->sites, site);
}

static void offer_symbols(struct site_search *search, bool of_old_versions)
{
	vec_for_each(symbol, &search->image->functions) {
		if (search->version ?
			    !symbol->version || !str_equal(symbol->version, search->version) :
			    symbol->is_old_version != of_old_versions)
			continue;
		offer(search, name_pattern__fit(&search->pattern, symbol->name),
		      (struct probe_site){ symbol->address, symbol->name, .symbol = symbol });
	}
}

/* GCC splits a function in two, and may then inline the second half back into the first. */
static bool is_second_half(Dwarf_Die *copy, Dwarf_Die *caller)
{
	return die_number(copy, DW_AT_call_line, 0) == function_line(copy) &&
	       str_equal(function_name(copy), function_name(caller));
}

static enum name_fit fit_of_copy(const struct site_search *search, Dwarf_Die *copy)
{
	if (search->spec->function)
		return function_fit(copy, &search->pattern);
	return function_line(copy) == search->spec->line ? FIT_EXACT : FIT_NONE;
}

static void offer_copy(void *context, Dwarf_Die *copy, Dwarf_Die *caller, u64 entry)
{
	struct site_search *search = context;
	enum name_fit fit = fit_of_copy(search, copy);
	const struct image_function *symbol;

	if (!fit || (search->file && !function_is_in_file(copy, search->file)))
		return;
	if (caller && is_second_half(copy, caller))
		return;
	symbol = caller ? NULL : probe_image__function_at(search->image, entry);
	if (symbol && (is_function_fragment(symbol->name) || symbol->is_old_version))
		return;
	offer(search, fit,
	      (struct probe_site){ .address = entry,
				   .function = function_name(copy),
				   .symbol = symbol && symbol->address == entry ? symbol : NULL,
				   .copy = *copy,
				   .is_inlined = caller });
}

/* Of aliases, the plainest name comes first. */
static int compare_sites(const void *left, const void *right)
{
	const struct probe_site *a = left, *b = right;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	if (a->is_inlined != b->is_inlined)
		return COMPARE(a->is_inlined, b->is_inlined);
	return COMPARE(strspn(a->function, "_"), strspn(b->function, "_")) ?:
		       strcmp(a->function, b->function)			   ?:
		       COMPARE(!a->copy.addr, !b->copy.addr);
}

/* A function that is inlined at the very start of another is still called. */
static void drop_repeats(site_list *sites)
{
	size_t kept = 0;

	vec_sort(sites, compare_sites);
	vec_for_each(site, sites) {
		const struct probe_site *last = kept ? &sites->items[kept - 1] : NULL;
		bool is_alias = last && site->address && !site->is_inlined && !last->is_inlined;

		if (!last || last->address != site->address ||
		    !(is_alias || str_equal(last->function, site->function)))
			sites->items[kept++] = *site;
	}
	sites->len = kept;
}

static struct error *check_count(const struct site_search *search)
{
	if (search->sites->len <= search->options->most_sites)
		return NULL;
	return error__remedy(error__new("it stands for %zu places, and the limit is %u",
					search->sites->len, search->options->most_sites),
			     "narrow it, or raise --max-probes");
}

static bool has_version(const struct probe_image *image, const char *version)
{
	vec_for_each(symbol, &image->functions) {
		if (symbol->version && str_equal(symbol->version, version))
			return true;
	}
	return false;
}

static struct error *find_copies(struct site_search *search)
{
	const struct probe_spec *spec = search->spec;
	bool needs_dwarf = search->file || spec->has_line;
	bool wants_dwarf = needs_dwarf || (!search->version && !search->options->no_inlines);
	Dwarf *dwarf = wants_dwarf ? probe_image__dwarf(search->image) : NULL;

	if (needs_dwarf && !dwarf)
		return probe_image__no_dwarf(search->image, "source files and lines");
	if (!needs_dwarf)
		offer_symbols(search, false);
	/* A glob that is far too wide is refused before the long search. */
	drop_repeats(search->sites);
	TRY(check_count(search));
	if (dwarf)
		for_each_function_copy(dwarf, offer_copy, search);
	if (!needs_dwarf && !search->sites->len)
		offer_symbols(search, true);
	return search->sites->len ?
		       NULL :
		       probe_image__no_such_function(search->image, search->pattern.text);
}

static struct error *no_such_line(const struct site_search *search,
				  const struct nearby_lines *nearby, u32 base)
{
	struct error *error;

	if (!nearby->has_file)
		return error__new("%s has no code from such a file", search->image->label);
	error = error__new("that line has no code%s", base ? " in the function" : "");
	if (nearby->before > base && nearby->after)
		return error__remedy(error, "the nearest lines with code are %u and %u",
				     nearby->before - base, nearby->after - base);
	return error__remedy(error, "the nearest line with code is %u",
			     (nearby->after ?: nearby->before) - base);
}

static struct error *find_file_line(struct site_search *search)
{
	Dwarf *dwarf = probe_image__dwarf(search->image);
	struct nearby_lines nearby = { 0 };
	size_t kept = 0;

	if (!dwarf)
		return probe_image__no_dwarf(search->image, "source files and lines");
	line_sites__find(dwarf,
			 &(struct line_query){ search->spec->file, search->spec->line, NULL },
			 search->sites, &nearby);
	/* The line of a function's name stands for its entry, wherever else it is cited. */
	vec_for_each(site, search->sites) {
		if (function_line(&site->copy) != search->spec->line)
			search->sites->items[kept++] = *site;
	}
	search->sites->len = kept;
	search->file = search->spec->file;
	search->fit = FIT_EXACT;
	if (nearby.has_file)
		for_each_function_copy(dwarf, offer_copy, search);
	return search->sites->len ? NULL : no_such_line(search, &nearby, 0);
}

static struct error *move_to_line(struct site_search *search)
{
	autovec site_list copies = *search->sites;
	autovec VEC(struct line_query) queries = { 0 };
	struct nearby_lines nearby = { 0 };

	*search->sites = (site_list){ 0 };
	vec_for_each(copy, &copies) {
		struct line_query query = { function_file(&copy->copy),
					    function_line(&copy->copy) + search->spec->line,
					    &search->pattern };
		bool is_new = true;

		if (!query.file || !function_line(&copy->copy))
			return function_lacks_line();
		vec_for_each(known, &queries)
			is_new = is_new &&
				 (known->line != query.line || !str_equal(known->file, query.file));
		if (is_new)
			vec_push(&queries, query);
	}
	vec_for_each(query, &queries)
		line_sites__find(probe_image__dwarf(search->image), query, search->sites, &nearby);
	if (search->sites->len)
		return NULL;
	if (queries.len != 1)
		return error__new("that line has no code in any such function");
	return no_such_line(search, &nearby, queries.items->line - search->spec->line);
}

static struct error *unless_forced(const struct site_search *search, struct error *error)
{
	if (!error || error->code != PLACE_IS_UNCHECKED)
		return error;
	if (!search->options->force)
		return error->remedy ? error : error__remedy(error, "-f adds it at your own risk");
	error__warn(error);
	return NULL;
}

/* The kernel decodes its own code before it accepts a kprobe. */
static struct error *move_and_check(const struct site_search *search, struct probe_site *site)
{
	const struct probe_spec *spec = search->spec;
	u64 start = spec->is_address ? 0 : site->address, offset;

	if (site->symbol && site->symbol->size && spec->offset >= site->symbol->size)
		return error__new("the function has only %llu bytes", site->symbol->size);
	if (!spec->is_address)
		site->address += spec->offset;
	TRY(check_alignment(search->image, spec->is_address ? site->address : spec->offset));
	if (search->image->kind == PROBE_KERNEL)
		return NULL;
	if (!probe_image__file_offset(search->image, site->address, &offset))
		return error__new("it is not in the code of %s", search->image->label);
	if (spec->offset)
		TRY(unless_forced(search,
				  check_instruction_start(search->image, start, site->address)));
	if (spec->is_return)
		TRY(unless_forced(search, check_return_probe(search->image, site->address)));
	return NULL;
}

/* The symbol of an IFUNC is its resolver, which runs once, when the library is loaded. */
static struct error *add_implementations(const struct site_search *search, struct probe_site site)
{
	autovec u64_vec choices = { 0 };

	if (search->spec->offset)
		return error__remedy(error__new("it is an IFUNC, with several implementations"),
				     "give an offset in one of those");
	TRY(error__context(find_ifunc_choices(search->image, site.symbol, &choices),
			   "it is an IFUNC"));
	log_debug("%s is an IFUNC, so its implementations are probed", site.function);
	site.symbol = NULL;
	site.copy = (Dwarf_Die){ 0 };
	vec_for_each(address, &choices) {
		site.address = *address;
		TRY(move_and_check(search, &site));
		vec_push(search->sites, site);
	}
	return NULL;
}

static struct error *settle(struct site_search *search, struct probe_site site)
{
	const struct probe_image *image = search->image;

	if (site.is_inlined && (search->spec->is_return || search->spec->offset)) {
		search->nr_inlined_left_out++;
		return NULL;
	}
	if (site.is_inlined && search->options->no_inlines)
		return NULL;
	/* The rest is freed after booting. */
	if (image->text_end && site.function &&
	    (site.address < image->text_start || site.address >= image->text_end))
		return NULL;
	if (site.symbol && site.symbol->is_ifunc)
		return add_implementations(search, site);
	TRY(move_and_check(search, &site));
	vec_push(search->sites, site);
	return NULL;
}

static void warn_of_exceptions(const struct site_search *search)
{
	vec_for_each(site, search->sites) {
		if (site->function && str_starts_with(site->function, "_Z")) {
			log_warning(
				"an exception that passes through '%s' will end the program while "
				"the event is open",
				search->spec->place);
			return;
		}
	}
}

static struct error *settle_all(struct site_search *search)
{
	const char *lacking = search->spec->is_return ? "return" : "offsets";
	autovec site_list found = *search->sites;

	*search->sites = (site_list){ 0 };
	drop_repeats(&found);
	vec_for_each(site, &found) {
		struct error *error = settle(search, *site);

		if (error && !site->is_optional)
			return error;
		error__warn(error__context(error, "%s is left out", site->function));
	}
	drop_repeats(search->sites);
	if (!search->sites->len && search->nr_inlined_left_out)
		return error__new("the function is always inlined, so it has no %s", lacking);
	if (!search->sites->len)
		return error__new("none of its places can take a probe");
	if (search->nr_inlined_left_out && !search->options->no_inlines)
		log_warning("'%s' misses %zu inlined cop%s, which can have no %s",
			    search->spec->place, search->nr_inlined_left_out,
			    search->nr_inlined_left_out > 1 ? "ies" : "y", lacking);
	if (search->spec->is_return && search->image->kind == PROBE_USER)
		warn_of_exceptions(search);
	return check_count(search);
}

static struct error *find_function(struct site_search *search)
{
	const struct probe_spec *spec = search->spec;
	const char *at = strchrnul(spec->function, '@');
	autofree char *name = xstrndup(spec->function, (size_t)(at - spec->function));

	name_pattern__init(&search->pattern, name);
	if (*at)
		search->version = at + strspn(at, "@");
	if (!*at && spec->file && has_version(search->image, spec->file))
		search->version = spec->file;
	else
		search->file = spec->file;
	TRY(find_copies(search));
	return spec->line ? move_to_line(search) : NULL;
}

/* As upstream has it, a number is an offset in the file; failing that, a link-time address. */
static struct error *find_address(struct site_search *search)
{
	const struct probe_image *image = search->image;
	u64 typed = search->spec->offset, address, offset;

	if (image->kind == PROBE_KERNEL ||
	    !elf_file__address_of(image->dso->binary, typed, &address) ||
	    !probe_image__file_offset(image, address, &offset))
		address = typed;
	vec_push(search->sites, { .address = address });
	return NULL;
}

struct error *probe_sites__find(struct probe_image *image, const struct probe_spec *spec,
				const struct site_options *options, site_list *sites)
{
	struct site_search search = {
		.image = image, .spec = spec, .options = options, .sites = sites
	};

	TRY(spec->is_address ? find_address(&search) :
	    spec->function   ? find_function(&search) :
			       find_file_line(&search));
	return settle_all(&search);
}

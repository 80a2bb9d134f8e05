#include "output/text/thread-counts-text.h"

/* The columns are as wide as what is in them, so all cells are made first. */
static void add_ids(str_vec *cells, const struct counted_thread *thread)
{
	vec_push(cells, thread ? xasprintf("%d", thread->pid) : xstrdup("PID"));
	vec_push(cells, thread ? xasprintf("%d", thread->tid) : xstrdup("TID"));
}

static size_t add_wide_cells(str_vec *cells, const struct thread_counts *counts,
			     const struct evlist *evlist)
{
	size_t nr_columns;

	add_ids(cells, NULL);
	evlist__for_each(evsel, evlist) {
		if (evsel->attr.inherit_stat && !evsel__is_dummy(evsel))
			vec_push(cells, xstrdup(evsel__name(evsel)));
	}
	nr_columns = cells->len;
	vec_for_each(thread, &counts->threads) {
		add_ids(cells, thread);
		evlist__for_each(evsel, evlist) {
			if (evsel->attr.inherit_stat && !evsel__is_dummy(evsel))
				vec_push(cells,
					 xasprintf("%llu", counted_thread__count(thread, evsel)));
		}
	}
	return nr_columns;
}

static size_t add_raw_cells(str_vec *cells, const struct thread_counts *counts,
			    const struct evlist *evlist)
{
	size_t nr_columns;

	add_ids(cells, NULL);
	vec_push(cells, xstrdup("Name"));
	vec_push(cells, xstrdup("Raw"));
	vec_push(cells, xstrdup("Count"));
	nr_columns = cells->len;
	vec_for_each(thread, &counts->threads) {
		evlist__for_each(evsel, evlist) {
			if (!evsel->attr.inherit_stat || evsel__is_dummy(evsel))
				continue;
			add_ids(cells, thread);
			vec_push(cells, xstrdup(evsel__name(evsel)));
			vec_push(cells, xasprintf("%x", evsel->index));
			vec_push(cells, xasprintf("%llu", counted_thread__count(thread, evsel)));
		}
	}
	return nr_columns;
}

void thread_counts__print(struct output *out, const struct thread_counts *counts,
			  const struct evlist *evlist, bool is_raw)
{
	__cleanup(str_vec__free) str_vec cells = { 0 };
	size_t nr_columns = (is_raw ? add_raw_cells : add_wide_cells)(&cells, counts, evlist);
	autofree size_t *widths = xcalloc(nr_columns, sizeof(*widths));

	for (size_t i = 0; i < cells.len; i++)
		widths[i % nr_columns] = MAX(widths[i % nr_columns], strlen(cells.items[i]));
	for (size_t i = 0; i < cells.len && output__relieve(out); i++)
		strbuf__addf(&out->text, "%s%*s%s", i ? "  " : "# ", (int)widths[i % nr_columns],
			     cells.items[i], (i + 1) % nr_columns ? "" : "\n");
}

#include "output/text/lock-text.h"

#include "analysis/lock/lock-types.h"
#include "base/text.h"

#define NAME_WIDTH 20
#define COUNT_WIDTH 10
#define TIME_WIDTH 12

static const struct {
	const char *name, *heading;
} figures[NR_LOCK_FIGURES] = {
	[LOCK_ACQUIRED] = { "acquired", "acquired" },
	[LOCK_CONTENDED] = { "contended", "contended" },
	[LOCK_AVERAGE_WAIT] = { "avg_wait", "avg wait" },
	[LOCK_TOTAL_WAIT] = { "wait_total", "total wait" },
	[LOCK_LONGEST_WAIT] = { "wait_max", "max wait" },
	[LOCK_SHORTEST_WAIT] = { "wait_min", "min wait" },
};

struct error *option_lock_figures(void *target, const char *argument)
{
	__cleanup(str_vec__free) str_vec names = text_pieces(argument, ", ");
	int_vec *chosen = target;

	vec_for_each(name, &names) {
		int figure = 0;

		while (figure < NR_LOCK_FIGURES && !str_equal(figures[figure].name, *name))
			figure++;
		if (figure == NR_LOCK_FIGURES)
			return error__new("'%s' is not acquired, contended, avg_wait, wait_total, "
					  "wait_max or wait_min",
					  *name);
		if (!int_vec__contains(chosen, figure))
			vec_push(chosen, figure);
	}
	return names.len ? NULL : error__new("the list is empty");
}

static int compare_rows(const void *left, const void *right, void *keys)
{
	const struct lock_row *a = left, *b = right;

	vec_for_each(key, (const int_vec *)keys) {
		if (a->figures[*key] != b->figures[*key])
			return COMPARE(b->figures[*key], a->figures[*key]);
	}
	return COMPARE(b->figures[LOCK_TOTAL_WAIT], a->figures[LOCK_TOTAL_WAIT]) ?:
		       COMPARE(a->address, b->address)				 ?:
		       COMPARE(a->tid, b->tid)					 ?:
		       strcmp(a->stack, b->stack);
}

static bool is_time(int figure)
{
	return figure > LOCK_CONTENDED;
}

/* In single precision, whose last digit is upstream's. */
static void add_time(struct strbuf *out, u64 time)
{
	static const struct {
		float length;
		const char *name;
	} units[] = {
		{ 3.6e12F, "h " }, { 6e10F, "m " }, { 1e9F, "s " }, { 1e6F, "ms" }, { 1e3F, "us" }
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if ((float)time >= units[i].length) {
			strbuf__addf(out, "%9.2f %s ", (double)((float)time / units[i].length),
				     units[i].name);
			return;
		}
	}
	strbuf__addf(out, "%9llu ns ", time);
}

static void add_figures(struct strbuf *out, const struct lock_row *row,
			const struct lock_style *style)
{
	vec_for_each(field, &style->fields) {
		if (style->separator)
			strbuf__addf(out, "%llu%s ", row->figures[*field], style->separator);
		else if (is_time(*field))
			add_time(out, row->figures[*field]);
		else
			strbuf__addf(out, "%*llu ", COUNT_WIDTH, row->figures[*field]);
	}
}

static void add_separated_headings(struct strbuf *out, enum lock_grouping grouping,
				   const struct lock_style *style)
{
	const char *separator = style->separator;

	strbuf__add_str(out, "# output: ");
	vec_for_each(field, &style->fields)
		strbuf__addf(out, "%s%s ", figures[*field].heading, separator);
	if (grouping == LOCKS_BY_THREAD)
		strbuf__addf(out, "pid%s comm\n", separator);
	else if (grouping == LOCKS_BY_ADDRESS)
		strbuf__addf(out, "address%s symbol%s type\n", separator, separator);
	else if (style->with_stacks)
		strbuf__addf(out, "type%s caller%s stacktrace\n", separator, separator);
	else
		strbuf__addf(out, "type%s caller\n", separator);
}

static void add_headings(struct strbuf *out, enum lock_grouping grouping,
			 const struct lock_style *style)
{
	if (style->is_report)
		strbuf__addf(out, "%*s ", NAME_WIDTH, "Name");
	vec_for_each(field, &style->fields)
		strbuf__addf(out, "%*s ", is_time(*field) ? TIME_WIDTH : COUNT_WIDTH,
			     figures[*field].heading);
	if (!style->is_report)
		strbuf__add_str(out, grouping == LOCKS_BY_THREAD  ? "         pid   comm" :
				     grouping == LOCKS_BY_ADDRESS ? "           address   symbol" :
								    "        type   caller");
	strbuf__add_str(out, "\n\n");
}

static void add_report_row(struct strbuf *out, const struct lock_row *row,
			   enum lock_grouping grouping, const struct lock_style *style)
{
	const char *name = grouping == LOCKS_BY_THREAD ? row->comm : row->caller;

	if (strlen(name) < NAME_WIDTH)
		strbuf__addf(out, "%*s ", NAME_WIDTH, name);
	else
		strbuf__addf(out, " %.*s... ", NAME_WIDTH - 4, name);
	add_figures(out, row, style);
}

static void add_stack(struct strbuf *out, const struct lock_row *row, const char *separator)
{
	__cleanup(str_vec__free) str_vec frames = text_pieces(row->stack, "\n");

	vec_for_each(frame, &frames) {
		int address_length = (int)strcspn(*frame, " ");

		if (separator)
			strbuf__addf(out, "%s %.*s %s", frame == frames.items ? separator : ":",
				     address_length, *frame,
				     text_skip_space(*frame + address_length));
		else
			strbuf__addf(out, "\n\t\t\t%s", *frame);
	}
}

static void add_contention_row(struct strbuf *out, const struct lock_row *row,
			       enum lock_grouping grouping, const struct lock_style *style)
{
	struct lock_type type = lock_type__of(row->flags);
	const char *separator = style->separator;

	add_figures(out, row, style);
	if (grouping == LOCKS_BY_THREAD && separator)
		strbuf__addf(out, "%d%s %s", row->tid, separator, row->comm);
	else if (grouping == LOCKS_BY_THREAD)
		strbuf__addf(out, "  %10d   %s", row->tid, row->comm);
	else if (grouping == LOCKS_BY_ADDRESS && separator)
		strbuf__addf(out, "%llx%s %s%s %s", row->address, separator, row->symbol, separator,
			     type.name);
	else if (grouping == LOCKS_BY_ADDRESS)
		strbuf__addf(out, "  %016llx   %s (%s)", row->address, row->symbol, type.name);
	else if (separator)
		strbuf__addf(out, "%s%s %s", type.with_mode, separator, row->caller);
	else
		strbuf__addf(out, "  %10s   %s", type.with_mode, row->caller);
	if (grouping == LOCKS_BY_STACK && style->with_stacks)
		add_stack(out, row, separator);
}

size_t lock_text__print(struct output *out, struct contention *contention,
			enum lock_grouping grouping, const struct lock_style *style)
{
	size_t printed = 0;

	if (contention->rows.len)
		qsort_r(contention->rows.items, contention->rows.len, sizeof(struct lock_row),
			compare_rows, (void *)&style->keys);
	if (!style->quiet)
		(style->separator ? add_separated_headings : add_headings)(&out->text, grouping,
									   style);
	vec_for_each(row, &contention->rows) {
		if (!row->figures[LOCK_ACQUIRED])
			continue;
		(style->is_report ? add_report_row : add_contention_row)(&out->text, row, grouping,
									 style);
		strbuf__add_char(&out->text, '\n');
		if (++printed == style->most_rows || !output__relieve(out))
			break;
	}
	return printed;
}

/* Saved counters in one form, whatever form and locale they were saved in. */
#include "analysis/regress/saved-stat.h"

static bool ran_part_of_the_time(const struct saved_counter *counter)
{
	return counter->value && counter->running && strtod(counter->running, NULL) < 100;
}

void saved_stat__write_text(const struct saved_stat *stat, struct strbuf *out)
{
	u32 report = vec_last(&stat->counters).report > 1 ? 0 : 1;

	vec_for_each(counter, &stat->counters) {
		autofree char *status = xasprintf("<%s>", counter->status ?: "");

		if (counter->report != report)
			strbuf__addf(out, "# Report %u\n", report = counter->report);
		if (counter->time)
			strbuf__addf(out, "%16s ", counter->time);
		if (counter->scope)
			strbuf__addf(out, "%-16s ", counter->scope);
		strbuf__addf(out, "%18s %-7s %s", counter->value ? counter->value : status,
			     counter->unit, counter->name);
		if (counter->spread)
			strbuf__addf(out, "  ( +- %s%% )", counter->spread);
		if (ran_part_of_the_time(counter))
			strbuf__addf(out, "  (%s%%)", counter->running);
		strbuf__add_char(out, '\n');
	}
}

static void add_number(struct json *json, const char *key, const char *number)
{
	if (number)
		json__raw(json, key, number, strlen(number));
}

void saved_stat__write_json(const struct saved_stat *stat, struct json *json)
{
	json__open(json, "counters", '[');
	vec_for_each(counter, &stat->counters) {
		json__open(json, NULL, '{');
		json__string(json, "name", counter->name);
		add_number(json, "value", counter->value ? counter->value : "null");
		json__string(json, "unit", counter->unit);
		if (counter->status)
			json__string(json, "status", counter->status);
		if (counter->scope)
			json__string(json, "scope", counter->scope);
		add_number(json, "time", counter->time);
		add_number(json, "spread_percent", counter->spread);
		if (ran_part_of_the_time(counter))
			add_number(json, "running_percent", counter->running);
		if (vec_last(&stat->counters).report > 1)
			json__u64(json, "report", counter->report);
		json__close(json, '}');
	}
	json__close(json, ']');
}

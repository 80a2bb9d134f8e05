/* Reads the limits of buildid-cache --prune. */
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "binary/symbol/cache-space.h"

#define HOUR (60ULL * 60)
#define DAY (24 * HOUR)

static const struct unit {
	const char *names;
	u64 factor;
	bool is_age;
} units[] = {
	{ "s sec second seconds", 1, true }, { "min minute minutes", 60, true },
	{ "h hour hours", HOUR, true },	     { "d day days", DAY, true },
	{ "w week weeks", 7 * DAY, true },   { "mo month months", 30 * DAY, true },
	{ "y year years", 365 * DAY, true }, { "B byte bytes", 1, false },
	{ "K KB KiB", 1ULL << 10, false },   { "M MB MiB", 1ULL << 20, false },
	{ "G GB GiB", 1ULL << 30, false },   { "T TB TiB", 1ULL << 40, false },
};

static const struct unit *find_unit(const char *typed)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		__cleanup(str_vec__free) str_vec names = text_pieces(units[i].names, " ");

		vec_for_each(name, &names) {
			if (strcasecmp(*name, typed) == 0)
				return &units[i];
		}
	}
	return NULL;
}

static struct error *add_limit(struct cache_limits *limits, const char *text)
{
	size_t length = strspn(text, "0123456789.");
	autofree char *digits = xstrndup(text, length);
	const char *unit_name = text_skip_space(text + length), *point = strchr(digits, '.');
	const struct unit *unit = find_unit(unit_name);
	double amount;
	bool *given;

	if (!unit || !parse_double(digits, &amount))
		return error__new("'%s' is not an age such as 30d or a size such as 1.5G", text);
	if (str_equal(unit_name, "m"))
		return error__remedy(error__new("'%s' could be minutes, months or megabytes", text),
				     "write min, mo or MB");
	if (point && strlen(point + 1) == 3 && digits[0] != '0')
		return error__remedy(error__new("the point in '%s' could separate thousands", text),
				     "use a smaller unit and a whole number");
	amount *= (double)unit->factor;
	if (amount >= 0x1p63)
		return error__new("'%s' is too large", text);
	given = unit->is_age ? &limits->has_age : &limits->has_size;
	if (*given)
		return error__new("'%s' is a second %s", text, unit->is_age ? "age" : "size");
	*given = true;
	*(unit->is_age ? &limits->seconds : &limits->bytes) = (u64)amount;
	return NULL;
}

struct error *option_cache_limits(void *limits, const char *argument)
{
	__cleanup(str_vec__free) str_vec items = text_pieces(argument, ",");

	if (!items.len)
		return error__new("give an age such as 30d, a size such as 2G, or both");
	vec_for_each(item, &items)
		TRY(add_limit(limits, *item));
	return NULL;
}

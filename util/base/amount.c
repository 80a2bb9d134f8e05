#include "base/amount.h"

#include <strings.h>

#include "base/number.h"
#include "base/text.h"

#define HOUR (60ULL * 60)
#define DAY (24 * HOUR)
#define DIGITS "0123456789."

static const struct unit {
	const char *names;
	u64 factor;
	bool is_time;
} units[] = {
	{ "s sec secs second seconds", 1, true }, { "min mins minute minutes", 60, true },
	{ "h hour hours", HOUR, true },		  { "d day days", DAY, true },
	{ "w week weeks", 7 * DAY, true },	  { "mo month months", 30 * DAY, true },
	{ "y year years", 365 * DAY, true },	  { "B byte bytes", 1, false },
	{ "K KB KiB", 1ULL << 10, false },	  { "M MB MiB", 1ULL << 20, false },
	{ "G GB GiB", 1ULL << 30, false },	  { "T TB TiB", 1ULL << 40, false },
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

/* @m is the unit that a lone "m" stands for, or NULL. @wanted completes "is not ...". */
static struct error *parse(const char *argument, const char *m, const char *wanted,
			   struct amount *amount)
{
	autofree char *copy = xstrdup(argument);
	const char *text = text_trim(copy);
	size_t length = strspn(text, DIGITS);
	autofree char *digits = xstrndup(text, length);
	const char *unit_name = text_skip_space(text + length), *point = strchr(digits, '.');
	const struct unit *unit = find_unit(m && str_equal(unit_name, "m") ? m : unit_name);

	if (!unit || !parse_double(digits, &amount->value) ||
	    (m && unit->is_time != find_unit(m)->is_time))
		return error__new("'%s' is not %s", text, wanted);
	if (!m && str_equal(unit_name, "m"))
		return error__remedy(error__new("'%s' could be minutes, months or megabytes", text),
				     "write min, mo or MB");
	if (point && strlen(point + 1) == 3 && digits[0] != '0')
		return error__remedy(error__new("the point in '%s' could separate thousands", text),
				     "use a smaller unit and a whole number");
	amount->value *= (double)unit->factor;
	amount->is_time = unit->is_time;
	return amount->value < 0x1p63 ? NULL : error__new("'%s' is too large", text);
}

struct error *amount__parse(const char *text, struct amount *amount)
{
	return parse(text, NULL, "an age such as 30d or a size such as 1.5G", amount);
}

static struct error *store(u64 *target, double value, const char *argument)
{
	if (value < 1 || value >= 0x1p63)
		return error__new("'%s' is too %s", argument, value < 1 ? "small" : "large");
	*target = (u64)(value + 0.5);
	return NULL;
}

struct error *option_duration(void *nanoseconds, const char *argument)
{
	struct amount amount = { 0 };

	TRY(parse(argument, "min", "a length of time such as 10s, 5m, 12h or 7d", &amount));
	return store(nanoseconds, amount.value * NSEC_PER_SEC, argument);
}

struct error *option_bytes(void *bytes, const char *argument)
{
	struct amount amount = { 0 };

	TRY(parse(argument, "MB", "a size such as 500M or 2G", &amount));
	return store(bytes, amount.value, argument);
}

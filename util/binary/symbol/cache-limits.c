/* Reads the limits of buildid-cache --prune. */
#include "base/amount.h"
#include "base/text.h"
#include "binary/symbol/cache-space.h"

static struct error *add_limit(struct cache_limits *limits, const char *text)
{
	struct amount amount = { 0 };
	bool *given;

	TRY(amount__parse(text, &amount));
	given = amount.is_time ? &limits->has_age : &limits->has_size;
	if (*given)
		return error__new("'%s' is a second %s", text, amount.is_time ? "age" : "size");
	*given = true;
	*(amount.is_time ? &limits->seconds : &limits->bytes) = (u64)amount.value;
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

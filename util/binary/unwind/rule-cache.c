#include "binary/unwind/rule-cache.h"

/* The ranges take 1 MiB. Those of one block share a set, which is a line of the CPU's cache. */
#define BLOCK 512
#define SETS 16384
#define WAYS 4
#define MOST_RULES 8192

struct cached_range {
	u64 start;
	u32 scope;
	u32 size : 10, value : 22;
};

void rule_cache__prepare(struct rule_cache *cache)
{
	if (intern__count(&cache->rules) > MOST_RULES)
		rule_cache__free(cache);
	if (!cache->ranges)
		cache->ranges = xcalloc(SETS + 1, WAYS * sizeof(*cache->ranges));
}

void rule_cache__free(struct rule_cache *cache)
{
	free(steal(cache->ranges));
	intern__free(&cache->rules);
}

static struct cached_range *set_of(const struct rule_cache *cache, u32 scope, u64 address)
{
	size_t misaligned = -(uintptr_t)cache->ranges % CACHE_LINE / sizeof(*cache->ranges);

	return cache->ranges + misaligned + (address / BLOCK + scope * 0x9e3779b9ULL) % SETS * WAYS;
}

u32 rule_cache__get(const struct rule_cache *cache, u32 scope, u64 address)
{
	const struct cached_range *set = set_of(cache, scope, address);
	u32 found = 0;

	/* Without branches, since the way that holds it cannot be predicted. */
	for (u32 way = 0; way < WAYS; way++)
		found |= (u32)((address - set[way].start < set[way].size) &
			       (set[way].scope == scope))
			 << way;
	return found ? set[__builtin_ctz(found)].value : NO_ID;
}

u32 rule_cache__put(struct rule_cache *cache, u32 scope, u64 address, u64 before, u64 after,
		    u32 value)
{
	struct cached_range *set = set_of(cache, scope, address);

	before = MIN(before, address % BLOCK);
	after = MIN(after, BLOCK - address % BLOCK);
	memmove(set + 1, set, (WAYS - 1) * sizeof(*set));
	*set = (struct cached_range){ address - before, scope, before + after, value };
	return value;
}

u32 rule_cache__keep(struct rule_cache *cache, struct rule_storage *storage)
{
	struct unwind_rule *rule = rule_storage__rule(storage);

	if (rule->expressions)
		rule->expressions =
			intern__bytes(&cache->rules, intern__add(&cache->rules, rule->expressions,
								 storage->nr_bytes));
	return 1 + intern__add(&cache->rules, rule,
			       (size_t)((u8 *)&rule->saved[rule->nr_saved] - (u8 *)rule));
}

/*
 * One thread's memory of what it has looked up: values for ranges of addresses, in scopes that the
 * caller numbers. Its size is bounded: about 1 MiB, and the rules. All zeroes is an empty cache.
 */
#pragma once

#include "base/intern.h"
#include "binary/unwind/rule.h"

struct rule_cache {
	struct cached_range *ranges;
	struct intern_table rules; /* a binary has only hundreds of different ones */
};

/* Call this before each stack. It may empty the cache, and so end the life of its rules. */
void rule_cache__prepare(struct rule_cache *cache);
void rule_cache__free(struct rule_cache *cache);
/* Returns NO_ID if it has no value. */
u32 rule_cache__get(const struct rule_cache *cache, u32 scope, u64 address);
/* Returns @value, which holds from @before bytes below @address up to @after bytes above it. */
u32 rule_cache__put(struct rule_cache *cache, u32 scope, u64 address, u64 before, u64 after,
		    u32 value);
/* Returns a number above 0 for a copy of the rule. A value has room for it and two more bits. */
u32 rule_cache__keep(struct rule_cache *cache, struct rule_storage *storage);

static inline const struct unwind_rule *rule_cache__rule(const struct rule_cache *cache, u32 number)
{
	return number ? intern__bytes(&cache->rules, number - 1) : NULL;
}

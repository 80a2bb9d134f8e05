#include "analysis/named/named-profile.h"

const char *named_profile__string(struct named_profile *profile, const char *text)
{
	autofree char *printable = text_printable(text);

	return intern__bytes(&profile->strings, intern__add_str(&profile->strings, printable));
}

/* The default event's precision, and its "H", depend on the machine and on the recorder. */
static char *without_incidentals(const char *name)
{
	char *plain = xstrdup(name), *colon = strrchr(plain, ':');
	char *end = colon;

	if (!colon || colon[1 + strspn(colon + 1, "ukhpPHG")])
		return plain;
	for (const char *letter = colon; *letter; letter++) {
		if (!strchr("pPH", *letter))
			*end++ = *letter;
	}
	*(end == colon + 1 ? colon : end) = '\0';
	return plain;
}

static bool are_spellings_of_one_event(const char *a, const char *b)
{
	autofree char *plain_a = without_incidentals(a);
	autofree char *plain_b = without_incidentals(b);

	return str_equal(plain_a, plain_b);
}

static u32 event_named(const struct named_profile *profile, const char *name)
{
	for (u32 i = 0; i < profile->events.len; i++) {
		if (str_equal(profile->events.items[i].name, name))
			return i;
	}
	return NO_ID;
}

static bool is_taken(const struct named_profile *profile, u32 event)
{
	return profile->events.items[event].last_recording == profile->recordings.len;
}

u32 named_profile__add_event(struct named_profile *profile, struct evsel *evsel)
{
	const char *name = evsel__name(evsel);
	autofree char *unique = xstrdup(name);
	u32 index;

	for (u32 n = 2; (index = event_named(profile, unique)) != NO_ID && is_taken(profile, index);
	     n++) {
		free(unique);
		unique = xasprintf("%s#%u", name, n);
	}
	for (u32 i = 0; index == NO_ID && i < profile->events.len; i++) {
		if (!is_taken(profile, i) && sampled_event__is(&profile->events.items[i], evsel))
			index = i;
	}
	if (index == NO_ID) {
		index = (u32)profile->events.len;
		vec_push(&profile->events, { .name = named_profile__string(profile, unique),
					     .evsel = evsel,
					     .is_time = evsel__is_time(evsel) });
	}
	profile->events.items[index].last_recording = (u32)profile->recordings.len;
	profile->events.items[index].nr_recordings++;
	return index;
}

u32 named_profile__add_binary(struct named_profile *profile, const struct dso *dso)
{
	struct named_binary binary = { named_profile__string(profile, dso->short_name),
				       named_profile__string(profile, dso->long_name),
				       dso->build_id };
	u64 key[5] = { (uintptr_t)binary.name, (uintptr_t)binary.path };
	u32 index;

	memcpy(key + 2, binary.build_id.bytes, sizeof(binary.build_id.bytes));
	index = intern__add(&profile->binary_keys, key, sizeof(key));
	if (index == profile->binaries.len)
		vec_push(&profile->binaries, binary);
	return index;
}

u32 named_profile__add_mapping(struct named_profile *profile, const struct map *map)
{
	struct named_mapping mapping = { named_profile__add_binary(profile, map->dso), map->start,
					 map->end, map->offset_at_start };
	u64 key[] = { mapping.binary, mapping.end - mapping.start, mapping.offset };
	u32 index = intern__add(&profile->mapping_keys, key, sizeof(key));

	if (index == profile->mappings.len)
		vec_push(&profile->mappings, mapping);
	return index;
}

u32 named_profile__add_function(struct named_profile *profile,
				const struct named_function *function)
{
	u64 key[] = { (uintptr_t)function->name,
		      pack_ids(function->binary, function->kind << 1 | function->inlined) };
	u32 index = intern__add(&profile->function_keys, key, sizeof(key));

	if (index == profile->functions.len)
		vec_push(&profile->functions, *function);
	return index;
}

u32 named_profile__add_frame(struct named_profile *profile, const struct named_frame *frame)
{
	u64 key[] = { pack_ids(frame->function, frame->mapping), frame->address,
		      (uintptr_t)frame->file, frame->line };
	u32 index = intern__add(&profile->frame_keys, key, sizeof(key));

	if (index == profile->frames.len)
		vec_push(&profile->frames, *frame);
	return index;
}

u32 named_profile__add_sample(struct named_profile *profile, const struct named_sample *sample)
{
	u64 key = pack_ids(sample->thread, sample->stack);
	u32 index = hashmap__get(&profile->sample_index, key, sample->event);

	profile->events.items[sample->event].weight += sample->weight;
	profile->events.items[sample->event].count += sample->count;
	if (index == NO_ID) {
		index = (u32)profile->samples.len;
		hashmap__put(&profile->sample_index, key, sample->event, index);
		vec_push(&profile->samples, *sample);
	} else {
		profile->samples.items[index].weight += sample->weight;
		profile->samples.items[index].count += sample->count;
	}
	return index;
}

/* As "cycles" is of "cycles:u", of "cycles/period=9/" and of "cpu_core/cycles/". */
static bool is_short_for(const char *typed, const char *name)
{
	const char *slash = strchr(name, '/');
	const char *rest = str_after(name, typed);

	if (!rest && slash)
		rest = str_after(slash + 1, typed);
	return *typed && rest && *rest && strchr(":/,", *rest);
}

struct error *named_profile__find_event(const struct named_profile *profile, const char *name,
					u32 *event)
{
	size_t matches = 0;
	STRBUF(choices);

	*event = 0;
	if (!profile->events.len)
		return error__new("there are no samples to show in %s",
				  profile->recordings.len == 1 ? profile->recordings.items->name :
								 "any of the recordings");
	if (!name)
		return NULL;
	*event = event_named(profile, name);
	if (*event != NO_ID)
		return NULL;
	for (u32 i = 0; i < profile->events.len; i++) {
		const char *candidate = profile->events.items[i].name;

		if (is_short_for(name, candidate) || are_spellings_of_one_event(name, candidate)) {
			*event = i;
			matches++;
		}
		strbuf__addf(&choices, "%s'%s'", i ? ", " : "", candidate);
	}
	if (matches == 1)
		return NULL;
	return error__remedy(error__new(matches ? "several events are called '%s'" :
						  "there are no samples of an event '%s'",
					name),
			     "choose from %s", choices.data);
}

u32 named_profile__main_event(const struct named_profile *profile)
{
	u32 allocated = event_named(profile, heap_event__name(HEAP_ALLOCATED));

	return allocated == NO_ID ? 0 : allocated;
}

bool named_profile__has_one_clock(const struct named_profile *profile)
{
	vec_for_each(recording, &profile->recordings) {
		if (recording->host != profile->recordings.items[0].host)
			return false;
	}
	vec_for_each(moment, &profile->moments) {
		if (!moment->time)
			return false;
	}
	return profile->moments.len;
}

void named_profile__free(struct named_profile *profile)
{
	vec_for_each(recording, &profile->recordings)
		evlist__free(&recording->evlist);
	vec_free(&profile->recordings);
	vec_free(&profile->events);
	vec_free(&profile->threads);
	vec_free(&profile->binaries);
	vec_free(&profile->mappings);
	vec_free(&profile->functions);
	vec_free(&profile->frames);
	intern__free(&profile->stacks);
	vec_free(&profile->samples);
	vec_free(&profile->moments);
	vec_free(&profile->losses);
	vec_free(&profile->heap_levels);
	vec_free(&profile->moment_wakers);
	intern__free(&profile->wakers);
	notes__free(&profile->notes);
	intern__free(&profile->strings);
	intern__free(&profile->binary_keys);
	intern__free(&profile->mapping_keys);
	intern__free(&profile->function_keys);
	intern__free(&profile->frame_keys);
	hashmap__free(&profile->sample_index);
}

#include "analysis/waits/places.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/stacks/application.h"

u32 code_places__add_text(struct code_places *places, const char *text)
{
	size_t length = strlen(text);
	STRBUF(printable);

	if (text_is_printable(text, length))
		return intern__add(&places->texts, text, length);
	text_add_printable(&printable, text, length);
	return intern__add(&places->texts, printable.data, printable.len);
}

static bool mentions_lock(const char *name)
{
	for (const char *at = name; (at = strcasestr(at, "lock")); at++) {
		if (at == name || *at == 'L' || !strchr("bBcC", at[-1]))
			return true;
	}
	return false;
}

/* The C library calls main(), and the JVM a thread's first method. */
static bool enters_program(const char *name)
{
	return str_starts_with(name, "__libc_start") || str_equal(name, "call_stub");
}

/* Every thread's stack ends in the same few functions, which say nothing. */
static bool is_start_up(const char *name)
{
	return str_starts_with(name, "__libc_start") || str_starts_with(name, "[libc") ||
	       str_starts_with(name, "threading.Thread.") ||
	       str_starts_with(name, "runtime.goexit") ||
	       str_is_among(name,
			    "_start start_thread clone __clone clone3 __clone3 __GI___clone3 "
			    "execute_native_thread_routine runtime.main java.lang.Thread.run");
}

/* A stripped binary's frames all have one name, which is worth saying once. */
static void add_name(struct code_places *places, struct code_place *place, const char *name)
{
	u32 text = intern__add_str(&places->texts, name);

	if (*name != '[' || !place->names.len || vec_last(&place->names) != text)
		vec_push(&place->names, text);
	place->mentions_lock |= mentions_lock(name);
}

static u32 site_of(struct code_places *places, const struct code_place *place)
{
	u64 key[NAMES_OF_A_SITE + 2] = { (uintptr_t)frame__dso(&place->frame),
					 frame__address(&place->frame) };

	for (size_t i = 0; i < MIN(place->names.len, NAMES_OF_A_SITE); i++)
		key[2 + i] = place->names.items[i] + 1ULL;
	return intern__add(&places->sites, key, sizeof(key));
}

static struct code_place describe(struct code_places *places, const struct resolver *resolver,
				  const u32_vec *frames)
{
	struct application_code own = stack__find_application(resolver, frames);
	bool has_own = own.index < frames->len;
	struct code_place place = { .idiom = wait_idiom__of(resolver, frames, own.index) };

	if (own.jumped)
		add_name(places, &place, own.jumped->name);
	else if (has_own)
		place.frame = *resolver__at(resolver, frames->items[own.index]);
	for (size_t i = 0; i < frames->len; i++) {
		const struct frame *frame = resolver__at(resolver, frames->items[i]);
		autofree char *name = NULL;

		if (frame->cpumode != PERF_RECORD_MISC_USER || frame->kind == FRAME_MARKER)
			continue;
		name = frame__describe(frame);
		/* Beyond it is only the entry point, which a stripped program does not name. */
		if (enters_program(name) && place.names.len)
			break;
		if ((i >= own.index || !has_own) && (frame->map || frames->len > 1))
			add_name(places, &place, name);
	}
	while (place.names.len > 1 &&
	       is_start_up(code_places__text(places, vec_last(&place.names))))
		place.names.len--;
	place.site = site_of(places, &place);
	return place;
}

static u32 add_stack(struct code_places *places, const struct resolver *resolver,
		     const u32_vec *frames)
{
	const u32_vec none = { 0 };
	u32 id;

	frames = frames ?: &none;
	id = intern__add(&places->stacks, frames->len ? (const void *)frames->items : "",
			 frames->len * sizeof(u32));
	if (id == places->all.len) {
		struct code_place place = describe(places, resolver, frames);

		vec_append(&places->all, &place, 1);
	}
	return id;
}

static u64 key_of(const unaligned_u64 *chain, size_t length)
{
	return length ? hash_bytes(chain, length * sizeof(u64)) : 0;
}

/* Most waits have a chain that has come before. */
u32 code_places__of_sample(struct code_places *places, const struct session_event *event)
{
	u64 key =
		key_of(event->sample.callchain, event->sample.callchain_length) ^ event->sample.ip;
	u32 version = (u32)event->thread->space->version;
	u32 id = event->sample.details->user_stack ? NO_ID :
						     hashmap__get(&places->by_chain, key, version);

	if (id == NO_ID) {
		id = add_stack(places, &event->worker->resolver, session_event__stack(event));
		hashmap__put(&places->by_chain, key, version, id);
	}
	return id;
}

u32 code_places__of_waker(struct code_places *places, const struct session_event *event,
			  const struct wait_cause *cause)
{
	u64 key = ~key_of(cause->chain, cause->chain_length);
	u32 version = event->waker ? (u32)event->waker->space->version : 0;
	u32 id = hashmap__get(&places->by_chain, key, version);

	if (id == NO_ID) {
		id = add_stack(places, &event->worker->resolver,
			       session_event__waker_stack(event, cause));
		hashmap__put(&places->by_chain, key, version, id);
	}
	return id;
}

const char *code_place__line(const struct code_place *place)
{
	const struct place_list *list = frame__places(&place->frame, true);

	return list && list->count ? list->places[list->count - 1].file_and_line : NULL;
}

void code_places__free(struct code_places *places)
{
	vec_for_each(place, &places->all)
		vec_free(&place->names);
	vec_free(&places->all);
	intern__free(&places->texts);
	intern__free(&places->stacks);
	intern__free(&places->sites);
	hashmap__free(&places->by_chain);
}

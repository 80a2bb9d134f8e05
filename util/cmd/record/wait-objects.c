#include "cmd/record/wait-objects.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/xattr.h>

#include "base/text.h"
#include "binary/symbol/demangle.h"
#include "binary/symbol/dso-lookup.h"
#include "capture/event-clock.h"

/* Past this all is forgotten, and read again. */
#define MOST_REMEMBERED 65536
/* A symbol up to this size is one lock, although it may have several futexes. */
#define LARGEST_LOCK 64

/* A number can be closed and used again, so a name counts only for the time that it was seen. */
struct descriptor_reading {
	u64 since, latest;
	u32 name; /* or NO_ID */
};

void wait_objects__free(struct wait_objects *objects)
{
	vec_free(&objects->readings);
	hashmap__free(&objects->reading_by_descriptor);
	hashmap__free(&objects->name_by_address);
	intern__free(&objects->names);
}

static bool is_descriptor(enum waited_object object)
{
	return object >= OBJECT_DESCRIPTOR && object <= OBJECT_SOCKET;
}

static u32 read_name(struct wait_objects *objects, s32 tid, int fd)
{
	autofree char *link = xasprintf("/proc/%d/fd/%d", tid, fd);
	char target[PATH_MAX], protocol[32] = "";
	ssize_t length = readlink(link, target, sizeof(target) - 1);
	STRBUF(name);

	if (length <= 0)
		return NO_ID;
	target[length] = '\0';
	strbuf__add_str(&name, target);
	if (str_starts_with(target, "socket:") &&
	    getxattr(link, "system.sockprotoname", protocol, sizeof(protocol) - 1) > 0)
		strbuf__addf(&name, " (%s)", protocol);
	return intern__add(&objects->names, name.data, name.len);
}

static struct descriptor_reading *reading_of(struct wait_objects *objects, struct waiter waiter)
{
	u32 index = hashmap__add(&objects->reading_by_descriptor, (u32)waiter.pid,
				 (u32)waiter.call->arguments[0], objects->readings.len);

	if (index == objects->readings.len)
		vec_push(&objects->readings, { .name = NO_ID });
	return &objects->readings.items[index];
}

/* The records are behind the clock, so one reading serves a whole batch. */
static void refresh(struct wait_objects *objects, struct descriptor_reading *reading,
		    struct waiter waiter)
{
	u32 name;

	if (reading->latest >= waiter.start)
		return;
	reading->latest = evsel__now(objects->clock);
	name = read_name(objects, waiter.tid, (int)waiter.call->arguments[0]);
	if (name != reading->name)
		reading->since = evsel__now(objects->clock);
	reading->name = name;
}

void wait_objects__expect(struct wait_objects *objects, struct waiter waiter)
{
	if (objects->readings.len + objects->name_by_address.len + intern__count(&objects->names) >
	    MOST_REMEMBERED)
		wait_objects__free(objects);
	if (waiter.call->has_arguments && is_descriptor(waiter.call->object))
		refresh(objects, reading_of(objects, waiter), waiter);
}

static void describe_descriptor(struct wait_objects *objects, struct waiter waiter,
				struct wait_cause *cause)
{
	struct descriptor_reading *reading = reading_of(objects, waiter);

	refresh(objects, reading, waiter);
	if (reading->name == NO_ID || reading->since > waiter.end) {
		snprintf(objects->unnamed, sizeof(objects->unnamed), "fd %d",
			 (int)waiter.call->arguments[0]);
		cause->object_name = objects->unnamed;
		return;
	}
	cause->object_name = intern__bytes(&objects->names, reading->name);
	if (str_starts_with(cause->object_name, "socket:"))
		cause->object = OBJECT_SOCKET;
	else if (str_starts_with(cause->object_name, "pipe:"))
		cause->object = OBJECT_PIPE;
	else if (*cause->object_name == '/' && cause->object == OBJECT_DESCRIPTOR)
		cause->object = OBJECT_FILE;
}

/* Only code is known to be mapped, so a variable is found from the code of its binary. */
static bool add_variable(const struct span *code, u64 address, struct strbuf *name)
{
	struct dso *dso = code->map->dso;
	struct symtab_match match;
	u64 linked;

	if (!dso__link_address(dso, map__dso_address(code->map, code->start), &linked))
		return false;
	linked += address - code->start;
	if (!symtab__find(&dso->symbols, NULL, linked, &match) || !match.sized ||
	    linked - match.sized->start >= match.sized->size)
		return false;
	demangle_name(match.sized->name, false, name);
	if (match.sized->size > LARGEST_LOCK)
		strbuf__addf(name, "+%#llx", linked - match.sized->start);
	return true;
}

static const char *futex_name(struct wait_objects *objects, const struct address_space *space,
			      u64 address)
{
	u32 id = hashmap__get(&objects->name_by_address, address, (u32)space->version);
	const struct span *below = NULL;
	STRBUF(name);

	if (id != NO_ID)
		return intern__bytes(&objects->names, id);
	space__for_each_in(span, space, 0, address) {
		if (span->map->dso->kind == DSO_FILE)
			below = span;
	}
	if (!below || !add_variable(below, address, &name))
		strbuf__addf(&name, "%#llx", address);
	id = intern__add(&objects->names, name.data, name.len);
	hashmap__put(&objects->name_by_address, address, (u32)space->version, id);
	return intern__bytes(&objects->names, id);
}

void wait_objects__describe(struct wait_objects *objects, struct waiter waiter,
			    const struct address_space *space, struct wait_cause *cause)
{
	cause->object = waiter.call->object;
	if (!waiter.call->has_arguments)
		return;
	if (cause->object == OBJECT_FUTEX) {
		cause->object_name = futex_name(objects, space, waiter.call->arguments[0]);
		/* A binary's variable is each process's own, however it is waited for. */
		cause->is_shared = str_equal(waiter.call->name, "futex") &&
				   !(waiter.call->arguments[1] & FUTEX_PRIVATE_FLAG) &&
				   str_starts_with(cause->object_name, "0x");
	} else if (is_descriptor(cause->object)) {
		describe_descriptor(objects, waiter, cause);
	}
}

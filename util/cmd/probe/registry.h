/* The probes that the running kernel holds. They are shared by the whole machine. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "capture/probe-access.h"

/* A line of the kernel's list. Several lines can belong to one event. */
struct probe_line {
	enum probe_kind kind;
	bool is_return;
	const char *group, *event;
	const char *place;
	const char *arguments; /* each after a space */
};

struct probe_registry {
	VEC(struct probe_line) lines; /* as of the last probe_registry__read() */
	char *root;
	int writers[NR_PROBE_KINDS];
	struct arena storage;
};

/* It is to be closed even if this fails. */
struct error *probe_registry__open(struct probe_registry *registry) __must_check;
void probe_registry__close(struct probe_registry *registry);
/* Gets ready to change this kind. Other runs of perf that want to do so wait until it is closed. */
struct error *probe_registry__lock(struct probe_registry *registry, enum probe_kind kind)
	__must_check;
/* Sorts the lines by name. */
struct error *probe_registry__read(struct probe_registry *registry) __must_check;

/* Whether any tracepoint has the name, be it a probe or not. */
bool probe_registry__has_event(const struct probe_registry *registry, const char *group,
			       const char *event);
/* Whether one event can have several places, as it can since Linux 5.4. */
bool probe_registry__can_share_events(const struct probe_registry *registry);

struct error *probe_registry__add(struct probe_registry *registry, const struct probe_line *line)
	__must_check;
/* Removes the line's event, with all its places. */
struct error *probe_registry__remove(struct probe_registry *registry, const struct probe_line *line)
	__must_check;

/* The command that defines it, to be freed. */
char *probe_line__command(const struct probe_line *line);
/* Its row in a list for people, to be freed. */
char *probe_line__row(const struct probe_line *line, const char *summary);
bool probe_line__same_event(const struct probe_line *a, const struct probe_line *b);
/* A glob of the checked @filter may be for GROUP:EVENT or for EVENT alone. */
bool probe_line__passes(const struct probe_line *line, const char *filter);

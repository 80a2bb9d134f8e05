#include "cmd/probe/registry.h"

#include <sys/file.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/probe/filter.h"
#include "format/event/tracefs.h"

#define LONGEST_COMMAND 4094 /* the kernel's limit */

char *probe_line__command(const struct probe_line *line)
{
	return xasprintf("%c:%s/%s %s%s", line->is_return ? 'r' : 'p', line->group, line->event,
			 line->place, line->arguments);
}

char *probe_line__row(const struct probe_line *line, const char *summary)
{
	autofree char *name = xasprintf("%s:%s", line->group, line->event);

	return xasprintf("  %-20s (%s)", name, summary);
}

bool probe_line__same_event(const struct probe_line *a, const struct probe_line *b)
{
	return str_equal(a->group, b->group) && str_equal(a->event, b->event);
}

bool probe_line__passes(const struct probe_line *line, const char *filter)
{
	autofree char *name = xasprintf("%s:%s", line->group, line->event);

	return name_filter__passes(filter, line->event, strchr(filter, ':') ? name : NULL);
}

struct error *probe_registry__open(struct probe_registry *registry)
{
	*registry = (struct probe_registry){ .writers = { -1, -1 } };
	return tracefs_find(&registry->root);
}

void probe_registry__close(struct probe_registry *registry)
{
	for (int kind = 0; kind < NR_PROBE_KINDS; kind++)
		close_descriptor(&registry->writers[kind]);
	vec_free(&registry->lines);
	arena__free(&registry->storage);
	free(registry->root);
}

struct error *probe_registry__lock(struct probe_registry *registry, enum probe_kind kind)
{
	if (registry->writers[kind] >= 0)
		return NULL;
	TRY(probe_list_open(registry->root, kind, true, &registry->writers[kind]));
	/* Given a name that is taken, the kernel silently adds the place to that event. */
	if (flock(registry->writers[kind], LOCK_EX))
		return error__system(errno, "cannot lock the list of probes");
	return NULL;
}

/* Cuts up "p:GROUP/EVENT PLACE ARGUMENTS". */
static bool parse_line(char *text, struct probe_line *line, struct arena *arena)
{
	const char *type = strsep(&text, ":");

	line->is_return = *type == 'r';
	line->group = strsep(&text, "/");
	line->event = strsep(&text, " ");
	if (!text)
		return false;
	line->arguments = strchrnul(text, ' ');
	line->place = arena__copy(arena, text, (size_t)(line->arguments - text));
	return true;
}

static int compare_lines(const void *left, const void *right)
{
	const struct probe_line *a = left, *b = right;

	return strcmp(a->group, b->group)	  ?:
		       strcmp(a->event, b->event) ?:
						    strcmp(a->place, b->place);
}

static struct error *read_kind(struct probe_registry *registry, enum probe_kind kind)
{
	autoclose int fd = -1;
	STRBUF(contents);
	char *rest, *text;
	int code;

	TRY(probe_list_open(registry->root, kind, false, &fd));
	code = file_read_fd(fd, &contents);
	if (code)
		return error__system(code, "cannot read the list of probes");
	rest = arena__strdup(&registry->storage, strbuf__str(&contents));
	while ((text = text_next_line(&rest))) {
		struct probe_line line = { .kind = kind };

		if (parse_line(text, &line, &registry->storage))
			vec_push(&registry->lines, line);
	}
	return NULL;
}

struct error *probe_registry__read(struct probe_registry *registry)
{
	int nr_missing = 0;

	registry->lines.len = 0;
	for (int kind = 0; kind < NR_PROBE_KINDS; kind++) {
		struct error *error = read_kind(registry, kind);

		if (error &&
		    (error->code != PROBES_ARE_NOT_BUILT_IN || ++nr_missing == NR_PROBE_KINDS))
			return error;
		error__free(error);
	}
	vec_sort(&registry->lines, compare_lines);
	return NULL;
}

bool probe_registry__has_event(const struct probe_registry *registry, const char *group,
			       const char *event)
{
	autofree char *path = xasprintf("%s/events/%s/%s", registry->root, group, event);

	return access(path, F_OK) == 0;
}

bool probe_registry__can_share_events(const struct probe_registry *registry)
{
	autofree char *manual = file_read_value("%s/README", registry->root);

	return !manual || strstr(manual, "Create/append/");
}

/* The log has "[TIME] trace_uprobe: error: REASON", "  Command: COMMAND" and a caret beneath. */
static struct error *logged_reason(const struct probe_registry *registry, const char *command)
{
	autofree char *log = file_read_value("%s/error_log", registry->root);
	autofree char *wanted = xasprintf("\n  Command: %s\n", command);
	const char *reason, *caret, *word;
	char *entry = NULL;
	size_t column;

	for (char *at = log; at && (at = strstr(at, wanted)); at++)
		entry = at;
	if (!entry)
		return NULL;
	caret = entry + strlen(wanted);
	*entry = '\0';
	reason = strstr(strrchr(log, '\n') ?: log, "error: ");
	if (!reason)
		return NULL;
	column = MAX(strspn(caret, " "), strlen("  Command: ")) - strlen("  Command: ");
	word = memrchr(command, ' ', MIN(column, strlen(command)));
	word = word ? word + 1 : command;
	return error__new("the kernel refuses '%.*s': %s", (int)strcspn(word, " "), word,
			  reason + strlen("error: "));
}

static int send_command(struct probe_registry *registry, enum probe_kind kind, const char *command)
{
	autofree char *text = xasprintf("%s\n", command);

	log_debug("Writing event: %s", command);
	return write_all(registry->writers[kind], text, strlen(text));
}

struct error *probe_registry__add(struct probe_registry *registry, const struct probe_line *line)
{
	autofree char *command = probe_line__command(line);
	struct error *error;
	int code;

	if (strlen(command) > LONGEST_COMMAND)
		return error__new("its definition is longer than the kernel's limit of %d bytes",
				  LONGEST_COMMAND);
	TRY(probe_registry__lock(registry, line->kind));
	code = send_command(registry, line->kind, command);
	if (!code)
		return NULL;
	if (code == EILSEQ)
		return error__new("the kernel refuses '%s', which is inside an instruction",
				  line->place);
	error = logged_reason(registry, command) ?:
			error__system(code, "the kernel refuses '%s'", command);
	if (line->kind == PROBE_KERNEL && strstr(error->message, "Failed to register"))
		return error__remedy(error, "code that tracing itself relies on cannot be probed");
	return error;
}

struct error *probe_registry__remove(struct probe_registry *registry, const struct probe_line *line)
{
	autofree char *command = xasprintf("-:%s/%s", line->group, line->event);
	struct error *error;
	int code;

	TRY(probe_registry__lock(registry, line->kind));
	code = send_command(registry, line->kind, command);
	if (!code)
		return NULL;
	error = error__system(code, "cannot remove %s:%s", line->group, line->event);
	if (code != EBUSY)
		return error;
	return error__remedy(error, "stop what records it, or write 0 to %s/events/%s/%s/enable",
			     registry->root, line->group, line->event);
}

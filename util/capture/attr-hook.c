#include "capture/attr-hook.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"

#define EXIT_HOOK_FAILED 128

struct field {
	const char *name;
	u64 value;
};

static void add_fields(struct strbuf *note, const struct perf_event_attr *attr)
{
	// clang-format off
#define FIELD(name) { #name, attr->name }
	const struct field fields[] = {
		FIELD(type), FIELD(size), FIELD(config), FIELD(sample_period), FIELD(sample_type),
		FIELD(read_format), FIELD(disabled), FIELD(inherit), FIELD(pinned), FIELD(exclusive),
		FIELD(exclude_user), FIELD(exclude_kernel), FIELD(exclude_hv), FIELD(exclude_idle),
		FIELD(mmap), FIELD(comm), FIELD(freq), FIELD(inherit_stat), FIELD(enable_on_exec),
		FIELD(task), FIELD(watermark), FIELD(precise_ip), FIELD(mmap_data),
		FIELD(sample_id_all), FIELD(exclude_host), FIELD(exclude_guest),
		FIELD(exclude_callchain_kernel), FIELD(exclude_callchain_user), FIELD(mmap2),
		FIELD(comm_exec), FIELD(context_switch), FIELD(write_backward), FIELD(namespaces),
		FIELD(use_clockid), FIELD(wakeup_events), FIELD(bp_type), FIELD(config1),
		FIELD(config2), FIELD(branch_sample_type), FIELD(sample_regs_user),
		FIELD(sample_stack_user),
		/* The oldest runner needs these two. */
		{ "watermask", attr->watermark }, { "optional", 0 },
	};
#undef FIELD
	// clang-format on

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		strbuf__addf(note, "%s=%llu\n", fields[i].name, fields[i].value);
}

static __attribute__((noreturn)) void fail(const char *action, int code)
{
	log_message(LOG_BARE_ERROR, "test attr - failed to %s event file: %s", action,
		    strerror(code));
	log_message(LOG_BARE_ERROR, "test attr FAILED");
	_exit(EXIT_HOOK_FAILED);
}

void attr_hook__note(const struct open_call *call, int fd)
{
	const char *folder = getenv("PERF_TEST_ATTR");
	autofree char *path = NULL;
	autoclose int file = -1;
	STRBUF(note);
	int code;

	if (!folder)
		return;
	path = xasprintf("%s/event-%u-%llu-%d", folder, call->attr->type, call->attr->config, fd);
	strbuf__addf(&note, "[%s]\nfd=%d\ngroup_fd=%d\ncpu=%d\npid=%d\nflags=%lu\n",
		     path_basename(path), fd, call->group_fd, call->cpu, call->pid, call->flags);
	add_fields(&note, call->attr);
	file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (file < 0)
		fail("open", errno);
	code = write_all(file, note.data, note.len);
	if (code)
		fail("write", code);
}

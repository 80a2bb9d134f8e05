/*
 * What V8 writes for one process under --perf-basic-prof: /tmp/perf-PID.map, and in the working
 * folder a log for each isolate, which no option that NODE_OPTIONS may hold turns off.
 */
#pragma once

#include "base/strbuf.h"
#include "base/vec.h"
#include "cmd/record/node-options.h"

struct address_range {
	u64 start, end;
};

struct v8_files {
	s32 pid;

	/* Private. */
	s32 inner_pid;
	u64 started;	      /* on CLOCK_REALTIME */
	int private_tmp, map; /* or -1 */
	str_vec folders;      /* that it worked in; holding them open would stop an unmount */
	u64 bytes_read;	      /* of the map */
	char *first_name;     /* in the map; each isolate lists it again */
	VEC(struct address_range) mapped; /* the code of its binaries */
	bool removes_logs;
};

/* For a process that may turn out to have none, and that started after @not_before. */
void v8_files__init(struct v8_files *files, s32 pid, u64 not_before);
/* Opens the process's map, if by now it has one that V8 wrote. */
bool v8_files__find_map(struct v8_files *files);
/* Unlinks what is not wanted, and from then on new logs too. The map can still be read. */
void v8_files__remove(struct v8_files *files, struct wanted_v8_files wanted);
/* Appends the lines that the map has gained, but for those of code in binaries. */
void v8_files__read_on(struct v8_files *files, struct strbuf *lines);
/* Appends all the lines that were read before. */
void v8_files__read_again(const struct v8_files *files, struct strbuf *lines);
void v8_files__close(struct v8_files *files);

static inline bool v8_files__have_map(const struct v8_files *files)
{
	return files->map >= 0;
}

/*
 * Puts each program's arguments among the records. They are read from /proc once its exec is seen,
 * and kept only if the rings then show that the process still ran that program.
 */
#pragma once

#include "cmd/record/collector.h"

struct awaited_program {
	s32 pid;
	u64 exec_time, exit_time; /* 0 unless seen */
	u64 since;		  /* a time at which it ran */
	char *name;		  /* from its exec; NULL if it was found running */
	char *lines;		  /* as read; or NULL */
	bool kept_its_name;	  /* until they were read */
	bool is_settled;
};

/* All zeroes is ready for use. */
struct argument_reader {
	VEC(struct awaited_program) awaited;
	struct hashmap awaited_by_pid;
	bool lists_processes; /* the owner sets it when a file begins among running ones */
};

/* Looks at the records of @batch from @start on, and may drain more into it. */
void argument_reader__follow(struct argument_reader *reader, struct collector *collector,
			     const int_vec *offspring, struct strbuf *batch, size_t start);
void argument_reader__free(struct argument_reader *reader);

/* script's -F: which fields are printed for which kind of event. */
#pragma once

#include "format/event/evlist.h"

enum script_field {
	FIELD_COMM = 1ULL << 0,
	FIELD_PID = 1ULL << 1,
	FIELD_TID = 1ULL << 2,
	FIELD_CPU = 1ULL << 3,
	FIELD_MISC = 1ULL << 4,
	FIELD_TOD = 1ULL << 5,
	FIELD_TIME = 1ULL << 6,
	FIELD_PERIOD = 1ULL << 7,
	FIELD_EVENT = 1ULL << 8,
	FIELD_TRACE = 1ULL << 9,
	FIELD_ADDR = 1ULL << 10,
	FIELD_DATA_SRC = 1ULL << 11,
	FIELD_WEIGHT = 1ULL << 12,
	FIELD_INS_LAT = 1ULL << 13,
	FIELD_IP = 1ULL << 14,
	FIELD_SYM = 1ULL << 15,
	FIELD_SYMOFF = 1ULL << 16,
	FIELD_DSO = 1ULL << 17,
	FIELD_SRCLINE = 1ULL << 18,
	FIELD_IREGS = 1ULL << 19,
	FIELD_UREGS = 1ULL << 20,
	FIELD_BRSTACK = 1ULL << 21,
	FIELD_BRSTACKSYM = 1ULL << 22,
	FIELD_BRSTACKOFF = 1ULL << 23,
	FIELD_PHYS_ADDR = 1ULL << 24,
	FIELD_DATA_PAGE_SIZE = 1ULL << 25,
	FIELD_CODE_PAGE_SIZE = 1ULL << 26,
	FIELD_VMSTATE = 1ULL << 27, /* only a Lua profile has it, which the event does not show */
	FIELD_FLAGS = 1ULL << 28,
	FIELD_CGROUP = 1ULL << 29,
	FIELD_DSOFF = 1ULL << 30,
	FIELD_INSN = 1ULL << 31,
	FIELD_INSNLEN = 1ULL << 32,
	FIELD_SRCCODE = 1ULL << 33,
};

#define FIELDS_OF_CODE (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)
#define FIELDS_OF_BRANCHES (FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_BRSTACKOFF)

/* The kernel's fixed event types, and then one for all other PMUs. */
#define EVENT_KINDS (PERF_TYPE_MAX + 1)

/* What the user asked for. All zeroes is the default. */
struct field_request {
	struct {
		bool replaces_default;
		u64 added, removed;
	} kinds[EVENT_KINDS];
};

/* Appends the names that -F takes. */
void script_fields_list(str_vec *names);
/* An option callback, whose target is a struct field_request. */
struct error *option_script_fields(void *request, const char *argument);
/* Logs why, and returns false, if the recording lacks a field that was asked for by name. */
bool field_request__check(const struct field_request *request, const struct evlist *evlist);
bool field_request__names(const struct field_request *request, enum script_field field);
/* The fields to print for the event: only those that its samples have. */
u64 field_request__resolve(const struct field_request *request, const struct evsel *evsel,
			   bool show_stacks);

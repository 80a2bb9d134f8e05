/* script's -F: which fields are printed for which kind of event. */
#pragma once

#include "format/event/evlist.h"

enum script_field {
	FIELD_COMM = 1 << 0,
	FIELD_PID = 1 << 1,
	FIELD_TID = 1 << 2,
	FIELD_CPU = 1 << 3,
	FIELD_MISC = 1 << 4,
	FIELD_TOD = 1 << 5,
	FIELD_TIME = 1 << 6,
	FIELD_PERIOD = 1 << 7,
	FIELD_EVENT = 1 << 8,
	FIELD_TRACE = 1 << 9,
	FIELD_ADDR = 1 << 10,
	FIELD_DATA_SRC = 1 << 11,
	FIELD_WEIGHT = 1 << 12,
	FIELD_INS_LAT = 1 << 13,
	FIELD_IP = 1 << 14,
	FIELD_SYM = 1 << 15,
	FIELD_SYMOFF = 1 << 16,
	FIELD_DSO = 1 << 17,
	FIELD_SRCLINE = 1 << 18,
	FIELD_IREGS = 1 << 19,
	FIELD_UREGS = 1 << 20,
	FIELD_BRSTACK = 1 << 21,
	FIELD_BRSTACKSYM = 1 << 22,
	FIELD_BRSTACKOFF = 1 << 23,
	FIELD_PHYS_ADDR = 1 << 24,
	FIELD_DATA_PAGE_SIZE = 1 << 25,
	FIELD_CODE_PAGE_SIZE = 1 << 26,
	FIELD_VMSTATE = 1 << 27, /* only a Lua profile has it, which the event does not show */
};

#define FIELDS_OF_CODE (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)
#define FIELDS_OF_BRANCHES (FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_BRSTACKOFF)

/* The kernel's fixed event types, and then one for all other PMUs. */
#define EVENT_KINDS (PERF_TYPE_MAX + 1)

/* What the user asked for. All zeroes is the default. */
struct field_request {
	struct {
		bool replaces_default;
		u32 added, removed;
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
u32 field_request__resolve(const struct field_request *request, const struct evsel *evsel,
			   bool show_stacks);

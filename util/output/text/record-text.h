/* The text of records other than samples, and of registers and branches, for script and -D. */
#pragma once

#include "model/session/session.h"

/* Appends "PERF_RECORD_MMAP2", or "PERF_RECORD_UNKNOWN". */
void record_text__name(struct strbuf *out, u32 type);
/* Appends what follows the name, with its newline. Returns false if the type has no such text. */
bool record_text__describe(struct strbuf *out, const struct session_event *event);

/* Such as "CALL", or "" if the type was not recorded. */
const char *branch_type_name(const struct branch_entry *branch);
/* Appends "4K", or "N/A" for 0. */
void page_size_text(struct strbuf *out, u64 size);
/* Appends "0,2-3". */
void cpu_list_text(struct strbuf *out, const int_vec *cpus);
/* As printf, but each number is the next field of @body, as wide as its conversion says. */
void fields_text(struct strbuf *out, struct cursor *body, const char *format);

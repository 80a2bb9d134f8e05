/* The text of a PERF_SAMPLE_DATA_SRC word. Each function appends one of its parts, or "N/A". */
#pragma once

#include "base/strbuf.h"

void data_source__level(struct strbuf *out, u64 source);   /* "L1 hit" */
void data_source__snoop(struct strbuf *out, u64 source);   /* "HitM" */
void data_source__tlb(struct strbuf *out, u64 source);	   /* "L2 miss" */
void data_source__locked(struct strbuf *out, u64 source);  /* "No" */
void data_source__blocked(struct strbuf *out, u64 source); /* " Data", with its space */

/* All of them, as script prints them. */
void data_source__describe(struct strbuf *out, u64 source);

/* The lines of --header about the BPF programs that were loaded during a recording. */
#pragma once

#include "base/strbuf.h"
#include "format/data/features.h"

void header_text__bpf_programs(struct strbuf *out, const struct feature_set *features);
void header_text__bpf_types(struct strbuf *out, const struct feature_set *features);

#include "model/stacks/frame-names.h"

#include <sys/mman.h>

/* So that the record stays small. */
#define LONGEST_TEXT 4096

u64 frame_names__add(struct frame_names *names, const char *name, const char *path)
{
	const u64 most = ADDRESSES_OF_A_RUNTIME / LINES_OF_A_FUNCTION;
	bool is_full = intern__count(&names->functions) >= most - 1;
	STRBUF(key);

	strbuf__addf(&key, "%.*s", LONGEST_TEXT, is_full ? "[too many functions]" : name);
	for (char *tab = key.data; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	strbuf__addf(&key, "\t%.*s", is_full ? 0 : LONGEST_TEXT, path);
	return names->first_address +
	       intern__add(&names->functions, key.data, key.len) * LINES_OF_A_FUNCTION;
}

static void end_record(const struct sample_layout *layout, const struct sample *sample,
		       size_t start, struct strbuf *out)
{
	sample_layout__add_trailer(layout, sample, out);
	record__end(out, start);
}

static void tell_of_range(const struct frame_names *names, const struct sample_layout *layout,
			  const struct sample *sample, struct strbuf *out)
{
	const struct mmap_record mmap = { sample->pid,
					  sample->tid,
					  names->first_address,
					  ADDRESSES_OF_A_RUNTIME,
					  .protection = PROT_READ | PROT_EXEC,
					  .path = names->binary };

	end_record(layout, sample,
		   record__begin_mmap(out, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, &mmap), out);
}

void frame_names__tell(struct frame_names *names, const struct sample_layout *layout,
		       const struct sample *sample, struct strbuf *out)
{
	vec_extend_to(&names->is_told, intern__count(&names->functions), 0);
	for (u64 i = 0; i < sample->callchain_length; i++) {
		u64 id = (sample->callchain[i] - names->first_address) / LINES_OF_A_FUNCTION;
		struct function_record function = { .start = names->first_address +
							     id * LINES_OF_A_FUNCTION };

		if (id >= names->is_told.len)
			continue;
		if (hashmap__get(&names->mapped_pids, (u32)sample->pid, 0) == NO_ID) {
			hashmap__put(&names->mapped_pids, (u32)sample->pid, 0, 0);
			tell_of_range(names, layout, sample, out);
		}
		if (names->is_told.items[id])
			continue;
		names->is_told.items[id] = true;
		function.label = intern__bytes(&names->functions, (u32)id);
		end_record(layout, sample, record__begin_function(out, &function), out);
	}
}

void frame_names__forget_process(struct frame_names *names, s32 pid)
{
	hashmap__remove(&names->mapped_pids, (u32)pid, 0);
}

void frame_names__begin_file(struct frame_names *names)
{
	vec_free(&names->is_told);
	hashmap__free(&names->mapped_pids);
}

void frame_names__free(struct frame_names *names)
{
	frame_names__begin_file(names);
	intern__free(&names->functions);
}

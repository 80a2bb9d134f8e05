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

/* Waits may be written after later samples, and readers take the records in time order. */
static bool is_earliest(u64 *earliest, u64 time)
{
	bool is_earlier = time < *earliest;

	*earliest = MIN(*earliest, time);
	return is_earlier;
}

static u64 *mapped_at(struct frame_names *names, s32 pid)
{
	u32 index = hashmap__add(&names->mapping_by_pid, (u32)pid, 0, names->mapped_at.len);

	vec_extend_to(&names->mapped_at, index + 1UL, 0xff);
	return &names->mapped_at.items[index];
}

void frame_names__tell(struct frame_names *names, const struct sample_layout *layout,
		       const struct sample *sample, struct strbuf *out)
{
	vec_extend_to(&names->told_at, intern__count(&names->functions), 0xff);
	for (u64 i = 0; i < sample->callchain_length; i++) {
		u64 id = (sample->callchain[i] - names->first_address) / LINES_OF_A_FUNCTION;
		struct function_record function = { .start = names->first_address +
							     id * LINES_OF_A_FUNCTION };

		if (id >= names->told_at.len)
			continue;
		if (is_earliest(mapped_at(names, sample->pid), sample->time))
			tell_of_range(names, layout, sample, out);
		if (!is_earliest(&names->told_at.items[id], sample->time))
			continue;
		function.label = intern__bytes(&names->functions, (u32)id);
		end_record(layout, sample, record__begin_function(out, &function), out);
	}
}

void frame_names__forget_process(struct frame_names *names, s32 pid)
{
	hashmap__remove(&names->mapping_by_pid, (u32)pid, 0);
}

void frame_names__begin_file(struct frame_names *names)
{
	vec_free(&names->told_at);
	vec_free(&names->mapped_at);
	hashmap__free(&names->mapping_by_pid);
}

void frame_names__free(struct frame_names *names)
{
	frame_names__begin_file(names);
	intern__free(&names->functions);
}

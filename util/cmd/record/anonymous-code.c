#include "cmd/record/anonymous-code.h"

#include "cmd/record/mapped-files.h"
#include "model/machine/mappings.h"
#include "model/machine/moved-text.h"

/* Past this it starts again, and readers judge the older processes by the records alone. */
#define MOST_REMEMBERED (1U << 18)

static void remember_code(struct anonymous_code *state, const struct mmap_record *mmap)
{
	if (state->code.len == MOST_REMEMBERED) {
		state->code.len = 0;
		hashmap__free(&state->first_code_by_pid);
	}
	vec_push(&state->code,
		 { .start = mmap->start,
		   .end = mmap->start + mmap->length,
		   .next = hashmap__get(&state->first_code_by_pid, (u32)mmap->pid, 0) });
	hashmap__put(&state->first_code_by_pid, (u32)mmap->pid, 0, (u32)state->code.len - 1);
}

static struct file_code *find_code_under(struct anonymous_code *state,
					 const struct mmap_record *mmap)
{
	for (u32 i = hashmap__get(&state->first_code_by_pid, (u32)mmap->pid, 0); i != NO_ID;
	     i = state->code.items[i].next) {
		struct file_code *code = &state->code.items[i];

		if (range_is_over_code(mmap->start, mmap->start + mmap->length, code->start,
				       code->end))
			return code;
	}
	return NULL;
}

static bool is_still_mapped(const struct process_maps *maps, const struct mmap_record *mmap)
{
	vec_for_each(other, &maps->mappings) {
		if (mmap->start - other->start < other->length)
			return mmap__is_anonymous(other);
	}
	return false;
}

u32 anonymous_code__judge(struct anonymous_code *state, const struct mmap_record *mmap)
{
	__cleanup(process_maps__free) struct process_maps maps = { 0 };
	struct mmap_record file;
	struct file_code *code;

	if (!mmap__is_anonymous(mmap)) {
		remember_code(state, mmap);
		return 0;
	}
	code = find_code_under(state, mmap);
	if (!code)
		return 0;
	/* A JIT maps its code thousands of times a second, so /proc is asked only once. */
	if (code->is_unloaded)
		return MAPPING_IS_NEW_CODE;
	if (!process_maps__read(&maps, mmap->pid, mmap->tid) || !is_still_mapped(&maps, mmap))
		return 0;
	code->is_unloaded = !find_moved_text(&maps, mmap, &file);
	return code->is_unloaded ? MAPPING_IS_NEW_CODE : MAPPING_IS_MOVED_TEXT;
}

void anonymous_code__restore(struct anonymous_code *state, struct mmap_record *mmap)
{
	struct mmap_record file;

	if (mmap->pid != state->listed_pid || mmap->start <= state->listed_start)
		process_maps__free(&state->maps);
	state->listed_pid = mmap->pid;
	state->listed_start = mmap->start;
	if (mmap__is_anonymous(mmap)) {
		if (!state->maps.text)
			process_maps__read(&state->maps, mmap->pid, mmap->pid);
		if (!find_moved_text(&state->maps, mmap, &file))
			return;
		*mmap = file;
	}
	remember_code(state, mmap);
}

void anonymous_code__free(struct anonymous_code *state)
{
	vec_free(&state->code);
	hashmap__free(&state->first_code_by_pid);
	process_maps__free(&state->maps);
}

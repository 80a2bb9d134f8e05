#include "model/session/data-address.h"

#include "binary/symbol/elf-file.h"

/* Whether this is where the loader put a binary's last segment, and not just a view of the file. */
static bool holds_last_segment(const struct span *span)
{
	struct dso *dso = span->map->dso;
	const struct elf_segment *last;

	if (dso->kind != DSO_FILE)
		return false;
	dso__load(dso);
	if (!dso->binary || !dso->binary->segments.len)
		return false;
	last = &vec_last(&dso->binary->segments);
	for_each_page_size(page) {
		if (map__dso_address(span->map, span->start) + page > last->file_offset &&
		    map__dso_address(span->map, span->end) ==
			    ALIGN_UP(last->file_offset + last->file_size, page))
			return true;
	}
	return false;
}

/* Past the file's last page, .bss is anonymous memory that adjoins it. */
frame_id session__data_frame(struct session *session, const struct session_event *event,
			     u64 address)
{
	struct machine *machine = &session->machine;
	frame_id id =
		machine__frame_anywhere(machine, event->thread, event->sample.cpumode, address);
	const struct frame *frame = machine__frame_at(machine, id);
	const struct address_space *space = event->thread->process->space;
	const struct span *memory, *file;
	struct frame_key key;

	if (!frame->map || frame->map->dso->kind != DSO_MEMORY)
		return id;
	memory = space__find(space, address);
	if (!memory || memory == space->spans.items)
		return id;
	file = memory - 1;
	if (file->end != memory->start || !holds_last_segment(file) ||
	    !dso__find_symbol(file->map->dso, map__dso_address(file->map, address)))
		return id;
	key = machine__frame_key(machine, event->thread, PERF_RECORD_MISC_USER, file->start);
	key.ip = address;
	return machine__frame_of(machine, &key);
}

#include "model/machine/doubt.h"

#include "base/text.h"
#include "model/machine/mappings.h"

static bool is_same_code(const struct map *map, const struct mmap_record *mmap)
{
	const struct dso *dso = map->dso;

	if (map__dso_address(map, mmap->start) != mmap->file_offset)
		return false;
	if (dso->build_id.size && mmap->build_id.size)
		return build_id__equal(&dso->build_id, &mmap->build_id);
	if (dso->inode && mmap->inode)
		return dso->inode == mmap->inode;
	return str_starts_with(mmap->path, dso->path);
}

void machine__doubt_mapping(struct machine *machine, const struct mmap_record *mmap)
{
	struct address_space **space =
		&threads__get(&machine->threads, mmap->pid, mmap->tid)->process->space;
	u64 end = mmap->start + mmap->length;

	if (mmap->path[0] != '/' || mmap__is_anonymous(mmap))
		return;
	for (size_t i = space__search(*space, mmap->start);
	     i < (*space)->spans.len && (*space)->spans.items[i].start < end; i++) {
		if (!is_same_code((*space)->spans.items[i].map, mmap)) {
			space__map(space, mmap->start, end, NULL, ++machine->latest_version);
			return;
		}
	}
}

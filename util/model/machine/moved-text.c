#include "model/machine/moved-text.h"

static bool is_of_huge_pages(u64 start, u64 end)
{
	return (start | end) % HUGE_PAGE_SIZE == 0;
}

bool range_is_over_code(u64 start, u64 end, u64 code_start, u64 code_end)
{
	u64 slack = is_of_huge_pages(start, end) ? HUGE_PAGE_SIZE - 1 : 0;

	return start + slack >= code_start && end <= code_end + slack && start < code_end &&
	       end > code_start;
}

bool space__has_text_moved_by(const struct address_space *space, const struct mmap_record *mmap)
{
	u64 start = mmap->start, end = start + mmap->length;

	if (mmap->flags & MAPPING_IS_NEW_CODE)
		return false;
	space__for_each_in(span, space, start, end) {
		const struct map *map = span->map;

		if (map->dso->kind == DSO_FILE && map->dso->code_size &&
		    range_is_over_code(start, end, map->start, map->end))
			return mmap->flags & MAPPING_IS_MOVED_TEXT ||
			       is_of_huge_pages(start, end) ||
			       (start == map->start && end == map->end);
	}
	return false;
}
